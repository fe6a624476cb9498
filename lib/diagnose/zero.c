// SPDX-License-Identifier: MIT
/* Why an event has never been seen to advance, and what to do about it. */
#include <hwtally/util.h>

#include "diagnose/rules.h"
#include "diagnose/zero.h"

#define ESTIMATE "the option `--estimate` simulates instructions, branches and caches"
#define PROBE "`hwtally doctor --probe` lists the metric groups that work here"

/* These clouds choose the events by the kind of instance, which their platform's fix explains. */
static bool filters_by_instance(const struct hwt_platform *platform)
{
	return hwt_same(platform->name, "Amazon EC2") ||
	       hwt_same(platform->name, "Google Compute Engine");
}

/* The message names no event, so that one finding serves all: each count carries the cause. */
struct hwt_finding *hwt_rule_filtered(struct hwt_machine *machine, enum hwt_severity severity,
				      struct hwt_findings *findings)
{
	struct hwt_platform platform = { "the hypervisor" };
	struct hwt_finding *finding;

	hwt_find_platform(machine, &platform);
	finding =
		hwt_findings_add(findings, severity, "event-filtered", NULL,
				 "%s filters out some events: they open, but stay at zero even in "
				 "a workload that causes them",
				 platform.name);
	hwt_finding_set_fix(finding, "%s. " PROBE ", and " ESTIMATE,
			    filters_by_instance(&platform) ?
				    platform.fix :
				    "ask the host's administrator to allow them; in a cloud, "
				    "choose a whole-socket or bare-metal size");
	return finding;
}

static struct hwt_finding *dead_ring(const struct hwt_zero *zero, struct hwt_findings *findings)
{
	const bool chosen = zero->counter != HWT_ANY_COUNTER;

	return hwt_findings_add(
		findings, HWT_ERROR, "dead-ring",
		chosen ?
			"choose another counter with EVENT@pmcN, or leave out :u or :k" :
			"leave out :u or :k, or choose a counter with --backend msr and EVENT@pmcN",
		"%s stays at zero%s%s, which counts only when user mode and the kernel are both "
		"selected",
		zero->event->name, chosen ? " on " : " on its counter",
		chosen ? hwt_counter_name(zero->counter) : "");
}

const struct hwt_finding *hwt_rule_zero(struct hwt_machine *machine, const struct hwt_zero *zero,
					struct hwt_findings *findings)
{
	if (zero->fault == HWT_ZERO_DEAD_RING)
		return dead_ring(zero, findings);
	if (zero->fault < HWT_ZERO_DEAD_RING)
		return hwt_findings_add(
			findings, HWT_WARNING, "zero-unproven",
			"count the event once in a program that is sure to cause it",
			"an event is 0 and has never advanced here, so it may not be counted at "
			"all; "
			"%s",
			zero->fault == HWT_ZERO_UNTRIED ?
				"the workload that would show this could not be counted" :
				"hwtally knows no workload that must cause it");
	/* No hypervisor that offers a PMU withholds instructions. */
	if (zero->fault == HWT_ZERO_DEAD && hwt_machine_processor(machine)->hypervisor &&
	    !hwt_same(zero->event->portable, "instructions"))
		return hwt_rule_filtered(machine, HWT_ERROR, findings);
	return hwt_findings_add(findings, HWT_ERROR, "not-advancing",
				"`hwtally doctor --probe` tries every counter",
				"%s stays at zero even in a workload that causes it",
				zero->event->name);
}
