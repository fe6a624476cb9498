/* SPDX-License-Identifier: MIT */
/* Collecting the regions of other programs. To mark regions, <hwtally.h> is enough. */
#ifndef HWTALLY_REGION_H
#define HWTALLY_REGION_H

#include <stdbool.h>

#include <hwtally.h>
#include <hwtally/result.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The environment variable that tells a program where to record. */
#define HWT_REGIONS_VARIABLE "HWTALLY_REGIONS"

/* A file in memory, in which any number of threads and processes record their regions. */
struct hwt_regions;

/* What regions count when nothing is named: a set that is cheap to read on this machine. */
const char *hwt_regions_default_events(void);

/*
 * NULL `events` are the default ones. Of the options, which may be NULL, HWT_ALLOW_MISSING,
 * `catalog` and `machine` apply.
 */
int hwt_regions_new(struct hwt_regions **regions, const char *events,
		    const struct hwt_options *options);

/* Accepts NULL. */
void hwt_regions_free(struct hwt_regions *regions);

/* The value for HWT_REGIONS_VARIABLE, valid until the regions are freed. */
const char *hwt_regions_path(const struct hwt_regions *regions);

enum hwt_regions_flags {
	HWT_REGIONS_BY_THREAD = 1 << 0,
	HWT_REGIONS_TOTALS = 1 << 1, /* the sums over all regions replace the counts */
};

/* Adds what has been recorded to a result. Damage to the file is a finding, not a failure. */
int hwt_regions_collect(const struct hwt_regions *regions, unsigned int flags,
			struct hwt_result *result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
