// SPDX-License-Identifier: MIT
/* Running the measured command, so that it inherits nothing of ours but its counters. */
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/command.h"
#include "os/linux/descriptors.h"

/* This is the most time that the kernel spends on one sleep or exit. */
#define SWITCH_NS 1000000

void hwt_command_init(struct hwt_command *command)
{
	*command = (struct hwt_command){ .socket = -1, .ended = -1, .status = -1 };
}

static void close_descriptor(int *fd)
{
	hwt_close_fd(*fd);
	*fd = -1;
}

/* A signal that is ignored stays so, as nohup expects. */
static void reset_signals(void)
{
	struct sigaction action;
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN &&
		    action.sa_handler != SIG_DFL)
			signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

/* The parent may have other threads, so nothing here takes a lock or allocates. */
static _Noreturn void run_child(int socket, char *const *argv, char *const *environment)
{
	char go;
	int err;

	hwt_restore_descriptor_limit();
	reset_signals();
	if (TEMP_FAILURE_RETRY(read(socket, &go, 1)) != 1)
		_exit(HWT_NOT_EXECUTABLE);
	execvpe(argv[0], argv, environment ?: environ);
	err = errno;
	send(socket, &err, sizeof(err), MSG_NOSIGNAL);
	_exit(err == ENOENT ? HWT_NOT_FOUND : HWT_NOT_EXECUTABLE);
}

static int cannot_start(const char *name, int err)
{
	return hwt_fail(err, err == -EMFILE ? "fd-limit" : "system-error", NULL,
			"cannot make a process for '%s': %s", name, strerror(-err));
}

int hwt_watch_process(pid_t pid)
{
	int fd = hwt_above_streams((int)syscall(SYS_pidfd_open, pid, 0));

	return HWT_MAX(fd, -1);
}

char **hwt_environment_with(char *setting)
{
	size_t count = 0, name_length = strcspn(setting, "=") + 1;
	char **copy;

	while (environ && environ[count])
		count++;
	copy = calloc(count + 2, sizeof(*copy));
	for (size_t i = 0, kept = 0; copy && i <= count; i++)
		if (i == count || strncmp(environ[i], setting, name_length) != 0)
			copy[kept++] = i < count ? environ[i] : setting;
	return copy;
}

int hwt_command_fork(struct hwt_command *command, char *const *argv, char *const *environment)
{
	sigset_t all, saved;
	int sockets[2], err;
	pid_t pid;

	err = hwt_set_string(&command->name, argv[0]);
	if (err)
		return err;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		return cannot_start(argv[0], -errno);
	/* None of the caller's handlers may run in the child. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &saved);
	pid = fork();
	if (pid == 0) {
		close(sockets[0]);
		run_child(sockets[1], argv, environment);
	}
	err = -errno;
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	close(sockets[1]);
	command->socket = hwt_above_streams(sockets[0]);
	if (pid < 0)
		return cannot_start(argv[0], err);
	command->parent = getpid();
	command->pid = pid;
	command->ended = hwt_watch_process(pid);
	return command->socket < 0 ? cannot_start(argv[0], command->socket) : 0;
}

static uint64_t in_ns(struct timeval time)
{
	return (uint64_t)time.tv_sec * HWT_NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

/*
 * The kernel's user time includes time that no counter sees, so this subtracts it: the time before
 * exec, and the exit of each child too short for a timer tick. An exit counts as a voluntary
 * switch.
 */
static uint64_t least_user_ns(const struct hwt_command *command, const struct rusage *usage)
{
	uint64_t doubt = command->before_exec_ns + (uint64_t)usage->ru_nvcsw * SWITCH_NS;
	uint64_t user = in_ns(usage->ru_utime);

	return user - HWT_MIN(doubt, user);
}

static int collect_child(struct hwt_command *command)
{
	struct rusage usage;
	int status;
	pid_t pid = (pid_t)TEMP_FAILURE_RETRY(wait4(command->pid, &status, 0, &usage));

	command->pid = 0;
	close_descriptor(&command->ended);
	if (pid < 0)
		return -ECHILD;
	command->status = status;
	command->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	command->exit_status = command->signal ? 128 + command->signal : WEXITSTATUS(status);
	command->user_ns = least_user_ns(command, &usage);
	command->times = (struct hwt_ring_times){ in_ns(usage.ru_utime), in_ns(usage.ru_stime) };
	return 0;
}

int hwt_command_exec(struct hwt_command *command)
{
	ssize_t size = 0;
	int err;

	/* A child that a signal has killed meanwhile is found by the wait that follows. */
	if (send(command->socket, "", 1, MSG_NOSIGNAL) == 1)
		size = TEMP_FAILURE_RETRY(read(command->socket, &err, sizeof(err)));
	close_descriptor(&command->socket);
	command->before_exec_ns = hwt_cpu_time_ns(command->pid);
	if (size != sizeof(err))
		return 0;
	collect_child(command);
	return hwt_fail(-err, "exec-failed", NULL, "cannot run '%s': %s", command->name,
			strerror(err));
}

int hwt_command_reap(struct hwt_command *command)
{
	siginfo_t info = { 0 };

	if (!command->pid)
		return 1;
	if (waitid(P_PID, (id_t)command->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0) {
		if (!info.si_pid)
			return 0;
		command->changed_ids = hwt_has_other_ids(command->pid);
	}
	if (collect_child(command))
		return hwt_fail(-ECHILD, "system-error",
				"do not ignore SIGCHLD, and do not wait for the command yourself",
				"the exit status of '%s' is lost", command->name);
	return 1;
}

void hwt_command_close(struct hwt_command *command)
{
	close_descriptor(&command->socket);
	/* If the caller has forked, only the original process may kill the command. */
	if (command->pid && command->parent == getpid() && kill(command->pid, SIGKILL) == 0)
		collect_child(command);
	close_descriptor(&command->ended);
	free(command->name);
}

int hwt_fork_connected(FILE **peer)
{
	int sockets[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) || (pid = fork()) < 0)
		return cannot_start("the server", -errno);
	close(sockets[pid != 0]);
	*peer = fdopen(sockets[pid == 0], "r");
	return *peer ? pid == 0 : hwt_no_memory();
}

int hwt_run_program(char *const *argv, int wake_fd, bool (*woken)(void *context, int64_t pid),
		    void *context)
{
	struct hwt_command command;
	int result;

	hwt_command_init(&command);
	result = hwt_command_fork(&command, argv, NULL) ?: hwt_command_exec(&command);
	while (!result) {
		hwt_wait_for_either(command.ended, wake_fd,
				    command.ended < 0 ? HWT_LOOK_NS : UINT64_MAX);
		if (woken(context, command.pid))
			kill(command.pid, SIGKILL);
		result = hwt_command_reap(&command);
	}
	hwt_command_close(&command);
	return result < 0 ? result : command.exit_status;
}

int hwt_run_for_errors(char *const *argv, char *text, size_t size)
{
	int fd = hwt_checked(memfd_create("errors", MFD_CLOEXEC));
	posix_spawn_file_actions_t actions;
	int err = fd < 0 ? -fd : posix_spawn_file_actions_init(&actions);
	pid_t pid;

	if (!err) {
		err = posix_spawn_file_actions_adddup2(&actions, fd, STDERR_FILENO) ?:
			      posix_spawn(&pid, argv[0], &actions, NULL, argv, environ);
		posix_spawn_file_actions_destroy(&actions);
	}
	if (!err) {
		TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
		err = pread(fd, text, size, 0) < 0 ? errno : 0;
	}
	hwt_close_fd(fd);
	return -err;
}
