// SPDX-License-Identifier: MIT
/* The model of a profile: its sums, its stored source, and its names. */
/* build: output */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "output/profile.h"
#include "unit.h"

static char folder[] = "/tmp/hwtally-profile-XXXXXX";
static const char *const files[] = { "app", "app.c", "passwords", "link.c", "pipe.c" };

static int enter_folder(void **state)
{
	return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_folder(void **state)
{
	hwt_for_each(file, files, HWT_ARRAY_SIZE(files))
		unlink(file);
	return rmdir(folder);
}

static struct hwt_profile *new_profile(void)
{
	struct hwt_profile *profile;
	uint32_t thread;

	assert_int_equal(hwt_profile_new(&profile), 0);
	assert_int_equal(hwt_profile_add_event(profile, 0), 0);
	assert_int_equal(hwt_profile_add_thread(profile, 1, 1, "app", &thread), 0);
	return profile;
}

static void add(struct hwt_profile *profile, const char *file, unsigned int line, uint64_t value)
{
	struct hwt_frame frame = { .function = "f", .module = "app", .file = file, .line = line };
	struct hwt_cost cost = { .stack = HWT_NO_STACK, .value = value, .samples = 1 };
	uint32_t index;

	assert_int_equal(hwt_profile_add_frame(profile, &frame, &index), 0);
	assert_int_equal(hwt_profile_push(profile, &cost.stack, index), 0);
	assert_int_equal(hwt_profile_add_cost(profile, &cost), 0);
}

static void check_balance(unsigned int *seed)
{
	struct hwt_result *result = hwt_result_new();
	struct hwt_count *count = hwt_figures_add_count(&result->figures, "e");
	struct hwt_profile *profile = new_profile();
	int shift = rand_r(seed) % 2 * 45;
	uint64_t sum = 0, sampled;

	for (int i = rand_r(seed) % 20; i > 0; i--)
		add(profile, "a.c", 1 + rand_r(seed) % 8, (uint64_t)(rand_r(seed) % 1000) << shift);
	assert_int_equal(hwt_profile_add_remainder(profile, 0, "lost", rand_r(seed) % 3000), 0);
	count->status = HWT_COUNTED;
	count->value = (uint64_t)(rand_r(seed) % 10000) << shift;
	sampled = profile->events->attributed;
	assert_int_equal(hwt_result_set_profile(result, profile), 0);
	hwt_for_each_struct(cost, profile->costs, profile->cost_count)
		sum += cost->value;
	assert_int_equal(sum, HWT_MIN(sampled, count->value));
	hwt_for_each_struct(part, profile->events->remainders, profile->events->remainder_count)
		sum += part->value;
	assert_int_equal(sum, count->value);
	hwt_result_free(result);
}

static void costs_and_remainders_add_up_to_any_count(void **state)
{
	unsigned int seed = 1;

	for (int i = 0; i < 500; i++)
		check_balance(&seed);
}

static void write_file(const char *path, const char *text, time_t modified)
{
	struct timespec times[] = { { modified }, { modified } };
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
	assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

static struct hwt_profile *with_source(const char *file, unsigned int line)
{
	struct hwt_profile *profile = new_profile();

	add(profile, file, line, 1);
	assert_int_equal(hwt_profile_read_sources(profile), 0);
	assert_int_equal(profile->source_count, 1);
	return profile;
}

static void only_nearby_lines_are_kept(void **state)
{
	struct hwt_profile *profile;

	write_file("app", "", 2000);
	write_file("app.c", "\xef\xbb\xbfone\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n8\r\n9", 1000);
	profile = with_source("app.c", 2);
	assert_null(profile->sources->cause);
	assert_int_equal(profile->sources->line_count, 6);
	assert_string_equal(hwt_source_text(profile->sources, 1), "one");
	assert_null(hwt_source_text(profile->sources, 7));
	hwt_profile_free(profile);
}

static void a_source_newer_than_its_program_is_marked(void **state)
{
	struct hwt_profile *profile;

	write_file("app", "", 2000);
	write_file("app.c", "one\n", 3000);
	profile = with_source("app.c", 1);
	assert_string_equal(profile->sources->cause, "source-changed");
	hwt_profile_free(profile);
}

static void a_file_that_is_no_source_is_not_read(void **state)
{
	static const char *const paths[] = { "passwords", "link.c", "pipe.c", "absent.c" };

	write_file("passwords", "secret\n", 1000);
	assert_int_equal(symlink("passwords", "link.c"), 0);
	assert_int_equal(mkfifo("pipe.c", 0644), 0);
	hwt_for_each(path, paths, HWT_ARRAY_SIZE(paths)) {
		struct hwt_profile *profile = with_source(path, 1);

		assert_string_equal(profile->sources->cause, "no-source");
		assert_int_equal(profile->sources->line_count, 0);
		hwt_profile_free(profile);
	}
}

static void long_names_keep_what_tells_them_apart(void **state)
{
	static const char *const cases[][2] = {
		{ "short<int>(char)", "short<int>(char)" },
		{ "std::vector<int, std::allocator<int> >::at(long)",
		  "std::vector<...>::at(long)" },
		{ "a::operator<<(std::ostream&, a::b const&)", "a::operator<<(...)" },
		{ "a<char const*>::operator()(char const*, int)", "a<...>::operator()(...)" },
		{ "(anonymous namespace)::f(long, long)", "(anonymous namespace)::f(...)" },
		{ "<alloc::vec::Vec<T,A> as core::Drop>::drop", "...Vec as core::Drop>::drop" },
		{ "ééééééééééééééééé", "ééééééééééééé..." },
		{ "std::_Rb_tree<int, long>::_M_erase(node*)", "std::_Rb_tree<...>::_M_erase" },
		{ "/a/folder/with/a/long/name/solve.c", "...er/with/a/long/name/solve.c" },
	};

	hwt_for_each(pair, cases, HWT_ARRAY_SIZE(cases)) {
		char *name hwt_auto_free = shorten_name(pair[0], 30);

		assert_string_equal(name, pair[1]);
	}
}

static void a_function_is_found_by_its_plain_name(void **state)
{
	static const char *const names[] = { "sum",
					     "sum.constprop.0",
					     "main.sum",
					     "sum@GLIBC_2.2",
					     "long a::Grid<int>::sum<char>(int) const",
					     "sum(int) [clone .isra.0]" };

	hwt_for_each(name, names, HWT_ARRAY_SIZE(names))
		assert_true(names_function("sum", &(struct hwt_frame){ .function = name }));
	assert_false(names_function("sum", &(struct hwt_frame){ .function = "checksum" }));
	assert_false(names_function("sum", &(struct hwt_frame){ .function = "sum::add(int)" }));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(costs_and_remainders_add_up_to_any_count),
		cmocka_unit_test(only_nearby_lines_are_kept),
		cmocka_unit_test(a_source_newer_than_its_program_is_marked),
		cmocka_unit_test(a_file_that_is_no_source_is_not_read),
		cmocka_unit_test(long_names_keep_what_tells_them_apart),
		cmocka_unit_test(a_function_is_found_by_its_plain_name),
	};

	return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
