// SPDX-License-Identifier: MIT
/* Every core event of the vendors' files, against its own fields and against libpfm4. */
#include "unit.h"

#include <glob.h>
#include <json.h>
#include <string.h>

#include <hwtally.h>
#include <hwtally/json.h>

#include "event/event.h"

static const struct model {
	const char *dump; /* NULL: there is none, and the signature makes one */
	const char *pmu;
	const char *catalog;
	const char *files;
	size_t shared; /* libpfm4 knows at least so many of its names */
	unsigned int signature;
	bool without_smt;
} models[] = {
	{ "westmere-ep", "cpu", "perfmon", "WSM-EP-DP/events/*_core.json", 200 },
	{ "sandybridge-ep", "cpu", "perfmon", "JKT/events/*_core.json", 200 },
	{ "ivybridge", "cpu", "perfmon", "IVB/events/*_core.json", 200 },
	{ "kabylake-ht-on", "cpu", "perfmon", "SKL/events/*_core.json", 200 },
	{ NULL, "cpu", "perfmon", "SKL/events/*_core.json", 200, 0x506e3, true },
	{ "skylake-sp", "cpu", "perfmon", "SKX/events/*_core.json", 200 },
	{ "icelake-sp", "cpu", "perfmon", "ICX/events/*_core.json", 200 },
	{ "sapphirerapids", "cpu", "perfmon", "SPR/events/*_core.json", 200 },
	{ "alderlake", "cpu_core", "perfmon", "ADL/events/*goldencove_core.json" },
	{ "alderlake", "cpu_atom", "perfmon", "ADL/events/*gracemont_core.json" },
	{ "meteorlake", "cpu_core", "perfmon", "MTL/events/*redwoodcove_core.json" },
	{ "meteorlake", "cpu_atom", "perfmon", "MTL/events/*crestmont_core.json" },
	{ "zen2", "cpu", "linux-pmu-events", "x86/amdzen2/*.json" },
	{ NULL, "cpu", "linux-pmu-events", "x86/amdzen3/*.json", 0, 0xa00f11 },
	{ "zen4", "cpu", "linux-pmu-events", "x86/amdzen4/*.json" },
	{ "zen5-strixpoint", "cpu", "linux-pmu-events", "x86/amdzen5/*.json" },
};

/* The files' codes for fixed counters are not selectors, and two files number the counters wrongly.
 */
static const struct {
	const char *name;
	uint64_t config;
	int counter;
} fixed[] = {
	{ "INST_RETIRED.ANY", 0xc0, 0 },
	{ "INST_RETIRED.PREC_DIST", 0xc0, 0 },
	{ "CPU_CLK_UNHALTED.THREAD", 0x3c, 1 },
	{ "CPU_CLK_UNHALTED.CORE", 0x3c, 1 },
	{ "CPU_CLK_UNHALTED.THREAD_ANY", 0x20003c, 1 },
	{ "CPU_CLK_UNHALTED.REF", 0x300, 2 },
	{ "CPU_CLK_UNHALTED.REF_TSC", 0x300, 2 },
	{ "TOPDOWN.SLOTS", 0x400, 3 },
};

/* Where libpfm4 has another code for a name, and why. Its mistakes are corrected in the library. */
static const struct {
	const char *files, *names, *why;
} differences[] = {
	{ "WSM JKT", "BR_INST_RETIRED.ALL_BRANCHES BR_MISP_RETIRED.ALL_BRANCHES",
	  "unit masks 0 and 4 both count every branch; 4 can also be sampled precisely" },
	{ "WSM", "INST_RETIRED.ANY_P", "libpfm4 takes the architectural code" },
	{ "WSM SPR", "INST_RETIRED.ANY",
	  "unit mask 1 counts the same, and hwtally has this name built in" },
	{ "SKL SKX", "UOPS_RETIRED.STALL_CYCLES UOPS_RETIRED.TOTAL_CYCLES",
	  "cycles by retired operations or by retirement slots are the same cycles" },
};

struct run {
	const struct model *model;
	struct hwt_machine *machine;
	char catalog[4096];
	size_t events, shared, wrong;
};

static struct hwt_machine *open_machine(const struct model *model)
{
	char path[4096] = "/tmp/hwtally-dump-XXXXXX";
	struct hwt_machine *machine;
	FILE *dump;

	if (model->dump) {
		snprintf(path, sizeof(path), "cpuid/%s.txt", model->dump);
		assert_int_equal(hwt_machine_open(&machine, shared_data(path)), 0);
		return machine;
	}
	dump = fdopen(mkstemp(path), "w");
	assert_non_null(dump);
	fprintf(dump,
		"CPU 0:\n0x00000000 0x00: eax=0x0000000a %s\n"
		"0x00000001 0x00: eax=0x%08x ebx=0x00000000 ecx=0x00000000 edx=0x00000000\n"
		"0x0000000a 0x00: eax=0x07300804 ebx=0x00000000 ecx=0x00000000 edx=0x00000603\n"
		"0x80000000 0x00: eax=0x80000001 ebx=0x00000000 ecx=0x00000000 edx=0x00000000\n"
		"0x80000001 0x00: eax=0x00000000 ebx=0x00000000 ecx=0x00800000 edx=0x00000000\n",
		model->without_smt ? "ebx=0x756e6547 ecx=0x6c65746e edx=0x49656e69" :
				     "ebx=0x68747541 ecx=0x444d4163 edx=0x69746e65",
		model->signature);
	fclose(dump);
	assert_int_equal(hwt_machine_open(&machine, path), 0);
	unlink(path);
	return machine;
}

static uint64_t field(struct json_object *record, const char *key)
{
	const char *text = hwt_json_string(record, key);

	return text ? strtoull(text, NULL, 0) : 0;
}

static struct hwt_encoding expected_of(const struct model *model, struct json_object *record)
{
	const char *counters =
		hwt_json_string(record, model->without_smt ? "CounterHTOff" : "Counter");
	uint64_t event = field(record, "EventCode");
	struct hwt_encoding expected = {
		.config = (event & 0xff) | event >> 8 << 32 | field(record, "UMask") << 8 |
			  field(record, "EdgeDetect") << 18 | field(record, "AnyThread") << 21 |
			  field(record, "Invert") << 23 | field(record, "CounterMask") << 24,
		.config1 = field(record, "MSRIndex") ? field(record, "MSRValue") : 0,
		.alone = field(record, "TakenAlone"),
	};

	expected.extra_register = expected.config1 ? (uint32_t)field(record, "MSRIndex") : 0;
	if (!counters)
		counters = event == 3 ? "0,2,4" : "0,1,2,3,4,5";
	for (size_t i = 0; *counters == 'F' && i < HWT_ARRAY_SIZE(fixed); i++) {
		if (hwt_same(fixed[i].name, hwt_json_string(record, "EventName"))) {
			expected.config = fixed[i].config;
			expected.counters = HWT_BIT(HWT_FIXED(fixed[i].counter));
			return expected;
		}
	}
	for (; *counters; counters++)
		expected.counters |=
			*counters >= '0' && *counters <= '9' ? HWT_BIT(*counters - '0') : 0;
	return expected;
}

static bool is_explained(const struct model *model, const char *name)
{
	char files[4];

	snprintf(files, sizeof(files), "%s", model->files);
	for (size_t i = 0; i < HWT_ARRAY_SIZE(differences); i++)
		if (hwt_word_in(files, differences[i].files) &&
		    hwt_word_in(name, differences[i].names))
			return true;
	return false;
}

struct comparison {
	struct run *run;
	const struct hwt_encoding *ours;
};

static int compare(struct hwt_search *search, const struct hwt_definition *definition)
{
	const struct comparison *comparison = search->context;
	struct hwt_draft draft = { .name = definition->name };
	struct run *run = comparison->run;
	int err;

	if (definition->core_type != comparison->ours->core_type)
		return 0;
	run->shared++;
	err = hwt_draft_encode(&draft, search->machine, definition, NULL);
	if ((err || !hwt_encoding_same(&draft.encoding, comparison->ours)) &&
	    !is_explained(run->model, definition->name)) {
		print_error("%s: %s is %#lx %#lx, but libpfm4 says %s\n", run->model->files,
			    definition->name, comparison->ours->config, comparison->ours->config1,
			    definition->terms);
		run->wrong++;
	}
	return 0;
}

static void check_event(struct run *run, struct json_object *record, bool against_libpfm)
{
	const char *name = hwt_json_string(record, "EventName");
	struct hwt_encoding expected = expected_of(run->model, record);
	const struct hwt_encoding *ours = NULL;
	struct hwt_events *events;

	if (hwt_events_parse(&events, run->machine, run->catalog, name) < 0)
		fail_msg("%s", hwt_last_error());
	for (size_t i = 0; i < events->items[0]->encoding_count; i++)
		if (strcmp(events->items[0]->encodings[i]->pmu, run->model->pmu) == 0)
			ours = events->items[0]->encodings[i];
	run->events++;
	if (ours && against_libpfm) {
		hwt_search_libpfm(
			&(struct hwt_search){ .machine = run->machine,
					      .name = name,
					      .visit = compare,
					      .context = &(struct comparison){ run, ours },
					      .core_only = true });
	} else if (!ours || ours->config != expected.config || ours->config1 != expected.config1 ||
		   ours->selector != (expected.config | 0x430000) ||
		   ours->alone != expected.alone || ours->counters != expected.counters ||
		   (expected.config1 && ours->extra_register != expected.extra_register)) {
		print_error("%s: %s should be %#lx %#lx on %#lx\n", run->model->files, name,
			    expected.config, expected.config1, expected.counters);
		run->wrong++;
	}
	hwt_events_free(events);
}

static void check_file(struct run *run, const char *path, bool against_libpfm)
{
	struct json_object *root = json_object_from_file(path), *records = root;

	if (json_object_is_type(root, json_type_object))
		records = json_object_object_get(root, "Events");
	assert_non_null(records);
	for (size_t i = 0; i < json_object_array_length(records); i++) {
		struct json_object *record = json_object_array_get_idx(records, i);

		if (hwt_json_string(record, "EventName") && !hwt_json_string(record, "Unit"))
			check_event(run, record, against_libpfm);
	}
	json_object_put(root);
}

static void check_models(bool against_libpfm)
{
	size_t events = 0, shared = 0, wrong = 0;

	for (const struct model *model = models; model < models + HWT_ARRAY_SIZE(models); model++) {
		struct run run = { model };
		char pattern[2 * sizeof(run.catalog)];
		glob_t files;

		snprintf(run.catalog, sizeof(run.catalog), "%s", shared_data(model->catalog));
		run.machine = open_machine(model);
		if (against_libpfm && model == models && !hwt_libpfm_knows(run.machine)) {
			hwt_machine_close(run.machine);
			skip_because("libpfm4 is not installed, or has no tables for x86");
		}
		snprintf(pattern, sizeof(pattern), "%s/%s", run.catalog, model->files);
		assert_int_equal(glob(pattern, 0, NULL, &files), 0);
		for (size_t i = 0; i < files.gl_pathc; i++)
			check_file(&run, files.gl_pathv[i], against_libpfm);
		globfree(&files);
		hwt_machine_close(run.machine);
		assert_true(run.events > 150);
		assert_true(!against_libpfm || run.shared >= model->shared);
		events += run.events;
		shared += run.shared;
		wrong += run.wrong;
	}
	print_message("%zu events, %zu compared with libpfm4\n", events, shared);
	assert_int_equal(wrong, 0);
}

static void every_core_event_encodes_as_its_file_says(void **state)
{
	check_models(false);
}

static void libpfm_agrees_or_the_difference_is_explained(void **state)
{
	check_models(true);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_core_event_encodes_as_its_file_says),
		cmocka_unit_test(libpfm_agrees_or_the_difference_is_explained),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
