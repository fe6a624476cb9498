// SPDX-License-Identifier: MIT
/* Several machines side by side, with their differences marked. */
#include <stdlib.h>
#include <string.h>

#include "common/document.h"
#include "commands/doctor/doctor.h"

/*
 * The comparison is an object of sections; a section maps an item to an array with a text for each
 * machine. A machine of which the item is not known has null.
 */
struct comparison {
	struct json_object *sections;
	size_t machines;
};

static void note(struct comparison *comparison, const char *section, const char *item,
		 size_t machine, const char *text)
{
	struct json_object *items = json_object_object_get(comparison->sections, section);
	struct json_object *values = json_object_object_get(items, item);

	if (!values) {
		values = hwt_json_put_array(items, item);
		for (size_t i = 0; i < comparison->machines; i++)
			hwt_json_put_string(values, NULL,
					    hwt_same(section, "finding") ? "none" : NULL);
	}
	if (text)
		json_object_array_put_idx(values, machine, need(json_object_new_string(text)));
}

static void note_machine(struct comparison *comparison, size_t machine,
			 const struct hwt_diagnosis *diagnosis)
{
	hwt_for_each(answer, diagnosis->answers, diagnosis->answer_count)
		note(comparison, "answer", answer->key, machine,
		     answer->verdict == HWT_UNKNOWN ? NULL : hwt_verdict_name(answer->verdict));
	hwt_for_each(setting, diagnosis->settings, diagnosis->setting_count)
		note(comparison, "setting", setting->name, machine, setting->value);
	for (size_t i = 0; i < diagnosis->row_count * RINGS; i++) {
		const struct hwt_probe_row *row = diagnosis->rows[i / RINGS];
		char *name hwt_auto_free = cell_name(row, (int)(i % RINGS));
		char *text hwt_auto_free = cell_text(row->cells[i % RINGS]);

		note(comparison, "probe", name, machine, text);
	}
	hwt_for_each(group, diagnosis->groups, diagnosis->group_count)
		note(comparison, "group", group->name, machine, hwt_verdict_name(group->verdict));
	/* Backwards, so that the gravest finding of a cause is the one that stays. */
	for (size_t i = diagnosis->findings.count; i--;) {
		const struct hwt_finding *finding = diagnosis->findings.items[i];

		note(comparison, "finding", finding->cause, machine,
		     hwt_severity_name(finding->severity));
	}
}

static const char *value_at(struct json_object *values, size_t machine)
{
	return json_object_get_string(json_object_array_get_idx(values, machine));
}

/* What is unknown differs from nothing. */
static bool differs(struct json_object *values)
{
	const char *first = NULL;

	for (size_t i = 0; i < json_object_array_length(values); i++) {
		const char *value = value_at(values, i);

		if (first && value && strcmp(first, value) != 0)
			return true;
		first = first ? first : value;
	}
	return false;
}

static void print_item(struct table *table, const char *section, const char *item,
		       struct json_object *values, bool csv)
{
	bool different = differs(values);

	/* A grid has scores of cells, and those that agree would bury the rest. */
	if (!different && !csv && hwt_same(section, "probe"))
		return;
	table_add(table, csv ? (different ? "yes" : "no") : (different ? "*" : ""), section, item);
	for (size_t i = 0; i < json_object_array_length(values); i++) {
		table_text(table, value_at(values, i) ? value_at(values, i) : "unknown");
		table_style(table, different ? STYLE_WARNING : STYLE_PLAIN);
	}
}

static void print_table(struct output *out, const struct comparison *comparison,
			const struct examined *examined)
{
	struct column *columns hwt_auto_free =
		need(calloc(comparison->machines + 4, sizeof(*columns)));
	bool csv = out->format == FORMAT_CSV;
	struct table *table;

	columns[0].heading = "differs";
	columns[1].heading = "kind";
	columns[2].heading = "name";
	for (size_t i = 0; i < comparison->machines; i++)
		columns[3 + i].heading = examined[i].file;
	table = table_new(out, NULL, columns);
	/* Headings are shown in capitals, which would change the names of the files. */
	table_hide_headings(table);
	if (!csv)
		table_row(table);
	for (size_t i = 0; !csv && columns[i].heading; i++) {
		table_text(table, i < 3 ? "" : columns[i].heading);
		table_style(table, STYLE_BOLD);
	}
	json_object_object_foreach(comparison->sections, section, items) {
		json_object_object_foreach(items, item, values)
			print_item(table, section, item, values, csv);
	}
	table_finish(table);
}

static void put_differences(struct json_object *array, const struct comparison *comparison)
{
	json_object_object_foreach(comparison->sections, section, items) {
		json_object_object_foreach(items, item, values) {
			struct json_object *object, *copy;

			if (!differs(values))
				continue;
			object = hwt_json_put_object(array, NULL);
			hwt_json_put_string(object, "kind", section);
			hwt_json_put_string(object, "name", item);
			copy = hwt_json_put_array(object, "values");
			for (size_t i = 0; i < comparison->machines; i++)
				hwt_json_put_string(copy, NULL, value_at(values, i));
		}
	}
}

static void print_json(struct output *out, const struct comparison *comparison,
		       const struct examined *examined, const struct hwt_findings *findings)
{
	struct json_object *root = output_document(out), *machines;

	machines = hwt_json_put_array(root, "machines");
	for (size_t i = 0; i < comparison->machines; i++) {
		struct json_object *machine = hwt_json_put_object(machines, NULL);

		hwt_json_put_string(machine, "file", examined[i].file);
		put_diagnosis(machine, examined[i].diagnosis);
	}
	put_differences(hwt_json_put_array(root, "differences"), comparison);
	output_finish(out, findings);
}

void report_side_by_side(struct output *out, const struct examined *examined, size_t count)
{
	static const char *const sections[] = { "answer", "setting", "probe", "group", "finding" };
	struct comparison comparison = { need(json_object_new_object()), count };
	struct hwt_findings findings hwt_auto_clear = { 0 };

	for (size_t i = 0; i < HWT_ARRAY_SIZE(sections); i++)
		need(hwt_json_put_object(comparison.sections, sections[i]));
	for (size_t i = 0; i < count; i++) {
		note_machine(&comparison, i, examined[i].diagnosis);
		add_findings_about(&findings, &examined[i].diagnosis->findings,
				   out->format == FORMAT_JSON ? HWT_NOTE : HWT_WARNING,
				   examined[i].file);
	}
	if (out->format == FORMAT_JSON)
		print_json(out, &comparison, examined, &findings);
	else
		print_table(out, &comparison, examined);
	if (out->format == FORMAT_TABLE) {
		output_text(out, STYLE_DIM,
			    "\n* marks a difference; probes that agree are left out.\n%s",
			    findings.count ? "\n" : "");
		output_findings(out, &findings);
	}
	json_object_put(comparison.sections);
}
