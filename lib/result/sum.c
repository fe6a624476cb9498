// SPDX-License-Identifier: MIT
/* Sums of counts: over places, and over the intervals of a series. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/conditions.h>
#include <hwtally/util.h>

#include "result/sum.h"

#define FINDINGS_KEPT 100

int hwt_count_set_status(struct hwt_count *count, enum hwt_status status, const char *cause)
{
	count->status = status;
	return cause == count->cause ? 0 : hwt_set_string(&count->cause, cause);
}

/* Returns true if the sum does not fit. */
static bool add_numbers(struct hwt_count *total, const struct hwt_count *part)
{
	bool overflow = false;

	if (total->status == HWT_MISSING)
		total->value = total->raw = total->exclusive = 0;
	if (part->status != HWT_MISSING) {
		overflow = __builtin_add_overflow(total->value, part->value, &total->value);
		total->raw += part->raw;
		total->exclusive += part->exclusive;
	}
	total->enabled_ns += part->enabled_ns;
	total->running_ns += part->running_ns;
	free(total->runs.values);
	total->runs = (struct hwt_runs){ 0 };
	return overflow;
}

int hwt_count_add(struct hwt_count *total, const struct hwt_count *part)
{
	bool lacking = total->status == HWT_MISSING;

	if (!hwt_same(total->counter, part->counter))
		hwt_set_string(&total->counter, NULL);
	if (add_numbers(total, part))
		return hwt_count_set_status(total, HWT_SUSPECT, "too-large");
	if (lacking != (part->status == HWT_MISSING))
		return hwt_count_set_status(total, HWT_SUSPECT,
					    lacking ? total->cause : part->cause);
	return hwt_worsen_copy(&total->status, &total->cause, part->status, part->cause);
}

/* The count among `sums` in the row of `beside` that is like the one at `index` of `parts`. */
static struct hwt_count *find_sum(const struct hwt_figures *sums, const struct hwt_count *beside,
				  const struct hwt_figures *parts, size_t index)
{
	size_t occurrence = hwt_count_occurrence(parts, index);

	hwt_for_each(count, sums->counts, sums->count_count)
		if (hwt_same_row(count, beside) &&
		    hwt_count_same_event(count, parts->counts[index], true) && !occurrence--)
			return count;
	return NULL;
}

/* The mean of the times of all their CPUs, whose enabled times are summed. */
static uint64_t mean_time(const struct hwt_count *a, const struct hwt_count *b)
{
	double first = (double)a->enabled_ns, second = (double)b->enabled_ns;

	if (!a->time_ns || !b->time_ns || !a->enabled_ns)
		return HWT_MAX(a->time_ns, b->time_ns);
	return (uint64_t)((first + second) /
			  (first / (double)a->time_ns + second / (double)b->time_ns));
}

int hwt_figures_sum_places(struct hwt_figures *sums, const struct hwt_figures *figures)
{
	const struct hwt_count whole = { .place = HWT_NOWHERE };
	int err = 0;

	for (size_t i = 0; !err && i < figures->count_count; i++) {
		const struct hwt_count *count = figures->counts[i];
		struct hwt_count *sum = find_sum(sums, &whole, figures, i);

		if (sum) {
			sum->time_ns = mean_time(sum, count);
			err = hwt_count_add(sum, count);
			continue;
		}
		sum = hwt_figures_copy_count(sums, count);
		if (!sum)
			return -ENOMEM;
		sum->place = HWT_NOWHERE;
		hwt_task_clear(&sum->task);
	}
	return err;
}

int hwt_figures_sum_rows(struct hwt_figures *sums, const struct hwt_figures *figures,
			 const struct hwt_findings *findings)
{
	const struct hwt_finding *overlap = hwt_findings_find(findings, "cgroups-overlap");
	int err = hwt_figures_sum_places(sums, figures);

	for (size_t i = 0; !err && overlap && i < sums->count_count; i++)
		err = hwt_worsen_copy(&sums->counts[i]->status, &sums->counts[i]->cause,
				      HWT_SUSPECT, overlap->cause);
	return err;
}

static bool only_waited(const struct hwt_count *count)
{
	return count->status <= HWT_SCALED ||
	       (count->status == HWT_MISSING && hwt_same(count->cause, "not-scheduled"));
}

/* A multiplexed event may sit out whole intervals; the total is then scaled, not suspect. */
static int add_later(struct hwt_count *total, const struct hwt_count *later)
{
	bool multiplexed = only_waited(total) && only_waited(later) &&
			   (total->status != HWT_COUNTED || later->status != HWT_COUNTED);
	int err = hwt_count_add(total, later);
	long double scaled;

	if (err || !multiplexed || total->status == HWT_MISSING || !total->running_ns)
		return err;
	scaled = (long double)total->raw * total->enabled_ns / total->running_ns;
	total->value = scaled < 0x1p64L ? (uint64_t)scaled : UINT64_MAX;
	return hwt_count_set_status(total, HWT_SCALED, NULL);
}

/* Intervals keep their counts in one order, so the search begins at *next, after the last find. */
static struct hwt_count *find_earlier(const struct hwt_figures *total, size_t *next,
				      const struct hwt_figures *later, size_t index)
{
	const struct hwt_count *count = later->counts[index];
	size_t at = *next;

	while (at < total->count_count && !hwt_same_row(total->counts[at], count))
		at++;
	if (at == total->count_count || !hwt_count_same_event(total->counts[at], count, true))
		return find_sum(total, count, later, index);
	*next = at + 1;
	return total->counts[at];
}

int hwt_result_copy_origin(struct hwt_result *to, const struct hwt_result *from)
{
	int err = hwt_result_set_command(to, NULL);

	for (size_t i = 0; !err && i < from->command_count; i++)
		err = hwt_append_owned(to->command, to->command_count, strdup(from->command[i]));
	to->family = from->family;
	to->model = from->model;
	to->cpus = from->cpus;
	to->ranks = from->ranks;
	to->fixed_environment = from->fixed_environment;
	to->environment_bytes = from->environment_bytes;
	if (err || hwt_set_string(&to->backend, from->backend) ||
	    hwt_set_string(&to->target, from->target) ||
	    hwt_set_string(&to->output, from->output) ||
	    hwt_simulation_copy(&to->simulation, from->simulation) ||
	    hwt_set_string(&to->vendor, from->vendor) ||
	    hwt_set_string(&to->processor, from->processor) ||
	    hwt_set_string(&to->hypervisor, from->hypervisor))
		return -ENOMEM;
	return 0;
}

int hwt_findings_set_late(struct hwt_findings *findings, uint64_t intervals)
{
	struct hwt_finding *known = (void *)hwt_findings_find(findings, HWT_LATE_CAUSE);
	char digits[HWT_DIGITS_MAX];
	char *message hwt_auto_free = hwt_format(
		"%s interval%s ended late, and so lasted longer than asked; no count is lost",
		hwt_spell_number(digits, intervals, true), intervals == 1 ? "" : "s");

	if (!message)
		return -ENOMEM;
	if (known)
		return hwt_set_string(&known->message, message);
	return hwt_add_finding(findings, HWT_WARNING, HWT_LATE_CAUSE, NULL, "%s", message);
}

int hwt_result_add_outcome(struct hwt_result *total, const struct hwt_result *part)
{
	uint64_t late = part->late_intervals + hwt_interval_is_late(part);

	total->late_intervals += late;
	if (late && hwt_findings_set_late(&total->findings, total->late_intervals))
		return -ENOMEM;
	if (total->exit_status <= 0 && part->exit_status >= 0) {
		total->exit_status = part->exit_status;
		total->signal = part->signal;
	}
	if (total->simulation && part->simulation) {
		struct hwt_simulation *most = total->simulation;

		most->threads = HWT_MAX(most->threads, part->simulation->threads);
		most->processes = HWT_MAX(most->processes, part->simulation->processes);
		most->random |= part->simulation->random;
	}
	hwt_for_each(finding, part->findings.items, part->findings.count) {
		size_t kept = total->findings.count;

		if (late && hwt_same(finding->cause, HWT_LATE_CAUSE))
			continue;
		if (kept >= 2 * (size_t)FINDINGS_KEPT ||
		    (kept >= FINDINGS_KEPT && hwt_findings_find(&total->findings, finding->cause)))
			continue;
		if (!hwt_findings_add_copy(&total->findings, finding))
			return -ENOMEM;
	}
	return 0;
}

int hwt_result_add_interval(struct hwt_result *total, const struct hwt_result *interval)
{
	const struct hwt_figures *figures = &interval->figures;
	bool first = !total->figures.count_count;
	size_t next = 0;
	int err = 0;

	if (!total->backend) {
		total->per = interval->per;
		total->rank = interval->rank;
		if (hwt_result_copy_origin(total, interval) ||
		    hwt_set_string(&total->host, interval->host))
			return -ENOMEM;
	}
	total->elapsed_ns += interval->elapsed_ns;
	for (size_t i = 0; !err && i < figures->count_count; i++) {
		struct hwt_count *sum =
			first ? NULL : find_earlier(&total->figures, &next, figures, i);

		if (sum)
			err = add_later(sum, figures->counts[i]) ?:
				      hwt_task_copy(&sum->task, &figures->counts[i]->task);
		else if (!hwt_figures_copy_count(&total->figures, figures->counts[i]))
			err = -ENOMEM;
	}
	return err ? err : hwt_result_add_outcome(total, interval);
}
