// SPDX-License-Identifier: MIT
/* From an errno to a cause, for refusals that no guest can give; and damaged facts. */
#include <json.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <hwtally.h>
#include <hwtally/doctor.h>
#include <hwtally/util.h>

#include "diagnose/msr.h"
#include "diagnose/perf.h"
#include "diagnose/rules.h"
#include "os/msr.h"
#include "unit.h"

/* A Skylake guest of KVM with a PMU, in which this user may count everything. */
static const char *const healthy[][2] = {
	{ "cpuid 0.0", "00000023 756e6547 6c65746e 49656e69" },
	{ "cpuid 1.0", "000506e3 00000000 80000000 00000000" },
	{ "cpuid 7.0", "00000001 00000000 00000000 00000000" },
	{ "cpuid 7.1", "00000000 00000000 00000000 00000000" },
	{ "cpuid a.0", "07300402 00000000 00000000 00000603" },
	{ "cpuid a.0 on 0", "07300402 00000000 00000000 00000603" },
	{ "cpuid 1a.0 on 0", "40000001 00000000 00000000 00000000" },
	{ "cpuid 4.0 on 0", "1c004121 01c0003f 0000003f 00000000" },
	{ "cpuid b.0 on 0", "00000001 00000002 00000100 00000000" },
	{ "cpuid b.1 on 0", "00000004 00000008 00000201 00000000" },
	{ "cpuid 23.0", "0000000b 00000000 00000000 00000000" },
	{ "cpuid 23.1", "000000ff 0000000f 00000000 00000000" },
	{ "cpuid 40000000.0", "40000001 4b4d564b 564b4d56 0000004d" },
	{ "/sys/devices/system/cpu/online", "0-1" },
	{ "list " HWT_PMU_DIR, "cpu\nsoftware" },
	{ HWT_PMU_DIR "/cpu/type", "4" },
	{ HWT_PMU_DIR "/cpu/rdpmc", "1" },
	{ HWT_PMU_DIR "/software/type", "1" },
	{ "/proc/sys/kernel/perf_event_paranoid", "0" },
	{ "/proc/sys/kernel/nmi_watchdog", "0" },
	{ "/sys/kernel/security/lockdown", "[none] integrity" },
	{ "probe affinity", "0-1" },
	{ "probe limit on files", "1024 4096" },
	{ "probe perf call", "" },
	{ "probe perf event 1:9 in user mode", "" },
	{ "probe perf event 1:9 in both modes", "" },
	{ "probe perf event 1:9 on a CPU", "" },
	{ "probe perf users", "7\t2\tperf\nincomplete" },
	{ "probe open /dev/cpu/0/msr to read", "" },
	{ "probe enabled counters", "pmc0\t0-1\tcycles\t0x53003c\tperf\t\n!no-ring\tnone\t" },
	{ "probe grid", "perf\tcore\t0\tinstructions\t\t400\t400\t9\t409" },
};

static struct json_object *healthy_facts(void)
{
	struct json_object *facts = json_object_new_object();

	for (size_t i = 0; i < HWT_ARRAY_SIZE(healthy); i++)
		json_object_object_add(facts, healthy[i][0], json_object_new_string(healthy[i][1]));
	return facts;
}

/* It releases the facts. */
static struct hwt_machine *open_with(struct json_object *facts)
{
	int fd = memfd_create("snapshot", 0);
	struct hwt_machine *machine;
	char path[32];

	dprintf(fd, "{\"hwtally_snapshot\": 1, \"facts\": %s}", json_object_to_json_string(facts));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	assert_int_equal(hwt_machine_open(&machine, path), 0);
	close(fd);
	json_object_put(facts);
	return machine;
}

static struct hwt_machine *open_but(const char *name, struct json_object *value)
{
	struct json_object *facts = healthy_facts();

	json_object_object_add(facts, name, value);
	return open_with(facts);
}

static void expect_cause(struct hwt_machine *machine, struct hwt_encoding encoding, int err,
			 const char *cause, const char *part)
{
	struct hwt_perf_attempt attempt = { "EVENT", &encoding, HWT_USER, .descriptors = 5000 };

	encoding.pmu = "cpu";
	assert_int_equal(hwt_diagnose_open(machine, &attempt, err), err);
	assert_string_equal(hwt_last_finding()->cause, cause);
	assert_non_null(strstr(hwt_last_error(), part));
}

static void each_errno_has_its_cause(void **state)
{
	const struct hwt_encoding core = { .kind = HWT_PMU_CORE };
	struct hwt_machine *machine = open_with(healthy_facts());

	expect_cause(machine, core, -EMFILE, "fd-limit", "5000");
	expect_cause(machine, core, -ENFILE, "fd-limit", "fs.file-max");
	expect_cause(machine, core, -EPERM, "security-policy", "keeps EVENT for privileged");
	expect_cause(machine, core, -EBUSY, "counter-busy", "reserved");
	expect_cause(machine, core, -ESRCH, "no-process", "ended");
	expect_cause(machine, core, -ENOENT, "unsupported-event", "ENOENT");
	expect_cause(machine, (struct hwt_encoding){ .kind = HWT_PMU_UNCORE }, -EINVAL,
		     "unsupported-event", "-a");
	expect_cause(machine, (struct hwt_encoding){ .kind = HWT_PMU_CORE, .needs_slots = true },
		     -EINVAL, "unsupported-event", "slots");
	hwt_machine_close(machine);
}

static void a_guest_may_lack_an_extra_register(void **state)
{
	struct hwt_machine *machine = open_with(healthy_facts());

	expect_cause(machine, (struct hwt_encoding){ .kind = HWT_PMU_CORE, .config1 = 0x10001 },
		     -ENXIO, "no-extra-register", "EVENT");
	hwt_machine_close(machine);
}

static void gvisor_refuses_even_software_events(void **state)
{
	struct hwt_machine *machine = open_but("probe perf call", json_object_new_int(ENODEV));

	expect_cause(machine, (struct hwt_encoding){ 0 }, -ENODEV, "gvisor", "runtime");
	hwt_machine_close(machine);
}

static void anythread_needs_what_a_whole_cpu_needs(void **state)
{
	struct hwt_machine *machine =
		open_but("/proc/sys/kernel/perf_event_paranoid", json_object_new_string("1"));

	expect_cause(machine, (struct hwt_encoding){ .kind = HWT_PMU_CORE, .config = 0x20003c },
		     -EACCES, "paranoid", "paranoid=0");
	hwt_machine_close(machine);
}

static void two_closed_gates_are_named_at_once(void **state)
{
	struct json_object *facts = healthy_facts();
	struct hwt_machine *machine;

	json_object_object_add(facts, "probe seccomp", json_object_new_string("filter"));
	json_object_object_add(facts, "probe perf call", json_object_new_int(EPERM));
	json_object_object_add(facts, "probe perf event 1:9 in user mode",
			       json_object_new_int(EPERM));
	json_object_object_add(facts, HWT_PARANOID_FILE, json_object_new_string("4"));
	machine = open_with(facts);
	expect_cause(machine, (struct hwt_encoding){ 0 }, -EPERM, "seccomp", "; also paranoid: ");
	assert_non_null(strstr(hwt_last_finding()->fix, "SystemCallFilter"));
	assert_non_null(strstr(hwt_last_finding()->fix, ". Then run `sysctl"));
	hwt_machine_close(machine);
}

static void each_refusal_of_a_register_has_its_cause(void **state)
{
	static const struct {
		enum hwt_msr_route route;
		enum hwt_msr_stage stage;
		int error;
		const char *cause, *part;
		const char *fact, *text; /* that the machine needs for it */
	} rows[] = {
		{ HWT_MSR_SAFE, HWT_MSR_OPENING, EACCES, "msr-permission", "msr_batch" },
		{ HWT_MSR_SAFE, HWT_MSR_OPENING, ENOENT, "msr-driver-missing",
		  "modprobe msr-safe" },
		{ HWT_MSR_SAFE, HWT_MSR_READING, ENOPROTOOPT, "msr-safe-version", "1 and 2" },
		{ HWT_MSR_MODULE, HWT_MSR_OPENING, ENOTTY, "module-version", "reload" },
		{ HWT_MSR_MODULE, HWT_MSR_OPENING, ENOENT, "module-missing", "--device",
		  "list /sys/module/hwtally", "parameters" },
		{ HWT_MSR_MODULE, HWT_MSR_WRITING, EBUSY, "counter-busy", "PERFEVTSEL0" },
		{ HWT_MSR_MODULE, HWT_MSR_READING, ESTALE, "cpu-offline", "CPU 1" },
		{ HWT_MSR_DEVICE, HWT_MSR_OPENING, EMFILE, "fd-limit", "/dev/cpu/1/msr" },
		{ HWT_MSR_DEVICE, HWT_MSR_OPENING, EPERM, "msr-device-denied", "cgroup",
		  "probe capabilities", "20000" },
		{ HWT_MSR_DEVICE, HWT_MSR_WRITING, EPERM, "msr-writes-off", "not locked down" },
		{ HWT_MSR_DEVICE, HWT_MSR_WRITING, EPERM, "lockdown", "most likely",
		  HWT_LOCKDOWN_FILE, "" },
	};

	for (size_t i = 0; i < HWT_ARRAY_SIZE(rows); i++) {
		struct hwt_msr_op op = {
			HWT_MSR_WRITE,	       1, 0x186, -rows[i].error, .route = rows[i].route,
			.stage = rows[i].stage
		};
		struct hwt_machine *machine =
			rows[i].fact ?
				open_but(rows[i].fact, json_object_new_string(rows[i].text)) :
				open_with(healthy_facts());

		assert_int_equal(hwt_diagnose_msr(machine, &op), op.error);
		assert_string_equal(hwt_last_finding()->cause, rows[i].cause);
		assert_non_null(strstr(hwt_last_error(), rows[i].part));
		hwt_machine_close(machine);
	}
}

static void an_allowlist_is_told_only_the_lines_that_it_lacks(void **state)
{
	static const char list[] = "#MSR\tWrite mask\n0x00000186\t0xFFFFFFFF\n0x00000187\t0x0";
	struct json_object *facts = healthy_facts();
	struct hwt_machine *machine;

	json_object_object_add(facts, "probe writing " HWT_MSR_SAFE_BATCH,
			       json_object_new_string(""));
	json_object_object_add(facts, HWT_MSR_SAFE_ALLOWLIST, json_object_new_string(list));
	machine = open_with(facts);
	for (int writing = 0; writing <= 1; writing++) {
		assert_int_equal(hwt_diagnose_msr_access(machine, HWT_MSR_SAFE, writing), -EACCES);
		assert_non_null(strstr(hwt_last_error(), "0x00000188 "));
		assert_int_equal(!!strstr(hwt_last_error(), "0x00000187 "), writing);
		assert_null(strstr(hwt_last_error(), "0x00000186 "));
	}
	hwt_machine_close(machine);
}

static void the_watchdog_is_blamed_only_when_it_is_on(void **state)
{
	for (int on = 0; on <= 1; on++) {
		struct hwt_machine *machine = open_but("/proc/sys/kernel/nmi_watchdog",
						       json_object_new_string(on ? "1" : "0"));

		hwt_diagnose_not_scheduled(machine, "EVENT");
		assert_string_equal(hwt_last_finding()->cause, "not-scheduled");
		assert_int_equal(!!strstr(hwt_last_error(), "nmi_watchdog=0"), on);
		hwt_machine_close(machine);
	}
}

static void damage(struct json_object *facts, unsigned int *seed)
{
	static const char letters[] = "0123456789abcdefff8 \t\n-,[!";
	const char *const *fact = healthy[(size_t)rand_r(seed) % HWT_ARRAY_SIZE(healthy)];
	char text[80];
	size_t length = (size_t)snprintf(text, sizeof(text), "%s", fact[1]);

	for (int changes = rand_r(seed) % 12; length && changes; changes--)
		text[(size_t)rand_r(seed) % length] =
			letters[(size_t)rand_r(seed) % sizeof(letters)];
	json_object_object_add(facts, fact[0],
			       rand_r(seed) % 8 ? json_object_new_string(text) :
						  json_object_new_int(1 + rand_r(seed) % 200));
}

static void damaged_facts_still_give_a_sound_answer(void **state)
{
	unsigned int seed = 1;

	for (int round = 0; round < 1500; round++) {
		struct json_object *facts = healthy_facts();
		const struct hwt_core_type *type;
		struct hwt_diagnosis *diagnosis;
		struct hwt_machine *machine;
		struct hwt_usage *usage;

		for (int i = 0; i < round % 10; i++)
			damage(facts, &seed);
		machine = open_with(facts);
		assert_int_equal(hwt_doctor(&diagnosis, machine, 0), 0);
		if (round % 10 == 0)
			assert_non_null(hwt_findings_find(&diagnosis->findings, "counter-busy"));
		type = hwt_machine_core_type(machine, 0);
		assert_non_null(type);
		assert_in_range(type->width, 0, 64);
		hwt_machine_type_cache(machine, type, 0);
		assert_int_equal(hwt_machine_usage(&usage, machine, type), 0);
		assert_in_range(usage->free_general, 0, __builtin_popcountll(type->general));
		hwt_usage_free(usage);
		hwt_diagnosis_free(diagnosis);
		hwt_machine_close(machine);
	}
}

static void cpuid_on_each_cpu_leaves_the_affinity(void **state)
{
	struct hwt_cpuset before, after;
	struct hwt_machine *machine;

	assert_int_equal(hwt_machine_open(&machine, NULL), 0);
	assert_true(hwt_machine_allowed(machine, &before));
	hwt_for_each_cpu(cpu, &before)
		hwt_machine_cpuid(machine, cpu, 1, 0);
	assert_true(hwt_machine_allowed(machine, &after));
	assert_memory_equal(&before, &after, sizeof(before));
	hwt_machine_close(machine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_errno_has_its_cause),
		cmocka_unit_test(a_guest_may_lack_an_extra_register),
		cmocka_unit_test(gvisor_refuses_even_software_events),
		cmocka_unit_test(anythread_needs_what_a_whole_cpu_needs),
		cmocka_unit_test(two_closed_gates_are_named_at_once),
		cmocka_unit_test(each_refusal_of_a_register_has_its_cause),
		cmocka_unit_test(an_allowlist_is_told_only_the_lines_that_it_lacks),
		cmocka_unit_test(the_watchdog_is_blamed_only_when_it_is_on),
		cmocka_unit_test(damaged_facts_still_give_a_sound_answer),
		cmocka_unit_test(cpuid_on_each_cpu_leaves_the_affinity),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
