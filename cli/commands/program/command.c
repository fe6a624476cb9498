// SPDX-License-Identifier: MIT
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cli.h"
#include "commands/program/command.h"
#include "commands/program/report.h"

int pin_to(struct hwt_machine *machine, const char *list)
{
	struct hwt_findings findings = { 0 };
	struct hwt_cpuset cpus;
	int err = hwt_machine_parse_cpus(machine, list, &cpus) ?: hwt_pin(0, &cpus, &findings);

	report_aside(&findings);
	hwt_findings_clear(&findings);
	return err;
}

static int spawn(pid_t *pid, char *const *argv)
{
	posix_spawnattr_t attributes;
	sigset_t none;
	int err;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	err = posix_spawnp(pid, argv[0], NULL, &attributes, argv, environ);
	posix_spawnattr_destroy(&attributes);
	return err ? hwt_fail(-err, "exec-failed", NULL, "cannot run %s: %s", argv[0],
			      strerror(err)) :
		     0;
}

static int watch_children(void)
{
	sigset_t child;
	int fd;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child, NULL);
	fd = signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK);
	return fd < 0 ? hwt_fail(-errno, "system-error", NULL, "cannot watch the command: %m") : fd;
}

int run_to_end(char *const *argv, struct signals *signals)
{
	struct pollfd fds[] = { { watch_children(), POLLIN }, { signals->fd, POLLIN } };
	struct signalfd_siginfo info;
	int status = 0, err;
	pid_t pid;

	if (signals_take(signals, 0))
		return EXIT_BY_SIGNAL(signals->received);
	err = fds[0].fd < 0 ? fds[0].fd : spawn(&pid, argv);
	if (err) {
		print_last_error();
		return err == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	}
	while (waitpid(pid, &status, WNOHANG) == 0) {
		poll(fds, HWT_ARRAY_SIZE(fds), -1);
		while (read(fds[0].fd, &info, sizeof(info)) > 0)
			continue;
		if (signals_take(signals, pid))
			kill(pid, SIGKILL);
	}
	close(fds[0].fd);
	return WIFSIGNALED(status) ? EXIT_BY_SIGNAL(WTERMSIG(status)) : WEXITSTATUS(status);
}
