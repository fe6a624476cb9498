// SPDX-License-Identifier: MIT
/* From perf_event's errno, which rarely names a cause, to the cause. */
#include <inttypes.h>

#include <hwtally/util.h>

#include "diagnose/perf.h"
#include "diagnose/rules.h"
#include "event/event.h"
#include "os/perf.h"

static bool is_core(const struct hwt_perf_attempt *attempt)
{
	return attempt->encoding && attempt->encoding->kind == HWT_PMU_CORE;
}

static enum hwt_scope scope_of(struct hwt_machine *machine, const struct hwt_perf_attempt *attempt)
{
	if (attempt->cpu_wide)
		return HWT_SCOPE_CPU;
	/* AnyThread sees the other thread's work, so the kernel treats it like a whole CPU. */
	if (is_core(attempt) && attempt->encoding->config & HWT_SELECT_ANYTHREAD &&
	    hwt_machine_processor(machine)->kind == HWT_VENDOR_INTEL)
		return HWT_SCOPE_CPU;
	return attempt->rings & HWT_KERNEL ? HWT_SCOPE_KERNEL : HWT_SCOPE_USER;
}

/* Level 3 closes everything only on kernels that were patched for it, so that is tried. */
static void add_paranoid(struct hwt_machine *machine, enum hwt_scope scope,
			 struct hwt_findings *findings)
{
	if (hwt_paranoid_closes(machine, HWT_SCOPE_USER) && hwt_try_scope(machine, HWT_SCOPE_USER))
		hwt_rule_paranoid(machine, HWT_SCOPE_USER, scope, findings);
	else if (scope != HWT_SCOPE_USER && hwt_paranoid_closes(machine, scope))
		hwt_rule_paranoid(machine, scope, scope, findings);
}

static void explain_refusal(struct hwt_machine *machine, const struct hwt_perf_attempt *attempt,
			    int err, struct hwt_findings *findings)
{
	enum hwt_scope scope = scope_of(machine, attempt);

	add_paranoid(machine, scope, findings);
	if (findings->count)
		return;
	if (hwt_try_scope(machine, scope))
		hwt_rule_refused(machine, scope, err, findings);
	else if (attempt->pid)
		hwt_findings_add(findings, HWT_ERROR, "process-permission",
				 "count as the user who owns it, or with CAP_PERFMON",
				 "process %" PRId64 " belongs to another user, or cannot be traced",
				 attempt->pid);
	else
		hwt_findings_add(findings, HWT_ERROR, "security-policy",
				 "count it as root, or with CAP_PERFMON",
				 "the kernel keeps %s for privileged users (%s)", attempt->event,
				 hwt_errno_name(err));
}

static void explain_unsupported(const struct hwt_perf_attempt *attempt, int err,
				struct hwt_findings *findings)
{
	const struct hwt_encoding *encoding = attempt->encoding;
	const char *pmu = encoding ? encoding->pmu : "perf_event";
	const char *fix = "`hwtally list` shows the events of this machine";

	if (encoding && encoding->kind == HWT_PMU_UNCORE && !attempt->cpu_wide)
		fix = "it counts a socket and not a task: use -a";
	else if (encoding && encoding->type == PERF_TYPE_BREAKPOINT)
		fix = err == -ENOSPC ?
			      "watch fewer addresses: most processors have four breakpoints" :
			      "the address must be a multiple of the length, and x86 "
			      "cannot watch reads without writes";
	else if (encoding && encoding->needs_slots)
		fix = "top-down events count only in a group whose first event is `slots`";
	else if (!is_core(attempt) && attempt->rings != (HWT_USER | HWT_KERNEL))
		fix = "this PMU may be unable to tell user mode from the kernel: leave out :u or "
		      ":k";
	hwt_findings_add(findings, HWT_ERROR, "unsupported-event", fix,
			 "the kernel's %s driver refuses %s (%s)", pmu, attempt->event,
			 hwt_errno_name(err));
}

static void explain(struct hwt_machine *machine, const struct hwt_perf_attempt *attempt, int err,
		    struct hwt_findings *findings)
{
	if (err == -EMFILE) {
		hwt_rule_fd_limit(machine, attempt->descriptors, findings);
	} else if (hwt_rule_perf_call(machine, findings)) {
		add_paranoid(machine, scope_of(machine, attempt), findings);
	} else if (err == -EACCES || err == -EPERM) {
		explain_refusal(machine, attempt, err, findings);
	} else if (err == -ENFILE) {
		hwt_findings_add(findings, HWT_ERROR, "fd-limit",
				 "raise the sysctl fs.file-max (host-wide)",
				 "the whole system is out of file descriptors");
	} else if (err == -ESRCH) {
		hwt_findings_add(findings, HWT_ERROR, "no-process", NULL,
				 "the process to count does not exist, or has ended");
	} else if (err == -ENOMEM) {
		hwt_findings_add(findings, HWT_ERROR, "no-memory", NULL,
				 "the kernel has no memory for %s", attempt->event);
	} else if (is_core(attempt) && hwt_rule_no_pmu(machine, findings)) {
		return;
	} else if (err == -EBUSY) {
		hwt_findings_add(findings, HWT_ERROR, "counter-busy",
				 "stop the profiler or module that reserved it; `hwtally doctor` "
				 "lists possible holders",
				 "the PMU is reserved by another user, so %s cannot be opened",
				 attempt->event);
	} else if (err == -ENXIO && is_core(attempt)) {
		/* Not only with config1: for names such as LLC-loads the kernel fills that in. */
		hwt_findings_add(
			findings, HWT_ERROR, "no-extra-register",
			"choose an event that needs no extra register, or count on the host",
			"%s needs an extra register that this machine does not have, as is "
			"usual in a guest",
			attempt->event);
	} else {
		explain_unsupported(attempt, err, findings);
	}
}

int hwt_diagnose_open(struct hwt_machine *machine, const struct hwt_perf_attempt *attempt, int err)
{
	struct hwt_findings findings = { 0 };

	explain(machine, attempt, err, &findings);
	hwt_raise_findings(&findings);
	return err;
}

void hwt_diagnose_not_scheduled(struct hwt_machine *machine, const char *event)
{
	if (hwt_watchdog_is_on(machine))
		hwt_set_error(
			"not-scheduled", HWT_WATCHDOG_FIX,
			"%s never got a counter: its group is too large beside the NMI "
			"watchdog, others hold the counters, or the run ended before its turn",
			event);
	else
		hwt_set_error(
			"not-scheduled",
			"count fewer events at once, or for longer; `hwtally doctor` lists who "
			"may hold the counters",
			"%s never got a counter: its group is too large, others hold the "
			"counters, or the run ended before its turn",
			event);
}

void hwt_diagnose_narrowed(struct hwt_machine *machine)
{
	struct hwt_findings findings = { 0 };

	hwt_rule_refused(machine, HWT_SCOPE_KERNEL, -EACCES, &findings);
	hwt_raise_findings(&findings);
	hwt_prefix_error("only user mode is counted");
}
