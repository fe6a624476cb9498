// SPDX-License-Identifier: MIT
/*
 * A catalog's index: one text file that is mapped, and never read whole.
 *
 *	hwtally-catalog 1
 *	FOLDER
 *	the size of the body
 *	a line for each section
 *	an empty line
 *	the body, which holds the sections' lines
 *
 * A section has the numbers below, and then its pattern, standard and path, all between tabs.
 */
#include <stdlib.h>
#include <string.h>

#include "event/catalog/parts.h"

#define MAGIC "hwtally-catalog "
#define VERSION "1"

enum {
	KIND,
	HYBRID_TYPE,
	NATIVE_MODEL,
	OFFSET,
	LENGTH,
	NUMBERS
};

/* Many processors share a file, whose lines are stored once. */
static size_t first_with_path(const struct hwt_catalog *catalog, size_t index)
{
	size_t first = 0;

	while (strcmp(catalog->sections[first].path, catalog->sections[index].path) != 0)
		first++;
	return first;
}

static int load_all(struct hwt_catalog *catalog, size_t *offsets, size_t *size)
{
	for (size_t i = 0; i < catalog->count; i++) {
		struct hwt_section *section = &catalog->sections[i];
		size_t first = first_with_path(catalog, i);
		int err = first == i ? hwt_section_load(catalog, section) : 0;

		if (err)
			return err;
		if (strpbrk(section->path, "\t\n"))
			return hwt_fail(-EINVAL, "bad-input", "rename it",
					"the path %s holds a tab or a line end", section->path);
		section->length = catalog->sections[first].length;
		offsets[i] = first == i ? *size : offsets[first];
		*size += first == i ? section->length : 0;
	}
	return 0;
}

int hwt_index_write(struct hwt_catalog *catalog, FILE *out)
{
	size_t *offsets hwt_auto_free = calloc(catalog->count + 1, sizeof(*offsets)), size = 0;
	int err = offsets ? load_all(catalog, offsets, &size) : hwt_no_memory();

	if (!err && !size)
		err = hwt_fail(-ENOENT, "bad-file",
			       "get the event files that its mapfile.csv names",
			       "the catalog %s has no events", catalog->folder);
	if (err)
		return err;
	fprintf(out, MAGIC VERSION "\n%s\n%zu\n", catalog->folder, size);
	for (size_t i = 0; i < catalog->count; i++) {
		const struct hwt_section *section = &catalog->sections[i];

		fprintf(out, "%u\t%u\t%u\t%zu\t%zu\t%s\t%s\t%s\n", section->kind,
			section->hybrid_type, section->native_model, offsets[i], section->length,
			section->pattern, section->standard, section->path);
	}
	fputc('\n', out);
	for (size_t i = 0; i < catalog->count; i++)
		if (catalog->sections[i].lines)
			fwrite(catalog->sections[i].lines, 1, catalog->sections[i].length, out);
	return 0;
}

static bool parse_section(struct hwt_section *section, char *line, const char *body, size_t size)
{
	uint64_t numbers[NUMBERS];

	for (size_t i = 0; i < NUMBERS; i++)
		if (!line || hwt_parse_u64(strsep(&line, "\t"), 10, &numbers[i]) < 0)
			return false;
	if (numbers[KIND] > HWT_SECTION_MIXED || numbers[OFFSET] > size ||
	    numbers[LENGTH] > size - numbers[OFFSET])
		return false;
	*section = (struct hwt_section){
		.kind = (enum hwt_section_kind)numbers[KIND],
		.hybrid_type = (unsigned int)numbers[HYBRID_TYPE],
		.native_model = (unsigned int)numbers[NATIVE_MODEL],
		.lines = body + numbers[OFFSET],
		.length = numbers[LENGTH],
	};
	section->pattern = strsep(&line, "\t");
	section->standard = strsep(&line, "\t");
	section->path = line;
	return line;
}

/* Returns -EINVAL for damage, without setting the last error. */
static int parse_head(struct hwt_catalog *catalog, struct hwt_chooser *chooser, char *head,
		      const char *body, size_t size)
{
	const char *magic = strsep(&head, "\n"), *folder = strsep(&head, "\n");
	const char *stated = strsep(&head, "\n");
	struct hwt_section section;
	uint64_t stated_size;
	char *line;
	int err;

	if (strcmp(magic, MAGIC VERSION) != 0 || !stated ||
	    hwt_parse_u64(stated, 10, &stated_size) < 0 || stated_size != size)
		return -EINVAL;
	err = hwt_set_string(&catalog->folder, folder);
	while (!err && (line = strsep(&head, "\n"))) {
		if (!parse_section(&section, line, body, size))
			return -EINVAL;
		if (hwt_choose(chooser, &section))
			err = hwt_catalog_append(catalog, &section);
	}
	return err;
}

static int parse(struct hwt_catalog *catalog, struct hwt_machine *machine)
{
	const char *start = catalog->index, *end = start + catalog->index_size;
	const char *gap = memmem(start, catalog->index_size, "\n\n", 2);
	struct hwt_chooser chooser = { machine };
	char *head hwt_auto_free = NULL;

	if (!gap || end[-1] != '\n')
		return -EINVAL;
	head = strndup(start, (size_t)(gap - start));
	if (!head)
		return hwt_no_memory();
	return parse_head(catalog, &chooser, head, gap + 2, (size_t)(end - gap - 2));
}

int hwt_index_read(struct hwt_catalog *catalog, struct hwt_machine *machine, const char *path)
{
	int err = hwt_map_file(&catalog->index, &catalog->index_size, path);

	if (err && err != -EINVAL)
		return hwt_fail(err, "bad-file", NULL, "cannot open the index %s: %s", path,
				strerror(-err));
	if (!err)
		err = parse(catalog, machine);
	if (err == -EINVAL)
		hwt_set_error("bad-file", "add the catalog again, or delete that file",
			      "the index %s is damaged, or from another version of hwtally", path);
	return err;
}
