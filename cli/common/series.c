// SPDX-License-Identifier: MIT
/* A running counter set, cut into intervals. */
#include "common/series.h"

/* Beyond this many, a finding may be repeated: memory must not grow with the length of a run. */
#define REMEMBERED_MAX 256

int series_start(struct series *series, struct measure *measure, uint64_t period_ns)
{
	int err;

	*series = (struct series){ .measure = measure, .period_ns = period_ns, .batch = 1 };
	err = measure_start(measure, NULL, &series->counters);
	if (!err)
		series->deadline_ns = hwt_started_ns(series->counters) + period_ns;
	return err;
}

/* Deadlines stay on one grid, so a late wake-up costs ticks and never shifts the later ones. */
static uint64_t advance(struct series *series, uint64_t now)
{
	uint64_t missed;

	if (now < series->deadline_ns)
		return 0;
	missed = (now - series->deadline_ns) / series->period_ns;
	series->deadline_ns += (missed + 1) * series->period_ns;
	return missed;
}

int series_cut(struct series *series)
{
	struct cut *cuts = series->cuts, spare = cuts[0];
	int err;

	if (series->count == series->batch) {
		cuts[0] = cuts[series->count];
		cuts[series->count] = spare;
		series->count = 0;
	}
	err = hwt_sample(series->counters, &cuts[series->count + 1].sample);
	if (!err)
		cuts[++series->count].missed = advance(series, hwt_now_ns());
	return err;
}

int series_result(struct series *series, size_t index, enum hwt_per per, struct hwt_result **result)
{
	int err = hwt_collect(series->counters, series->cuts[index].sample,
			      series->cuts[index + 1].sample, per, result);

	if (!err)
		(*result)->interval = true;
	return err;
}

void series_end(struct series *series, struct hwt_findings *findings)
{
	for (size_t i = 0; i < HWT_ARRAY_SIZE(series->cuts); i++)
		hwt_sample_free(series->cuts[i].sample);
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
