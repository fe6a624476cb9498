// SPDX-License-Identifier: MIT
/* Programs with regions, right and wrong: region-work SCENE [NUMBER | NAME...] */
/* build: shared -O2 */
#include <err.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hwtally.h>

#include "pages.h"
#include "pipes.h"
#include "plugin.h"
#include "spin.h"

#define THREADS 4

static long number;
static char **words;

static void in_threads(void *(*work)(void *))
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, work, NULL))
			errx(1, "pthread_create");
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void nested(void)
{
	HWT_BEGIN("outer");
	touch_pages(100);
	for (int i = 0; i < 10; i++) {
		HWT_BEGIN("inner");
		touch_pages(number ? number : 50);
		HWT_END("inner");
	}
	HWT_END("outer");
}

static void *nest_and_leave(void *unused)
{
	nested();
	pthread_exit(NULL);
}

static void threads(void)
{
	in_threads(nest_and_leave);
}

#define NOPS(count) __asm__ volatile(".rept " #count "\nnop\n.endr")

/* A call has 1,000 instructions of its own, and 2 * 300 + 70 + 20 inside it. */
static __attribute__((noinline)) void known_length(void)
{
	HWT_BEGIN("outer");
	NOPS(400);
	HWT_BEGIN("inner");
	NOPS(300);
	HWT_END("inner");
	HWT_BEGIN("inner");
	NOPS(300);
	HWT_END("inner");
	HWT_BEGIN("middle");
	NOPS(70);
	HWT_BEGIN("inner");
	NOPS(20);
	HWT_END("inner");
	HWT_BEGIN("empty");
	HWT_END("empty");
	HWT_END("middle");
	NOPS(600);
	HWT_END("outer");
}

static void *repeat_known_length(void *unused)
{
	for (long i = 0; i < number; i++)
		known_length();
	return NULL;
}

/* A switch of threads in the middle of a read would repeat a part of it. */
static void exact(void)
{
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
	in_threads(repeat_known_length);
}

static void exact_by_name(void)
{
	hwt_region_begin("a name that takes a good while to look up");
	NOPS(100);
	hwt_region_begin("b");
	NOPS(50);
	hwt_region_end("b");
	hwt_region_end("a name that takes a good while to look up");
	NOPS(1);
}

static void descend(long depth)
{
	HWT_BEGIN("descend");
	touch_pages(1);
	if (depth > 1)
		descend(depth - 1);
	HWT_END("descend");
}

static void recursive(void)
{
	descend(number);
	nested();
}

static void ping_pong(long depth)
{
	const char *name = depth % 2 ? "pong" : "ping";

	hwt_region_begin(name);
	touch_pages(100);
	if (depth > 1)
		ping_pong(depth - 1);
	hwt_region_end(name);
}

static void mutual(void)
{
	ping_pong(6);
}

static void forks(void)
{
	pid_t child;

	HWT_BEGIN("family");
	child = fork();
	HWT_BEGIN("member");
	touch_pages(child ? 1000 : 3000);
	HWT_END("member");
	HWT_END("family");
	if (child)
		waitpid(child, NULL, 0);
}

static void dies(void)
{
	int signal = (int)number;

	number = 0;
	HWT_BEGIN("doomed");
	nested();
	raise(signal);
}

static void mistakes(void)
{
	HWT_END("never begun");
	HWT_BEGIN("whole");
	HWT_BEGIN("solve");
	HWT_END("slove");
	HWT_END("whole");
	hwt_region_begin(NULL);
	hwt_region_end(NULL);
	nested();
	HWT_BEGIN("forgotten");
}

static void many(void)
{
	char name[32];

	for (long i = 0; i < number; i++) {
		snprintf(name, sizeof(name), "step %ld", i);
		hwt_region_begin(name);
		hwt_region_end(name);
	}
}

static void named(void)
{
	for (char **name = words; *name; name++) {
		hwt_region_begin(*name);
		touch_pages(10);
		hwt_region_end(*name);
	}
}

/* Prints the peak of its memory in KiB. */
static void calls(void)
{
	struct rusage usage;

	for (long i = 0; i < number; i++) {
		HWT_BEGIN("tiny");
		HWT_END("tiny");
	}
	getrusage(RUSAGE_SELF, &usage);
	printf("%ld\n", usage.ru_maxrss);
}

/* After the first region, any system call but the last kills it. */
static void sealed(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};
	struct sock_fprog filter = { sizeof(rules) / sizeof(rules[0]), rules };

	HWT_BEGIN("first");
	HWT_END("first");
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
		err(1, "seccomp");
	repeat_known_length(NULL);
	many();
	_exit(0);
}

/* Long enough for events that do not all fit to take turns. */
static void lasting(void)
{
	HWT_BEGIN("lasting");
	spin((uint64_t)number);
	HWT_END("lasting");
}

/* Short regions over a long time, so that some fall within one turn on the PMU. */
static void late(void)
{
	char name[32];

	for (int i = 0; i < 100; i++) {
		snprintf(name, sizeof(name), "step %d", i);
		hwt_region_begin(name);
		hwt_region_end(name);
		spin((uint64_t)number / 100);
	}
}

static void closes_files(void)
{
	nested();
	replace_descriptors(3);
	nested();
	check_descriptors(3);
	puts("intact");
}

static void reuses_stderr(void)
{
	nested();
	close(STDERR_FILENO);
	if (creat(words[0], 0600) != STDERR_FILENO)
		exit(1);
}

/* As another measuring library would, between two of our marks. */
static void rival(void)
{
	struct perf_event_attr pinned = { .size = sizeof(pinned),
					  .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
					  .pinned = 1,
					  .exclude_kernel = 1 };
	int first = -1;

	HWT_BEGIN("disabled");
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	spin(100000);
	prctl(PR_TASK_PERF_EVENTS_ENABLE);
	HWT_END("disabled");
	HWT_BEGIN("displaced");
	for (long i = 0; i < number; i++) {
		int fd = (int)syscall(SYS_perf_event_open, &pinned, 0, -1, -1, 0);

		if (fd < 0)
			err(1, "perf_event_open");
		first = i ? first : fd;
	}
	spin(100000);
	for (int i = 0; i < number; i++)
		close(first + i);
	HWT_END("displaced");
}

static void outlives_plugin(void)
{
	call_plugin(words[0], 20);
	nested();
	_exit(0);
}

static void runs(void)
{
	nested();
	if (system(words[0])) /* NOLINT(cert-env33-c): it is the subject */
		errx(1, "the child failed");
}

static void becomes(void)
{
	nested();
	execl("/bin/sh", "sh", "-c", words[0], NULL);
	err(1, "exec");
}

/* Parents whose own time is only the error in the cost of their children's marks. */
static void hollow(void)
{
	char name[32];

	for (int parent = 0; parent < 100; parent++) {
		snprintf(name, sizeof(name), "parent %d", parent);
		hwt_region_begin(name);
		for (long i = 0; i < number; i++) {
			HWT_BEGIN("child");
			HWT_END("child");
		}
		hwt_region_end(name);
	}
}

/* The child's own files take the numbers that the parent's counters had. */
static void daemonises(void)
{
	int status, last = 3;

	nested();
	if (fork()) {
		wait(&status);
		exit(status != 0);
	}
	closefrom(3);
	while (last < 20)
		last = dup(STDERR_FILENO);
	nested();
	for (int fd = 3; fd <= last; fd++)
		if (fcntl(fd, F_GETFD))
			errx(1, "descriptor %d was taken away", fd);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "nested", nested },
		{ "threads", threads },
		{ "exact", exact },
		{ "exact-by-name", exact_by_name },
		{ "recursive", recursive },
		{ "mutual", mutual },
		{ "forks", forks },
		{ "dies", dies },
		{ "mistakes", mistakes },
		{ "many", many },
		{ "named", named },
		{ "calls", calls },
		{ "sealed", sealed },
		{ "lasting", lasting },
		{ "late", late },
		{ "closes-files", closes_files },
		{ "reuses-stderr", reuses_stderr },
		{ "rival", rival },
		{ "outlives-plugin", outlives_plugin },
		{ "runs", runs },
		{ "becomes", becomes },
		{ "hollow", hollow },
		{ "daemonises", daemonises },
	};

	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(scenes[0]); i++) {
		if (strcmp(argv[1], scenes[i].name) == 0) {
			words = argv + 2;
			number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
			scenes[i].play();
			return 0;
		}
	}
	errx(2, "usage: region-work SCENE [NUMBER | NAME...]");
}
