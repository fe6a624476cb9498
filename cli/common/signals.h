/* SPDX-License-Identifier: MIT */
/* Signals, taken as input rather than by a handler, so that a command can report and restore. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <stdbool.h>
#include <stdint.h>

struct signals {
	int fd;		   /* readable when signals_take() has work */
	int received;	   /* the first signal that asked us to end, or 0 */
	uint64_t asked_ns; /* when another process first asked */
};

/* Calls hwt_block_signals(). A child must unblock them all before it calls exec. */
int signals_block(struct signals *signals);

/*
 * Takes the pending signals, and passes them on to the process `command`. That is 0 if there is no
 * command, and -1 if it has just ended. Returns true when it is time to stop: at once without a
 * command, and otherwise when the command has ignored a request to end and another one arrives.
 */
bool signals_take(struct signals *signals, int64_t command);

#endif
