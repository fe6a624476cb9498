// SPDX-License-Identifier: MIT
/* Work whose counts are known, for x86-64 and arm64. */
#include <hwtally/util.h>

#include "os/file.h"
#include "workload/workload.h"

#define SEED UINT64_C(0x9e3779b97f4a7c15)

/* With 1 added, this generator visits every number below any power of two. */
#define MULTIPLIER UINT64_C(6364136223846793005)

/* A lap costs little in memory of this size, and larger memory is meant to miss. */
#define WARM_UP_MAX ((size_t)32 << 20)

#if defined(__x86_64__)
#define COUNT_DOWN "dec %[turns]; jnz 1b"
#define ADD_TWICE "add %[turns], %[sum]; add %[turns], %[sum];"
#define LOAD_NEXT "mov (%[at]), %[at];"
#define NEXT_RANDOM "imul %[multiplier], %[state]; inc %[state];"
#define SKIP_IF_SET "test %[mask], %[state]; jnz 2f; nop; 2:"
#elif defined(__aarch64__)
#define COUNT_DOWN "subs %[turns], %[turns], #1; b.ne 1b"
#define ADD_TWICE "add %[sum], %[sum], %[turns]; add %[sum], %[sum], %[turns];"
#define LOAD_NEXT "ldr %[at], [%[at]];"
#define NEXT_RANDOM "mul %[state], %[state], %[multiplier]; add %[state], %[state], #1;"
#define SKIP_IF_SET "tst %[state], %[mask]; b.ne 2f; nop; 2:"
#else
#error "the workloads are written for x86-64 and arm64"
#endif

void hwt_work_loop(uint64_t turns)
{
	uint64_t sum = 0;

	__asm__ volatile("1:" ADD_TWICE COUNT_DOWN : [turns] "+r"(turns), [sum] "+r"(sum) : : "cc");
}

/* The generator's top bit is its most random. */
void hwt_work_branches(uint64_t turns, bool random)
{
	uint64_t state = SEED, mask = (uint64_t)random << 63;

	__asm__ volatile("1:" NEXT_RANDOM SKIP_IF_SET COUNT_DOWN
			 : [turns] "+&r"(turns), [state] "+&r"(state)
			 : [multiplier] "r"(MULTIPLIER), [mask] "r"(mask)
			 : "cc");
}

static int map_memory(void **memory, size_t size, enum hwt_memory kind)
{
	*memory = NULL;
	if (hwt_map_memory(memory, size, kind))
		return hwt_fail(-ENOMEM, "no-memory", NULL, "cannot map %zu KiB for a workload",
				size / 1024);
	return 0;
}

int hwt_chase_open(struct hwt_chase *chase, size_t size)
{
	size_t lines = size / HWT_LINE;
	char *memory;
	/* With small pages, the walks of the page tables would add misses of their own. */
	int err = map_memory(&chase->memory, size, HWT_HUGE_PAGES);

	if (err)
		return err;
	chase->size = size;
	chase->at = memory = chase->memory;
	for (size_t i = 0; i < lines; i++)
		*(void **)(memory + i * HWT_LINE) =
			memory + ((i * MULTIPLIER + 1) & (lines - 1)) * HWT_LINE;
	if (size <= WARM_UP_MAX)
		hwt_work_chase(chase, 2 * lines);
	return 0;
}

void hwt_chase_close(struct hwt_chase *chase)
{
	hwt_unmap(chase->memory, chase->size);
	chase->memory = NULL;
}

void hwt_work_chase(struct hwt_chase *chase, uint64_t turns)
{
	__asm__ volatile("1:" LOAD_NEXT COUNT_DOWN
			 : [turns] "+r"(turns), [at] "+r"(chase->at)
			 :
			 : "cc", "memory");
}

/* A sanitizer would fault in pages of its own. */
__attribute__((no_sanitize("address", "thread"))) int hwt_work_pages(uint64_t turns)
{
	size_t page = hwt_page_size();
	void *memory;
	int err = map_memory(&memory, turns * page, HWT_SMALL_PAGES);

	if (err)
		return err;
	for (size_t i = 0; i < turns; i++)
		((volatile char *)memory)[i * page] = 1;
	hwt_unmap(memory, turns * page);
	return 0;
}
