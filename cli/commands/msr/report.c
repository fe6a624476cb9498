// SPDX-License-Identifier: MIT

#include <hwtally/check.h>

#include "commands/msr/report.h"

static void add_value(const struct output *out, struct table *table, const struct hwt_msr_op *op)
{
	if (op->error && out->format == FORMAT_TABLE)
		table_text(table, "-");
	else
		table_hex(table, op->value, !op->error);
}

void report_accesses(struct output *out, const struct accesses *accesses)
{
	const struct column columns[] = {
		{ "cpu", COLUMN_RIGHT },
		{ "register" },
		{ "name" },
		{ "before", accesses->before ? COLUMN_RIGHT : COLUMN_HIDDEN },
		{ "value", COLUMN_RIGHT },
		{ "meaning", COLUMN_WRAP },
		{ NULL },
	};
	struct table *table = table_new(out, accesses->before ? "writes" : "registers", columns);

	for (size_t i = 0; i < accesses->count; i++) {
		const struct hwt_msr_op *op = &accesses->ops[i];
		const struct hwt_core *core = hwt_core_of(accesses->registers, op->cpu);
		const struct hwt_subject subject = { accesses->registers, core, accesses->catalog,
						     hwt_core_at(accesses->registers, core,
								 op->address) };
		char *meaning hwt_auto_free =
			subject.reg && !op->error ? need(hwt_describe_value(&subject, op->value)) :
						    NULL;

		table_row(table);
		table_index(table, op->cpu);
		table_hex(table, op->address, true);
		table_text(table, subject.reg ? subject.reg->name : NULL);
		add_value(out, table, accesses->before ? &accesses->before[i] : op);
		add_value(out, table, op);
		table_text(table, meaning);
	}
	table_finish(table);
	output_finish(out, &accesses->findings);
}
