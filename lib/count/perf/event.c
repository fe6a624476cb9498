// SPDX-License-Identifier: MIT
/* Events that the kernel would accept, and then not count as their names promise. */
#include <hwtally/util.h>

#include "count/perf/perf.h"
#include "diagnose/perf.h"
#include "event/event.h"

/* Whether the target can run on a core type that has the event, other than that of `except`. */
static bool has_any_cpu(const struct perf *perf, int event, const struct hwt_encoding *except)
{
	hwt_for_each_of(encoding, perf_encoding, perf, event) {
		struct hwt_cpuset cpus = encoding->core_type->cpus;

		hwt_cpuset_intersect(&cpus, &perf->set->cpus);
		if (encoding != except && (!perf->set->cpu_wide || hwt_cpuset_count(&cpus)))
			return true;
	}
	return false;
}

bool hwt_perf_drop_encoding(struct perf *perf, int event, const struct hwt_encoding *encoding)
{
	const struct hwt_event *whole = perf_event_of(perf, event);

	if (encoding->kind != HWT_PMU_CORE || !has_any_cpu(perf, event, encoding))
		return false;
	for (size_t i = 0; i < whole->encoding_count; i++)
		if (whole->encodings[i] == encoding)
			perf->events[event].refused |= HWT_BIT(i);
	perf->events[event].partial = true;
	return true;
}

static int check_pmu(const struct hwt_set *set, const struct hwt_event *event,
		     const struct hwt_encoding *encoding)
{
	struct hwt_perf_attempt attempt = { event->name, encoding, event->rings, set->cpu_wide };
	int err;

	/* Boxes are found by listing every PMU, of which a server has hundreds. */
	if (encoding->kind == HWT_PMU_SOFTWARE ||
	    hwt_machine_find_pmu(set->machine, encoding->pmu) ||
	    (encoding->kind != HWT_PMU_CORE && hwt_encoding_pmu(set->machine, encoding, 0)))
		return 0;
	err = encoding->kind == HWT_PMU_CORE ? hwt_machine_check_pmu(set->machine) : 0;
	return err ? err : hwt_diagnose_open(set->machine, &attempt, -ENOENT);
}

static int vet_event(struct perf *perf, int index)
{
	const struct hwt_event *event = perf_event_of(perf, index);
	const struct hwt_encoding *encoding = event->encodings[0];
	const struct hwt_set *set = perf->set;
	int err = 0;

	for (size_t i = 0; i < event->encoding_count && !err; i++) {
		err = check_pmu(set, event, event->encodings[i]);
		if (err && hwt_perf_drop_encoding(perf, index, event->encodings[i]))
			err = 0;
	}
	if (err)
		return err;
	if (hwt_is_kernel_only(encoding) && !(event->rings & HWT_KERNEL))
		return hwt_fail(-EINVAL, "no-ring", "leave out :u",
				"%s would always be 0, because it happens in the kernel",
				event->name);
	if (encoding->kind != HWT_PMU_CORE)
		return 0;
	perf->events[index].steady =
		!event->guest_only &&
		hwt_word_in(event->portable ?: "-", "instructions cycles ref-cycles");
	perf->events[index].partial |= hwt_event_is_partial(set->machine, event);
	if (perf->events[index].partial && set->cpu_wide && !has_any_cpu(perf, index, NULL))
		return hwt_fail(-ENOENT, "wrong-core-type", "count CPUs that have it",
				"%s exists only on the %s cores", event->name,
				encoding->core_type->name);
	return 0;
}

/* Of two reasons why the command cannot be counted, the one about the event comes first. */
static int vet_command(struct perf *perf)
{
	struct hwt_set *set = perf->set;
	int refusal = hwt_check_program(set->options.command[0]), err = 0;

	for (size_t i = 0; refusal && !err && i < set->events->count; i++)
		if (!hwt_set_has_lost(set, i) &&
		    set->events->items[i]->encodings[0]->kind != HWT_PMU_UNCORE)
			err = hwt_set_lose_event(set, i, refusal);
	return err;
}

int hwt_perf_vet_events(struct perf *perf)
{
	struct hwt_set *set = perf->set;

	for (size_t i = 0; i < set->events->count; i++) {
		int err = hwt_set_has_lost(set, i) ? 0 : vet_event(perf, (int)i);

		perf->events[i].rings = set->events->items[i]->rings;
		if (err)
			err = hwt_set_lose_event(set, i, err);
		if (err)
			return err;
	}
	return perf->on_exec ? vet_command(perf) : 0;
}

/* Sets the last error, if the event counts something other than what was asked for. */
static bool differs(const struct perf *perf, int index, enum hwt_severity *severity)
{
	const struct hwt_event *event = perf_event_of(perf, index);
	const struct hwt_encoding *encoding = perf_encoding(perf, index, 0);
	const struct hwt_set *set = perf->set;

	*severity = HWT_NOTE;
	if (hwt_is_clock(encoding)) {
		if (event->rings == HWT_BOTH_RINGS)
			return false;
		hwt_set_error(
			"both-rings", NULL,
			"a clock counts user and kernel time alike, whatever its modifier says");
	} else if (encoding->kind == HWT_PMU_UNCORE && (!set->cpu_wide || set->options.cgroup)) {
		hwt_set_error("cpu-wide", NULL,
			      "uncore events count all that runs on a socket, not only the target");
	} else if (perf->events[index].rings != event->rings) {
		*severity = HWT_WARNING;
		hwt_diagnose_narrowed(set->machine);
	} else if (perf->events[index].partial && set->cpu_wide) {
		hwt_set_error("wrong-core-type", NULL, "%s counts only on the %s cores",
			      event->name, encoding->core_type->name);
	} else {
		return false;
	}
	return true;
}

/* The parser warns of the events that a core type lacks, but only the kernel knows its own. */
static int note_refusal(struct perf *perf, int index)
{
	hwt_set_error("wrong-core-type", "keep the work on the cores that have it, with --pin",
		      "%s is not counted on every type of core; the %s cores have it",
		      perf_event_of(perf, index)->name,
		      perf_encoding(perf, index, 0)->core_type->name);
	return hwt_add_error(&perf->set->findings, HWT_WARNING);
}

int hwt_perf_note_events(struct perf *perf)
{
	enum hwt_severity severity;
	int err = 0;

	for (size_t i = 0; !err && i < perf->set->events->count; i++) {
		if (hwt_set_has_lost(perf->set, i))
			continue;
		if (perf->events[i].refused)
			err = note_refusal(perf, (int)i);
		if (!err && differs(perf, (int)i, &severity))
			err = hwt_add_error(&perf->set->findings, severity);
	}
	return err;
}
