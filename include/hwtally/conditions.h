/* SPDX-License-Identifier: MIT */
/*
 * What moves an estimate besides the program: the simulator, its caches, the environment and
 * threads. This header is not installed, and the shared library does not export its functions.
 */
#ifndef HWTALLY_CONDITIONS_H
#define HWTALLY_CONDITIONS_H

#include <hwtally/result.h>

/*
 * Adds a warning "results-differ" for each condition that is not the same in two estimates, and
 * calls them by these names. Returns how many there are, or -ENOMEM. Counts have no conditions.
 */
int hwt_compare_conditions(const struct hwt_result *a, const char *a_name,
			   const struct hwt_result *b, const char *b_name,
			   struct hwt_findings *findings);

/*
 * Whether simulating the command again may give other counts, because its threads or processes took
 * turns, or it asked for random bytes. A program that acts on the time varies even if this is
 * false.
 */
bool hwt_estimate_can_vary(const struct hwt_result *result);

/* Replaces *to with a copy of `from`, which may be NULL. */
int hwt_simulation_copy(struct hwt_simulation **to, const struct hwt_simulation *from);

/* Accepts NULL. */
void hwt_simulation_free(struct hwt_simulation *simulation);

#endif
