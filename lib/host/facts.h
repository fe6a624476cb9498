/* SPDX-License-Identifier: MIT */
/* A host is a table of facts, filled from this machine, a snapshot or a CPUID dump. */
#ifndef HWT_HOST_FACTS_H
#define HWT_HOST_FACTS_H

#include "host/host.h"

enum hwt_source {
	HWT_SOURCE_LIVE,
	HWT_SOURCE_SNAPSHOT,
	HWT_SOURCE_DUMP,
};

struct hwt_host {
	enum hwt_source source;
	bool recording;
	/* Each fact is a string, or the errno that asking gave. A file's key is its path. */
	struct json_object *facts;
	struct hwt_cpuid_reader cpuid;
};

/* Gives a fact from the table, or -ENODATA if the table lacks it. */
int hwt_recall(struct hwt_host *host, const char *name, char **text);

/* Stores `text` in the table, or `err` if that is not 0. */
int hwt_remember(struct hwt_host *host, const char *name, int err, const char *text);

int hwt_remember_cpuid(struct hwt_host *host, int cpu, uint32_t leaf, uint32_t subleaf,
		       const struct hwt_cpuid *registers);

/* These fill an empty host from the text of `file`, and set the last error. */
int hwt_load_dump(struct hwt_host *host, char *text, const char *file);
int hwt_load_snapshot(struct hwt_host *host, const char *text, const char *file);

#endif
