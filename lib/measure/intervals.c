// SPDX-License-Identifier: MIT
/* A run that is cut into intervals, which sum to its total. */
#include <inttypes.h>

#include <hwtally/series.h>

#include "count/set.h"
#include "measure/measurement.h"

/* Beyond this many, a finding may be repeated: memory must not grow with the length of a run. */
#define REMEMBERED_MAX 256

/* A sample is taken again, this often at most, if it took over this share of its interval. */
#define SAMPLE_TRIES 4
#define SAMPLE_SHARE 16

/*
 * A sample's time is taken after its counts. If we lose the CPU in between, the next interval has
 * too little time for its counts. So a sample that was far slower than usual is taken again.
 */
static int sample_promptly(struct hwt_measurement *measurement, const struct hwt_sample *previous,
			   struct hwt_sample **sample)
{
	uint64_t *fastest = &measurement->fastest_sample_ns;

	for (int tries = 1;; tries++) {
		uint64_t start = hwt_now_ns(), took, length = measurement->options.interval_ns;
		int err = hwt_sample(measurement->counters, sample);
		bool usual;

		if (err || measurement->backend->direct || tries == SAMPLE_TRIES)
			return err;
		took = hwt_now_ns() - start;
		usual = took <= 4 * *fastest;
		*fastest = HWT_MIN(*fastest ?: took, took);
		length = length ?: (*sample)->time_ns - (previous ? previous->time_ns : 0);
		if (usual || took <= length / SAMPLE_SHARE)
			return 0;
	}
}

static uint64_t time_since(uint64_t ns)
{
	uint64_t now = hwt_now_ns();

	return now - HWT_MIN(ns, now);
}

/* Ends the current interval. Once `batch` intervals are kept, it forgets them first. */
static int cut(struct hwt_measurement *measurement, size_t batch)
{
	struct hwt_tick *ticks = measurement->ticks, spare = ticks[0];
	size_t *count = &measurement->interval_count;
	int err;

	if (*count == batch) {
		ticks[0] = ticks[batch];
		ticks[batch] = spare;
		*count = 0;
	}
	err = sample_promptly(measurement, ticks[*count].sample, &ticks[*count + 1].sample);
	if (err)
		return err;
	ticks[++*count].missed = 0;
	if (measurement->window.paused)
		ticks[*count].time_ns = time_since(measurement->window.origin_ns);
	else
		ticks[*count].time_ns = ticks[*count].sample->time_ns;
	return 0;
}

static int collect(struct hwt_measurement *measurement, size_t index, enum hwt_per per,
		   struct hwt_result **interval)
{
	const struct hwt_tick *end = &measurement->ticks[index + 1];
	int err = hwt_collect(measurement->counters, end[-1].sample, end->sample, per, interval);

	if (err)
		return err;
	(*interval)->interval = true;
	(*interval)->has_cpu_times = false;
	(*interval)->time_ns = end->time_ns;
	if (end->missed)
		hwt_findings_add(&(*interval)->findings, HWT_WARNING, HWT_LATE_CAUSE, NULL,
				 "%" PRIu64 " tick%s missed, so this interval is longer; no count "
				 "is lost",
				 end->missed, end->missed == 1 ? " was" : "s were");
	err = hwt_findings_append(&(*interval)->findings, &measurement->uncounted) ?:
		      hwt_measure_complete(measurement, *interval, !measurement->described);
	measurement->described = true;
	return hwt_measure_give(interval, err);
}

int hwt_measurement_check_zeros(struct hwt_measurement *measurement)
{
	return hwt_measure_expect(measurement, true) ?: hwt_zeros_check_all(measurement->counters);
}

int hwt_measurement_reread(struct hwt_measurement *measurement, enum hwt_per per,
			   struct hwt_result **interval)
{
	return collect(measurement, 0, per, interval);
}

int hwt_measurement_read(struct hwt_measurement *measurement, struct hwt_result **interval)
{
	int err = hwt_measure_expect(measurement, true) ?: cut(measurement, 1);

	*interval = NULL;
	return err ?: collect(measurement, 0, measurement->options.per, interval);
}

int hwt_findings_drop_repeated(struct hwt_findings *findings, struct hwt_findings *reported)
{
	struct hwt_findings fresh = { 0 };
	int err = 0;

	if (reported->count > REMEMBERED_MAX)
		hwt_findings_clear(reported);
	for (size_t i = 0; !err && i < findings->count; i++) {
		const struct hwt_finding *finding = findings->items[i];
		bool its_own = hwt_same(finding->cause, HWT_LATE_CAUSE);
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

/* Gives an interval to on_interval(), and frees it. */
static int deliver(const struct hwt_measurement *measurement, struct hwt_result *interval,
		   struct hwt_findings *reported)
{
	int err = hwt_findings_drop_repeated(&interval->findings, reported);

	if (!err)
		err = measurement->options.on_interval(interval, measurement->options.context);
	hwt_result_free(interval);
	return HWT_MIN(err, 0);
}

/* An interval in which counting was off throughout is left out, or its counts would pass for 0. */
static bool was_paused(const struct hwt_tick *start)
{
	return start[1].sample->time_ns == (start->sample ? start->sample->time_ns : 0);
}

/* Delivers the first `count` intervals. The command outlived them, even if it has ended since. */
static int deliver_batch(struct hwt_measurement *measurement, size_t count,
			 struct hwt_findings *reported)
{
	int err = 0;

	for (size_t i = 0; !err && i < count; i++) {
		struct hwt_result *interval;

		if (was_paused(&measurement->ticks[i]))
			continue;
		err = collect(measurement, i, measurement->options.per, &interval);
		if (!err) {
			interval->exit_status = -1;
			interval->signal = 0;
			interval->more = true;
			err = deliver(measurement, interval, reported);
		}
	}
	return err;
}

/*
 * Deadlines stay on one grid, so a late wake-up costs ticks and never shifts the later ones. A tick
 * that is less than half a period away is skipped too, as it would end an interval of next to no
 * time.
 */
static uint64_t advance(uint64_t *deadline_ns, uint64_t period_ns)
{
	uint64_t now = hwt_now_ns(), missed;

	if (now < *deadline_ns)
		return 0;
	missed = (now - *deadline_ns + period_ns / 2) / period_ns;
	*deadline_ns += (missed + 1) * period_ns;
	return missed;
}

/* Delivers every interval but the last. */
static int run_to_end(struct hwt_measurement *measurement, struct hwt_findings *reported)
{
	uint64_t period_ns = measurement->options.interval_ns;
	uint64_t deadline_ns = measurement->window.origin_ns + period_ns;
	uint64_t left = measurement->options.interval_count ?: UINT64_MAX;
	size_t batch = HWT_MIN(HWT_MAX(measurement->options.interval_batch, 1), HWT_BATCH_MAX);
	int err = 0;

	while (!err) {
		int ended = hwt_measure_wait(measurement, deadline_ns);

		if (!ended && !--left) {
			measurement->window.counted_out = true;
			ended = 1;
		}
		err = ended > 0 ? hwt_measure_stop(measurement) : ended;
		if (!err)
			err = cut(measurement, batch);
		/* Ending the run kills the command, which our own failure is no reason for. */
		if (err && !ended && measurement->options.command)
			hwt_measure_wait(measurement, 0);
		if (err)
			break;
		measurement->ticks[measurement->interval_count].missed =
			advance(&deadline_ns, period_ns);
		if (ended)
			return deliver_batch(measurement, measurement->interval_count - 1,
					     reported);
		if (measurement->interval_count == batch)
			err = deliver_batch(measurement, batch, reported);
	}
	return err;
}

/* The last interval waits until the counters are closed, so that it can tell if that failed. */
int hwt_measure_intervals(struct hwt_measurement *measurement, struct hwt_result **total)
{
	struct hwt_findings reported = { 0 };
	struct hwt_result *last = NULL;
	int err = run_to_end(measurement, &reported);

	if (!err)
		err = collect(measurement, measurement->interval_count - 1,
			      measurement->options.per, &last);
	/* The command may run for long yet. */
	if (!err && measurement->window.counted_out && hwt_command_pid(measurement->counters)) {
		err = deliver(measurement, last, &reported);
		last = NULL;
	}
	err = hwt_measure_end(measurement, err, total);
	if (!err && last)
		err = hwt_findings_append(&last->findings, &measurement->notes);
	if (!hwt_measure_give(&last, err) && last)
		err = deliver(measurement, last, &reported);
	hwt_findings_clear(&reported);
	return err;
}
