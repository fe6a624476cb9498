// SPDX-License-Identifier: MIT
/* Waiting for the end of a command or a process, or for the next interval. */
#include <hwtally/util.h>

#include "count/set.h"
#include "os/file.h"
#include "os/process.h"

void hwt_watch_targets(struct hwt_counters *counters)
{
	const struct hwt_targets *targets = &counters->set.targets;

	if (!targets->process_count)
		return;
	hwt_close_same(counters->process, counters->process_identity);
	counters->process = -1;
	if (counters->ended_processes < targets->process_count)
		counters->process =
			hwt_watch_process(targets->processes[counters->ended_processes]);
	counters->process_identity = hwt_file_identity(counters->process);
}

static bool targets_have_ended(struct hwt_counters *counters)
{
	const struct hwt_targets *targets = &counters->set.targets;

	while (counters->ended_processes < targets->process_count) {
		if (counters->process >= 0 ?
			    hwt_wait_for_either(counters->process, -1, 0) <= 0 :
			    hwt_process_exists(targets->processes[counters->ended_processes]))
			return false;
		counters->ended_processes++;
		hwt_watch_targets(counters);
	}
	hwt_for_each_struct(thread, targets->threads, targets->thread_count)
		if (hwt_process_exists(thread->tid) && hwt_process_runs(thread->tid))
			return false;
	return true;
}

static int has_ended(struct hwt_counters *counters)
{
	if (counters->set.options.command)
		return hwt_command_reap(&counters->command);
	return targets_have_ended(counters);
}

/* No sample is taken, as that would judge counts which are not final. *due is the next time. */
static int poll_backend(struct hwt_counters *counters, uint64_t now, uint64_t *due)
{
	const struct hwt_backend *backend = counters->backend;
	int err = 0;

	*due = UINT64_MAX;
	pthread_mutex_lock(&counters->lock);
	if (counters->running && counters->set.poll_ns) {
		if (now >= counters->read_ns + counters->set.poll_ns) {
			err = (backend->poll ?: backend->refresh)(&counters->set);
			counters->read_ns = hwt_now_ns();
		}
		*due = counters->read_ns + counters->set.poll_ns;
	}
	pthread_mutex_unlock(&counters->lock);
	return err;
}

int hwt_wait(struct hwt_counters *counters, uint64_t deadline_ns, int wake_fd)
{
	bool has_command = counters->set.options.command;
	uint64_t deadline = deadline_ns ? deadline_ns : UINT64_MAX;
	uint64_t now = hwt_now_ns(), until, pinning_ns;
	int result, ready;

	if (has_command && !counters->launched)
		return hwt_fail(-EINVAL, "bad-input", "call hwt_start() first",
				"the command has not been started");
	do {
		int ended = has_command ? counters->command.ended : counters->process;
		bool must_look = ended < 0 && (has_command || counters->set.options.pid);

		result = poll_backend(counters, now, &until);
		if (result)
			return result;
		pinning_ns = hwt_pinning_poll(counters, now);
		until = HWT_MIN(until, pinning_ns);
		until = HWT_MIN(until, must_look ? HWT_MIN(now + HWT_LOOK_NS, deadline) : deadline);
		ready = hwt_wait_for_either(
			ended, wake_fd, until == UINT64_MAX ? until : until - HWT_MIN(now, until));
		if (ready < 0)
			return ready == -EINTR ?
				       ready :
				       hwt_fail(ready, "system-error", NULL, "cannot wait: %m");
		if (must_look || ready & HWT_FIRST_READY)
			result = has_ended(counters);
		if (!result && ready & HWT_SECOND_READY)
			result = -EINTR;
		now = hwt_now_ns();
	} while (!result && now < deadline);
	return result;
}
