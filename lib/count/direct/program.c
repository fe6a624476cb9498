// SPDX-License-Identifier: MIT
/* Counters that are left running, and undoing that. */
#include <stdlib.h>

#include <hwtally/util.h>

#include "count/direct/lease.h"
#include "count/direct/rdpmc.h"
#include "count/direct/report.h"
#include "count/direct/undo.h"
#include "count/options.h"

struct job {
	struct hwt_program public; /* first, so that it has the address of the whole struct */
	struct hwt_options options;
	struct hwt_machine *own_machine;
	struct hwt_events *events;
	struct hwt_lease lease;
	bool module;
	bool watched; /* the counters are ours until it is closed */
};

static int prepare(struct job *job, const struct hwt_options *options)
{
	struct hwt_plan *plan = &job->lease.plan;
	struct hwt_machine *machine;
	const struct hwt_backend *backend;
	int err = hwt_copy_options(&job->options, options);

	if (err)
		return err;
	backend = hwt_find_backend(job->options.backend ?: "msr");
	if (!backend || !backend->direct)
		return hwt_fail(-EINVAL, "bad-input", "use msr or kmod",
				"the backend \"%s\" cannot program the counters",
				job->options.backend);
	job->module = backend == &hwt_kmod_backend;
	if (!job->options.machine && (err = hwt_machine_open(&job->own_machine, NULL)))
		return err;
	machine = job->own_machine ? job->own_machine : job->options.machine;
	plan->findings = &job->public.findings;
	plan->cpus = *hwt_machine_online(machine);
	if (job->options.cpus)
		err = hwt_machine_parse_cpus(machine, job->options.cpus, &plan->cpus);
	return err ? err : hwt_direct_init(&job->lease.direct, machine);
}

static int connect_route(struct job *job)
{
	return hwt_direct_connect(&job->lease.direct, job->module);
}

static int finish(struct hwt_program **program, struct job *job, int err)
{
	if (err)
		hwt_program_close(&job->public, NULL);
	*program = err ? NULL : &job->public;
	return err;
}

/* Without the registers, a dry run still shows what an idle machine would get. */
static int rehearse(struct job *job)
{
	struct hwt_direct *direct = &job->lease.direct;
	const int cpu = hwt_cpuset_next(&job->lease.plan.cpus, -1);
	const bool live = hwt_machine_is_live(direct->machine);

	if (!live || connect_route(job) || hwt_counter_busy(direct, cpu, HWT_CORE, 0) < 0) {
		hwt_msr_close(direct->msr);
		direct->msr = NULL;
		hwt_findings_add(&job->public.findings, HWT_NOTE, "assumed-idle", NULL,
				 "%s, so the shared registers are taken to be as after boot",
				 live ? hwt_last_finding()->message : "this is a stored machine");
	}
	return hwt_lease_rehearse(&job->lease);
}

static int list_plan(struct job *job)
{
	struct hwt_lease *lease = &job->lease;
	struct hwt_msr_op op;
	size_t next = 0;
	int err = 0;

	for (size_t i = 0; !err && i < lease->plan.slot_count; i++) {
		const struct hwt_slot *slot = &lease->plan.slots[i];
		const struct hwt_sighting sighting = { slot->place, slot->counter,
						       slot->settings[HWT_LOCAL].value,
						       job->events->items[slot->event]->name };

		err = hwt_report_counter(&job->public, &lease->direct, &sighting);
	}
	while (!err && hwt_lease_next_write(lease, &next, false, &op))
		err = hwt_report_write(&job->public, op.cpu, lease->plan.settings[next - 1]->reg,
				       (op.before & ~op.mask) | op.value);
	return err;
}

static void warn_of_still_counters(struct job *job)
{
	const struct hwt_lease *lease = &job->lease;

	for (size_t i = 0; i < lease->plan.slot_count; i++) {
		const struct hwt_slot *slot = &lease->plan.slots[i];

		if (slot->place.box == HWT_CORE && !slot->proven && !lease->reads[i].value)
			hwt_findings_add(lease->plan.findings, HWT_WARNING, "not-advancing",
					 "`hwtally doctor --probe` tries every counter",
					 "%s is enabled, but did not advance when it was tried",
					 hwt_counter_name(slot->counter));
	}
}

static void explain_rdpmc(struct job *job)
{
	struct hwt_findings *findings = &job->public.findings;

	if (job->lease.allow_rdpmc)
		hwt_findings_add(findings, HWT_WARNING, "rdpmc-host-wide", NULL,
				 "with --allow-rdpmc every process on the host, in any container, "
				 "can read the counters until they are restored");
	else if (job->watched &&
		 hwt_rdpmc_switch(job->lease.direct.machine, HWT_NO_RDPMC) != HWT_RDPMC_ALWAYS)
		hwt_findings_add(
			findings, HWT_NOTE, "rdpmc-off", "add --allow-rdpmc, as root",
			"unless the kernel's rdpmc setting is 2, RDPMC raises SIGSEGV in a "
			"process that has not mapped a perf event");
}

static int take(struct job *job, bool keep)
{
	int err;

	if (keep && job->module)
		return hwt_fail(-EINVAL, "bad-input", "add `-- COMMAND`, or use the msr backend",
				"the module restores the counters as soon as this process ends");
	err = connect_route(job);
	if (!err)
		err = hwt_lease_take(&job->lease);
	if (err)
		return err;
	job->watched = true;
	warn_of_still_counters(job);
	return 0;
}

static int start(struct job *job, const char *events, unsigned int flags)
{
	struct hwt_lease *lease = &job->lease;
	const bool dry = flags & HWT_PROGRAM_DRY_RUN, keep = flags & HWT_PROGRAM_KEEP;
	int err = hwt_lease_check_options(lease, &job->options, job->module);

	if (!err)
		err = hwt_events_parse(&job->events, lease->direct.machine, job->options.catalog,
				       events);
	if (!err)
		err = hwt_findings_append(lease->plan.findings, &job->events->findings);
	if (err)
		return err;
	lease->plan.events = job->events;
	lease->plan.for_rdpmc = true;
	lease->allow_rdpmc = flags & HWT_PROGRAM_ALLOW_RDPMC;
	err = dry ? rehearse(job) : take(job, keep);
	if (!err)
		err = list_plan(job);
	if (!err)
		explain_rdpmc(job);
	return err || dry || !keep ? err : hwt_lease_keep(lease);
}

int hwt_program_open(struct hwt_program **program, const char *events,
		     const struct hwt_options *options, unsigned int flags)
{
	const unsigned int known = HWT_PROGRAM_KEEP | HWT_PROGRAM_ALLOW_RDPMC | HWT_PROGRAM_DRY_RUN;
	struct job *job;
	int err;

	*program = NULL;
	if (!events || flags & ~known)
		return hwt_fail(-EINVAL, "bad-input", NULL,
				"hwt_program_open() was given no events, or an unknown flag");
	job = calloc(1, sizeof(*job));
	if (!job)
		return hwt_no_memory();
	err = prepare(job, options);
	return finish(program, job, err ? err : start(job, events, flags));
}

int hwt_program_show(struct hwt_program **program, const struct hwt_options *options)
{
	struct job *job = calloc(1, sizeof(*job));
	int err;

	*program = NULL;
	if (!job)
		return hwt_no_memory();
	err = prepare(job, options);
	if (!err)
		err = connect_route(job);
	if (!err)
		err = hwt_report_running(&job->public, &job->lease.direct, &job->lease.plan.cpus,
					 job->options.catalog);
	return finish(program, job, err);
}

static void report_thefts(struct hwt_lease *lease, struct hwt_findings *findings)
{
	hwt_lease_read(lease);
	hwt_for_each_struct(slot, lease->plan.slots, lease->plan.slot_count) {
		const struct hwt_counter_setting *broken = hwt_lease_broken(lease, slot);

		if (broken)
			hwt_lease_report(lease, slot, broken, findings);
	}
}

void hwt_program_close(struct hwt_program *program, struct hwt_findings *findings)
{
	struct job *job = (struct job *)program;

	if (!job)
		return;
	if (findings && job->watched && !job->lease.journal.kept)
		report_thefts(&job->lease, findings);
	hwt_lease_end(&job->lease, findings ? findings : &program->findings);
	hwt_report_clear(program);
	hwt_events_free(job->events);
	hwt_machine_close(job->own_machine);
	free(job);
}

static int restore_locked(struct job *job, int folder)
{
	struct hwt_findings *findings = &job->public.findings;
	struct hwt_journals journals = { 0 };
	const struct hwt_undo undo = { &job->lease.direct, folder, &journals, findings,
				       &job->public };
	int err = hwt_journals_load(folder, NULL, &journals, findings);

	if (!err) {
		hwt_journals_check(undo.direct, &journals, findings);
		hwt_undo_abandoned(&undo, true);
	}
	/* A measurement only warns when it cannot restore, but here that is the whole task. */
	for (size_t i = 0; i < findings->count; i++)
		if (findings->items[i]->severity == HWT_WARNING)
			findings->items[i]->severity = HWT_ERROR;
	for (size_t i = 0; i < journals.count; i++)
		if (journals.items[i].live)
			hwt_findings_add(findings, HWT_NOTE, "counter-busy", NULL,
					 "process %d still runs, and restores its counters itself",
					 (int)journals.items[i].pid);
	hwt_journals_release(&journals);
	return err;
}

static int restore(struct job *job, const struct hwt_options *options)
{
	int folder = hwt_journal_folder(false);
	int err;

	if (folder < 0)
		return folder == -ENOENT ? 0 : hwt_journal_unwritable(folder);
	err = prepare(job, options);
	if (!err)
		err = connect_route(job);
	if (!err)
		err = hwt_journal_lock(folder);
	if (!err)
		err = restore_locked(job, folder);
	hwt_close_fd(folder);
	return err;
}

int hwt_restore(struct hwt_program **program, struct hwt_machine *machine)
{
	const struct hwt_options options = { .size = sizeof(options), .machine = machine };
	struct job *job = calloc(1, sizeof(*job));

	*program = NULL;
	if (!job)
		return hwt_no_memory();
	return finish(program, job, restore(job, &options));
}
