// SPDX-License-Identifier: MIT
/*
 * cost RUNS COMMAND... [';' COMMAND...]: runs the commands in turn, RUNS times over, and prints a
 * line for each with its median wall time and CPU time in microseconds, and peak memory in KiB.
 */
/* build: standalone -static */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define COMMANDS_MAX 8
#define RUNS_MAX 1001

enum {
	WALL,
	CPU,
	MEMORY,
	KINDS
};

static long costs[COMMANDS_MAX][KINDS][RUNS_MAX];

static long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* A child's peak memory includes ours at the fork, which is why this program is static. */
static void measure(char **command, long cost[KINDS][RUNS_MAX], long run)
{
	long start = now_us();
	struct rusage used;
	pid_t child = fork();
	int status;

	if (child == 0) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		dup2(STDOUT_FILENO, STDERR_FILENO);
		execvp(command[0], command);
		_exit(127);
	}
	if (child < 0 || wait4(child, &status, 0, &used) < 0 || status)
		errx(1, "%s failed", command[0]);
	cost[WALL][run] = now_us() - start;
	cost[CPU][run] = (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000000 +
			 used.ru_utime.tv_usec + used.ru_stime.tv_usec;
	cost[MEMORY][run] = used.ru_maxrss;
}

static int by_size(const void *left, const void *right)
{
	const long *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

int main(int argc, char **argv)
{
	long runs = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
	char **commands[COMMANDS_MAX] = { argv + 2 };
	int count = 1;

	if (runs < 1 || runs > RUNS_MAX)
		errx(2, "usage: cost RUNS COMMAND... [';' COMMAND...]");
	for (int i = 2; i < argc - 1 && count < COMMANDS_MAX; i++) {
		if (strcmp(argv[i], ";") == 0) {
			argv[i] = NULL;
			commands[count++] = argv + i + 1;
		}
	}
	for (long run = 0; run < runs; run++)
		for (int i = 0; i < count; i++)
			measure(commands[i], costs[i], run);
	for (int i = 0; i < count; i++) {
		for (int kind = 0; kind < KINDS; kind++) {
			qsort(costs[i][kind], (size_t)runs, sizeof(long), by_size);
			printf("%ld%c", costs[i][kind][runs / 2], kind + 1 < KINDS ? ' ' : '\n');
		}
	}
	return 0;
}
