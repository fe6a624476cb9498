// SPDX-License-Identifier: MIT
/* Clocks and waiting. */
#include <poll.h>
#include <sys/prctl.h>
#include <time.h>

#include "os/command.h"

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * HWT_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t hwt_now_ns(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

uint64_t hwt_since_boot_ns(void)
{
	return read_clock(CLOCK_BOOTTIME);
}

uint64_t hwt_cpu_time_ns(pid_t pid)
{
	clockid_t clock;

	return clock_getcpuclockid(pid, &clock) ? 0 : read_clock(clock);
}

int hwt_wait_for_either(int first, int second, uint64_t ns)
{
	struct timespec timeout = { (time_t)(ns / HWT_NS_PER_SECOND),
				    (long)(ns % HWT_NS_PER_SECOND) };
	struct pollfd fds[] = { { first, POLLIN }, { second, POLLIN } };

	if (ppoll(fds, HWT_ARRAY_SIZE(fds), ns == UINT64_MAX ? NULL : &timeout, NULL) < 0)
		return -errno;
	return (fds[0].revents ? HWT_FIRST_READY : 0) | (fds[1].revents ? HWT_SECOND_READY : 0);
}

void hwt_sleep_ns(uint64_t ns)
{
	hwt_wait_for_either(-1, -1, ns);
}

void hwt_use_exact_timers(void)
{
	prctl(PR_SET_TIMERSLACK, 1UL);
}

time_t hwt_calendar_time(void)
{
	return time(NULL);
}
