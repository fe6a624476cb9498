// SPDX-License-Identifier: MIT
/* Clocks and waiting. */
#include <poll.h>
#include <sys/prctl.h>
#include <time.h>

#include "os/command.h"
#include "os/linux/clock.h"

uint64_t hwt_now_ns(void)
{
	return hwt_read_clock(CLOCK_MONOTONIC);
}

uint64_t hwt_since_boot_ns(void)
{
	return hwt_read_clock(CLOCK_BOOTTIME);
}

uint64_t hwt_cpu_time_ns(pid_t pid)
{
	clockid_t clock;

	return clock_getcpuclockid(pid, &clock) ? 0 : hwt_read_clock(clock);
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
