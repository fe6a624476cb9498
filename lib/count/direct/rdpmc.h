/* SPDX-License-Identifier: MIT */
/* The kernel's host-wide switch that lets programs use RDPMC. */
#ifndef HWT_DIRECT_RDPMC_H
#define HWT_DIRECT_RDPMC_H

#include <hwtally/machine.h>

#include "os/journal.h"

#define HWT_RDPMC_ALWAYS 2

/* Writes a setting or, with HWT_NO_RDPMC, returns the present one. Both need root. */
int hwt_rdpmc_switch(struct hwt_machine *machine, int setting);

/* Sets it back, unless someone has changed it since we did. */
int hwt_rdpmc_restore(struct hwt_machine *machine, int setting);

/* The old setting that a running or kept journal is to restore, or HWT_NO_RDPMC. */
int hwt_rdpmc_claim(const struct hwt_journals *journals, const struct hwt_journal *except);

/* The value for ECX that reads a counter, or -1. `box` is -1 for the core. */
int64_t hwt_rdpmc_index(struct hwt_machine *machine, int box, int counter);

#endif
