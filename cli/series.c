// SPDX-License-Identifier: MIT
/* A running counter set, cut into intervals. */
#include "series.h"

int series_start(struct series *series, struct measure *measure, uint64_t period_ns)
{
	int err;

	*series = (struct series){ .measure = measure, .period_ns = period_ns };
	err = measure_start(measure, measure->events, &series->counters);
	series->deadline_ns = hwt_now_ns() + period_ns;
	return err;
}

/* Deadlines stay on one grid, so a late wake-up costs ticks and never shifts the later ones. */
static void advance(struct series *series, uint64_t now)
{
	series->missed = 0;
	if (now < series->deadline_ns)
		return;
	series->missed = (now - series->deadline_ns) / series->period_ns;
	series->deadline_ns += (series->missed + 1) * series->period_ns;
}

int series_cut(struct series *series, struct hwt_result **result)
{
	struct hwt_sample *spare = series->before;
	int err = hwt_sample(series->counters, &series->after);

	advance(series, hwt_now_ns());
	if (!err)
		err = hwt_collect(series->counters, series->before, series->after,
				  series->measure->per, result);
	if (err)
		return err;
	series->before = series->after;
	series->after = spare;
	(*result)->interval = true;
	err = measure_add_metrics(series->measure, *result);
	if (err)
		hwt_result_free(*result);
	return err;
}

void series_end(struct series *series)
{
	hwt_sample_free(series->before);
	hwt_sample_free(series->after);
	hwt_close(series->counters);
}
