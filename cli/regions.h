/* SPDX-License-Identifier: MIT */
/* --regions: a run in which the command counts its own regions too. */
#ifndef CLI_REGIONS_H
#define CLI_REGIONS_H

#include "measure.h"

/* Takes --regions or --regions=thread. */
void regions_option(struct measure *measure, struct call *call);

/* A usage error unless the options count a command's threads through perf. */
void regions_check(const struct measure *measure, const struct call *call);

int regions_run(struct measure *measure, struct hwt_result **result);

#endif
