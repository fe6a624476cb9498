// SPDX-License-Identifier: MIT
/*
 * sim-life CASE [NUMBER]: processes, threads and signals for the simulator to follow. Each call of
 * work() is two million instructions, which is far more than all the rest.
 */
/* build: standalone -O1 -static -pthread -fno-optimize-sibling-calls */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../include/hwtally/sim.h"

#define KEPT static __attribute__((noinline))

#if defined(__x86_64__)
#define TWO_INSTRUCTIONS "1: dec %0; jnz 1b"
#define HINT "pause"
#define UNKNOWN ".byte 0x0f, 0x04"
#define UNDEFINED "ud2"
#else
#define TWO_INSTRUCTIONS "1: subs %0, %0, #1; b.ne 1b"
#define HINT "yield"
#define UNKNOWN ".inst 0x02000000"
#define UNDEFINED ".inst 0"
#endif

static char *self;
static long number;
static sigjmp_buf back;

KEPT void work(void)
{
	long turns = 1000000;

	__asm__ volatile(TWO_INSTRUCTIONS : "+r"(turns) : : "cc");
}

static void children(void)
{
	char *absent[] = { "/no/such/program", NULL }, *again[] = { self, "work", NULL };
	pid_t pid;

	work();
	if (!fork()) {
		work();
		_exit(0);
	}
	if (!vfork()) // NOLINT
		_exit(0);
	posix_spawn(&pid, absent[0], NULL, NULL, absent, environ);
	posix_spawn(&pid, again[0], NULL, NULL, again, environ);
	while (wait(NULL) > 0)
		;
}

static void *rest(void *unused)
{
	pause();
	return NULL;
}

static void hostile_exec(void)
{
	pthread_t thread;

	work();
	pthread_create(&thread, NULL, rest, NULL);
	execl("/no/such/program", "", NULL);
	umask(0777);
	for (int fd = 0; fd < 4096; fd++)
		close(fd);
	if (chdir("/") == 0)
		execle(self, "other", "work", NULL, (char *[]){ NULL });
}

static void signalled(void)
{
	work();
	raise((int)number);
}

static void crowd(void)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 17);
	for (long i = 0; i < number; i++)
		if (pthread_create(&thread, &small, rest, NULL))
			exit(3);
}

static atomic_int worker_tid;

static void *worker(void *unused)
{
	prctl(PR_SET_NAME, "worker");
	for (int i = 0; i < 5; i++)
		work();
	worker_tid = gettid();
	return NULL;
}

static void spin(void)
{
	uint64_t costs[HWT_SIM_COSTS] = { 0 };
	pthread_t thread;

	pthread_create(&thread, NULL, worker, NULL);
	while (!worker_tid)
		__asm__ volatile(HINT);
	pthread_join(thread, NULL);
	hwt_sim_request(HWT_SIM_READ, costs, (void *)(uintptr_t)worker_tid);
	if (costs[HWT_SIM_INSTRUCTIONS] / 100000 != 100 ||
	    hwt_sim_request(HWT_SIM_READ, costs, (void *)-1) ||
	    hwt_sim_request(HWT_SIM_READ, NULL, NULL))
		exit(3);
}

KEPT void leap(int signal)
{
	siglongjmp(back, 1);
}

static void illegal(void)
{
	signal(SIGILL, leap);
	if (sigsetjmp(back, 1))
		return;
	if (number)
		__asm__ volatile(UNKNOWN);
	__asm__ volatile(UNDEFINED);
}

static void unknown_syscall(void)
{
	syscall(1000);
}

static volatile long *page;

static void allow(int signal)
{
	mprotect((void *)page, 4096, PROT_READ | PROT_WRITE); // NOLINT(bugprone-signal-handler)
}

/* The sum is wrong if any of the loop's instructions runs again after a fault. */
static void resume(void)
{
	long sum = 0;

	page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	signal(SIGSEGV, allow);
	for (long i = 0; i < 10; i++) {
		mprotect((void *)page, 4096, PROT_READ);
		number++;
		__asm__ volatile("" : : : "memory");
		*page = sum += i;
	}
	exit(number == 10 && *page == 45 ? 0 : 3);
}

KEPT void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else if (number)
		leap(0);
	else
		work();
}

KEPT void handle(int signal)
{
	work();
}

KEPT void after(void)
{
	work();
}

KEPT void stacks(void)
{
	char other[1 << 16]; /* above the frames that the signal interrupts */

	descend(50);
	number = 1;
	if (!sigsetjmp(back, 1))
		descend(5);
	after();
	sigaltstack(&(stack_t){ .ss_sp = other, .ss_size = sizeof(other) }, NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handle, .sa_flags = SA_ONSTACK },
		  NULL);
	sigaction(SIGUSR2, &(struct sigaction){ .sa_handler = leap, .sa_flags = SA_ONSTACK }, NULL);
	raise(SIGUSR1);
	if (!sigsetjmp(back, 1))
		raise(SIGUSR2);
	work();
}

#define ENTRY(name)         \
	{                   \
#name, name \
	}

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	ENTRY(work), ENTRY(children), ENTRY(hostile_exec),    ENTRY(signalled), ENTRY(crowd),
	ENTRY(spin), ENTRY(illegal),  ENTRY(unknown_syscall), ENTRY(resume),	ENTRY(stacks),
};

int main(int argc, char **argv)
{
	self = realpath("/proc/self/exe", NULL);
	number = argc > 2 ? strtol(argv[2], NULL, 0) : 0;
	for (size_t i = 0; argc > 1 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(argv[1], cases[i].name) == 0) {
			cases[i].run();
			return 0;
		}
	}
	return 2;
}
