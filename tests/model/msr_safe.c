/* SPDX-License-Identifier: MIT */
/* LLNL's msr-safe driver: an allowlist of registers and their writable bits, and a batch call. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/uio.h>

#include "model.h"

struct operation {
	uint16_t cpu;
	uint16_t is_read;
	int32_t err;
	uint32_t address;
	uint64_t value;
	uint64_t write_mask;
};

struct batch {
	uint32_t count;
	uint32_t version;
	struct operation *operations;
};

#define BATCH_REQUEST _IOWR('c', 0xa2, struct batch)

struct allowance {
	uint32_t address;
	uint64_t write_mask;
};

static struct allowance *allowlist;
static size_t allowed;

static struct allowance *find_allowance(uint32_t address)
{
	for (size_t i = 0; i < allowed; i++)
		if (allowlist[i].address == address)
			return &allowlist[i];
	return NULL;
}

void allow_register(uint32_t address, uint64_t write_mask)
{
	struct allowance *entry = find_allowance(address);

	if (!entry) {
		allowlist = need(reallocarray(allowlist, allowed + 1, sizeof(*allowlist)));
		entry = &allowlist[allowed++];
	}
	*entry = (struct allowance){ address, write_mask };
}

static void allow_bank(const struct bank *bank)
{
	for (size_t i = 0; i < bank->count; i++)
		allow_register(bank->registers[i].address, EVERY);
}

void allow_everything(void)
{
	for (int i = 0; i < model.cpu_count; i++)
		allow_bank(&model.cpus[i].bank);
	allow_bank(&model.uncores[0].bank);
}

void print_allowlist(FILE *out)
{
	if (allowed)
		fputs("#MSR       Write mask\n", out);
	for (size_t i = 0; i < allowed; i++)
		fprintf(out, "0x%08" PRIX32 " 0x%016" PRIX64 "\n", allowlist[i].address,
			allowlist[i].write_mask);
}

static int check(const struct cpu *cpu, uint32_t address, bool is_read)
{
	const struct allowance *entry = find_allowance(address);

	if (cpu->offline)
		return -ENXIO;
	if (!entry)
		return -EACCES;
	return is_read || entry->write_mask ? 0 : -EROFS;
}

int read_msr_safe(struct cpu *cpu, uint32_t address, uint64_t *value)
{
	int err = check(cpu, address, true);

	return err ? err : read_msr(cpu, address, value);
}

/* Bits outside the mask keep their value, and the writer is not told. */
int write_msr_safe(struct cpu *cpu, uint32_t address, uint64_t value, pid_t writer)
{
	int err = check(cpu, address, false);
	uint64_t mask, old = 0;

	if (err)
		return err;
	mask = find_allowance(address)->write_mask;
	if (mask != EVERY)
		err = read_msr(cpu, address, &old);
	return err ? err : write_msr(cpu, address, (old & ~mask) | (value & mask), writer);
}

/* Nothing runs unless the allowlist takes it all; after that, a failure does not stop the rest. */
static int run_operations(struct operation *operations, size_t count, pid_t caller)
{
	struct operation *end = operations + count;
	int err = 0;

	for (struct operation *op = operations; op < end; op++) {
		op->err = op->cpu < model.cpu_count ?
				  check(&model.cpus[op->cpu], op->address, op->is_read) :
				  -ENXIO;
		if (op->err)
			err = op->err;
		else
			op->write_mask = find_allowance(op->address)->write_mask;
	}
	if (err)
		return err;
	for (struct operation *op = operations; op < end; op++) {
		struct cpu *cpu = &model.cpus[op->cpu];

		op->err = op->is_read ? read_msr_safe(cpu, op->address, &op->value) :
					write_msr_safe(cpu, op->address, op->value, caller);
		if (!err)
			err = op->err;
	}
	return err;
}

/* FUSE brings only the call's argument, so the operations come from the caller's memory. */
int run_batch(unsigned int request, const void *argument, pid_t caller)
{
	const struct batch *batch = argument;
	struct iovec ours, theirs;
	int err = -EFAULT;

	if (request != BATCH_REQUEST)
		return -ENOTTY;
	if (!batch->count)
		return -EINVAL;
	theirs = (struct iovec){ batch->operations, batch->count * sizeof(struct operation) };
	ours = (struct iovec){ malloc(theirs.iov_len), theirs.iov_len };
	if (!ours.iov_base)
		return -E2BIG;
	if (process_vm_readv(caller, &ours, 1, &theirs, 1, 0) == (ssize_t)ours.iov_len) {
		err = run_operations(ours.iov_base, batch->count, caller);
		if (process_vm_writev(caller, &ours, 1, &theirs, 1, 0) < 0)
			err = -EFAULT;
	}
	free(ours.iov_base);
	return err;
}
