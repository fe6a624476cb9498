// SPDX-License-Identifier: MIT
/* A running counter set, cut into intervals. */
#include "series.h"

/* Beyond this many, a finding may be repeated: memory must not grow with the length of a run. */
#define REMEMBERED_MAX 256

int series_start(struct series *series, struct measure *measure, uint64_t period_ns)
{
	int err;

	*series = (struct series){ .measure = measure, .period_ns = period_ns };
	err = measure_start(measure, NULL, &series->counters);
	if (!err)
		series->deadline_ns = hwt_started_ns(series->counters) + period_ns;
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

int series_cut(struct series *series)
{
	struct hwt_sample *spare = series->before;
	int err;

	series->before = series->after;
	series->after = spare;
	err = hwt_sample(series->counters, &series->after);
	advance(series, hwt_now_ns());
	return err;
}

int series_result(struct series *series, enum hwt_per per, struct hwt_result **result)
{
	int err = hwt_collect(series->counters, series->before, series->after, per, result);

	if (err)
		return err;
	(*result)->interval = true;
	err = measure_add_metrics(series->measure, *result);
	if (err) {
		hwt_result_free(*result);
		*result = NULL;
	}
	return err;
}

void series_end(struct series *series, struct hwt_findings *findings)
{
	hwt_sample_free(series->before);
	hwt_sample_free(series->after);
	measure_close(series->counters, findings);
}

int drop_repeated_findings(struct hwt_findings *findings, struct hwt_findings *reported)
{
	struct hwt_findings fresh = { 0 };
	int err = 0;

	if (reported->count > REMEMBERED_MAX)
		hwt_findings_clear(reported);
	for (size_t i = 0; !err && i < findings->count; i++) {
		const struct hwt_finding *finding = findings->items[i];
		bool its_own = hwt_same(finding->cause, "missed-tick");
		size_t known = reported->count;

		if (!its_own && !hwt_findings_add_copy(reported, finding))
			err = -ENOMEM;
		if ((its_own || reported->count > known) && !hwt_findings_add_copy(&fresh, finding))
			err = -ENOMEM;
	}
	hwt_findings_clear(findings);
	*findings = fresh;
	return err;
}
