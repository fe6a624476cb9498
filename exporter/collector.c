// SPDX-License-Identifier: MIT
/* Totals that only ever grow, as Prometheus takes any fall for a restart. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/identity.h>

#include "exporter.h"

/* A file of recipes may be a pipe, so only the first measurement reads it. */
static int start_set(struct collector *collector, const char *cgroup, struct hwt_measurement **made)
{
	const struct hwt_measurement *first = collector->measurements[0];
	int err;

	collector->options.cgroup = cgroup;
	err = first ? hwt_measurement_open_like(made, first, cgroup) :
		      hwt_measurement_open(made, &collector->options);
	if (!err)
		err = hwt_measurement_start(*made);
	return err ?: hwt_measurement_check_zeros(*made);
}

int collector_start(struct collector *collector)
{
	size_t wanted = HWT_MAX(collector->cgroup_count, 1);
	int err = 0;

	collector->measurements = need(calloc(wanted, sizeof(struct hwt_measurement *)));
	collector->sets = need(calloc(wanted, sizeof(*collector->sets)));
	for (size_t i = 0; !err && i < wanted; i++) {
		collector->sets[i].cgroup = collector->cgroup_count ? collector->cgroups[i] : NULL;
		err = start_set(collector, collector->sets[i].cgroup, &collector->measurements[i]);
		collector->count++;
	}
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
		hwt_measurement_close(fresh);
		return;
	}
	hwt_measurement_close(collector->measurements[index]);
	collector->measurements[index] = fresh;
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
	int err = hwt_measurement_read(collector->measurements[index], &result);

	if (err)
		return err;
	collector->outdated = collector->outdated ?: why_outdated(&result->findings);
	if (collector->follows && hwt_findings_find(&result->findings, "cgroup-replaced"))
		follow_cgroup(collector, index);
	err = add_parts(&collector->sets[index].totals, &result->figures);
	if (!err)
		err = hwt_findings_drop_repeated(&result->findings, &collector->logged);
	if (result->findings.count)
		print_findings(&result->findings);
	hwt_result_free(result);
	return err;
}

/* Two servers may scrape at nearly the same time. The second then gets the first one's totals. */
int collector_update(struct collector *collector)
{
	int err = 0;

	if (hwt_now_ns() < collector->next_read_ns)
		return 0;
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
	for (size_t i = 0; i < collector->count; i++) {
		if (hwt_measurement_close(collector->measurements[i]))
			print_last_error();
		hwt_figures_clear(&collector->sets[i].totals);
	}
	hwt_findings_clear(&collector->logged);
	free(collector->measurements);
	free(collector->sets);
	free(collector->cgroups);
}
