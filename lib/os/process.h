/* SPDX-License-Identifier: MIT */
/*
 * This process, and what it can learn of others. Unless a comment says otherwise, these calls
 * return 0 or a negative errno and leave the last error alone.
 */
#ifndef HWT_OS_PROCESS_H
#define HWT_OS_PROCESS_H

#include <hwtally/util.h>

#ifndef environ
extern char **environ;
#endif

/* The backend that is used unless another is named. */
extern const char hwt_usual_backend[];

int hwt_process_id(void);
int hwt_thread_id(void);
bool hwt_process_exists(int pid);
bool hwt_process_runs(int pid); /* It exists, and has not ended. */
uint32_t hwt_exec_id(void);	/* a number that each exec changes */
bool hwt_is_root(void);

#define HWT_HOST_NAME_MAX 65
char *hwt_host_name(char name[static HWT_HOST_NAME_MAX]); /* returns `name` */

/* Appends the words of this process's command line to an array, as hwt_append() does. */
void hwt_own_command(char ***words, size_t *count);

/* Snapshots hold sets of capabilities, so these are Linux's numbers on every system. */
enum {
	HWT_CAP_SYS_RAWIO = 17,
	HWT_CAP_SYS_ADMIN = 21,
	HWT_CAP_PERFMON = 38
};

/* Gives this thread's capabilities. After a failure, both sets are as they were. */
int hwt_get_capabilities(uint64_t *effective, uint64_t *permitted);

enum hwt_resource {
	HWT_OPEN_FILES,
	HWT_LOCKED_MEMORY
};

/* Gives the soft and the hard limit, which are UINT64_MAX where there is none. */
int hwt_get_limit(enum hwt_resource resource, uint64_t *soft, uint64_t *hard);

/* Each of these gives one of the words beside it, which snapshots store. */
int hwt_find_user_namespace(const char **word); /* initial or nested */
int hwt_find_seccomp(const char **word);	/* none or filter */
int hwt_find_container(const char **word);	/* none, docker, podman, kubernetes or other */

/*
 * Lists the other processes that have perf descriptors, one on each line: the ID, the number of
 * descriptors and the program's name, between tabs. A last line "incomplete" says that some
 * processes could not be examined.
 */
int hwt_find_perf_users(char **lines, const void *unused);

/* Gives the boot log's line about counters that firmware had taken, if there is one. */
int hwt_find_firmware_line(char **line, const void *unused);

/*
 * Runs `work`, which may end in a signal, in a child that the application never sees. `work` may
 * only make system calls. Returns its result, 0 or a negative errno, or the signal's number.
 */
int hwt_in_child(int (*work)(const void *argument), const void *argument);

/* Makes a cheap system call in each turn, as a workload for the kernel. */
void hwt_work_system_calls(uint64_t turns);

/* Makes the kernel load from and store to this memory, every 64th byte of which must be zero. */
void hwt_work_kernel_accesses(char *zeros, size_t size);

/* Calls a function in a new thread that takes no signals, and waits for it to return. */
int hwt_run_in_thread(void *(*function)(void *argument), void *argument);

/*
 * The same in a thread that the C library does not know, so that a program with one thread keeps
 * its faster malloc() and stdio. It borrows the caller's thread-local storage, and a small stack.
 */
int hwt_run_in_bare_thread(void (*function)(void *argument), void *argument);

struct hwt_cpuid {
	uint32_t eax, ebx, ecx, edx;
};

/* It starts zeroed. It keeps no descriptor, which the program might close and use again. */
struct hwt_cpuid_reader {
	bool tried, has_driver;
};

/* Runs CPUID on a CPU, or with -1 on any. */
int hwt_cpuid_read(struct hwt_cpuid_reader *reader, int cpu, uint32_t leaf, uint32_t subleaf,
		   struct hwt_cpuid *registers);

int hwt_current_cpu(void);

#endif
