// SPDX-License-Identifier: MIT
/* Comparing two saved results. */
#include <string.h>
#include <strings.h>

#include "commands/compare/compare.h"

struct reader {
	const char *path;
	struct hwt_result *result;
};

/* A name that ends in .json is one even if it is absent, so that the message is about the file. */
bool is_saved_result(const char *operand)
{
	const char *dot = strrchr(operand, '.');
	bool json = dot && (strcasecmp(dot, ".json") == 0 || strcasecmp(dot, ".jsonl") == 0);
	struct hwt_file_info file;

	if (hwt_file_info(operand, &file))
		return strcmp(operand, "-") == 0 || (json && !strpbrk(operand, " \t<>|;"));
	return json || (!file.folder && !file.executable);
}

static int take(struct hwt_result *result, void *context)
{
	struct reader *reader = context;

	if (!reader->result && !result->interval) {
		reader->result = result;
		return 0;
	}
	hwt_result_free(result);
	return hwt_fail(-EINVAL, "bad-input", "save it with stat -r, and without -I",
			"%s holds a series, not one result", reader->path);
}

static int check_alike(struct comparison *comparison, const struct hwt_result *a,
		       const struct hwt_result *b)
{
	bool estimated = hwt_same(a->backend, "estimate");

	if (estimated != hwt_same(b->backend, "estimate"))
		return hwt_fail(-EINVAL, "not-comparable", "save both with --estimate, or neither",
				"%s is an estimate, and cannot be compared with the counts of %s",
				comparison->names[!estimated], comparison->names[estimated]);
	if (hwt_same(a->target, "regions") != hwt_same(b->target, "regions"))
		return hwt_fail(-EINVAL, "not-comparable", "save both in the same way",
				"the totals of one result cover its regions only");
	comparison->models_differ =
		a->vendor && b->vendor &&
		(!hwt_same(a->vendor, b->vendor) || a->family != b->family || a->model != b->model);
	if (comparison->models_differ)
		need(hwt_findings_add(&comparison->findings, HWT_WARNING, "results-differ",
				      "measure both on one machine",
				      "the results come from different processors"));
	comparison->run_failed = a->exit_status > 0 || b->exit_status > 0;
	if (comparison->run_failed)
		need(hwt_findings_add(
			&comparison->findings, comparison->gate_count ? HWT_ERROR : HWT_WARNING,
			"command-failed", "save a run that succeeds; if it may fail, add '|| true'",
			"the command of %s had failed%s", comparison->names[a->exit_status <= 0],
			comparison->gate_count ? ", so no limit can be checked" : ""));
	return 0;
}

static bool share_a_count(const struct comparison *comparison)
{
	hwt_for_each(row, comparison->rows, comparison->row_count)
		if (row->kind == KIND_COUNT && row->sides[SIDE_A].runs.count &&
		    row->sides[SIDE_B].runs.count)
			return true;
	return false;
}

int compare_saved(struct comparison *comparison, struct measure *measure)
{
	struct reader readers[SIDES] = { { comparison->names[SIDE_A] },
					 { comparison->names[SIDE_B] } };
	int err = 0;

	for (struct reader *reader = readers; !err && reader < readers + SIDES; reader++) {
		err = hwt_result_read(reader->path, take, reader, &comparison->findings);
		if (!err && !reader->result)
			err = hwt_fail(-EINVAL, "bad-file", NULL, "%s holds no result",
				       reader->path);
		if (!err)
			err = measure_add_metrics(measure, reader->result);
	}
	if (!err)
		err = check_alike(comparison, readers[SIDE_A].result, readers[SIDE_B].result);
	for (enum side side = 0; side < SIDES; side++) {
		if (!err)
			comparison_add(comparison, side, readers[side].result);
		hwt_result_free(readers[side].result);
	}
	if (!err && !share_a_count(comparison))
		err = hwt_fail(-EINVAL, "not-comparable", "save both with the same -e",
			       "the results have no event in common");
	return err ? err : gates_check_names(comparison);
}
