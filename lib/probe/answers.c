// SPDX-License-Identifier: MIT
/* The workloads of `validate`: their answers, their sizes, and running one. */
#include <string.h>

#include <hwtally/util.h>
#include <hwtally/validate.h>

#include "os/file.h"
#include "probe/answers.h"

#define MAX_TURNS 1000000000
#define MAX_PAGES 100000

/* clang-format off */
#define EXACTLY(n) { n, (n) * 0.995, (n) * 1.005 }
#define NONE { 0, 0, 0.02 }
#define HALF { 0.5, 0.4, 0.6 }

/*
 * A real cache keeps some of a working set that is too large for it, a real core prefetches the
 * line beside the one that it misses, and other cores use the last level too.
 */
#define ONE_MISS { 1, 0.6, 2.5 }
#define FEW_MISSES { 0, 0, 0.3 }

/*
 * Small pages fall on a cache's sets at random. In an L2 of four ways that is half full, the sets
 * that get too many hold an eighth of the pages on average, and at times nearly half.
 */
#define CONFLICT_MISSES { 0, 0, 0.6 }

/* The loop has two additions that depend on each other, and an emulator may be slow. */
#define LOOP_CYCLES { 2, 1, 16 }
#define LOOP_REFERENCE_CYCLES { 2, 0.25, 64 }

const struct hwt_workload hwt_workloads[] = {
	{ "loop", HWT_WORK_LOOP, 1000000, {
		{ "instructions", EXACTLY(HWT_LOOP_INSTRUCTIONS) },
		{ "branches", EXACTLY(1) },
		{ "cycles", LOOP_CYCLES },
		{ "ref-cycles", LOOP_REFERENCE_CYCLES } } },
	{ "steady-branches", HWT_WORK_STEADY_BRANCHES, 1000000, {
		{ "branch-misses", NONE } } },
	{ "random-branches", HWT_WORK_RANDOM_BRANCHES, 1000000, {
		{ "branch-misses", HALF } } },
	{ "chase-l1", HWT_WORK_IN_L1, 1000000, {
		{ "L1-dcache-loads", { 1, 0.98, 1.1 }, EXACTLY(1) },
		{ "L1-dcache-load-misses", NONE } } },
	{ "chase-l2", HWT_WORK_IN_L2, 1000000, {
		{ "L1-dcache-load-misses", ONE_MISS, EXACTLY(1) },
		{ "llc-references", CONFLICT_MISSES, NONE, { 8, 20 } } } },
	{ "chase-llc", HWT_WORK_IN_LLC, 500000, {
		{ "llc-references", ONE_MISS, EXACTLY(1) },
		{ "llc-misses", FEW_MISSES, NONE, { 20, 60 } } } },
	{ "chase-memory", HWT_WORK_IN_MEMORY, 500000, {
		{ "llc-references", ONE_MISS, EXACTLY(1) },
		{ "llc-misses", ONE_MISS, { 1, 0.6, 1.005 } } } },
	{ "pages", HWT_WORK_PAGES, 2000, {
		{ "page-faults", EXACTLY(1) } } },
	{ NULL },
};
/* clang-format on */

/* Others that share a cache can keep a chase out of it. Its loads then miss, and take longer. */
double hwt_most_per_turn(const struct hwt_known_answer *answer, double turn_ns)
{
	const struct hwt_bounds_per_turn miss = ONE_MISS;
	const struct hwt_load_times *load = &answer->load;
	double slow;

	if (load->miss_ns == 0 || turn_ns <= load->hit_ns)
		return answer->counted.high;
	slow = HWT_MIN((turn_ns - load->hit_ns) / (load->miss_ns - load->hit_ns), 1.0);
	return answer->counted.high + slow * (miss.high - answer->counted.high);
}

/* The sizes of the caches that hold data, from the first level to the last; 0 where unknown. */
struct levels {
	uint64_t first;
	uint64_t second; /* 0 if it is the last */
	uint64_t last;
};

static struct levels read_levels(struct hwt_machine *machine, const struct hwt_core_type *type)
{
	struct levels levels = { 0 };
	unsigned int deepest = 1;

	hwt_for_each_of(cache, hwt_machine_type_cache, machine, type) {
		if (hwt_same(cache->type, "instruction"))
			continue;
		if (cache->level == 1)
			levels.first = cache->size;
		if (cache->level == 2)
			levels.second = cache->size;
		if (cache->level > deepest) {
			deepest = cache->level;
			levels.last = cache->size;
		}
	}
	if (deepest == 2)
		levels.second = 0;
	return levels;
}

/* The least power of two that is well outside one cache, if it is well inside the next. */
static size_t size_between(uint64_t inner, uint64_t outer)
{
	size_t size = 4096;

	while (size < 3 * inner)
		size *= 2;
	return inner && size <= outer / 2 ? size : 0;
}

int hwt_workload_size(const struct hwt_workload *workload, struct hwt_machine *machine, int cpu,
		      size_t *size)
{
	uint64_t memory = hwt_memory_size();
	struct levels levels;

	*size = 0;
	if (workload->work < HWT_WORK_IN_L1)
		return 0;
	if (cpu < 0)
		cpu = hwt_cpuset_next(hwt_machine_online(machine), -1);
	levels = read_levels(machine, hwt_machine_type_of(machine, cpu));
	if (workload->work == HWT_WORK_IN_L1)
		*size = size_between(1, levels.first);
	else if (workload->work == HWT_WORK_IN_L2)
		*size = size_between(levels.first, levels.second);
	else if (workload->work == HWT_WORK_IN_LLC)
		*size = size_between(levels.second ?: levels.first, levels.last);
	else
		*size = size_between(levels.last, memory / 2);
	if (*size)
		return 0;
	return hwt_fail(-ENODEV, "no-workload", NULL, "%s is skipped: %s", workload->name,
			levels.first ? "this cache is too close in size to the one before it for a "
				       "workload to fit only in it" :
				       "the kernel does not give the caches' sizes");
}

int hwt_workload_run(const struct hwt_workload *workload, struct hwt_chase *chase, uint64_t turns)
{
	if (workload->work == HWT_WORK_PAGES)
		return hwt_work_pages(turns);
	if (workload->work == HWT_WORK_LOOP)
		hwt_work_loop(turns);
	else if (workload->work >= HWT_WORK_IN_L1)
		hwt_work_chase(chase, turns);
	else
		hwt_work_branches(turns, workload->work == HWT_WORK_RANDOM_BRANCHES);
	return 0;
}

static int find_workload(const char *name, size_t length, const struct hwt_workload **workload)
{
	char *names hwt_auto_free = NULL;

	for (*workload = hwt_workloads; (*workload)->name; ++*workload)
		if (strlen((*workload)->name) == length &&
		    strncasecmp((*workload)->name, name, length) == 0)
			return 0;
	for (const struct hwt_workload *known = hwt_workloads; known->name; known++)
		hwt_append_string(&names, "%s%s", names ? ", " : "choose from ", known->name);
	hwt_set_error("bad-input", names, "there is no workload '%.*s'", (int)length, name);
	return -EINVAL;
}

int hwt_validate_work(struct hwt_machine *machine, const char *workload)
{
	const char *colon = strchrnul(workload, ':');
	const struct hwt_workload *found;
	struct hwt_chase chase = { 0 };
	uint64_t turns, most;
	size_t size;
	int err = find_workload(workload, (size_t)(colon - workload), &found);

	if (err)
		return err;
	turns = found->turns;
	most = found->work == HWT_WORK_PAGES ? MAX_PAGES : MAX_TURNS;
	if (*colon && (hwt_parse_u64(colon + 1, 10, &turns) < 0 || !turns || turns > most))
		return hwt_fail(-EINVAL, "bad-input", NULL, "%s takes 1 to %llu turns, not '%s'",
				found->name, (unsigned long long)most, colon + 1);
	err = hwt_workload_size(found, machine, -1, &size);
	if (!err && size)
		err = hwt_chase_open(&chase, size);
	if (!err)
		err = hwt_workload_run(found, &chase, turns);
	hwt_chase_close(&chase);
	return err;
}
