/* SPDX-License-Identifier: MIT */
/* What the files of the estimate backends share. */
#ifndef HWT_COUNT_ESTIMATE_PARTS_H
#define HWT_COUNT_ESTIMATE_PARTS_H

#include "count/estimate/estimate.h"

#define HWT_L1_MISSES                                                   \
	(HWT_SIM_COST(L1_FETCH_MISSES) | HWT_SIM_COST(L1_LOAD_MISSES) | \
	 HWT_SIM_COST(L1_STORE_MISSES))
#define HWT_L2_MISSES                                                   \
	(HWT_SIM_COST(L2_FETCH_MISSES) | HWT_SIM_COST(L2_LOAD_MISSES) | \
	 HWT_SIM_COST(L2_STORE_MISSES))
#define HWT_LLC_MISSES                                                    \
	(HWT_SIM_COST(LLC_FETCH_MISSES) | HWT_SIM_COST(LLC_LOAD_MISSES) | \
	 HWT_SIM_COST(LLC_STORE_MISSES))

/* events.c: the costs that add up to an event, as a mask; or 0 and the last error. */
unsigned int hwt_event_costs(const struct hwt_event *event, bool has_l2);

/* caches.c */
enum hwt_level {
	HWT_L1I,
	HWT_L1D,
	HWT_L2,
	HWT_LLC,
	HWT_ITLB,
	HWT_DTLB,
	HWT_LEVELS,
};

/* A TLB has entries for its size, and a page for its line. Only the L2 may have a size of 0. */
struct hwt_geometry {
	uint64_t size;
	uint64_t ways;
	uint64_t line;
};

struct hwt_cache_model {
	struct hwt_geometry levels[HWT_LEVELS];
	unsigned int guessed; /* a bit for each cache that neither a machine nor the user gave */
};

/* Takes each level from the options' `caches`, or else their `caches_file`, or else the machine. */
int hwt_model_choose(struct hwt_cache_model *model, const struct hwt_options *options,
		     struct hwt_machine *machine);

/* The levels that these costs depend on, as a mask. */
unsigned int hwt_levels_behind(unsigned int costs);

/* Spells some levels as the option `caches` takes them. *text stays NULL if there are none. */
int hwt_model_spell(char **text, const struct hwt_cache_model *model, unsigned int wanted);

/* launch.c */
struct hwt_launch {
	char *folder; /* takes the simulator's files */
	char **argv;
	size_t argc;
};

/* Makes the folder, and the command line that runs the set's command in the simulator. */
int hwt_launch_prepare(struct hwt_launch *launch, const struct hwt_set *set,
		       const struct hwt_cache_model *model, unsigned int costs);

/* Removes the folder. */
void hwt_launch_clear(struct hwt_launch *launch);

/* images.c: reads the files as they are now. Clear the images even after a failure. */
int hwt_images_read(struct hwt_images *images, const char *folder);
void hwt_images_clear(struct hwt_images *images);

/* judge.c */
struct hwt_judgement {
	enum hwt_status status;
	const char *cause;
};

/* Whether the images hold all that the set's command did. The reasons become findings. */
int hwt_images_judge(const struct hwt_images *images, const char *folder, struct hwt_set *set,
		     struct hwt_judgement *verdict);

/* conditions.c: gives a result the conditions that the images record, and findings about them. */
int hwt_images_describe(const struct hwt_images *images, struct hwt_result *result);

#endif
