// SPDX-License-Identifier: MIT
/* The calls that the linker sends here in place of the kernel, and the passing of time. */
#include "unit/unit.h"

#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "count/fast.h"
#include "host/facts.h"
#include "kernel.h"
#include "machine/machine.h"

#define FIRST_BOX 20
#define FIRST_FD 500

/* CPUs 0 and 1 are performance cores, and 2 and 3 efficient ones. Each pair is a socket. */
static const char *const files[][2] = {
	{ "/sys/devices/system/cpu/online", "0-3" },
	{ "list " HWT_PMU_DIR, "cpu_atom\ncpu_core\nsoftware\nuncore_imc_0\nuncore_imc_1" },
	{ HWT_PMU_DIR "/software/type", "1" },
	{ HWT_PMU_DIR "/cpu_core/type", "4" },
	{ HWT_PMU_DIR "/cpu_core/cpus", "0-1" },
	{ HWT_PMU_DIR "/cpu_atom/type", "10" },
	{ HWT_PMU_DIR "/cpu_atom/cpus", "2-3" },
	{ HWT_PMU_DIR "/uncore_imc_0/type", "20" },
	{ HWT_PMU_DIR "/uncore_imc_0/cpumask", "0,2" },
	{ HWT_PMU_DIR "/uncore_imc_0/format/event", "config:0-7" },
	{ HWT_PMU_DIR "/uncore_imc_1/type", "21" },
	{ HWT_PMU_DIR "/uncore_imc_1/cpumask", "0,2" },
	{ "cpuid 0.0", "20 756e6547 6c65746e 49656e69" },
	{ "cpuid 1.0", "90672 0 8000 0" },
	{ "cpuid 7.0", "0 0 0 8000" },
};

struct event events[EVENTS_MAX];
struct kernel kernel;
struct hwt_machine *machine;

static struct event *event_of(int fd)
{
	return fd >= FIRST_FD && fd < FIRST_FD + EVENTS_MAX ? &events[fd - FIRST_FD] : NULL;
}

static bool is_top_down(const struct perf_event_attr *attr)
{
	return attr->type == BIG && attr->config >= 0x8000 && attr->config <= 0x8700;
}

/*
 * Of the generic cache events, the small cores lack L1-dcache-load-misses, and neither type has
 * L1-dcache-store-misses. As in a guest, there are no off-core registers for those of the LLC.
 */
static int open_cache_event(struct perf_event_attr *attr)
{
	uint32_t code = (uint32_t)attr->config;

	attr->type = (uint32_t)(attr->config >> 32);
	if ((code & 0xff) == PERF_COUNT_HW_CACHE_LL)
		return -ENXIO;
	return code == 0x10100 || (code == 0x10000 && attr->type == SMALL) ? -ENOENT : 0;
}

bool is_core(const struct event *event)
{
	return event->attr.type == BIG || event->attr.type == SMALL;
}

/* For simplicity, every event takes a general counter. */
unsigned int size_of(const struct event *leader)
{
	unsigned int size = 0;

	for_each_event(event)
		size += event->open && event->leader == leader && is_core(event);
	return size;
}

static bool can_run(const struct event *leader)
{
	return size_of(leader) <= kernel.free_counters[leader->attr.type == SMALL];
}

static bool is_here(const struct event *leader)
{
	return !is_core(leader) || leader->cpu >= 0 || leader->attr.type == kernel.core_type;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __wrap_hwt_perf_open(struct perf_event_attr *attr, int pid, int cpu, int group,
			 unsigned long flags);
ssize_t __real_read(int fd, void *buffer, size_t size);
ssize_t __wrap_read(int fd, void *buffer, size_t size);
int __real_close(int fd);
int __wrap_close(int fd);
int __wrap_ioctl(int fd, unsigned long request, ...);
int __real_faccessat(int folder, const char *path, int mode, int flags);
int __wrap_faccessat(int folder, const char *path, int mode, int flags);
bool __wrap_hwt_machine_is_live(const struct hwt_machine *any);
int __wrap_hwt_perf_list_threads(pid_t pid, int **threads, size_t *count);
int __wrap_hwt_last_task_id(void);
size_t __wrap_hwt_thread_count(int pid);

int __wrap_hwt_perf_open(struct perf_event_attr *attr, int pid, int cpu, int group,
			 unsigned long flags)
{
	struct event *leader = event_of(group), *event = events;
	bool excludes = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv;
	struct perf_event_attr own = *attr;
	int err = attr->type == PERF_TYPE_HW_CACHE ? open_cache_event(&own) : 0;

	if (err)
		return err;
	attr = &own;
	if (attr->type >= FIRST_BOX && (cpu < 0 || excludes))
		return -EINVAL;
	if (cpu >= 0 && attr->type == (cpu < 2 ? SMALL : BIG))
		return -ENOENT;
	if (is_top_down(attr) && (!leader || leader->attr.config != 0x400))
		return -EINVAL;
	if (leader && attr->type != PERF_TYPE_SOFTWARE &&
	    (attr->type != leader->attr.type || size_of(leader) == (attr->type == BIG ? 8 : 6)))
		return -EINVAL;
	while (event->open)
		assert_true(++event < events + EVENTS_MAX);
	*event = (struct event){ *attr, cpu, leader ? leader : event, true };
	return FIRST_FD + (int)(event - events);
}

int __wrap_ioctl(int fd, unsigned long request, ...)
{
	va_list args;

	va_start(args, request);
	if (request == PERF_EVENT_IOC_ID)
		*va_arg(args, uint64_t *) = (uint64_t)fd;
	else
		event_of(fd)->on = request == PERF_EVENT_IOC_ENABLE;
	va_end(args);
	return 0;
}

ssize_t __wrap_read(int fd, void *buffer, size_t size)
{
	const struct event *leader = event_of(fd);
	struct hwt_group_data *data = buffer;

	if (!leader)
		return __real_read(fd, buffer, size);
	*data = (struct hwt_group_data){ 0, leader->enabled, leader->running };
	if (leader->attr.pinned && is_here(leader)) {
		if (!can_run(leader))
			return 0;
		data->enabled_ns = data->running_ns = 1;
	}
	for_each_event(event)
		if (event->open && event->leader == leader)
			data->values[data->count++] = event->count;
	return (ssize_t)HWT_GROUP_BYTES(data->count);
}

int __wrap_close(int fd)
{
	if (!event_of(fd))
		return __real_close(fd);
	event_of(fd)->open = false;
	return 0;
}

int __wrap_faccessat(int folder, const char *path, int mode, int flags)
{
	if (!kernel.cgroup_removed)
		return __real_faccessat(folder, path, mode, flags);
	errno = ENOENT;
	return -1;
}

bool __wrap_hwt_machine_is_live(const struct hwt_machine *any)
{
	return true;
}

int __wrap_hwt_perf_list_threads(pid_t pid, int **threads, size_t *count)
{
	*count = kernel.threads;
	*threads = calloc(*count, sizeof(**threads));
	assert_non_null(*threads);
	for (size_t i = 0; i < *count; i++)
		(*threads)[i] = pid + (int)i;
	if (kernel.births) {
		kernel.births--;
		kernel.threads++;
	}
	return 0;
}

int __wrap_hwt_last_task_id(void)
{
	return getpid() + (int)kernel.threads - 1;
}

size_t __wrap_hwt_thread_count(int pid)
{
	return kernel.threads;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Groups take the counters in turn, until one does not fit. */
static void tick(void)
{
	struct event *waiting[EVENTS_MAX];
	unsigned int count = 0, room = kernel.free_counters[kernel.core_type == SMALL];

	for_each_event(leader) {
		if (!leader->open || !leader->on)
			continue;
		leader->enabled += MS;
		if (leader->cpu >= 0 || !is_core(leader))
			leader->running += MS;
		else if (is_here(leader))
			waiting[count++] = leader;
	}
	for (unsigned int i = 0; i < count; i++) {
		struct event *leader = waiting[(kernel.turn + i) % count];

		if (size_of(leader) > room)
			break;
		room -= size_of(leader);
		leader->running += MS;
	}
	kernel.turn++;
}

void run_on(uint32_t core_type, unsigned int ms)
{
	uint64_t before[EVENTS_MAX];

	kernel.core_type = core_type;
	for (size_t i = 0; i < EVENTS_MAX; i++)
		before[i] = events[i].running;
	while (ms--)
		tick();
	for_each_event(event)
		if (event->open)
			event->count += (event->leader->running - before[event->leader - events]) /
					MS * kernel.rate;
}

static void tell(const char *text, const char *format, int number)
{
	char name[128];

	snprintf(name, sizeof(name), format, number);
	assert_int_equal(hwt_remember(hwt_machine_host(machine), name, 0, text), 0);
}

int boot(void **state)
{
	static const char *const digits[] = { "0", "1", "2", "3" };

	memset(events, 0, sizeof(events));
	kernel = (struct kernel){ { 8, 6 }, 1000, BIG };
	assert_int_equal(hwt_machine_open(&machine, NULL), 0);
	hwt_machine_host(machine)->source = HWT_SOURCE_SNAPSHOT;
	for (size_t i = 0; i < HWT_ARRAY_SIZE(files); i++)
		tell(files[i][1], files[i][0], 0);
	for (int cpu = 0; cpu < 4; cpu++) {
		tell("7300605 0 7 8603", "cpuid a.0 on %d", cpu);
		tell(cpu < 2 ? "40000001 0 0 0" : "20000001 0 0 0", "cpuid 1a.0 on %d", cpu);
		tell(digits[cpu / 2], "/sys/devices/system/cpu/cpu%d/topology/physical_package_id",
		     cpu);
		tell(digits[cpu % 2], "/sys/devices/system/cpu/cpu%d/topology/core_id", cpu);
	}
	return 0;
}
