// SPDX-License-Identifier: MIT
/* mapfile.csv, which says which files are for which processors. */
#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "event/catalog/parts.h"

enum {
	FAMILY_MODEL,
	VERSION,
	FILENAME,
	EVENT_TYPE,
	CORE_TYPE,
	NATIVE_MODEL,
	FIELDS
};

#define COLUMNS_MAX 32

static const char *const headings[FIELDS] = { "Family-model", "Version",   "Filename",
					      "EventType",    "Core Type", "Native Model ID" };

struct reader {
	struct hwt_catalog *catalog;
	struct hwt_chooser chooser;
	const char *folder; /* that of the map */
};

const char *hwt_processor_id(struct hwt_machine *machine, char id[64])
{
	const struct hwt_processor *processor = hwt_machine_processor(machine);

	if (processor->kind == HWT_VENDOR_ARM)
		snprintf(id, 64, "0x%08x",
			 processor->family << 24 | 0xf0000 | processor->model << 4);
	else
		snprintf(id, 64, "%s-%u-%X-%X", processor->vendor, processor->family,
			 processor->model, processor->stepping);
	return id;
}

static bool x86_matches(const char *pattern, const char *id)
{
	size_t literal = strspn(pattern, "-0123456789abcdefghijklmnopqrstuvwxyz"
					 "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
	char whole[HWT_PATTERN_MAX + 32];
	regex_t regex;
	bool found;

	/* Most rows fail or match on their plain beginning, which saves compiling them. */
	if (strncasecmp(pattern, id, literal - (literal && pattern[literal] != '\0')) != 0)
		return false;
	if (!pattern[literal])
		return !id[literal] || id[literal] == '-';
	/* No map has counted repeats or back-references, which could take forever. */
	if (strpbrk(pattern, "{\\"))
		return false;
	snprintf(whole, sizeof(whole), "^(%s)(-[0-9A-F]+)?$", pattern);
	if (regcomp(&regex, whole, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
		return false;
	found = regexec(&regex, id, 0, NULL, 0) == 0;
	regfree(&regex);
	return found;
}

bool hwt_arm_matches(struct hwt_machine *machine, const struct hwt_core_type *type,
		     const char *pattern)
{
	const uint64_t implementer_and_part = 0xff00fff0;
	uint64_t wanted, own = hwt_arm_id(machine, hwt_cpuset_next(&type->cpus, -1));

	return hwt_parse_u64(pattern, 16, &wanted) == 0 && !((wanted ^ own) & implementer_and_part);
}

/* The core types that a row is for, as a mask. On x86, one row is for all of them. */
static uint64_t matching_types(struct hwt_machine *machine, const char *pattern)
{
	const struct hwt_core_type *type;
	uint64_t types = 0;
	char id[64];

	if (hwt_machine_processor(machine)->kind != HWT_VENDOR_ARM)
		return x86_matches(pattern, hwt_processor_id(machine, id)) ? UINT64_MAX : 0;
	for (size_t i = 0; (type = hwt_machine_core_type(machine, i)); i++)
		if (hwt_arm_matches(machine, type, pattern))
			types |= HWT_BIT(i);
	return types;
}

bool hwt_choose(struct hwt_chooser *chooser, const struct hwt_section *section)
{
	if (!chooser->machine)
		return true;
	if (strcmp(chooser->pattern, section->pattern) != 0) {
		snprintf(chooser->pattern, sizeof(chooser->pattern), "%s", section->pattern);
		chooser->matched = ~chooser->settled;
		if (chooser->matched)
			chooser->matched &= matching_types(chooser->machine, chooser->pattern);
	}
	if (section->kind == HWT_SECTION_MIXED)
		chooser->settled |= chooser->matched;
	return chooser->matched;
}

bool hwt_is_json(const char *name)
{
	const char *dot = strrchr(name, '.');

	return dot && strcasecmp(dot, ".json") == 0;
}

/* The uncore's files are large and seldom wanted, so they are added, and searched, last. */
static int add_folder(struct hwt_catalog *catalog, struct hwt_section section)
{
	const char *folder = section.path;
	char **names hwt_auto_free = NULL;
	int count = hwt_list_folder(&names, folder), err = 0;

	if (count < 0)
		return hwt_fail(count, "bad-file", NULL, "cannot read the folder %s: %s", folder,
				strerror(-count));
	for (int uncore = 0; uncore <= 1; uncore++)
		for (int i = 0; !err && i < count; i++) {
			if (!hwt_is_json(names[i]) ||
			    (strstr(names[i], "uncore") != NULL) != uncore)
				continue;
			section.path = hwt_format("%s/%s", folder, names[i]);
			err = section.path ? hwt_catalog_append(catalog, &section) : -ENOMEM;
			free(section.path);
		}
	return err;
}

/* Returns false for files that hold neither events nor metrics. */
static bool read_kind(char *const *fields, enum hwt_section_kind *kind)
{
	if (!strcasestr(fields[FILENAME], ".json"))
		*kind = HWT_SECTION_MIXED;
	else if (hwt_word_in(fields[EVENT_TYPE], "core hybridcore"))
		*kind = HWT_SECTION_CORE;
	else if (strncasecmp(fields[EVENT_TYPE], "uncore", 6) == 0)
		*kind = HWT_SECTION_UNCORE;
	else if (hwt_word_in(fields[EVENT_TYPE], "metrics"))
		*kind = HWT_SECTION_METRICS;
	else
		return false;
	return true;
}

static int add_row(struct reader *reader, char *const *fields)
{
	char path[PATH_MAX], standard[PATH_MAX] = "";
	struct hwt_section section = {
		.pattern = fields[FAMILY_MODEL],
		.path = path,
		.standard = standard,
		.hybrid_type = (unsigned int)strtoul(fields[CORE_TYPE], NULL, 16),
		.native_model = (unsigned int)strtoul(fields[NATIVE_MODEL], NULL, 16),
	};

	if (!read_kind(fields, &section.kind) || !hwt_choose(&reader->chooser, &section))
		return 0;
	snprintf(path, sizeof(path), "%s/%s", reader->folder,
		 fields[FILENAME] + (*fields[FILENAME] == '/'));
	if (strncasecmp(section.pattern, "0x", 2) == 0)
		snprintf(standard, sizeof(standard), "%s", reader->folder);
	if (hwt_file_info(path, NULL) == 0)
		return section.kind == HWT_SECTION_MIXED ?
			       add_folder(reader->catalog, section) :
			       hwt_catalog_append(reader->catalog, &section);
	/* A partial checkout is fine. Its row stays, so that no broader one is taken. */
	if (!reader->catalog->absent && hwt_set_string(&reader->catalog->absent, path) < 0)
		return hwt_no_memory();
	*path = '\0';
	return section.kind == HWT_SECTION_MIXED ? hwt_catalog_append(reader->catalog, &section) :
						   0;
}

/* No cell holds a separator or a quote, so a spreadsheet's are simply dropped. */
static void split(char *line, char **cells)
{
	for (size_t i = 0; i <= COLUMNS_MAX; i++) {
		char *cell = line && i < COLUMNS_MAX ? hwt_trim(strsep(&line, ",;\t")) :
						       cells[i - 1] + strlen(cells[i - 1]);

		cell += *cell == '"';
		cell[strcspn(cell, "\"")] = '\0';
		cells[i] = cell;
	}
}

/* Gives COLUMNS_MAX, whose cell is always empty, if no column has this field's heading. */
static size_t find_column(char *const *cells, size_t field)
{
	size_t column = 0;

	while (column < COLUMNS_MAX && strcasecmp(cells[column], headings[field]) != 0)
		column++;
	return column;
}

static int read_header(char *const *cells, size_t *columns, const char *path, size_t line)
{
	for (size_t i = 0; i < FIELDS; i++) {
		columns[i] = find_column(cells, i);
		if (columns[i] == COLUMNS_MAX && i <= EVENT_TYPE && i != VERSION)
			return hwt_fail(-EINVAL, "bad-file", "use the file as its makers wrote it",
					"%s:%zu: no column has the heading %s", path, line,
					headings[i]);
	}
	return 0;
}

/* A map without a header, such as Arm's, has its columns in the usual order. */
static int read_rows(struct reader *reader, char *text, const char *path)
{
	char *cells[COLUMNS_MAX + 1], *fields[FIELDS], *line;
	size_t columns[FIELDS] = { 0, 1, 2, 3, 4, 5 };
	bool started = false;
	int err = 0;

	for (size_t number = 1; !err && (line = strsep(&text, "\n")); number++) {
		bool header, whole;

		split(line, cells);
		for (size_t i = 0; i < FIELDS; i++)
			fields[i] = cells[columns[i]];
		header = find_column(cells, FAMILY_MODEL) < COLUMNS_MAX ||
			 find_column(cells, FILENAME) < COLUMNS_MAX;
		whole = header ||
			(*fields[FAMILY_MODEL] && *fields[FILENAME] && *fields[EVENT_TYPE]);
		if (*cells[0] == '#' || (!header && !*fields[FAMILY_MODEL] && !*fields[FILENAME]))
			continue;
		if (header)
			err = read_header(cells, columns, path, number);
		else if (whole)
			err = add_row(reader, fields);
		else if (started)
			err = hwt_fail(-EINVAL, "bad-file", "get a whole copy of the file",
				       "%s:%zu: the row is cut short: it needs a processor, a "
				       "file and a type",
				       path, number);
		started |= whole;
	}
	if (!err && !started)
		return hwt_fail(-EINVAL, "bad-file", NULL, "%s:1: it has no rows", path);
	return err;
}

/* Returns 1 if the folder has a map. */
static int read_map(struct reader *reader, const char *folder)
{
	char *path hwt_auto_free = hwt_format("%s/mapfile.csv", folder), *text hwt_auto_free = NULL;

	if (!path)
		return -ENOMEM;
	if (hwt_file_info(path, NULL))
		return 0;
	reader->folder = folder;
	return hwt_read_text(path, HWT_FILE_MAX, &text) ?: read_rows(reader, text, path) ?: 1;
}

int hwt_map_read(struct hwt_catalog *catalog, struct hwt_machine *machine, const char *folder)
{
	static const char *const above[] = { "", "/arch", "/pmu-events/arch",
					     "/tools/perf/pmu-events/arch" };
	static const char *const below[] = { "", "/x86", "/arm64" };
	struct reader reader = { catalog, { machine } };
	int maps = 0, err = hwt_real_path(&catalog->folder, folder);

	if (err)
		return hwt_fail(err, "bad-file", NULL, "cannot open the catalog %s: %s", folder,
				strerror(-err));
	for (size_t i = 0; !maps && i < HWT_ARRAY_SIZE(above); i++) {
		for (size_t j = 0; err >= 0 && j < HWT_ARRAY_SIZE(below); j++) {
			char *place hwt_auto_free =
				hwt_format("%s%s%s", catalog->folder, above[i], below[j]);

			err = place ? read_map(&reader, place) : -ENOMEM;
			maps += err != 0;
		}
	}
	if (!maps)
		return hwt_fail(
			-ENOENT, "bad-file",
			"name a checkout of intel/perfmon, or Linux's tools/perf/pmu-events",
			"%s is not a catalog: it has no mapfile.csv", folder);
	return HWT_MIN(err, 0);
}
