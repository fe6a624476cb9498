/* SPDX-License-Identifier: MIT */
/*
 * Journals: what a run is about to change, on disk, so that it can be undone after SIGKILL.
 *
 * A run holds a lock on its journal for as long as it lives. Whoever plans, writes or restores
 * holds the folder's lock, so that two runs never choose the same free counter.
 */
#ifndef HWT_OS_JOURNAL_H
#define HWT_OS_JOURNAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <hwtally/finding.h>

#define HWT_JOURNAL_FOLDER "/run/hwtally"
#define HWT_NO_RDPMC (-1)

/* One field of one register. The values have no bit outside the mask. */
struct hwt_change {
	int cpu;
	uint32_t address;
	uint64_t mask;
	uint64_t before;
	uint64_t after;
};

struct hwt_journal {
	char name[64]; /* empty until it is saved; names sort from old to new */
	int fd;	       /* holds the lock, or -1 */
	int64_t pid;
	bool kept;    /* meant to outlive its process, until someone asks for a restore */
	bool live;    /* its process still runs */
	bool trusted; /* only root can have written it */
	bool damaged; /* all or part of it was refused */
	int rdpmc;    /* the sysfs switch as it was, or HWT_NO_RDPMC */
	struct hwt_change *changes;
	size_t count;
};

#define HWT_EMPTY_JOURNAL ((struct hwt_journal){ .fd = -1, .rdpmc = HWT_NO_RDPMC })

struct hwt_journals {
	struct hwt_journal *items; /* the newest first */
	size_t count;
};

/* Returns a descriptor of the folder, or a negative errno. Root creates a missing one if asked. */
int hwt_journal_folder(bool create);

/* Makes that errno the last error, and returns it. */
int hwt_journal_unwritable(int err);

/* Adds a warning where other runs on this machine cannot see the folder. */
void hwt_journal_check_sharing(int folder, struct hwt_findings *findings);

int hwt_journal_lock(int folder);
void hwt_journal_unlock(int folder);

/* Writes or replaces the journal in one step, and keeps it locked. */
int hwt_journal_save(int folder, struct hwt_journal *journal);
int hwt_journal_remove(int folder, struct hwt_journal *journal);

/* Renames a damaged journal so that no later run reads it. */
void hwt_journal_set_aside(int folder, const struct hwt_journal *journal);

/* Finds the change that has put `after` into this field, or returns NULL. */
const struct hwt_change *hwt_journal_find(const struct hwt_journal *journal,
					  const struct hwt_change *field);

/* Frees it and gives up its lock. The file stays. */
void hwt_journal_release(struct hwt_journal *journal);

/*
 * Reads every journal but the one named `except`, which may be NULL. One that cannot be read is
 * listed as damaged and empty, with a finding. The changes are still to be checked.
 */
int hwt_journals_load(int folder, const char *except, struct hwt_journals *journals,
		      struct hwt_findings *findings);

/* Reads the journals that it can, without the lock. That is enough to say who holds a counter. */
void hwt_journals_look(struct hwt_journals *journals);
void hwt_journals_release(struct hwt_journals *journals);

#endif
