// SPDX-License-Identifier: MIT
/*
 * Work to be counted: count-work STEP...
 *
 *   spin N     2N instructions
 *   pages N    N page faults
 *   threads N  the steps that follow, in each of N threads
 *   fork       the steps that follow, in a child, which is waited for
 *   await F    reads the named pipe F to its end
 *   mark F     creates the file F
 *   unknown    an instruction that Valgrind 3.19 does not have
 */
/* build: standalone -pthread */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pages.h"
#include "spin.h"

#define THREADS_MAX 64

static void use_file(const char *path, int flags)
{
	int fd = open(path, flags, 0644);
	char byte;

	if (fd < 0)
		err(1, "%s", path);
	while (read(fd, &byte, 1) > 0)
		continue;
	close(fd);
}

static void run_unknown_instruction(void)
{
#if defined(__x86_64__)
	__asm__ volatile("vpxord %zmm0, %zmm0, %zmm0");
#else
	__asm__ volatile(".inst 0x0420e3e0" : : : "x0"); /* SVE's cntb x0 */
#endif
}

static void *run_steps(void *steps);

static void run_in_threads(size_t count, char **steps)
{
	pthread_t threads[THREADS_MAX];

	for (size_t i = 0; i < count; i++)
		if (i == THREADS_MAX || pthread_create(&threads[i], NULL, run_steps, steps))
			errx(1, "cannot start a thread");
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void *run_steps(void *steps)
{
	for (char **step = steps; *step;) {
		const char *verb = *step++;
		size_t number = *step ? strtoul(*step, NULL, 10) : 0;

		if (strcmp(verb, "fork") == 0) {
			if (fork() && wait(NULL) > 0)
				break;
		} else if (strcmp(verb, "unknown") == 0) {
			run_unknown_instruction();
		} else if (!*step++) {
			errx(2, "%s what?", verb);
		} else if (strcmp(verb, "spin") == 0) {
			spin(number);
		} else if (strcmp(verb, "pages") == 0) {
			touch_pages(number);
		} else if (strcmp(verb, "threads") == 0) {
			run_in_threads(number, step);
			break;
		} else {
			use_file(step[-1],
				 strcmp(verb, "mark") == 0 ? O_RDONLY | O_CREAT : O_RDONLY);
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	run_steps(argv + 1);
	return 0;
}
