// SPDX-License-Identifier: MIT
/* A result from its JSON. */
#include <json.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include <hwtally/identity.h>
#include <hwtally/util.h>

#include "result/decode.h"
#include "result/profile/parts.h"

#define SAVED_FINDINGS_MAX 4096

/* Each getter keeps the first error in *err and then does nothing, so callers check once. */
struct source {
	struct json_object *object;
	int *err;
};

static void reject(struct source from, const char *key, const char *wanted)
{
	if (!*from.err)
		*from.err = hwt_fail(-EINVAL, "bad-file", NULL, "\"%s\" must be %s", key, wanted);
}

static void check_limit(struct source from, const char *what, size_t number, int limit)
{
	if (!*from.err && number > (size_t)limit)
		*from.err = hwt_fail(-E2BIG, "too-large", NULL, "more than %d %s", limit, what);
}

static const char *const type_names[] = {
	[json_type_boolean] = "true or false", [json_type_int] = "a whole number",
	[json_type_double] = "a number",       [json_type_string] = "a string",
	[json_type_array] = "an array",	       [json_type_object] = "an object",
};

/* NULL if it is absent, null or of another type. */
static struct json_object *member(struct source from, const char *key, enum json_type type)
{
	struct json_object *value = *from.err ? NULL : json_object_object_get(from.object, key);

	if (!value || json_object_is_type(value, type) ||
	    (type == json_type_double && json_object_is_type(value, json_type_int)))
		return value;
	reject(from, key, type_names[type]);
	return NULL;
}

static const char *get_text(struct source from, const char *key)
{
	return json_object_get_string(member(from, key, json_type_string));
}

static const char *need_text(struct source from, const char *key)
{
	const char *text = get_text(from, key);

	if (!text)
		reject(from, key, "a string");
	return text ? text : "";
}

static void copy_text(struct source from, const char *key, char **field)
{
	const char *text = get_text(from, key);

	if (text && hwt_set_string(field, text))
		*from.err = -ENOMEM;
}

static uint64_t get_u64(struct source from, const char *key)
{
	struct json_object *value = member(from, key, json_type_int);

	if (json_object_get_int64(value) < 0)
		reject(from, key, "zero or more");
	return json_object_get_uint64(value);
}

/* -1 if it is absent. */
static int get_index(struct source from, const char *key)
{
	uint64_t number = get_u64(from, key);

	if (number >= INT_MAX)
		reject(from, key, "below 2147483647");
	return member(from, key, json_type_int) ? (int)number : -1;
}

/* 0 if it is absent. */
static int get_small(struct source from, const char *key)
{
	int number = get_index(from, key);

	return HWT_MAX(number, 0);
}

static double as_amount(struct source from, const char *key, struct json_object *value,
			double scale)
{
	bool number = json_object_is_type(value, json_type_int) ||
		      json_object_is_type(value, json_type_double);
	double ticks = number ? json_object_get_double(value) / scale : -1;

	if (ticks >= 0 && ticks <= 0x1p64)
		return ticks;
	reject(from, key, "a number that a counter can hold");
	return 0;
}

static uint64_t get_ticks(struct source from, const char *key, double scale)
{
	struct json_object *value = member(from, key, json_type_double);
	double ticks;

	if (!value || (scale == 1 && json_object_is_type(value, json_type_int)))
		return get_u64(from, key);
	ticks = round(as_amount(from, key, value, scale));
	return ticks < 0x1p64 ? (uint64_t)ticks : UINT64_MAX;
}

static size_t length_of(struct source from, const char *key)
{
	struct json_object *array = member(from, key, json_type_array);

	return array ? json_object_array_length(array) : 0;
}

static struct json_object *item(struct source from, const char *key, size_t index)
{
	return json_object_array_get_idx(json_object_object_get(from.object, key), index);
}

static struct source object_at(struct source from, const char *key, size_t index)
{
	struct source inner = { item(from, key, index), from.err };

	if (!json_object_is_type(inner.object, json_type_object))
		reject(from, key, "an array of objects");
	return inner;
}

#define for_each_item(index, from, key) \
	for (size_t index = 0; (index) < length_of(from, key); (index)++)

/* The number that `name` gives the word, trying `count` of them from 0. */
#define get_word(from, key, name, count, wanted)                              \
	__extension__({                                                       \
		const char *word_ = get_text(from, key);                      \
		unsigned int n_ = 0;                                          \
		while (word_ && n_ < (count) && strcmp(word_, name(n_)) != 0) \
			n_++;                                                 \
		if (n_ == (count))                                            \
			reject(from, key, wanted);                            \
		n_ % (count);                                                 \
	})

static enum hwt_status get_status(struct source from)
{
	enum hwt_status status = get_word(from, "status", hwt_status_name, HWT_MISSING + 1,
					  "counted, scaled, estimated, suspect or missing");

	need_text(from, "status");
	if (status != HWT_MISSING && !member(from, "value", json_type_double))
		reject(from, "value", "a number unless the status is missing");
	return status;
}

static struct hwt_place get_place(struct source from)
{
	int socket = get_index(from, "socket"), die = get_index(from, "die");
	int node = get_index(from, "node");

	if (die >= 0)
		return (struct hwt_place){ -1, HWT_BOX_IS_DIE, socket, die };
	if (node >= 0)
		return (struct hwt_place){ -1, HWT_BOX_IS_NODE, -1, node };
	return (struct hwt_place){ .cpu = get_index(from, "cpu"),
				   .core = get_index(from, "core"),
				   .socket = socket,
				   .box = get_index(from, "box") };
}

static void get_task(struct source from, struct hwt_task *task)
{
	task->pid = get_small(from, "pid");
	task->tid = get_small(from, "tid");
	copy_text(from, "comm", &task->comm);
	copy_text(from, "cgroup", &task->cgroup);
}

static void get_runs(struct source from, const char *key, struct hwt_runs *runs, double scale)
{
	for_each_item(i, from, key)
		if (hwt_append(runs->values, runs->count,
			       as_amount(from, key, item(from, key, i), scale)))
			*from.err = hwt_no_memory();
}

/* Unlike a count, a metric may be negative. */
static void get_metric_runs(struct source from, struct hwt_runs *runs)
{
	for_each_item(i, from, "runs") {
		struct json_object *value = item(from, "runs", i);
		bool number = json_object_is_type(value, json_type_int) ||
			      json_object_is_type(value, json_type_double);

		if (!number || !isfinite(json_object_get_double(value)))
			reject(from, "runs", "an array of finite numbers");
		else if (hwt_append(runs->values, runs->count, json_object_get_double(value)))
			*from.err = hwt_no_memory();
	}
}

static void get_shares(struct source from, struct hwt_count *count)
{
	count->shares = (struct hwt_shares){ .ranks = get_u64(from, "ranks"),
					     .min = get_ticks(from, "min", count->scale),
					     .median = get_ticks(from, "median", count->scale),
					     .max = get_ticks(from, "max", count->scale),
					     .min_rank = get_index(from, "min_rank"),
					     .max_rank = get_index(from, "max_rank") };
	for_each_item(i, from, "outliers") {
		struct json_object *rank = item(from, "outliers", i);

		if (!json_object_is_type(rank, json_type_int))
			reject(from, "outliers", "an array of ranks");
		else if (hwt_append(count->outliers.items, count->outliers.count,
				    json_object_get_int(rank)))
			*from.err = -ENOMEM;
	}
}

static void get_count(struct source from, struct hwt_figures *figures)
{
	struct hwt_count *count = hwt_figures_add_count(figures, need_text(from, "event"));
	struct json_object *scale = member(from, "scale", json_type_double);

	if (!count) {
		*from.err = -ENOMEM;
		return;
	}
	count->scale = scale ? json_object_get_double(scale) : 1;
	if (!isnormal(count->scale) || count->scale < 0)
		reject(from, "scale", "above zero");
	count->status = get_status(from);
	count->place = get_place(from);
	get_task(from, &count->task);
	count->value = get_ticks(from, "value", count->scale);
	count->exclusive = get_ticks(from, "exclusive", count->scale);
	count->raw = member(from, "raw", json_type_int) ? get_u64(from, "raw") : count->value;
	count->enabled_ns = get_u64(from, "enabled_ns");
	count->time_ns = get_u64(from, "time_ns");
	count->running_ns = get_u64(from, "running_ns");
	count->rings =
		get_word(from, "rings", hwt_rings_name, 4, "user, kernel, user+kernel or all");
	count->group = get_index(from, "group");
	count->pass = get_small(from, "pass");
	count->uncore = json_object_get_boolean(member(from, "uncore", json_type_boolean));
	copy_text(from, "id", &count->id);
	copy_text(from, "cause", &count->cause);
	copy_text(from, "unit", &count->unit);
	copy_text(from, "counter", &count->counter);
	get_runs(from, "runs", &count->runs, count->scale);
	get_shares(from, count);
}

static void get_metric(struct source from, struct hwt_figures *figures)
{
	struct hwt_metric *metric = hwt_figures_add_metric(figures, need_text(from, "name"));

	if (!metric) {
		*from.err = -ENOMEM;
		return;
	}
	metric->status = get_status(from);
	metric->place = get_place(from);
	get_task(from, &metric->task);
	metric->value = json_object_get_double(member(from, "value", json_type_double));
	if (!isfinite(metric->value))
		reject(from, "value", "a finite number");
	copy_text(from, "cause", &metric->cause);
	copy_text(from, "formula", &metric->formula);
	copy_text(from, "unit", &metric->unit);
	copy_text(from, "description", &metric->description);
	get_metric_runs(from, &metric->runs);
}

static void get_figures(struct source from, struct hwt_figures *figures)
{
	size_t here = 0;

	for_each_item(i, from, "counts") {
		get_count(object_at(from, "counts", i), figures);
		if (*from.err)
			return;
		if (i && !hwt_same_row(figures->counts[i], figures->counts[i - 1]))
			here = 0;
		check_limit(from, "events are counted in one place", ++here, HWT_LISTED_EVENTS_MAX);
	}
	for_each_item(i, from, "metrics")
		get_metric(object_at(from, "metrics", i), figures);
}

static void get_region(struct source from, struct hwt_result *result)
{
	size_t before = result->region_count;
	struct hwt_region *region = hwt_result_add_region(result, need_text(from, "name"));

	if (!region) {
		*from.err = -ENOMEM;
		return;
	}
	region->depth = (unsigned int)get_small(from, "depth");
	if (region->depth > (before ? result->regions[before - 1]->depth + 1 : 0))
		reject(from, "depth", "at most one more than that of the region before");
	check_limit(from, "levels of regions", region->depth, HWT_RESULT_DEPTH_MAX);
	region->pid = get_small(from, "pid");
	region->tid = get_small(from, "tid");
	region->calls = get_u64(from, "calls");
	region->time_ns = get_u64(from, "time_ns");
	region->exclusive_ns = get_u64(from, "exclusive_ns");
	get_runs(from, "calls_runs", &region->calls_runs, 1);
	get_runs(from, "time_runs_ns", &region->time_runs, 1);
	get_figures(from, &region->figures);
}

static void get_finding(struct source from, struct hwt_findings *findings)
{
	struct hwt_finding finding = {
		.severity = get_word(from, "severity", hwt_severity_name, HWT_ERROR + 1,
				     "note, warning or error"),
		.cause = (char *)need_text(from, "cause"),
		.message = (char *)need_text(from, "message"),
		.fix = (char *)get_text(from, "fix"),
		.evidence = (char *)get_text(from, "evidence"),
	};

	check_limit(from, "findings", findings->count + 1, SAVED_FINDINGS_MAX);
	if (!*from.err && !hwt_findings_add_copy(findings, &finding))
		*from.err = -ENOMEM;
}

static void get_command(struct source from, struct hwt_result *result)
{
	for_each_item(i, from, "command") {
		struct json_object *word = item(from, "command", i);

		if (!json_object_is_type(word, json_type_string))
			reject(from, "command", "an array of strings");
		else if (hwt_append_owned(result->command, result->command_count,
					  strdup(json_object_get_string(word))))
			*from.err = -ENOMEM;
	}
}

static void get_simulation(struct source from, struct hwt_result *result)
{
	struct hwt_simulation *simulation = result->simulation = calloc(1, sizeof(*simulation));

	if (!simulation) {
		*from.err = hwt_no_memory();
		return;
	}
	copy_text(from, "simulator", &simulation->simulator);
	copy_text(from, "valgrind", &simulation->valgrind);
	copy_text(from, "caches", &simulation->caches);
	copy_text(from, "hidden_features", &simulation->hidden_features);
	simulation->version = (unsigned int)get_small(from, "version");
	simulation->threads = get_u64(from, "threads");
	simulation->processes = get_u64(from, "processes");
	simulation->random = json_object_get_boolean(member(from, "random", json_type_boolean));
}

static void get_origin(struct source from, struct hwt_result *result)
{
	struct source machine = { member(from, "machine", json_type_object), from.err };
	struct source job = { member(from, "job", json_type_object), from.err };
	struct source simulation = { member(from, "simulation", json_type_object), from.err };

	get_command(from, result);
	copy_text(from, "backend", &result->backend);
	copy_text(from, "target", &result->target);
	copy_text(from, "output", &result->output);
	result->fixed_environment =
		json_object_get_boolean(member(from, "fixed_environment", json_type_boolean));
	result->environment_bytes = get_u64(from, "environment_bytes");
	copy_text(machine, "vendor", &result->vendor);
	copy_text(machine, "name", &result->processor);
	copy_text(machine, "hypervisor", &result->hypervisor);
	result->family = (unsigned int)get_small(machine, "family");
	result->model = (unsigned int)get_small(machine, "model");
	result->cpus = (unsigned int)get_small(machine, "cpus");
	copy_text(job, "host", &result->host);
	result->rank = get_index(job, "rank");
	result->ranks = get_small(job, "ranks");
	result->merged = get_u64(job, "merged");
	copy_text(job, "file", &result->source);
	result->elapsed_outlier =
		json_object_get_boolean(member(job, "elapsed_outlier", json_type_boolean));
	if (simulation.object)
		get_simulation(simulation, result);
}

static void get_member(struct source from, struct hwt_result *result)
{
	struct hwt_result *own = hwt_result_new();

	if (!own || hwt_append(result->members, result->member_count, own)) {
		free(own);
		*from.err = hwt_no_memory();
		return;
	}
	get_origin(from, own);
	own->elapsed_ns = get_u64(from, "elapsed_ns");
	own->exit_status = get_index(from, "exit_status");
	own->signal = get_small(from, "signal");
	get_figures(from, &own->figures);
}

static void get_result(struct source from, struct hwt_result *result)
{
	need_text(from, "backend");
	get_origin(from, result);
	result->per = get_word(from, "per", hwt_per_name, HWT_PER_NODE + 1,
			       "cpu, core, socket, box, thread, process or cgroup");
	result->interval = member(from, "time_ns", json_type_int) != NULL;
	result->time_ns = get_u64(from, "time_ns");
	result->more = json_object_get_boolean(member(from, "more", json_type_boolean));
	result->elapsed_ns = get_u64(from, "elapsed_ns");
	get_runs(from, "elapsed_runs_ns", &result->elapsed_runs, 1);
	result->has_cpu_times = member(from, "user_ns", json_type_int) != NULL;
	result->user_ns = get_u64(from, "user_ns");
	result->system_ns = get_u64(from, "system_ns");
	result->exit_status = get_index(from, "exit_status");
	result->signal = get_small(from, "signal");
	get_figures(from, &result->figures);
	for_each_item(i, from, "regions")
		get_region(object_at(from, "regions", i), result);
	result->late_intervals = get_u64(from, "late_intervals");
	for_each_item(i, from, "members")
		get_member(object_at(from, "members", i), result);
	for_each_item(i, from, "findings")
		get_finding(object_at(from, "findings", i), &result->findings);
	if (member(from, "profile", json_type_object))
		*from.err = hwt_profile_decode(result, member(from, "profile", json_type_object));
}

int hwt_result_decode(struct hwt_result **result, struct json_object *root)
{
	int err = 0;
	struct source from = { root, &err };
	uint64_t schema = get_u64(from, "schema");
	struct hwt_result *made;

	if (schema > HWT_SCHEMA)
		return hwt_fail(-EINVAL, "bad-file", "read it with a newer hwtally",
				"the result has schema %llu, and this version reads up to %d",
				(unsigned long long)schema, HWT_SCHEMA);
	if (!schema || !member(from, "counts", json_type_array))
		return hwt_fail(-EINVAL, "bad-file",
				"save one with hwtally stat --format json -o FILE",
				"this JSON is not a result: it lacks \"schema\" or \"counts\"");
	made = hwt_result_new();
	if (!made)
		return -ENOMEM;
	get_result(from, made);
	if (err)
		hwt_result_free(made);
	else
		*result = made;
	return err;
}
