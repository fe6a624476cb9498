// SPDX-License-Identifier: MIT
/*
 * Batches for LLNL's msr-safe.
 *
 * It has no masked update, and silently drops the bits of a write that its allowlist lacks. So a
 * round first reads every register, which also tells each one's write mask, and then writes.
 */
#include <stdlib.h>
#include <sys/ioctl.h>

#include <hwtally/cpuset.h>
#include <hwtally/util.h>

#include "os/linux/msr-routes.h"

/* Version 2 insists on its own major number; earlier ones ignore the field. */
#define SAFE_VERSION (2 << 16)
#define ROUND_MAX 1024

struct safe_op {
	uint16_t cpu;
	uint16_t is_read;
	int32_t error;
	uint32_t address;
	uint64_t value;
	uint64_t write_mask;
};

struct safe_batch {
	uint32_t count;
	uint32_t version;
	struct safe_op *ops;
};

#define SAFE_RUN _IOWR('c', 0xa2, struct safe_batch)

/* If msr-safe refuses the register or the CPU of one operation, it runs none of them. */
static void submit(int fd, struct safe_op *list, size_t count)
{
	struct safe_batch batch = { (uint32_t)count, SAFE_VERSION, list };
	bool blamed = false, ran = false;
	int err;

	if (!count || ioctl(fd, SAFE_RUN, &batch) == 0)
		return;
	err = -errno;
	for (size_t i = 0; i < count; i++) {
		blamed |= list[i].error != 0;
		ran |= list[i].error == -EIO;
	}
	for (size_t i = 0; i < count && !ran; i++)
		if (!list[i].error)
			list[i].error = blamed ? -ECANCELED : err;
}

/*
 * A round has at most one write on each CPU, as that CPU's last operation. Thus no read is stale,
 * and nothing follows a write that failed.
 */
static size_t choose_round(struct hwt_msr_op **ops, size_t count, struct hwt_msr_op **round)
{
	struct hwt_cpuset written = { 0 };
	size_t chosen = 0;

	for (size_t i = 0; i < count && chosen < ROUND_MAX; i++) {
		if (hwt_cpuset_has(&written, ops[i]->cpu))
			continue;
		if (ops[i]->action == HWT_MSR_WRITE || ops[i]->action == HWT_MSR_UPDATE)
			hwt_cpuset_add(&written, ops[i]->cpu);
		round[chosen++] = ops[i];
	}
	return chosen;
}

/* Takes what was read, and returns whether a write is to follow. */
static bool take_read(struct hwt_msr_op *op, const struct safe_op *read)
{
	uint64_t changed = hwt_op_result(op, read->value) ^ read->value;

	op->route = HWT_MSR_SAFE;
	op->stage = HWT_MSR_READING;
	op->error = read->error;
	op->before = read->value;
	if (op->action == HWT_MSR_READ)
		op->value = read->value;
	if (op->error || op->action == HWT_MSR_READ)
		return false;
	op->stage = HWT_MSR_WRITING;
	if (!read->write_mask || changed & ~read->write_mask)
		op->error = -EROFS;
	return !op->error && op->action != HWT_MSR_CHECK;
}

static void run_round(int fd, struct hwt_msr_op **round, struct safe_op *list, size_t count)
{
	bool failed = false;
	size_t writes = 0;

	for (size_t i = 0; i < count; i++)
		list[i] = (struct safe_op){ (uint16_t)round[i]->cpu, 1, 0, round[i]->address };
	submit(fd, list, count);
	for (size_t i = 0; i < count; i++) {
		struct hwt_msr_op *op = round[i];
		bool write = take_read(op, &list[i]);

		failed |= op->error != 0;
		if (!write)
			continue;
		op->error = -ECANCELED;
		round[writes] = op;
		list[writes++] = (struct safe_op){ (uint16_t)op->cpu, 0, 0, op->address,
						   hwt_op_result(op, op->before) };
	}
	if (failed)
		return;
	submit(fd, list, writes);
	for (size_t i = 0; i < writes; i++)
		round[i]->error = list[i].error;
}

void hwt_msr_safe_run(int fd, struct hwt_msr_op **ops, size_t count)
{
	struct {
		struct hwt_msr_op *round[ROUND_MAX];
		struct safe_op list[ROUND_MAX];
	} *work = malloc(sizeof(*work));

	if (work)
		run_round(fd, work->round, work->list, choose_round(ops, count, work->round));
	else
		ops[0]->error = -ENOMEM;
	free(work);
}
