// SPDX-License-Identifier: MIT
/* Signals, taken as input. */
#include <hwtally/util.h>

#include "common/signals.h"

/* timeout(1) signals us and then our group. That is one request, not a repeated one. */
#define SAME_REQUEST_NS HWT_NS_PER_SECOND

int signals_block(struct signals *signals)
{
	*signals = (struct signals){ .fd = hwt_block_signals() };
	return HWT_MIN(signals->fd, 0);
}

static bool take_one(struct signals *signals, int number, bool typed, int64_t command)
{
	uint64_t now = hwt_now_ns();

	/* The terminal signals the command itself, which may have its own use for Ctrl-C. */
	if (command > 0 && !typed)
		hwt_send_signal(command, number);
	if (command && hwt_signal_is_message(number))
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
	bool stop = false, typed;
	int number;

	while ((number = hwt_next_signal(signals->fd, &typed)))
		stop |= take_one(signals, number, typed, command);
	return stop;
}
