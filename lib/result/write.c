// SPDX-License-Identifier: MIT
/* A result as JSON. */
#include <json.h>

#include <hwtally/json.h>
#include <hwtally/result.h>

static void put_if_set(struct json_object *object, const char *key, const char *text)
{
	if (text)
		hwt_json_put_string(object, key, text);
}

static void put_if_known(struct json_object *object, const char *key, int number)
{
	if (number >= 0)
		hwt_json_put_int(object, key, number);
}

static void put_place(struct json_object *object, const struct hwt_place *place)
{
	put_if_known(object, "socket", place->socket);
	put_if_known(object, "core", place->core);
	put_if_known(object, "cpu", place->cpu);
	put_if_known(object, "box", place->box);
}

/* Whole numbers stay whole, to keep all 64 bits. */
static void put_ticks(struct json_object *object, const char *key, const struct hwt_count *count,
		      uint64_t ticks, double scale)
{
	if (count->status == HWT_MISSING)
		hwt_json_put(object, key, NULL);
	else if (scale == 1)
		hwt_json_put_u64(object, key, ticks);
	else
		hwt_json_put_double(object, key, (double)ticks * scale);
}

static void put_runs(struct json_object *object, const char *key, const char *deviation_key,
		     const struct hwt_runs *runs, double scale)
{
	struct json_object *array;

	if (!runs->count)
		return;
	hwt_json_put_double(object, deviation_key, hwt_runs_deviation(runs) * scale);
	array = hwt_json_put_array(object, key);
	for (size_t i = 0; i < runs->count; i++) {
		if (scale == 1 && runs->values[i] < 0x1p63)
			hwt_json_put_u64(array, NULL, (uint64_t)runs->values[i]);
		else
			hwt_json_put_double(array, NULL, runs->values[i] * scale);
	}
}

static void put_shares(struct json_object *object, const struct hwt_count *count)
{
	const struct hwt_shares *shares = &count->shares;
	struct json_object *outliers;

	hwt_json_put_u64(object, "ranks", shares->ranks);
	put_ticks(object, "sum", count, count->value, count->scale);
	put_ticks(object, "min", count, shares->min, count->scale);
	put_ticks(object, "median", count, shares->median, count->scale);
	put_ticks(object, "max", count, shares->max, count->scale);
	hwt_json_put_double(object, "imbalance", hwt_count_imbalance(count));
	hwt_json_put_int(object, "min_rank", shares->min_rank);
	hwt_json_put_int(object, "max_rank", shares->max_rank);
	outliers = hwt_json_put_array(object, "outliers");
	for (size_t i = 0; i < count->outliers.count; i++)
		hwt_json_put_int(outliers, NULL, count->outliers.items[i]);
}

static void put_count(struct json_object *object, const struct hwt_count *count, bool in_region)
{
	hwt_json_put_string(object, "event", count->event);
	put_place(object, &count->place);
	put_ticks(object, "value", count, count->value, count->scale);
	if (in_region)
		put_ticks(object, "exclusive", count, count->exclusive, count->scale);
	hwt_json_put_string(object, "status", hwt_status_name(count->status));
	put_if_set(object, "cause", count->cause);
	hwt_json_put_string(object, "rings", hwt_rings_name(count->rings));
	hwt_json_put_string(object, "unit", count->unit ? count->unit : "");
	if (count->scale != 1)
		hwt_json_put_double(object, "scale", count->scale);
	put_ticks(object, "raw", count, count->raw, 1);
	hwt_json_put_u64(object, "enabled_ns", count->enabled_ns);
	hwt_json_put_u64(object, "running_ns", count->running_ns);
	if (count->running_ns < count->enabled_ns)
		hwt_json_put_double(object, "running_share",
				    (double)count->running_ns / (double)count->enabled_ns);
	put_if_known(object, "group", count->group);
	put_if_known(object, "pass", count->pass ? count->pass : -1);
	put_if_set(object, "counter", count->counter);
	if (count->uncore)
		hwt_json_put_bool(object, "uncore", true);
	if (count->status != HWT_MISSING)
		put_runs(object, "runs", "stddev", &count->runs, count->scale);
	if (count->status != HWT_MISSING && count->shares.ranks)
		put_shares(object, count);
}

static void put_metric(struct json_object *object, const struct hwt_metric *metric)
{
	hwt_json_put_string(object, "name", metric->name);
	put_place(object, &metric->place);
	if (metric->status == HWT_MISSING)
		hwt_json_put(object, "value", NULL);
	else
		hwt_json_put_double(object, "value", metric->value);
	hwt_json_put_string(object, "status", hwt_status_name(metric->status));
	put_if_set(object, "cause", metric->cause);
	hwt_json_put_string(object, "formula", metric->formula);
	put_if_set(object, "unit", metric->unit);
	put_if_set(object, "description", metric->description);
}

static void put_figures(struct json_object *object, const struct hwt_figures *figures,
			bool in_region)
{
	struct json_object *counts = hwt_json_put_array(object, "counts");
	struct json_object *metrics = hwt_json_put_array(object, "metrics");

	for (size_t i = 0; i < figures->count_count; i++)
		put_count(hwt_json_put_object(counts, NULL), figures->counts[i], in_region);
	for (size_t i = 0; i < figures->metric_count; i++)
		put_metric(hwt_json_put_object(metrics, NULL), figures->metrics[i]);
}

static void put_region(struct json_object *object, const struct hwt_region *region)
{
	hwt_json_put_string(object, "name", region->name);
	hwt_json_put_u64(object, "depth", region->depth);
	if (region->tid) {
		hwt_json_put_int(object, "pid", region->pid);
		hwt_json_put_int(object, "tid", region->tid);
	}
	hwt_json_put_u64(object, "calls", region->calls);
	hwt_json_put_u64(object, "time_ns", region->time_ns);
	hwt_json_put_u64(object, "exclusive_ns", region->exclusive_ns);
	put_figures(object, &region->figures, true);
}

/* What was measured, and where: the part that a series gives only once. */
static void put_origin(struct json_object *root, const struct hwt_result *result)
{
	struct json_object *command = hwt_json_put_array(root, "command");
	struct json_object *machine = hwt_json_put_object(root, "machine");
	struct json_object *job;

	for (size_t i = 0; i < result->command_count; i++)
		hwt_json_put_string(command, NULL, result->command[i]);
	if (result->vendor) {
		hwt_json_put_string(machine, "vendor", result->vendor);
		hwt_json_put_string(machine, "name", result->processor);
		hwt_json_put_u64(machine, "family", result->family);
		hwt_json_put_u64(machine, "model", result->model);
		hwt_json_put_u64(machine, "cpus", result->cpus);
		hwt_json_put_string(machine, "hypervisor", result->hypervisor);
	}
	put_if_set(root, "target", result->target);
	if (!result->host && result->rank < 0 && !result->merged)
		return;
	job = hwt_json_put_object(root, "job");
	put_if_set(job, "host", result->host);
	put_if_known(job, "rank", result->rank);
	put_if_known(job, "ranks", result->ranks ? result->ranks : -1);
	if (result->merged)
		hwt_json_put_u64(job, "merged", result->merged);
}

static void put_result(struct json_object *root, const struct hwt_result *result)
{
	struct json_object *regions;

	hwt_json_put_int(root, "schema", HWT_SCHEMA);
	hwt_json_put_string(root, "backend", result->backend);
	if (!result->interval || result->vendor)
		put_origin(root, result);
	if (result->per != HWT_PER_TOTAL)
		hwt_json_put_string(root, "per", hwt_per_name(result->per));
	if (result->interval)
		hwt_json_put_u64(root, "time_ns", result->time_ns);
	hwt_json_put_u64(root, "elapsed_ns", result->elapsed_ns);
	put_runs(root, "elapsed_runs_ns", "elapsed_stddev_ns", &result->elapsed_runs, 1);
	put_if_known(root, "exit_status", result->exit_status);
	put_if_known(root, "signal", result->signal ? result->signal : -1);
	put_figures(root, &result->figures, false);
	regions = hwt_json_put_array(root, "regions");
	for (size_t i = 0; i < result->region_count; i++)
		put_region(hwt_json_put_object(regions, NULL), result->regions[i]);
	hwt_json_put_findings(root, &result->findings);
}

int hwt_result_write(const struct hwt_result *result, FILE *out)
{
	struct json_object *root = json_object_new_object();
	int err;

	put_result(root, result);
	err = hwt_json_write(root, out, result->interval);
	json_object_put(root);
	return err;
}
