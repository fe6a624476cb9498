// SPDX-License-Identifier: MIT
/* How `program` and `restore` print their counters and writes. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/document.h"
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

	for (size_t i = 0; i < program->counter_count; i++) {
		const struct hwt_running *running = program->counters[i];
		char *cpus = need(hwt_cpuset_format(&running->cpus));
		char *event = comment_text(running->event);

		append(&script, "# %s: %s of CPU %s, read with rdmsr 0x%x", event, running->counter,
		       cpus, running->count_address);
		if (running->rdpmc >= 0)
			append(&script, " or RDPMC 0x%" PRIx64, running->rdpmc);
		append(&script, "\n");
		free(cpus);
		free(event);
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
	char *reads = NULL, *snippet;

	for (size_t i = 0; i < program->counter_count; i++) {
		const struct hwt_running *running = program->counters[i];
		char *cpus = need(hwt_cpuset_format(&running->cpus));
		char *event = comment_text(running->event);

		if (running->rdpmc >= 0)
			append(&reads,
			       "/* %s on CPU %s: read_counter(0x%" PRIx64
			       "). Take differences modulo 2^%u. */\n",
			       event, cpus, running->rdpmc, running->width);
		free(cpus);
		free(event);
	}
	if (!reads)
		return NULL;
	snippet =
		need(hwt_format("#include <stdint.h>\n\n"
				"/* Each CPU has its own counters: pin the thread to one. */\n"
				"static inline uint64_t read_counter(uint32_t index)\n"
				"{\n"
				"\tuint32_t low, high;\n\n"
				"\t__asm__ volatile(\"lfence; rdpmc; lfence\"\n"
				"\t\t\t : \"=a\"(low), \"=d\"(high) : \"c\"(index) : \"memory\");\n"
				"\treturn (uint64_t)high << 32 | low;\n"
				"}\n\n%s",
				reads));
	free(reads);
	return snippet;
}

static void put_counter(struct json_object *list, const struct hwt_running *running)
{
	struct json_object *item = hwt_json_put_object(list, NULL);

	hwt_json_put_string(item, "event", running->event);
	hwt_json_put_string(item, "counter", running->counter);
	put_hex_or_null(item, "rdpmc", (uint64_t)running->rdpmc, running->rdpmc >= 0);
	put_cpus(item, &running->cpus);
	hwt_json_put_hex(item, "register", running->count_address);
	hwt_json_put_u64(item, "width", running->width);
	hwt_json_put_string(item, "rings", hwt_rings_name(running->rings));
	hwt_json_put_hex(item, "control", running->control);
	if (running->owner) {
		hwt_json_put_string(item, "owner", running->owner);
		hwt_json_put_string(item, "cause", running->cause);
	}
}

static void print_json(struct output *out, const struct hwt_program *program, const char *key,
		       const char *text)
{
	struct json_object *root = new_document();
	struct json_object *list;

	list = hwt_json_put_array(root, "counters");
	for (size_t i = 0; i < program->counter_count; i++)
		put_counter(list, program->counters[i]);
	list = hwt_json_put_array(root, "writes");
	for (size_t i = 0; i < program->write_count; i++) {
		const struct hwt_write *write = program->writes[i];
		struct json_object *item = hwt_json_put_object(list, NULL);

		hwt_json_put_int(item, "cpu", write->cpu);
		hwt_json_put_hex(item, "register", write->address);
		hwt_json_put_hex(item, "value", write->value);
		hwt_json_put_string(item, "purpose", write->purpose);
	}
	if (text)
		hwt_json_put_string(root, key, text);
	hwt_json_put_findings(root, &program->findings);
	output_json(out, root);
}

/* An event's names can be long, so for a person they go last, where they can be folded. */
static void print_counters(struct output *out, const struct hwt_program *program, bool owners)
{
	const bool csv = out->format == FORMAT_CSV;
	struct column columns[] = {
		{ "event" },   { "counter" }, { "cpus" },  { "rdpmc" }, { "register" }, { "rings" },
		{ "control" }, { "owner" },   { "cause" }, { NULL },	{ NULL },
	};
	struct table *table;

	if (!csv)
		columns[9] = (struct column){ "event", COLUMN_WRAP };
	else if (!owners)
		columns[7].heading = NULL;
	table = table_new(out, columns);
	for (size_t i = 0; i < program->counter_count; i++) {
		const struct hwt_running *running = program->counters[i];
		char *cpus = need(hwt_cpuset_format(&running->cpus));

		table_row(table);
		table_text(table, csv ? running->event : NULL);
		table_text(table, running->counter);
		table_text(table, cpus);
		if (running->rdpmc >= 0)
			table_format(table, "0x%" PRIx64, running->rdpmc);
		else
			table_text(table, NULL);
		table_format(table, "0x%x", running->count_address);
		table_text(table, hwt_rings_name(running->rings));
		table_format(table, "0x%" PRIx64, running->control);
		if (owners || !csv) {
			table_text(table, owners ? running->owner : NULL);
			table_text(table, owners ? running->cause : NULL);
		}
		if (!csv)
			table_text(table, running->event);
		free(cpus);
	}
	table_finish(table);
}

static void print_writes(struct output *out, const struct hwt_program *program)
{
	static const struct column columns[] = {
		{ "cpu", COLUMN_RIGHT }, { "register" }, { "value" }, { "purpose" }, { NULL },
	};
	struct table *table = table_new(out, columns);

	for (size_t i = 0; i < program->write_count; i++) {
		const struct hwt_write *write = program->writes[i];

		table_row(table);
		table_format(table, "%d", write->cpu);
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

void report_aside(const struct hwt_findings *findings)
{
	struct output err;

	output_init(&err, stderr, FORMAT_TABLE);
	output_findings(&err, findings);
}

int report_program(struct output *out, const struct hwt_program *program, enum program_report kind)
{
	char *text = NULL;
	int err;

	if (kind == REPORT_PLANNED)
		text = make_script(program);
	else if (kind == REPORT_STARTED)
		text = make_snippet(program);
	if (out->format == FORMAT_JSON)
		print_json(out, program, kind == REPORT_PLANNED ? "script" : "snippet", text);
	else
		print_table(out, program, kind, text);
	free(text);
	err = output_flush(out);
	if (out->format != FORMAT_JSON)
		report_aside(&program->findings);
	return err;
}
