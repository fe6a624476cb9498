/* SPDX-License-Identifier: MIT */
/*
 * The rules that `doctor`, `stat` and hwt_last_error() share. They learn everything through the
 * machine's host, so they give the same findings from a snapshot. Each adds to a list.
 */
#ifndef HWT_DIAGNOSE_RULES_H
#define HWT_DIAGNOSE_RULES_H

#include <hwtally/finding.h>

#include "host/trial.h"
#include "machine/machine.h"

/* Where a guest runs, and how it gets a PMU there. */
struct hwt_platform {
	const char *name;
	const char *fix;
};

/* False on bare metal. */
bool hwt_find_platform(struct hwt_machine *machine, struct hwt_platform *platform);

/* A rule returns the finding that it adds, or NULL. */
struct hwt_finding *hwt_rule_no_pmu(struct hwt_machine *machine, struct hwt_findings *findings);

/* Whatever keeps perf_event_open() from the kernel: seccomp, gVisor, a kernel without it. */
struct hwt_finding *hwt_rule_perf_call(struct hwt_machine *machine, struct hwt_findings *findings);

/* What the kernel says to a software event of this scope. */
int hwt_try_scope(struct hwt_machine *machine, enum hwt_scope scope);

/* Whether perf_event_paranoid closes a scope to this process, going by its documented levels. */
bool hwt_paranoid_closes(struct hwt_machine *machine, enum hwt_scope scope);

/* The finding for a scope that it closes, where `wanted` is the widest that the fix should open. */
struct hwt_finding *hwt_rule_paranoid(struct hwt_machine *machine, enum hwt_scope closed,
				      enum hwt_scope wanted, struct hwt_findings *findings);

/* The finding for a scope that the kernel itself refused with `err`, EACCES or EPERM. */
struct hwt_finding *hwt_rule_refused(struct hwt_machine *machine, enum hwt_scope scope, int err,
				     struct hwt_findings *findings);

struct hwt_finding *hwt_rule_fd_limit(struct hwt_machine *machine, size_t needed,
				      struct hwt_findings *findings);

/* Whether the NMI watchdog holds a counter. It does on every core type, or on none. */
bool hwt_watchdog_is_on(struct hwt_machine *machine);

#define HWT_WATCHDOG_FIX                                                              \
	"count fewer events at once, or free the watchdog's counter with `sysctl -w " \
	"kernel.nmi_watchdog=0` (host-wide, and hard lockups then go undetected)"

/* "EACCES" for -EACCES. */
const char *hwt_errno_name(int err);

/* Makes the first finding the last error, names the others in it, and clears the list. */
void hwt_raise_findings(struct hwt_findings *findings);

#endif
