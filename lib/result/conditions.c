// SPDX-License-Identifier: MIT
/* The conditions of an estimate, and how those of two differ. */
#include <inttypes.h>
#include <string.h>

#include <hwtally/conditions.h>
#include <hwtally/util.h>

#define SAVE_AGAIN "save both with one version of hwtally"

struct side {
	const char *name;
	const struct hwt_simulation *simulation;
};

void hwt_simulation_free(struct hwt_simulation *simulation)
{
	if (!simulation)
		return;
	free(simulation->simulator);
	free(simulation->valgrind);
	free(simulation->caches);
	free(simulation->hidden_features);
	free(simulation);
}

int hwt_simulation_copy(struct hwt_simulation **to, const struct hwt_simulation *from)
{
	struct hwt_simulation *copy;

	hwt_simulation_free(*to);
	*to = copy = from ? malloc(sizeof(*copy)) : NULL;
	if (!copy)
		return from ? hwt_no_memory() : 0;
	*copy = *from;
	copy->simulator = copy->valgrind = copy->caches = copy->hidden_features = NULL;
	return hwt_set_string(&copy->simulator, from->simulator)       ?:
		       hwt_set_string(&copy->valgrind, from->valgrind) ?:
		       hwt_set_string(&copy->caches, from->caches)     ?:
		       hwt_set_string(&copy->hidden_features, from->hidden_features);
}

bool hwt_estimate_can_vary(const struct hwt_result *result)
{
	const struct hwt_simulation *simulation = result->simulation;

	return !simulation || simulation->threads > 1 || simulation->processes > 1 ||
	       simulation->random;
}

#define warn(findings, ...) hwt_add_finding(findings, HWT_WARNING, "results-differ", __VA_ARGS__)

static int compare_simulators(struct side a, struct side b, struct hwt_findings *findings)
{
	const struct hwt_simulation *x = a.simulation, *y = b.simulation;

	if (hwt_same(x->simulator, y->simulator) && x->version == y->version &&
	    hwt_same(x->valgrind, y->valgrind))
		return 0;
	return warn(findings, SAVE_AGAIN,
		    "the simulators differ: %s comes from %s %u on Valgrind %s, and %s from %s %u "
		    "on Valgrind %s",
		    a.name, x->simulator ?: "?", x->version, x->valgrind ?: "?", b.name,
		    y->simulator ?: "?", y->version, y->valgrind ?: "?");
}

/* The next level of a list such as "L1D=48K:12:64,L2=2M:16:64", or NULL. */
static const char *next_level(const char *level)
{
	const char *comma = strchr(level, ',');

	return comma ? comma + 1 : NULL;
}

/* A level that only one result has moved none of the counts that they share. */
static bool same_caches(const char *a, const char *b)
{
	for (const char *x = a; x; x = next_level(x))
		for (const char *y = b; y; y = next_level(y)) {
			size_t length = strcspn(x, ",");

			if (strncmp(x, y, strcspn(x, "=,") + 1) == 0 &&
			    (length != strcspn(y, ",") || strncmp(x, y, length) != 0))
				return false;
		}
	return true;
}

static int compare_caches(struct side a, struct side b, struct hwt_findings *findings)
{
	if (same_caches(a.simulation->caches, b.simulation->caches))
		return 0;
	return warn(findings, "give both the same --cache",
		    "the simulated caches differ: %s has %s, and %s has %s", a.name,
		    a.simulation->caches, b.name, b.simulation->caches);
}

static int compare_features(struct side a, struct side b, struct hwt_findings *findings)
{
	const char *x = a.simulation->hidden_features, *y = b.simulation->hidden_features;

	if (hwt_same(x, y))
		return 0;
	return warn(findings, "measure both on one machine",
		    "the simulator hid different features of the processors: %s from %s, and %s "
		    "from %s",
		    x ?: "none", a.name, y ?: "none", b.name);
}

static int compare_threads(struct side a, struct side b, struct hwt_findings *findings)
{
	if (a.simulation->threads == b.simulation->threads)
		return 0;
	return warn(findings, "give both the same number of threads, as with OMP_NUM_THREADS",
		    "the numbers of threads differ: %s had up to %" PRIu64
		    " at once, and %s had up to %" PRIu64,
		    a.name, a.simulation->threads, b.name, b.simulation->threads);
}

int hwt_compare_conditions(const struct hwt_result *a, const char *a_name,
			   const struct hwt_result *b, const char *b_name,
			   struct hwt_findings *findings)
{
	static int (*const checks[])(struct side, struct side, struct hwt_findings *) = {
		compare_simulators,
		compare_caches,
		compare_features,
		compare_threads,
	};
	struct hwt_findings found hwt_auto_clear = { 0 };
	int err = 0;

	if (!hwt_same(a->backend, "estimate") || !hwt_same(b->backend, "estimate"))
		return 0;
	/* Only the results that came from Callgrind do not name their simulator. */
	if (!a->simulation != !b->simulation)
		err = warn(
			&found, SAVE_AGAIN,
			"the simulators differ: %s comes from Callgrind, which has no L2, leaves "
			"out most calls and jumps, and counts each turn of a string instruction",
			a->simulation ? b_name : a_name);
	for (size_t i = 0; !err && a->simulation && b->simulation && i < HWT_ARRAY_SIZE(checks);
	     i++)
		err = checks[i]((struct side){ a_name, a->simulation },
				(struct side){ b_name, b->simulation }, &found);
	return err ?: hwt_findings_append(findings, &found) ?: (int)found.count;
}
