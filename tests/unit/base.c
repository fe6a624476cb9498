// SPDX-License-Identifier: MIT
/* CPU sets, numbers, text, findings and JSON, at their edges. */
#include "unit.h"

#include <json.h>
#include <math.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hwtally.h>
#include <hwtally/json.h>
#include <hwtally/util.h>

static struct hwt_cpuset cpus(const char *list)
{
	struct hwt_cpuset set;

	assert_int_equal(hwt_cpuset_parse(&set, list), 0);
	return set;
}

static void expect_cpus(struct hwt_cpuset set, const char *expected)
{
	char *list = hwt_cpuset_format(&set);

	assert_string_equal(list, expected);
	free(list);
}

static void lists_of_cpus(void **state)
{
	static const char *const bad[][2] = {
		{ "1,", "comma" },     { "3-1", "backwards" }, { "0-4:0", "stride" },
		{ "0,,1", "missing" }, { "8192", "8191" },     { "0-99999999999999999999", "8191" },
	};
	struct hwt_cpuset set = cpus(" 8191, 62 - 65 ,0-6:3\r\n"), other = cpus("1-3,64");

	expect_cpus(set, "0,3,6,62-65,8191");
	hwt_cpuset_unite(&set, &other);
	hwt_cpuset_remove(&set, 63);
	hwt_cpuset_add(&set, HWT_MAX_CPUS);
	expect_cpus(set, "0-3,6,62,64-65,8191");
	for (size_t i = 0; i < HWT_ARRAY_SIZE(bad); i++) {
		assert_int_equal(hwt_cpuset_parse(&other, bad[i][0]), -EINVAL);
		assert_non_null(strstr(hwt_last_error(), bad[i][1]));
	}
	expect_cpus(other, "1-3,64");
}

static void numbers_are_whole_and_in_range(void **state)
{
	static const char *const bad[] = { "", " 1", "-1", "+1", "1 ", "0x", "ff" };
	uint64_t value;

	assert_int_equal(hwt_parse_u64("18446744073709551615", 10, &value), 0);
	assert_int_equal(hwt_parse_u64("18446744073709551616", 10, &value), -ERANGE);
	for (size_t i = 0; i < HWT_ARRAY_SIZE(bad); i++)
		assert_int_equal(hwt_parse_u64(bad[i], 0, &value), -EINVAL);
	assert_int_equal(value, UINT64_MAX);
}

static void a_pipe_is_held_to_the_limit_and_binary_is_refused(void **state)
{
	static char lines[10000];
	static const struct {
		const char *data;
		size_t size, limit;
		int err;
	} rows[] = {
		{ lines, sizeof(lines), sizeof(lines), 0 },
		{ lines, sizeof(lines), sizeof(lines) - 1, -EFBIG },
		{ "a\0b", 3, 1024, -EILSEQ },
	};

	memset(lines, '\r', sizeof(lines));
	for (size_t i = 0; i < HWT_ARRAY_SIZE(rows); i++) {
		char path[32], *text = NULL;
		int ends[2];

		assert_int_equal(pipe(ends), 0);
		assert_int_equal(write(ends[1], rows[i].data, rows[i].size), rows[i].size);
		close(ends[1]);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", ends[0]);
		assert_int_equal(hwt_read_text(path, rows[i].limit, &text), rows[i].err);
		assert_int_equal(text ? strspn(text, "\n") : 0, rows[i].err ? 0 : rows[i].size);
		close(ends[0]);
		free(text);
	}
}

static void the_three_nearest_names_are_suggested(void **state)
{
	static const char *const names[] = { "cyclones", "cycle", "branches",
					     "CYCLE",	 "cycl",  "ref-cycles" };
	struct hwt_nearest nearest = { .wanted = "cycles" };

	for (size_t i = 0; i < HWT_ARRAY_SIZE(names); i++)
		hwt_nearest_offer(&nearest, names[i]);
	hwt_set_error("unknown-event", NULL, "no");
	hwt_nearest_suggest(&nearest);
	assert_string_equal(hwt_last_error(),
			    "unknown-event: no. Fix: did you mean cycle, cyclones or cycl?");
}

static void *fail_elsewhere(void *was_clean)
{
	*(bool *)was_clean = !*hwt_last_error();
	hwt_set_error("io-error", NULL, "in another thread");
	return NULL;
}

static void each_thread_has_its_own_error(void **state)
{
	bool was_clean = false;
	pthread_t thread;

	errno = EDOM;
	hwt_set_error("bad-input", "mend it", "wrong");
	hwt_prefix_error("line %d", 3);
	assert_int_equal(errno, EDOM);
	assert_int_equal(pthread_create(&thread, NULL, fail_elsewhere, &was_clean), 0);
	assert_int_equal(pthread_join(thread, NULL), 0);
	assert_true(was_clean);
	assert_string_equal(hwt_last_error(), "bad-input: line 3: wrong. Fix: mend it");
}

static void a_repeated_finding_keeps_the_graver_severity(void **state)
{
	struct hwt_findings list = { 0 };

	hwt_findings_add(&list, HWT_NOTE, "erratum", NULL, "same");
	hwt_findings_add(&list, HWT_WARNING, "erratum", NULL, "same");
	hwt_findings_add(&list, HWT_NOTE, "erratum", NULL, "same");
	assert_int_equal(list.count, 1);
	assert_int_equal(list.items[0]->severity, HWT_WARNING);
	hwt_findings_clear(&list);
}

static void json_is_valid_whatever_goes_in(void **state)
{
	struct json_object *array = json_object_new_array();
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	/* A good character, an overlong one, a surrogate, a cut one, and a control. */
	hwt_json_put_string(array, NULL, "é \xc0\xaf \xed\xa0\x80 \xe2\x82 \xc2\x9b £");
	hwt_json_put_double(array, NULL, NAN);
	hwt_json_put_u64(array, NULL, UINT64_MAX);
	assert_int_equal(hwt_json_write(array, out, true), 0);

	/* What a failed allocation leaves: a document that lacks a part is not written. */
	hwt_json_put_int(NULL, "lost", 1);
	assert_int_equal(hwt_json_write(array, out, true), -ENOMEM);
	fclose(out);
	assert_string_equal(text, "[\"é \ufffd\ufffd \ufffd\ufffd\ufffd \ufffd\ufffd \\u009b £\","
				  "null,18446744073709551615]\n");
	json_object_put(array);
	free(text);
}

static int write_word(FILE *out, void *word)
{
	fputs(word, out);
	return hwt_same(word, "half") ? -ENOSPC : 0;
}

static void a_file_is_replaced_whole_or_not_at_all(void **state)
{
	char folder[] = "/tmp/hwtally-replace-XXXXXX", *path, *text;
	struct stat file;

	assert_non_null(mkdtemp(folder));
	path = hwt_format("%s/%0*d", folder, NAME_MAX, 0);
	assert_int_equal(hwt_replace_file(path, 0, write_word, "old"), 0);
	assert_int_equal(hwt_replace_file(path, 0640, write_word, "new"), 0);
	assert_int_equal(hwt_replace_file(path, 0600, write_word, "half"), -ENOSPC);
	assert_int_equal(hwt_read_text(path, 100, &text), 0);
	assert_string_equal(text, "new");
	assert_int_equal(stat(path, &file), 0);
	assert_int_equal(file.st_mode & ACCESSPERMS, 0640);
	/* A draft that was left would keep the folder from going. */
	assert_int_equal(unlink(path), 0);
	assert_int_equal(rmdir(folder), 0);
	assert_int_equal(hwt_replace_file(path, 0, write_word, "new"), -ENOENT);
	free(path);
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_of_cpus),
		cmocka_unit_test(numbers_are_whole_and_in_range),
		cmocka_unit_test(a_pipe_is_held_to_the_limit_and_binary_is_refused),
		cmocka_unit_test(the_three_nearest_names_are_suggested),
		cmocka_unit_test(each_thread_has_its_own_error),
		cmocka_unit_test(a_repeated_finding_keeps_the_graver_severity),
		cmocka_unit_test(json_is_valid_whatever_goes_in),
		cmocka_unit_test(a_file_is_replaced_whole_or_not_at_all),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
