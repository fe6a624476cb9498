// SPDX-License-Identifier: MIT
/*
 * usage: lab-count WORKLOAD PMU CONFIG[:CONFIG1]...
 *
 * Prints what a group of raw events counts in user mode for 10,000 turns of a workload. It takes
 * the difference between a long run and a short one, which leaves out its own instructions.
 * With $PERIOD, the events interrupt at that period. It tests the lab's PMU, and so uses nothing of
 * hwtally.
 */
/* build: x86_64 standalone */
#include <err.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TURNS 10000UL
#define PAGE 4096UL
#define MAX_EVENTS 12

static char *pages;

#define REPEAT(turns, body)                                                \
	do {                                                               \
		char *at = pages;                                          \
		__asm__ volatile("1:" body "; dec %0; jnz 1b"              \
				 : "+r"(turns), "+r"(at)                   \
				 :                                         \
				 : "rax", "xmm0", "xmm1", "cc", "memory"); \
	} while (0)

static void loop(unsigned long turns)
{
	REPEAT(turns, "nop");
}

static void flushed_loads(unsigned long turns)
{
	REPEAT(turns, "clflush (%1); mov (%1), %%rax");
}

static void new_pages(unsigned long turns)
{
	REPEAT(turns, "mov (%1), %%rax; add $4096, %1");
}

/* The first branch goes one way three times and the other once, which the predictor misses. */
static void uneven_branch(unsigned long turns)
{
	REPEAT(turns, "test $3, %0; jnz 2f; nop; 2:");
}

/* One, two and eight operations. */
static void arithmetic(unsigned long turns)
{
	REPEAT(turns, "addsd %%xmm1, %%xmm0; mulpd %%xmm1, %%xmm0; vaddps %%ymm1, %%ymm0, %%ymm0");
}

static const struct workload {
	const char *name;
	void (*run)(unsigned long turns);
} workloads[] = {
	{ "loop", loop },	 { "flush", flushed_loads },
	{ "pages", new_pages },	 { "branch", uneven_branch },
	{ "flops", arithmetic },
};

static const struct workload *find_workload(const char *name)
{
	for (size_t i = 0; i < sizeof(workloads) / sizeof(*workloads); i++)
		if (!strcmp(workloads[i].name, name))
			return &workloads[i];
	errx(2, "there is no workload %s", name);
}

static unsigned int pmu_type(const char *pmu)
{
	char text[128];
	FILE *file;

	snprintf(text, sizeof(text), "/sys/bus/event_source/devices/%s/type", pmu);
	file = fopen(text, "r");
	if (!file || !fgets(text, sizeof(text), file))
		err(1, "%s", pmu);
	fclose(file);
	return (unsigned int)strtoul(text, NULL, 10);
}

/* A PMU of the package counts for all programs and rings. */
static int open_event(const char *pmu, const char *code, int leader)
{
	int of_core = !strncmp(pmu, "cpu", 3);
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = pmu_type(pmu),
		.read_format = PERF_FORMAT_GROUP,
		.sample_period = strtoull(getenv("PERIOD") ?: "0", NULL, 10),
		.disabled = leader < 0,
		.exclude_kernel = of_core,
	};
	char *end;
	long fd;

	attr.config = strtoull(code, &end, 16);
	attr.config1 = *end ? strtoull(end + 1, NULL, 16) : 0;
	fd = syscall(SYS_perf_event_open, &attr, of_core ? 0 : -1, of_core ? -1 : 0, leader, 0);
	if (fd < 0)
		err(1, "%s", code);
	return (int)fd;
}

static void measure(int leader, const struct workload *workload, unsigned long turns,
		    int64_t *totals)
{
	ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
	workload->run(turns);
	ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);
	if (read(leader, totals, (1 + MAX_EVENTS) * sizeof(*totals)) <= 0)
		err(1, "read");
}

int main(int argc, char **argv)
{
	int64_t warm[1 + MAX_EVENTS], once[1 + MAX_EVENTS], thrice[1 + MAX_EVENTS];
	const struct workload *workload;
	int leader;

	if (argc < 4 || argc > 3 + MAX_EVENTS)
		errx(2, "usage: lab-count WORKLOAD PMU CONFIG[:CONFIG1]...");
	workload = find_workload(argv[1]);
	pages = mmap(NULL, 2 * TURNS * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (pages == MAP_FAILED)
		err(1, "mmap");
	madvise(pages, 2 * TURNS * PAGE, MADV_NOHUGEPAGE);

	leader = open_event(argv[2], argv[3], -1);
	for (int i = 4; i < argc; i++)
		open_event(argv[2], argv[i], leader);
	measure(leader, workload, 2 * TURNS, warm);
	measure(leader, workload, TURNS, once);
	measure(leader, workload, 2 * TURNS, thrice);
	for (int i = 1; i <= argc - 3; i++)
		printf("%lld%c", (long long)((thrice[i] - once[i]) - (once[i] - warm[i])),
		       i < argc - 3 ? ' ' : '\n');
	return 0;
}
