// SPDX-License-Identifier: MIT
/* Totals that only ever grow, as Prometheus takes any fall for a restart. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/identity.h>

#include "exporter.h"

static void release(const struct collector *collector, struct hwt_measurement *measurement)
{
	struct hwt_result *result = NULL;

	if (measurement && measurement == collector->first)
		hwt_measurement_stop(measurement, &result);
	else if (hwt_measurement_close(measurement))
		print_last_error();
	hwt_result_free(result);
}

/* A file of recipes may be a pipe, so only the first measurement reads it. */
static int start_set(struct collector *collector, const char *cgroup, struct hwt_measurement **made)
{
	int err;

	collector->options.cgroup = cgroup;
	err = collector->first ? hwt_measurement_open_like(made, collector->first, cgroup) :
				 hwt_measurement_open(made, &collector->options);
	collector->first = collector->first ?: *made;
	if (!err)
		err = hwt_measurement_start(*made) ?: hwt_measurement_check_zeros(*made);
	if (err && *made != collector->first)
		hwt_measurement_close(*made);
	return err;
}

int collector_add_set(struct collector *collector, const char *cgroup)
{
	struct set_state state = { .cgroup = cgroup ? need(strdup(cgroup)) : NULL };
	int err = start_set(collector, state.cgroup, &state.measurement);
	size_t count = collector->count;

	if (err)
		free(state.cgroup);
	else if (hwt_append(collector->states, count, state) ||
		 hwt_append(collector->sets, collector->count, (struct exposed){ state.cgroup }))
		need(NULL);
	return err;
}

void collector_remove_set(struct collector *collector, size_t index)
{
	release(collector, collector->states[index].measurement);
	free(collector->states[index].cgroup);
	hwt_figures_clear(&collector->sets[index].totals);
	collector->count--;
	collector->states[index] = collector->states[collector->count];
	collector->sets[index] = collector->sets[collector->count];
}

int collector_start(struct collector *collector)
{
	return collector->source_count ? collector_start_cgroups(collector) :
					 collector_add_set(collector, NULL);
}

/* Only the direct backends need reading while we wait, and they have just one set. */
int collector_wait(struct collector *collector, uint64_t deadline_ns, int wake_fd)
{
	uint64_t now = hwt_now_ns();
	int result;

	if (!collector->count) {
		hwt_wait_for_either(wake_fd, -1,
				    deadline_ns ? deadline_ns - HWT_MIN(now, deadline_ns) :
						  UINT64_MAX);
		return 0;
	}
	result = hwt_measurement_wait(collector->states[0].measurement, deadline_ns, wake_fd);
	if (result > 0)
		return hwt_fail(-ESRCH, "no-process",
				"count a unit or a cgroup to outlive restarts",
				"the exporter is exiting, because what it counts has ended");
	return result == -EINTR ? 0 : result;
}

int collector_log(struct collector *collector, struct hwt_findings *findings)
{
	int err = hwt_findings_drop_repeated(findings, &collector->logged);

	if (findings->count)
		print_findings(findings);
	return err;
}

/* The order seldom changes, so the search starts after the last one found. */
static struct hwt_count *find_total(const struct hwt_figures *totals, const struct hwt_count *count,
				    size_t *next)
{
	for (size_t tries = 0; tries < totals->count_count; tries++) {
		struct hwt_count *total = totals->counts[(*next)++ % totals->count_count];

		if (hwt_same_place(&total->place, &count->place) && hwt_same(total->id, count->id))
			return total;
	}
	return NULL;
}

/* Each part is scaled by itself: scaling the whole anew could make it smaller. */
static int add_part(struct hwt_count *total, const struct hwt_count *part)
{
	if (part->status != HWT_MISSING) {
		total->value += part->value;
		total->rings = part->rings;
	}
	total->enabled_ns += part->enabled_ns;
	total->running_ns += part->running_ns;
	total->status = part->status;
	return hwt_set_string(&total->cause, part->cause);
}

static int add_series(struct hwt_figures *totals, const struct hwt_figures *parts, size_t index)
{
	char *name hwt_auto_free = hwt_count_distinct_name(parts, index);
	struct hwt_count *total =
		name ? hwt_figures_copy_count(totals, parts->counts[index]) : NULL;

	return total ? hwt_set_string(&total->event, name) : -ENOMEM;
}

static int add_parts(struct hwt_figures *totals, const struct hwt_figures *parts)
{
	size_t next = 0;
	int err = 0;

	for (size_t i = 0; !err && i < parts->count_count; i++) {
		const struct hwt_count *part = parts->counts[i];
		struct hwt_count *total;

		/* Metrics may name an event twice, but a series can be given only once. */
		if (hwt_count_is_repeat(parts, i))
			continue;
		total = find_total(totals, part, &next);
		err = total ? add_part(total, part) : add_series(totals, parts, i);
	}
	return err;
}

/* The totals go on. If the new group has gone again, the next scrape tries once more. */
static void follow_cgroup(struct collector *collector, size_t index)
{
	struct hwt_measurement *fresh = NULL;

	if (start_set(collector, collector->sets[index].cgroup, &fresh)) {
		print_last_error();
		return;
	}
	release(collector, collector->states[index].measurement);
	collector->states[index].measurement = fresh;
}

static const char *why_outdated(const struct hwt_findings *findings)
{
	hwt_for_each(finding, findings->items, findings->count) {
		/* Short of an error, the CPU has only left, or is counted again. */
		if (hwt_same(finding->cause, "cpu-offline") && finding->severity == HWT_ERROR)
			return "cpu-offline";
	}
	return hwt_findings_find(findings, "cgroup-replaced") ? "cgroup-replaced" : NULL;
}

static bool took_turns(const struct hwt_figures *figures)
{
	for (size_t i = 0; i < figures->count_count; i++)
		if (figures->counts[i]->running_ns < figures->counts[i]->enabled_ns)
			return true;
	return false;
}

static int update_set(struct collector *collector, size_t index)
{
	struct hwt_result *result;
	int err = hwt_measurement_read(collector->states[index].measurement, &result);

	if (err)
		return err;
	collector->outdated = collector->outdated ?: why_outdated(&result->findings);
	if (collector->follows && hwt_findings_find(&result->findings, "cgroup-replaced"))
		follow_cgroup(collector, index);
	err = add_parts(&collector->sets[index].totals, &result->figures);
	if (!err)
		err = collector_log(collector, &result->findings);
	hwt_result_free(result);
	return err;
}

/* Two servers may scrape at nearly the same time. The second then gets the first one's totals. */
int collector_update(struct collector *collector)
{
	int err;

	if (hwt_now_ns() < collector->next_read_ns)
		return 0;
	err = collector_follow_cgroups(collector);
	for (size_t i = 0; !err && i < collector->count; i++) {
		err = update_set(collector, i);
		if (!err && took_turns(&collector->sets[i].totals))
			collector->next_read_ns = hwt_now_ns() + ALL_TURNS_NS;
	}
	return err;
}

/* The request is one byte, and the answer is the page and a null byte. It is empty after an error.
 */
static char *ask_for_page(FILE *counting)
{
	char *text = NULL;
	size_t size;

	if (dprintf(fileno(counting), "\n") == 1 && getdelim(&text, &size, '\0', counting) > 1 &&
	    !feof(counting))
		return text;
	free(text);
	hwt_set_error("io-error", "see the exporter's log", "the counters could not be read");
	return NULL;
}

char *collector_page(struct collector *collector)
{
	char *text = NULL;
	size_t length;
	FILE *page;

	if (collector->counting)
		return ask_for_page(collector->counting);
	if (collector_update(collector))
		return NULL;
	page = need(open_memstream(&text, &length));
	output_openmetrics(page, collector->options.backend ?: "perf", collector->sets,
			   collector->count);
	return need(fclose(page) ? NULL : text);
}

void collector_stop(struct collector *collector)
{
	if (hwt_measurement_close(collector->first))
		print_last_error();
	hwt_for_each_struct(state, collector->states, collector->count)
		if (state->measurement == collector->first)
			state->measurement = NULL;
	while (collector->count)
		collector_remove_set(collector, collector->count - 1);
	hwt_for_each_struct(source, collector->sources, collector->source_count)
		hwt_targets_clear(&source->targets);
	hwt_findings_clear(&collector->logged);
	free(collector->states);
	free(collector->sets);
	free(collector->sources);
}
