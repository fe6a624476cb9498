// SPDX-License-Identifier: MIT
/* An interval's counts and metrics as one kind of thing. */
#include <hwtally/util.h>

#include "output/reading.h"

static void read_count(struct reading *reading, const struct hwt_count *count, uint64_t elapsed_ns)
{
	bool time = hwt_same(count->unit, "ns");

	*reading = (struct reading){ .name = count->event,
				     .unit = time ? "CPUs" : reading->unit_text,
				     .cause = count->cause,
				     .place = &count->place,
				     .status = count->status,
				     .amount = (double)count->value * count->scale };
	snprintf(reading->unit_text, sizeof(reading->unit_text), "%.24s/s",
		 count->unit ? count->unit : "");
	if (count->time_ns)
		elapsed_ns = count->time_ns;
	if (elapsed_ns) {
		reading->level = reading->amount * (time ? 1 : 1e9) / (double)elapsed_ns;
	} else if (count->status != HWT_MISSING) {
		reading->status = HWT_MISSING;
		reading->cause = "division-by-zero";
	}
}

static void read_metric(struct reading *reading, const struct hwt_metric *metric)
{
	bool plain = !metric->unit || hwt_same(metric->unit, "ratio");

	*reading = (struct reading){ .name = metric->name,
				     .unit = plain ? "" : metric->unit,
				     .cause = metric->cause,
				     .place = &metric->place,
				     .status = metric->status,
				     .is_metric = true,
				     .level = metric->value };
}

bool get_reading(struct reading *reading, const struct hwt_figures *figures, size_t index,
		 uint64_t elapsed_ns)
{
	if (index < figures->count_count)
		read_count(reading, figures->counts[index], elapsed_ns);
	else if (index - figures->count_count < figures->metric_count)
		read_metric(reading, figures->metrics[index - figures->count_count]);
	else
		return false;
	return true;
}
