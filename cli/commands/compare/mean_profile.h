/* SPDX-License-Identifier: MIT */
/*
 * The profiles of several runs as one. It keeps only the functions, which is all that a comparison
 * needs, so a stored baseline is small and holds no source.
 */
#ifndef CLI_COMPARE_MEAN_PROFILE_H
#define CLI_COMPARE_MEAN_PROFILE_H

#include <hwtally/profile.h>

/* Zero it first. */
struct mean_profile {
	struct hwt_profile *sum;
	uint64_t runs;
};

/* Adds the profile of a run, if it has one, for those of its events that `total` has too. */
int mean_profile_add(struct mean_profile *mean, const struct hwt_result *total,
		     const struct hwt_result *run);

/* Gives the mean to `total`, if any run had a profile. */
int mean_profile_give(const struct mean_profile *mean, struct hwt_result *total);

void mean_profile_clear(struct mean_profile *mean);

#endif
