// SPDX-License-Identifier: MIT
/*
 * Retired instructions, read with RDPMC from inside a container.
 *
 *   cc rdpmc-container.c $(pkg-config --cflags --libs hwtally) -o rdpmc-container
 *   docker run --rm --cap-add PERFMON IMAGE rdpmc-container
 *
 * For Kubernetes, see rdpmc-container.yaml. Neither --privileged nor /dev/cpu is needed: the
 * capability makes the default seccomp profile allow perf_event_open(), and the kernel allows RDPMC
 * to a process that has mapped a counter. It also saves the counter when the thread moves, which a
 * bare RDPMC of a fixed counter would miss. The profile of Docker 20.10 and earlier wants SYS_ADMIN
 * instead of PERFMON.
 *
 * The host needs a PMU, kernel.perf_event_paranoid at 2 or less, and its default of 1 in
 * /sys/bus/event_source/devices/cpu/rdpmc. On arm64, set kernel.perf_user_access to 1 instead.
 * Without that last setting this still works, with a system call for each read.
 */
/* build: shared */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include <hwtally.h>

#define TURNS 1000000

int main(void)
{
	struct hwt_counters *counters;
	uint64_t before, after;
	int doubt;

	/* The message names what stands in the way, be it seccomp, a sysctl or the hypervisor. */
	if (hwt_open(&counters, "instructions:u", NULL) < 0)
		errx(1, "%s", hwt_last_error());

	doubt = hwt_read(counters, &before);
	for (int turn = 0; turn < TURNS; turn++)
		__asm__ volatile("");
	doubt |= hwt_read(counters, &after);

	hwt_close(counters);
	if (doubt)
		errx(1, "the counter was not there the whole time; see `hwtally doctor`");
	printf("%" PRIu64 " instructions for %d turns of a loop\n", after - before, TURNS);
	return 0;
}
