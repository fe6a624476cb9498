/* SPDX-License-Identifier: MIT */
/* The measured command: a child that waits, just short of exec, until its counters are ready. */
#ifndef HWT_OS_COMMAND_H
#define HWT_OS_COMMAND_H

#include <sys/types.h>

#include <hwtally/cpuset.h>
#include <hwtally/finding.h>

struct hwt_command {
	char *name;
	pid_t parent;
	pid_t pid;		 /* 0 without a child, and after its end */
	int socket;		 /* to the child until it has called exec, or -1 */
	int ended;		 /* readable once the child has, or -1 */
	int status;		 /* as waitpid() gave it, or -1 */
	uint64_t before_exec_ns; /* the CPU time that it had used by then, or a little later */
	/* After its end. */
	uint64_t user_ns; /* the least that it and the children it waited for ran in user mode */
	bool changed_ids; /* it had a user or group ID that only a set-ID program can give */
};

void hwt_command_init(struct hwt_command *command);
int hwt_command_fork(struct hwt_command *command, char *const *argv);

/* Returns once the child runs its program, or has ended without. */
int hwt_command_exec(struct hwt_command *command);

/* Returns 1 once the child has ended, and 0 before. */
int hwt_command_reap(struct hwt_command *command);

/* Kills a child that has not ended. */
void hwt_command_close(struct hwt_command *command);

/* A descriptor that is readable once the process has ended, or -1 where the kernel gives none. */
int hwt_watch_process(pid_t pid);

/* The file that execvp() would run, to be freed, or NULL. */
char *hwt_find_program(const char *name);

/* Whether exec would find the program, and a script's interpreter. */
bool hwt_can_run(const char *name);

#define HWT_PRIVILEGED_FIX \
	"run hwtally as the user and group that the program runs as, or count CPUs (-a, -C)"

/* Fails with "privileged-exec" if the kernel would take the counters off this program at exec. */
int hwt_check_program(const char *name);

/* Whether a process has IDs that this one could not have taken without a set-ID program. */
bool hwt_has_other_ids(pid_t pid);

#endif
