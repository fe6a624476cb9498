// SPDX-License-Identifier: MIT
/* --from and --to: a part of a saved series, made into a whole series of its own. */
#include <hwtally/series.h>

#include "window.h"

/* The findings of intervals outside the window are kept up to this number. */
#define CARRIED_MAX 256

/* One series of the file. */
struct part {
	struct hwt_result *origin; /* its description, and the findings that wait for an interval */
	struct hwt_result *held;   /* the latest interval in the window */
	uint64_t intervals, kept;
	uint64_t start_ns; /* of the first that is kept */
	uint64_t end_ns;   /* of the whole series */
};

struct cut {
	const struct window *window;
	const char *path;
	int (*take)(struct hwt_result *result, void *context);
	void *context;
	struct part part;
	bool found;
	uint64_t longest_ns;
};

uint64_t window_argument(const struct call *call, const char *option)
{
	uint64_t ns;

	if (hwt_parse_time(optarg, HWT_NS_PER_SECOND, &ns))
		usage_error(call,
			    "%s takes seconds since the start, or a time such as 200ms, not '%s'",
			    option, optarg);
	return ns;
}

/* A finding is explained once, so one from an earlier interval may be about those that are kept. */
static int carry_findings(struct hwt_findings *to, const struct hwt_findings *from)
{
	hwt_for_each(finding, from->items, from->count)
		if (to->count < CARRIED_MAX && !hwt_same(finding->cause, HWT_LATE_CAUSE) &&
		    !hwt_findings_add_copy(to, finding))
			return hwt_no_memory();
	return 0;
}

static int copy_description(struct hwt_result *to, const struct hwt_result *from)
{
	to->rank = from->rank;
	return hwt_result_copy_origin(to, from) ?: hwt_set_string(&to->host, from->host);
}

/* The last interval that is kept ends its series, and says that it is only a part. */
static int finish_part(struct cut *cut)
{
	struct part part = cut->part;
	char kept[HWT_DIGITS_MAX], all[HWT_DIGITS_MAX];

	cut->part = (struct part){ 0 };
	cut->longest_ns = HWT_MAX(cut->longest_ns, part.end_ns);
	hwt_result_free(part.origin);
	if (!part.held)
		return 0;
	cut->found = true;
	part.held->more = false;
	if (part.kept < part.intervals)
		need(hwt_findings_add(
			&part.held->findings, HWT_NOTE, "part-of-series", NULL,
			"this covers only %.3f to %.3f s of %.3f s: %s of %s intervals",
			(double)part.start_ns / 1e9, (double)part.held->time_ns / 1e9,
			(double)part.end_ns / 1e9, group_digits(kept, part.kept),
			group_digits(all, part.intervals)));
	return cut->take(part.held, cut->context);
}

static int keep(struct cut *cut, struct hwt_result *interval)
{
	struct part *part = &cut->part;
	struct hwt_result *before = part->held;

	part->held = interval;
	if (part->kept++)
		return cut->take(before, cut->context);
	part->start_ns = interval->time_ns - HWT_MIN(interval->elapsed_ns, interval->time_ns);
	return copy_description(interval, part->origin) ?:
		       hwt_findings_append(&interval->findings, &part->origin->findings);
}

/* How the run ended, and what its last interval says of all of it, bear on every part. */
static int skip(struct part *part, const struct hwt_result *interval)
{
	if (!part->held)
		return carry_findings(&part->origin->findings, &interval->findings);
	if (interval->more)
		return 0;
	part->held->exit_status = interval->exit_status;
	part->held->signal = interval->signal;
	return carry_findings(&part->held->findings, &interval->findings);
}

static int start_part(struct cut *cut, const struct hwt_result *first)
{
	int err = finish_part(cut);

	cut->part.origin = need(hwt_result_new());
	return err ?: copy_description(cut->part.origin, first);
}

/* By their middles, neighbouring windows share no interval, and a late tick adds none. */
static bool is_inside(const struct window *window, const struct hwt_result *interval)
{
	uint64_t middle = interval->time_ns - HWT_MIN(interval->elapsed_ns / 2, interval->time_ns);

	return middle >= window->from_ns && middle < window->to_ns;
}

static int sift(struct hwt_result *result, void *context)
{
	struct cut *cut = context;
	int err = 0;

	if (!result->interval)
		err = hwt_fail(-EINVAL, "bad-input", "save a series with hwtally stat -I",
			       "--from and --to need intervals, but %s holds a whole run's totals",
			       cut->path);
	else if (result->vendor || !cut->part.origin)
		err = start_part(cut, result);
	cut->part.intervals++;
	cut->part.end_ns = result->time_ns;
	if (!err && is_inside(cut->window, result))
		return keep(cut, result);
	err = err ?: skip(&cut->part, result);
	hwt_result_free(result);
	return err;
}

int window_read(const struct window *window, const char *path,
		int (*take)(struct hwt_result *result, void *context), void *context,
		struct hwt_findings *findings)
{
	struct cut cut = { window, path, take, context };
	int err;

	if (!window->given)
		return hwt_result_read(path, take, context, findings);
	err = hwt_result_read(path, sift, &cut, findings) ?: finish_part(&cut);
	hwt_result_free(cut.part.origin);
	hwt_result_free(cut.part.held);
	if (err || cut.found)
		return err;
	return hwt_fail(-ERANGE, "bad-input", "choose a longer or an earlier time",
			"%s has no interval whose middle is in that time; it ends at %.3f s", path,
			(double)cut.longest_ns / 1e9);
}
