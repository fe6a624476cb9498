/* SPDX-License-Identifier: MIT */
/* Undoing what a journal records, without disturbing whoever has come since. */
#ifndef HWT_DIRECT_UNDO_H
#define HWT_DIRECT_UNDO_H

#include <hwtally/program.h>

#include "count/direct/pmu.h"

/* The caller holds the folder's lock. */
struct hwt_undo {
	struct hwt_direct *direct;
	int folder;
	struct hwt_journals *others; /* checked by hwt_journals_check() */
	struct hwt_findings *findings;
	struct hwt_program *report; /* gets the writes; or NULL */
};

/*
 * Drops each change that we would never have made, with a finding, and takes from the rest what
 * their author could not have written.
 */
void hwt_journals_check(struct hwt_direct *direct, struct hwt_journals *journals,
			struct hwt_findings *findings);

/* The change of a running or kept journal that has put this value into this field, or NULL. */
const struct hwt_change *hwt_journals_claim(const struct hwt_journals *journals,
					    const struct hwt_journal *except,
					    const struct hwt_change *field);

/* Undoes a journal and removes it. What cannot be undone yet stays in it, with a finding. */
int hwt_undo(const struct hwt_undo *undo, struct hwt_journal *journal);

/* Undoes those of the others whose process was killed, and if asked those that were kept. */
void hwt_undo_abandoned(const struct hwt_undo *undo, bool kept_too);

#endif
