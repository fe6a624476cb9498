/* SPDX-License-Identifier: MIT */
/* --regions: a run in which the command counts its own regions too. */
#ifndef CLI_REGIONS_H
#define CLI_REGIONS_H

#include "common/measure.h"

/* A usage error unless the options count a command's threads through perf. */
void regions_check(const struct measure *measure, const struct call *call);

/* measure_run() of all the events, with the regions of the command: summed, or by thread. */
int regions_run(struct measure *measure, bool by_thread, struct hwt_result **result);

#endif
