/* SPDX-License-Identifier: MIT */
/* What the rest of the library needs of estimates, besides the backends themselves. */
#ifndef HWT_COUNT_ESTIMATE_H
#define HWT_COUNT_ESTIMATE_H

#include <hwtally/sim.h>

#include "count/backend.h"

/* What the simulator recorded of one program in one process. */
struct hwt_image {
	char *path; /* of its files, without their endings */
	struct hwt_sim_image header;
	struct hwt_sim_thread *threads;
};

struct hwt_images {
	struct hwt_image *items; /* by process, and within one in order of time */
	size_t count;
	uint64_t costs[HWT_SIM_COSTS]; /* the sums over all threads */
	bool damaged;		       /* a file was cut short or made no sense, and is left out */
	bool other_version;
};

/* What a measurement asks of a simulation, beyond the options of a counter set. */
struct hwt_estimate_request {
	const char *profile; /* the value of the simulator's --profile, or NULL */
	void (*on_progress)(uint64_t instructions, void *context);
	void *context;
};

/* The images of a command that has been sampled after its end. They belong to the set. */
const struct hwt_images *hwt_estimate_images(const struct hwt_set *set);

/* The costs that add up to one of a simulated command's events, as a mask. */
unsigned int hwt_estimate_costs(const struct hwt_set *set, size_t event);

/* The sum of the costs in `mask`. */
uint64_t hwt_sum_costs(const uint64_t costs[HWT_SIM_COSTS], unsigned int mask);

/* Whether this program itself runs in the simulator. */
static inline bool hwt_is_simulated(void)
{
	return hwt_sim_request(HWT_SIM_DETECT, NULL, NULL);
}

/* Whether a set, whose events have been read, is to ask the simulator that it runs in. */
bool hwt_counts_inside(const struct hwt_set *set);

/* For such a set: the calling thread's totals for each event, without a lock or a status. */
void hwt_inside_read(const struct hwt_set *set, uint64_t *values);

/* For a result that a simulated program makes of itself: adds the conditions and their findings. */
int hwt_inside_describe(struct hwt_result *result);

#endif
