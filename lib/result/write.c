// SPDX-License-Identifier: MIT
/*
 * A result as JSON. It is written member by member, in json-c's layout, because building json-c's
 * objects for each interval of a series would cost three times as much.
 */
#include <math.h>
#include <stdlib.h>

#include <json-c/json.h>

#include <hwtally/identity.h>
#include <hwtally/json.h>
#include <hwtally/result.h>
#include <hwtally/util.h>

#include "result/profile/parts.h"

/* The text is gathered in memory, so that the caller's stream gets a whole result or nothing. */
struct hwt_writer {
	FILE *stream;
	char *text;
	size_t size;
	int depth;
	bool indented;
	bool has_member; /* the innermost object or array does */
	bool failed;
};

/* What a list of counts covers. */
enum scope {
	RUN,
	INTERVAL,
	REGION
};

static void new_line(struct hwt_writer *out)
{
	if (out->indented)
		fprintf(out->stream, "%s%*s", out->has_member ? "\n" : "", 2 * out->depth, "");
}

/* Starts a member, or with a NULL key an item of an array, and writes `word` as it is. */
static void put_word(struct hwt_writer *out, const char *key, const char *word)
{
	if (out->has_member)
		putc_unlocked(',', out->stream);
	new_line(out);
	out->has_member = true;
	if (key) {
		putc_unlocked('"', out->stream);
		fputs_unlocked(key, out->stream);
		fputs_unlocked(out->indented ? "\": " : "\":", out->stream);
	}
	fputs_unlocked(word, out->stream);
}

static void begin(struct hwt_writer *out, const char *key, const char *bracket)
{
	put_word(out, key, bracket);
	if (out->indented)
		putc_unlocked('\n', out->stream);
	out->has_member = false;
	out->depth++;
}

static void end(struct hwt_writer *out, const char *bracket)
{
	out->depth--;
	new_line(out);
	fputs_unlocked(bracket, out->stream);
	out->has_member = true;
}

/* Has json-c spell a new value, and releases it. */
static void put_value(struct hwt_writer *out, const char *key, struct json_object *value)
{
	const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);

	out->failed |= !value || !text;
	put_word(out, key, text ?: "");
	json_object_put(value);
}

static void put_string(struct hwt_writer *out, const char *key, const char *text)
{
	const char *rest = text;

	/* Nearly every string needs no escapes, and so no allocation. */
	while (rest && *rest >= ' ' && *rest <= '~' && *rest != '"' && *rest != '\\')
		rest++;
	if (!text) {
		put_word(out, key, "null");
	} else if (*rest) {
		put_value(out, key, hwt_json_new_string(text));
	} else {
		put_word(out, key, "\"");
		fputs_unlocked(text, out->stream);
		putc_unlocked('"', out->stream);
	}
}

static void put_double(struct hwt_writer *out, const char *key, double number)
{
	if (isfinite(number))
		put_value(out, key, json_object_new_double(number));
	else
		put_word(out, key, "null");
}

static void put_u64(struct hwt_writer *out, const char *key, uint64_t number)
{
	char digits[HWT_DIGITS_MAX];

	put_word(out, key, hwt_spell_number(digits, number, false));
}

static void put_if_set(struct hwt_writer *out, const char *key, const char *text)
{
	if (text)
		put_string(out, key, text);
}

static void put_if_known(struct hwt_writer *out, const char *key, int number)
{
	if (number >= 0)
		put_u64(out, key, (uint64_t)number);
}

static void put_place(struct hwt_writer *out, const struct hwt_place *place)
{
	put_if_known(out, "socket", place->socket);
	put_if_known(out, "core", place->core);
	put_if_known(out, "cpu", place->cpu);
	put_if_known(out, hwt_box_name(place), place->box);
}

static void put_task(struct hwt_writer *out, const struct hwt_task *task)
{
	put_if_set(out, "cgroup", task->cgroup);
	if (task->pid)
		put_u64(out, "pid", (uint64_t)task->pid);
	if (task->tid)
		put_u64(out, "tid", (uint64_t)task->tid);
	put_if_set(out, "comm", task->comm);
}

/* Whole numbers stay whole, to keep all 64 bits. */
static void put_ticks(struct hwt_writer *out, const char *key, const struct hwt_count *count,
		      uint64_t ticks, double scale)
{
	if (count->status == HWT_MISSING)
		put_word(out, key, "null");
	else if (scale == 1)
		put_u64(out, key, ticks);
	else
		put_double(out, key, (double)ticks * scale);
}

static void put_runs(struct hwt_writer *out, const char *key, const char *deviation_key,
		     const struct hwt_runs *runs, double scale)
{
	if (!runs->count)
		return;
	put_double(out, deviation_key, hwt_runs_deviation(runs) * scale);
	begin(out, key, "[");
	for (size_t i = 0; i < runs->count; i++) {
		double value = runs->values[i] * scale;

		if (scale == 1 && value >= 0 && value < 0x1p63 && value == floor(value))
			put_u64(out, NULL, (uint64_t)value);
		else
			put_double(out, NULL, value);
	}
	end(out, "]");
}

static void put_shares(struct hwt_writer *out, const struct hwt_count *count)
{
	const struct hwt_shares *shares = &count->shares;

	put_u64(out, "ranks", shares->ranks);
	put_ticks(out, "sum", count, count->value, count->scale);
	put_ticks(out, "min", count, shares->min, count->scale);
	put_ticks(out, "median", count, shares->median, count->scale);
	put_ticks(out, "max", count, shares->max, count->scale);
	put_double(out, "imbalance", hwt_count_imbalance(count));
	put_if_known(out, "min_rank", shares->min_rank);
	put_if_known(out, "max_rank", shares->max_rank);
	begin(out, "outliers", "[");
	for (size_t i = 0; i < count->outliers.count; i++)
		put_if_known(out, NULL, count->outliers.items[i]);
	end(out, "]");
}

static void put_count(struct hwt_writer *out, const struct hwt_count *count, enum scope scope)
{
	begin(out, NULL, "{");
	put_string(out, "event", count->event);
	put_if_set(out, "id", count->id);
	put_task(out, &count->task);
	put_place(out, &count->place);
	put_ticks(out, "value", count, count->value, count->scale);
	if (scope == REGION)
		put_ticks(out, "exclusive", count, count->exclusive, count->scale);
	put_string(out, "status", hwt_status_name(count->status));
	put_if_set(out, "cause", count->cause);
	put_string(out, "rings", hwt_rings_name(count->rings));
	put_string(out, "unit", count->unit ? count->unit : "");
	if (count->scale != 1)
		put_double(out, "scale", count->scale);
	put_ticks(out, "raw", count, count->raw, 1);
	put_u64(out, "enabled_ns", count->enabled_ns);
	put_u64(out, "running_ns", count->running_ns);
	if (scope == INTERVAL && count->time_ns)
		put_u64(out, "time_ns", count->time_ns);
	if (count->running_ns < count->enabled_ns)
		put_double(out, "running_share",
			   (double)count->running_ns / (double)count->enabled_ns);
	put_if_known(out, "group", count->group);
	put_if_known(out, "pass", count->pass ? count->pass : -1);
	put_if_set(out, "counter", count->counter);
	if (count->uncore)
		put_word(out, "uncore", "true");
	if (count->status != HWT_MISSING)
		put_runs(out, "runs", "stddev", &count->runs, count->scale);
	if (count->status != HWT_MISSING && count->shares.ranks)
		put_shares(out, count);
	end(out, "}");
}

static void put_metric(struct hwt_writer *out, const struct hwt_metric *metric)
{
	begin(out, NULL, "{");
	put_string(out, "name", metric->name);
	put_task(out, &metric->task);
	put_place(out, &metric->place);
	put_double(out, "value", metric->status == HWT_MISSING ? NAN : metric->value);
	put_string(out, "status", hwt_status_name(metric->status));
	put_if_set(out, "cause", metric->cause);
	put_string(out, "formula", metric->formula);
	put_if_set(out, "unit", metric->unit);
	put_if_set(out, "description", metric->description);
	if (metric->status != HWT_MISSING)
		put_runs(out, "runs", "stddev", &metric->runs, 1);
	end(out, "}");
}

static void put_counts_and_metrics(struct hwt_writer *out, const struct hwt_figures *figures,
				   enum scope scope)
{
	begin(out, "counts", "[");
	for (size_t i = 0; i < figures->count_count; i++)
		put_count(out, figures->counts[i], scope);
	end(out, "]");
	begin(out, "metrics", "[");
	for (size_t i = 0; i < figures->metric_count; i++)
		put_metric(out, figures->metrics[i]);
	end(out, "]");
}

static void put_region(struct hwt_writer *out, const struct hwt_region *region)
{
	begin(out, NULL, "{");
	put_string(out, "name", region->name);
	put_u64(out, "depth", region->depth);
	if (region->tid) {
		put_u64(out, "pid", (uint64_t)region->pid);
		put_u64(out, "tid", (uint64_t)region->tid);
	}
	put_u64(out, "calls", region->calls);
	put_u64(out, "time_ns", region->time_ns);
	put_u64(out, "exclusive_ns", region->exclusive_ns);
	put_runs(out, "calls_runs", "calls_stddev", &region->calls_runs, 1);
	put_runs(out, "time_runs_ns", "time_stddev_ns", &region->time_runs, 1);
	put_counts_and_metrics(out, &region->figures, REGION);
	end(out, "}");
}

static void put_finding(struct hwt_writer *out, const struct hwt_finding *finding)
{
	begin(out, NULL, "{");
	put_string(out, "cause", finding->cause);
	put_string(out, "severity", hwt_severity_name(finding->severity));
	put_string(out, "message", finding->message);
	put_string(out, "fix", finding->fix);
	put_if_set(out, "evidence", finding->evidence);
	end(out, "}");
}

static void put_simulation(struct hwt_writer *out, const struct hwt_simulation *simulation)
{
	begin(out, "simulation", "{");
	put_string(out, "simulator", simulation->simulator);
	put_u64(out, "version", simulation->version);
	put_string(out, "valgrind", simulation->valgrind);
	put_string(out, "caches", simulation->caches);
	put_string(out, "hidden_features", simulation->hidden_features);
	put_u64(out, "threads", simulation->threads);
	put_u64(out, "processes", simulation->processes);
	put_word(out, "random", simulation->random ? "true" : "false");
	end(out, "}");
}

/* What was measured, and where: the part that a series gives only once. */
static void put_origin(struct hwt_writer *out, const struct hwt_result *result)
{
	begin(out, "command", "[");
	for (size_t i = 0; i < result->command_count; i++)
		put_string(out, NULL, result->command[i]);
	end(out, "]");
	begin(out, "machine", "{");
	if (result->vendor) {
		put_string(out, "vendor", result->vendor);
		put_string(out, "name", result->processor);
		put_u64(out, "family", result->family);
		put_u64(out, "model", result->model);
		put_u64(out, "cpus", result->cpus);
		put_string(out, "hypervisor", result->hypervisor);
	}
	end(out, "}");
	put_if_set(out, "target", result->target);
	put_if_set(out, "output", result->output);
	if (result->fixed_environment)
		put_word(out, "fixed_environment", "true");
	else if (result->output)
		put_u64(out, "environment_bytes", result->environment_bytes);
	if (result->simulation)
		put_simulation(out, result->simulation);
	if (!result->host && result->rank < 0 && !result->merged)
		return;
	begin(out, "job", "{");
	put_if_set(out, "host", result->host);
	put_if_known(out, "rank", result->rank);
	put_if_known(out, "ranks", result->ranks ? result->ranks : -1);
	if (result->merged)
		put_u64(out, "merged", result->merged);
	put_if_set(out, "file", result->source);
	if (result->elapsed_outlier)
		put_word(out, "elapsed_outlier", "true");
	end(out, "}");
}

/* A merged result's member has only what sets it apart from the others. */
static void put_member(struct hwt_writer *out, const struct hwt_result *member)
{
	begin(out, NULL, "{");
	put_origin(out, member);
	put_u64(out, "elapsed_ns", member->elapsed_ns);
	put_if_known(out, "exit_status", member->exit_status);
	put_if_known(out, "signal", member->signal ? member->signal : -1);
	put_counts_and_metrics(out, &member->figures, RUN);
	end(out, "}");
}

static void put_members(struct hwt_writer *out, const struct hwt_result *result)
{
	if (!result->member_count)
		return;
	begin(out, "members", "[");
	for (size_t i = 0; i < result->member_count; i++)
		put_member(out, result->members[i]);
	end(out, "]");
}

static int put_result(struct hwt_writer *out, const struct hwt_result *result)
{
	int err = 0;

	begin(out, NULL, "{");
	put_u64(out, "schema", HWT_SCHEMA);
	put_string(out, "backend", result->backend);
	if (!result->interval || result->vendor)
		put_origin(out, result);
	if (result->per != HWT_PER_TOTAL)
		put_string(out, "per", hwt_per_name(result->per));
	if (result->interval)
		put_u64(out, "time_ns", result->time_ns);
	if (result->more)
		put_word(out, "more", "true");
	put_u64(out, "elapsed_ns", result->elapsed_ns);
	if (result->late_intervals)
		put_u64(out, "late_intervals", result->late_intervals);
	put_runs(out, "elapsed_runs_ns", "elapsed_stddev_ns", &result->elapsed_runs, 1);
	if (result->has_cpu_times) {
		put_u64(out, "user_ns", result->user_ns);
		put_u64(out, "system_ns", result->system_ns);
	}
	put_if_known(out, "exit_status", result->exit_status);
	put_if_known(out, "signal", result->signal ? result->signal : -1);
	put_counts_and_metrics(out, &result->figures, result->interval ? INTERVAL : RUN);
	begin(out, "regions", "[");
	for (size_t i = 0; i < result->region_count; i++)
		put_region(out, result->regions[i]);
	end(out, "]");
	put_members(out, result);
	begin(out, "findings", "[");
	for (size_t i = 0; i < result->findings.count; i++)
		put_finding(out, result->findings.items[i]);
	end(out, "]");
	if (result->profile) {
		put_word(out, "profile", "");
		err = hwt_profile_write(result, out->stream);
	}
	end(out, "}");
	return err;
}

int hwt_writer_new(struct hwt_writer **writer)
{
	*writer = calloc(1, sizeof(**writer));
	if (*writer && ((*writer)->stream = open_memstream(&(*writer)->text, &(*writer)->size)))
		return 0;
	free(*writer);
	*writer = NULL;
	return hwt_no_memory();
}

void hwt_writer_free(struct hwt_writer *writer)
{
	if (!writer)
		return;
	fclose(writer->stream);
	free(writer->text);
	free(writer);
}

int hwt_writer_write(struct hwt_writer *writer, const struct hwt_result *result, FILE *out)
{
	int err;

	rewind(writer->stream);
	writer->indented = !result->interval;
	writer->has_member = writer->failed = false;
	err = put_result(writer, result);
	putc('\0', writer->stream);
	if (writer->failed || fflush(writer->stream) || ferror(writer->stream))
		return hwt_no_memory();
	return err ?: hwt_json_write_text(writer->text, out);
}

int hwt_result_write(const struct hwt_result *result, FILE *out)
{
	struct hwt_writer *writer;
	int err = hwt_writer_new(&writer) ?: hwt_writer_write(writer, result, out);

	hwt_writer_free(writer);
	return err;
}
