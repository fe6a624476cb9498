// SPDX-License-Identifier: MIT
/* Waiting for the end of a command or a process, or for the next interval. */
#include <poll.h>
#include <signal.h>

#include <hwtally/util.h>

#include "count/set.h"

/* How often to look for a process's end where the kernel has no descriptor for it. */
#define LOOK_NS 2000000

static int has_ended(struct hwt_counters *counters)
{
	struct pollfd process = { counters->process, POLLIN };

	if (counters->set.options.command)
		return hwt_command_reap(&counters->command);
	if (counters->process >= 0)
		return poll(&process, 1, 0) > 0;
	return kill((pid_t)counters->set.options.pid, 0) && errno == ESRCH;
}

/* No sample is taken, as that would judge counts which are not final. *due is the next time. */
static int poll_backend(struct hwt_counters *counters, uint64_t now, uint64_t *due)
{
	int err = 0;

	*due = UINT64_MAX;
	pthread_mutex_lock(&counters->lock);
	if (counters->running && counters->set.poll_ns) {
		if (now >= counters->read_ns + counters->set.poll_ns) {
			err = counters->backend->refresh(&counters->set);
			counters->read_ns = hwt_now_ns();
		}
		*due = counters->read_ns + counters->set.poll_ns;
	}
	pthread_mutex_unlock(&counters->lock);
	return err;
}

static int poll_until(struct pollfd *fds, nfds_t count, uint64_t now, uint64_t until)
{
	uint64_t left = until > now ? until - now : 0;
	struct timespec timeout = { (time_t)(left / HWT_NS_PER_SECOND),
				    (long)(left % HWT_NS_PER_SECOND) };

	if (ppoll(fds, count, until == UINT64_MAX ? NULL : &timeout, NULL) >= 0)
		return 0;
	return errno == EINTR ? -EINTR : hwt_fail(-errno, "system-error", NULL, "cannot wait: %m");
}

int hwt_wait(struct hwt_counters *counters, uint64_t deadline_ns, int wake_fd)
{
	bool has_command = counters->set.options.command;
	struct pollfd fds[] = {
		{ has_command ? counters->command.ended : counters->process, POLLIN },
		{ wake_fd, POLLIN },
	};
	bool must_look = fds[0].fd < 0 && (has_command || counters->set.options.pid);
	uint64_t deadline = deadline_ns ? deadline_ns : UINT64_MAX;
	uint64_t now = hwt_now_ns(), until;
	int result;

	if (has_command && !counters->started_ns)
		return hwt_fail(-EINVAL, "bad-input", "call hwt_start() first",
				"the command has not been started");
	do {
		result = poll_backend(counters, now, &until);
		if (must_look)
			until = HWT_MIN(until, now + LOOK_NS);
		if (!result)
			result =
				poll_until(fds, HWT_ARRAY_SIZE(fds), now, HWT_MIN(until, deadline));
		if (!result && (must_look || fds[0].revents))
			result = has_ended(counters);
		if (!result && fds[1].revents)
			result = -EINTR;
		now = hwt_now_ns();
	} while (!result && now < deadline);
	return result;
}
