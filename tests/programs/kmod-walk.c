// SPDX-License-Identifier: MIT
/*
 * Prints "REGISTER BITS" for each register that may be read on CPU 0, with the bits that may be
 * set. It asks /dev/hwtally about every address of the MSR ranges and every bit.
 */
#include <stdbool.h>

#include "kmod.h"

/* In batches' worth of addresses: Intel's, a hypervisor's, AMD's, and the very last. */
static const uint32_t ranges[] = { 0,	       0x1000,	   0x2000,     0x3000,
				   0x4000,     0x40000000, 0xc0000000, 0xc0001000,
				   0xc0002000, 0xc0010000, 0xc0011000, 0xfffff000 };

static bool passed(const struct hwtally_op *op)
{
	if (op->result && op->result != -EACCES && op->result != -ECANCELED &&
	    op->result != -EBUSY && op->result != -EIO)
		errx(1, "register %#x: %s", op->address, outcome(-op->result));
	return op->result != -EACCES;
}

/* Each bit is written alone. A refusal cancels the batch, so those that pass are sent again. */
static uint64_t settable_bits(uint32_t address)
{
	struct hwtally_op ops[64];
	int fd = open_module();
	uint32_t count = 0;
	uint64_t bits = 0;

	for (int bit = 0; bit < 64; bit++)
		ops[bit] = (struct hwtally_op){ HWTALLY_WRITE, 0, address, .value = 1ULL << bit };
	submit(fd, ops, 64);
	for (int bit = 0; bit < 64; bit++) {
		if (passed(&ops[bit])) {
			bits |= ops[bit].value;
			ops[count++] = ops[bit];
		}
	}
	if (submit(fd, ops, count) == EACCES)
		errx(1, "register %#x: refused the second time", address);
	close_module(fd);
	return bits;
}

static void walk_range(int fd, uint32_t first)
{
	static struct hwtally_op reads[HWTALLY_BATCH_MAX], writes[HWTALLY_BATCH_MAX];

	for (uint32_t i = 0; i < HWTALLY_BATCH_MAX; i++) {
		reads[i] = (struct hwtally_op){ HWTALLY_READ, 0, first + i };
		writes[i] = (struct hwtally_op){ HWTALLY_WRITE, 0, first + i };
	}
	submit(fd, reads, HWTALLY_BATCH_MAX);
	submit(fd, writes, HWTALLY_BATCH_MAX);
	for (uint32_t i = 0; i < HWTALLY_BATCH_MAX; i++) {
		uint64_t bits = passed(&reads[i]) ? settable_bits(first + i) : 0;

		if (passed(&writes[i]) && !bits)
			errx(1, "register %#x: no bit may be set, but 0 may be written", first + i);
		if (passed(&reads[i]))
			printf("%#x %#" PRIx64 "\n", first + i, bits);
	}
}

int main(void)
{
	int fd = open_module();

	for (size_t i = 0; i < sizeof(ranges) / sizeof(ranges[0]); i++)
		walk_range(fd, ranges[i]);
	return 0;
}
