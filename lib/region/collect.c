// SPDX-License-Identifier: MIT
/* From the trees to a result: each count's status, and the findings. */
#include <inttypes.h>
#include <string.h>

#include <hwtally/event.h>
#include <hwtally/util.h>

#include "region/collector.h"
#include "result/sum.h"

/* A region is too short when a call takes less than this many times its own measuring. */
#define SHORT_FACTOR 10

/* Findings name this many regions for each cause. */
#define WARNED_MAX 12

/* A string of the store, which may lack its end. */
#define TEXT(field) (int)strnlen(field, sizeof(field) - 1), field

struct collection {
	const struct hwt_regions *regions;
	struct hwt_store *store;
	struct hwt_summary summary;
	struct hwt_result *result;
	double tick_ns;
	unsigned int open, brief, off, team; /* regions that findings have named */
};

static uint64_t at_least_zero(int64_t amount)
{
	return amount > 0 ? (uint64_t)amount : 0;
}

/* It rounds down, so that children never add up to more than their parent. */
static uint64_t in_ns(const struct collection *collection, int64_t ticks)
{
	double ns = (double)at_least_zero(ticks) * collection->tick_ns;

	return ns < 0x1p63 ? (uint64_t)ns : INT64_MAX;
}

/* A cause is a plain word, whatever the store holds. */
static const char *cause_in(char word[static HWT_CAUSE_SIZE], const char *field)
{
	memcpy(word, field, HWT_CAUSE_SIZE);
	word[HWT_CAUSE_SIZE - 1] = '\0';
	return *word && !word[strspn(word, "abcdefghijklmnopqrstuvwxyz-")] ? word : "bad-file";
}

/* An older library counts the simulator itself, and a simulated program cannot count. */
static int refuse_other_backend(const struct collection *collection, struct hwt_count *count)
{
	return hwt_add_finding(&collection->result->findings, HWT_ERROR, "wrong-backend",
			       "give --estimate and --regions to the same hwtally, and link the "
			       "program with this release of libhwtally",
			       "a thread recorded counts where estimates were asked for, or the "
			       "reverse") ?:
		       hwt_count_set_status(count, HWT_MISSING, "wrong-backend");
}

/* The time off the PMU cannot be told from the time asleep, so a partial count is not scaled. */
static int judge(const struct collection *collection, const struct hwt_branch *branch,
		 struct hwt_count *count)
{
	const struct hwt_thread_record *worst = &collection->store->threads[branch->worst_thread];
	char word[HWT_CAUSE_SIZE];

	if (!branch->calls)
		return hwt_count_set_status(count, HWT_MISSING, "region-open");
	if (branch->was_off && !collection->summary.damaged)
		return hwt_count_set_status(count, count->value ? HWT_SUSPECT : HWT_MISSING,
					    "not-scheduled");
	if (branch->worst_thread && worst->status < HWT_SUSPECT)
		return refuse_other_backend(collection, count);
	if (branch->worst_thread)
		return hwt_count_set_status(count, branch->has_counts ? HWT_SUSPECT : HWT_MISSING,
					    cause_in(word, worst->cause));
	if (collection->summary.damaged)
		return hwt_count_set_status(count, HWT_SUSPECT, "bad-file");
	/* Calls that ended within a recursive call that never did. */
	if (branch->open && count->exclusive > count->value)
		return hwt_count_set_status(count, HWT_SUSPECT, "region-open");
	return 0;
}

static int add_counts(const struct collection *collection, const struct hwt_branch *branch,
		      struct hwt_figures *figures, uint64_t time_ns)
{
	const struct hwt_figures *asked = &collection->regions->asked->figures;
	size_t event = 0;

	for (size_t i = 0; i < asked->count_count; i++) {
		struct hwt_count *count = hwt_figures_copy_count(figures, asked->counts[i]);
		unsigned int rings;

		if (!count)
			return hwt_no_memory();
		if (count->status == HWT_MISSING)
			continue;
		rings = collection->store->rings[event++] & (HWT_USER | HWT_KERNEL);
		count->rings = rings ? rings : count->rings;
		count->value = count->raw = at_least_zero(branch->sums[event].inclusive);
		count->exclusive = at_least_zero(branch->sums[event].exclusive);
		count->enabled_ns = time_ns;
		count->running_ns = branch->was_off ? 0 : time_ns;
		if (judge(collection, branch, count))
			return hwt_no_memory();
		count->exclusive = HWT_MIN(count->exclusive, count->value);
	}
	return 0;
}

static void warn(struct collection *collection, unsigned int *named, const char *cause,
		 const char *fix, const char *name, const char *what)
{
	struct hwt_findings *findings = &collection->result->findings;
	size_t before = findings->count;

	if (*named < WARNED_MAX)
		hwt_findings_add(findings, HWT_WARNING, cause, fix, "region '%s' %s", name, what);
	else
		hwt_findings_add(findings, HWT_WARNING, cause, fix,
				 "the same goes for more regions");
	*named += findings->count > before;
}

static void add_warnings(struct collection *collection, const struct hwt_branch *branch,
			 const char *name)
{
	double cost = (double)collection->store->pair_cost[HWT_TIME] * (double)branch->calls;

	if (branch->open)
		warn(collection, &collection->open, "region-open", "end it on every way out", name,
		     "was left open; only its completed calls are counted");
	if (branch->others_ran && !branch->has_team)
		warn(collection, &collection->team, "region-team",
		     "if it holds a parallel section, put the marks inside that; if not, its "
		     "counts "
		     "are right, and OMP_WAIT_POLICY=passive keeps idle threads from running",
		     name, "counts only its own thread, but other threads ran while it was open");
	if (branch->split)
		warn(collection, &collection->team, "region-team",
		     "give it another name in each place", name,
		     "is in parallel sections below several regions, which have only the first "
		     "thread's calls; those of the other threads are at the top");
	if (branch->was_off)
		warn(collection, &collection->off, "not-scheduled",
		     "count fewer events, and stop others that use the counters", name,
		     "ran partly while its counters were off the PMU, so its counts are too low");
	if (branch->calls && collection->regions->status == HWT_COUNTED &&
	    (double)branch->sums[HWT_TIME].inclusive < SHORT_FACTOR * cost)
		warn(collection, &collection->brief, "region-short",
		     "mark the loop around it, or use hwt_bench()", name,
		     "takes less than ten times the cost of measuring it, so its time and cycles "
		     "are rough");
}

static int add_region(struct collection *collection, const struct hwt_branch *branch)
{
	char name[HWT_NAME_MAX + 1];
	struct hwt_region *region;

	snprintf(name, sizeof(name), "%.*s", TEXT(collection->store->names[branch->name]));
	region = hwt_result_add_region(collection->result, name);
	if (!region)
		return hwt_no_memory();
	region->depth = branch->depth;
	region->pid = branch->pid;
	region->tid = branch->tid;
	region->calls = branch->calls;
	region->time_ns = in_ns(collection, branch->sums[HWT_TIME].inclusive);
	region->exclusive_ns = in_ns(collection, branch->sums[HWT_TIME].exclusive);
	region->exclusive_ns = HWT_MIN(region->exclusive_ns, region->time_ns);
	add_warnings(collection, branch, name);
	return add_counts(collection, branch, &region->figures, region->time_ns);
}

static int add_tree(struct collection *collection, uint32_t root)
{
	const struct hwt_branch *branches = collection->summary.branches;
	uint32_t at = branches[root].first_child;
	int err = 0;

	while (at && !err) {
		err = add_region(collection, &branches[at]);
		if (branches[at].first_child) {
			at = branches[at].first_child;
			continue;
		}
		while (at != root && !branches[at].next)
			at = branches[at].parent;
		at = branches[at].next;
	}
	return err;
}

/* Exclusive counts add up without overlap, even where an outer region never ended. */
static int add_totals(struct collection *collection)
{
	const struct hwt_summary *summary = &collection->summary;
	struct hwt_sums sums[HWT_COLUMNS_MAX] = { 0 };
	struct hwt_branch total = { .sums = sums };

	for (size_t i = summary->root_count; i < summary->count; i++) {
		const struct hwt_branch *branch = &summary->branches[i];

		total.calls |= branch->calls;
		total.has_counts |= branch->has_counts;
		total.was_off |= branch->was_off;
		total.worst_thread = HWT_MAX(total.worst_thread, branch->worst_thread);
		for (size_t column = 0; column <= collection->regions->event_count; column++)
			collection->summary.damaged |= __builtin_add_overflow(
				sums[column].inclusive, branch->sums[column].exclusive,
				&sums[column].inclusive);
	}
	hwt_figures_clear(&collection->result->figures);
	if (hwt_set_string(&collection->result->target, "regions"))
		return hwt_no_memory();
	return add_counts(collection, &total, &collection->result->figures,
			  in_ns(collection, sums[HWT_TIME].inclusive));
}

/* They become notes, so that collecting again still finds them. */
static void note_absences(struct collection *collection)
{
	struct hwt_absence absence;

	for (int i = 0;
	     i < HWT_NOTES_MAX && hwt_regions_next_absence(collection->regions, &absence); i++)
		hwt_store_note(collection->store, HWT_WARNING, "regions-left-out",
			       absence.error == ENOMEM ?
				       "raise its ulimit -v" :
				       "let it keep its user and its /proc, or use HWTALLY_OUTPUT",
			       "the regions of process %d (%.*s) are left out, because it cannot "
			       "map the memory for them: %s",
			       absence.pid, TEXT(absence.program), strerror(absence.error));
}

static void add_notes(struct collection *collection)
{
	for (uint32_t i = 1; i <= HWT_NOTES_MAX && i <= collection->store->note_count; i++) {
		struct hwt_note note = collection->store->notes[i];
		char word[HWT_CAUSE_SIZE];

		note.fix[sizeof(note.fix) - 1] = '\0';
		if (note.ready == 1 && note.severity <= HWT_ERROR)
			hwt_findings_add(&collection->result->findings, note.severity,
					 cause_in(word, note.cause), *note.fix ? note.fix : NULL,
					 "%.*s", TEXT(note.message));
	}
}

/* The figures are evidence, so that repeated runs make one finding. */
static void report_cost(struct collection *collection)
{
	const struct hwt_figures *asked = &collection->regions->asked->figures;
	const int64_t *cost = collection->store->pair_cost;
	char *text hwt_auto_free =
		hwt_format("a begin and end pair costs %" PRIu64 " ns", in_ns(collection, *cost));

	for (size_t i = 0; text && i < asked->count_count; i++)
		if (asked->counts[i]->status != HWT_MISSING)
			hwt_append_string(&text, ", %" PRIu64 " %s", at_least_zero(*++cost),
					  asked->counts[i]->event);
	hwt_finding_set_evidence(
		hwt_findings_add(&collection->result->findings, HWT_NOTE, "region-cost", NULL,
				 "the cost of measuring is subtracted from regions"),
		"%s", text ? text : "");
}

static void add_findings(struct collection *collection)
{
	struct hwt_findings *findings = &collection->result->findings;

	if (collection->summary.damaged) {
		hwt_findings_add(findings, HWT_ERROR, "bad-file",
				 "look for a stray write in the program",
				 "the file of the regions was overwritten; some may be lost");
	} else if (collection->store->refused) {
		hwt_findings_add(findings, HWT_ERROR, "newer-version",
				 "use the hwtally that belongs to the program's libhwtally",
				 "a program records its regions in another format");
	} else if (!collection->result->region_count) {
		hwt_findings_add(findings, HWT_WARNING, "no-regions",
				 "mark some with HWT_BEGIN and HWT_END; the program must keep its "
				 "user, its /proc and " HWT_REGIONS_VARIABLE,
				 "the program recorded no regions");
	}
	note_absences(collection);
	add_notes(collection);
	if (collection->result->region_count)
		report_cost(collection);
}

int hwt_regions_collect(const struct hwt_regions *regions, unsigned int flags,
			struct hwt_result *result)
{
	uint64_t ns = hwt_now_ns() - regions->started_ns;
	uint64_t ticks = hwt_ticks() - regions->started_ticks;
	struct collection collection = {
		.regions = regions,
		.store = regions->store,
		.result = result,
		.tick_ns = ticks ? (double)ns / (double)ticks : 0,
	};
	int err = hwt_summary_build(&collection.summary, regions, flags & HWT_REGIONS_BY_THREAD);

	if (!err)
		err = hwt_findings_append(&result->findings, &regions->asked->findings);
	for (uint32_t root = 0; !err && root < collection.summary.root_count; root++)
		err = add_tree(&collection, root);
	if (!err && flags & HWT_REGIONS_TOTALS)
		err = add_totals(&collection);
	if (!err)
		err = hwt_regions_check(regions, result, flags & HWT_REGIONS_TOTALS);
	if (!err)
		add_findings(&collection);
	hwt_summary_clear(&collection.summary);
	return err;
}
