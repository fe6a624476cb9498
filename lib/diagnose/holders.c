// SPDX-License-Identifier: MIT
/* Who holds the counters, and how many that leaves. */
#include <stdlib.h>

#include <hwtally/event.h>
#include <hwtally/util.h>

#include "diagnose/checkup.h"
#include "host/process.h"

#define WATCHDOG "the NMI watchdog"
#define MAX_NAMED 12

/* A damaged snapshot could list counters without end. */
#define MAX_FINDINGS 1000

static bool is_arm(struct hwt_machine *machine)
{
	return hwt_machine_processor(machine)->kind == HWT_VENDOR_ARM;
}

static void add_reason(struct hwt_usage *usage, const char *holder, const char *counter)
{
	char *reason hwt_auto_free = hwt_format("%s holds %s", holder, counter);

	if (reason && (!usage->why || (strlen(usage->why) < 1000 && !strstr(usage->why, reason))))
		hwt_append_string(&usage->why, "%s%s", usage->why ? "; " : "", reason);
}

static uint64_t enabled_counters(const struct hwt_core_type *type, char *enabled,
				 struct hwt_usage *usage)
{
	uint64_t busy = 0;

	hwt_for_each_line(line, enabled) {
		char *fields[HWT_ENABLED_FIELDS];
		struct hwt_cpuset cpus;

		if (!hwt_split_fields(line, fields, HWT_ENABLED_FIELDS) ||
		    hwt_cpuset_parse(&cpus, fields[HWT_ENABLED_CPUS]))
			continue;
		hwt_cpuset_intersect(&cpus, &type->cpus);
		hwt_for_each_bit(counter, hwt_core_counters(type)) {
			if (hwt_cpuset_next(&cpus, -1) < 0 ||
			    !hwt_same(hwt_counter_name(counter), fields[HWT_ENABLED_COUNTER]))
				continue;
			busy |= HWT_BIT(counter);
			add_reason(usage, fields[HWT_ENABLED_OWNER], fields[HWT_ENABLED_COUNTER]);
		}
	}
	return busy;
}

static void find_arm_usage(struct hwt_machine *machine, const struct hwt_core_type *type,
			   struct hwt_usage *usage)
{
	const struct hwt_pmu *pmu = hwt_machine_find_pmu(machine, type->pmu);
	struct hwt_host *host = hwt_machine_host(machine);
	int general = pmu ? hwt_arm_free_counters(host, pmu->type, &type->cpus, false) : -ENOENT;
	unsigned int expected = usage->free_general + usage->free_fixed;

	if (general < 0)
		return;
	usage->exact = true;
	usage->free_general = HWT_MIN(usage->free_general, (unsigned int)general);
	usage->free_fixed = hwt_arm_free_counters(host, pmu->type, &type->cpus, true) > general;
	if (usage->free_general + usage->free_fixed < expected)
		add_reason(usage, "a user of pinned events", usage->why ? "others" : "the rest");
}

void hwt_find_usage(struct hwt_machine *machine, const struct hwt_core_type *type, char *enabled,
		    struct hwt_usage *usage)
{
	uint64_t busy;

	*usage = (struct hwt_usage){ .exact = enabled || !type->general };
	busy = enabled ? enabled_counters(type, enabled, usage) :
			 hwt_watchdog_counters(machine, type);
	if (!enabled && busy)
		add_reason(usage, WATCHDOG, hwt_counter_name(__builtin_ctzll(busy)));
	usage->free_general = (unsigned int)__builtin_popcountll(type->general & ~busy);
	usage->free_fixed =
		(unsigned int)__builtin_popcountll(type->fixed & ~(busy >> HWT_FIXED(0)));
	if (is_arm(machine) && type->general)
		find_arm_usage(machine, type, usage);
}

static void add_watchdog(struct hwt_findings *findings, const char *counter, const char *control)
{
	struct hwt_finding *finding = hwt_findings_add(
		findings, HWT_NOTE, "watchdog", HWT_WATCHDOG_FIX,
		"the NMI watchdog holds a counter, so a group that needs them all never runs");

	if (control)
		hwt_finding_set_evidence(finding,
					 "kernel.nmi_watchdog is 1, and %s's control is %s",
					 counter, control);
	else if (finding && !finding->evidence)
		hwt_finding_set_evidence(finding, "kernel.nmi_watchdog is 1");
}

static const char *how_to_free(const char *owner)
{
	if (strstr(owner, "hwtally"))
		return strstr(owner, "process") ? "wait for that run to end" :
						  "`hwtally restore` frees it";
	if (hwt_same(owner, "perf"))
		return "stop the program that counts through perf, or use the other counters";
	return "stop the tool that programmed it, or use the other counters; perf would overwrite "
	       "it";
}

static void check_counter(char **fields, struct hwt_findings *findings)
{
	const char *counter = fields[HWT_ENABLED_COUNTER], *cpus = fields[HWT_ENABLED_CPUS];
	const char *owner = fields[HWT_ENABLED_OWNER];
	struct hwt_finding *finding;

	if (hwt_same(owner, WATCHDOG)) {
		add_watchdog(findings, counter, fields[HWT_ENABLED_CONTROL]);
		return;
	}
	finding = hwt_findings_add(findings, HWT_WARNING, "counter-busy", how_to_free(owner),
				   "%s on CPUs %s is held by %s, for %s", counter, cpus, owner,
				   fields[HWT_ENABLED_EVENT]);
	hwt_finding_set_evidence(finding, "its control is %s%s%s", fields[HWT_ENABLED_CONTROL],
				 *fields[HWT_ENABLED_CAUSE] ? ", and it stands still: " : "",
				 fields[HWT_ENABLED_CAUSE]);
}

static void check_line(char *line, struct hwt_findings *findings)
{
	char *fields[HWT_ENABLED_FIELDS];

	if (*line != '!' && hwt_split_fields(line, fields, HWT_ENABLED_FIELDS))
		check_counter(fields, findings);
	else if (*line == '!' && hwt_split_fields(line + 1, fields, 3))
		hwt_findings_add(findings, HWT_WARNING, fields[0], *fields[2] ? fields[2] : NULL,
				 "%s", fields[1]);
}

static void check_pinned(struct hwt_machine *machine, const struct hwt_core_type *type,
			 struct hwt_diagnosis *report)
{
	unsigned int all = (unsigned int)__builtin_popcountll(type->general), left;
	struct hwt_finding *finding;
	struct hwt_usage usage;

	hwt_find_usage(machine, type, NULL, &usage);
	free(usage.why);
	left = usage.free_general;
	if (left == all && (usage.free_fixed || hwt_watchdog_counters(machine, type)))
		return;
	finding = hwt_findings_add(
		&report->findings, left ? HWT_WARNING : HWT_ERROR, "counter-busy",
		"stop the program that holds them, or count fewer events at once",
		"pinned events hold %u of the %u general counters of %s%s", all - left, all,
		type->pmu, usage.free_fixed ? "" : ", and the cycle counter");
	hwt_finding_set_evidence(finding,
				 "a larger group of events opens, but never gets the counters");
	for (int i = HWT_ASK_PROGRAM; !left && i <= HWT_ASK_MACHINE; i++)
		hwt_deny(report->answers[i], "counter-busy");
}

static void check_processes(struct hwt_host *host, struct hwt_findings *findings)
{
	char *lines hwt_auto_free = NULL, *list hwt_auto_free = NULL, *fields[3];
	struct hwt_finding *finding;
	bool complete = true;
	size_t count = 0;

	hwt_host_probe(host, &lines, hwt_find_perf_users, NULL, "perf users");
	hwt_for_each_line(line, lines) {
		if (!hwt_split_fields(line, fields, HWT_ARRAY_SIZE(fields)))
			complete = false;
		else if (count++ < MAX_NAMED)
			hwt_append_string(&list, "%s%s (process %s, %s open)", list ? ", " : "",
					  fields[2], fields[0], fields[1]);
	}
	if (list) {
		finding = hwt_findings_add(
			findings, HWT_NOTE, "possible-holder",
			"if your events are multiplexed or never run, stop these first",
			"these processes have perf descriptors, and may hold "
			"counters: %s%s",
			list, count > MAX_NAMED ? ", and more" : "");
		hwt_finding_set_evidence(finding, "the descriptors in /proc/*/fd%s",
					 complete ? "" : ", of which only a part could be read");
	}
}

static void check_firmware(struct hwt_host *host, struct hwt_findings *findings)
{
	struct hwt_finding *finding;
	char *line hwt_auto_free = NULL;

	/* A seccomp filter may kill a process that asks for the log. */
	if (!hwt_host_has_seccomp(host))
		hwt_host_probe(host, &line, hwt_find_firmware_line, NULL,
			       "firmware in the boot log");
	if (line && *line) {
		finding =
			hwt_findings_add(findings, HWT_WARNING, "firmware-counter",
					 "turn off the firmware's own power or utilisation "
					 "monitoring in its set-up, or update it",
					 "the firmware was using a counter when Linux started, and "
					 "may still change it");
		hwt_finding_set_evidence(finding, "the boot log says: %s", line);
	}
}

void hwt_check_holders(struct hwt_machine *machine, char *enabled, struct hwt_diagnosis *report)
{
	struct hwt_findings *findings = &report->findings;
	const struct hwt_core_type *type;

	/* The sysctl is also 1 for a watchdog that needs no counter: the registers tell. */
	if (hwt_watchdog_is_on(machine) && (!enabled || strstr(enabled, "\tperf\t")))
		add_watchdog(findings, NULL, NULL);
	hwt_for_each_line(line, enabled)
		if (findings->count < MAX_FINDINGS)
			check_line(line, findings);
	for (size_t i = 0; is_arm(machine) && (type = hwt_machine_core_type(machine, i)); i++)
		if (type->general)
			check_pinned(machine, type, report);
	if (!is_arm(machine) && hwt_machine_core_type(machine, 0)->general)
		check_firmware(hwt_machine_host(machine), findings);
	check_processes(hwt_machine_host(machine), findings);
}
