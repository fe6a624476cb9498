// SPDX-License-Identifier: MIT
/*
 * Reading the buffers. A sample means what its process had mapped at the time, and a process may
 * map on one CPU and run on another. So each record about a task is taken in after all the samples
 * before it, and before all that follow. Among themselves, samples need no order.
 */
#include <limits.h>
#include <string.h>

#include "profile/parts.h"

/* No record is longer than this, apart from a sample's stacks and a mapping's path. */
#define FIXED_PART_MAX 128
#define STACKS_PART_MAX 1536

/* Throttling ends at the next tick, but the record of that waits for the thread to run. */
#define TICK_MAX_NS 10000000

struct mapping_record {
	struct perf_event_header header;
	int32_t pid, tid;
	uint64_t start, size, offset;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct {
			uint8_t build_id_size, reserved[3];
			uint8_t build_id[HWT_BUILD_ID_MAX];
		};
	};
	uint32_t protection, flags;
	char path[];
};

struct name_record {
	struct perf_event_header header;
	int32_t pid, tid;
	char name[];
};

struct task_record {
	struct perf_event_header header;
	int32_t pid, parent_pid, tid, parent_tid;
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id, count;
};

/* A throttle's record has its time here, and that of lost samples their number. */
struct number_record {
	struct perf_event_header header;
	uint64_t number;
};

static uint64_t time_of_task_record(const struct perf_event_header *record)
{
	return ((const uint64_t *)(const void *)record)[record->size / sizeof(uint64_t) - 1];
}

static int take_in_mapping(struct hwt_sampler *sampler, const struct mapping_record *record)
{
	struct hwt_mapping mapping = {
		record->pid,
		record->start,
		record->start + record->size,
		record->offset,
		record->path,
		.mapped_ns = time_of_task_record(&record->header) + sampler->wall_offset_ns,
	};

	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		mapping.build_id_size = HWT_MIN(record->build_id_size, HWT_BUILD_ID_MAX);
		memcpy(mapping.build_id, record->build_id, mapping.build_id_size);
	} else {
		mapping.inode = record->inode;
	}
	return record->pid > 0 ? hwt_tasks_map(&sampler->tasks, record->tid, &mapping) : 0;
}

static int take_in_task_record(struct hwt_sampler *sampler, const struct perf_event_header *record)
{
	const struct name_record *name = (const void *)record;
	const struct task_record *task = (const void *)record;

	switch (record->type) {
	case PERF_RECORD_MMAP2:
		return take_in_mapping(sampler, (const void *)record);
	case PERF_RECORD_COMM:
		return hwt_tasks_rename(&sampler->tasks, name->pid, name->tid, name->name,
					record->misc & PERF_RECORD_MISC_COMM_EXEC);
	case PERF_RECORD_FORK:
		return hwt_tasks_fork(&sampler->tasks, task->parent_pid, task->parent_tid,
				      task->pid, task->tid);
	case PERF_RECORD_EXIT:
		hwt_tasks_exit(&sampler->tasks, task->tid);
		return 0;
	default:
		return 0;
	}
}

static void take_in_other(struct hwt_sampler *sampler, struct buffer *buffer,
			  const struct perf_event_header *record)
{
	const struct number_record *first = (const void *)record;

	if (record->type == PERF_RECORD_LOST) {
		sampler->lost += ((const struct lost_record *)(const void *)record)->count;
	} else if (record->type == PERF_RECORD_LOST_SAMPLES) {
		sampler->lost += first->number;
	} else if (record->type == PERF_RECORD_THROTTLE) {
		sampler->throttled = true;
		buffer->throttled_at = buffer->throttled_at ?: first->number;
	} else if (record->type == PERF_RECORD_UNTHROTTLE && buffer->throttled_at) {
		sampler->throttled_ns += HWT_MIN(first->number - buffer->throttled_at, TICK_MAX_NS);
		buffer->throttled_at = 0;
	}
}

/*
 * The kernel tells of a loss only with the next record that fits, and there may be none. So it is
 * noted here whenever the longest record would not have fitted.
 */
static void pass(struct buffer *buffer, const struct perf_event_header *record, size_t longest)
{
	uint64_t tail = buffer->ring.tail, head;

	hwt_ring_pass(&buffer->ring, record);
	head = hwt_ring_head(&buffer->ring);
	if (head - tail + HWT_MIN(longest, buffer->ring.size * 3 / 4) > buffer->ring.size)
		buffer->full_at = head;
}

static int drain_samples(struct hwt_sampler *sampler, struct buffer *buffer, uint64_t until_ns)
{
	uint32_t stack = sampler->sampling.stack_bytes;
	size_t longest = FIXED_PART_MAX + (stack ? stack + STACKS_PART_MAX : 0);
	uint64_t end = until_ns == UINT64_MAX ? buffer->due : buffer->visible;
	const struct perf_event_header *record;
	int err = 0;

	while (!err && (record = hwt_ring_peek(&buffer->ring, end, sampler->spare[0]))) {
		if (record->type != PERF_RECORD_SAMPLE)
			take_in_other(sampler, buffer, record);
		else if (hwt_sample_time(record) <= until_ns)
			err = hwt_take_in_sample(sampler, record);
		else
			break;
		pass(buffer, record, longest);
	}
	return err;
}

/* The buffer with the earliest record about a task, or NULL. */
static struct buffer *earliest(struct hwt_sampler *sampler, uint64_t *time_ns)
{
	struct buffer *found = NULL;

	*time_ns = UINT64_MAX;
	hwt_for_each_struct(own, sampler->cpus, sampler->cpu_count) {
		const struct perf_event_header *record =
			hwt_ring_peek(&own->tasks.ring, own->tasks.visible, sampler->spare[1]);

		if (record && time_of_task_record(record) < *time_ns) {
			*time_ns = time_of_task_record(record);
			found = &own->tasks;
		}
	}
	return found;
}

/* After a loss, what we know of any process may be out of date, and would give wrong names. */
static int take_in_next(struct hwt_sampler *sampler, struct buffer *buffer)
{
	const struct perf_event_header *record =
		hwt_ring_peek(&buffer->ring, buffer->visible, sampler->spare[1]);
	int err = take_in_task_record(sampler, record);
	bool lost = record->type == PERF_RECORD_LOST;

	pass(buffer, record, FIXED_PART_MAX + PATH_MAX);
	if (lost || buffer->ring.tail == buffer->full_at) {
		sampler->tasks_lost = true;
		hwt_tasks_clear(&sampler->tasks);
	}
	return err;
}

static bool is_due(const struct hwt_sampler *sampler)
{
	hwt_for_each_struct(own, sampler->cpus, sampler->cpu_count)
		if (own->samples.ring.tail < own->samples.due ||
		    own->tasks.ring.tail < own->tasks.due)
			return true;
	return false;
}

/* All that came before a record of the first look is in the buffers by the second. */
static void look_twice(struct hwt_sampler *sampler)
{
	hwt_for_each_struct(own, sampler->cpus, sampler->cpu_count) {
		own->samples.due = hwt_ring_head(&own->samples.ring);
		own->tasks.due = hwt_ring_head(&own->tasks.ring);
	}
	hwt_for_each_struct(own, sampler->cpus, sampler->cpu_count)
		own->tasks.visible = hwt_ring_head(&own->tasks.ring);
	hwt_for_each_struct(own, sampler->cpus, sampler->cpu_count)
		own->samples.visible = hwt_ring_head(&own->samples.ring);
}

void hwt_drain_buffers(void *context)
{
	struct hwt_sampler *sampler = context;
	int err;

	pthread_mutex_lock(&sampler->lock);
	look_twice(sampler);
	for (err = sampler->err; !err && is_due(sampler);) {
		uint64_t time_ns;
		struct buffer *next = earliest(sampler, &time_ns);

		hwt_for_each_struct(own, sampler->cpus, sampler->cpu_count)
			err = err ?: drain_samples(sampler, &own->samples, time_ns);
		if (!err && next)
			err = take_in_next(sampler, next);
	}
	sampler->err = err;
	pthread_mutex_unlock(&sampler->lock);
}
