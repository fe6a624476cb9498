// SPDX-License-Identifier: MIT
/* From two samples to values and results. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/identity.h>
#include <hwtally/util.h>

#include "count/set.h"
#include "count/tally.h"
#include "diagnose/perf.h"

/* A coarse clock can show no time for a short run, but then some other event has advanced. */
static bool has_run(const struct hwt_counters *counters, const struct hwt_reading *before,
		    const struct hwt_reading *after)
{
	if (after->enabled_ns > before->enabled_ns)
		return after->running_ns > before->running_ns;
	return counters->zeros.any_advanced;
}

static void add_channel(struct hwt_counters *counters, struct hwt_tally *tally, size_t channel,
			const struct hwt_reading *before, const struct hwt_reading *after)
{
	const struct hwt_evidence *doubt = NULL;

	hwt_tally_add(tally, &counters->channels[channel], before, after);
	if (!after->raw && has_run(counters, before, after))
		doubt = hwt_zero_doubt(counters, channel, after);
	if (doubt)
		hwt_worsen(&tally->zero_status, &tally->zero_cause, doubt->status,
			   doubt->finding->cause);
	if (counters->zeros.reassigned && counters->zeros.evidence_of[channel] != SIZE_MAX)
		hwt_worsen(&tally->zero_status, &tally->zero_cause, HWT_SUSPECT, "not-advancing");
}

/* A time belongs to no place or task, so it stands in the layout's row for times. */
static void tally_time(struct hwt_counters *counters, size_t event, const struct hwt_sample *before,
		       const struct hwt_sample *after)
{
	const struct hwt_channel channel = { event, HWT_NOWHERE, 0, HWT_ANY_COUNTER };
	size_t at = counters->layout.times_row * hwt_event_count(counters) + event;
	uint64_t elapsed_ns = after->time_ns - (before ? before->time_ns : 0);
	struct hwt_reading reading = { hwt_time_between(counters, event, before, after), elapsed_ns,
				       elapsed_ns };

	hwt_tally_add(&counters->layout.tallies[at], &channel, &(struct hwt_reading){ 0 },
		      &reading);
}

static int tally_up(struct hwt_counters *counters, const struct hwt_sample *before,
		    const struct hwt_sample *after, enum hwt_per per)
{
	static const struct hwt_reading start;
	const struct hwt_layout *layout = &counters->layout;
	size_t events = hwt_event_count(counters);
	int err;

	if (!after || after->counters != counters || (before && before->counters != counters))
		return hwt_fail(-EINVAL, "bad-input", NULL,
				"a sample was taken from another counter set");
	if (before && before->time_ns > after->time_ns)
		return hwt_fail(-EINVAL, "bad-input", NULL, "the samples are in the wrong order");
	if (hwt_per_is_task(per) && !(counters->set.options.flags & HWT_BY_TASK))
		return hwt_fail(-EINVAL, "bad-input", "open it with HWT_BY_TASK",
				"the counter set does not tell threads or processes apart");
	err = hwt_lay_out(counters, after->count, per);
	if (!err)
		err = hwt_zeros_observe(counters, after);
	if (err)
		return err;
	memset(layout->tallies, 0, layout->row_count * events * sizeof(*layout->tallies));
	for (size_t i = 0; i < after->count; i++) {
		size_t at = layout->channel_rows[i] * events + counters->channels[i].event;

		add_channel(counters, &layout->tallies[at], i,
			    before && i < before->count ? &before->readings[i] : &start,
			    &after->readings[i]);
	}
	for (size_t i = 0; i < events; i++)
		if (hwt_is_time(counters, i))
			tally_time(counters, i, before, after);
	for (size_t i = 0; i < layout->row_count * events; i++)
		layout->tallies[i].rare_ring =
			hwt_rare_ring(before ? &before->times : NULL, &after->times);
	return 0;
}

static bool counts_whole_cpus(const struct hwt_set *set)
{
	return set->cpu_wide && !set->options.cgroup && !(set->options.flags & HWT_BY_TASK);
}

static struct hwt_value value_of(struct hwt_counters *counters, size_t event,
				 const struct hwt_tally *tally)
{
	struct hwt_event_state *state = &counters->states[event];
	struct hwt_set *set = &counters->set;
	struct hwt_value value;

	if (state->lost)
		return (struct hwt_value){ .status = HWT_MISSING, .cause = state->lost->cause };
	if (!counters->started_ns)
		return (struct hwt_value){ .status = HWT_MISSING, .cause = "not-started" };
	value = hwt_tally_value(tally, !counts_whole_cpus(set));
	/* Only once, because the diagnosis may search every process for the counters' holder. */
	if (!state->unscheduled && hwt_same(value.cause, "not-scheduled")) {
		hwt_diagnose_not_scheduled(set->machine, hwt_event_name(counters, event));
		state->unscheduled = hwt_findings_add_error(&set->findings, HWT_ERROR);
	}
	return value;
}

static void fill_values(struct hwt_counters *counters, size_t row, struct hwt_value *values)
{
	const size_t events = hwt_event_count(counters);

	for (size_t i = 0; i < events; i++)
		values[i] = value_of(counters, i, &counters->layout.tallies[row * events + i]);
	hwt_relations_check(&counters->relations, values, &counters->set.findings);
}

int hwt_delta(struct hwt_counters *counters, const struct hwt_sample *before,
	      const struct hwt_sample *after, struct hwt_value *values)
{
	int err;

	pthread_mutex_lock(&counters->lock);
	err = tally_up(counters, before, after, HWT_PER_TOTAL);
	if (!err)
		fill_values(counters, 0, values);
	pthread_mutex_unlock(&counters->lock);
	return err;
}

static int place_count(struct hwt_set *set, struct hwt_count *count,
		       const struct hwt_layout_row *row)
{
	struct hwt_task task = row->task;

	if (row->named_after)
		task.comm = hwt_set_task(set, row->named_after)->comm;
	count->place = row->place;
	return hwt_task_copy(&count->task, &task);
}

static int add_count(struct hwt_counters *counters, struct hwt_result *result, size_t row,
		     size_t index)
{
	const struct hwt_event *event = counters->set.events->items[index];
	const struct hwt_tally *tally =
		&counters->layout.tallies[row * hwt_event_count(counters) + index];
	struct hwt_value value = counters->layout.values[index];
	struct hwt_count *count;

	if (!tally->channels && !counters->states[index].lost)
		return 0;
	count = hwt_figures_add_count(&result->figures, event->name);
	if (!count)
		return hwt_no_memory();
	count->status = value.status;
	count->value = value.value;
	count->raw = value.raw;
	count->enabled_ns = value.enabled_ns;
	count->running_ns = value.running_ns;
	count->rings = tally->channels ? tally->rings : event->rings;
	count->scale = event->scale;
	count->group = event->group;
	count->uncore = event->encoding_count && event->encodings[0]->kind == HWT_PMU_UNCORE;
	/* The events of a task or a cgroup are enabled only while that runs. */
	if (counters->backend == &hwt_perf_backend && tally->timed &&
	    (count->uncore || counts_whole_cpus(&counters->set)))
		count->time_ns = tally->enabled_ns / tally->timed;
	if (place_count(&counters->set, count, &counters->layout.rows[row]) ||
	    hwt_set_string(&count->id, hwt_event_id(event)) ||
	    hwt_set_string(&count->cause, value.cause) ||
	    hwt_set_string(&count->unit, event->unit && *event->unit ? event->unit : NULL) ||
	    (tally->channels && tally->counter != HWT_ANY_COUNTER &&
	     hwt_set_string(&count->counter, hwt_counter_name(tally->counter))))
		return hwt_no_memory();
	return 0;
}

static bool has_count(const struct hwt_result *result, enum hwt_status at_least, const char *cause)
{
	hwt_for_each(count, result->figures.counts, result->figures.count_count)
		if (count->status >= at_least && hwt_same(count->cause, cause))
			return true;
	return false;
}

/* What was wrong with the counts of one interval may be no finding of the next. */
static bool is_over(const struct hwt_counters *counters, const struct hwt_result *result,
		    const struct hwt_finding *finding)
{
	if (hwt_word_in(finding->cause,
			"impossible-count zero-unproven event-filtered not-advancing"))
		return !has_count(result, HWT_SUSPECT, finding->cause);
	for (size_t i = 0; i < hwt_event_count(counters); i++)
		if (counters->states[i].unscheduled == finding)
			return !has_count(result, HWT_SUSPECT, "not-scheduled");
	return false;
}

static int add_findings(const struct hwt_counters *counters, struct hwt_result *result)
{
	const struct hwt_findings *findings = &counters->set.findings;

	for (size_t i = 0; i < findings->count; i++)
		if (!is_over(counters, result, findings->items[i]) &&
		    !hwt_findings_add_copy(&result->findings, findings->items[i]))
			return hwt_no_memory();
	if (!counters->backend->simulated && has_count(result, HWT_SCALED, NULL) &&
	    !hwt_findings_add(
		    &result->findings, HWT_NOTE, "multiplexed",
		    "count fewer events in a run, or put those to compare in one {group}",
		    "events took turns on the counters, so their counts are extrapolated"))
		return hwt_no_memory();
	if (has_count(result, HWT_SUSPECT, "rare-ring"))
		return hwt_add_finding(
			&result->findings, HWT_WARNING, "rare-ring",
			"count fewer events in a run, or use --passes",
			"events that count only user mode or only the kernel took turns on the "
			"counters, and so little time was spent in that mode that their scaled "
			"counts may be wrong many times over");
	return 0;
}

static bool is_quiet(const struct hwt_counters *counters, size_t row)
{
	const size_t events = hwt_event_count(counters);
	unsigned int channels = 0, quiet = 0;

	hwt_for_each_struct(tally, counters->layout.tallies + row * events, events) {
		channels += tally->channels;
		quiet += tally->quiet;
	}
	return quiet && quiet == channels && counters->layout.per != HWT_PER_TOTAL;
}

static int fill_result(struct hwt_counters *counters, struct hwt_result *result)
{
	int err = 0;

	if (hwt_set_string(&result->backend, counters->backend->name) ||
	    hwt_set_string(&result->target, counters->target))
		return hwt_no_memory();
	if (counters->command.status >= 0) {
		result->signal = counters->command.signal;
		result->exit_status = counters->command.exit_status;
	}
	for (size_t row = 0; row < counters->layout.row_count; row++) {
		/* If nothing ran at all, the last row stays to say so. */
		if (is_quiet(counters, row) &&
		    (result->figures.count_count || row + 1 < counters->layout.row_count))
			continue;
		fill_values(counters, row, counters->layout.values);
		for (size_t event = 0; !err && event < hwt_event_count(counters); event++)
			err = add_count(counters, result, row, event);
	}
	if (!err && counters->backend->describe)
		err = counters->backend->describe(&counters->set, result);
	return err ? err : add_findings(counters, result);
}

int hwt_collect(struct hwt_counters *counters, const struct hwt_sample *before,
		const struct hwt_sample *after, enum hwt_per per, struct hwt_result **result)
{
	struct hwt_result *made = hwt_result_new();
	int err;

	*result = NULL;
	if (!made)
		return hwt_no_memory();
	pthread_mutex_lock(&counters->lock);
	err = tally_up(counters, before, after, per);
	if (!err)
		err = fill_result(counters, made);
	pthread_mutex_unlock(&counters->lock);
	if (err) {
		hwt_result_free(made);
		return err;
	}
	if (!before)
		hwt_add_command_times(counters, made);
	made->per = per;
	made->time_ns = after->time_ns;
	made->elapsed_ns = after->time_ns - (before ? before->time_ns : 0);
	*result = made;
	return 0;
}
