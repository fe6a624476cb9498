// SPDX-License-Identifier: MIT
/* What a result says of its simulation: the model, and all else that moved the counts. */
#include <inttypes.h>
#include <string.h>

#include <hwtally/conditions.h>
#include <hwtally/util.h>

#include "count/estimate/parts.h"

/* A loop that waits takes about this many instructions for each pause. */
#define SPIN_INSTRUCTIONS 6
#define SPIN_SHARE 0.005

static int record(struct hwt_simulation *simulation, const struct hwt_images *images)
{
	const struct hwt_sim_image *first = &images->items[0].header;

	hwt_for_each_struct(image, images->items, images->count) {
		const struct hwt_sim_image *header = &image->header;

		if (header->origin == HWT_SIM_COMMAND)
			first = header;
		simulation->processes += header->origin != HWT_SIM_EXEC;
		simulation->threads = HWT_MAX(simulation->threads, header->most_threads);
		simulation->random |= header->flags & HWT_SIM_RANDOM;
	}
	simulation->processes = HWT_MAX(simulation->processes, 1);
	simulation->version = first->version;
	return hwt_set_string(&simulation->simulator, HWT_SIM_PROGRAM)				  ?:
		       hwt_set_string(&simulation->valgrind, first->valgrind)			  ?:
		       hwt_set_string(&simulation->caches, *first->caches ? first->caches : NULL) ?:
		       hwt_set_string(&simulation->hidden_features,
				      *first->hidden_features ? first->hidden_features : NULL);
}

static int note_model(struct hwt_findings *findings, const struct hwt_simulation *simulation)
{
	if (!simulation->caches)
		return hwt_add_finding(findings, HWT_NOTE, "simulated", NULL,
				       "these are estimates, from a simulation of user mode");
	return hwt_add_finding(findings, HWT_NOTE, "simulated", NULL,
			       "these are estimates, from a simulation of user mode with %s and no "
			       "prefetcher",
			       simulation->caches);
}

/* The message names the feature that programs are likeliest to choose their code by. */
static int note_features(struct hwt_findings *findings, const char *hidden)
{
	const char *chief = hwt_word_in("avx512f", hidden) ? "AVX-512" :
			    hwt_word_in("sve", hidden)	   ? "SVE" :
							     NULL;
	struct hwt_finding *finding = hwt_findings_add(
		findings, HWT_NOTE, "hidden-features", "count on a machine with a PMU",
		"the simulator hides %s%s features of this CPU, so a program may choose other code",
		chief ?: "some", chief ? " and other" : "");

	hwt_finding_set_evidence(finding, "%s", hidden);
	return finding ? 0 : hwt_no_memory();
}

static int note_spins(struct hwt_findings *findings, const struct hwt_images *images)
{
	struct hwt_finding *finding;
	uint64_t spins = 0;

	hwt_for_each_struct(image, images->items, images->count)
		spins += image->header.spins;
	if ((double)spins * SPIN_INSTRUCTIONS <=
	    (double)images->costs[HWT_SIM_INSTRUCTIONS] * SPIN_SHARE)
		return 0;
	finding = hwt_findings_add(
		findings, HWT_WARNING, "threads-spun",
		"let waiting threads sleep; for OpenMP, set OMP_WAIT_POLICY=passive",
		"threads waited for each other in loops, and as the simulator runs one thread at a "
		"time, the counts hold another amount of waiting than a real run has");
	hwt_finding_set_evidence(finding, "%" PRIu64 " turns of such loops", spins);
	return finding ? 0 : hwt_no_memory();
}

int hwt_images_describe(const struct hwt_images *images, struct hwt_result *result)
{
	struct hwt_simulation *simulation;
	int err;

	if (!images->count)
		return 0;
	hwt_simulation_free(result->simulation);
	simulation = result->simulation = calloc(1, sizeof(*simulation));
	if (!simulation)
		return hwt_no_memory();
	err = record(simulation, images) ?: note_model(&result->findings, simulation);
	if (!err && simulation->hidden_features)
		err = note_features(&result->findings, simulation->hidden_features);
	return err ?: note_spins(&result->findings, images);
}
