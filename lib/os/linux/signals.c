// SPDX-License-Identifier: MIT
/* Lets our own programs take signals as input, so that they always get to restore the registers. */
#include <signal.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <hwtally/util.h>

int hwt_block_signals(void)
{
	static const int fatal[] = { SIGINT,  SIGTERM,	 SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM,
				     SIGXCPU, SIGVTALRM, SIGPROF, SIGIO,   SIGPWR };
	struct sigaction hangup;
	sigset_t set;
	int fd;

	sigemptyset(&set);
	for (size_t i = 0; i < HWT_ARRAY_SIZE(fatal); i++)
		sigaddset(&set, fatal[i]);
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		sigaddset(&set, number);
	/* Under nohup, SIGHUP is ignored and must stay so. */
	if (sigaction(SIGHUP, NULL, &hangup) || hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (fd < 0)
		return hwt_fail(-errno, errno == EMFILE ? "fd-limit" : "io-error", NULL,
				"cannot watch for signals: %m");
	sigaddset(&set, SIGPIPE);
	sigaddset(&set, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &set, NULL);
	/* A script starts background jobs with SIGINT ignored, but the command must get it. */
	signal(SIGINT, SIG_DFL);
	/* If it were ignored, the command's exit status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	return fd;
}

void hwt_block_size_signal(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &set, NULL);
}

int hwt_next_signal(int fd, bool *typed)
{
	struct signalfd_siginfo info;

	if (read(fd, &info, sizeof(info)) != sizeof(info))
		return 0;
	if (typed)
		*typed = info.ssi_code == SI_KERNEL &&
			 (info.ssi_signo == SIGINT || info.ssi_signo == SIGQUIT);
	return (int)info.ssi_signo;
}

bool hwt_signal_is_message(int number)
{
	return number == SIGUSR1 || number == SIGUSR2 || number >= SIGRTMIN;
}

void hwt_send_signal(int64_t pid, int number)
{
	kill((pid_t)pid, number);
}

int hwt_either_fd(int first, int second)
{
	struct epoll_event readable = { .events = EPOLLIN };
	int either = epoll_create1(EPOLL_CLOEXEC);

	if (either < 0 || epoll_ctl(either, EPOLL_CTL_ADD, first, &readable) ||
	    epoll_ctl(either, EPOLL_CTL_ADD, second, &readable))
		return hwt_fail(-errno, "io-error", NULL, "cannot wait for input: %m");
	return either;
}

void hwt_hold_signals(bool hold)
{
	static sigset_t before;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, hold ? &all : &before, hold ? &before : NULL);
}
