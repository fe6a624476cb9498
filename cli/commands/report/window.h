/* SPDX-License-Identifier: MIT */
/* --from and --to: a part of a saved series, made into a whole series of its own. */
#ifndef CLI_REPORT_WINDOW_H
#define CLI_REPORT_WINDOW_H

#include "common/cli.h"

struct window {
	uint64_t from_ns;
	uint64_t to_ns; /* UINT64_MAX for the end */
	bool given;
};

#define WHOLE_SERIES ((struct window){ .to_ns = UINT64_MAX })

/* An option's argument as a time in a series, where a bare number is in seconds. */
uint64_t window_argument(const struct call *call, const char *option);

/*
 * Works as hwt_result_read() does, but gives only the intervals whose middle is in the window.
 * Returns -ERANGE if there are none.
 */
int window_read(const struct window *window, const char *path,
		int (*take)(struct hwt_result *result, void *context), void *context,
		struct hwt_findings *findings);

#endif
