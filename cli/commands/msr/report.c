// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdlib.h>

#include <hwtally/check.h>

#include "common/document.h"
#include "commands/msr/report.h"

static struct hwt_subject subject_for(const struct accesses *accesses, const struct hwt_msr_op *op)
{
	const struct hwt_core *core = hwt_core_of(accesses->registers, op->cpu);

	return (struct hwt_subject){ accesses->registers, core, accesses->catalog,
				     hwt_core_at(accesses->registers, core, op->address) };
}

static char *meaning_of(const struct hwt_subject *subject, const struct hwt_msr_op *op)
{
	return subject->reg && !op->error ? need(hwt_describe_value(subject, op->value)) : NULL;
}

static void as_json(struct output *out, const struct accesses *accesses)
{
	struct json_object *root = new_document();
	struct json_object *list =
		hwt_json_put_array(root, accesses->before ? "writes" : "registers");

	for (size_t i = 0; i < accesses->count; i++) {
		const struct hwt_msr_op *op = &accesses->ops[i];
		const struct hwt_subject subject = subject_for(accesses, op);
		struct json_object *item = hwt_json_put_object(list, NULL);
		char *meaning = meaning_of(&subject, op);

		hwt_json_put_int(item, "cpu", op->cpu);
		hwt_json_put_hex(item, "register", op->address);
		hwt_json_put_string(item, "name", subject.reg ? subject.reg->name : NULL);
		if (accesses->before)
			put_hex_or_null(item, "before", accesses->before[i].value,
					!accesses->before[i].error);
		put_hex_or_null(item, "value", op->value, !op->error);
		hwt_json_put_string(item, "meaning", meaning);
		free(meaning);
	}
	hwt_json_put_findings(root, &accesses->findings);
	output_json(out, root);
}

static void add_value(const struct output *out, struct table *table, const struct hwt_msr_op *op)
{
	if (op->error)
		table_text(table, out->format == FORMAT_CSV ? NULL : "-");
	else
		table_format(table, "0x%" PRIx64, op->value);
}

static void as_table(struct output *out, const struct accesses *accesses)
{
	struct column columns[7] = { { "cpu", COLUMN_RIGHT }, { "register" }, { "name" } };
	struct column *next = columns + 3;
	struct table *table;

	if (accesses->before)
		*next++ = (struct column){ "before", COLUMN_RIGHT };
	*next++ = (struct column){ "value", COLUMN_RIGHT };
	*next = (struct column){ "meaning", COLUMN_WRAP };
	table = table_new(out, columns);
	for (size_t i = 0; i < accesses->count; i++) {
		const struct hwt_msr_op *op = &accesses->ops[i];
		const struct hwt_subject subject = subject_for(accesses, op);
		char *meaning = meaning_of(&subject, op);

		table_row(table);
		table_format(table, "%d", op->cpu);
		table_format(table, "0x%" PRIx32, op->address);
		table_text(table, subject.reg ? subject.reg->name : NULL);
		if (accesses->before)
			add_value(out, table, &accesses->before[i]);
		add_value(out, table, op);
		table_text(table, meaning);
		free(meaning);
	}
	table_finish(table);
}

void report_accesses(struct output *out, const struct accesses *accesses)
{
	if (out->format == FORMAT_JSON) {
		as_json(out, accesses);
		return;
	}
	as_table(out, accesses);
	output_findings_after(out, &accesses->findings);
}
