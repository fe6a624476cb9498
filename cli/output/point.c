// SPDX-License-Identifier: MIT
/* An interval's counts and metrics as one kind of thing. */
#include <hwtally/util.h>

#include "output/point.h"

static void from_count(struct point *point, const struct hwt_count *count, uint64_t elapsed_ns)
{
	bool time = hwt_same(count->unit, "ns");

	*point = (struct point){ .name = count->event,
				 .unit = time ? "CPUs" : point->unit_text,
				 .amount_unit = count->unit ?: "",
				 .cause = count->cause,
				 .place = &count->place,
				 .task = &count->task,
				 .status = count->status,
				 .amount = (double)count->value * count->scale };
	snprintf(point->unit_text, sizeof(point->unit_text), "%.24s/s",
		 count->unit ? count->unit : "");
	if (count->time_ns)
		elapsed_ns = count->time_ns;
	if (elapsed_ns) {
		point->level = point->amount * (time ? 1 : 1e9) / (double)elapsed_ns;
	} else if (count->status != HWT_MISSING) {
		point->status = HWT_MISSING;
		point->cause = "division-by-zero";
	}
}

static void from_metric(struct point *point, const struct hwt_metric *metric)
{
	bool plain = !metric->unit || hwt_same(metric->unit, "ratio");

	*point = (struct point){ .name = metric->name,
				 .unit = plain ? "" : metric->unit,
				 .cause = metric->cause,
				 .place = &metric->place,
				 .task = &metric->task,
				 .status = metric->status,
				 .is_metric = true,
				 .level = metric->value };
}

bool get_point(struct point *point, const struct hwt_figures *figures, size_t index,
	       uint64_t elapsed_ns)
{
	if (index < figures->count_count)
		from_count(point, figures->counts[index], elapsed_ns);
	else if (index - figures->count_count < figures->metric_count)
		from_metric(point, figures->metrics[index - figures->count_count]);
	else
		return false;
	return true;
}
