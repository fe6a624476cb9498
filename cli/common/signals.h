/* SPDX-License-Identifier: MIT */
/* Signals, taken as input rather than by a handler, so that a command can report and restore. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <stdbool.h>
#include <stdint.h>

#include <hwtally.h>

struct signals {
	int fd;		   /* readable when signals_take() has work */
	int received;	   /* the first signal that asked us to end, or 0 */
	uint64_t asked_ns; /* when another process first asked */
};

/*
 * Blocks the signals that would end the program. A closed pipe or a file size limit becomes an
 * error from write(). A child must unblock them all before it calls exec.
 */
int signals_block(struct signals *signals);

/*
 * Takes the pending signals, and passes them on to the process `command` (or 0). Returns true when
 * it is time to stop: at once without a command, and with one when it has ignored a request to end
 * and another arrives.
 */
bool signals_take(struct signals *signals, int64_t command);

/* A new descriptor for hwt_wait(), readable when there is a signal or when `fd` is. */
int signals_or(const struct signals *signals, int fd);

/* hwt_wait() that takes signals meanwhile: 1 when it is time to stop, 0 at the deadline. */
int signals_wait(struct signals *signals, struct hwt_counters *counters, uint64_t deadline_ns);

#endif
