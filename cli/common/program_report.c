// SPDX-License-Identifier: MIT
/* How `program` and `restore` print their counters and writes. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "common/program_report.h"

/* An event's name must not end the comment that it stands in, in C or in the shell. */
static char *comment_text(const char *text)
{
	char *copy = need(strdup(text));

	for (char *c = copy; *c; c++)
		if (!isprint((unsigned char)*c) || *c == '*' || *c == '\\')
			*c = '?';
	return copy;
}

static char *make_script(const struct hwt_program *program)
{
	char *script = need(hwt_format("#!/bin/sh\n"
				       "# Unlike hwtally, this keeps no journal, and overwrites "
				       "whatever others have set since.\n"));

	hwt_for_each(running, program->counters, program->counter_count) {
		char *cpus hwt_auto_free = need(hwt_cpuset_format(&running->cpus));
		char *event hwt_auto_free = comment_text(running->event);

		append(&script, "# %s: %s of CPU %s, read with rdmsr 0x%x", event, running->counter,
		       cpus, running->count_address);
		if (running->rdpmc >= 0)
			append(&script, " or RDPMC 0x%" PRIx64, running->rdpmc);
		append(&script, "\n");
	}
	for (size_t i = 0; i < program->write_count; i++) {
		const struct hwt_write *write = program->writes[i];

		if (!i || write->purpose != program->writes[i - 1]->purpose)
			append(&script, "# %s\n", write->purpose);
		append(&script, "wrmsr -p %d 0x%x 0x%" PRIx64 "\n", write->cpu, write->address,
		       write->value);
	}
	return script;
}

/* NULL where RDPMC reads none of the counters. */
static char *make_snippet(const struct hwt_program *program)
{
	char *reads hwt_auto_free = NULL;

	hwt_for_each(running, program->counters, program->counter_count) {
		char *cpus hwt_auto_free = need(hwt_cpuset_format(&running->cpus));
		char *event hwt_auto_free = comment_text(running->event);

		if (running->rdpmc >= 0)
			append(&reads,
			       "/* %s on CPU %s: read_counter(0x%" PRIx64
			       "). Take differences modulo 2^%u. */\n",
			       event, cpus, running->rdpmc, running->width);
	}
	if (!reads)
		return NULL;
	return need(hwt_format("#include <stdint.h>\n\n"
			       "/* Each CPU has its own counters: pin the thread to one. */\n"
			       "static inline uint64_t read_counter(uint32_t index)\n"
			       "{\n"
			       "\tuint32_t low, high;\n\n"
			       "\t__asm__ volatile(\"lfence; rdpmc; lfence\"\n"
			       "\t\t\t : \"=a\"(low), \"=d\"(high) : \"c\"(index) : \"memory\");\n"
			       "\treturn (uint64_t)high << 32 | low;\n"
			       "}\n\n%s",
			       reads));
}

/* An event's names can be long, so for a person they go last, where they can be folded. */
static void print_counters(struct output *out, const struct hwt_program *program, bool owners)
{
	const unsigned int owned = owners ? 0 : COLUMN_HIDDEN;
	const struct column columns[] = {
		{ "event", COLUMN_WRAP },
		{ "counter" },
		{ "cpus" },
		{ "rdpmc" },
		{ "register" },
		{ "width", COLUMN_JSON },
		{ "rings" },
		{ "control" },
		{ "owner", owned },
		{ "cause", owned },
		{ NULL },
	};
	struct table *table = table_new(out, "counters", columns);

	hwt_for_each(running, program->counters, program->counter_count) {
		table_add(table, running->event, running->counter);
		table_cpus(table, &running->cpus);
		table_hex(table, (uint64_t)running->rdpmc, running->rdpmc >= 0);
		table_hex(table, running->count_address, true);
		table_number(table, running->width);
		table_text(table, hwt_rings_name(running->rings));
		table_hex(table, running->control, true);
		table_text(table, running->owner);
		table_text(table, running->cause);
	}
	table_finish(table);
}

static void print_writes(struct output *out, const struct hwt_program *program)
{
	static const struct column columns[] = {
		{ "cpu", COLUMN_RIGHT }, { "register" }, { "value" }, { "purpose" }, { NULL },
	};
	struct table *table = table_new(out, "writes", columns);

	hwt_for_each(write, program->writes, program->write_count) {
		table_row(table);
		table_index(table, write->cpu);
		table_format(table, "0x%x", write->address);
		table_format(table, "0x%" PRIx64, write->value);
		table_text(table, write->purpose);
	}
	table_finish(table);
}

static void print_table(struct output *out, const struct hwt_program *program,
			enum program_report kind, const char *text)
{
	const bool person = out->format == FORMAT_TABLE;

	if (person && kind == REPORT_PLANNED)
		output_text(out, STYLE_PLAIN, "%s", text);
	else if (person && kind == REPORT_FOUND && !program->counter_count)
		output_text(out, STYLE_PLAIN, "No counter is enabled.\n");
	else if (person && kind == REPORT_RESTORED && !program->write_count)
		output_text(out, STYLE_PLAIN, "No register was restored.\n");
	else if (kind == REPORT_PLANNED || kind == REPORT_RESTORED)
		print_writes(out, program);
	else
		print_counters(out, program, kind == REPORT_FOUND);
	if (person && kind == REPORT_STARTED && text)
		output_text(out, STYLE_PLAIN, "\n%s", text);
}

int report_program(struct output *out, const struct hwt_program *program, enum program_report kind)
{
	char *text hwt_auto_free = kind == REPORT_PLANNED ? make_script(program) :
				   kind == REPORT_STARTED ? make_snippet(program) :
							    NULL;
	int err;

	if (out->format != FORMAT_JSON) {
		print_table(out, program, kind, text);
		err = output_flush(out);
		print_findings(&program->findings);
		return err;
	}
	print_counters(out, program, kind == REPORT_FOUND);
	print_writes(out, program);
	if (text)
		hwt_json_put_string(output_document(out),
				    kind == REPORT_PLANNED ? "script" : "snippet", text);
	output_finish(out, &program->findings);
	return output_flush(out);
}
