// SPDX-License-Identifier: MIT
/* RDPMC: the kernel's switch for it, and how it numbers the counters. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <hwtally/event.h>
#include <hwtally/util.h>

#include "count/direct/rdpmc.h"
#include "machine/machine.h"

#define RDPMC_FIXED 0x40000000
#define RDPMC_AMD_L3 10

/* Hybrid parts show the one setting in the folder of each core type. */
static int open_switch(struct hwt_machine *machine)
{
	char path[128];
	int fd;

	snprintf(path, sizeof(path), HWT_PMU_DIR "/%s/rdpmc",
		 hwt_machine_core_type(machine, 0)->pmu);
	fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd >= 0)
		return fd;
	return hwt_fail(-errno, "rdpmc-off",
			errno == ENOENT ?
				"the kernel has no driver for this PMU: see `hwtally doctor`" :
				"run as root, on the host or with /sys writable",
			"cannot change %s: %m", path);
}

static int switch_failed(int fd)
{
	int err = errno ? -errno : -EIO;

	close(fd);
	return hwt_fail(err, "rdpmc-off", NULL, "cannot use the kernel's RDPMC switch: %s",
			strerror(-err));
}

int hwt_rdpmc_get(struct hwt_machine *machine)
{
	int fd = open_switch(machine);
	char digit;

	if (fd < 0)
		return fd;
	errno = 0;
	if (read(fd, &digit, 1) != 1 || digit < '0' || digit > '2')
		return switch_failed(fd);
	close(fd);
	return digit - '0';
}

int hwt_rdpmc_set(struct hwt_machine *machine, int setting)
{
	int fd = open_switch(machine);

	if (fd < 0)
		return fd;
	if (dprintf(fd, "%d\n", setting) < 0)
		return switch_failed(fd);
	close(fd);
	return 0;
}

int hwt_rdpmc_restore(struct hwt_machine *machine, int setting)
{
	int now = hwt_rdpmc_get(machine);

	if (now != HWT_RDPMC_ALWAYS || now == setting)
		return HWT_MIN(now, 0);
	return hwt_rdpmc_set(machine, setting);
}

int hwt_rdpmc_claim(const struct hwt_journals *journals, const struct hwt_journal *except)
{
	for (size_t i = 0; i < journals->count; i++) {
		const struct hwt_journal *journal = &journals->items[i];

		if (journal != except && (journal->live || journal->kept) &&
		    journal->rdpmc != HWT_NO_RDPMC)
			return journal->rdpmc;
	}
	return HWT_NO_RDPMC;
}

int64_t hwt_rdpmc_index(struct hwt_machine *machine, int box, int counter)
{
	if (box < 0)
		return counter < HWT_FIXED(0) ? counter : RDPMC_FIXED + counter - HWT_FIXED(0);
	return hwt_machine_processor(machine)->kind == HWT_VENDOR_AMD ? RDPMC_AMD_L3 + counter : -1;
}
