// SPDX-License-Identifier: MIT
/* Whether a command needs another run. */
#include <math.h>

#include <hwtally/conditions.h>

#include "commands/compare/plan.h"

/* A simulation is slow, and even one that varies does so by little. */
#define ESTIMATE_RUNS_MAX 3

/* A program that acts on the time varies unseen, so a change this near a limit is checked again. */
#define NEAR_LIMIT 0.005

static bool any_row(const struct report *report, bool (*test)(const struct row *row))
{
	hwt_for_each(comparison, report->comparisons, report->comparison_count)
		hwt_for_each(row, comparison->rows, comparison->row_count)
			if (row->outcome != OUTCOME_NO_LIMIT && test(row))
				return true;
	return false;
}

/* No further run can mend a count that was missing in one. */
static bool is_hopeless(const struct row *row)
{
	return row->sides[SIDE_A].status >= HWT_SUSPECT || row->sides[SIDE_B].status >= HWT_SUSPECT;
}

static bool is_in_doubt(const struct row *row)
{
	return hwt_runs_deviation(&row->sides[SIDE_A].runs) > 0 ||
	       hwt_runs_deviation(&row->sides[SIDE_B].runs) > 0 ||
	       fabs(row->change - row->limit) < fmin(NEAR_LIMIT, row->limit / 2);
}

static bool has_varied(const struct hwt_result *result)
{
	hwt_for_each(count, result->figures.counts, result->figures.count_count)
		if (hwt_runs_deviation(&count->runs) > 0)
			return true;
	return false;
}

bool limit_is_hopeless(const struct report *report)
{
	return any_row(report, is_hopeless);
}

bool limit_is_exceeded(const struct report *report)
{
	return any_row(report, row_has_risen);
}

/* Only a gate saves a run. A baseline or a plain comparison shows that the counts repeat. */
static bool needs_second_run(const struct plan *plan, const struct report *report,
			     const struct hwt_result *total)
{
	return !report->gate_count || plan->saving || hwt_estimate_can_vary(total) ||
	       any_row(report, is_in_doubt);
}

bool needs_run(const struct plan *plan, const struct report *report, const struct hwt_result *total)
{
	size_t done = runs_in(total);

	if (plan->runs != NOT_GIVEN)
		return done < plan->runs;
	if (done == 1)
		return needs_second_run(plan, report, total);
	return !done || (done < ESTIMATE_RUNS_MAX && has_varied(total));
}
