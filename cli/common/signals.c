// SPDX-License-Identifier: MIT
/* Signals, taken as input. */
#include <signal.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <hwtally/count.h>
#include <hwtally/util.h>

#include "common/signals.h"

/* timeout(1) signals us and then our group. That is one request, not a repeated one. */
#define SAME_REQUEST_NS HWT_NS_PER_SECOND

/* In place of a process: the command has just ended, and what is pending was meant for it. */
#define JUST_ENDED (-1)

static bool ignored(int number)
{
	struct sigaction action;

	return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

int signals_block(struct signals *signals)
{
	static const int fatal[] = { SIGINT,  SIGTERM,	 SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM,
				     SIGXCPU, SIGVTALRM, SIGPROF, SIGIO,   SIGPWR };
	sigset_t set;

	*signals = (struct signals){ 0 };
	sigemptyset(&set);
	for (size_t i = 0; i < HWT_ARRAY_SIZE(fatal); i++)
		sigaddset(&set, fatal[i]);
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		sigaddset(&set, number);
	/* Under nohup a hang-up must pass us by. */
	if (!ignored(SIGHUP))
		sigaddset(&set, SIGHUP);
	signals->fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals->fd < 0)
		return hwt_fail(-errno, errno == EMFILE ? "fd-limit" : "io-error", NULL,
				"cannot watch for signals: %m");
	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &set, NULL);
	/* A script starts background jobs with SIGINT ignored, but the command must get it. */
	signal(SIGINT, SIG_DFL);
	/* If it were ignored, the command's exit status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	return 0;
}

/* A command may have its own use for these, so they are no request to end. */
static bool is_message(int number)
{
	return number == SIGUSR1 || number == SIGUSR2 || number >= SIGRTMIN;
}

static bool take_one(struct signals *signals, const struct signalfd_siginfo *info, int64_t command)
{
	int number = (int)info->ssi_signo;
	uint64_t now = hwt_now_ns();
	/* The terminal signals the command itself, which may have its own use for Ctrl-C. */
	bool typed = info->ssi_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);

	if (command > 0 && !typed)
		kill((pid_t)command, number);
	if (command && is_message(number))
		return false;
	if (!signals->received)
		signals->received = number;
	if (!command || typed)
		return !command;
	if (!signals->asked_ns)
		signals->asked_ns = now;
	return now - signals->asked_ns > SAME_REQUEST_NS;
}

bool signals_take(struct signals *signals, int64_t command)
{
	struct signalfd_siginfo info;
	bool stop = false;

	while (read(signals->fd, &info, sizeof(info)) == sizeof(info))
		stop |= take_one(signals, &info, command);
	return stop;
}

int signals_or(const struct signals *signals, int fd)
{
	struct epoll_event readable = { .events = EPOLLIN };
	int either = epoll_create1(EPOLL_CLOEXEC);

	if (either < 0 || epoll_ctl(either, EPOLL_CTL_ADD, signals->fd, &readable) ||
	    epoll_ctl(either, EPOLL_CTL_ADD, fd, &readable))
		return hwt_fail(-errno, "io-error", NULL, "cannot wait for input: %m");
	return either;
}

int signals_wait(struct signals *signals, struct hwt_counters *counters, uint64_t deadline_ns)
{
	const int64_t command = hwt_command_pid(counters);

	for (;;) {
		int ended = hwt_wait(counters, deadline_ns, signals->fd);

		if (ended <= 0 && ended != -EINTR)
			return ended;
		/* Ctrl-C reaches us and the command together, and its end may be seen first. */
		if (signals_take(signals, command && ended > 0 ? JUST_ENDED : command) || ended > 0)
			return 1;
	}
}
