// SPDX-License-Identifier: MIT
/* The fields of a line of perf's -x or -j, and those that say when and where it was counted. */
#include <inttypes.h>
#include <string.h>

#include <json-c/json.h>

#include <hwtally/identity.h>

#include "commands/stat/perf_line.h"

#define LABEL_MAX 96

struct counted_cpu {
	struct hwt_place row; /* in the result's breakdown */
	char label[32];	      /* such as "S0-D0-C3" */
};

/* The key of each breakdown's label, and whether the number of its CPUs follows. */
static const struct breakdown {
	const char *key;
	bool sums_cpus;
} breakdowns[] = {
	[HWT_PER_TOTAL] = { NULL },	   [HWT_PER_CPU] = { "cpu" },
	[HWT_PER_CORE] = { "core", true }, [HWT_PER_SOCKET] = { "socket", true },
	[HWT_PER_BOX] = { "box", true },   [HWT_PER_THREAD] = { "thread" },
	[HWT_PER_PROCESS] = { "thread" },  [HWT_PER_CGROUP] = { NULL },
	[HWT_PER_DIE] = { "die", true },   [HWT_PER_NODE] = { "node", true },
};

static void put_json_string(FILE *file, const char *text)
{
	struct json_object *string = need(hwt_json_new_string(text));

	fputs(json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE), file);
	json_object_put(string);
}

void start_field(struct line *line, const char *key)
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

void put_text(struct line *line, const char *key, const char *text)
{
	char *shown hwt_auto_free = printable(text);

	start_field(line, key);
	if (line->json)
		put_json_string(line->file, shown);
	else
		fputs(shown, line->file);
}

void put_name(struct line *line, const char *key, const char *name)
{
	const char *separator = line->stat->perf.separator;
	char *copy hwt_auto_free = need(strdup(name));

	for (char *at = copy; separator && (at = strstr(at, separator)); at++)
		*at = '_';
	if (separator && *copy && strchr("=+-@\"", *copy))
		*copy = '_';
	put_text(line, key, copy);
}

void skip_fields(struct line *line, int count)
{
	while (!line->json && count--)
		start_field(line, NULL);
}

void end_line(struct line *line)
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
static int label_place(struct line *line, const struct hwt_place *place,
		       char label[static LABEL_MAX])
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
		snprintf(label, LABEL_MAX, "S%d-B%d", HWT_MAX(place->socket, 0),
			 HWT_MAX(place->box, 0));
	return count;
}

void start_line(struct line *line, const struct hwt_place *place, const struct hwt_task *task)
{
	const struct hwt_result *result = line->result;
	const struct breakdown *breakdown = &breakdowns[result->per];
	char label[LABEL_MAX];
	int cpus;

	if (result->interval)
		put_number(line, "interval", "%*" PRIu64 ".%09" PRIu64, line->json ? 1 : 6,
			   result->time_ns / HWT_NS_PER_SECOND,
			   result->time_ns % HWT_NS_PER_SECOND);
	else if (line->stat->intervals && !line->json && !line->stat->perf.no_csv_summary)
		put_number(line, NULL, "%16s", "summary");
	if (hwt_per_is_task(result->per)) {
		snprintf(label, sizeof(label), "%.64s-%" PRId64, task->comm ?: "(all)",
			 task->tid ?: task->pid);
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

void start_header(struct line *line, const struct hwt_task *task)
{
	const struct breakdown *breakdown = &breakdowns[line->result->per];

	if (line->result->interval)
		put_text(line, NULL, " time");
	if (breakdown->key)
		put_text(line, NULL, breakdown->key);
	if (breakdown->sums_cpus)
		put_text(line, NULL, "cpus");
	if (cgroup_of(line, task))
		put_text(line, NULL, "cgroup");
}

void put_cgroup(struct line *line, const struct hwt_task *task)
{
	if (cgroup_of(line, task))
		put_name(line, "cgroup", cgroup_of(line, task));
}
