// SPDX-License-Identifier: MIT
/* The doctor's round: gathers the facts in an order that spoils none, and applies the rules. */
#include <inttypes.h>
#include <stdlib.h>

#include <hwtally/program.h>
#include <hwtally/util.h>

#include "diagnose/msr.h"
#include "diagnose/windows.h"
#include "probe/probe.h"

static int describe_running(char **text, const struct hwt_running *running)
{
	char *cpus hwt_auto_free = hwt_cpuset_format(&running->cpus);

	if (!cpus)
		return -ENOMEM;
	return hwt_append_string(text, "%s\t%s\t%s\t%#" PRIx64 "\t%s\t%s\n", running->counter, cpus,
				 hwt_replace_controls(running->event, ""), running->control,
				 running->owner, running->cause ? running->cause : "");
}

/* The probes open a machine of their own: what the backends ask must stay out of a snapshot. */
static int probe_enabled(char **text, const void *backend)
{
	struct hwt_options options = { sizeof(options), .backend = backend };
	struct hwt_program *program;
	int err = hwt_program_show(&program, &options);

	if (err)
		return err;
	for (size_t i = 0; !err && i < program->counter_count; i++)
		err = describe_running(text, program->counters[i]);
	for (size_t i = 0; !err && i < program->findings.count; i++) {
		struct hwt_finding *finding = program->findings.items[i];

		if (finding->severity > HWT_NOTE)
			err = hwt_append_string(
				text, "!%s\t%s\t%s\n", finding->cause,
				hwt_replace_controls(finding->message, ""),
				finding->fix ? hwt_replace_controls(finding->fix, "") : "");
	}
	hwt_program_close(program, NULL);
	return err;
}

/* The backend that reaches the registers, or NULL. */
static const char *direct_backend(struct hwt_machine *machine, bool write)
{
	if (hwt_machine_processor(machine)->kind == HWT_VENDOR_ARM ||
	    !hwt_machine_core_type(machine, 0)->general)
		return NULL;
	if (hwt_diagnose_msr_access(machine, HWT_MSR_ANY, write) == 0)
		return "msr";
	return hwt_diagnose_msr_access(machine, HWT_MSR_MODULE, write) == 0 ? "kmod" : NULL;
}

/* NULL where the registers cannot be read. */
static char *enabled_counters(struct hwt_machine *machine)
{
	const char *backend = direct_backend(machine, false);
	char *text = NULL;

	if (backend)
		hwt_host_probe(hwt_machine_host(machine), &text, probe_enabled, backend,
			       "enabled counters");
	return text;
}

int hwt_machine_usage(struct hwt_usage **usage, struct hwt_machine *machine,
		      const struct hwt_core_type *type)
{
	char *enabled hwt_auto_free = NULL;

	*usage = malloc(sizeof(**usage));
	if (!*usage)
		return hwt_no_memory();
	enabled = enabled_counters(machine);
	hwt_find_usage(machine, type, enabled, *usage);
	return 0;
}

void hwt_usage_free(struct hwt_usage *usage)
{
	if (usage)
		free(usage->why);
	free(usage);
}

static const char *reason_to_avoid_perf(struct hwt_machine *machine, const char *enabled)
{
	if (hwt_try_perf_call(hwt_machine_host(machine)) == HWT_TRIAL_KILLED)
		return "seccomp";
	/* Linux does not look whether a counter is in use before it takes it. */
	if (enabled && (strstr(enabled, "\tanother program\t") || strstr(enabled, "hwtally")))
		return "would-steal";
	return NULL;
}

static void probe(struct hwt_machine *machine, const struct hwt_probe_plan *plan,
		  struct hwt_diagnosis *report)
{
	char *grid hwt_auto_free = NULL, *groups hwt_auto_free = NULL;
	int err = hwt_host_probe(hwt_machine_host(machine), &grid, hwt_probe_grid, plan, "grid");

	if (err && err != -ENODATA)
		hwt_findings_add(&report->findings, HWT_ERROR, "system-error", NULL,
				 "the probe could not run: %s", strerror(-err));
	hwt_check_grid(machine, grid, report);
	if (!hwt_machine_is_live(machine) || (plan->perf && !plan->perf_refusal))
		hwt_host_probe(hwt_machine_host(machine), &groups, hwt_probe_groups, NULL,
			       "metric groups");
	hwt_check_groups(groups, report);
	hwt_check_user_reads(machine, plan, report);
}

/* Equally grave findings keep their order. */
static void sort_findings(struct hwt_findings *findings)
{
	for (size_t i = 1; i < findings->count; i++) {
		struct hwt_finding *finding = findings->items[i];
		size_t place = i;

		for (; place && findings->items[place - 1]->severity < finding->severity; place--)
			findings->items[place] = findings->items[place - 1];
		findings->items[place] = finding;
	}
}

int hwt_doctor(struct hwt_diagnosis **diagnosis, struct hwt_machine *machine, unsigned int flags)
{
	struct hwt_probe_plan plan = { .perf = flags & HWT_PROBE_PERF };
	struct hwt_diagnosis *report;
	char *enabled;

	if (flags & ~(unsigned int)(HWT_PROBE_PERF | HWT_PROBE_DIRECT))
		return hwt_fail(-EINVAL, "bad-input", NULL, "unknown flags %#x", flags);
	report = hwt_diagnosis_new();
	if (!report)
		return hwt_no_memory();
	hwt_host_record(hwt_machine_host(machine));
	/* The registers come first: any hardware event makes Linux write some of them. */
	enabled = enabled_counters(machine);
	if (flags & HWT_PROBE_PERF)
		plan.perf_refusal = reason_to_avoid_perf(machine, enabled);
	hwt_check_settings(machine, report);
	if (hwt_machine_has_windows(machine))
		hwt_check_windows(machine, report);
	else
		hwt_check_access(machine, report);
	hwt_check_holders(machine, enabled, report);
	hwt_check_pitfalls(machine, &report->findings);
	free(enabled);
	if (flags & HWT_PROBE_DIRECT)
		plan.direct = direct_backend(machine, true);
	if (flags || !hwt_machine_is_live(machine))
		probe(machine, &plan, report);
	sort_findings(&report->findings);
	*diagnosis = report;
	return 0;
}
