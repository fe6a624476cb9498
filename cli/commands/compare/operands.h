/* SPDX-License-Identifier: MIT */
/* What is compared: commands, saved results and folders of them. */
#ifndef CLI_COMPARE_OPERANDS_H
#define CLI_COMPARE_OPERANDS_H

#include "common/measure.h"

/* They are called A to Z. */
#define COMPARED_MAX 26

enum operand_kind {
	OPERAND_COMMAND,
	OPERAND_FILE,
	OPERAND_FOLDER
};

/* The runs of one command, or what one file holds. */
struct result_source {
	char *name;		   /* the command as typed, or the file's path */
	char *case_name;	   /* in a folder: the path from there, without ".json" */
	struct hwt_result *result; /* NULL until a command has run */
	bool is_command;
};

struct operand {
	const char *name; /* as typed */
	enum operand_kind kind;
	struct result_source *sources; /* a folder's in the order of their cases; otherwise one */
	size_t source_count;
};

struct operands {
	struct operand items[COMPARED_MAX];
	size_t count;
	size_t commands;
	size_t folders;
};

#define for_each_operand(operand, operands) \
	hwt_for_each_struct(operand, (operands)->items, (operands)->count)
#define for_each_source(source, operands)       \
	for_each_operand(source##_of, operands) \
		hwt_for_each_struct(source, source##_of->sources, source##_of->source_count)

static inline char operand_letter(size_t index)
{
	return (char)('A' + index);
}

static inline size_t runs_in(const struct hwt_result *result)
{
	size_t runs = result ? HWT_MAX(result->elapsed_runs.count, 1) : 0;

	if (result && result->figures.count_count)
		runs = HWT_MAX(runs, result->figures.counts[0]->runs.count);
	return runs;
}

static inline bool is_estimate(const struct hwt_result *result)
{
	return hwt_same(result->backend, "estimate");
}

/* Tells the kinds of the call's operands apart, or exits. */
void operands_classify(struct operands *operands, const struct call *call);

/* Reads the saved results, and gives them the metrics of -M. */
int operands_load(struct operands *operands, struct measure *measure,
		  struct hwt_findings *findings);

/* A folder's source for a case, or NULL. Any other operand stands for every case. */
struct result_source *operand_source(const struct operand *operand, const char *case_name);

void operands_clear(struct operands *operands);

#endif
