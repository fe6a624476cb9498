// SPDX-License-Identifier: MIT
/* A result's JSON is laid out as json-c's, and nothing of one result shows in the next. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <json-c/json.h>

#include <hwtally/json.h>
#include <hwtally/result.h>
#include <hwtally/util.h>

#include "unit.h"

static unsigned int seed = 11;

/* Seldom true, so that neighbours mostly differ in one thing or only in their numbers. */
static bool seldom(void)
{
	return rand_r(&seed) % 60 == 0;
}

static uint64_t any_number(void)
{
	return UINT64_MAX >> rand_r(&seed) % 64;
}

static void add_count(struct hwt_figures *figures)
{
	struct hwt_count *count = hwt_figures_add_count(figures, seldom() ? "\xff" : "cycles");

	count->status = seldom() ? HWT_MISSING : HWT_COUNTED;
	count->value = count->raw = any_number();
	count->running_ns = any_number() / 2;
	count->enabled_ns = count->running_ns + seldom();
	count->scale = seldom() ? 0.5 : 1;
	count->place.cpu = seldom() ? 3 : -1;
	count->place.box = seldom() ? 3 : -1;
	count->uncore = seldom();
	hwt_set_string(&count->cause, seldom() ? "why" : NULL);
}

static struct hwt_result *make_interval(void)
{
	struct hwt_result *result = hwt_result_new();
	struct hwt_metric *metric = hwt_figures_add_metric(&result->figures, "ipc");

	result->interval = true;
	result->time_ns = any_number();
	result->exit_status = seldom() ? 0 : -1;
	hwt_set_string(&result->backend, "perf");
	hwt_set_string(&result->vendor, seldom() ? "ARM" : NULL);
	metric->status = seldom() ? HWT_SCALED : HWT_COUNTED;
	metric->value = seldom() ? NAN : (double)any_number() / 7;
	for (int i = 0, counts = 2 + seldom() - seldom(); i < counts; i++)
		add_count(&result->figures);
	if (seldom())
		add_count(&hwt_result_add_region(result, "solve")->figures);
	if (seldom())
		hwt_findings_add(&result->findings, HWT_NOTE, "missed-tick", NULL, "late");
	return result;
}

/* Without a writer, as hwt_result_write() gives it. */
static char *as_text(struct hwt_writer *writer, const struct hwt_result *result)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	assert_int_equal(
		writer ? hwt_writer_write(writer, result, out) : hwt_result_write(result, out), 0);
	assert_int_equal(fclose(out), 0);
	return text;
}

static void expect_layout_of_json_c(const char *text, bool one_line)
{
	struct json_object *root;
	char *again = NULL;
	size_t size;
	FILE *out = open_memstream(&again, &size);

	assert_int_equal(hwt_json_parse(&root, text, "the result"), 0);
	assert_int_equal(hwt_json_write(root, out, one_line), 0);
	assert_int_equal(fclose(out), 0);
	assert_string_equal(text, again);
	json_object_put(root);
	free(again);
}

static void each_interval_reads_as_if_written_alone(void **state)
{
	struct hwt_writer *writer;

	assert_int_equal(hwt_writer_new(&writer), 0);
	for (int i = 0; i < 2000; i++) {
		struct hwt_result *result = make_interval();
		char *alone = as_text(NULL, result), *in_series = as_text(writer, result);
		char *time = hwt_format("\"time_ns\":%llu,", (unsigned long long)result->time_ns);

		assert_string_equal(in_series, alone);
		assert_non_null(strstr(in_series, time));
		expect_layout_of_json_c(alone, true);
		free(alone);
		result->interval = false;
		alone = as_text(writer, result);
		expect_layout_of_json_c(alone, false);
		hwt_result_free(result);
		free(time);
		free(alone);
		free(in_series);
	}

	hwt_writer_free(writer);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_interval_reads_as_if_written_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
