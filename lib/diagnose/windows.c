// SPDX-License-Identifier: MIT
/* What stands between a user of Windows and the counters: the driver, its signature and Hyper-V. */
#include <string.h>

#include <hwtally/util.h>

#include "diagnose/checkup.h"
#include "diagnose/msr-parts.h"
#include "diagnose/windows.h"

#define STEPS "as windows.md describes"

static bool is_set(struct hwt_machine *machine, const char *fact, const char *word)
{
	return hwt_host_file_has(hwt_machine_host(machine), fact, word);
}

bool hwt_machine_has_windows(struct hwt_machine *machine)
{
	return hwt_host_read(hwt_machine_host(machine), NULL, HWT_WINDOWS_RELEASE) == 0;
}

static void not_elevated(void)
{
	hwt_set_error("driver-permission", "start the terminal with \"Run as administrator\"",
		      "only an elevated administrator may open the driver");
}

void hwt_driver_not_opened(struct hwt_machine *machine, int err)
{
	if (err == -ENOENT)
		hwt_set_error("driver-missing",
			      "on a test machine, sign and install hwtally.sys " STEPS
			      ", and run `sc.exe start hwtally`",
			      "the driver hwtally.sys is not running");
	else if (err == -EACCES || err == -EPERM)
		not_elevated();
	else if (err == -EPROTONOSUPPORT || err == -ENOTTY)
		hwt_set_error("module-version", "install the hwtally.sys of this release",
			      "the running driver does not speak this program's interface");
	else
		hwt_msr_failed("hwtally.sys", err);
}

static void add_settings(struct hwt_machine *machine, struct hwt_diagnosis *report)
{
	static const struct {
		const char *name, *fact;
	} settings[] = {
		{ "windows", HWT_WINDOWS_RELEASE },
		{ "elevated", HWT_WINDOWS_ELEVATED },
		{ "test-signing", HWT_WINDOWS_TEST_SIGNING },
		{ "virtualization-based-security", HWT_WINDOWS_VBS },
	};

	hwt_for_each_struct(row, settings, HWT_ARRAY_SIZE(settings)) {
		struct hwt_setting *setting =
			hwt_append_new(report->settings, report->setting_count);

		if (!setting)
			return;
		setting->name = row->name;
		hwt_host_read(hwt_machine_host(machine), &setting->value, "%s", row->fact);
	}
}

static void deny_registers(struct hwt_diagnosis *report, const struct hwt_finding *why)
{
	for (int i = HWT_ASK_MACHINE; why && i < HWT_QUESTIONS; i++)
		if (i != HWT_ASK_RDPMC)
			hwt_deny(report->answers[i], why->cause);
}

/* An absent driver hides the obstacles behind it, which are best known before the next restart. */
static void check_driver(struct hwt_machine *machine, struct hwt_diagnosis *report)
{
	struct hwt_findings *findings = &report->findings;
	int err = hwt_diagnose_msr_access(machine, HWT_MSR_MODULE, true);

	if (err)
		deny_registers(report, hwt_findings_add_error(findings, HWT_ERROR));
	if (err != -ENOENT)
		return;
	if (is_set(machine, HWT_WINDOWS_ELEVATED, "off")) {
		not_elevated();
		deny_registers(report, hwt_findings_add_error(findings, HWT_ERROR));
	}
	if (is_set(machine, HWT_WINDOWS_TEST_SIGNING, "off"))
		deny_registers(report,
			       hwt_findings_add(findings, HWT_ERROR, "test-signing-off",
						"on a test machine without Secure Boot, run "
						"`bcdedit /set testsigning on`, and restart",
						"test signing is off, so Windows loads only "
						"drivers that Microsoft has signed"));
}

/* Hyper-V runs beneath the host's own Windows too, which CPUID then shows as a guest. */
static void check_hypervisor(struct hwt_machine *machine, struct hwt_findings *findings)
{
	if (hwt_same(hwt_machine_processor(machine)->hypervisor, "Hyper-V"))
		hwt_findings_add(findings, HWT_WARNING, "hyper-v",
				 "on a host, run `bcdedit /set hypervisorlaunchtype off`, and "
				 "restart; that also stops WSL 2 and virtual machines",
				 "Windows runs on Hyper-V, which may hide counters, and above all "
				 "those of the uncore");
	if (is_set(machine, HWT_WINDOWS_VBS, "on"))
		hwt_findings_add(findings, HWT_WARNING, "virtualization-based-security",
				 "on a test machine, turn off Memory integrity under Core "
				 "isolation, and any policy that asks for it, and restart",
				 "virtualization-based security is on; it blocks registers that it "
				 "does not know, and logs event 12550 when it does");
}

static void check_uncore(struct hwt_machine *machine, struct hwt_diagnosis *report)
{
	struct hwt_answer *answer = report->answers[HWT_ASK_UNCORE];

	if (hwt_machine_processor(machine)->hypervisor) {
		hwt_conclude(answer, HWT_UNKNOWN, "the hypervisor may hide its registers");
	} else if (hwt_has_uncore_registers(machine)) {
		hwt_conclude(answer, HWT_YES, "the last-level cache");
	} else {
		hwt_deny(answer, "no-uncore");
		hwt_findings_add(&report->findings, HWT_NOTE, "no-uncore", "count it on Linux",
				 "the uncore registers of this model are not known");
	}
}

void hwt_check_windows(struct hwt_machine *machine, struct hwt_diagnosis *report)
{
	const struct hwt_finding *no_pmu = hwt_rule_no_pmu(machine, &report->findings);
	struct hwt_answer **answers = report->answers;

	hwt_findings_add(&report->findings, HWT_WARNING, "experimental",
			 "use a test machine, and check the counts against another tool",
			 "hwtally has never run on Windows or on a real PMU, only under Wine with "
			 "a model of the registers. Loading, signing, access control, affinity, "
			 "IRQL and sleep are untested, and a fault in a driver stops the machine");
	add_settings(machine, report);
	check_driver(machine, report);
	check_hypervisor(machine, &report->findings);
	check_uncore(machine, report);
	if (no_pmu)
		hwt_deny(answers[HWT_ASK_MACHINE], no_pmu->cause);
	hwt_conclude(answers[HWT_ASK_MACHINE], HWT_YES, "through the driver");
	hwt_conclude(answers[HWT_ASK_MSR_READ], HWT_YES, "counter registers only");
	hwt_conclude(answers[HWT_ASK_MSR_WRITE], HWT_YES,
		     "counter registers only, and until the program ends");
	hwt_deny(answers[HWT_ASK_PROGRAM], "needs-linux");
	hwt_deny(answers[HWT_ASK_KERNEL], "needs-linux");
	hwt_deny(answers[HWT_ASK_RDPMC], "needs-linux");
	hwt_findings_add(&report->findings, HWT_NOTE, "needs-linux",
			 "count the whole machine with `hwtally stat -a`",
			 "counting one program, and RDPMC, need Linux");
}
