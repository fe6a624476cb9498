// SPDX-License-Identifier: MIT
/*
 * fail-write N COMMAND...: fails the command's Nth call that writes, syncs or renames a regular
 * file, as a full disk would. The standard streams and the command's children are left alone. It
 * uses seccomp, because a preloaded library does not see the writes of stdio.
 */
/* build: standalone -pthread */
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef SYS_rename
#define SYS_rename SYS_renameat
#endif

#define NOTIFY(call)                                     \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), \
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF)

static _Atomic pid_t command;
static int listener;
static long countdown;
static sem_t filtered;

static bool changes_file(const struct seccomp_notif *call)
{
	struct stat file;
	char path[64];

	if (call->data.nr == SYS_rename)
		return true;
	snprintf(path, sizeof(path), "/proc/%u/fd/%d", call->pid, (int)call->data.args[0]);
	return call->data.args[0] > STDERR_FILENO && stat(path, &file) == 0 &&
	       S_ISREG(file.st_mode);
}

/* This thread starts before the filter, so its own calls are free of it. */
static void *answer(void *unused)
{
	sem_wait(&filtered);
	for (;;) {
		struct seccomp_notif call = { 0 };
		struct seccomp_notif_resp reply = { .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE };

		if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call))
			continue;
		if ((pid_t)call.pid == command && changes_file(&call) && --countdown == 0) {
			warnx("failed call %d", call.data.nr);
			reply = (struct seccomp_notif_resp){ .error = -ENOSPC };
		}
		reply.id = call.id;
		ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		NOTIFY(SYS_write),
		NOTIFY(SYS_pwrite64),
		NOTIFY(SYS_fsync),
		NOTIFY(SYS_rename),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(rules) / sizeof(rules[0]), rules };
	pthread_t thread;
	int status;

	if (argc < 3)
		errx(2, "usage: fail-write N COMMAND...");
	countdown = strtol(argv[1], NULL, 10);
	sem_init(&filtered, 0, 0);
	if (pthread_create(&thread, NULL, answer, NULL) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		errx(2, "cannot prepare");
	listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
				SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
	if (listener < 0)
		err(2, "seccomp");
	command = fork();
	if (!command) {
		execvp(argv[2], argv + 2);
		_exit(127);
	}
	sem_post(&filtered);
	if (waitpid(command, &status, 0) < 0)
		err(2, "wait");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
