// SPDX-License-Identifier: MIT
/*
 * The output of `perf stat -x` and `perf stat -j`. The CSV has no header, and these fields:
 *
 *   [time] [place [CPUs]] value unit event [cgroup] [deviation%] run-time run% [metric unit]
 */
#include <ctype.h>
#include <json.h>
#include <math.h>
#include <string.h>

#include <hwtally/identity.h>
#include <hwtally/json.h>
#include <hwtally/util.h>

#include "result/import/import.h"

#define EVENT_MAX 1024
#define PERF_TIMES "duration_time user_time system_time"
#define SOFTWARE_EVENTS                                                                   \
	PERF_TIMES " task-clock cpu-clock context-switches cs cpu-migrations migrations " \
		   "page-faults faults minor-faults major-faults alignment-faults "       \
		   "emulation-faults cgroup-switches dummy bpf-output"

/* Each member is text, and empty where perf left it out. A further metric has no event. */
struct row {
	const char *time, *place, *value, *unit, *event, *cgroup, *run_ns, *run_percent;
	const char *metric, *metric_unit;
};

static int refuse(const struct hwt_import *import, const char *what, const char *text)
{
	return hwt_fail(-EINVAL, "bad-file",
			"use the file as perf wrote it, and run perf with LC_ALL=C",
			"%s:%zu: '%.60s' is not %s", import->path, import->line, text, what);
}

static bool is_real(const struct hwt_import *import, const char *text)
{
	return hwt_import_real(import, text, &(double){ 0 });
}

static bool is_value(const struct hwt_import *import, const char *text)
{
	return strncasecmp(text, "<not", 4) == 0 || is_real(import, text);
}

/* "CPU3", "S0", "S0-D0", "S0-D0-C3", "N1", or a thread's name and ID as in "nginx-812". */
static int put_place(const struct hwt_import *import, struct json_object *to, const char *place)
{
	static const struct {
		const char *mark, *key;
	} parts[] = { { "CPU", "cpu" },
		      { "S", "socket" },
		      { "D", "die" },
		      { "C", "core" },
		      { "N", "node" } };
	const char *dash = strrchr(place, '-');
	char *end = (char *)place;
	uint64_t tid;

	if (dash && hwt_parse_u64(dash + 1, 10, &tid) == 0) {
		char *comm hwt_auto_free = strndup(place, (size_t)(dash - place));

		/* perf does not say whose thread it is. */
		hwt_json_put_u64(to, "pid", tid);
		hwt_json_put_u64(to, "tid", tid);
		hwt_json_put_string(to, "comm", comm);
		return 0;
	}
	for (size_t i = 0; i < HWT_ARRAY_SIZE(parts); i++) {
		const char *mark = end + (*end == '-'), *number;

		if (strncasecmp(mark, parts[i].mark, strlen(parts[i].mark)) != 0)
			continue;
		number = mark + strlen(parts[i].mark);
		if (*number >= '0' && *number <= '9')
			hwt_json_put_u64(to, parts[i].key, strtoull(number, &end, 10));
	}
	if (json_object_object_get(to, "core"))
		json_object_object_del(to, "die");
	return *end ? refuse(import, "a CPU, core, die, socket, node or thread", place) : 0;
}

static struct json_object *add_to(struct hwt_import *import, const char *list,
				  const struct row *row, int *err)
{
	struct json_object *added = hwt_import_add(import, list);

	*err = added ? put_place(import, added, row->place) : hwt_no_memory();
	if (!*err && *row->cgroup)
		hwt_json_put_string(added, "cgroup", row->cgroup);
	return added;
}

/* The modifiers end the name, as in "cycles:upp" and "cpu/event=0x3c/k". */
static const char *modifiers_of(const char *event)
{
	const char *start = event + strlen(event);

	while (start > event && strchr("ukhpPGHISDWeb", start[-1]))
		start--;
	return start > event && strchr(":/", start[-1]) ? start : strchr(event, '\0');
}

static const char *rings_of(const char *event)
{
	const char *modifiers = modifiers_of(event);
	unsigned int rings =
		(strchr(modifiers, 'u') ? HWT_USER : 0) | (strchr(modifiers, 'k') ? HWT_KERNEL : 0);

	return hwt_rings_name(rings ?: HWT_USER | HWT_KERNEL);
}

/* The kernel counts these itself, so no hypervisor can hold them at zero. */
static bool is_software(const char *event)
{
	const char *modifiers = modifiers_of(event);
	char name[EVENT_MAX];

	snprintf(name, sizeof(name), "%.*s", (int)(modifiers - event) - !!*modifiers, event);
	return hwt_word_in(name, SOFTWARE_EVENTS) || strncmp(name, "software/", 9) == 0 ||
	       (strchr(name, ':') && !strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ./"));
}

static void set_status(struct json_object *count, enum hwt_status status, const char *cause)
{
	hwt_json_put_string(count, "status", hwt_status_name(status));
	hwt_json_put_string(count, "cause", cause);
}

static void put_missing(struct hwt_import *import, struct json_object *count, const struct row *row)
{
	bool unsupported = strcasestr(row->value, "supported");
	const char *cause = unsupported ? "unsupported-event" : "not-scheduled";
	char *message hwt_auto_free = hwt_format("perf reported %s as %s", row->event, row->value);

	set_status(count, HWT_MISSING, cause);
	if (!import->results || !import->last_ns)
		hwt_import_add_finding(
			import, "warning", cause, message,
			"count it with hwtally stat on that machine, which says why");
}

/* Gives whether the value is above zero, or a negative errno. */
static int put_value(const struct hwt_import *import, struct json_object *count,
		     const struct row *row)
{
	bool in_ms = hwt_word_in(row->unit, "msec"), has_unit = *row->unit;
	uint64_t whole;
	double real;

	if ((!has_unit || hwt_word_in(row->unit, "ns")) && hwt_import_whole(row->value, &whole)) {
		hwt_json_put_u64(count, "value", whole);
		return whole > 0;
	}
	/* An exponent means that a spreadsheet has dropped digits. */
	if (!hwt_import_real(import, row->value, &real) || real < 0 ||
	    (!in_ms && strpbrk(row->value, "eE")))
		return refuse(import, "a count with all its digits", row->value);
	hwt_json_put_double(count, "value", in_ms ? round(real * 1e6) : real);
	if (!in_ms)
		hwt_json_put_double(count, "scale", 1e-6);
	return real > 0;
}

static int put_counted(struct hwt_import *import, struct json_object *count, const struct row *row)
{
	int positive = put_value(import, count, row);
	double percent = 100;
	uint64_t run_ns = 0;

	if (positive < 0)
		return positive;
	if (*row->run_ns && !hwt_import_whole(row->run_ns, &run_ns))
		return refuse(import, "a whole number of nanoseconds", row->run_ns);
	if (*row->run_percent &&
	    (!hwt_import_real(import, row->run_percent, &percent) || percent < 0 || percent > 101))
		return refuse(import, "a percentage", row->run_percent);
	hwt_json_put_u64(count, "running_ns", run_ns);
	hwt_json_put_u64(count, "enabled_ns",
			 (uint64_t)fmin((double)run_ns * 100 / fmax(percent, 0.005), 0x1p63));
	if (!positive && !is_software(row->event)) {
		set_status(count, HWT_SUSPECT, "zero-unproven");
		hwt_import_add_finding(
			import, "warning", "zero-unproven",
			"perf does not check whether an event that stayed 0 can advance",
			"count it with hwtally stat on that machine, which does");
	} else {
		set_status(count, percent < 100 ? HWT_SCALED : HWT_COUNTED,
			   percent < 100 ? "multiplexed" : NULL);
	}
	return 0;
}

/* Our own -x and -j end a line with any doubt, as in "estimated" or "K/sec (suspect: CAUSE)". */
static const char *find_doubt(const char *unit)
{
	const char *doubt = strrchr(unit, '(') ? strrchr(unit, '(') + 1 : unit;
	char word[16];

	snprintf(word, sizeof(word), "%.*s", (int)strcspn(doubt, ":)"), doubt);
	return hwt_word_in(word, "scaled estimated suspect missing warning") ? doubt : NULL;
}

static void take_doubt(struct hwt_import *import, struct json_object *to, const char *unit)
{
	char word[16] = "", cause[64] = "";

	if (!find_doubt(unit) ||
	    sscanf(find_doubt(unit), "%15[a-z]: %63[a-z0-9-]", word, cause) < 1)
		return;
	if (strcmp(word, "warning") == 0) {
		hwt_import_add_finding(import, word, cause,
				       "these counts were saved with a warning",
				       "`hwtally doctor --causes` says what it means");
		return;
	}
	hwt_json_put_string(to, "status", word);
	hwt_json_put_string(to, "cause", *cause ? cause : NULL);
	if (strcmp(word, "estimated") != 0)
		return;
	hwt_json_put_string(to, "rings", "user");
	hwt_json_put_string(import->root, "backend", "estimate");
}

static int add_count(struct hwt_import *import, const struct row *row)
{
	int err;
	struct json_object *count = add_to(import, "counts", row, &err);

	if (err)
		return err;
	hwt_json_put_string(count, "event", row->event);
	hwt_json_put_string(count, "rings", rings_of(row->event));
	if (*row->unit)
		hwt_json_put_string(count, "unit",
				    hwt_word_in(row->unit, "msec ns") ? "ns" : row->unit);
	if (*row->value == '<')
		put_missing(import, count, row);
	else
		err = put_counted(import, count, row);
	take_doubt(import, count, row->metric_unit);
	return err;
}

/* perf does not name a metric's inputs, so it takes the status of the count that it stands by. */
static int add_metric(struct hwt_import *import, const struct row *row)
{
	struct json_object *counts = json_object_object_get(import->root, "counts"), *metric;
	struct json_object *count =
		json_object_array_get_idx(counts, json_object_array_length(counts) - 1);
	const char *doubt = find_doubt(row->metric_unit);
	char *name hwt_auto_free = NULL;
	double value;
	int err;

	if (!count || !*row->metric_unit || strstr(row->metric_unit, "/sec") ||
	    strcmp(row->metric_unit, "(null)") == 0 || is_real(import, row->metric_unit) ||
	    !hwt_import_real(import, row->metric, &value))
		return 0;
	metric = add_to(import, "metrics", row, &err);
	if (err)
		return err;
	/* A further metric of ours has a name with no blank, and perf's have only a description. */
	name = strndup(row->metric_unit,
		       doubt ? (size_t)HWT_MAX(doubt - row->metric_unit - 2, 0) : EVENT_MAX);
	if (name && (*row->event || strchr(name, ' '))) {
		char *unit hwt_auto_free = name;

		name = hwt_format("%s: %s", hwt_json_string(count, "event"), unit);
	}
	hwt_json_put_string(metric, "name", name);
	hwt_json_put_double(metric, "value", value);
	hwt_json_put_string(metric, "status", hwt_json_string(count, "status"));
	hwt_json_put_string(metric, "cause", hwt_json_string(count, "cause"));
	take_doubt(import, metric, row->metric_unit);
	return 0;
}

static int add_row(struct hwt_import *import, const struct row *row)
{
	double seconds = 0;
	int err;

	/* The summary repeats what the intervals hold. */
	if (hwt_word_in(row->time, "summary"))
		return 1;
	if (!*row->time && import->root && import->last_ns) {
		hwt_import_add_finding(import, "note", "lines-skipped",
				       "the rows without a time that follow are taken for perf's "
				       "summary and left out",
				       "if they are another run, give them a file of their own");
		return 1;
	}
	/* perf has the elapsed time in the first place only, and a placeholder in the others. */
	if (*row->place && *row->value == '<' && hwt_word_in(row->event, "duration_time"))
		return 1;
	if (*row->time &&
	    (!hwt_import_real(import, row->time, &seconds) || seconds <= 0 || seconds > 1e9))
		return refuse(import, "a time in seconds", row->time);
	import->from_perf = true;
	err = hwt_import_enter(import, (uint64_t)llround(seconds * HWT_NS_PER_SECOND));
	if (!err && *row->event)
		err = add_count(import, row);
	return err ?: add_metric(import, row) ?: 1;
}

static const char *field(const struct hwt_record *record, size_t index)
{
	return index < record->count ? record->fields[index] : "";
}

/* perf does not quote, so a name that holds the separator has been cut into several fields. */
static char *join(char *text, const struct hwt_record *record, size_t first, size_t end)
{
	size_t used = 0;

	*text = '\0';
	for (size_t i = first; i < end && used < EVENT_MAX; i++)
		used += (size_t)snprintf(text + used, EVENT_MAX - used, "%.*s%s", i > first,
					 &record->separator, record->fields[i]);
	return text;
}

/* Gives the line from the field `first` on. */
static char *join_rest(char *text, const struct hwt_record *record, const char *first)
{
	size_t at = 0;

	while (at < record->count && record->fields[at] != first)
		at++;
	return hwt_trim(join(text, record, at, record->count));
}

/* Returns the index after the last field of the event that starts at `first`. */
static size_t end_of_event(const struct hwt_record *record, size_t first)
{
	bool slashed = false;

	do {
		for (const char *at = record->fields[first]; (at = strchr(at, '/')); at++)
			slashed = !slashed;
	} while (++first < record->count && slashed);
	/* Between colons, the words of "cycles:u" and "sched:sched_switch" are no cgroups. */
	while (record->separator == ':' && isalpha((unsigned char)*field(record, first)))
		first++;
	return first;
}

static bool is_deviation(const char *text)
{
	return *text && text[strlen(text) - 1] == '%';
}

/* Reads what follows the event. Returns false if that is not as perf writes it. */
static bool take_tail(const struct hwt_import *import, const struct hwt_record *record, size_t at,
		      struct row *row)
{
	if (!is_deviation(field(record, at)) && !is_real(import, field(record, at)))
		row->cgroup = field(record, at++);
	at += is_deviation(field(record, at));
	row->run_ns = field(record, at);
	row->run_percent = field(record, at + 1);
	row->metric = field(record, at + 2);
	row->metric_unit = field(record, at + 3);
	return is_real(import, row->run_ns) && is_real(import, row->run_percent);
}

/* Reads the `count` fields before the value. `place` has room for EVENT_MAX bytes. */
static void take_head(const struct hwt_import *import, const struct hwt_record *record,
		      size_t count, struct row *row, char *place)
{
	const char *first = field(record, 0);
	size_t at = count && (hwt_word_in(first, "summary") ||
			      (is_real(import, first) && strpbrk(first, ".,")));

	row->time = at ? first : "";
	if (count > at + 1 && is_real(import, field(record, count - 1)))
		count--;
	row->place = join(place, record, at, count);
}

/* A further metric has a line with nothing but its place, and the metric at the end. */
static int add_further_metric(struct hwt_import *import, const struct hwt_record *record)
{
	struct row row = { .value = "", .event = "", .cgroup = "" };
	size_t head = 0, end = record->count;
	char place[EVENT_MAX];

	while (head < end && *record->fields[head])
		head++;
	while (end > head && !*record->fields[end - 1])
		end--;
	if (!import->root || end < head + 4 || *record->fields[end - 3] ||
	    !is_real(import, record->fields[end - 2]))
		return 0;
	take_head(import, record, head, &row, place);
	row.metric = record->fields[end - 2];
	row.metric_unit = record->fields[end - 1];
	return add_row(import, &row);
}

int hwt_import_perf_row(struct hwt_import *import, const struct hwt_record *record)
{
	char event[EVENT_MAX], place[EVENT_MAX], unit[EVENT_MAX];

	for (size_t at = 0; at + 2 < record->count; at++) {
		struct row row = { .value = record->fields[at],
				   .unit = record->fields[at + 1],
				   .cgroup = "" };
		const char *name = record->fields[at + 2];
		size_t end = end_of_event(record, at + 2);

		if (!is_value(import, row.value) || is_value(import, row.unit) || !*name ||
		    is_value(import, name) || !take_tail(import, record, end, &row))
			continue;
		row.event = join(event, record, at + 2, end);
		if (strchr(" :", record->separator))
			row.metric_unit = join_rest(unit, record, row.metric_unit);
		take_head(import, record, at, &row, place);
		return add_row(import, &row);
	}
	return add_further_metric(import, record);
}

/* json-c keeps a number as it was written. */
static const char *text_of(struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key)) ?: "";
}

int hwt_import_perf_object(struct hwt_import *import, struct json_object *object)
{
	static const char *const places[] = { "thread", "core", "die", "socket", "node" };
	char cpu[32];
	struct row row = {
		.time = text_of(object, "interval"),
		.place = "",
		.value = text_of(object, "counter-value"),
		.unit = text_of(object, "unit"),
		.event = text_of(object, "event"),
		.cgroup = text_of(object, "cgroup"),
		.run_ns = text_of(object, "event-runtime"),
		.run_percent = text_of(object, "pcnt-running"),
		.metric = text_of(object, "metric-value"),
		.metric_unit = text_of(object, "metric-unit"),
	};

	if (!*row.value && !*row.metric)
		return 0;
	if (*row.value && !*row.event)
		return refuse(import, "the count of a named event", row.value);
	for (size_t i = 0; i < HWT_ARRAY_SIZE(places) && !*row.place; i++)
		row.place = text_of(object, places[i]);
	snprintf(cpu, sizeof(cpu), "CPU%s", text_of(object, "cpu"));
	if (*text_of(object, "cpu"))
		row.place = cpu;
	import->has_comma = true;
	return add_row(import, &row);
}
