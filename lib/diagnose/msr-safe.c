// SPDX-License-Identifier: MIT
/* What LLNL's msr-safe refuses, and the lines that its allowlist needs. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/register.h>
#include <hwtally/util.h>

#include "diagnose/msr-parts.h"

#define LINE "0x%08X 0x%016" PRIX64

void hwt_msr_safe_not_opened(int err)
{
	if (err == -EACCES || err == -EPERM)
		hwt_set_error(
			"msr-permission", "ask to join the group that owns it",
			"msr-safe is installed, but this user may not open " HWT_MSR_SAFE_BATCH);
	else if (err == -ENOENT)
		hwt_set_error("msr-driver-missing", "sudo modprobe msr-safe (host-wide)",
			      "msr-safe is not loaded: there is no " HWT_MSR_SAFE_BATCH);
	else
		hwt_msr_failed(HWT_MSR_SAFE_BATCH, err);
}

static bool allowlist_is_empty(struct hwt_machine *machine)
{
	return hwt_host_file_has(hwt_machine_host(machine), HWT_MSR_SAFE_ALLOWLIST, "") &&
	       !hwt_host_file_has(hwt_machine_host(machine), HWT_MSR_SAFE_ALLOWLIST, "0x");
}

static void empty_allowlist(void)
{
	hwt_set_error("msr-safe-allowlist",
		      "an administrator must write one to " HWT_MSR_SAFE_ALLOWLIST,
		      "msr-safe's allowlist is empty, as it is after loading, so it refuses every "
		      "register");
}

void hwt_msr_safe_refused(struct hwt_machine *machine, const struct hwt_msr_op *op,
			  const char *name, uint64_t mask)
{
	if (op->error == -ENOPROTOOPT) {
		hwt_set_error("msr-safe-version", "use the MSR device, or --backend kmod",
			      "this version of msr-safe is unknown: 1 and 2 are supported");
		return;
	}
	if (allowlist_is_empty(machine))
		empty_allowlist();
	else
		hwt_set_error("msr-safe-allowlist", NULL, "msr-safe's allowlist %s %s",
			      op->error == -EACCES ? "lacks" : "has too narrow a write mask for",
			      name);
	hwt_set_fix("an administrator can put \"" LINE
		    "\" in the list that is written to " HWT_MSR_SAFE_ALLOWLIST
		    "; `hwtally doctor` prints all that counting needs",
		    op->address, mask);
}

/* Its lines are "ADDRESS WRITE-MASK". */
static bool allows(const char *list, const struct hwt_register *reg, bool write)
{
	for (const char *line = list; line; line = *line ? strchr(line + 1, '\n') : NULL) {
		char *rest;

		if (strtoull(line, &rest, 16) == reg->address)
			return !write || !reg->counting || strtoull(rest, NULL, 16);
	}
	return false;
}

static bool is_needed(const struct hwt_register *reg)
{
	return !reg->uncore && reg->counting && reg->primary == reg->address &&
	       reg->role != HWT_ROLE_EXTRA && reg->role != HWT_ROLE_METRICS;
}

/* The lines that core counting needs and that the list lacks, or NULL. */
static char *missing_lines(struct hwt_machine *machine, const char *list, bool write)
{
	struct hwt_registers *table;
	char *lines = NULL;

	if (hwt_registers_open(&table, machine, NULL))
		return NULL;
	hwt_for_each_of(reg, hwt_register_nth, table) {
		/* perf leaves INT set in a selector that it has stopped; we must clear it. */
		uint64_t mask = reg->valid &
				(reg->counting | hwt_register_bits(reg, HWT_FIELD_INTERRUPT, -1));

		if (is_needed(reg) && !allows(list, reg, write))
			hwt_append_string(&lines, "%s" LINE, lines ? ", " : "", reg->address, mask);
	}
	hwt_registers_close(table);
	return lines;
}

/* Often only administrators can read the allowlist; then it gets the benefit of the doubt. */
int hwt_check_msr_safe_allowlist(struct hwt_machine *machine, bool write)
{
	char *list hwt_auto_free = NULL, *lines hwt_auto_free = NULL;

	if (hwt_host_read(hwt_machine_host(machine), &list, HWT_MSR_SAFE_ALLOWLIST))
		return 0;
	lines = missing_lines(machine, list, write);
	if (allowlist_is_empty(machine))
		empty_allowlist();
	else if (lines)
		hwt_set_error("msr-safe-allowlist", NULL,
			      "msr-safe's allowlist lacks counter registers");
	else
		return 0;
	if (lines)
		hwt_set_fix("an administrator can put these lines in the list that is written "
			    "to " HWT_MSR_SAFE_ALLOWLIST ": %s",
			    lines);
	return -EACCES;
}
