// SPDX-License-Identifier: MIT
/* Taking counters and giving them back, under the journal's lock and with a record in it. */
#include <stdlib.h>

#include <hwtally/privilege.h>
#include <hwtally/util.h>

#include "count/direct/lease.h"
#include "count/direct/rdpmc.h"
#include "count/direct/undo.h"
#include "machine/machine.h"
#include "os/process.h"

static void warn_of_other_cpus(struct hwt_lease *lease, const struct hwt_options *options)
{
	struct hwt_machine *machine = lease->direct.machine;
	struct hwt_cpuset outside = { 0 };
	char *counted hwt_auto_free = NULL, *others hwt_auto_free = NULL;

	if (options->pin)
		hwt_machine_parse_cpus(machine, options->pin, &outside);
	else if (!hwt_machine_allowed(machine, &outside))
		outside = *hwt_machine_online(machine);
	hwt_cpuset_intersect(&outside, hwt_machine_online(machine));
	hwt_cpuset_subtract(&outside, &lease->plan.cpus);
	if (!hwt_cpuset_count(&outside))
		return;
	counted = hwt_cpuset_format(&lease->plan.cpus);
	others = hwt_cpuset_format(&outside);
	if (counted && others)
		hwt_finding_set_fix(hwt_findings_add(lease->plan.findings, HWT_WARNING, "wrong-cpu",
						     NULL,
						     "the counters are on CPU %s, but the command "
						     "may also run on CPU %s",
						     counted, others),
				    "add --pin %s", counted);
}

int hwt_lease_check_options(struct hwt_lease *lease, const struct hwt_options *options, bool module)
{
	if (options->pid || options->cgroup)
		return hwt_fail(-EINVAL, "bad-input", "use the perf backend",
				"the %s backend counts whole CPUs, not a %s",
				module ? "kmod" : "msr",
				options->pid ? "process" : "control group");
	lease->plan.force = options->flags & HWT_FORCE;
	if (lease->plan.force && (module || hwt_privilege_limited()))
		return hwt_fail(-EPERM, "force-refused", "run as root, with the msr backend",
				"%s cannot take counters that others use",
				module ? "the module" : "a program with a file capability");
	if (options->command && options->cpus)
		warn_of_other_cpus(lease, options);
	return 0;
}

static int record(struct hwt_lease *lease, const struct hwt_counter_setting *setting)
{
	struct hwt_journal *journal = &lease->journal;
	struct hwt_change change = { setting->cpu, setting->reg->address, setting->mask };
	const struct hwt_change *claim;

	/* Where another run has set the field, whoever ends last restores what the first found. */
	change.after = setting->found & setting->mask;
	claim = hwt_journals_claim(lease->plan.others, NULL, &change);
	change.before = claim ? claim->before : change.after;
	change.after = setting->value;
	if (hwt_append(journal->changes, journal->count, change))
		return hwt_no_memory();
	change.after = setting->probe;
	return setting->probe == setting->value ?
		       0 :
		       hwt_append(journal->changes, journal->count, change);
}

static int record_all(struct hwt_lease *lease)
{
	const struct hwt_plan *plan = &lease->plan;
	int err = 0;

	for (size_t i = 0; !err && i < plan->setting_count; i++) {
		const struct hwt_counter_setting *setting = plan->settings[i];
		const bool repeated = hwt_plan_same_register(plan, i) &&
				      setting->mask == plan->settings[i - 1]->mask;

		if (!repeated && setting->reg->role != HWT_ROLE_COUNT)
			err = record(lease, setting);
	}
	/* A count is saved only if the counter was taken from another tool by force. */
	for (size_t i = 0; !err && i < plan->slot_count; i++)
		if (plan->slots[i].forced)
			err = record(lease, &plan->slots[i].settings[HWT_COUNT]);
	return err;
}

static int record_rdpmc(struct hwt_lease *lease)
{
	int setting = hwt_rdpmc_switch(lease->direct.machine, HWT_NO_RDPMC);
	int claim = hwt_rdpmc_claim(lease->plan.others, NULL);

	if (setting < 0)
		return setting;
	lease->journal.rdpmc =
		setting == HWT_RDPMC_ALWAYS && claim != HWT_NO_RDPMC ? claim : setting;
	return 0;
}

static int write_journal(struct hwt_lease *lease)
{
	int err = lease->direct.module ? 0 : record_all(lease);

	if (!err && lease->allow_rdpmc)
		err = record_rdpmc(lease);
	lease->journal.pid = hwt_process_id();
	lease->journal.trusted = true;
	if (!err)
		err = hwt_journal_save(lease->folder, &lease->journal);
	if (err)
		return err;
	lease->holder = hwt_process_id();
	hwt_journal_check_sharing(lease->folder, lease->plan.findings);
	return 0;
}

static int plan_and_check(struct hwt_lease *lease)
{
	int err = hwt_plan_make(&lease->plan);

	if (err == -ENODEV && !lease->direct.module)
		hwt_direct_explain_device(lease->direct.machine);
	return err ? err : hwt_lease_check_writes(lease);
}

static int program(struct hwt_lease *lease)
{
	int err = hwt_lease_write(lease);

	if (!err && lease->allow_rdpmc)
		err = hwt_rdpmc_switch(lease->direct.machine, HWT_RDPMC_ALWAYS);
	return err;
}

static int take_locked(struct hwt_lease *lease, struct hwt_journals *others)
{
	const struct hwt_undo undo = { &lease->direct, lease->folder, others,
				       lease->plan.findings };
	int err = hwt_journals_load(lease->folder, NULL, others, undo.findings);

	if (err)
		return err;
	hwt_journals_check(&lease->direct, others, undo.findings);
	/* Closing the module would undo any restore that was made through it. */
	if (!lease->direct.module)
		hwt_undo_abandoned(&undo, false);
	err = plan_and_check(lease);
	if (!err)
		err = write_journal(lease);
	return err ? err : program(lease);
}

static int take_journalled(struct hwt_lease *lease, struct hwt_journals *others)
{
	int err;

	lease->folder = hwt_journal_folder(true);
	if (lease->folder < 0) {
		/* A user who has no folder mostly has no device either, and needs that first. */
		err = plan_and_check(lease);
		return err ? err : hwt_journal_unwritable(lease->folder);
	}
	err = hwt_journal_lock(lease->folder);
	if (!err) {
		err = take_locked(lease, others);
		hwt_journal_unlock(lease->folder);
	}
	if (!lease->holder) {
		hwt_journal_release(&lease->journal);
		hwt_close_fd(lease->folder);
	}
	return err;
}

int hwt_lease_take(struct hwt_lease *lease)
{
	struct hwt_journals others = { 0 };
	int err;

	lease->journal = HWT_EMPTY_JOURNAL;
	lease->plan.direct = &lease->direct;
	lease->plan.others = &others;
	if (!lease->direct.module || lease->allow_rdpmc) {
		err = take_journalled(lease, &others);
	} else {
		hwt_journals_look(&others);
		err = plan_and_check(lease);
		if (!err)
			err = program(lease);
	}
	lease->plan.others = NULL;
	hwt_journals_release(&others);
	return err;
}

int hwt_lease_rehearse(struct hwt_lease *lease)
{
	struct hwt_journals others = { 0 };
	int err;

	if (lease->direct.msr)
		hwt_journals_look(&others);
	lease->plan.direct = &lease->direct;
	lease->plan.others = &others;
	err = hwt_plan_make(&lease->plan);
	lease->plan.others = NULL;
	hwt_journals_release(&others);
	return err;
}

int hwt_lease_keep(struct hwt_lease *lease)
{
	int err = hwt_journal_lock(lease->folder);

	if (err)
		return err;
	lease->journal.kept = true;
	err = hwt_journal_save(lease->folder, &lease->journal);
	lease->journal.kept = !err;
	hwt_journal_unlock(lease->folder);
	return err;
}

/* The registers matter more than the lock or the other journals, so neither can stop this. */
static void give_back(struct hwt_lease *lease, struct hwt_findings *findings)
{
	struct hwt_findings of_others hwt_auto_clear = { 0 };
	struct hwt_journals others = { 0 };
	const struct hwt_undo undo = { &lease->direct, lease->folder, &others, findings };

	hwt_journal_lock(lease->folder);
	hwt_journals_load(lease->folder, lease->journal.name, &others, &of_others);
	hwt_journals_check(&lease->direct, &others, &of_others);
	hwt_undo(&undo, &lease->journal);
	hwt_journal_unlock(lease->folder);
	hwt_journals_release(&others);
}

void hwt_lease_end(struct hwt_lease *lease, struct hwt_findings *findings)
{
	struct hwt_findings error hwt_auto_clear = { 0 };

	hwt_findings_add_error(&error, HWT_ERROR);
	/* A child of fork() has a copy of the lease, but the counters are still its parent's. */
	if (lease->holder == hwt_process_id() && !lease->journal.kept)
		give_back(lease, findings);
	if (lease->holder) {
		hwt_journal_release(&lease->journal);
		hwt_close_fd(lease->folder);
	}
	hwt_plan_free(&lease->plan);
	hwt_direct_close(&lease->direct);
	free(lease->reads);
	*lease = (struct hwt_lease){ 0 };
	if (error.count && error.items[0]->cause[0])
		hwt_raise(error.items[0]);
}
