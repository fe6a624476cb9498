// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <string.h>

#include "common/cli.h"
#include "commands/explain/trace.h"

/* One line's read, on all the CPUs where it gives the same. */
struct row {
	const struct read *read;
	struct hwt_cpuset cpus;
};

/* CSV is one table, so there the findings are rows too. */
static const struct column field_csv[] = {
	{ "kind" }, { "name" }, { "bits" }, { "value" }, { "text" }, { "fix" }, { NULL },
};
static const struct column read_columns[][7] = {
	[FORMAT_TABLE] = { { "read" },
			   { "line", COLUMN_RIGHT },
			   { "cpus" },
			   { "gives", COLUMN_WRAP } },
	[FORMAT_CSV] = { { "kind" }, { "name" }, { "line" }, { "cpus" }, { "text" }, { "fix" } },
	[FORMAT_JSON] = { { "line" }, { "cpus" }, { "register" }, { "name" }, { "gives" } },
};

static void finish_table(struct output *out, struct table *table,
			 const struct hwt_findings *findings)
{
	for (size_t i = 0; out->format == FORMAT_CSV && i < findings->count; i++) {
		const struct hwt_finding *finding = findings->items[i];

		table_add(table, hwt_severity_name(finding->severity), finding->cause, NULL, NULL,
			  finding->message, finding->fix);
	}
	table_finish(table);
	if (out->format == FORMAT_JSON)
		output_finish(out, findings);
	if (out->format != FORMAT_TABLE)
		return;
	output_text(out, STYLE_PLAIN, "\n");
	output_findings(out, findings);
	if (!hwt_findings_have(findings, HWT_WARNING))
		output_text(out, STYLE_GOOD, "%sNo mistakes found.\n", findings->count ? "\n" : "");
}

static const char *field_bits(char buffer[static 16], const struct hwt_field *field)
{
	snprintf(buffer, 16, field->width > 1 ? "%u:%u" : "%u", field->low + field->width - 1,
		 field->low);
	return buffer;
}

static void value_as_json(struct output *out, const struct hwt_subject *subject, uint64_t value,
			  const char *meaning, const struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;
	struct json_object *root = output_document(out), *fields;
	const char *names = reg->role == HWT_ROLE_SELECTOR ? hwt_event_names(subject, value) : NULL;
	struct hwt_field field;
	char bits[16];

	hwt_json_put_hex(root, "register", reg->address);
	hwt_json_put_string(root, "name", reg->name);
	hwt_json_put_hex(root, "value", value);
	hwt_json_put_string(root, "meaning", meaning);
	hwt_json_put_string(root, "event", names);
	fields = hwt_json_put_array(root, "fields");
	for (size_t i = 0; hwt_register_field(reg, value, i, &field); i++) {
		struct json_object *item = hwt_json_put_object(fields, NULL);

		hwt_json_put_string(item, "name", field.name);
		hwt_json_put_string(item, "bits", field_bits(bits, &field));
		hwt_json_put_hex(item, "value", field.value);
		hwt_json_put_string(item, "meaning", field.meaning);
		hwt_json_put_bool(item, "present", field.present);
	}
	output_finish(out, findings);
}

static void value_as_table(struct output *out, const struct hwt_register *reg, uint64_t value,
			   const char *meaning, const struct hwt_findings *findings)
{
	static const struct column columns[] = {
		{ "field" }, { "bits", COLUMN_RIGHT }, { "value", COLUMN_RIGHT }, { "meaning" },
		{ NULL },
	};
	struct table *table = table_new(out, NULL, out->format == FORMAT_CSV ? field_csv : columns);
	struct hwt_field field;
	char bits[16];

	if (out->format == FORMAT_TABLE) {
		output_text(out, STYLE_BOLD, "%s (%#x) = 0x%" PRIx64 "\n", reg->name, reg->address,
			    value);
		output_text(out, STYLE_PLAIN, "  %s\n\n", meaning);
	} else {
		table_add(table, "register", reg->name, NULL);
		table_hex(table, value, true);
		table_text(table, meaning);
	}
	for (size_t i = 0; hwt_register_field(reg, value, i, &field); i++) {
		table_row(table);
		if (out->format == FORMAT_CSV)
			table_text(table, "field");
		table_text(table, field.name);
		table_style(table, field.value ? STYLE_BOLD : STYLE_DIM);
		table_text(table, field_bits(bits, &field));
		table_format(table, field.width > 1 ? "0x%" PRIx64 : "%" PRIu64, field.value);
		table_format(table, "%s%s", field.meaning,
			     field.present ? "" : " (not on this CPU)");
		if (!field.present)
			table_style(table, STYLE_BAD);
	}
	finish_table(out, table, findings);
}

int report_value(struct output *out, const struct hwt_subject *subject, uint64_t value,
		 const struct hwt_findings *findings)
{
	char *meaning hwt_auto_free = need(hwt_describe_value(subject, value));

	if (out->format == FORMAT_JSON)
		value_as_json(out, subject, value, meaning, findings);
	else
		value_as_table(out, subject->reg, value, meaning, findings);
	return status_of_findings(findings);
}

static bool same_read(const struct read *a, const struct read *b)
{
	return a->line == b->line && a->reg->address == b->reg->address &&
	       strcmp(a->says, b->says) == 0;
}

static size_t gather_rows(const struct trace *trace, struct row **rows)
{
	size_t count = 0;

	*rows = NULL;
	hwt_for_each_struct(read, trace->reads, trace->read_count) {
		size_t found = count;

		while (found > 0 && !same_read((*rows)[found - 1].read, read))
			found--;
		if (!found)
			append_item(*rows, count, (struct row){ read });
		hwt_cpuset_add(&(*rows)[(found ? found : count) - 1].cpus, read->cpu);
	}
	return count;
}

int report_script(struct output *out, const struct trace *trace)
{
	struct row *rows hwt_auto_free = NULL;
	size_t count = gather_rows(trace, &rows);
	struct table *table = table_new(out, "reads", read_columns[out->format]);

	if (!count && out->format == FORMAT_TABLE) {
		output_text(out, STYLE_PLAIN, "The script reads no counter register.\n");
		table_hide_headings(table);
	}
	hwt_for_each_struct(row, rows, count) {
		table_row(table);
		if (out->format == FORMAT_CSV)
			table_text(table, "read");
		if (out->format != FORMAT_JSON)
			table_text(table, row->read->reg->name);
		table_index(table, row->read->line);
		table_cpus(table, &row->cpus);
		if (out->format == FORMAT_JSON) {
			table_hex(table, row->read->reg->address, true);
			table_text(table, row->read->reg->name);
		}
		table_text(table, row->read->says);
	}
	finish_table(out, table, &trace->findings);
	return status_of_findings(&trace->findings);
}
