// SPDX-License-Identifier: MIT
/* The rings in which the kernel reports on tasks, and the names that their records give. */
#include "count/perf/tasks.h"
#include "os/file.h"

/* All rings together stay within what any user may lock for each CPU, unless they are very many. */
#define BYTES_FOR_EACH_CPU (512 << 10)
#define RING_BYTES_MIN (8 << 10)

/* A task that was there before us is named from /proc, which must happen while it lives. */
#define DRAIN_EVERY_MS 50

/* No record of ours is larger, so a ring with less room may have lost one. */
#define RECORD_BYTES_MAX (HWT_GROUP_BYTES(HWT_GROUP_MAX) + 64)

struct fork_record {
	struct perf_event_header header;
	int32_t pid, parent_pid, tid, parent_tid;
};

struct comm_record {
	struct perf_event_header header;
	struct hwt_thread_id id;
	char name[];
};

void hwt_perf_ask_for_names(struct perf_event_attr *attr)
{
	attr->sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	attr->sample_id_all = attr->comm = attr->task = 1;
}

int hwt_perf_add_ring(struct perf *perf, struct perf_ring ring, size_t of)
{
	size_t cpus = (size_t)hwt_cpuset_count(hwt_machine_online(perf->set->machine));
	size_t size = BYTES_FOR_EACH_CPU, least = HWT_MAX(hwt_page_size(), RING_BYTES_MIN);
	int err;

	while (size > least && (size + hwt_page_size()) * of > BYTES_FOR_EACH_CPU * cpus)
		size /= 2;
	err = hwt_ring_map(&ring.ring, ring.fd, size);
	if (err)
		hwt_set_error("locked-memory",
			      "raise `ulimit -l` or the sysctl kernel.perf_event_mlock_kb",
			      "cannot map the %zu buffers that tell threads apart: %s", of,
			      strerror(-err));
	else if (hwt_append(perf->tasks->rings, perf->tasks->ring_count, ring))
		err = hwt_no_memory();
	if (err)
		hwt_perf_close_ring(&ring);
	return err;
}

void hwt_perf_close_ring(struct perf_ring *ring)
{
	hwt_ring_unmap(&ring->ring);
	hwt_close_fd(ring->own_fd);
}

/* Whoever holds the lock may be waiting for this thread to end, and reads the rings anyway. */
static void drain_in_thread(void *context)
{
	struct perf *perf = context;
	pthread_mutex_t *lock = &hwt_counters_of(perf->set)->lock;

	if (pthread_mutex_trylock(lock))
		return;
	perf->tasks->err = perf->tasks->err ?: hwt_perf_drain(perf);
	hwt_perf_name_newcomers(perf);
	pthread_mutex_unlock(lock);
}

int hwt_perf_restart_reader(struct perf *perf)
{
	struct perf_tasks *tasks = perf->tasks;
	int *fds hwt_auto_free = calloc(tasks->ring_count + 1, sizeof(*fds)), err;

	if (!fds)
		return hwt_no_memory();
	for (size_t i = 0; i < tasks->ring_count; i++)
		fds[i] = tasks->rings[i].fd;
	hwt_ring_reader_stop(tasks->reader);
	err = hwt_ring_reader_start(&tasks->reader, fds, tasks->ring_count, DRAIN_EVERY_MS,
				    drain_in_thread, perf);
	return err ? hwt_fail(err, "system-error", NULL, "cannot start a thread: %s",
			      strerror(-err)) :
		     0;
}

static int add_renaming(struct perf *perf, const struct perf_event_header *record,
			struct perf_renaming *renaming)
{
	if (!renaming->task)
		return hwt_no_memory();
	if (renaming->task->id.tid <= 0)
		return 0;
	renaming->time_ns = ((const uint64_t *)record)[record->size / sizeof(uint64_t) - 1];
	return hwt_append(perf->tasks->renamings, perf->tasks->renaming_count, *renaming);
}

static int take_fork(struct perf *perf, size_t cgroup, const struct fork_record *fork)
{
	const struct hwt_thread_id parent = { fork->parent_pid, fork->parent_tid };
	struct perf_renaming renaming = {
		.task = hwt_perf_task(perf, (struct hwt_thread_id){ fork->pid, fork->tid }, cgroup),
		.parent = hwt_perf_task(perf, parent, cgroup),
	};

	if (!renaming.task || !renaming.parent)
		return hwt_no_memory();
	if (fork->tid > 0 && renaming.task->id.tid > 0)
		renaming.task->parent = renaming.parent;
	return add_renaming(perf, &fork->header, &renaming);
}

static int take_comm(struct perf *perf, size_t cgroup, const struct comm_record *comm)
{
	struct perf_renaming renaming = { .task = hwt_perf_task(perf, comm->id, cgroup) };

	snprintf(renaming.name, sizeof(renaming.name), "%.15s", comm->name);
	return add_renaming(perf, &comm->header, &renaming);
}

static int take_record(struct perf *perf, struct perf_ring *ring,
		       const struct perf_event_header *record)
{
	switch (record->type) {
	case PERF_RECORD_FORK:
		return take_fork(perf, ring->cgroup, (const void *)record);
	case PERF_RECORD_COMM:
		return take_comm(perf, ring->cgroup, (const void *)record);
	case PERF_RECORD_READ:
		return hwt_perf_take_exit(perf, ring, record);
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return hwt_perf_take_switch(perf, ring, record);
	case PERF_RECORD_LOST:
		ring->lost = true;
	}
	return 0;
}

static int drain_ring(struct perf *perf, struct perf_ring *ring)
{
	uint64_t head = hwt_ring_head(&ring->ring);
	bool full = head - ring->ring.tail + RECORD_BYTES_MAX > ring->ring.size;
	const struct perf_event_header *record;
	int err = 0;

	while (!err && (record = hwt_ring_peek(&ring->ring, head, perf->tasks->spare))) {
		/* Before Linux 5.12, two threads that end at once can write over each other. */
		if (record->size < 2 * sizeof(*record)) {
			ring->ring.tail = head;
			full = true;
			break;
		}
		err = take_record(perf, ring, record);
		hwt_ring_pass(&ring->ring, record);
	}
	ring->lost |= full;
	return err;
}

static int by_time(const void *left, const void *right)
{
	const struct perf_renaming *a = left, *b = right;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static int rename_task(struct perf *perf, const struct perf_renaming *renaming)
{
	const char *name = renaming->name;
	struct perf_task *parent = renaming->parent;

	if (renaming->time_ns < renaming->task->named_ns)
		return 0;
	if (parent && parent->id.tid <= 0)
		return 0;
	if (parent && !hwt_set_task(perf->set, parent->number)->comm)
		hwt_perf_read_name(perf, parent);
	if (parent)
		name = hwt_set_task(perf->set, parent->number)->comm;
	renaming->task->named_ns = renaming->time_ns;
	return hwt_set_string(&hwt_set_task(perf->set, renaming->task->number)->comm, name);
}

/* A child has the name that its parent had at the fork, and their records may be in any rings. */
int hwt_perf_drain(struct perf *perf)
{
	struct perf_tasks *tasks = perf->tasks;
	int err = 0;

	for (size_t i = 0; !err && i < tasks->ring_count; i++)
		err = drain_ring(perf, &tasks->rings[i]);
	if (tasks->renaming_count)
		qsort(tasks->renamings, tasks->renaming_count, sizeof(*tasks->renamings), by_time);
	for (size_t i = 0; !err && i < tasks->renaming_count; i++)
		err = rename_task(perf, &tasks->renamings[i]);
	free(tasks->renamings);
	tasks->renamings = NULL;
	tasks->renaming_count = 0;
	return err;
}
