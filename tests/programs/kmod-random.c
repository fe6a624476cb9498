// SPDX-License-Identifier: MIT
/*
 * usage: kmod-random SEED CALLS <ALLOWLIST
 *
 * Makes seeded random calls on /dev/hwtally, most of them close enough to the allowlist (as
 * kmod-walk prints it) to get far. Prints how often each outcome came.
 */
#include <stdbool.h>

#include "kmod.h"

#define BATCH_MAX 6

static struct entry {
	uint32_t address;
	uint64_t bits;
} entries[2048];
static size_t entry_count;
static unsigned short seed[3];

static uint64_t below(uint64_t limit)
{
	return (uint64_t)nrand48(seed) % limit;
}

static uint64_t any(void)
{
	return below(1U << 30) << 34 ^ below(1U << 30) << 17 ^ below(1U << 30);
}

static bool seldom(void)
{
	return below(60) == 0;
}

static void read_allowlist(void)
{
	char line[64], *rest;

	while (entry_count < sizeof(entries) / sizeof(entries[0]) &&
	       fgets(line, sizeof(line), stdin)) {
		entries[entry_count].address = (uint32_t)strtoul(line, &rest, 0);
		entries[entry_count++].bits = strtoull(rest, NULL, 0);
	}
	if (!entry_count)
		errx(2, "no allowlist on standard input");
}

static void invent(struct hwtally_op *op, uint32_t cpus)
{
	/* Mostly the first few registers, so that the processes get in each other's way. */
	const struct entry *entry =
		&entries[below(below(4) && entry_count > 30 ? 30 : entry_count)];

	op->action = (uint32_t)(seldom() ? any() : below(HWTALLY_CHECK + 1));
	op->cpu = (uint32_t)(seldom() ? any() >> below(64) : below(cpus));
	op->address = seldom() ? (uint32_t)(any() >> below(64)) : entry->address;
	op->value = any() & (seldom() ? UINT64_MAX : entry->bits);
	op->mask = below(2) ? any() : 0xfULL << below(61);
}

static int call(int fd, uint32_t cpus)
{
	struct hwtally_op ops[BATCH_MAX];
	struct hwtally_batch batch = { HWTALLY_ABI_VERSION, (uint32_t)below(BATCH_MAX) + 1,
				       (uintptr_t)ops };

	for (uint32_t i = 0; i < batch.count; i++)
		invent(&ops[i], cpus);
	if (seldom())
		batch.version = (uint32_t)any();
	if (seldom())
		batch.count = (uint32_t)any() | 2 * HWTALLY_BATCH_MAX;
	if (seldom())
		batch.ops = below(2) ? below(4096) : any() | 1ULL << 63;
	if (seldom())
		batch.reserved = any();
	return submit_batch(fd, seldom() ? NULL : &batch);
}

int main(int argc, char **argv)
{
	uint32_t cpus = count_cpus();
	unsigned long outcomes[256] = { 0 };
	int fd;

	if (argc != 3)
		errx(2, "usage: kmod-random SEED CALLS <ALLOWLIST");
	seed[1] = (unsigned short)strtoul(argv[1], NULL, 0);
	read_allowlist();
	fd = open_module();
	for (unsigned long left = strtoul(argv[2], NULL, 0); left; left--) {
		outcomes[call(fd, cpus) % 256]++;
		if (below(200) == 0) {
			close_module(fd);
			fd = open_module();
		}
	}
	for (int error = 0; error < 256; error++)
		if (outcomes[error])
			printf("%s %lu\n", outcome(error), outcomes[error]);
	return 0;
}
