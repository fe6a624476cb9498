// SPDX-License-Identifier: MIT
/* Batches for our kernel module. */
#include <stdlib.h>
#include <sys/ioctl.h>

#include <hwtally/ioctl.h>
#include <hwtally/util.h>

#include "os/linux/msr-routes.h"

static const uint32_t actions[] = {
	[HWT_MSR_READ] = HWTALLY_READ,
	[HWT_MSR_WRITE] = HWTALLY_WRITE,
	[HWT_MSR_UPDATE] = HWTALLY_UPDATE,
	[HWT_MSR_CHECK] = HWTALLY_CHECK,
};

static void take_answer(struct hwt_msr_op *op, const struct hwtally_op *answer)
{
	op->route = HWT_MSR_MODULE;
	op->stage = op->action == HWT_MSR_READ ? HWT_MSR_READING : HWT_MSR_WRITING;
	op->error = answer->result;
	op->before = answer->found;
	op->held = answer->held;
	if (op->action == HWT_MSR_READ)
		op->value = answer->found;
}

void hwt_module_run(int fd, struct hwt_msr_op **ops, size_t count)
{
	struct hwtally_batch batch = { HWTALLY_ABI_VERSION, HWT_MIN(count, HWTALLY_BATCH_MAX) };
	struct hwtally_op *list hwt_auto_free = calloc(batch.count, sizeof(*list));
	bool answered = false;
	int err;

	if (!list) {
		ops[0]->error = -ENOMEM;
		return;
	}
	for (size_t i = 0; i < batch.count; i++)
		list[i] = (struct hwtally_op){ actions[ops[i]->action], (uint32_t)ops[i]->cpu,
					       ops[i]->address,		-ECANCELED,
					       ops[i]->value,		ops[i]->mask };
	batch.ops = (uintptr_t)list;
	err = ioctl(fd, HWTALLY_RUN, &batch) < 0 ? -errno : -EPROTO;
	for (size_t i = 0; i < batch.count; i++) {
		take_answer(ops[i], &list[i]);
		answered |= list[i].result != -ECANCELED;
	}
	/* The module refused the call itself. */
	for (size_t i = 0; !answered && i < batch.count; i++) {
		ops[i]->error = err;
		ops[i]->stage = HWT_MSR_OPENING;
	}
}
