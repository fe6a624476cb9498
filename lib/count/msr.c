// SPDX-License-Identifier: MIT
/* The public calls for registers, which add a file capability's allowlist and a diagnosis. */
#include <stdlib.h>

#include <hwtally/check.h>
#include <hwtally/msr.h>
#include <hwtally/privilege.h>

#include "diagnose/msr.h"
#include "os/msr.h"

struct hwt_msr {
	struct hwt_msr_files *files;
	struct hwt_machine *machine;
	bool owns_machine;
	bool limited;
	struct hwt_cores cores; /* open only if limited */
};

/* An access that works never needs the machine, so it is opened late. */
static int need_machine(struct hwt_msr *msr)
{
	if (msr->machine)
		return 0;
	msr->owns_machine = true;
	return hwt_machine_open(&msr->machine, NULL);
}

static const struct hwt_register *register_of(struct hwt_msr *msr, const struct hwt_msr_op *op)
{
	const struct hwt_core *core = hwt_core_of(&msr->cores, op->cpu);

	return hwt_cpuset_has(&core->type->cpus, op->cpu) ?
		       hwt_register_at(core->table, op->address) :
		       NULL;
}

static bool on_allowlist(struct hwt_msr *msr, const struct hwt_msr_op *op)
{
	const struct hwt_register *reg = register_of(msr, op);
	uint64_t set = op->action == HWT_MSR_WRITE ? op->value : op->value & op->mask;

	if (!reg || !reg->allowed)
		return false;
	return op->action == HWT_MSR_READ || (reg->counting && !(set & ~reg->counting));
}

/*
 * Bits that do more than count must stay as they are. But perf leaves INT set in the counters that
 * it has stopped: that may be cleared, and must be before such a counter is changed.
 */
static bool keeps_to_counting(void *context, const struct hwt_msr_op *op, uint64_t before,
			      uint64_t after)
{
	const struct hwt_register *reg = register_of(context, op);
	uint64_t other = ~reg->counting;

	if (reg->role == HWT_ROLE_COUNT)
		return true;
	for (int counter = 0; counter < 64; counter++) {
		uint64_t enable = hwt_register_enable_bits(reg, counter);
		uint64_t field = hwt_register_bits(reg, HWT_FIELD_ANY, counter);

		if (!enable || !((before ^ after) & field))
			continue;
		if (after & field & other)
			return false;
		if (!(before & enable))
			other &= ~field;
	}
	return !((before ^ after) & other);
}

static int open_files(struct hwt_msr *msr, enum hwt_msr_route route)
{
	struct hwt_msr_op op = { .route = route, .stage = HWT_MSR_OPENING };

	op.error = hwt_msr_files_open(&msr->files, route, msr->limited ? keeps_to_counting : NULL,
				      msr);
	return op.error ? hwt_msr_explain(msr, &op) : 0;
}

int hwt_msr_open(struct hwt_msr **opened, struct hwt_machine *machine, enum hwt_msr_route route)
{
	struct hwt_msr *msr;
	int err;

	*opened = NULL;
	if ((unsigned int)route > HWT_MSR_SAFE)
		return hwt_fail(-EINVAL, "bad-input", NULL, "there is no route %d to MSRs", route);
	/* A file must never choose the allowlist. */
	if (machine && !hwt_machine_is_live(machine))
		return hwt_fail(-EINVAL, "bad-input", "leave out --machine",
				"the registers of a machine in a file cannot be reached");
	msr = calloc(1, sizeof(*msr));
	if (!msr)
		return hwt_no_memory();
	msr->machine = machine;
	msr->limited = hwt_privilege_limited();
	err = msr->limited ? need_machine(msr) ?: hwt_cores_open(&msr->cores, msr->machine, false) :
			     0;
	if (!err)
		err = open_files(msr, route == HWT_MSR_ANY ? hwt_usual_route : route);
	if (err)
		hwt_msr_close(msr);
	else
		*opened = msr;
	return err;
}

void hwt_msr_close(struct hwt_msr *msr)
{
	if (!msr)
		return;
	hwt_msr_files_close(msr->files);
	hwt_cores_close(&msr->cores);
	if (msr->owns_machine)
		hwt_machine_close(msr->machine);
	free(msr);
}

/* Leaves -ECANCELED in an operation that may go on to the device. */
static void vet(struct hwt_msr *msr, struct hwt_msr_op *op)
{
	op->error = -ECANCELED;
	op->before = 0;
	op->held = 0;
	op->route = HWT_MSR_DEVICE;
	op->stage = HWT_MSR_OPENING;
	if ((unsigned int)op->action > HWT_MSR_CHECK || op->reserved) {
		op->error = -EINVAL;
	} else if (op->cpu < 0 || op->cpu >= HWT_MAX_CPUS) {
		op->error = -ENXIO;
	} else if (msr->limited && !on_allowlist(msr, op)) {
		op->stage = HWT_MSR_VETTING;
		op->error = -EPERM;
	}
}

int hwt_msr_run(struct hwt_msr *msr, struct hwt_msr_op *ops, size_t count, unsigned int flags)
{
	const struct hwt_msr_op *failure;

	for (size_t i = 0; i < count; i++)
		vet(msr, &ops[i]);
	if (flags & ~HWT_MSR_KEEP_GOING)
		return hwt_fail(-EINVAL, "bad-input", NULL, "unknown flags %#x for a batch", flags);
	failure = hwt_msr_files_run(msr->files, ops, count, flags);
	return failure ? hwt_msr_explain(msr, failure) : 0;
}

int hwt_msr_explain(struct hwt_msr *msr, const struct hwt_msr_op *op)
{
	struct hwt_msr_op failure = *op;

	if (!op->error)
		return 0;
	if ((unsigned int)op->action > HWT_MSR_CHECK || op->reserved)
		return hwt_fail(op->error, "bad-input", "zero it before filling it in",
				"an operation on register %#x is malformed", op->address);
	if (need_machine(msr))
		return op->error;
	/* A write faults alike for an absent register and a reserved bit; a read tells which. */
	if (op->error == -EIO && op->stage == HWT_MSR_WRITING) {
		struct hwt_msr_op read = { HWT_MSR_READ, op->cpu, op->address, -ECANCELED };

		if (hwt_msr_files_run(msr->files, &read, 1, 0) && read.error == -EIO)
			failure.stage = HWT_MSR_READING;
	}
	return hwt_diagnose_msr(msr->machine, &failure);
}

static int run_one(struct hwt_msr_op *op)
{
	struct hwt_msr *msr;
	int err = hwt_msr_open(&msr, NULL, HWT_MSR_ANY);

	if (!err)
		err = hwt_msr_run(msr, op, 1, 0);
	hwt_msr_close(msr);
	return err;
}

int hwt_msr_read(int cpu, uint32_t address, uint64_t *value)
{
	struct hwt_msr_op op = { HWT_MSR_READ, cpu, address };
	int err = run_one(&op);

	if (!err)
		*value = op.value;
	return err;
}

int hwt_msr_write(int cpu, uint32_t address, uint64_t value)
{
	return run_one(&(struct hwt_msr_op){ HWT_MSR_WRITE, cpu, address, .value = value });
}
