// SPDX-License-Identifier: MIT
/* A result as one CSV table. The columns are named as the JSON's keys, and never move. */

#include <hwtally/util.h>

#include "output/formats.h"

enum field {
	KIND,
	EVENT,
	NAME,
	VALUE,
	UNIT,
	STATUS,
	CAUSE,
	RINGS,
	RAW,
	ENABLED,
	RUNNING,
	STDDEV,
	EXCLUSIVE,
	FORMULA,
	SOCKET,
	CORE,
	CPU,
	BOX,
	REGION,
	TID,
	CALLS,
	TIME,
	ELAPSED,
	SEVERITY,
	MESSAGE,
	FIX,
	RANKS,
	MIN,
	MEDIAN,
	MAX,
	IMBALANCE,
	MAX_RANK,
	PID,
	COMM,
	CGROUP,
	FIELDS,
};

static const struct column columns[FIELDS + 1] = {
	{ "kind" },	  { "event" },	  { "name" },	    { "value" },    { "unit" },
	{ "status" },	  { "cause" },	  { "rings" },	    { "raw" },	    { "enabled_ns" },
	{ "running_ns" }, { "stddev" },	  { "exclusive" },  { "formula" },  { "socket" },
	{ "core" },	  { "cpu" },	  { "box" },	    { "region" },   { "tid" },
	{ "calls" },	  { "time_ns" },  { "elapsed_ns" }, { "severity" }, { "message" },
	{ "fix" },	  { "ranks" },	  { "min" },	    { "median" },   { "max" },
	{ "imbalance" },  { "max_rank" }, { "pid" },	    { "comm" },	    { "cgroup" },
};

struct writer {
	struct table *table;
	enum field next;
	const struct hwt_result *result;
	const struct hwt_region *region; /* whose figures are being written, or NULL */
	const char *path;		 /* that region's, from the top */
};

/* Leaves the cells before `field` empty. */
static struct table *at(struct writer *writer, enum field field)
{
	for (; writer->next < field; writer->next++)
		table_text(writer->table, NULL);
	writer->next++;
	return writer->table;
}

static void start_row(struct writer *writer, const char *kind)
{
	table_row(writer->table);
	writer->next = KIND;
	table_text(at(writer, KIND), kind);
}

static void put_where(struct writer *writer, const struct hwt_place *place)
{
	const int numbers[] = { place->socket, place->core, place->cpu, place->box };

	for (size_t i = 0; i < HWT_ARRAY_SIZE(numbers); i++)
		if (numbers[i] >= 0)
			table_number(at(writer, SOCKET + i), (uint64_t)numbers[i]);
}

static void put_task(struct writer *writer, const struct hwt_task *task)
{
	if (task->pid)
		table_number(at(writer, PID), (uint64_t)task->pid);
	table_text(at(writer, COMM), task->comm);
	table_text(at(writer, CGROUP), task->cgroup);
}

static void put_when(struct writer *writer, int64_t tid)
{
	const struct hwt_region *region = writer->region;

	if (region) {
		table_text(at(writer, REGION), writer->path);
		if (region->tid)
			table_number(at(writer, TID), (uint64_t)region->tid);
		table_number(at(writer, CALLS), region->calls);
	} else if (tid) {
		table_number(at(writer, TID), (uint64_t)tid);
	}
	if (writer->result->interval)
		table_number(at(writer, TIME), writer->result->time_ns);
	table_number(at(writer, ELAPSED), region ? region->time_ns : writer->result->elapsed_ns);
}

static void put_ticks(struct writer *writer, enum field field, uint64_t ticks, double scale)
{
	if (scale == 1)
		table_number(at(writer, field), ticks);
	else
		table_format(at(writer, field), "%.15g", (double)ticks * scale);
}

static void put_shares(struct writer *writer, const struct hwt_count *count)
{
	table_number(at(writer, RANKS), count->shares.ranks);
	put_ticks(writer, MIN, count->shares.min, count->scale);
	put_ticks(writer, MEDIAN, count->shares.median, count->scale);
	put_ticks(writer, MAX, count->shares.max, count->scale);
	table_format(at(writer, IMBALANCE), "%.15g", hwt_count_imbalance(count));
	table_format(at(writer, MAX_RANK), "%d", count->shares.max_rank);
}

static void put_count(struct writer *writer, const struct hwt_count *count)
{
	bool known = count->status != HWT_MISSING;

	start_row(writer, "count");
	table_text(at(writer, EVENT), count->event);
	if (known)
		put_ticks(writer, VALUE, count->value, count->scale);
	table_text(at(writer, UNIT), count->unit);
	table_text(at(writer, STATUS), hwt_status_name(count->status));
	table_text(at(writer, CAUSE), count->cause);
	table_text(at(writer, RINGS), hwt_rings_name(count->rings));
	if (known)
		table_number(at(writer, RAW), count->raw);
	table_number(at(writer, ENABLED), count->enabled_ns);
	table_number(at(writer, RUNNING), count->running_ns);
	if (known && count->runs.count)
		table_format(at(writer, STDDEV), "%.15g",
			     hwt_runs_deviation(&count->runs) * count->scale);
	if (known && writer->region)
		put_ticks(writer, EXCLUSIVE, count->exclusive, count->scale);
	put_where(writer, &count->place);
	put_when(writer, count->task.tid);
	if (known && count->shares.ranks)
		put_shares(writer, count);
	put_task(writer, &count->task);
}

static void put_metric(struct writer *writer, const struct hwt_metric *metric)
{
	start_row(writer, "metric");
	table_text(at(writer, NAME), metric->name);
	if (metric->status != HWT_MISSING)
		table_format(at(writer, VALUE), "%.15g", metric->value);
	table_text(at(writer, UNIT), metric->unit);
	table_text(at(writer, STATUS), hwt_status_name(metric->status));
	table_text(at(writer, CAUSE), metric->cause);
	table_text(at(writer, FORMULA), metric->formula);
	put_where(writer, &metric->place);
	put_when(writer, metric->task.tid);
	put_task(writer, &metric->task);
}

static void put_figures(struct writer *writer, const struct hwt_figures *figures)
{
	for (size_t i = 0; i < figures->count_count; i++)
		put_count(writer, figures->counts[i]);
	for (size_t i = 0; i < figures->metric_count; i++)
		put_metric(writer, figures->metrics[i]);
}

static void put_regions(struct writer *writer)
{
	const struct hwt_result *result = writer->result;

	for (size_t i = 0; i < result->region_count; i++) {
		char *path hwt_auto_free = need(hwt_region_path(result, i));

		writer->region = result->regions[i];
		writer->path = path;
		put_figures(writer, &writer->region->figures);
	}
	writer->region = NULL;
}

static void put_finding(struct writer *writer, const struct hwt_finding *finding)
{
	start_row(writer, "finding");
	table_text(at(writer, CAUSE), finding->cause);
	put_when(writer, 0);
	table_text(at(writer, SEVERITY), hwt_severity_name(finding->severity));
	table_text(at(writer, MESSAGE), finding->message);
	table_text(at(writer, FIX), finding->fix);
}

void result_as_csv(struct output *out, const struct hwt_result *result)
{
	struct writer writer = { .table = table_new(out, NULL, columns), .result = result };

	put_figures(&writer, &result->figures);
	put_regions(&writer);
	for (size_t i = 0; i < result->findings.count; i++)
		put_finding(&writer, result->findings.items[i]);
	table_finish(writer.table);
}
