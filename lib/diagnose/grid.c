// SPDX-License-Identifier: MIT
/* Judging what a probe measured: absent, busy, frozen, wrong by a factor, or dead in one ring. */
#include <inttypes.h>
#include <stdlib.h>

#include <hwtally/pmu.h>
#include <hwtally/util.h>

#include "diagnose/checkup.h"
#include "diagnose/zero.h"

/* The loop is millions of events long; starting and reading a counter add some thousands. */
#define TOLERANCE 0.05

/* Several times what a probe makes; a damaged snapshot could have rows without end. */
#define MAX_ROWS 1000

static const char *const ring_names[HWT_COLUMNS] = { "user mode alone", "the kernel alone",
						     "both modes" };

static const struct {
	const char *cause;
	enum hwt_outcome outcome;
} refusals[] = {
	{ "counter-busy", HWT_PROBE_BUSY },
	{ "counter-stolen", HWT_PROBE_BUSY },
	{ "not-scheduled", HWT_PROBE_BUSY },
	{ "watchdog", HWT_PROBE_BUSY },
	{ "unsupported-event", HWT_PROBE_ABSENT },
	{ "unknown-event", HWT_PROBE_ABSENT },
	{ "absent-register", HWT_PROBE_ABSENT },
	{ "no-pmu", HWT_PROBE_ABSENT },
	{ "no-pmu-hypervisor", HWT_PROBE_ABSENT },
	{ "emulated-cpu", HWT_PROBE_ABSENT },
	{ "event-filtered", HWT_PROBE_FILTERED },
	{ "paranoid", HWT_PROBE_DENIED },
	{ "seccomp", HWT_PROBE_DENIED },
	{ "selinux", HWT_PROBE_DENIED },
	{ "security-policy", HWT_PROBE_DENIED },
	{ "gvisor", HWT_PROBE_DENIED },
	{ "lockdown", HWT_PROBE_DENIED },
	{ "msr-writes-off", HWT_PROBE_DENIED },
	{ "journal-unwritable", HWT_PROBE_DENIED },
};

/* A row with all that it points to, so that one free() releases it. */
struct row {
	struct hwt_probe_row public;
	struct hwt_cell cells[HWT_COLUMNS];
	char text[];
};

const char *hwt_outcome_name(enum hwt_outcome outcome)
{
	static const char *const names[] = { "ok",     "advancing", "quiet",   "untried",
					     "denied", "absent",    "busy",    "frozen",
					     "dead",   "wrong",	    "filtered" };

	return (size_t)outcome < HWT_ARRAY_SIZE(names) ? names[outcome] : "untried";
}

static void read_cell(struct hwt_cell *cell, const char *result, uint64_t expected)
{
	double ratio;

	*cell = (struct hwt_cell){ HWT_PROBE_UNTRIED, .expected = expected };
	if (hwt_parse_u64(result, 10, &cell->count)) {
		cell->cause = result;
		for (size_t i = 0; i < HWT_ARRAY_SIZE(refusals); i++)
			if (hwt_same(refusals[i].cause, result))
				cell->outcome = refusals[i].outcome;
	} else if (!cell->count) {
		cell->outcome = HWT_PROBE_FROZEN;
	} else if (!expected) {
		cell->outcome = HWT_PROBE_ADVANCING;
	} else {
		ratio = (double)cell->count / (double)expected;
		cell->outcome = ratio < 1 - TOLERANCE || ratio > 1 + TOLERANCE ? HWT_PROBE_WRONG :
										 HWT_PROBE_OK;
	}
}

static void read_cells(struct row *row, char **fields)
{
	uint64_t expected = 0;
	bool may_be_zero = hwt_parse_u64(fields[HWT_GRID_EXPECTED], 10, &expected), moves = false;

	for (int i = 0; i < HWT_COLUMNS; i++) {
		read_cell(&row->cells[i], fields[HWT_GRID_RESULTS + i],
			  i == HWT_COLUMN_KERNEL ? 0 : expected);
		row->public.cells[i] = &row->cells[i];
		moves |= row->cells[i].count != 0;
	}
	for (int i = 0; i < HWT_COLUMNS; i++)
		if (row->cells[i].outcome == HWT_PROBE_FROZEN && (moves || may_be_zero))
			row->cells[i].outcome = may_be_zero ? HWT_PROBE_QUIET : HWT_PROBE_DEAD;
}

static void add_row(struct hwt_diagnosis *report, const char *line)
{
	size_t size = strlen(line) + 1;
	struct row *row = calloc(1, sizeof(*row) + size);
	char *fields[HWT_GRID_FIELDS];

	if (!row || !hwt_split_fields(memcpy(row->text, line, size), fields, HWT_GRID_FIELDS) ||
	    hwt_append(report->rows, report->row_count, &row->public)) {
		free(row);
		return;
	}
	row->public = (struct hwt_probe_row){
		.backend = fields[HWT_GRID_BACKEND],
		.core_type = fields[HWT_GRID_CORE_TYPE],
		.event = fields[HWT_GRID_EVENT],
		.counter = *fields[HWT_GRID_COUNTER] ? fields[HWT_GRID_COUNTER] : NULL,
		.cpu = (int)strtol(fields[HWT_GRID_CPU], NULL, 10),
	};
	read_cells(row, fields);
}

/* The first column with this outcome, or -1. */
static int find(const struct hwt_probe_row *row, enum hwt_outcome outcome)
{
	for (int i = 0; i < HWT_COLUMNS; i++)
		if (row->cells[i]->outcome == outcome)
			return i;
	return -1;
}

static const char *where_to_look(struct hwt_machine *machine)
{
	const char *hypervisor = hwt_machine_processor(machine)->hypervisor;

	if (hwt_same(hypervisor, "VMware"))
		return "try another `vpmc.freezeMode` (guest, vcpu or hybrid) in the VM's "
		       "settings, and stop whatever uses the counters on the host";
	if (hypervisor)
		return "stop whatever uses the counters on the host, its NMI watchdog included, "
		       "and compare with `hwtally doctor --probe` there";
	return "look for a firmware setting or update that concerns the counters";
}

static struct hwt_finding *judge_dead(struct hwt_machine *machine, const struct hwt_probe_row *row,
				      const char *subject, struct hwt_findings *findings)
{
	int column = find(row, HWT_PROBE_DEAD);
	struct hwt_finding *finding =
		hwt_findings_add(findings, HWT_ERROR, "dead-ring", NULL,
				 "%s stays at zero when it counts %s, though it advances otherwise",
				 subject, ring_names[column]);

	hwt_finding_set_fix(finding,
			    "count %s on %s, or with another choice of :u and :k; failing that, %s",
			    row->event,
			    row->counter ? "a general counter that passed (EVENT@pmcN)" :
					   "a chosen counter (--backend msr)",
			    where_to_look(machine));
	return finding;
}

static struct hwt_finding *judge(struct hwt_machine *machine, const struct hwt_probe_row *row,
				 const char *subject, struct hwt_findings *findings)
{
	int wrong = find(row, HWT_PROBE_WRONG);

	/* All filtered events share one finding, so it takes no row's evidence. */
	if (find(row, HWT_PROBE_FILTERED) >= 0)
		hwt_rule_filtered(machine, HWT_WARNING, findings);
	if (find(row, HWT_PROBE_DEAD) >= 0)
		return judge_dead(machine, row, subject, findings);
	if (find(row, HWT_PROBE_FROZEN) >= 0)
		return hwt_findings_add(findings, HWT_ERROR, "not-advancing",
					where_to_look(machine), "%s is set up and stays at zero",
					subject);
	if (wrong >= 0)
		return hwt_findings_add(findings, HWT_ERROR, "wrong-count", where_to_look(machine),
					"%s gives %.3g times the true count", subject,
					(double)row->cells[wrong]->count /
						(double)row->cells[wrong]->expected);
	/* Of a busy counter, the holder has been named already. */
	if (find(row, HWT_PROBE_BUSY) >= 0 && !row->counter)
		return hwt_findings_add(
			findings, HWT_ERROR, "counter-busy",
			"stop the program whose pinned events hold the counters",
			"%s opens but never gets a counter, because others are using them all",
			subject);
	return NULL;
}

static void add_evidence(struct hwt_finding *finding, const struct hwt_probe_row *row)
{
	char *evidence hwt_auto_free = NULL;

	for (int i = 0; i < HWT_COLUMNS; i++) {
		const struct hwt_cell *cell = row->cells[i];

		hwt_append_string(&evidence, "%s%s: ", i ? "; " : "", ring_names[i]);
		if (cell->cause)
			hwt_append_string(&evidence, "%s", cell->cause);
		else if (cell->expected)
			hwt_append_string(&evidence, "%" PRIu64 " of %" PRIu64, cell->count,
					  cell->expected);
		else
			hwt_append_string(&evidence, "%" PRIu64, cell->count);
	}
	if (evidence)
		hwt_finding_set_evidence(finding, "%s", evidence);
}

static void check_row(struct hwt_machine *machine, const struct hwt_probe_row *row,
		      struct hwt_diagnosis *report)
{
	char *subject hwt_auto_free =
		row->counter ? hwt_format("%s (%s) on CPU %d", row->counter, row->event, row->cpu) :
			       hwt_format("%s through perf on CPU %d", row->event, row->cpu);
	struct hwt_finding *finding =
		subject ? judge(machine, row, subject, &report->findings) : NULL;

	if (!finding)
		return;
	add_evidence(finding, row);
	/* An open gate is of no use if the plainest event does not count behind it. */
	if (row->counter || !hwt_same(row->event, "instructions"))
		return;
	if (row->cells[HWT_COLUMN_USER]->outcome >= HWT_PROBE_BUSY)
		hwt_deny(report->answers[HWT_ASK_PROGRAM], finding->cause);
	if (row->cells[HWT_COLUMN_KERNEL]->outcome >= HWT_PROBE_BUSY)
		hwt_deny(report->answers[HWT_ASK_KERNEL], finding->cause);
}

/* A cell may be empty for a reason that nothing short of trying would have shown. */
static void explain_gap(const struct hwt_probe_row *row, const struct hwt_cell *cell,
			struct hwt_findings *findings)
{
	bool no_pmu = hwt_is_no_pmu_cause(cell->cause);
	const struct hwt_cause *cause;

	if (!cell->cause || cell->outcome == HWT_PROBE_BUSY ||
	    hwt_findings_find(findings, cell->cause))
		return;
	for (size_t i = 0; (cause = hwt_cause(i)); i++)
		if (hwt_same(cause->word, cell->cause))
			hwt_findings_add(findings, no_pmu ? HWT_ERROR : HWT_NOTE, cause->word,
					 cause->remedy, "%s was not counted through %s: %s",
					 row->event, row->backend, cause->meaning);
}

static void check_absent_events(struct hwt_diagnosis *report)
{
	char *list hwt_auto_free = NULL;
	bool plainest = false;

	hwt_for_each(row, report->rows, report->row_count) {
		if (row->counter || !hwt_same(row->cells[0]->cause, "unsupported-event") ||
		    hwt_is_listed(row->event, list))
			continue;
		hwt_append_string(&list, "%s%s", list ? ", " : "", row->event);
		plainest |= hwt_same(row->event, "instructions");
	}
	if (list)
		hwt_findings_add(&report->findings, plainest ? HWT_WARNING : HWT_NOTE,
				 "unsupported-event",
				 "`hwtally list` shows the events that there are",
				 "perf cannot count these events here: %s", list);
	for (int i = HWT_ASK_PROGRAM; plainest && i <= HWT_ASK_MACHINE; i++)
		hwt_deny(report->answers[i], "unsupported-event");
}

/* A direct probe has written registers, or was refused: that is better than foresight. */
static void settle_writes(const struct hwt_probe_row *row, struct hwt_answer *answer)
{
	const struct hwt_cell *cell = row->cells[HWT_COLUMN_BOTH];

	if (!row->counter || answer->verdict != HWT_UNKNOWN)
		return;
	if (!cell->cause)
		hwt_conclude(answer, HWT_YES, NULL);
	else if (hwt_same(cell->cause, "lockdown") || hwt_same(cell->cause, "msr-writes-off"))
		hwt_deny(answer, cell->cause);
}

void hwt_check_grid(struct hwt_machine *machine, char *grid, struct hwt_diagnosis *report)
{
	hwt_for_each_line(line, grid)
		if (report->row_count < MAX_ROWS)
			add_row(report, line);
	for (size_t i = 0; i < report->row_count; i++) {
		check_row(machine, report->rows[i], report);
		settle_writes(report->rows[i], report->answers[HWT_ASK_MSR_WRITE]);
	}
	check_absent_events(report);
	hwt_for_each(row, report->rows, report->row_count)
		for (int column = 0; column < HWT_COLUMNS; column++)
			explain_gap(row, row->cells[column], &report->findings);
}

static enum hwt_verdict verdict_of(const char *status)
{
	if (hwt_same(status, hwt_status_name(HWT_COUNTED)))
		return HWT_YES;
	return hwt_same(status, hwt_status_name(HWT_MISSING)) ? HWT_NO : HWT_UNKNOWN;
}

/* The group's strings follow it in memory, so that one free() releases it. */
static void add_group(struct hwt_diagnosis *report, const char *line)
{
	size_t size = strlen(line) + 1;
	struct hwt_probe_group *group = malloc(sizeof(*group) + size);
	char *fields[HWT_GROUP_FIELDS];

	if (!group || !hwt_split_fields(memcpy(group + 1, line, size), fields, HWT_GROUP_FIELDS) ||
	    hwt_append(report->groups, report->group_count, group)) {
		free(group);
		return;
	}
	*group = (struct hwt_probe_group){
		.name = fields[HWT_GROUP_NAME],
		.verdict = verdict_of(fields[HWT_GROUP_STATUS]),
		.cause = *fields[HWT_GROUP_CAUSE] ? fields[HWT_GROUP_CAUSE] : NULL,
		.events = *fields[HWT_GROUP_EVENTS] ? fields[HWT_GROUP_EVENTS] : NULL,
	};
}

void hwt_check_groups(char *groups, struct hwt_diagnosis *report)
{
	hwt_for_each_line(line, groups)
		if (report->group_count < MAX_ROWS)
			add_group(report, line);
}
