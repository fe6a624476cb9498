/* SPDX-License-Identifier: MIT */
/*
 * Catalogs: checkouts of intel/perfmon or of Linux's pmu-events, indexed once for quick look-ups.
 *
 * The library allocates these structs, and later releases may add members.
 */
#ifndef HWTALLY_CATALOG_H
#define HWTALLY_CATALOG_H

#include <stdbool.h>
#include <stddef.h>

#include <hwtally/finding.h>
#include <hwtally/machine.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct hwt_catalog_info {
	const char *folder; /* where it was added from */
	const char *index;  /* the file that holds its events */
	bool system;	    /* for every user */
	size_t events;	    /* for the machine that was asked about */
};

/*
 * Indexes the events of every processor in `folder`, for this user or for all. Adding a folder
 * again replaces its index. `findings` is told if the catalog lacks the machine's processor.
 */
int hwt_catalog_add(struct hwt_machine *machine, const char *folder, bool system,
		    struct hwt_findings *findings);

/* Removes the index of a folder, which need not exist any more. */
int hwt_catalog_remove(const char *folder, bool system);

/*
 * Visits the added catalogs in the order in which they are searched. Those that cannot be read go
 * to `findings`. A visit that does not return 0 ends the walk with that value.
 */
int hwt_catalog_each(struct hwt_machine *machine, struct hwt_findings *findings,
		     int (*visit)(const struct hwt_catalog_info *info, void *context),
		     void *context);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
