// SPDX-License-Identifier: MIT
/* This process: its identity, clocks, limits and surroundings. */
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/process.h"

/* The kernel gives the initial user namespace this inode on every machine. */
#define INITIAL_USER_NAMESPACE 0xeffffffd

const char hwt_usual_backend[] = "perf";

int hwt_need_linux(const char *what)
{
	return 0;
}

int hwt_process_id(void)
{
	return getpid();
}

int hwt_thread_id(void)
{
	return gettid();
}

bool hwt_process_exists(int pid)
{
	return kill(pid, 0) == 0 || errno != ESRCH;
}

/* One that only waits to be reaped has no program any more. */
bool hwt_process_runs(int pid)
{
	char path[32], first;

	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	return readlink(path, &first, 1) == 1 || errno != ENOENT;
}

/* The C library keeps secrets in these random bytes, so they are folded. */
uint32_t hwt_exec_id(void)
{
	uint32_t words[4];

	memcpy(words, (const void *)getauxval(AT_RANDOM), sizeof(words));
	return words[0] ^ words[1] ^ words[2] ^ words[3];
}

bool hwt_is_root(void)
{
	return geteuid() == 0;
}

char *hwt_host_name(char name[static HWT_HOST_NAME_MAX])
{
	*name = '\0';
	gethostname(name, HWT_HOST_NAME_MAX);
	return name;
}

void hwt_own_command(char ***words, size_t *count)
{
	FILE *file = fopen("/proc/self/cmdline", "re");
	char *word hwt_auto_free = NULL;
	size_t size;

	if (!file)
		return;
	while (getdelim(&word, &size, '\0', file) > 0 && hwt_append(*words, *count, word) == 0)
		word = NULL;
	fclose(file);
}

int hwt_get_limit(enum hwt_resource resource, uint64_t *soft, uint64_t *hard)
{
	struct rlimit limit;

	if (getrlimit(resource == HWT_OPEN_FILES ? RLIMIT_NOFILE : RLIMIT_MEMLOCK, &limit))
		return -errno;
	*soft = limit.rlim_cur;
	*hard = limit.rlim_max;
	return 0;
}

int hwt_find_user_namespace(const char **word)
{
	struct hwt_file_info info = { 0 };
	int err = hwt_file_info("/proc/self/ns/user", &info);

	*word = info.inode == INITIAL_USER_NAMESPACE ? "initial" : "nested";
	return err;
}

int hwt_find_seccomp(const char **word)
{
	int mode = prctl(PR_GET_SECCOMP);

	/* A kernel without seccomp answers EINVAL. Any other refusal comes from a filter. */
	*word = mode > 0 || (mode < 0 && errno != EINVAL) ? "filter" : "none";
	return 0;
}

int hwt_find_container(const char **word)
{
	const char *manager = secure_getenv("container");

	if (secure_getenv("KUBERNETES_SERVICE_HOST") ||
	    access("/var/run/secrets/kubernetes.io", F_OK) == 0)
		*word = "kubernetes";
	else if (access("/run/.containerenv", F_OK) == 0 || hwt_same(manager, "podman"))
		*word = "podman";
	else if (access("/.dockerenv", F_OK) == 0)
		*word = "docker";
	else
		*word = manager || access("/run/systemd/container", F_OK) == 0 ? "other" : "none";
	return 0;
}

int hwt_in_child(int (*work)(const void *argument), const void *argument)
{
	/* With no exit signal, neither SIGCHLD nor the application's wait() learns of the child. */
	pid_t child = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
	int status;

	if (child < 0)
		return -errno;
	if (child == 0) {
		sigset_t all;

		/* A blocked fault kills without running the application's handler. */
		sigfillset(&all);
		sigprocmask(SIG_SETMASK, &all, NULL);
		prctl(PR_SET_DUMPABLE, 0);
		_exit(-work(argument));
	}
	if (TEMP_FAILURE_RETRY(waitpid(child, &status, __WALL)) < 0)
		return -errno;
	return WIFSIGNALED(status) ? WTERMSIG(status) : -WEXITSTATUS(status);
}

void hwt_work_system_calls(uint64_t turns)
{
	while (turns--)
		syscall(SYS_getppid);
}

void hwt_work_kernel_accesses(char *zeros, size_t size)
{
	const size_t step = 1024; /* twice the room for what uname() stores */

	for (size_t at = 0; at + step <= size; at += step) {
		syscall(SYS_faccessat, -1, zeros + at, F_OK); /* the empty path names no file */
		syscall(SYS_uname, zeros + at + step / 2);
	}
}

int hwt_run_in_thread(void *(*function)(void *argument), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;
	sigset_t all;
	int err;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	err = pthread_attr_setsigmask_np(&attributes, &all);
	if (!err)
		err = pthread_create(&thread, &attributes, function, argument);
	pthread_attr_destroy(&attributes);
	return err ? -err : -pthread_join(thread, NULL);
}

#define BARE_STACK_SIZE 65536
#define BARE_FLAGS                                                                          \
	(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | \
	 CLONE_CHILD_CLEARTID)

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's name */
extern __typeof__(clone) __clone; /* The sanitizers take any call of clone() for a fork. */

struct bare_thread {
	void (*function)(void *argument);
	void *argument;
	int running; /* the kernel clears it */
	char stack[BARE_STACK_SIZE] __attribute__((aligned(16)));
};

static int start_bare(void *argument)
{
	const struct bare_thread *thread = argument;

	thread->function(thread->argument);
	return 0;
}

/* The two threads share errno and a sanitizer's state, so this one touches neither meanwhile. */
__attribute__((no_sanitize("thread"))) static int run_bare(struct bare_thread *thread)
{
	int tid = __clone(start_bare, thread->stack + BARE_STACK_SIZE, BARE_FLAGS, thread, NULL,
			  NULL, &thread->running);

	if (tid < 0)
		return -errno;
	while (*(volatile int *)&thread->running)
		syscall(SYS_futex, &thread->running, FUTEX_WAIT, 1, NULL);
	/* Until it is quite gone, unshare() and setns() would refuse the program. */
	while (tgkill(getpid(), tid, 0) == 0)
		syscall(SYS_nanosleep, &(struct timespec){ .tv_nsec = 1000 }, NULL);
	return 0;
}

int hwt_run_in_bare_thread(void (*function)(void *argument), void *argument)
{
	struct bare_thread *thread = malloc(sizeof(*thread));
	sigset_t all, saved;
	int err, cancel;

	if (!thread)
		return -ENOMEM;
	thread->function = function;
	thread->argument = argument;
	thread->running = 1;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &saved);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	err = run_bare(thread);
	pthread_setcancelstate(cancel, NULL);
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	free(thread);
	return err;
}
