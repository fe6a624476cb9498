/* SPDX-License-Identifier: MIT */
/* A profile from the simulator, in which every event is attributed and none is sampled. */
#ifndef HWT_PROFILE_SIMULATED_H
#define HWT_PROFILE_SIMULATED_H

#include "count/backend.h"
#include "symbol/symbol.h"

/* Gives the profile of a simulated command to the result that has the set's totals. */
int hwt_add_simulated_profile(const struct hwt_set *set, struct hwt_modules *modules,
			      struct hwt_result *result);

#endif
