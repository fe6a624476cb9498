// SPDX-License-Identifier: MIT
/*
 * A result in the columns of perf's -x or the keys of its -j, as Linux 6.1 has them. Neither has a
 * place for a status, so a doubt is written after the metric's unit, which comes last.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include <json-c/json.h>

#include <hwtally/doctor.h>
#include <hwtally/identity.h>

#include "commands/stat/stat.h"
#include "output/rates.h"

#define LABEL_MAX 96

/* Warnings that a row shows in its own way, or that are about a metric. */
#define SHOWN_OTHERWISE "missed-tick multiplexed division-by-zero out-of-range llc-senses"

struct counted_cpu {
	struct hwt_place row; /* in the result's breakdown */
	char label[32];	      /* such as "S0-D0-C3" */
};

struct line {
	struct stat_run *stat;
	const struct hwt_result *result;
	const struct hwt_finding *doubt; /* about all of the counts; or NULL */
	FILE *file;
	bool json;
	bool begun; /* it has a field */
};

/* The key of each breakdown's label, and whether the number of its CPUs follows. */
static const struct breakdown {
	const char *key;
	bool sums_cpus;
} breakdowns[] = {
	[HWT_PER_TOTAL] = { NULL },	    [HWT_PER_CPU] = { "cpu" },
	[HWT_PER_CORE] = { "core", true },  [HWT_PER_SOCKET] = { "socket", true },
	[HWT_PER_BOX] = { "box", true },    [HWT_PER_THREAD] = { "thread" },
	[HWT_PER_PROCESS] = { "thread" },   [HWT_PER_CGROUP] = { NULL },
	[HWT_PER_DIE] = { "die", true },    [HWT_PER_NODE] = { "node", true },
};

static void put_json_string(FILE *file, const char *text)
{
	struct json_object *string = need(hwt_json_new_string(text));

	fputs(json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE), file);
	json_object_put(string);
}

static void start_field(struct line *line, const char *key)
{
	if (line->json) {
		fputs(line->begun ? ", " : "{", line->file);
		put_json_string(line->file, key);
		fputs(" : ", line->file);
	} else if (line->begun) {
		fputs(line->stat->perf.separator, line->file);
	}
	line->begun = true;
}

/* A number. In JSON it has no quotes. */
#define put_number(line, key, ...) (start_field(line, key), fprintf((line)->file, __VA_ARGS__))

static void put_text(struct line *line, const char *key, const char *text)
{
	char *shown hwt_auto_free = printable(text);

	start_field(line, key);
	if (line->json)
		put_json_string(line->file, shown);
	else
		fputs(shown, line->file);
}

/* Whoever names a thread or a cgroup must not shift the columns, or start a spreadsheet's formula. */
static void put_name(struct line *line, const char *key, const char *name)
{
	const char *separator = line->stat->perf.separator;
	char *copy hwt_auto_free = need(strdup(name));

	for (char *at = copy; separator && (at = strstr(at, separator)); at++)
		*at = '_';
	if (separator && *copy && strchr("=+-@\"", *copy))
		*copy = '_';
	put_text(line, key, copy);
}

/* JSON leaves out what does not apply, and columns keep its place. */
static void skip_fields(struct line *line, int count)
{
	while (!line->json && count--)
		start_field(line, NULL);
}

static void end_line(struct line *line)
{
	fputs(line->json ? "}\n" : "\n", line->file);
	line->begun = false;
}

static void label_cpu(char label[static 32], struct hwt_machine *machine, int cpu, enum hwt_per per)
{
	struct hwt_place die = hwt_place_of_cpu(machine, cpu, HWT_PER_DIE);
	struct hwt_place row = hwt_place_of_cpu(machine, cpu, per);

	if (per == HWT_PER_CORE)
		snprintf(label, 32, "S%d-D%d-C%d", die.socket, die.box, row.core);
	else if (per == HWT_PER_DIE)
		snprintf(label, 32, "S%d-D%d", die.socket, die.box);
	else if (per == HWT_PER_NODE)
		snprintf(label, 32, "N%d", row.box);
	else
		snprintf(label, 32, per == HWT_PER_CPU ? "CPU%d" : "S%d",
			 per == HWT_PER_CPU ? cpu : die.socket);
}

static void list_counted_cpus(struct stat_run *stat, enum hwt_per per)
{
	struct hwt_machine *machine = stat->measure.options.machine;
	struct hwt_cpuset cpus;

	if (hwt_machine_parse_cpus(machine, stat->measure.options.cpus ?: "all", &cpus))
		return;
	hwt_for_each_cpu(cpu, &cpus) {
		struct counted_cpu counted = { hwt_place_of_cpu(machine, cpu, per) };

		counted.row.socket = hwt_place_of_cpu(machine, cpu, HWT_PER_SOCKET).socket;
		label_cpu(counted.label, machine, cpu, per);
		append_item(stat->cpus, stat->cpu_count, counted);
	}
}

/* An uncore count covers its whole socket, and a missing one may have no place at all. */
static bool covers(const struct hwt_place *place, const struct hwt_place *row)
{
	return (place->cpu < 0 || place->cpu == row->cpu) &&
	       (place->core < 0 || place->core == row->core) &&
	       (place->socket < 0 || place->socket == row->socket) &&
	       (place->box < 0 || place->box == row->box);
}

/* As in perf, a place has the label of its first CPU. Returns how many CPUs it has. */
static int label_place(struct line *line, const struct hwt_place *place, char label[static LABEL_MAX])
{
	struct stat_run *stat = line->stat;
	int count = 0;

	if (!stat->cpus)
		list_counted_cpus(stat, line->result->per);
	snprintf(label, LABEL_MAX, "CPU%d", place->cpu);
	hwt_for_each_struct(cpu, stat->cpus, stat->cpu_count)
		if (covers(place, &cpu->row) && !count++)
			snprintf(label, LABEL_MAX, "%s", cpu->label);
	if (line->result->per == HWT_PER_BOX)
		snprintf(label, LABEL_MAX, "S%d-B%d", HWT_MAX(place->socket, 0), HWT_MAX(place->box, 0));
	return count;
}

/* The fields before the value: the time, and the place or the task. */
static void start_line(struct line *line, const struct hwt_place *place, const struct hwt_task *task)
{
	const struct hwt_result *result = line->result;
	const struct breakdown *breakdown = &breakdowns[result->per];
	char label[LABEL_MAX];
	int cpus;

	if (result->interval)
		put_number(line, "interval", "%*" PRIu64 ".%09" PRIu64, line->json ? 1 : 6,
			   result->time_ns / HWT_NS_PER_SECOND, result->time_ns % HWT_NS_PER_SECOND);
	else if (line->stat->intervals && !line->json && !line->stat->perf.no_csv_summary)
		put_number(line, NULL, "%16s", "summary");
	if (hwt_per_is_task(result->per)) {
		snprintf(label, sizeof(label), "%.64s-%" PRId64, task->comm ?: "", task->tid ?: task->pid);
		put_name(line, breakdown->key, label);
	} else if (breakdown->key) {
		cpus = label_place(line, place, label);
		put_text(line, breakdown->key,
			 label + (line->json && result->per == HWT_PER_CPU ? strlen("CPU") : 0));
		if (breakdown->sums_cpus)
			put_number(line, "aggregate-number", "%d", cpus);
	}
}

static const char *cgroup_of(const struct line *line, const struct hwt_task *task)
{
	const struct hwt_measurement_options *asked = &line->stat->measure.options;

	return task->cgroup ?: asked->cgroups ?: asked->units;
}

/* "CPUs utilized (suspect: not-advancing)". The words in brackets alone have none around them. */
static void put_unit(struct line *line, const char *unit, enum hwt_status status, const char *cause)
{
	char *words hwt_auto_free = NULL, *text hwt_auto_free = NULL;

	if (status > HWT_SCALED && !(status == HWT_MISSING && !*unit && is_unsupported(cause)))
		append(&words, "%s%s%s", hwt_status_name(status), cause ? ": " : "", cause ?: "");
	else if (line->doubt && status != HWT_MISSING)
		append(&words, "warning: %s", line->doubt->cause);
	if (words && *unit)
		append(&text, "%s (%s)", unit, words);
	put_name(line, "metric-unit", text ?: words ?: unit);
}

static void put_value(struct line *line, const struct hwt_count *count)
{
	bool clock = is_clock(count), no_time = !line->result->elapsed_ns;
	char text[64];

	if (count->status == HWT_MISSING || no_time)
		strcpy(text, is_unsupported(count->cause) ? "<not supported>" : "<not counted>");
	else if (clock || count->scale != 1)
		snprintf(text, sizeof(text), line->json ? "%f" : "%.2f",
			 (double)count->value * (clock ? 1e-6 : count->scale));
	else
		snprintf(text, sizeof(text), "%" PRIu64 "%s", count->value, line->json ? ".000000" : "");
	put_text(line, "counter-value", text);
	put_text(line, "unit", clock ? "msec" : count->unit ?: "");
}

/* Like perf, it adds ":u" where the kernel has let it count no more than that. */
static void put_event(struct line *line, const struct hwt_count *count)
{
	bool narrowed = count->rings == HWT_USER && count->id && strstr(count->id, ":uk") &&
			count->status != HWT_ESTIMATED;
	bool slashed = count->event[strlen(count->event) - 1] == '/';
	char *name hwt_auto_free = need(
		hwt_format("%s%s", count->event, !narrowed ? "" : slashed ? "u" : ":u"));

	put_text(line, "event", name);
	if (cgroup_of(line, &count->task))
		put_name(line, "cgroup", cgroup_of(line, &count->task));
}

/* perf's "variance" is the standard error of the mean, as a percentage of the mean. */
static void put_times(struct line *line, const struct hwt_count *count)
{
	const struct hwt_runs *runs = &count->runs;
	double mean = count->status == HWT_MISSING ? 0 : hwt_runs_mean(runs);

	if (line->stat->measure.options.repeats > 1)
		put_number(line, "variance", line->json ? "%.2f" : "%.2f%%",
			   mean > 0 ? 100 * hwt_runs_deviation(runs) / sqrt((double)runs->count) / mean : 0);
	put_number(line, "event-runtime", "%" PRIu64, count->running_ns);
	/* Rounded down, so that a scaled count never shows 100. */
	put_number(line, "pcnt-running", "%.2f",
		   count->running_ns < count->enabled_ns ?
			   floor(1e4 * (double)count->running_ns / (double)count->enabled_ns) / 100 :
			   100);
}

static void put_count(struct line *line, const struct hwt_figures *row, const struct hwt_count *count)
{
	struct rate rate = find_rate(line->result, row, count);
	bool has_rate = rate.name && rate.status < HWT_SUSPECT;

	start_line(line, &count->place, &count->task);
	put_value(line, count);
	put_event(line, count);
	put_times(line, count);
	if (has_rate || line->json)
		put_number(line, "metric-value", "%.*f", line->json ? 6 : rate.decimals,
			   has_rate ? rate.value : 0);
	else
		skip_fields(line, 1);
	put_unit(line, has_rate ? rate.name : "", count->status, count->cause);
	end_line(line);
}

/* perf lists CPUs and threads event by event, and the other breakdowns place by place. */
static void put_counts(struct line *line)
{
	const struct hwt_figures *figures = &line->result->figures;
	bool by_event = line->result->per == HWT_PER_CPU || hwt_per_is_task(line->result->per);
	struct hwt_figures row;
	size_t longest = 1;

	for (size_t turn = 0; turn < longest; turn++) {
		for (size_t first = 0; first < figures->count_count; first += row.count_count) {
			row = hwt_figures_row(figures, first);
			longest = by_event ? HWT_MAX(longest, row.count_count) : 1;
			for (size_t i = 0; i < row.count_count; i++)
				if (!by_event || i == turn)
					put_count(line, &row, row.counts[i]);
		}
	}
}

/* This is perf's line for a further metric, in which the count's fields are empty. */
static void put_metric(struct line *line, const struct hwt_metric *metric)
{
	start_line(line, &metric->place, &metric->task);
	skip_fields(line, 3);
	if (cgroup_of(line, &metric->task))
		put_name(line, "cgroup", cgroup_of(line, &metric->task));
	skip_fields(line, 2 + (line->stat->measure.options.repeats > 1));
	if (metric->status == HWT_MISSING)
		put_number(line, "metric-value", "%s", line->json ? "null" : "");
	else
		put_number(line, "metric-value", "%f", metric->value);
	put_unit(line, metric->name, metric->status, metric->cause);
	end_line(line);
}

static void put_metric_cell(struct line *line, const char *name, const struct hwt_metric *metric)
{
	char *text hwt_auto_free = NULL;

	if (!metric || metric->status == HWT_MISSING)
		append(&text, "<not %s>", metric && is_unsupported(metric->cause) ? "supported" : "counted");
	else if (metric->status > HWT_SCALED)
		append(&text, "%f (%s)", metric->value, hwt_status_name(metric->status));
	else if (line->doubt)
		append(&text, "%f (warning: %s)", metric->value, line->doubt->cause);
	else
		append(&text, "%f", metric->value);
	put_text(line, name, text);
}

static const struct hwt_metric *find_metric(struct hwt_metric *const *metrics, size_t count,
					    const char *name)
{
	hwt_for_each(metric, metrics, count)
		if (strcmp(metric->name, name) == 0)
			return metric;
	return NULL;
}

static void put_metric_header(struct line *line, const struct hwt_figures *columns)
{
	const struct breakdown *breakdown = &breakdowns[line->result->per];

	if (line->result->interval)
		put_text(line, NULL, " time");
	if (breakdown->key)
		put_text(line, NULL, breakdown->key);
	if (breakdown->sums_cpus)
		put_text(line, NULL, "cpus");
	if (cgroup_of(line, &columns->metrics[0]->task))
		put_text(line, NULL, "cgroup");
	hwt_for_each(metric, columns->metrics, columns->metric_count)
		put_name(line, NULL, metric->name);
	end_line(line);
}

/* --metric-only: a line for each place, with a column for each metric. */
static void put_metric_table(struct line *line, const struct hwt_figures *all)
{
	struct hwt_figures columns = { 0 };

	hwt_for_each(metric, all->metrics, all->metric_count)
		if (!find_metric(columns.metrics, columns.metric_count, metric->name))
			append_item(columns.metrics, columns.metric_count, metric);
	if (columns.metric_count && !line->json && !line->stat->report.out.started)
		put_metric_header(line, &columns);
	for (size_t first = 0, end = 0; first < all->metric_count; first = end) {
		const struct hwt_metric *head = all->metrics[first];

		while (end < all->metric_count && hwt_same_row(head, all->metrics[end]))
			end++;
		start_line(line, &head->place, &head->task);
		if (cgroup_of(line, &head->task))
			put_name(line, "cgroup", cgroup_of(line, &head->task));
		hwt_for_each(column, columns.metrics, columns.metric_count)
			put_metric_cell(line, column->name,
					find_metric(all->metrics + first, end - first, column->name));
		end_line(line);
	}
	free(columns.metrics);
}

/* A warning about permission says that only user mode is counted, which ":u" shows. */
static bool is_about_permission(const char *word)
{
	const struct hwt_cause *cause;

	for (size_t i = 0; (cause = hwt_cause(i)); i++)
		if (strcmp(cause->word, word) == 0)
			return strncmp(cause->topic, "Permission", strlen("Permission")) == 0;
	return false;
}

static bool has_cause(const struct hwt_figures *figures, const char *cause)
{
	hwt_for_each(count, figures->counts, figures->count_count)
		if (hwt_same(count->cause, cause))
			return true;
	hwt_for_each(metric, figures->metrics, figures->metric_count)
		if (hwt_same(metric->cause, cause))
			return true;
	return false;
}

/* The first warning that no row would show, such as that children are still running. */
static const struct hwt_finding *find_doubt(const struct hwt_result *result)
{
	hwt_for_each(finding, result->findings.items, result->findings.count)
		if (finding->severity != HWT_NOTE && !hwt_word_in(finding->cause, SHOWN_OTHERWISE) &&
		    !is_unsupported(finding->cause) && !is_about_permission(finding->cause) &&
		    !has_cause(&result->figures, finding->cause) &&
		    (finding->severity == HWT_WARNING || hwt_word_in(finding->cause, "run-failed step-failed")))
			return finding;
	return NULL;
}

void print_as_perf(struct stat_run *stat, const struct hwt_result *result)
{
	struct line line = { stat, result, find_doubt(result), stat->report.out.file, stat->perf.json };
	time_t now = time(NULL);
	char date[32];

	if (stat->report.path && !stat->report.out.started)
		fprintf(line.file, "# started on %s\n", ctime_r(&now, date));
	if (stat->perf.metric_only) {
		put_metric_table(&line, &result->figures);
		return;
	}
	put_counts(&line);
	/* The default metrics of other backends are the rates that the counts' lines have. */
	for (size_t i = 0; !stat->default_events && i < result->figures.metric_count; i++)
		put_metric(&line, result->figures.metrics[i]);
}
