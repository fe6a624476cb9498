// SPDX-License-Identifier: MIT
/* build: -g */
/* Names: demangling, the search among ranges, stubs, and files that are damaged at random. */
#include <fcntl.h>
#include <sys/stat.h>

#include "symbol/parts.h"
#include "unit.h"

/* libelf 0.188 does not free what it had read of a file whose damaged headers make it read all. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the sanitizer's name */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
	return "leak:libelf.so";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void expect_name(const char *symbol, const char *name)
{
	char *own = hwt_demangle(symbol);

	assert_string_equal(own, name ?: symbol);
	free(own);
}

static void symbols_read_as_in_their_source(void **state)
{
	expect_name("solve.constprop.0.isra.0", "solve");
	expect_name("solve.cold", "solve");
	expect_name("main.partition", NULL);
	expect_name("memcpy@@GLIBC_2.14", "memcpy");
	expect_name("_ZN4grid4fillEi.part.0", "grid::fill(int)");
	expect_name("_Znwm@plt", "operator new(unsigned long)@plt");
	expect_name("_Z", NULL);
	expect_name("_ZN4core3ptr13drop_in_place17h0123456789abcdefE", "core::ptr::drop_in_place");
	expect_name("_ZN38_$LT$a..Grid$u20$as$u20$b..Measure$GT$4size17h0123456789abcdefE",
		    "<a::Grid as b::Measure>::size");
	expect_name("_RNvCs1234_3app5solve", "app::solve");
	expect_name("_RNCNvC3app4mains_0B3_", "app::main::{closure#1}");
	expect_name("_RINvC3app3sumTRShAmj4_EE", "app::sum::<(&[u8], [u32; 4])>");
	expect_name("_RNvXC3appNtB2_4GridNtB2_7Measure4size", "<app::Grid as app::Measure>::size");
	expect_name("_RNvB_1a", NULL);
	expect_name("_RNvC99app", NULL);
}

static void a_changed_symbol_does_no_harm(void **state)
{
	static const char letters[] = "BCEIKMNRTXYDFpsu_0129";
	unsigned int seed = 1;

	for (int i = 0; i < 20000; i++) {
		char symbol[] =
			"_RINvXs_C3appINtB5_4GridTRShAmj4_EFKCdEuEDNtB5_3Anyp4ItemlEL_4sizeKb1_E";
		char *name;

		for (int changes = 1 + i % 3; changes; changes--)
			symbol[2 + (size_t)rand_r(&seed) % (sizeof(symbol) - 3)] =
				letters[(size_t)rand_r(&seed) % sizeof(letters)];
		name = hwt_demangle(symbol);
		assert_true(name && *name);
		free(name);
	}
}

static void all_ranges_around_an_address_are_found(void **state)
{
	unsigned int seed = 2;

	for (int round = 0; round < 200; round++) {
		struct ranges ranges = { 0 };

		for (int i = 0; i < round % 30; i++) {
			uint64_t start = (uint64_t)rand_r(&seed) % 100;

			hwt_ranges_add(&ranges, start, start + (uint64_t)rand_r(&seed) % 30, 0);
		}
		hwt_ranges_sort(&ranges);
		for (uint64_t address = 0; address < 131; address++) {
			const struct range *found = hwt_ranges_find(&ranges, address);

			for (size_t i = ranges.count; i-- > 0;) {
				if (address < ranges.items[i].start ||
				    address >= ranges.items[i].end)
					continue;
				assert_ptr_equal(found, &ranges.items[i]);
				found = hwt_ranges_next(&ranges.items[i], address);
			}
			assert_null(found);
		}
		free(ranges.items);
	}
}

static int keep_own_mapping(const struct hwt_mapping *mapping, void *context)
{
	uintptr_t own = (uintptr_t)keep_own_mapping;

	if (own >= mapping->start && own < mapping->end)
		*(struct hwt_mapping *)context = *mapping;
	return 0;
}

static struct hwt_mapping own_code(const char *path)
{
	struct hwt_mapping own = { 0 };

	if (!hwt_load_libdw())
		skip_because("libdw is not installed");
	assert_int_equal(hwt_list_mappings(getpid(), keep_own_mapping, &own), 0);
	return (struct hwt_mapping){ 0, own.start, own.end, own.offset, path };
}

static struct hwt_frame name_at(struct hwt_module *module, const struct hwt_mapping *mapping,
				uint64_t address)
{
	struct hwt_frame frames[HWT_INLINED_MAX];
	struct hwt_location location = hwt_locate(module, mapping->start, mapping->offset, address);

	assert_in_range(hwt_name_location(location, frames), 1, HWT_INLINED_MAX);
	return frames[0];
}

static void our_own_code_has_names_lines_and_stubs(void **state)
{
	struct hwt_mapping mapping = own_code("/proc/self/exe");
	struct hwt_modules modules = { 0 };
	struct hwt_module *module = hwt_module_of(&modules, &mapping);
	struct hwt_frame frame = name_at(module, &mapping, (uintptr_t)keep_own_mapping);
	bool has_stub = false;

	assert_string_equal(frame.function, "keep_own_mapping");
	assert_string_equal(hwt_base_name(frame.file), "symbols.c");
	for (uint64_t at = mapping.start; !has_stub && at < mapping.end; at += 8)
		has_stub = hwt_same(name_at(module, &mapping, at).function, "mkstemp@plt") ||
			   hwt_same(name_at(module, &mapping, at).function, "mkstemp64@plt");
	assert_true(has_stub);
	hwt_modules_clear(&modules);
}

static void name_and_unwind_some(const struct hwt_mapping *mapping, unsigned int *seed)
{
	static const unsigned char stack[512] = {
		1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	};
	struct hwt_modules modules = { 0 };
	struct hwt_module *module = hwt_module_of(&modules, mapping);

	for (int i = 0; i < 10; i++) {
		uint64_t at =
			mapping->start + (uint64_t)rand_r(seed) % (mapping->end - mapping->start);
		struct hwt_unwinding unwinding = { .stack = stack, .stack_size = sizeof(stack) };
		struct hwt_frame frame = name_at(module, mapping, at);

		assert_true(frame.function || frame.unknown);
		hwt_unwind_step(&unwinding,
				hwt_locate(module, mapping->start, mapping->offset, at));
	}
	hwt_modules_clear(&modules);
}

/* The headers at both ends matter most, so they get more than their share of the damage. */
static void a_damaged_file_gives_names_or_causes(void **state)
{
	char path[] = "/tmp/hwtally-symbols-XXXXXX", *image;
	struct hwt_mapping mapping = own_code(path);
	int fd = mkstemp(path), own = open("/proc/self/exe", O_RDONLY);
	size_t size = (size_t)lseek(own, 0, SEEK_END);
	unsigned int seed = 3;

	image = malloc(size);
	assert_int_equal(pread(own, image, size, 0), size);
	for (int round = 0; round < 120; round++) {
		size_t span = round % 3 ? 2048 : size, first = round % 3 == 1 ? size - span : 0;

		assert_int_equal(pwrite(fd, image, size, 0), size);
		for (size_t i = 0; i < 4 + span / 512; i++)
			assert_int_equal(pwrite(fd, &(char){ (char)rand_r(&seed) }, 1,
						(off_t)(first + (size_t)rand_r(&seed) % span)),
					 1);
		if (round % 5 == 4)
			assert_int_equal(ftruncate(fd, (off_t)((size_t)rand_r(&seed) % size)), 0);
		name_and_unwind_some(&mapping, &seed);
	}
	unlink(path);
	close(fd);
	close(own);
	free(image);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(symbols_read_as_in_their_source),
		cmocka_unit_test(a_changed_symbol_does_no_harm),
		cmocka_unit_test(all_ranges_around_an_address_are_found),
		cmocka_unit_test(our_own_code_has_names_lines_and_stubs),
		cmocka_unit_test(a_damaged_file_gives_names_or_causes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
