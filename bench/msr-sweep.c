// SPDX-License-Identifier: MIT
/* build: x86_64 */
/* Times a read of eight counters on every CPU: by the MSR device, by the module, and its floor. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include <hwtally.h>
#include <hwtally/msr.h>
#include <hwtally/register.h>
#include <hwtally/util.h>

#define COUNTERS 8
#define ROUNDS 501

struct sweep {
	const char *name;
	enum hwt_msr_route route;
	size_t counters;
	struct hwt_msr *msr;
	struct hwt_msr_op *ops;
	size_t count;
	uint64_t times[ROUNDS];
};

static void check(int err)
{
	if (err)
		errx(1, "%s", hwt_last_error());
}

static void prepare(struct sweep *sweep, struct hwt_machine *machine)
{
	const struct hwt_register *reg;
	struct hwt_registers *table;
	size_t found = 0;

	check(hwt_registers_open(&table, machine, NULL));
	for (size_t i = 0; found < sweep->counters && (reg = hwt_register_nth(table, i)); i++) {
		if (reg->role != HWT_ROLE_COUNT || reg->primary != reg->address)
			continue;
		found++;
		hwt_for_each_cpu(cpu, hwt_machine_online(machine))
			check(hwt_append(sweep->ops, sweep->count,
					 (struct hwt_msr_op){ HWT_MSR_READ, cpu, reg->address }));
	}
	if (found < sweep->counters)
		errx(1, "this processor has only %zu counters", found);
	hwt_registers_close(table);
	check(hwt_msr_open(&sweep->msr, machine, sweep->route));
}

static int compare(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static double median_us(struct sweep *sweep)
{
	qsort(sweep->times, ROUNDS, sizeof(sweep->times[0]), compare);
	return (double)sweep->times[ROUNDS >> 1] / 1000;
}

int main(void)
{
	static struct sweep sweeps[] = {
		{ "MSR device", HWT_MSR_DEVICE, COUNTERS },
		{ "module", HWT_MSR_MODULE, COUNTERS },
		{ "floor: module, one counter", HWT_MSR_MODULE, 1 },
	};
	struct hwt_machine *machine;

	check(hwt_machine_open(&machine, NULL));
	for (size_t i = 0; i < HWT_ARRAY_SIZE(sweeps); i++)
		prepare(&sweeps[i], machine);
	/* In turns, so that a change of load meets all alike. */
	for (size_t round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < HWT_ARRAY_SIZE(sweeps); i++) {
			uint64_t start = hwt_now_ns();

			check(hwt_msr_run(sweeps[i].msr, sweeps[i].ops, sweeps[i].count, 0));
			sweeps[i].times[round] = hwt_now_ns() - start;
		}
	}
	for (size_t i = 0; i < HWT_ARRAY_SIZE(sweeps); i++)
		printf("%-27s %3zu reads %9.1f us  %5.1f times as fast\n", sweeps[i].name,
		       sweeps[i].count, median_us(&sweeps[i]),
		       median_us(&sweeps[0]) / median_us(&sweeps[i]));
	return 0;
}
