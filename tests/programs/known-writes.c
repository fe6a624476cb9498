// SPDX-License-Identifier: MIT
/*
 * known-writes            prints the address of a variable
 * known-writes N          writes to it N times, and calls getppid() as often
 * known-writes N OUT IN   does so three times, and has --control enable counting for the second
 */
/* build: standalone -static -no-pie */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile long watched;

static void work(long times)
{
	for (long i = 0; i < times; i++)
		watched = getppid();
}

/* As programs do for perf, it expects an answer of five bytes. */
static void tell(char **descriptors, const char *command)
{
	char answer[5];

	if (write((int)strtol(descriptors[0], NULL, 10), command, strlen(command)) < 0 ||
	    read((int)strtol(descriptors[1], NULL, 10), answer, sizeof(answer)) != sizeof(answer) ||
	    memcmp(answer, "ack\n", sizeof(answer)) != 0)
		errx(1, "no answer to %s", command);
}

int main(int argc, char **argv)
{
	long times = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

	if (argc == 1)
		printf("%p\n", (void *)&watched);
	work(times);
	if (argc == 4) {
		tell(argv + 2, "enable\n");
		work(times);
		tell(argv + 2, "disable\n");
		work(times);
	}
	return 0;
}
