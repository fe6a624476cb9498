// SPDX-License-Identifier: MIT
/* build: standalone -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls -pthread */
/*
 * profile-work MODE NUMBER [ARGUMENT]: three functions that cause 60%, 30% and 10% of the events.
 *
 *   faults N     touches 10 N new pages
 *   misses N     writes 10 N lines that are in no cache
 *   time N       makes 10 N turns of a loop
 *   threads N    as faults, with each function in a thread of its own name
 *   fork N       as faults, with each function in a child
 *   wait N       as faults, at an empty line of input; it answers "ready" and "done"
 *   signal N     as faults, in a signal handler
 *   deep N D     as faults, below D recursive calls
 *   flood N      as faults, while the parent is stopped
 *   inlined N    touches N pages in a function that is inlined
 *   load N FILE...  loads each library in turn, has its work() touch N pages, and unloads it
 *   generated N [map]  touches N pages from generated code, which a perf map may name
 */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define LINE 64
#define BEYOND_CACHES ((size_t)24 << 20)
#define APART __attribute__((noinline))

static volatile char *memory;
static size_t tenth, stride;
static char **arguments;

static APART void sixty(volatile char *at, size_t step, size_t count)
{
	for (; count; count--, at += step)
		*at = 6; /* the line of sixty */
}

static APART void thirty(volatile char *at, size_t step, size_t count)
{
	for (; count; count--, at += step)
		*at = 3; /* the line of thirty */
}

static APART void ten(volatile char *at, size_t step, size_t count)
{
	for (; count; count--, at += step)
		*at = 1; /* the line of ten */
}

static const struct part {
	const char *name;
	void (*function)(volatile char *at, size_t step, size_t count);
	size_t first, tenths;
} parts[] = { { "first", sixty, 0, 6 }, { "second", thirty, 6, 3 }, { "third", ten, 9, 1 } };

static void map(size_t size, int flags)
{
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1,
		      0);
	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise((void *)memory, size, MADV_NOHUGEPAGE);
}

static APART void run_part(const struct part *part)
{
	part->function(memory + part->first * tenth * stride, stride, part->tenths * tenth);
}

static APART void run_all(void)
{
	for (size_t i = 0; i < 3; i++)
		run_part(&parts[i]);
}

/* Each line is used again only after far more than the largest cache has gone by. */
static void misses(void)
{
	size_t left = tenth;

	map(BEYOND_CACHES, MAP_POPULATE);
	stride = LINE;
	for (; left; left -= tenth) {
		tenth = left < BEYOND_CACHES / LINE / 10 ? left : BEYOND_CACHES / LINE / 10;
		run_all();
	}
}

static void spend_time(void)
{
	stride = 0;
	run_all();
}

static void *run_thread(void *argument)
{
	const struct part *part = argument;

	prctl(PR_SET_NAME, part->name);
	run_part(part);
	return NULL;
}

static void threads(void)
{
	pthread_t ids[3];

	for (size_t i = 0; i < 3; i++)
		if (pthread_create(&ids[i], NULL, run_thread, (void *)&parts[i]))
			errx(1, "cannot start a thread");
	for (size_t i = 0; i < 3; i++)
		pthread_join(ids[i], NULL);
}

static void children(void)
{
	for (size_t i = 0; i < 3; i++) {
		if (fork() == 0) {
			run_part(&parts[i]);
			_exit(0);
		}
	}
	while (wait(NULL) > 0)
		;
}

static void after_a_line(void)
{
	puts("ready");
	fflush(stdout);
	while (getchar() == '\n') {
		run_all();
		puts("done");
		fflush(stdout);
	}
}

static APART void on_signal(int number)
{
	run_all(); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it only writes to memory */
}

static APART void in_handler(void)
{
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
}

/* NOLINTNEXTLINE(misc-no-recursion): a deep stack is the point */
static APART void descend(unsigned long depth)
{
	if (depth)
		descend(depth - 1);
	else
		run_all();
}

static void deep(void)
{
	descend(strtoul(arguments[0], NULL, 10));
}

static void flood(void)
{
	kill(getppid(), SIGSTOP);
	run_all();
	kill(getppid(), SIGCONT);
}

static inline __attribute__((always_inline)) void inner(volatile char *at)
{
	*at = 1; /* the line of inner */
}

static APART void outer(void)
{
	for (size_t i = 0; i < tenth; i++)
		inner(memory + i * stride); /* the line of outer */
}

static void load(void)
{
	for (size_t i = 0; arguments[i] && i < 10; i++) {
		void *library = dlopen(arguments[i], RTLD_NOW);
		void (*work)(volatile char *, size_t, size_t) =
			library ? dlsym(library, "work") : NULL;

		if (!work)
			errx(1, "%s", dlerror());
		work(memory + i * tenth * stride, stride, tenth);
		dlclose(library);
	}
}

/* The code stores a byte at its first argument, and returns. */
static void generated(void)
{
#if defined(__aarch64__)
	static const unsigned int code[] = { 0x3900001f, 0xd65f03c0 };
#else
	static const unsigned char code[] = { 0xc6, 0x07, 0x01, 0xc3 };
#endif
	char path[32], *page = mmap(NULL, stride, PROT_READ | PROT_WRITE | PROT_EXEC,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	FILE *list;

	if (page == MAP_FAILED)
		err(1, "mmap");
	memcpy(page, code, sizeof(code));
	__builtin___clear_cache(page, page + sizeof(code));
	for (size_t i = 0; i < tenth; i++)
		((void (*)(volatile char *))page)(memory + i * stride);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	list = arguments[0] ? fopen(path, "wx") : NULL;
	if (list) {
		fprintf(list, "%p %zx an earlier name\r\n%p %zx JS:*made at run time\r\n", page,
			sizeof(code), page, sizeof(code));
		fclose(list);
		puts(path);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = {
		{ "faults", run_all },	  { "misses", misses }, { "time", spend_time },
		{ "threads", threads },	  { "fork", children }, { "wait", after_a_line },
		{ "signal", in_handler }, { "deep", deep },	{ "flood", flood },
		{ "inlined", outer },	  { "load", load },	{ "generated", generated },
	};

	for (size_t i = 0; argc > 2 && i < sizeof(modes) / sizeof(modes[0]); i++) {
		if (strcmp(argv[1], modes[i].name) != 0)
			continue;
		tenth = strtoul(argv[2], NULL, 10);
		stride = (size_t)getpagesize();
		arguments = argv + 3;
		map(modes[i].run == misses || modes[i].run == spend_time ? 1 : 10 * tenth * stride,
		    0);
		modes[i].run();
		return 0;
	}
	errx(2, "see the head of profile-work.c");
}
