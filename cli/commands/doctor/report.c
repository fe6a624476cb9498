// SPDX-License-Identifier: MIT
/* One machine's diagnosis, and the list of causes, in each format. */
#include <string.h>

#include "commands/doctor/doctor.h"

const char *const ring_keys[RINGS] = { "user", "kernel", "both" };

char *cell_text(const struct hwt_cell *cell)
{
	const char *name = hwt_outcome_name(cell->outcome);

	if (cell->outcome == HWT_PROBE_WRONG)
		return need(hwt_format("%s (x%.3g)", name,
				       (double)cell->count / (double)cell->expected));
	if (cell->outcome == HWT_PROBE_UNTRIED && cell->cause)
		return need(hwt_format("%s (%s)", name, cell->cause));
	return need(strdup(name));
}

char *cell_name(const struct hwt_probe_row *row, int ring)
{
	bool typed = !hwt_same(row->core_type, "core");

	return need(hwt_format("%s%s%s%s%s %s", typed ? row->core_type : "", typed ? " " : "",
			       row->event, row->counter ? "@" : "",
			       row->counter ? row->counter : "", ring_keys[ring]));
}

static void put_row(struct json_object *object, const struct hwt_probe_row *row)
{
	hwt_json_put_string(object, "backend", row->backend);
	hwt_json_put_string(object, "core_type", row->core_type);
	hwt_json_put_int(object, "cpu", row->cpu);
	hwt_json_put_string(object, "event", row->event);
	hwt_json_put_string(object, "counter", row->counter);
	for (int ring = 0; ring < RINGS; ring++) {
		struct json_object *member = hwt_json_put_object(object, ring_keys[ring]);
		const struct hwt_cell *cell = row->cells[ring];

		hwt_json_put_string(member, "outcome", hwt_outcome_name(cell->outcome));
		if (cell->cause)
			hwt_json_put_string(member, "cause", cell->cause);
		else
			hwt_json_put_u64(member, "count", cell->count);
		if (cell->expected)
			hwt_json_put_u64(member, "expected", cell->expected);
	}
}

void put_diagnosis(struct json_object *object, const struct hwt_diagnosis *diagnosis)
{
	struct json_object *answers = hwt_json_put_object(object, "answers");
	struct json_object *settings = hwt_json_put_object(object, "settings"), *grid, *groups;

	hwt_for_each(answer, diagnosis->answers, diagnosis->answer_count) {
		struct json_object *member = hwt_json_put_object(answers, answer->key), *causes;
		char *words hwt_auto_free = need(strdup(answer->causes ? answer->causes : "")),
			    *rest;

		hwt_json_put_string(member, "verdict", hwt_verdict_name(answer->verdict));
		causes = hwt_json_put_array(member, "causes");
		for (char *word = strtok_r(words, ", ", &rest); word;
		     word = strtok_r(NULL, ", ", &rest))
			hwt_json_put_string(causes, NULL, word);
		hwt_json_put_string(member, "detail", answer->detail);
	}
	hwt_for_each(setting, diagnosis->settings, diagnosis->setting_count)
		hwt_json_put_string(settings, setting->name, setting->value);
	grid = diagnosis->row_count ? hwt_json_put_array(object, "grid") : NULL;
	for (size_t i = 0; i < diagnosis->row_count; i++)
		put_row(hwt_json_put_object(grid, NULL), diagnosis->rows[i]);
	groups = diagnosis->group_count ? hwt_json_put_array(object, "groups") : NULL;
	hwt_for_each(group, diagnosis->groups, diagnosis->group_count) {
		struct json_object *member = hwt_json_put_object(groups, NULL);

		hwt_json_put_string(member, "group", group->name);
		hwt_json_put_string(member, "verdict", hwt_verdict_name(group->verdict));
		hwt_json_put_string(member, "cause", group->cause);
		hwt_json_put_string(member, "events", group->events);
	}
	hwt_json_put_findings(object, &diagnosis->findings);
}

static char *reasons(const struct hwt_answer *answer)
{
	return need(hwt_format("%s%s%s", answer->causes ? answer->causes : "",
			       answer->causes && answer->detail ? "; " : "",
			       answer->detail ? answer->detail : ""));
}

static const enum style styles[] = {
	[HWT_UNKNOWN] = STYLE_WARNING, [HWT_NO] = STYLE_BAD, [HWT_YES] = STYLE_GOOD
};

static void print_answers(struct output *out, const struct hwt_diagnosis *diagnosis)
{
	static const struct column columns[] = {
		{ "can I" }, { "answer" }, { "why", COLUMN_WRAP }, { NULL }
	};
	struct table *table = table_new(out, NULL, columns);

	table_hide_headings(table);
	hwt_for_each(answer, diagnosis->answers, diagnosis->answer_count) {
		char *why hwt_auto_free = reasons(answer);

		table_add(table, answer->question, hwt_verdict_name(answer->verdict));
		table_style(table, styles[answer->verdict]);
		table_text(table, why);
	}
	table_finish(table);
}

static enum style cell_style(const struct hwt_cell *cell)
{
	if (cell->outcome <= HWT_PROBE_ADVANCING)
		return STYLE_GOOD;
	if (cell->outcome == HWT_PROBE_BUSY)
		return STYLE_WARNING;
	return cell->outcome >= HWT_PROBE_FROZEN ? STYLE_BAD : STYLE_DIM;
}

static void print_grid(struct output *out, const struct hwt_diagnosis *diagnosis)
{
	static const struct column columns[] = {
		{ "backend" }, { "cpu", COLUMN_RIGHT },
		{ "counter" }, { "event" },
		{ "user" },    { "kernel" },
		{ "both" },    { NULL },
	};
	struct table *table = table_new(out, NULL, columns);

	hwt_for_each(row, diagnosis->rows, diagnosis->row_count) {
		table_add(table, row->backend);
		table_format(table, "%d", row->cpu);
		table_text(table, row->counter ? row->counter : "any");
		table_text(table, row->event);
		for (int ring = 0; ring < RINGS; ring++) {
			char *text hwt_auto_free = cell_text(row->cells[ring]);

			table_text(table, text);
			table_style(table, cell_style(row->cells[ring]));
		}
	}
	table_finish(table);
}

static void print_groups(struct output *out, const struct hwt_diagnosis *diagnosis)
{
	static const struct column columns[] = {
		{ "metric group" }, { "works" }, { "cause" }, { "events", COLUMN_WRAP }, { NULL }
	};
	struct table *table = table_new(out, NULL, columns);

	hwt_for_each(group, diagnosis->groups, diagnosis->group_count) {
		table_add(table, group->name, hwt_verdict_name(group->verdict));
		table_style(table, styles[group->verdict]);
		table_text(table, group->cause);
		table_text(table, group->events);
	}
	table_finish(table);
}

static void print_csv(struct output *out, const struct hwt_diagnosis *diagnosis)
{
	static const struct column columns[] = { { "kind" },	{ "name" }, { "result" },
						 { "message" }, { "fix" },  { "evidence" },
						 { NULL } };
	struct table *table = table_new(out, NULL, columns);

	hwt_for_each(answer, diagnosis->answers, diagnosis->answer_count) {
		char *why hwt_auto_free = reasons(answer);

		table_add(table, "answer", answer->key, hwt_verdict_name(answer->verdict), why);
	}
	for (size_t i = 0; i < diagnosis->row_count * RINGS; i++) {
		const struct hwt_probe_row *row = diagnosis->rows[i / RINGS];
		const struct hwt_cell *cell = row->cells[i % RINGS];
		char *name hwt_auto_free = cell_name(row, (int)(i % RINGS)),
			   *text hwt_auto_free = cell_text(cell);

		table_add(table, "probe", name, text, cell->cause);
	}
	hwt_for_each(group, diagnosis->groups, diagnosis->group_count)
		table_add(table, "group", group->name, hwt_verdict_name(group->verdict),
			  group->cause);
	hwt_for_each(finding, diagnosis->findings.items, diagnosis->findings.count)
		table_add(table, "finding", finding->cause, hwt_severity_name(finding->severity),
			  finding->message, finding->fix, finding->evidence);
	table_finish(table);
}

void report_diagnosis(struct output *out, const struct hwt_diagnosis *diagnosis)
{
	if (out->format == FORMAT_JSON) {
		put_diagnosis(output_document(out), diagnosis);
		output_finish(out, NULL);
	} else if (out->format == FORMAT_CSV) {
		print_csv(out, diagnosis);
	} else {
		print_answers(out, diagnosis);
		if (diagnosis->row_count) {
			output_text(out, STYLE_PLAIN, "\n");
			print_grid(out, diagnosis);
		}
		if (diagnosis->group_count) {
			output_text(out, STYLE_PLAIN, "\n");
			print_groups(out, diagnosis);
		}
		output_finish(out, &diagnosis->findings);
	}
}

void report_causes(struct output *out)
{
	static const struct column columns[] = { { "cause" },
						 { "topic", COLUMN_JSON },
						 { "meaning" },
						 { "remedy", COLUMN_WRAP },
						 { NULL } };
	struct table *table = table_new(out, "causes", columns);
	const struct hwt_cause *cause;

	for (size_t i = 0; (cause = hwt_cause(i)); i++)
		table_add(table, cause->word, cause->topic, cause->meaning, cause->remedy);
	table_finish(table);
	output_finish(out, NULL);
}
