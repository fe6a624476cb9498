/* SPDX-License-Identifier: MIT */
/* Inside the host: one table of facts, which the machine, a snapshot or a dump fills. */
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
	/* By name: a string, or the errno that asking gave. A file's name is its path. */
	struct json_object *facts;
	struct hwt_cpuid_reader cpuid;
};

/* Gives a kept answer, or -ENODATA. */
int hwt_recall(struct hwt_host *host, const char *name, char **text);

/* Keeps `text`, or `err` if that is not 0. */
int hwt_remember(struct hwt_host *host, const char *name, int err, const char *text);

int hwt_remember_cpuid(struct hwt_host *host, int cpu, uint32_t leaf, uint32_t subleaf,
		       const struct hwt_cpuid *registers);

/* These fill an empty host from the text of `file`, and set the last error. */
int hwt_load_dump(struct hwt_host *host, char *text, const char *file);
int hwt_load_snapshot(struct hwt_host *host, const char *text, const char *file);

#endif
