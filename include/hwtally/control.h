/* SPDX-License-Identifier: MIT */
/*
 * The channel of perf's --control, over which another program switches counting on and off. This
 * header is not installed.
 */
#ifndef HWTALLY_CONTROL_H
#define HWTALLY_CONTROL_H

#include <stdbool.h>

#define HWT_CONTROL_WORD_MAX 64

/* A zeroed one is closed. */
struct hwt_control {
	bool open;
	int commands; /* or -1 once its writers have all gone */
	int answers;  /* or -1 */
	int wake_fd;  /* readable when a command waits, or when the caller's own descriptor is */
};

/* `spec` is "fd:COMMANDS[,ANSWERS]" or "fifo:COMMANDS[,ANSWERS]". Close it even after a failure. */
int hwt_control_open(struct hwt_control *control, const char *spec, int other_wake_fd);

/* Takes the next command without waiting. Returns false if there is none. */
bool hwt_control_read(struct hwt_control *control, char word[static HWT_CONTROL_WORD_MAX]);

/* Tells the other program that its command has been carried out. */
void hwt_control_answer(const struct hwt_control *control);

void hwt_control_close(struct hwt_control *control);

#endif
