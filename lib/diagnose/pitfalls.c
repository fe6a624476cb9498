// SPDX-License-Identifier: MIT
/* What lets events open and yet spoils their counts: errata, core types, limits and cpusets. */
#include <inttypes.h>

#include <hwtally/util.h>

#include "diagnose/checkup.h"
#include "host/process.h"

/* Intel's architectural events 3 and 4. */
#define LLC_EVENTS 0x18

/* A machine-wide count of this many events should fit the limit on descriptors. */
#define USUAL_EVENTS 16

static const struct erratum {
	const char *designs; /* or NULL for any */
	uint64_t features;
	uint64_t counters; /* that the core must have */
	bool smt;
	const char *message, *fix;
} errata[] = {
	{ .features = HWT_PMU_TSX_ERRATUM,
	  .counters = 1 << 3,
	  .message = "general counter 3 gives wrong counts while TSX is in use, unless bit 0 of "
		     "TSX_FORCE_ABORT (0x10f) is set",
	  .fix = "avoid pmc3 in hand-written code; perf and hwtally take care of it" },
	{ "broadwell", .counters = 0xf0,
	  .message =
		  "with SMT off, general counters 4 to 7 can read 0 for events in user mode alone",
	  .fix = "count at most four such events at once, on counters 0 to 3" },
	{ "sandybridge ivybridge haswell", .smt = true,
	  .message = "with SMT on, the memory events 0xD0 to 0xD3 can corrupt the same counter of "
		     "the core's other thread",
	  .fix = "count them through perf, which schedules around it, or turn SMT off" },
};

static void check_errata(const struct hwt_core_type *type, struct hwt_findings *findings)
{
	for (const struct erratum *row = errata; row < errata + HWT_ARRAY_SIZE(errata); row++)
		if ((!row->designs || hwt_word_in(type->design, row->designs)) &&
		    (type->features & row->features) == row->features &&
		    (type->general & row->counters) == row->counters && (type->smt || !row->smt))
			hwt_findings_add(findings, HWT_NOTE, "erratum", row->fix, "%s",
					 row->message);
}

static void check_core_types(struct hwt_machine *machine, struct hwt_findings *findings)
{
	struct hwt_finding *finding;
	char *list hwt_auto_free = NULL;

	if (!hwt_machine_core_type(machine, 1))
		return;
	hwt_for_each_core_type(type, machine) {
		char *cpus hwt_auto_free = hwt_cpuset_format(&type->cpus);

		hwt_append_string(&list, "%s%s on CPUs %s", list ? "; " : "", type->pmu,
				  cpus ? cpus : "?");
	}
	finding = hwt_findings_add(findings, HWT_NOTE, "wrong-core-type",
				   "open each event once for each core type and add the counts, as "
				   "hwtally does, or pin the program to one type",
				   "this processor has several core types: an event of one reads 0 "
				   "while the program runs on another, and their codes differ");
	hwt_finding_set_evidence(finding, "%s", list ? list : "");
}

static void check_guest_events(struct hwt_machine *machine, struct hwt_findings *findings)
{
	const struct hwt_core_type *type = hwt_machine_core_type(machine, 0);
	struct hwt_platform platform;
	struct hwt_finding *finding;

	if (!type->arch_events || (type->arch_events & LLC_EVENTS) == LLC_EVENTS ||
	    !hwt_find_platform(machine, &platform))
		return;
	finding = hwt_findings_add(findings, HWT_WARNING, "unsupported-event", platform.fix,
				   "%s withholds the last-level cache events", platform.name);
	hwt_finding_set_evidence(finding, "CPUID leaf 0xA marks them as unavailable");
}

static void check_limits(struct hwt_machine *machine, struct hwt_findings *findings)
{
	size_t needed = (size_t)hwt_cpuset_count(hwt_machine_online(machine)) * USUAL_EVENTS;
	struct hwt_host *host = hwt_machine_host(machine);
	struct hwt_finding *finding;
	int64_t allowance = 0;
	uint64_t soft, hard;

	if (hwt_host_limit(host, HWT_OPEN_FILES, &soft, &hard) == 0 && hard < needed &&
	    (finding = hwt_rule_fd_limit(machine, needed, findings))) {
		finding->severity = HWT_WARNING;
		hwt_finding_set_evidence(finding, "that is for %d events on every CPU",
					 USUAL_EVENTS);
	}
	if (hwt_try_scope(machine, HWT_SCOPE_USER) || hwt_try_perf_map(host) != -EPERM ||
	    hwt_host_limit(host, HWT_LOCKED_MEMORY, &soft, &hard))
		return;
	hwt_host_read_number(host, &allowance, HWT_MLOCK_FILE);
	finding =
		hwt_findings_add(findings, HWT_WARNING, "locked-memory",
				 "raise `ulimit -l`, or the sysctl kernel.perf_event_mlock_kb "
				 "(host-wide)",
				 "this user's allowance of locked memory is used up: events cannot "
				 "be mapped, so hwt_read() falls back to a system call");
	hwt_finding_set_evidence(finding,
				 "mmap gives EPERM; perf_event_mlock_kb is %" PRId64
				 " and RLIMIT_MEMLOCK %" PRIu64 " bytes",
				 allowance, soft);
}

static void check_cpuset(struct hwt_machine *machine, struct hwt_findings *findings)
{
	struct hwt_cpuset allowed, sockets = { 0 }, reached = { 0 };
	struct hwt_place place;
	char *list hwt_auto_free = NULL;

	if (!hwt_machine_allowed(machine, &allowed))
		return;
	hwt_for_each_cpu(cpu, hwt_machine_online(machine)) {
		if (hwt_machine_place(machine, cpu, &place))
			return;
		hwt_cpuset_add(&sockets, place.socket);
		if (hwt_cpuset_has(&allowed, cpu))
			hwt_cpuset_add(&reached, place.socket);
	}
	hwt_cpuset_subtract(&sockets, &reached);
	list = hwt_cpuset_count(&sockets) ? hwt_cpuset_format(&sockets) : NULL;
	if (list)
		hwt_findings_add(findings, HWT_NOTE, "cpuset",
				 "ask for CPUs on every socket, if the program is to run there; "
				 "counting with -a reaches them all the same",
				 "this process may run on no CPU of socket %s", list);
}

void hwt_check_pitfalls(struct hwt_machine *machine, struct hwt_findings *findings)
{
	hwt_for_each_core_type(type, machine)
		if (type->arch_events)
			check_errata(type, findings);
	check_core_types(machine, findings);
	check_guest_events(machine, findings);
	check_limits(machine, findings);
	check_cpuset(machine, findings);
}
