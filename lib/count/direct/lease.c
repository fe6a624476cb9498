// SPDX-License-Identifier: MIT
/* Taking counters and giving them back. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include <hwtally/privilege.h>
#include <hwtally/util.h>

#include "count/direct/lease.h"
#include "count/direct/rdpmc.h"
#include "count/direct/undo.h"
#include "machine/machine.h"

static bool same_register(const struct hwt_setting *a, const struct hwt_setting *b)
{
	return a->cpu == b->cpu && a->reg->address == b->reg->address;
}

bool hwt_lease_next_write(const struct hwt_lease *lease, size_t *next, bool probe,
			  struct hwt_msr_op *op)
{
	const struct hwt_plan *plan = &lease->plan;
	const struct hwt_setting *first;
	uint64_t mask = 0, value = 0;

	if (*next == plan->setting_count)
		return false;
	first = plan->settings[*next];
	for (; *next < plan->setting_count && same_register(first, plan->settings[*next]);
	     ++*next) {
		const struct hwt_setting *setting = plan->settings[*next];

		mask |= setting->mask;
		value |= probe ? setting->probe : setting->value;
	}
	/* The module clears a leftover interrupt bit itself, and lets nobody name it. */
	if (lease->direct.module && mask != UINT64_MAX)
		mask &= first->reg->counting;
	*op = hwt_field_op(first->cpu, first->reg->address, mask, value);
	op->before = first->found;
	return true;
}

enum pass {
	CHECK,
	PROBE,
	WRITE
};

static int write_all(struct hwt_lease *lease, enum pass pass)
{
	struct hwt_msr_op *ops = calloc(lease->plan.setting_count + 1, sizeof(*ops));
	size_t next = 0, count = 0;
	int err;

	if (!ops)
		return hwt_no_memory();
	for (; hwt_lease_next_write(lease, &next, pass == PROBE, &ops[count]); count++)
		if (pass == CHECK)
			ops[count].action = HWT_MSR_CHECK;
	err = hwt_msr_run(lease->direct.msr, ops, count, 0);
	free(ops);
	return err;
}

static int add_read(struct hwt_lease *lease, struct hwt_setting *setting)
{
	const struct hwt_msr_op read = { HWT_MSR_READ, setting->cpu, setting->reg->address };

	setting->op = lease->read_count;
	return hwt_append(lease->reads, lease->read_count, read);
}

/* The counts come first and in a row, so that they cover the same time. */
static int list_reads(struct hwt_lease *lease)
{
	const struct hwt_plan *plan = &lease->plan;
	int err = 0;

	for (size_t i = 0; !err && i < plan->slot_count; i++)
		err = add_read(lease, &plan->slots[i].settings[HWT_COUNT]);
	for (size_t i = 0; !err && i < plan->setting_count; i++) {
		struct hwt_setting *setting = plan->settings[i];

		if (i && same_register(setting, plan->settings[i - 1]))
			setting->op = plan->settings[i - 1]->op;
		else if (setting->reg->role != HWT_ROLE_COUNT)
			err = add_read(lease, setting);
	}
	return err ? hwt_no_memory() : 0;
}

void hwt_lease_read(struct hwt_lease *lease)
{
	if (lease->read_count)
		hwt_msr_run(lease->direct.msr, lease->reads, lease->read_count, HWT_MSR_KEEP_GOING);
}

const struct hwt_setting *hwt_lease_broken(const struct hwt_lease *lease,
					   const struct hwt_slot *slot)
{
	for (size_t i = 0; i < slot->setting_count; i++) {
		const struct hwt_setting *setting = &slot->settings[i];
		const struct hwt_msr_op *read = &lease->reads[setting->op];

		if (read->error ||
		    (i != HWT_COUNT && (read->value & setting->mask) != setting->value))
			return setting;
	}
	return NULL;
}

const char *hwt_lease_report(struct hwt_lease *lease, const struct hwt_slot *slot,
			     const struct hwt_setting *setting, struct hwt_findings *findings)
{
	const struct hwt_msr_op *read = &lease->reads[setting->op];
	const char *event = lease->plan.events->items[slot->event]->name;
	struct hwt_finding *finding;

	if (read->error == -ENXIO || read->error == -ESTALE) {
		hwt_findings_add(findings, HWT_WARNING, "cpu-offline", NULL,
				 "CPU %d was offline or suspended for some of the time", read->cpu);
		return "cpu-offline";
	}
	if (read->error) {
		hwt_msr_explain(lease->direct.msr, read);
		hwt_findings_add_error(findings, HWT_ERROR);
		return "io-error";
	}
	/* One finding serves all CPUs: perf takes a counter on each of them. */
	finding = hwt_findings_add(findings, HWT_ERROR, "counter-stolen",
				   "use the perf backend, which shares the counters with perf",
				   "someone changed %s (0x%x) while it served %s",
				   setting->reg->name, setting->reg->address, event);
	if (finding && !finding->evidence)
		hwt_finding_set_evidence(finding,
					 "CPU %d: we set 0x%" PRIx64 ", and found 0x%" PRIx64,
					 read->cpu, setting->value, read->value & setting->mask);
	return "counter-stolen";
}

static int refuse_read_back(struct hwt_lease *lease, const struct hwt_setting *setting)
{
	const struct hwt_msr_op *read = &lease->reads[setting->op];
	const uint64_t found = read->value & setting->mask;

	if (read->error)
		return hwt_msr_explain(lease->direct.msr, read);
	if (!read->value)
		hwt_direct_no_pmu(&lease->direct);
	else if (!(found & ~setting->value))
		hwt_set_error("reserved-bits", "choose an event that does without them",
			      "the processor or the hypervisor drops some bits");
	else
		hwt_set_error("counter-stolen", "try again, or use the perf backend",
			      "someone else has written it");
	hwt_prefix_error("%s (0x%x) on CPU %d took 0x%" PRIx64 " and reads 0x%" PRIx64,
			 setting->reg->name, setting->reg->address, read->cpu, setting->value,
			 found);
	return -EIO;
}

static int read_back(struct hwt_lease *lease)
{
	hwt_lease_read(lease);
	for (size_t i = 0; i < lease->plan.slot_count; i++) {
		const struct hwt_setting *broken = hwt_lease_broken(lease, &lease->plan.slots[i]);

		if (broken)
			return refuse_read_back(lease, broken);
	}
	return 0;
}

/* Only a counter that has been seen to advance can be believed when it says zero. */
static int probe(struct hwt_lease *lease)
{
	struct hwt_plan *plan = &lease->plan;
	bool needed = false;
	int err;

	for (size_t i = 0; i < plan->setting_count; i++)
		needed |= plan->settings[i]->probe != plan->settings[i]->value;
	if (!needed)
		return 0;
	err = write_all(lease, PROBE);
	if (!err)
		err = hwt_msr_run(lease->direct.msr, lease->reads, plan->slot_count, 0);
	for (size_t i = 0; !err && i < plan->slot_count; i++)
		plan->slots[i].proven =
			lease->reads[i].value > plan->slots[i].settings[HWT_COUNT].value;
	return err;
}

static int record(struct hwt_lease *lease, const struct hwt_setting *setting)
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
	if (setting->probe != setting->value &&
	    hwt_append(journal->changes, journal->count, change))
		return hwt_no_memory();
	return 0;
}

static int record_all(struct hwt_lease *lease)
{
	const struct hwt_plan *plan = &lease->plan;
	int err = 0;

	for (size_t i = 0; !err && i < plan->setting_count; i++) {
		const struct hwt_setting *setting = plan->settings[i];
		const bool repeated = i && same_register(setting, plan->settings[i - 1]) &&
				      setting->mask == plan->settings[i - 1]->mask;

		if (!repeated && setting->reg->role != HWT_ROLE_COUNT)
			err = record(lease, setting);
	}
	/* A free counter's count is nobody's. */
	for (size_t i = 0; !err && i < plan->slot_count; i++)
		if (plan->slots[i].forced)
			err = record(lease, &plan->slots[i].settings[HWT_COUNT]);
	return err;
}

static int record_rdpmc(struct hwt_lease *lease)
{
	int setting = hwt_rdpmc_get(lease->direct.machine);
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
	lease->journal.pid = getpid();
	lease->journal.trusted = true;
	if (!err)
		err = hwt_journal_save(lease->folder, &lease->journal);
	if (err)
		return err;
	lease->holder = getpid();
	hwt_journal_check_sharing(lease->folder, lease->plan.findings);
	return 0;
}

static int plan_and_check(struct hwt_lease *lease)
{
	int err = hwt_plan_make(&lease->plan);

	if (err == -ENODEV && !lease->direct.module)
		hwt_direct_explain_device(lease->direct.machine);
	if (!err)
		err = list_reads(lease);
	return err ? err : write_all(lease, CHECK);
}

static int program(struct hwt_lease *lease)
{
	int err = probe(lease);

	if (!err)
		err = write_all(lease, WRITE);
	if (!err)
		err = read_back(lease);
	if (!err && lease->allow_rdpmc)
		err = hwt_rdpmc_set(lease->direct.machine, HWT_RDPMC_ALWAYS);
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
	/* The module would put back at its close whatever was restored through it. */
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
		close(lease->folder);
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
	struct hwt_findings of_others = { 0 };
	struct hwt_journals others = { 0 };
	const struct hwt_undo undo = { &lease->direct, lease->folder, &others, findings };

	hwt_journal_lock(lease->folder);
	hwt_journals_load(lease->folder, lease->journal.name, &others, &of_others);
	hwt_journals_check(&lease->direct, &others, &of_others);
	hwt_undo(&undo, &lease->journal);
	hwt_journal_unlock(lease->folder);
	hwt_journals_release(&others);
	hwt_findings_clear(&of_others);
}

void hwt_lease_end(struct hwt_lease *lease, struct hwt_findings *findings)
{
	struct hwt_findings error = { 0 };

	hwt_findings_add_error(&error, HWT_ERROR);
	/* A child of fork() has a copy of the lease, but the counters are still its parent's. */
	if (lease->holder == getpid() && !lease->journal.kept)
		give_back(lease, findings);
	if (lease->holder) {
		hwt_journal_release(&lease->journal);
		close(lease->folder);
	}
	hwt_plan_free(&lease->plan);
	hwt_direct_close(&lease->direct);
	free(lease->reads);
	*lease = (struct hwt_lease){ 0 };
	if (error.count && error.items[0]->cause[0])
		hwt_raise(error.items[0]);
	hwt_findings_clear(&error);
}

static void warn_of_other_cpus(struct hwt_lease *lease, const struct hwt_options *options)
{
	struct hwt_machine *machine = lease->direct.machine;
	struct hwt_cpuset outside = { 0 };
	char *counted, *others;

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
	free(counted);
	free(others);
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
