// SPDX-License-Identifier: MIT
/*
 * Behaves as a random marked program: region-random SEED DEPTH PLUGIN...
 * It prints a line for each step. A line "call NAME PAGES" says that a call of that region is
 * complete, and had exactly so many page faults.
 */
/* build: shared */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <hwtally.h>

#include "pages.h"
#include "pipes.h"
#include "plugin.h"

#define STEPS 6
#define THREADS 3

struct call {
	const char *name;
	void (*work)(size_t pages);
	size_t pages;
};

static unsigned short state[3];
static long depth;
static char **arguments;
static int plugin_count, has_pipes;
static size_t handler_pages;

static void play(void);

static long pick(long choices)
{
	return nrand48(state) / 16 % choices;
}

/* The first round takes the faults of the code and the stack, which return after each fork. */
static void *make_call(void *argument)
{
	const struct call *call = argument;

	for (volatile int round = 0; round < 2; round++) {
		const char *name = round ? call->name : "warm-up";

		hwt_region_begin(name);
		call->work(round ? call->pages : 1);
		hwt_region_end(name);
	}
	return NULL;
}

static struct call new_call(void (*work)(size_t pages))
{
	static const char *const names[] = { "a", "b", "c" };
	const char *name = names[pick(3)];

	return (struct call){ name, work, 1 + (size_t)pick(40) };
}

static void call_with(void (*work)(size_t pages))
{
	struct call call = new_call(work);

	make_call(&call);
	printf("call %s %zu\n", call.name, call.pages);
}

static void plain(void)
{
	call_with(touch_pages);
}

static void handle(int signal)
{
	touch_pages(handler_pages);
}

static void touch_in_handler(size_t pages)
{
	handler_pages = pages;
	raise(SIGUSR1);
}

static void with_signal(void)
{
	call_with(touch_in_handler);
}

static void touch_while_disabled(size_t pages)
{
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	touch_pages(pages);
	prctl(PR_TASK_PERF_EVENTS_ENABLE);
}

static void disable_events(void)
{
	call_with(touch_while_disabled);
}

static void in_threads(void)
{
	struct call call = new_call(touch_pages);
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, make_call, &call))
			errx(1, "pthread_create");
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
		printf("call %s %zu\n", call.name, call.pages);
	}
}

static void in_plugin(void)
{
	size_t pages = 1 + (size_t)pick(40);

	call_plugin(arguments[3 + pick(plugin_count)], pages);
	printf("call plug-in %zu\n", pages);
}

static void *call_and_close(void *unused)
{
	plain();
	puts("closed");
	replace_descriptors(3);
	has_pipes = 1;
	return NULL;
}

static void close_all(void)
{
	pthread_t thread;

	if (pick(2))
		call_and_close(NULL);
	else if (pthread_create(&thread, NULL, call_and_close, NULL) || pthread_join(thread, NULL))
		errx(1, "pthread_create");
}

static void end_early(void)
{
	long way = pick(3);

	HWT_BEGIN("unfinished");
	if (way == 0)
		exit(3);
	puts("abrupt");
	if (way == 1)
		_exit(4);
	raise(SIGKILL);
}

static void nest(void)
{
	HWT_BEGIN("outer");
	play();
	HWT_END("outer");
}

static void await(pid_t child)
{
	int status;

	if (child < 0 || waitpid(child, &status, 0) != child)
		err(1, "child");
	printf("status %d\n", status);
}

static void in_fork(void)
{
	unsigned short seed = (unsigned short)pick(65536);
	pid_t child = fork();

	if (child == 0) {
		state[1] = seed;
		play();
		exit(0);
	}
	await(child);
}

static void choose_arguments(void)
{
	static char seed[24], levels[24];

	snprintf(seed, sizeof(seed), "%ld", pick(65536));
	snprintf(levels, sizeof(levels), "%ld", depth);
	arguments[1] = seed;
	arguments[2] = levels;
}

static void in_vfork(void)
{
	pid_t child;

	choose_arguments();
	child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork): it is the subject */
	if (child == 0) {
		execv("/proc/self/exe", arguments);
		_exit(127);
	}
	await(child);
}

static void become_another(void)
{
	choose_arguments();
	execv("/proc/self/exe", arguments);
	err(1, "exec");
}

static void play(void)
{
	static const struct {
		void (*take)(void);
		long weight;
		int goes_deeper;
	} steps[] = {
		{ plain, 6 },	   { with_signal, 3 }, { disable_events, 3 },	 { in_threads, 3 },
		{ in_plugin, 4 },  { close_all, 1 },   { end_early, 1 },	 { nest, 3, 1 },
		{ in_fork, 3, 1 }, { in_vfork, 3, 1 }, { become_another, 2, 1 },
	};

	depth--;
	for (int i = 0; i < STEPS; i++) {
		size_t step = 0;

		for (long lot = pick(32); lot >= steps[step].weight; step++)
			lot -= steps[step].weight;
		if (depth >= 0 || !steps[step].goes_deeper)
			steps[step].take();
		if (has_pipes)
			check_descriptors(3);
	}
	depth++;
}

int main(int argc, char **argv)
{
	if (argc < 4)
		errx(2, "usage: region-random SEED DEPTH PLUGIN...");
	state[1] = state[2] = (unsigned short)strtol(argv[1], NULL, 10);
	depth = strtol(argv[2], NULL, 10);
	arguments = argv;
	plugin_count = argc - 3;
	setlinebuf(stdout);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handle }, NULL);
	play();
	return 0;
}
