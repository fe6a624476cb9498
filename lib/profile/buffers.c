// SPDX-License-Identifier: MIT
/*
 * The ring buffers of each CPU. They belong to idle events of our own thread, so they are there
 * before the counters, and outlast any thread that is sampled.
 */
#include <string.h>
#include <time.h>

#include "count/perf/perf.h"
#include "diagnose/perf.h"
#include "machine/machine.h"
#include "os/file.h"
#include "profile/parts.h"

#define KIB(n) ((size_t)(n) << 10)

/* A buffer should take what comes while the reader waits a tenth of a second for a CPU. */
#define QUIET_RING KIB(512)
#define BUSY_RING KIB(4096)
#define FLOODED_RING KIB(16384)
#define ALL_RINGS KIB(128 << 10)
#define SMALLEST_RING KIB(16)
#define TASKS_RING KIB(256)

/* Each sample takes this much of the ring, however little of it the stack fills. */
#define STACK_MOST KIB(32)
#define STACK_LEAST KIB(8)
#define STACKS_IN_RING 64

static struct perf_event_attr dummy_event(void)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

static int refused(const struct hwt_sampler *sampler, int err, int pid)
{
	struct hwt_perf_attempt attempt = { "a profile", &hwt_perf_dummy, HWT_USER, pid < 0,
					    HWT_MAX(pid, 0) };

	/* The event is ours, so advice about the user's events would mislead. */
	if (err == -EINVAL || err == -EOPNOTSUPP)
		return hwt_fail(err, "cannot-sample", "count with hwtally stat, or add --estimate",
				"perf_event gives no buffer for samples here (%s)", strerror(-err));
	return hwt_diagnose_open(sampler->machine, &attempt, err);
}

/* Returns 1 if the memory is not allowed. */
static int open_buffer(const struct hwt_sampler *sampler, struct buffer *buffer, int cpu,
		       size_t size)
{
	struct perf_event_attr attr = dummy_event();
	int err;

	size = HWT_MAX(size, hwt_page_size());
	attr.disabled = 1;
	attr.watermark = 1;
	attr.wakeup_watermark = (uint32_t)(size / 4);
	buffer->fd = hwt_perf_open(&attr, 0, cpu, -1, 0);
	if (buffer->fd < 0)
		return refused(sampler, buffer->fd, 0);
	err = hwt_ring_map(&buffer->ring, buffer->fd, size);
	if (!err || err == -EPERM || err == -ENOMEM)
		return err != 0;
	return hwt_fail(err, "system-error", NULL, "cannot map a buffer for samples: %s",
			strerror(-err));
}

static void close_buffer(struct buffer *buffer)
{
	hwt_ring_unmap(&buffer->ring);
	hwt_close_fd(buffer->fd);
	buffer->fd = -1;
}

void hwt_close_buffers(struct hwt_sampler *sampler)
{
	for (size_t i = 0; i < sampler->follower_count; i++)
		hwt_close_fd(sampler->followers[i]);
	sampler->follower_count = 0;
	hwt_for_each_struct(own, sampler->cpus, sampler->cpu_count) {
		close_buffer(&own->samples);
		close_buffer(&own->tasks);
	}
}

static int open_all(struct hwt_sampler *sampler, size_t size, size_t tasks_size)
{
	int result = 0;

	hwt_for_each_struct(own, sampler->cpus, sampler->cpu_count)
		if (!result)
			result = open_buffer(sampler, &own->samples, own->cpu, size) ?:
					 open_buffer(sampler, &own->tasks, own->cpu, tasks_size);
	if (result)
		hwt_close_buffers(sampler);
	return result;
}

static size_t first_size(const struct hwt_sampler *sampler)
{
	const struct hwt_measurement_options *options = sampler->options;
	bool may_burst = options->period || options->events || options->metrics;
	size_t size = may_burst ? BUSY_RING : QUIET_RING;

	if (options->flags & HWT_MEASURE_STACKS)
		size = may_burst ? FLOODED_RING : BUSY_RING;
	if (options->ring_bytes)
		for (size = hwt_page_size(); size < options->ring_bytes;)
			size *= 2;
	else
		while (size > QUIET_RING && size * sampler->cpu_count > ALL_RINGS)
			size /= 2;
	return size;
}

static int list_cpus(struct hwt_sampler *sampler)
{
	struct hwt_cpuset *online = &sampler->sampling.cpus;
	int err = hwt_host_read_cpus(hwt_machine_host(sampler->machine), online,
				     HWT_CPU_DIR "/online");

	if (err)
		return hwt_fail(err, "system-error", NULL, "cannot tell which CPUs are online: %s",
				strerror(-err));
	hwt_for_each_cpu(cpu, online)
		if (hwt_append(sampler->cpus, sampler->cpu_count,
			       (struct cpu_buffers){ cpu, { -1 }, { -1 } }))
			return -ENOMEM;
	return 0;
}

/* A user without privilege may lock little memory, and other programs may have some of that. */
int hwt_open_buffers(struct hwt_sampler *sampler)
{
	bool is_fixed = sampler->options->ring_bytes;
	int result = list_cpus(sampler);
	size_t size = first_size(sampler);

	if (result)
		return result;
	while ((result = open_all(sampler, size,
				  is_fixed ? TASKS_RING / 2 : HWT_MIN(size / 2, TASKS_RING))) > 0 &&
	       !is_fixed && size > SMALLEST_RING)
		size /= 2;
	if (result > 0)
		return hwt_fail(-EPERM, "locked-memory",
				"raise ulimit -l or kernel.perf_event_mlock_kb, or give a smaller "
				"--ring-size",
				"buffers of %zu KiB for the samples of %zu CPUs cannot be locked "
				"in memory",
				size >> 10, sampler->cpu_count);
	if (sampler->options->flags & HWT_MEASURE_STACKS)
		sampler->sampling.stack_bytes = (uint32_t)HWT_MIN(
			HWT_MAX(HWT_MIN(size / STACKS_IN_RING, STACK_MOST), STACK_LEAST), size / 4);
	return result;
}

struct cpu_buffers *hwt_buffers_of(const struct hwt_sampler *sampler, int cpu)
{
	hwt_for_each_struct(own, sampler->cpus, sampler->cpu_count)
		if (own->cpu == cpu)
			return own;
	return NULL;
}

/* Before Linux 5.12, a mapping's record can only have the file's inode. */
static int open_follower(struct perf_event_attr *attr, int tid, int cpu)
{
	int fd = hwt_perf_open(attr, tid, cpu, -1, 0);

	if (fd != -EINVAL || !attr->build_id)
		return fd;
	attr->build_id = 0;
	return hwt_perf_open(attr, tid, cpu, -1, 0);
}

/* A thread of -1 stands for all. One that has ended needs no records. */
static int follow(struct hwt_sampler *sampler, struct perf_event_attr *attr, int tid)
{
	hwt_for_each_struct(own, sampler->cpus, sampler->cpu_count) {
		int fd = open_follower(attr, tid, own->cpu), err;

		if (fd == -ESRCH)
			return 0;
		if (fd < 0)
			return refused(sampler, fd, tid);
		err = hwt_ring_share(fd, own->tasks.fd) ?:
			      hwt_append(sampler->followers, sampler->follower_count, fd);
		if (err) {
			hwt_close_fd(fd);
			return refused(sampler, err, tid);
		}
	}
	return 0;
}

/* A process might end, or run another program, before its first sample is read. */
static int load_all_processes(struct hwt_sampler *sampler)
{
	char **names hwt_auto_free = NULL;
	int count = hwt_list_folder(&names, HWT_PROCESSES_DIR), err = 0;
	uint64_t pid;

	for (int i = 0; !err && i < count; i++)
		if (hwt_parse_u64(names[i], 10, &pid) == 0)
			err = hwt_tasks_load(&sampler->tasks, (int)pid, (int)pid);
	return err;
}

int hwt_follow_tasks(struct hwt_sampler *sampler, const struct hwt_counters *counters)
{
	struct perf_event_attr attr = dummy_event();
	const struct hwt_thread_id *threads;
	bool inherit;
	size_t count = hwt_sampled_threads(counters, &threads, &inherit);
	int err = 0;

	attr.mmap = attr.mmap2 = attr.build_id = attr.comm = attr.comm_exec = attr.task = 1;
	attr.sample_id_all = 1;
	attr.sample_type = PERF_SAMPLE_TIME;
	if (!count)
		return follow(sampler, &attr, -1) ?: load_all_processes(sampler);
	attr.inherit = inherit;
	for (size_t i = 0; !err && i < count; i++)
		err = follow(sampler, &attr, threads[i].tid);
	for (size_t i = 0; !err && counters->set.options.pid && i < count; i++)
		err = hwt_tasks_load(&sampler->tasks, threads[i].pid, threads[i].tid);
	return err;
}
