// SPDX-License-Identifier: MIT
/* ticker N: wakes N times, a millisecond apart, and does nothing else. The floor of stat -I 1. */
/* build: standalone */
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv)
{
	struct timespec due;

	clock_gettime(CLOCK_MONOTONIC, &due);
	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
		due.tv_sec += (due.tv_nsec + 1000000) / 1000000000;
		due.tv_nsec = (due.tv_nsec + 1000000) % 1000000000;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
	}
	return 0;
}
