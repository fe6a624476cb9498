// SPDX-License-Identifier: MIT
/*
 * Counts a loop through the library: count-self EVENTS TURNS [HOW...]
 *
 * It prints JSON: for each event what 2 * TURNS more instructions added, by hwt_read() and by
 * hwt_delta(), and what hwt_read() returned. HOW is any of:
 *
 *   inherit    the loop runs in a child, which is counted too
 *   migrate    the loop runs on CPU 0, and then for twice as long on CPU 1
 *   crowded    a second set of the same events competes for the counters
 *   no-read    the read() system call is refused from the first reading on
 *   elsewhere  another thread and a forked child read the set too, and must agree
 *   in-kernel  the work is TURNS reads of 1 MiB of zeros instead
 *   stop       it stops itself with SIGSTOP once the set is open, and says when hwt_delta() is done
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hwtally.h>

#include "migrate.h"
#include "refuse.h"
#include "spin.h"

#define EVENTS_MAX 32

static struct hwt_counters *counters;
static char **ways;
static bool in_child, in_kernel, migrates;
static int doubt;

static bool asked(const char *way)
{
	for (char **next = ways; *next; next++)
		if (strcmp(*next, way) == 0)
			return true;
	return false;
}

static void check(int result)
{
	if (result < 0)
		errx(1, "%s", hwt_last_error());
}

static void read_zeros(uint64_t turns)
{
	static char buffer[1 << 20];
	int fd = open("/dev/zero", O_RDONLY);

	while (turns--)
		if (read(fd, buffer, sizeof(buffer)) < 0)
			err(1, "/dev/zero");
	close(fd);
}

static void work(uint64_t turns)
{
	if (in_child && fork()) {
		wait(NULL);
		return;
	}
	if (in_kernel)
		read_zeros(turns);
	else if (migrates)
		spin_on_both(turns);
	else
		spin(turns);
	if (in_child)
		_exit(0);
}

__attribute__((noinline)) static void by_read(uint64_t turns, uint64_t *counts)
{
	uint64_t before[EVENTS_MAX];
	int first = hwt_read(counters, before), second;

	work(turns);
	second = hwt_read(counters, counts);
	check(first);
	check(second);
	doubt |= first | second;
	for (size_t i = 0; i < hwt_event_count(counters); i++)
		counts[i] -= before[i];
}

__attribute__((noinline)) static void by_delta(uint64_t turns, struct hwt_value *values)
{
	static struct hwt_sample *before, *after;

	check(hwt_sample(counters, &before));
	work(turns);
	check(hwt_sample(counters, &after));
	check(hwt_delta(counters, before, after, values));
}

static void *read_first(void *result)
{
	uint64_t values[EVENTS_MAX];

	check(hwt_read(counters, values));
	*(uint64_t *)result = values[0];
	return NULL;
}

/* Every reader must see this thread's count, which only grows. */
static void read_elsewhere(void)
{
	uint64_t before, other, after;
	pthread_t thread;
	int status;

	read_first(&before);
	if (pthread_create(&thread, NULL, read_first, &other) || pthread_join(thread, NULL))
		errx(1, "cannot run a thread");
	if (fork() == 0) {
		read_first(&after);
		hwt_close(counters);
		_exit(after < other);
	}
	if (wait(&status) < 0 || status)
		errx(1, "the forked child failed");
	read_first(&after);
	if (other < before || after < other)
		errx(1, "another thread read %" PRIu64 ", not %" PRIu64, other, before);
}

int main(int argc, char **argv)
{
	struct hwt_value short_delta[EVENTS_MAX], long_delta[EVENTS_MAX] = { 0 };
	uint64_t short_read[EVENTS_MAX], long_read[EVENTS_MAX], turns;
	struct hwt_options options = { .size = sizeof(options) };
	struct hwt_counters *rival = NULL;

	if (argc < 3)
		errx(2, "usage: count-self EVENTS TURNS [HOW...]");
	turns = strtoull(argv[2], NULL, 10);
	ways = argv + 3;
	in_child = asked("inherit");
	in_kernel = asked("in-kernel");
	migrates = asked("migrate");
	options.flags = in_child ? HWT_INHERIT : 0;
	check(hwt_open(&counters, argv[1], &options));
	if (asked("crowded"))
		check(hwt_open(&rival, argv[1], &options));
	if (asked("elsewhere"))
		read_elsewhere();
	if (asked("stop"))
		raise(SIGSTOP);

	/* The first round of each pays for lazy binding and allocation. */
	by_delta(1, short_delta);
	by_delta(1, short_delta);
	by_delta(1 + turns, long_delta);
	if (asked("stop"))
		warnx("the samples are done");
	if (asked("no-read"))
		refuse_call(SYS_read, EIO);
	by_read(1, short_read);
	by_read(1, short_read);
	by_read(1 + turns, long_read);

	printf("{\"doubt\": %d, \"events\": [", doubt);
	for (size_t i = 0; i < hwt_event_count(counters); i++)
		printf("%s{\"read\": %" PRId64 ", \"delta\": %" PRId64 ", \"status\": \"%s\"}",
		       i ? ", " : "", (int64_t)(long_read[i] - short_read[i]),
		       (int64_t)(long_delta[i].value - short_delta[i].value),
		       hwt_status_name(long_delta[i].status));
	puts("]}");
	hwt_close(rival);
	hwt_close(counters);
	return 0;
}
