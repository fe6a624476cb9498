/* SPDX-License-Identifier: MIT */
/* The measured command: a child that waits, just short of exec, until its counters are ready. */
#ifndef HWT_OS_COMMAND_H
#define HWT_OS_COMMAND_H

#include <hwtally/util.h>

#include "os/ring_times.h"

/* The statuses that a shell gives for a command that it cannot run. */
#define HWT_NOT_EXECUTABLE 126
#define HWT_NOT_FOUND 127

/* How often to look for a process's end where the kernel has no descriptor for it. */
#define HWT_LOOK_NS 2000000

struct hwt_command {
	char *name;
	pid_t parent;
	pid_t pid;		 /* 0 without a child, and after its end */
	int socket;		 /* to the child until it has called exec, or -1 */
	int ended;		 /* readable once the child has ended, or -1 */
	int status;		 /* as waitpid() gave it, or -1 */
	uint64_t before_exec_ns; /* the CPU time that it had used by then, or a little later */
	/* The rest is set once it has ended. */
	int signal;	  /* that killed it, or 0 */
	int exit_status;  /* as a shell gives it */
	uint64_t user_ns; /* the least that it and the children it waited for ran in user mode */
	bool changed_ids; /* it had a user or group ID that only a set-ID program can give */
	struct hwt_ring_times times; /* as the kernel gives them, with those children */
};

/* Our environment with one "NAME=VALUE" set, or NULL without memory. Free only the array. */
char **hwt_environment_with(char *setting);

void hwt_command_init(struct hwt_command *command);
int hwt_command_fork(struct hwt_command *command, char *const *argv, char *const *environment);

/* Returns once the child runs its program, or has failed to. */
int hwt_command_exec(struct hwt_command *command);

/* Returns 1 once the child has ended, and 0 before. */
int hwt_command_reap(struct hwt_command *command);

/* Kills a child that has not ended. */
void hwt_command_close(struct hwt_command *command);

/* A descriptor that is readable once the process has ended, or -1 where the kernel gives none. */
int hwt_watch_process(pid_t pid);

/* The CPU time that a process has used, or 0 if that is unknown. */
uint64_t hwt_cpu_time_ns(pid_t pid);

/* Runs the program at the path argv[0], and keeps the start of its standard error in `text`. */
int hwt_run_for_errors(char *const *argv, char *text, size_t size);

/* Whether exec would find the program, and a script's interpreter. */
bool hwt_can_run(const char *name);

#define HWT_PRIVILEGED_FIX \
	"run hwtally as the user and group that the program runs as, or count CPUs (-a, -C)"

/* Fails with "privileged-exec" if the kernel would take the counters off this program at exec. */
int hwt_check_program(const char *name);

/* Whether a program is set-ID, has file capabilities, or cannot be read. */
bool hwt_is_privileged_program(const char *path);

/* Whether a process has IDs that this one could not have taken without a set-ID program. */
bool hwt_has_other_ids(pid_t pid);

#endif
