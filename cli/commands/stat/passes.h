/* SPDX-License-Identifier: MIT */
/* A plan for stat --passes. */
#ifndef CLI_STAT_PASSES_H
#define CLI_STAT_PASSES_H

#include "commands/stat/stat.h"

/* Counted in every pass that has room, to show how far the runs differ. */
#define WITNESS "instructions:u"

struct pass {
	char *list;	/* for hwt_open(), the witness last */
	size_t *events; /* for each before the witness, its index among all events */
	size_t count;
	bool witnessed;
	struct hwt_events *parsed; /* the list, whose names may differ from those typed */
};

/* The witness's counts in all the runs of the command so far. */
struct drift {
	size_t runs;
	size_t witnessed; /* of those */
	uint64_t least;
	uint64_t most;
};

struct passes {
	struct hwt_events *events;
	struct pass *items;
	size_t count;
	struct drift drift;
};

#endif
