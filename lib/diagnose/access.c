// SPDX-License-Identifier: MIT
/*
 * The doctor's questions, and every gate that is closed. The trials use a software event: opening a
 * hardware one makes Linux write the global control, which would change what we came to look at.
 */
#include <hwtally/register.h>
#include <hwtally/util.h>

#include "diagnose/checkup.h"
#include "diagnose/msr.h"

#define NEEDS_SNAPSHOT "the file does not tell"

static void deny_from(struct hwt_diagnosis *report, int first, const struct hwt_finding *why)
{
	for (int question = first; why && question <= HWT_ASK_MACHINE; question++)
		hwt_deny(report->answers[question], why->cause);
}

static void check_scopes(struct hwt_machine *machine, struct hwt_diagnosis *report, bool blocked)
{
	for (enum hwt_scope scope = HWT_SCOPE_USER; scope <= HWT_SCOPE_CPU; scope++) {
		int err = hwt_try_scope(machine, scope);
		struct hwt_finding *finding = NULL;

		/* Behind a filter, the sysctl shows what the kernel would say. */
		if (blocked && hwt_paranoid_closes(machine, scope))
			finding = hwt_rule_paranoid(machine, scope, scope, &report->findings);
		else if (!blocked && (err == -EACCES || err == -EPERM))
			finding = hwt_rule_refused(machine, scope, err, &report->findings);
		if (finding) {
			/* Most machines keep the wider scopes closed, and mean to. */
			if (scope != HWT_SCOPE_USER)
				finding->severity = HWT_NOTE;
			deny_from(report, (int)scope, finding);
			return;
		}
		hwt_conclude(report->answers[scope], err ? HWT_UNKNOWN : HWT_YES,
			     err == -ENODATA ? NEEDS_SNAPSHOT :
			     err	     ? strerror(-err) :
					       NULL);
	}
}

static bool has_uncore_pmu(struct hwt_machine *machine)
{
	/* These count a package too, but no caches and no traffic. */
	static const char *const others[] = { "power", "cstate_", "i915", "xe_", "amd_iommu" };

	hwt_for_each_of(pmu, hwt_machine_pmu, machine) {
		bool counts = pmu->kind == HWT_PMU_UNCORE;

		for (size_t j = 0; j < HWT_ARRAY_SIZE(others); j++)
			counts &= strncmp(pmu->name, others[j], strlen(others[j])) != 0;
		if (counts)
			return true;
	}
	return false;
}

bool hwt_has_uncore_registers(struct hwt_machine *machine)
{
	struct hwt_registers *table;
	bool found;

	if (hwt_registers_open(&table, machine, hwt_machine_core_type(machine, 0)))
		return false;
	found = hwt_registers_uncore(table);
	hwt_registers_close(table);
	return found;
}

static void check_uncore(struct hwt_machine *machine, struct hwt_diagnosis *report, bool direct)
{
	const struct hwt_answer *cpus = report->answers[HWT_ASK_MACHINE];
	struct hwt_answer *answer = report->answers[HWT_ASK_UNCORE];
	bool guest = hwt_machine_processor(machine)->hypervisor, driver = has_uncore_pmu(machine);

	if (driver && cpus->verdict == HWT_YES) {
		hwt_conclude(answer, HWT_YES, NULL);
	} else if (direct && !guest && hwt_has_uncore_registers(machine)) {
		hwt_conclude(answer, HWT_YES, "the last-level cache, with --backend msr or kmod");
	} else if (driver && cpus->causes) {
		hwt_deny(answer, cpus->causes);
	} else if (guest && !driver) {
		hwt_deny(answer, "no-uncore");
		hwt_findings_add(&report->findings, HWT_NOTE, "no-uncore", "count on the host",
				 "a virtual machine gets no uncore counters");
	} else if (!driver && hwt_machine_find_pmu(machine, "software")) {
		hwt_deny(answer, "no-uncore");
		hwt_findings_add(
			&report->findings, HWT_NOTE, "no-uncore",
			"load its driver, such as `modprobe intel-uncore`, `amd-uncore` or "
			"`arm-cmn` (host-wide); a new processor may need a newer kernel",
			"the kernel offers no uncore PMU");
	} else {
		hwt_conclude(answer, HWT_UNKNOWN,
			     driver ? cpus->detail : "the kernel's list of PMUs cannot be seen");
	}
}

int hwt_user_read_switch(struct hwt_machine *machine)
{
	struct hwt_host *host = hwt_machine_host(machine);
	int64_t setting;
	int err;

	if (hwt_machine_processor(machine)->kind == HWT_VENDOR_ARM)
		err = hwt_host_read_number(host, &setting, HWT_USER_ACCESS_FILE);
	else
		err = hwt_host_read_number(host, &setting, HWT_PMU_DIR "/%s/rdpmc",
					   hwt_machine_core_type(machine, 0)->pmu);
	return err ? err : (int)(setting & 3);
}

void hwt_rule_rdpmc_off(struct hwt_machine *machine, struct hwt_diagnosis *report)
{
	bool arm = hwt_machine_processor(machine)->kind == HWT_VENDOR_ARM;
	struct hwt_finding *finding =
		hwt_findings_add(&report->findings, HWT_WARNING, "rdpmc-off", NULL,
				 "programs may not read counters directly: that ends in %s, and "
				 "hwt_read() falls back to a system call",
				 arm ? "SIGILL" : "SIGSEGV");

	hwt_deny(report->answers[HWT_ASK_RDPMC], "rdpmc-off");
	hwt_finding_set_evidence(finding, "%s is 0",
				 arm ? "kernel.perf_user_access" : "the PMU's rdpmc file in sysfs");
	if (arm)
		hwt_finding_set_fix(
			finding, "run `sysctl -w kernel.perf_user_access=1` as root (host-wide)");
	else
		hwt_finding_set_fix(finding,
				    "run `echo 1 >" HWT_PMU_DIR "/%s/rdpmc` as root (host-wide)",
				    hwt_machine_core_type(machine, 0)->pmu);
}

static void check_rdpmc(struct hwt_machine *machine, struct hwt_diagnosis *report)
{
	const struct hwt_answer *program = report->answers[HWT_ASK_PROGRAM];
	struct hwt_answer *answer = report->answers[HWT_ASK_RDPMC];
	bool arm = hwt_machine_processor(machine)->kind == HWT_VENDOR_ARM;
	int setting = hwt_user_read_switch(machine);

	if (setting == 0) {
		hwt_rule_rdpmc_off(machine, report);
	} else if (setting == 1) {
		if (program->causes)
			hwt_deny(answer, program->causes);
		hwt_conclude(answer, program->verdict,
			     "on a mapped perf event, as hwt_read() does");
		if (!arm)
			hwt_findings_add(
				&report->findings, HWT_NOTE, "rdpmc-needs-event",
				"use hwt_open() and hwt_read(), or map an event yourself; "
				"`hwtally program --allow-rdpmc` lifts this (host-wide)",
				"RDPMC ends in SIGSEGV unless the process has mapped a perf "
				"event, as the kernel's rdpmc switch is 1");
	} else if (setting > 1) {
		hwt_conclude(answer, HWT_YES, "always; it reads only what someone has programmed");
	} else {
		hwt_conclude(answer, HWT_UNKNOWN,
			     setting == -ENODATA ?
				     NEEDS_SNAPSHOT :
				     "the kernel's switch cannot be read; try --probe");
	}
}

/* Only root may read the driver's parameter, and securityfs may be masked or not mounted. */
static bool write_gates_are_hidden(struct hwt_machine *machine)
{
	struct hwt_host *host = hwt_machine_host(machine);

	if (hwt_diagnose_msr_access(machine, HWT_MSR_DEVICE, true))
		return false;
	return hwt_host_read(host, NULL, HWT_ALLOW_WRITES_FILE) == -EACCES ||
	       (hwt_host_read(host, NULL, HWT_LOCKDOWN_FILE) &&
		hwt_host_read(host, NULL, HWT_LSM_FILE));
}

static void check_msr(struct hwt_machine *machine, struct hwt_answer *answer, bool write)
{
	if (hwt_diagnose_msr_access(machine, HWT_MSR_ANY, write) == 0) {
		if (write && write_gates_are_hidden(machine))
			hwt_conclude(
				answer, HWT_UNKNOWN,
				"the device opens, but lockdown or allow_writes cannot be seen; "
				"try --probe");
		else if (write && hwt_diagnose_msr_access(machine, HWT_MSR_DEVICE, true) == 0)
			hwt_conclude(answer, HWT_YES, "each write taints the kernel");
		else
			hwt_conclude(answer, HWT_YES, NULL);
	} else if (hwt_diagnose_msr_access(machine, HWT_MSR_MODULE, write) == 0) {
		hwt_conclude(answer, HWT_YES, "counter registers only, through the hwtally module");
	} else if (hwt_diagnose_msr_access(machine, HWT_MSR_ANY, write) == -ENODATA) {
		hwt_conclude(answer, HWT_UNKNOWN, NEEDS_SNAPSHOT);
	} else {
		hwt_deny(answer, hwt_last_finding()->cause);
	}
}

static void check_msrs(struct hwt_machine *machine, struct hwt_diagnosis *report)
{
	struct hwt_answer *read = report->answers[HWT_ASK_MSR_READ];
	struct hwt_answer *write = report->answers[HWT_ASK_MSR_WRITE];
	struct hwt_findings gates hwt_auto_clear = { 0 };

	check_msr(machine, read, false);
	check_msr(machine, write, true);
	if (hwt_machine_processor(machine)->kind == HWT_VENDOR_ARM)
		return;
	hwt_diagnose_msr_gates(machine, &gates);
	hwt_for_each(gate, gates.items, gates.count) {
		bool writes_only = hwt_same(gate->cause, "lockdown") ||
				   hwt_same(gate->cause, "msr-writes-off");

		/* Most people never need the device. These two also stop root, who counts on it. */
		gate->severity = writes_only ? HWT_WARNING : HWT_NOTE;
		if (write->verdict == HWT_NO)
			hwt_deny(write, gate->cause);
		if (read->verdict == HWT_NO && !writes_only)
			hwt_deny(read, gate->cause);
	}
	hwt_findings_append(&report->findings, &gates);
}

void hwt_check_access(struct hwt_machine *machine, struct hwt_diagnosis *report)
{
	struct hwt_answer **answers = report->answers;
	const struct hwt_finding *no_pmu = hwt_rule_no_pmu(machine, &report->findings);
	const struct hwt_finding *blocked = hwt_rule_perf_call(machine, &report->findings);
	bool direct;

	check_msrs(machine, report);
	direct = answers[HWT_ASK_MSR_WRITE]->verdict == HWT_YES;
	deny_from(report, HWT_ASK_PROGRAM, blocked);
	check_scopes(machine, report, blocked);
	check_uncore(machine, report, direct);
	if (no_pmu)
		hwt_deny(answers[HWT_ASK_RDPMC], no_pmu->cause);
	else
		check_rdpmc(machine, report);

	for (int i = HWT_ASK_PROGRAM; i <= HWT_ASK_MACHINE; i++) {
		bool open = answers[i]->verdict == HWT_YES;

		if (no_pmu)
			hwt_deny(answers[i], no_pmu->cause);
		if (no_pmu && open)
			hwt_set_string(&answers[i]->detail, "software events work");
		else if (!no_pmu && answers[i]->verdict == HWT_NO && direct)
			hwt_set_string(&answers[i]->detail,
				       "--backend msr or kmod counts whole CPUs");
	}
}
