// SPDX-License-Identifier: MIT
/* Undoing what a journal records. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <hwtally/privilege.h>
#include <hwtally/util.h>

#include "count/direct/rdpmc.h"
#include "count/direct/report.h"
#include "count/direct/undo.h"
#include "host/host.h"

/* A count goes back while its counter is still ours, and shared fields once it is off. */
enum step {
	COUNTS,
	LOCAL,
	SHARED,
	STEPS
};

static enum step step_of(const struct hwt_register *reg)
{
	switch (reg->role) {
	case HWT_ROLE_COUNT:
		return COUNTS;
	case HWT_ROLE_SELECTOR:
	case HWT_ROLE_FIXED_CONTROL:
		return LOCAL;
	case HWT_ROLE_GLOBAL_CONTROL:
	case HWT_ROLE_EXTRA:
	case HWT_ROLE_BOX_CONTROL:
	case HWT_ROLE_FILTER:
		return SHARED;
	default:
		return STEPS;
	}
}

/* An offline CPU has no type; the first one's table serves until it is back. */
static const struct hwt_register *register_of(const struct hwt_direct *direct,
					      const struct hwt_change *change)
{
	const struct hwt_registers *table = hwt_direct_table(direct, change->cpu);

	return hwt_register_at(table ? table : direct->registers.cores[0].table, change->address);
}

static bool cpu_exists(int cpu)
{
	char path[64];

	snprintf(path, sizeof(path), HWT_CPU_DIR "/cpu%d", cpu);
	return hwt_file_info(path, NULL) == 0;
}

/* The counter whose field the mask is, or -1 if it is no field of ours. */
static int counter_of(const struct hwt_register *reg, uint64_t mask)
{
	if (reg->counter >= 0)
		return mask == hwt_field_mask(reg, reg->counter) ? reg->counter : -1;
	for (int counter = 0; mask && counter < 64; counter++)
		if (mask == hwt_field_mask(reg, counter))
			return counter;
	return -1;
}

/* Only root can have used --force, which alone leaves a count or a running event to put back. */
static bool needs_root(const struct hwt_register *reg, const struct hwt_change *change)
{
	if (step_of(reg) != LOCAL)
		return step_of(reg) == COUNTS;
	return change->before & hwt_register_enable_bits(reg, counter_of(reg, change->mask));
}

static bool plausible(const struct hwt_register *reg, const struct hwt_change *change, bool trusted)
{
	if (!reg || step_of(reg) == STEPS || !reg->counting || reg->address != reg->primary ||
	    counter_of(reg, change->mask) < 0)
		return false;
	/* This keeps a forger away from perf's events too: they have the interrupt bit. */
	if (change->after & ~reg->counting)
		return false;
	if (reg->role == HWT_ROLE_GLOBAL_CONTROL && change->after != change->mask)
		return false;
	return trusted || !needs_root(reg, change);
}

static void check_journal(struct hwt_direct *direct, struct hwt_journal *journal,
			  struct hwt_findings *findings)
{
	struct hwt_change refused = { 0 };
	size_t kept = 0;

	for (size_t i = 0; i < journal->count; i++) {
		struct hwt_change change = journal->changes[i];
		const struct hwt_register *reg = register_of(direct, &change);

		if (!plausible(reg, &change, journal->trusted) ||
		    (!hwt_direct_table(direct, change.cpu) && !cpu_exists(change.cpu))) {
			refused = change;
			continue;
		}
		if (!journal->trusted)
			change.before &= reg->counting;
		journal->changes[kept++] = change;
	}
	if (kept < journal->count) {
		journal->damaged = true;
		hwt_findings_add(findings, HWT_WARNING, "journal-damaged",
				 "`hwtally program --show` lists what still runs",
				 "ignoring %zu of the changes in " HWT_JOURNAL_FOLDER
				 "/%s: hwtally never makes a change like the one to 0x%x on CPU %d",
				 journal->count - kept, journal->name, refused.address,
				 refused.cpu);
	}
	journal->count = kept;
	if (!journal->trusted && journal->rdpmc != HWT_NO_RDPMC) {
		journal->damaged = true;
		journal->rdpmc = HWT_NO_RDPMC;
		hwt_findings_add(findings, HWT_WARNING, "journal-damaged", NULL,
				 "ignoring the RDPMC setting in " HWT_JOURNAL_FOLDER
				 "/%s: the file is not root's alone",
				 journal->name);
	}
}

void hwt_journals_check(struct hwt_direct *direct, struct hwt_journals *journals,
			struct hwt_findings *findings)
{
	for (size_t i = 0; i < journals->count; i++)
		check_journal(direct, &journals->items[i], findings);
}

const struct hwt_change *hwt_journals_claim(const struct hwt_journals *journals,
					    const struct hwt_journal *except,
					    const struct hwt_change *field)
{
	const struct hwt_change *claim = NULL;

	hwt_for_each_struct(journal, journals->items, journals->count)
		if (!claim && journal != except && (journal->live || journal->kept))
			claim = hwt_journal_find(journal, field);
	return claim;
}

static int write_field(const struct hwt_undo *undo, const struct hwt_register *reg,
		       const struct hwt_change *change)
{
	uint64_t value = hwt_privilege_limited() ? change->before & reg->counting : change->before;
	struct hwt_msr_op op = hwt_field_op(change->cpu, reg->address, change->mask, value);
	int err = hwt_msr_run(undo->direct->msr, &op, 1, 0);

	if (!err && undo->report)
		hwt_report_write(undo->report, op.cpu, reg, (op.before & ~op.mask) | value);
	return err;
}

/* The count of a counter that was forced: the watchdog would never fire again without it. */
static int undo_count(const struct hwt_undo *undo, const struct hwt_journal *journal,
		      const struct hwt_register *reg, const struct hwt_change *change)
{
	const struct hwt_registers *table = hwt_direct_table(undo->direct, change->cpu);
	const struct hwt_register *control = hwt_local_control(table, reg->box, reg->counter);
	struct hwt_change local = { change->cpu, control->address,
				    hwt_field_mask(control, reg->counter) };
	const struct hwt_register *alias;
	int err = hwt_direct_read(undo->direct, change->cpu, control, &local.after);

	local.after &= local.mask;
	if (err || !hwt_journal_find(journal, &local) ||
	    hwt_journals_claim(undo->others, journal, &local))
		return err;
	for (size_t i = 0; reg->narrow_writes && (alias = hwt_register_nth(table, i)); i++)
		if (alias->primary == reg->address && !alias->narrow_writes &&
		    write_field(undo, alias, change) == 0)
			return 0;
	return write_field(undo, reg, change);
}

static int undo_change(const struct hwt_undo *undo, const struct hwt_journal *journal,
		       const struct hwt_register *reg, const struct hwt_change *change)
{
	uint64_t value;
	int err;

	if (!hwt_direct_table(undo->direct, change->cpu))
		return hwt_fail(-ENXIO, "cpu-offline", NULL, "CPU %d is offline", change->cpu);
	if (hwt_privilege_limited() && needs_root(reg, change))
		return hwt_fail(-EPERM, "force-refused", NULL,
				"only root can give back a counter that was taken with --force");
	if (step_of(reg) == COUNTS)
		return undo_count(undo, journal, reg, change);
	/* A run that shares the field has taken over its old value, and restores it in its turn. */
	if (change->before == change->after || hwt_journals_claim(undo->others, journal, change))
		return 0;
	err = hwt_direct_read(undo->direct, change->cpu, reg, &value);
	if (err || (value & change->mask) != change->after)
		return err;
	if (step_of(reg) == SHARED) {
		err = hwt_field_in_use(undo->direct, change->cpu, reg, change->mask);
		if (err)
			return HWT_MIN(err, 0);
	}
	return write_field(undo, reg, change);
}

/* Leaves in the journal what is still to do, and returns the last failure. */
static int undo_changes(const struct hwt_undo *undo, struct hwt_journal *journal)
{
	bool *done hwt_auto_free = calloc(journal->count + 1, sizeof(*done));
	struct hwt_cpuset stuck = { 0 };
	size_t left = 0;
	int failure = 0;

	if (!done)
		return hwt_no_memory();
	for (enum step step = COUNTS; step < STEPS; step++) {
		for (size_t i = 0; i < journal->count; i++) {
			const struct hwt_change *change = &journal->changes[i];
			const struct hwt_register *reg = register_of(undo->direct, change);
			int err;

			/* A counter that we failed to stop would later look as if another tool used
			 * it. */
			if (step_of(reg) != step ||
			    (step == SHARED && hwt_cpuset_has(&stuck, change->cpu)))
				continue;
			err = undo_change(undo, journal, reg, change);
			if (err)
				err = undo_change(undo, journal, reg, change);
			if (err && step == LOCAL)
				hwt_cpuset_add(&stuck, change->cpu);
			done[i] = !err;
			failure = err ? err : failure;
		}
	}
	for (size_t i = 0; i < journal->count; i++)
		if (!done[i])
			journal->changes[left++] = journal->changes[i];
	journal->count = left;
	return failure;
}

static int undo_rdpmc(const struct hwt_undo *undo, struct hwt_journal *journal)
{
	int err = 0;

	if (journal->rdpmc != HWT_NO_RDPMC &&
	    hwt_rdpmc_claim(undo->others, journal) == HWT_NO_RDPMC)
		err = hwt_rdpmc_restore(undo->direct->machine, journal->rdpmc);
	if (!err)
		journal->rdpmc = HWT_NO_RDPMC;
	return err;
}

int hwt_undo(const struct hwt_undo *undo, struct hwt_journal *journal)
{
	const size_t count = journal->count;
	int failure = undo_rdpmc(undo, journal);
	int err = undo_changes(undo, journal);

	if (!err && !failure) {
		if (journal->damaged)
			hwt_journal_set_aside(undo->folder, journal);
		err = hwt_journal_remove(undo->folder, journal);
		if (err)
			hwt_findings_add_error(undo->findings, HWT_WARNING);
		return err;
	}
	hwt_findings_add_error(undo->findings, HWT_WARNING);
	hwt_findings_add(
		undo->findings, HWT_WARNING, "restore-incomplete",
		"fix the problem that the message names, then run `hwtally restore` as root",
		"some counters may still run, so " HWT_JOURNAL_FOLDER "/%s is kept: %s",
		journal->name, hwt_last_finding()->message);
	/* Our copy would not be trusted as root's was, and would lose what root has to do. */
	if (journal->count < count && (!journal->trusted || journal->fd >= 0 || hwt_is_root()))
		hwt_journal_save(undo->folder, journal);
	return err ? err : failure;
}

void hwt_undo_abandoned(const struct hwt_undo *undo, bool kept_too)
{
	hwt_for_each_struct(journal, undo->others->items, undo->others->count) {
		const bool killed = !journal->kept && journal->count;
		const int64_t pid = journal->pid;

		/* Only an explicit restore moves a file that it could not read at all. */
		if (journal->live || (!kept_too && (journal->kept || (journal->damaged && !pid))))
			continue;
		if (hwt_undo(undo, journal) == 0 && killed)
			hwt_findings_add(undo->findings, HWT_NOTE, "journal-restored", NULL,
					 "restored the registers that process %" PRId64 " had left",
					 pid);
	}
}
