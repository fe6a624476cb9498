// SPDX-License-Identifier: MIT
/* Damaged event lists, catalogs and indexes give an answer or an error, and never a crash. */
#include "unit.h"

#include <ftw.h>
#include <string.h>

#include <hwtally.h>
#include <hwtally/catalog.h>
#include <hwtally/event.h>
#include <hwtally/util.h>

static const char dump[] =
	"CPU 0:\n"
	"0x00000000 0x00: eax=0x0000000a ebx=0x756e6547 ecx=0x6c65746e edx=0x49656e69\n"
	"0x00000001 0x00: eax=0x000f06f0 ebx=0x00000000 ecx=0x00000000 edx=0x00000000\n"
	"0x0000000a 0x00: eax=0x07300404 ebx=0x00000000 ecx=0x00000000 edx=0x00000603\n"
	"0x80000000 0x00: eax=0x80000000 ebx=0x00000000 ecx=0x00000000 edx=0x00000000\n";
static const char map[] = "Family-model,Version,Filename,EventType\n"
			  "GenuineIntel-6-F[EF],V1,/core.json,core,,,\n";
static const char records[] =
	"[{\"EventName\":\"A.B\",\"EventCode\":\"0xb7,0xbb\",\"UMask\":\"0x1\",\"Counter\":\"0,1\","
	"\"MSRIndex\":\"0x1a6\",\"MSRValue\":\"0x1\"},\n"
	"{\"EventName\":\"C\",\"EventCode\":\"0x0\",\"Counter\":\"Fixed counter 1\"},\n"
	"{\"EventName\":\"D\",\"Unit\":\"CBO\",\"EventCode\":\"0x1\",\"Filter\":\"edge=1\"}]\n";

static char folder[] = "/tmp/hwtally-events-XXXXXX";
static unsigned int seed = 1;

static void write_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}

static int enter(void **state)
{
	if (!mkdtemp(folder) || chdir(folder) < 0 || setenv("XDG_DATA_HOME", folder, 1) < 0)
		return -1;
	write_file("dump", dump);
	return 0;
}

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
	return remove(path);
}

static int leave(void **state)
{
	return nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

/* A copy with a few characters replaced or dropped, or cut short. */
static const char *damage(const char *text)
{
	static const char others[] = "{}[]/,:@=\"\t\n 09xu-";
	static char copy[4096];

	snprintf(copy, sizeof(copy), "%s", text);
	for (int changes = 1 + rand_r(&seed) % 3; changes && *copy; changes--) {
		char *at = copy + (size_t)rand_r(&seed) % strlen(copy);
		int how = rand_r(&seed) % 12;

		if (how == 0)
			*at = '\0';
		else if (how < 4)
			memmove(at, at + 1, strlen(at));
		else
			*at = others[(size_t)rand_r(&seed) % strlen(others)];
	}
	return copy;
}

static bool parses(const char *catalog, const char *list)
{
	struct hwt_machine *machine;
	struct hwt_events *events;
	int err;

	assert_int_equal(hwt_machine_open(&machine, "dump"), 0);
	hwt_set_error("none", NULL, "no error yet");
	err = hwt_events_parse(&events, machine, catalog, list);
	if (err)
		assert_string_not_equal(hwt_last_finding()->cause, "none");
	for (size_t i = 0; !err && i < events->count; i++)
		assert_true(!events->items[i]->missing != !events->items[i]->encoding_count);
	hwt_events_free(events);
	hwt_machine_close(machine);
	return !err;
}

static void damaged_lists(void **state)
{
	static const char *const lists[] = {
		"{cycles:u,r412e@pmc1}:W,task-clock",
		"cpu/event=0xb7,umask=1,offcore_rsp=3,name=x/k@pmc0",
		"uncore_cha_1/event=1/,cpu/branches,cmask=1/,branches:c=1:u=0",
	};
	int accepted = 0;

	for (size_t i = 0; i < HWT_ARRAY_SIZE(lists); i++) {
		assert_true(parses(NULL, lists[i]));
		for (int round = 0; round < 150; round++)
			accepted += parses(NULL, damage(lists[i]));
	}
	assert_in_range(accepted, 10, 350);
}

static void damaged_catalogs(void **state)
{
	int accepted = 0;

	for (int round = 0; round < 300; round++) {
		write_file("mapfile.csv", round % 4 ? map : damage(map));
		write_file("core.json", round % 4 ? damage(records) : records);
		accepted += parses(".", "A.B,C,D");
	}
	assert_in_range(accepted, 10, 250);
}

static int take_index(const struct hwt_catalog_info *info, void *path)
{
	return info->system ? 0 : hwt_set_string(path, info->index);
}

static void damaged_indexes(void **state)
{
	struct hwt_findings findings = { 0 };
	char *path = NULL, *index;
	struct hwt_machine *machine;
	struct hwt_events *events;
	int accepted = 0;

	write_file("mapfile.csv", map);
	write_file("core.json", records);
	assert_int_equal(hwt_machine_open(&machine, "dump"), 0);
	assert_int_equal(hwt_events_parse(&events, machine, NULL, "A.B"), -ENOENT);
	assert_int_equal(hwt_catalog_add(machine, ".", false, &findings), 0);
	assert_int_equal(hwt_events_parse(&events, machine, NULL, "A.B"), 0);
	assert_int_equal(hwt_catalog_each(machine, &findings, take_index, &path), 0);
	assert_int_equal(findings.count, 0);
	hwt_events_free(events);
	hwt_machine_close(machine);

	assert_int_equal(hwt_read_text(path, HWT_FILE_MAX, &index), 0);
	for (int round = 0; round < 300; round++) {
		write_file(path, damage(index));
		accepted += parses(NULL, "A.B,C,D");
	}
	assert_in_range(accepted, 10, 250);
	free(index);
	free(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(damaged_lists),
		cmocka_unit_test(damaged_catalogs),
		cmocka_unit_test(damaged_indexes),
	};

	return cmocka_run_group_tests(tests, enter, leave);
}
