// SPDX-License-Identifier: MIT
/* Where the report, the page and a saved result go. */
#include <json.h>
#include <string.h>

#include "commands/compare/print.h"
#include "commands/compare/words.h"

static int refuse_replacing_words(const char *path, const char *command)
{
	char **words hwt_auto_free = split_words(command);
	size_t count = 0;

	while (words && words[count])
		count++;
	return refuse_replacing_input(path, (const char **)words, count);
}

static int refuse_replacing_operands(const char *path, const struct operands *operands)
{
	int err = 0;

	for_each_source(source, operands)
		if (!err)
			err = source->is_command ?
				      refuse_replacing_words(path, source->name) :
				      refuse_replacing_input(path, (const char **)&source->name, 1);
	return err;
}

/* A comparison's own JSON has a schema too, and the next one may replace it. */
static int refuse_replacing_results(const char *path, enum destination destination,
				    enum format format)
{
	bool may_hold_json =
		destination == TO_RESULT ||
		(destination == TO_REPORT && format == FORMAT_JSON && !holds_report(path));

	return refuse_replacing_saved(path, may_hold_json ? SAVED_RESULT : SAVED_OTHER);
}

int files_open(struct files *files, const struct call *call, const struct report *report,
	       const struct measure *measure, const char *input)
{
	int err = 0;

	for (enum destination to = 0; !err && to < DESTINATIONS; to++) {
		char *path hwt_auto_free = files->paths[to] ? need(strdup(files->paths[to])) : NULL;

		if (!path)
			continue;
		err = refuse_replacing_operands(path, &report->operands)	  ?:
			      refuse_replacing_input(path, &input, input != NULL) ?:
			      refuse_replacing_recipes(path, &measure->options)	  ?:
			      refuse_replacing_results(path, to, call->format);
		if (!err && to == TO_RESULT)
			hwt_make_parents(path, false);
		if (!err)
			err = report_file_open(&files->open[to], path,
					       to == TO_REPORT ? call->format : FORMAT_JSON);
	}
	return err;
}

static bool is_open(const struct files *files, enum destination destination)
{
	return files->open[destination].out.file;
}

static void print_report(struct output *out, const struct report *report)
{
	if (out->format == FORMAT_JSON)
		report_as_json(out, report);
	else if (out->format == FORMAT_CSV)
		report_as_csv(out, report);
	else if (out->format == FORMAT_MARKDOWN)
		report_as_markdown(out, report);
	else
		report_as_table(out, report);
	json_object_put(out->document);
	out->document = NULL;
}

/* A job's log must say why it failed, even if the report went elsewhere. */
static void print_errors(const struct report *report)
{
	struct hwt_findings errors hwt_auto_clear = { 0 };

	add_findings_about(&errors, &report->findings, HWT_ERROR, NULL);
	print_findings(&errors);
}

int files_write_report(struct files *files, struct call *call, const struct report *report)
{
	struct report_file *file = &files->open[TO_REPORT], *page = &files->open[TO_PAGE];
	bool named = is_open(files, TO_REPORT), markdown = call->format == FORMAT_MARKDOWN;
	int err = 0;

	/* What ended the work is on standard error already, which is enough beside a table. */
	if (named || markdown || call->format == FORMAT_JSON || !report->aborted)
		print_report(named ? &file->out : &call->out, report);
	if (!report->aborted && (file->path || markdown))
		print_errors(report);
	if (named)
		err = report_file_commit(file);
	if (!err && is_open(files, TO_PAGE))
		err = report_as_page(&page->out, report) ?: report_file_commit(page);
	return err;
}

int files_write_result(struct files *files, struct call *call, const struct hwt_result *result)
{
	struct report_file *file = &files->open[TO_REPORT];
	struct hwt_result totals = *result;

	totals.profile = NULL;
	if (!is_open(files, TO_REPORT))
		return output_result(&call->out, &totals);
	return output_result(&file->out, &totals) ?: report_file_commit(file);
}

int files_save(struct files *files, const struct hwt_result *result)
{
	struct report_file *file = &files->open[TO_RESULT];

	return output_result(&file->out, result) ?: report_file_commit(file);
}

int files_close(struct files *files)
{
	int err = 0;

	for (enum destination to = 0; to < DESTINATIONS; to++)
		err = report_file_close(&files->open[to]) ?: err;
	return err;
}
