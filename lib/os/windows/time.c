// SPDX-License-Identifier: MIT
/* Clocks and waiting. */
#include <time.h>

#include "os/windows/system.h"

#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif

#define STEP_NS 100

/* The performance counter runs while the machine sleeps. */
uint64_t hwt_since_boot_ns(void)
{
	LARGE_INTEGER ticks, hz;

	QueryPerformanceCounter(&ticks);
	QueryPerformanceFrequency(&hz);
	return (uint64_t)((unsigned __int128)ticks.QuadPart * HWT_NS_PER_SECOND / hz.QuadPart);
}

uint64_t hwt_now_ns(void)
{
	static void(WINAPI * read_awake)(ULONGLONG * steps);
	ULONGLONG steps;

	if (!read_awake)
		read_awake = hwt_system_function("kernelbase", "QueryUnbiasedInterruptTimePrecise");
	if (!read_awake)
		return hwt_since_boot_ns();
	read_awake(&steps);
	return steps * STEP_NS;
}

/* An ordinary timer may be 16 ms late. */
static HANDLE start_timer(uint64_t ns)
{
	LARGE_INTEGER due = { .QuadPart = -(LONGLONG)(ns / STEP_NS) - 1 };
	HANDLE timer =
		CreateWaitableTimerExW(NULL, NULL, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS) ?:
			CreateWaitableTimerW(NULL, FALSE, NULL);

	if (timer)
		SetWaitableTimer(timer, &due, 0, NULL, NULL, FALSE);
	return timer;
}

static bool is_ready(int fd)
{
	return fd >= 0 && WaitForSingleObject(hwt_handle_of(fd), 0) == WAIT_OBJECT_0;
}

int hwt_wait_for_either(int first, int second, uint64_t ns)
{
	HANDLE handles[3] = { start_timer(ns) };
	DWORD count = 1;
	int err = 0;

	if (!handles[0])
		return hwt_windows_error();
	if (first >= 0)
		handles[count++] = hwt_handle_of(first);
	if (second >= 0)
		handles[count++] = hwt_handle_of(second);
	if (WaitForMultipleObjects(count, handles, FALSE, ns ? INFINITE : 0) == WAIT_FAILED)
		err = hwt_windows_error();
	CloseHandle(handles[0]);
	return err   ?:
		       (is_ready(first) ? HWT_FIRST_READY : 0) |
			       (is_ready(second) ? HWT_SECOND_READY : 0);
}

void hwt_sleep_ns(uint64_t ns)
{
	hwt_wait_for_either(-1, -1, ns);
}

time_t hwt_calendar_time(void)
{
	return time(NULL);
}
