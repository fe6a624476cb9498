// SPDX-License-Identifier: MIT
/* RDPMC: the kernel's switch for it, and how it numbers the counters. */
#include <string.h>

#include <hwtally/event.h>
#include <hwtally/util.h>

#include "count/direct/rdpmc.h"
#include "machine/machine.h"
#include "os/file.h"

#define RDPMC_FIXED 0x40000000
#define RDPMC_AMD_L3 10

int hwt_rdpmc_switch(struct hwt_machine *machine, int setting)
{
	char path[128], *text hwt_auto_free = NULL;
	int result;

	/* Hybrid parts show the same setting in the folder of each core type. */
	snprintf(path, sizeof(path), HWT_PMU_DIR "/%s/rdpmc",
		 hwt_machine_core_type(machine, 0)->pmu);
	if (setting != HWT_NO_RDPMC)
		result = hwt_write_file(path, (char[]){ (char)('0' + setting), '\n', '\0' });
	else if ((result = hwt_write_file(path, NULL) ?: hwt_read_file(&text, path)) == 0)
		result = *text >= '0' && *text <= '2' ? *text - '0' : -EIO;
	if (result >= 0)
		return result;
	return hwt_fail(result, "rdpmc-off",
			result == -ENOENT ?
				"the kernel has no driver for this PMU: see `hwtally doctor`" :
				"run as root, on the host or with /sys writable",
			"cannot change %s: %s", path, strerror(-result));
}

int hwt_rdpmc_restore(struct hwt_machine *machine, int setting)
{
	int now = hwt_rdpmc_switch(machine, HWT_NO_RDPMC);

	if (now != HWT_RDPMC_ALWAYS || now == setting)
		return HWT_MIN(now, 0);
	return hwt_rdpmc_switch(machine, setting);
}

int hwt_rdpmc_claim(const struct hwt_journals *journals, const struct hwt_journal *except)
{
	hwt_for_each_struct(journal, journals->items, journals->count)
		if (journal != except && (journal->live || journal->kept) &&
		    journal->rdpmc != HWT_NO_RDPMC)
			return journal->rdpmc;
	return HWT_NO_RDPMC;
}

int64_t hwt_rdpmc_index(struct hwt_machine *machine, int box, int counter)
{
	if (box < 0)
		return counter < HWT_FIXED(0) ? counter : RDPMC_FIXED + counter - HWT_FIXED(0);
	return hwt_machine_processor(machine)->kind == HWT_VENDOR_AMD ? RDPMC_AMD_L3 + counter : -1;
}
