/* SPDX-License-Identifier: MIT */
/*
 * A catalog is a list of sections, each a vendor's file with the processors that it is for. A
 * section's events are sorted lines of text, made from the file or found in an index.
 */
#ifndef HWT_EVENT_CATALOG_PARTS_H
#define HWT_EVENT_CATALOG_PARTS_H

#include <stdio.h>

#include "event/event.h"
#include "os/file.h"

struct json_object;

/* Stored in indexes. */
enum hwt_section_kind {
	HWT_SECTION_CORE = 0,
	HWT_SECTION_UNCORE = 1,
	HWT_SECTION_METRICS = 2,
	HWT_SECTION_MIXED = 3, /* Linux's files may hold events of any PMU, and metrics */
};

struct hwt_section {
	char *pattern; /* of "GenuineIntel-6-55-4", or an Arm core's main ID */
	char *path;
	char *standard; /* Arm: the folder with the records that ArchStdEvent names; or "" */
	enum hwt_section_kind kind;
	unsigned int hybrid_type, native_model; /* 0 for every core type */
	const char *lines;			/* NULL until they are needed */
	size_t length;
	char *owned; /* the lines, unless an index holds them */
};

struct hwt_catalog {
	char *folder;
	struct hwt_section *sections;
	size_t count;
	char *absent; /* a file that the map names for the machine, but that is not there */
	void *index;
	size_t index_size;
	struct json_object *standard; /* by name in lower case */
};

/* The columns of a section's lines, which tabs separate. */
enum hwt_line_column {
	HWT_LINE_NAME,
	HWT_LINE_PMU, /* empty for any core */
	HWT_LINE_TERMS,
	HWT_LINE_COUNTERS,
	HWT_LINE_COUNTERS_NO_SMT,
	HWT_LINE_FLAGS, /* 'a' alone, 'd' deprecated, 'f' needs a filter */
	HWT_LINE_ERRATA,
	HWT_LINE_DESCRIPTION,
	HWT_LINE_COLUMNS
};

#define HWT_PATTERN_MAX 256

/* Takes the rows of a map that are for one machine, or with none every row. */
struct hwt_chooser {
	struct hwt_machine *machine;
	char pattern[HWT_PATTERN_MAX]; /* the last one tried, which the next rows often repeat */
	uint64_t matched;	       /* bit n: it is for core type n */
	uint64_t settled; /* likewise: of Linux's rows, only the first that fits counts */
};

bool hwt_choose(struct hwt_chooser *chooser, const struct hwt_section *section);

/* Whether a row's main ID is that of an Arm core type, in any version. */
bool hwt_arm_matches(struct hwt_machine *machine, const struct hwt_core_type *type,
		     const char *pattern);

/* "GenuineIntel-6-55-4", as the maps spell it. */
const char *hwt_processor_id(struct hwt_machine *machine, char id[static 64]);

/* Adds a copy of the section. */
int hwt_catalog_append(struct hwt_catalog *catalog, const struct hwt_section *section);
void hwt_catalog_clear(struct hwt_catalog *catalog);

/* These fill a zeroed catalog with the sections for a machine, or with NULL for all. */
int hwt_map_read(struct hwt_catalog *catalog, struct hwt_machine *machine, const char *folder);
int hwt_index_read(struct hwt_catalog *catalog, struct hwt_machine *machine, const char *path);

int hwt_index_write(struct hwt_catalog *catalog, FILE *out);

/* Whether there are any events, or else the error that the catalog lacks the processor. */
int hwt_catalog_check(const struct hwt_catalog *catalog, struct hwt_machine *machine);

/* A vendor's file, parsed. */
struct hwt_records {
	char *text;
	struct json_object *root;
	struct json_object *array; /* with ArchStdEvent merged in */
	size_t count;
};

int hwt_records_read(struct hwt_records *records, struct hwt_catalog *catalog,
		     const struct hwt_section *section);
void hwt_records_clear(struct hwt_records *records);

/* Puts the place of the record `name` before the last error. Returns -EINVAL. */
int hwt_records_fail(const struct hwt_records *records, const char *path, const char *name);

bool hwt_is_json(const char *name);

/* Makes the section's lines from its file, unless it has them. */
int hwt_section_load(struct hwt_catalog *catalog, struct hwt_section *section);

/* Whether a section's record, whose Unit may be NULL or empty, is for this core type. */
bool hwt_section_serves(const struct hwt_section *section, const char *unit,
			struct hwt_machine *machine, const struct hwt_core_type *type);
bool hwt_is_core_unit(const char *unit);

/* Visits the paths of the added catalogs' indexes: the user's first, and the newest first. */
int hwt_store_each(int (*visit)(const char *path, bool system, void *context), void *context);

/* The catalogs that answer for a machine, which keeps them. */
struct hwt_catalog_cache {
	char *dir;
	struct hwt_machine *machine;
	struct hwt_catalog *catalogs;
	size_t count;
	struct hwt_attachment derived; /* what holds for as long as these are the catalogs */
};

int hwt_catalog_cache_get(struct hwt_catalog_cache **cache, struct hwt_machine *machine,
			  const char *dir);
void hwt_catalog_cache_forget(struct hwt_machine *machine);

#endif
