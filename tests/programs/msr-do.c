// SPDX-License-Identifier: MIT
/*
 * usage: msr-do [keep-going] any|device|module|safe OPERATION...
 *        msr-do access any|device|module|safe, or msr-do gates
 *
 * Runs one batch through the library, as a program that may have a file capability. An operation is
 * "read|write|update|check CPU REGISTER [VALUE [MASK]]". Prints a value, "ok", "skipped" or the
 * error for each. The other forms print what the diagnosis foresees.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally.h>
#include <hwtally/msr.h>
#include <hwtally/privilege.h>
#include <hwtally/util.h>

#include "diagnose/msr.h"

static const char *const routes[] = { "any", "device", "module", "safe", NULL };
static const char *const actions[] = { "read", "write", "update", "check", NULL };

static int choose(const char *const *names, const char *word)
{
	for (int i = 0; word && names[i]; i++)
		if (strcmp(names[i], word) == 0)
			return i;
	errx(2, "expected a word such as %s", names[0]);
}

static uint64_t next_number(void)
{
	const char *word = strtok(NULL, " ");

	return word ? strtoull(word, NULL, 0) : 0;
}

static int run_batch(char **words, unsigned int flags)
{
	struct hwt_msr_op ops[64] = { 0 };
	struct hwt_msr *msr;
	size_t count = 0;
	int failed;

	if (hwt_msr_open(&msr, NULL, choose(routes, *words++)))
		return puts(hwt_last_error()), 1;
	for (; words[count] && count < HWT_ARRAY_SIZE(ops); count++) {
		ops[count].action = choose(actions, strtok(words[count], " "));
		ops[count].cpu = (int)next_number();
		ops[count].address = (uint32_t)next_number();
		ops[count].value = next_number();
		ops[count].mask = next_number();
	}
	failed = hwt_msr_run(msr, ops, count, flags);
	for (size_t i = 0; i < count; i++) {
		if (ops[i].error == -ECANCELED)
			puts("skipped");
		else if (hwt_msr_explain(msr, &ops[i]))
			puts(hwt_last_error());
		else if (ops[i].action == HWT_MSR_READ)
			printf("%#" PRIx64 "\n", ops[i].value);
		else
			puts("ok");
	}
	hwt_msr_close(msr);
	return failed != 0;
}

static int foresee(const char *route)
{
	struct hwt_findings gates = { 0 };
	struct hwt_machine *machine;

	if (hwt_machine_open(&machine, NULL))
		errx(2, "%s", hwt_last_error());
	if (route)
		puts(hwt_diagnose_msr_access(machine, choose(routes, route), true) ?
			     hwt_last_error() :
			     "ok");
	else
		hwt_diagnose_msr_gates(machine, &gates);
	for (size_t i = 0; i < gates.count; i++)
		puts(gates.items[i]->cause);
	hwt_findings_clear(&gates);
	hwt_machine_close(machine);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc < 2 || hwt_privilege_drop(HWT_KEEP_DEVICES))
		errx(2, "usage: see the head of msr-do.c");
	if (strcmp(argv[1], "access") == 0 || strcmp(argv[1], "gates") == 0)
		return foresee(argv[2]);
	if (strcmp(argv[1], "keep-going") == 0)
		return run_batch(argv + 2, HWT_MSR_KEEP_GOING);
	return run_batch(argv + 1, 0);
}
