// SPDX-License-Identifier: MIT
/*
 * sleepers COUNT [NAME]: starts so many threads, says "ready", and waits for the end of its input.
 * Each thread wakes once a second, as those of a server's pool do.
 */
/* build: standalone -pthread */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define STACK_BYTES (256 << 10)

static void *doze(void *unused)
{
	for (;;)
		sleep(1);
	return NULL;
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, STACK_BYTES);
	for (long i = 0; i < count; i++)
		if (pthread_create(&thread, &small, doze, NULL) ||
		    pthread_setname_np(thread, argc > 2 ? argv[2] : "sleeper"))
			errx(1, "cannot start thread %ld", i + 1);
	puts("ready");
	fflush(stdout);
	while (getchar() != EOF)
		continue;
	return 0;
}
