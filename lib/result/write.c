// SPDX-License-Identifier: MIT
/* A result as JSON. */
#include <stdlib.h>

#include <hwtally/util.h>

#include "result/tree.h"

static void put_if_set(struct hwt_parent object, const char *key, const char *text)
{
	if (text)
		hwt_put_string(object, key, text);
}

static void put_if_known(struct hwt_parent object, const char *key, int number)
{
	if (number >= 0)
		hwt_put_u64(object, key, (uint64_t)number);
}

static void put_place(struct hwt_parent object, const struct hwt_place *place)
{
	put_if_known(object, "socket", place->socket);
	put_if_known(object, "core", place->core);
	put_if_known(object, "cpu", place->cpu);
	put_if_known(object, "box", place->box);
}

/* Whole numbers stay whole, to keep all 64 bits. */
static void put_ticks(struct hwt_parent object, const char *key, const struct hwt_count *count,
		      uint64_t ticks, double scale)
{
	if (count->status == HWT_MISSING)
		hwt_put_null(object, key);
	else if (scale == 1)
		hwt_put_u64(object, key, ticks);
	else
		hwt_put_double(object, key, (double)ticks * scale);
}

static void put_runs(struct hwt_parent object, const char *key, const char *deviation_key,
		     const struct hwt_runs *runs, double scale)
{
	struct hwt_parent array;

	if (!runs->count)
		return;
	hwt_put_double(object, deviation_key, hwt_runs_deviation(runs) * scale);
	array = hwt_put_array(object, key);
	for (size_t i = 0; i < runs->count; i++) {
		if (scale == 1 && runs->values[i] < 0x1p63)
			hwt_put_u64(array, NULL, (uint64_t)runs->values[i]);
		else
			hwt_put_double(array, NULL, runs->values[i] * scale);
	}
}

static void put_shares(struct hwt_parent object, const struct hwt_count *count)
{
	const struct hwt_shares *shares = &count->shares;
	struct hwt_parent outliers;

	hwt_put_u64(object, "ranks", shares->ranks);
	put_ticks(object, "sum", count, count->value, count->scale);
	put_ticks(object, "min", count, shares->min, count->scale);
	put_ticks(object, "median", count, shares->median, count->scale);
	put_ticks(object, "max", count, shares->max, count->scale);
	hwt_put_double(object, "imbalance", hwt_count_imbalance(count));
	put_if_known(object, "min_rank", shares->min_rank);
	put_if_known(object, "max_rank", shares->max_rank);
	outliers = hwt_put_array(object, "outliers");
	for (size_t i = 0; i < count->outliers.count; i++)
		put_if_known(outliers, NULL, count->outliers.items[i]);
}

static void put_count(struct hwt_parent object, const struct hwt_count *count, bool in_region)
{
	hwt_put_string(object, "event", count->event);
	put_if_set(object, "id", count->id);
	put_place(object, &count->place);
	put_ticks(object, "value", count, count->value, count->scale);
	if (in_region)
		put_ticks(object, "exclusive", count, count->exclusive, count->scale);
	hwt_put_string(object, "status", hwt_status_name(count->status));
	put_if_set(object, "cause", count->cause);
	hwt_put_string(object, "rings", hwt_rings_name(count->rings));
	hwt_put_string(object, "unit", count->unit ? count->unit : "");
	if (count->scale != 1)
		hwt_put_double(object, "scale", count->scale);
	put_ticks(object, "raw", count, count->raw, 1);
	hwt_put_u64(object, "enabled_ns", count->enabled_ns);
	hwt_put_u64(object, "running_ns", count->running_ns);
	if (count->running_ns < count->enabled_ns)
		hwt_put_double(object, "running_share",
			       (double)count->running_ns / (double)count->enabled_ns);
	put_if_known(object, "group", count->group);
	put_if_known(object, "pass", count->pass ? count->pass : -1);
	put_if_set(object, "counter", count->counter);
	if (count->uncore)
		hwt_put_true(object, "uncore");
	if (count->status != HWT_MISSING)
		put_runs(object, "runs", "stddev", &count->runs, count->scale);
	if (count->status != HWT_MISSING && count->shares.ranks)
		put_shares(object, count);
}

static void put_metric(struct hwt_parent object, const struct hwt_metric *metric)
{
	hwt_put_string(object, "name", metric->name);
	put_place(object, &metric->place);
	if (metric->status == HWT_MISSING)
		hwt_put_null(object, "value");
	else
		hwt_put_double(object, "value", metric->value);
	hwt_put_string(object, "status", hwt_status_name(metric->status));
	put_if_set(object, "cause", metric->cause);
	hwt_put_string(object, "formula", metric->formula);
	put_if_set(object, "unit", metric->unit);
	put_if_set(object, "description", metric->description);
}

static void put_counts_and_metrics(struct hwt_parent object, const struct hwt_figures *figures,
				   bool in_region)
{
	struct hwt_parent counts = hwt_put_array(object, "counts");
	struct hwt_parent metrics = hwt_put_array(object, "metrics");

	for (size_t i = 0; i < figures->count_count; i++)
		put_count(hwt_put_object(counts, NULL), figures->counts[i], in_region);
	for (size_t i = 0; i < figures->metric_count; i++)
		put_metric(hwt_put_object(metrics, NULL), figures->metrics[i]);
}

static void put_region(struct hwt_parent object, const struct hwt_region *region)
{
	hwt_put_string(object, "name", region->name);
	hwt_put_u64(object, "depth", region->depth);
	if (region->tid) {
		hwt_put_u64(object, "pid", (uint64_t)region->pid);
		hwt_put_u64(object, "tid", (uint64_t)region->tid);
	}
	hwt_put_u64(object, "calls", region->calls);
	hwt_put_u64(object, "time_ns", region->time_ns);
	hwt_put_u64(object, "exclusive_ns", region->exclusive_ns);
	put_counts_and_metrics(object, &region->figures, true);
}

/* What was measured, and where: the part that a series gives only once. */
static void put_origin(struct hwt_parent root, const struct hwt_result *result)
{
	struct hwt_parent command = hwt_put_array(root, "command");
	struct hwt_parent machine = hwt_put_object(root, "machine");
	struct hwt_parent job;

	for (size_t i = 0; i < result->command_count; i++)
		hwt_put_string(command, NULL, result->command[i]);
	if (result->vendor) {
		hwt_put_string(machine, "vendor", result->vendor);
		hwt_put_string(machine, "name", result->processor);
		hwt_put_u64(machine, "family", result->family);
		hwt_put_u64(machine, "model", result->model);
		hwt_put_u64(machine, "cpus", result->cpus);
		hwt_put_string(machine, "hypervisor", result->hypervisor);
	}
	put_if_set(root, "target", result->target);
	if (!result->host && result->rank < 0 && !result->merged)
		return;
	job = hwt_put_object(root, "job");
	put_if_set(job, "host", result->host);
	put_if_known(job, "rank", result->rank);
	put_if_known(job, "ranks", result->ranks ? result->ranks : -1);
	if (result->merged)
		hwt_put_u64(job, "merged", result->merged);
}

static void put_result(struct hwt_parent root, const struct hwt_result *result)
{
	struct hwt_parent regions;

	hwt_put_u64(root, "schema", HWT_SCHEMA);
	hwt_put_string(root, "backend", result->backend);
	if (!result->interval || result->vendor)
		put_origin(root, result);
	if (result->per != HWT_PER_TOTAL)
		hwt_put_string(root, "per", hwt_per_name(result->per));
	if (result->interval)
		hwt_put_u64(root, "time_ns", result->time_ns);
	hwt_put_u64(root, "elapsed_ns", result->elapsed_ns);
	put_runs(root, "elapsed_runs_ns", "elapsed_stddev_ns", &result->elapsed_runs, 1);
	put_if_known(root, "exit_status", result->exit_status);
	put_if_known(root, "signal", result->signal ? result->signal : -1);
	put_counts_and_metrics(root, &result->figures, false);
	regions = hwt_put_array(root, "regions");
	for (size_t i = 0; i < result->region_count; i++)
		put_region(hwt_put_object(regions, NULL), result->regions[i]);
	/* This replaces the last result's findings. */
	hwt_json_put_findings(root.object, &result->findings);
}

int hwt_writer_new(struct hwt_writer **writer)
{
	*writer = calloc(1, sizeof(**writer));
	return *writer ? 0 : hwt_no_memory();
}

void hwt_writer_free(struct hwt_writer *writer)
{
	if (writer)
		hwt_tree_clear(writer);
	free(writer);
}

int hwt_writer_write(struct hwt_writer *writer, const struct hwt_result *result, FILE *out)
{
	int err;

	hwt_tree_fill(writer, result, put_result);
	err = hwt_json_write(writer->root, out, result->interval);
	/* The tree may lack a part for which there was no memory. */
	if (err)
		hwt_tree_clear(writer);
	return err;
}

int hwt_result_write(const struct hwt_result *result, FILE *out)
{
	struct hwt_writer writer = { 0 };
	int err = hwt_writer_write(&writer, result, out);

	hwt_tree_clear(&writer);
	return err;
}
