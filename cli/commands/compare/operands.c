// SPDX-License-Identifier: MIT
/* Telling commands from files, and reading the files. */
#include <string.h>
#include <strings.h>

#include <hwtally/identity.h>

#include "commands/compare/operands.h"

/* This also ends a walk through links that form a circle. */
#define FOLDER_DEPTH_MAX 8

struct walk {
	struct operand *operand;
	size_t skipped;
	char *first_skipped;
};

struct reading {
	struct result_source *source;
	size_t results;
};

/* Where ".json" or ".jsonl" begins, or NULL. */
static const char *json_ending(const char *name)
{
	const char *dot = strrchr(name, '.');

	return dot && (strcasecmp(dot, ".json") == 0 || strcasecmp(dot, ".jsonl") == 0) ? dot :
											  NULL;
}

/* A name that looks like a file's is one even if it is absent, so that the error says that. */
static enum operand_kind kind_of(const char *name)
{
	struct hwt_file_info file;

	if (strcmp(name, "-") == 0)
		return OPERAND_FILE;
	if (hwt_file_info(name, &file)) {
		if (!*name || strpbrk(name, " \t<>|;"))
			return OPERAND_COMMAND;
		if (name[strlen(name) - 1] == '/')
			return OPERAND_FOLDER;
		return json_ending(name) ? OPERAND_FILE : OPERAND_COMMAND;
	}
	if (file.folder)
		return OPERAND_FOLDER;
	return json_ending(name) || !file.executable ? OPERAND_FILE : OPERAND_COMMAND;
}

static bool has_kind(const struct call *call, enum operand_kind kind)
{
	for (int i = 0; i < call->argc; i++)
		if (kind_of(call->argv[i]) == kind)
			return true;
	return false;
}

static bool is_program(const char *name)
{
	char *program hwt_auto_free = hwt_find_program(name);

	return program;
}

/*
 * The other operands settle what a single word means. Many projects have a folder named test or
 * make, and a folder of baselines may be absent because nothing has stored it yet.
 */
static enum operand_kind kind_among(const char *name, const struct call *call)
{
	enum operand_kind kind = kind_of(name);

	if (kind == OPERAND_FOLDER && !strchr(name, '/') &&
	    (call->argc == 1 || has_kind(call, OPERAND_COMMAND)) && is_program(name))
		return OPERAND_COMMAND;
	if (kind == OPERAND_COMMAND && !strpbrk(name, " \t\n") && has_kind(call, OPERAND_FOLDER) &&
	    hwt_file_info(name, NULL) && !is_program(name))
		return OPERAND_FOLDER;
	return kind;
}

void operands_classify(struct operands *operands, const struct call *call)
{
	if (call->argc > COMPARED_MAX)
		usage_error(call,
			    "at most %d operands can be compared; put each command in quotes, and "
			    "many saved results in a folder",
			    COMPARED_MAX);
	operands->count = (size_t)call->argc;
	for_each_operand(operand, operands) {
		const char *name = operand->name = call->argv[operand_at];

		if (!name[strspn(name, " \t\n")])
			usage_error(call, "command %c is empty", operand_letter(operand_at));
		operand->kind = kind_among(name, call);
		operands->commands += operand->kind == OPERAND_COMMAND;
		operands->folders += operand->kind == OPERAND_FOLDER;
		if (operand->kind != OPERAND_FOLDER)
			append_item(operand->sources, operand->source_count,
				    (struct result_source){ need(strdup(name)),
							    .is_command = operand->kind ==
									  OPERAND_COMMAND });
	}
}

static void add_file(struct walk *walk, const char *path, const char *relative)
{
	const char *ending = json_ending(relative);

	if (ending)
		append_item(walk->operand->sources, walk->operand->source_count,
			    (struct result_source){
				    need(strdup(path)),
				    need(strndup(relative, (size_t)(ending - relative))) });
	else if (!walk->skipped++)
		walk->first_skipped = need(strdup(path));
}

/* `inner` is the way from the operand to the folder to list: empty, or with a final slash. */
static int list_folder(struct walk *walk, const char *inner, int depth)
{
	const char *top = walk->operand->name;
	char *folder hwt_auto_free =
		need(hwt_format("%s%s%s", top, top[strlen(top) - 1] == '/' ? "" : "/", inner));
	char **names hwt_auto_free = NULL;
	int count = hwt_list_folder(&names, folder), err = 0;

	if (count < 0)
		return hwt_fail(count, "io-error", NULL, "cannot read the folder %s: %s", folder,
				strerror(-count));
	if (depth > FOLDER_DEPTH_MAX)
		return hwt_fail(-ELOOP, "too-large", NULL, "%s is more than %d folders deep",
				folder, FOLDER_DEPTH_MAX);
	for (int i = 0; !err && i < count; i++) {
		char *path hwt_auto_free = need(hwt_format("%s%s", folder, names[i]));
		struct hwt_file_info file;
		bool is_folder = hwt_file_info(path, &file) == 0 && file.folder;
		char *relative hwt_auto_free =
			need(hwt_format("%s%s%s", inner, names[i], is_folder ? "/" : ""));

		if (is_folder)
			err = list_folder(walk, relative, depth + 1);
		else
			add_file(walk, path, relative);
	}
	return err;
}

static int order_cases(const void *left, const void *right)
{
	const struct result_source *a = left, *b = right;

	return strverscmp(a->case_name, b->case_name);
}

static int find_cases(struct operand *operand, struct hwt_findings *findings)
{
	struct walk walk = { operand };
	int err = list_folder(&walk, "", 0);

	if (walk.skipped)
		need(hwt_findings_add(findings, HWT_NOTE, "files-skipped", NULL,
				      "only files named *.json are cases, so %s%s left out",
				      walk.first_skipped,
				      walk.skipped > 1 ? " and others are" : " is"));
	free(walk.first_skipped);
	if (err)
		return err;
	if (!operand->source_count)
		return hwt_fail(-ENOENT, "bad-input",
				"save each case there with hwtally compare --save FOLDER/CASE.json",
				"the folder %s holds no saved result", operand->name);
	qsort(operand->sources, operand->source_count, sizeof(*operand->sources), order_cases);
	for (const struct result_source *source = operand->sources + 1;
	     source < operand->sources + operand->source_count; source++)
		if (order_cases(source - 1, source) == 0)
			return hwt_fail(-EINVAL, "bad-input", "remove one of them",
					"%s and %s are the same case", source[-1].name,
					source->name);
	return 0;
}

/* Results that were appended to one file are repeated runs, if they are alike. */
static int add_appended(struct result_source *source, const struct hwt_result *run, size_t number)
{
	struct hwt_result *total = source->result;
	const char *unlike = NULL;
	int err = 0;

	if (runs_in(run) > 1 || runs_in(total) != number - 1)
		unlike = "and some are the means of repeated runs";
	else if (!hwt_same_command(total, run))
		unlike = "of different commands";
	else if (is_estimate(total) != is_estimate(run))
		unlike = "and only some are estimates";
	else if ((err = hwt_result_add_run(total, run)) == -EINVAL)
		unlike = "of different events or CPUs";
	if (!unlike)
		return err;
	return hwt_fail(-EINVAL, "runs-differ", "give each a file of its own",
			"%s holds several results, %s", source->name, unlike);
}

static int take(struct hwt_result *result, void *context)
{
	struct reading *reading = context;
	struct result_source *source = reading->source;
	int err;

	reading->results++;
	if (result->interval) {
		err = hwt_fail(-EINVAL, "bad-input",
			       "save its sum with hwtally report --total --format json",
			       "%s holds a series of intervals, not whole runs", source->name);
	} else if (source->result) {
		err = add_appended(source, result, reading->results);
	} else {
		source->result = result;
		return 0;
	}
	hwt_result_free(result);
	return err;
}

static int read_source(struct result_source *source, struct measure *measure,
		       struct hwt_findings *findings)
{
	int err = hwt_result_read(source->name, take, &(struct reading){ source }, findings);

	if (!err && !source->result)
		err = hwt_fail(-EINVAL, "bad-file", NULL, "%s holds no result", source->name);
	return err ?: measure_add_metrics(measure, source->result);
}

int operands_load(struct operands *operands, struct measure *measure, struct hwt_findings *findings)
{
	int err = 0;

	for_each_operand(operand, operands)
		if (!err && operand->kind == OPERAND_FOLDER)
			err = find_cases(operand, findings);
	for_each_source(source, operands)
		if (!err && !source->is_command)
			err = read_source(source, measure, findings);
	return err;
}

struct result_source *operand_source(const struct operand *operand, const char *case_name)
{
	if (operand->kind != OPERAND_FOLDER)
		return operand->sources;
	return bsearch(&(struct result_source){ .case_name = (char *)case_name }, operand->sources,
		       operand->source_count, sizeof(*operand->sources), order_cases);
}

void operands_clear(struct operands *operands)
{
	for_each_source(source, operands) {
		free(source->name);
		free(source->case_name);
		hwt_result_free(source->result);
	}
	for_each_operand(operand, operands)
		free(operand->sources);
}
