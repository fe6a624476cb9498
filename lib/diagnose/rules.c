// SPDX-License-Identifier: MIT
/* What the rules have in common. */
#include <hwtally/util.h>

#include "diagnose/rules.h"

const char *hwt_errno_name(int err)
{
	return strerrorname_np(-err) ?: "an unknown error";
}

void hwt_raise_findings(struct hwt_findings *findings)
{
	if (findings->count)
		hwt_raise(findings->items[0]);
	else
		(void)hwt_no_memory();
	for (size_t i = 1; i < findings->count; i++) {
		const struct hwt_finding *last = hwt_last_finding(), *also = findings->items[i];

		hwt_set_error(last->cause, last->fix, "%s; also %s: %s", last->message, also->cause,
			      also->message);
		if (last->fix && also->fix)
			hwt_set_fix("%s. Then %s", last->fix, also->fix);
	}
	hwt_findings_clear(findings);
}

bool hwt_watchdog_is_on(struct hwt_machine *machine)
{
	return hwt_watchdog_counters(machine, hwt_machine_core_type(machine, 0));
}

int hwt_try_scope(struct hwt_machine *machine, enum hwt_scope scope)
{
	return hwt_try_perf_event(hwt_machine_host(machine), scope,
				  hwt_cpuset_next(hwt_machine_online(machine), -1),
				  PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
}
