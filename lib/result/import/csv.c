// SPDX-License-Identifier: MIT
/* The lines of a CSV file, and whether they are ours or perf's. */
#include <json.h>
#include <string.h>

#include <hwtally/util.h>

#include "result/import/import.h"

/* perf takes any separator. Those that also occur in events' names come last. */
#define SEPARATORS "\t;|, :"
#define RECORD_MAX 65536
#define SKIPPED_FIRST_MAX 10000

struct csv {
	struct hwt_import *import;
	FILE *file;
	char separator; /* 0 until a row has shown it */
	char text[RECORD_MAX];
	bool whole; /* that text had a line end */
	char copy[RECORD_MAX];
	struct hwt_record record;
	char header_text[RECORD_MAX];
	struct hwt_record header; /* empty unless the file is ours */
	size_t fewest;		  /* fields of any row so far, or 0 */
};

/* Gives a line feed for every kind of line end, and a blank for a no-break space. */
static int next_character(FILE *file)
{
	int c = getc_unlocked(file), after;

	if (c != '\r' && c != 0xc2)
		return c;
	after = getc_unlocked(file);
	if (after == (c == '\r' ? '\n' : 0xa0))
		return c == '\r' ? '\n' : ' ';
	ungetc(after, file);
	return c == '\r' ? '\n' : c;
}

/* Returns 0 at the end of the file. Only our own fields can hold a line end, between quotes. */
static int read_line(struct csv *csv)
{
	struct hwt_import *import = csv->import;
	bool quoted = false;
	size_t length = 0;
	int c;

	while ((c = next_character(csv->file)) != EOF && (c != '\n' || quoted)) {
		if (!c)
			return hwt_fail(-EINVAL, "bad-file", "convert it: iconv -f UTF-16 -t UTF-8",
					"%s is UTF-16 or binary, not UTF-8", import->path);
		if (length == RECORD_MAX - 1)
			return hwt_fail(-EFBIG, "too-large", NULL,
					"%s:%zu: the line is longer than %d bytes", import->path,
					import->line, RECORD_MAX - 1);
		quoted ^= c == '"' && csv->header.count;
		import->line += c == '\n';
		csv->text[length++] = (char)c;
	}
	if (ferror(csv->file))
		return hwt_fail(-errno, "io-error", NULL, "cannot read %s: %m", import->path);
	csv->text[length] = '\0';
	csv->whole = c != EOF;
	if (quoted)
		return hwt_fail(-EINVAL, "bad-file", "get a whole copy of the file",
				"%s:%zu: the file ends between quotes", import->path, import->line);
	return length || csv->whole;
}

/* Like strsep(), but it takes the quotes off a field, and passes over what they enclose. */
static char *cut_field(char **rest, char separator)
{
	char *field = *rest + (separator == ' ' ? 0 : strspn(*rest, " ")), *in = field,
	     *out = field;
	bool quoted = *in == '"';

	/* The blank in "<not counted>" is no separator. */
	if (strncmp(in, "<not ", 5) == 0)
		in = out += 5;
	for (in += quoted; *in && (quoted || *in != separator); in++) {
		if (quoted && *in == '"' && in[1] != '"')
			quoted = false;
		else
			*out++ = *(in += quoted && *in == '"');
	}
	*rest = *in ? in + 1 : NULL;
	*out = '\0';
	return hwt_trim(field);
}

static void split(struct hwt_record *record, char *copy, const char *text, char separator)
{
	text += strspn(text, " ");
	memcpy(copy, text, strlen(text) + 1);
	record->separator = separator;
	for (record->count = 0; copy && record->count < HWT_FIELDS_MAX; record->count++)
		record->fields[record->count] = cut_field(&copy, separator);
}

static int cut_short(const struct hwt_import *import)
{
	return hwt_fail(-EINVAL, "bad-file", "get a whole copy of the file",
			"%s:%zu: the row is cut short", import->path, import->line);
}

/* Returns 1 if the line is a header or a row with this separator. */
static int try_line(struct csv *csv, char separator)
{
	csv->import->has_comma = separator == ',';
	split(&csv->record, csv->copy, csv->text, separator);
	if (hwt_is_own_header(&csv->record)) {
		split(&csv->header, csv->header_text, csv->text, separator);
		hwt_for_each(name, csv->header.fields, csv->header.count)
			while ((name = strpbrk(name, " -")))
				*name = '_';
		return hwt_import_finish(csv->import) ?: 1;
	}
	if (csv->header.count)
		return hwt_import_own_row(csv->import, &csv->header, &csv->record);
	return hwt_import_perf_row(csv->import, &csv->record);
}

static int not_a_result(const struct hwt_import *import)
{
	return hwt_fail(
		import->skipped ? -EINVAL : -ENODATA, "bad-file",
		"save one with `hwtally stat --format json -o FILE` or `perf stat -j -o FILE`",
		import->skipped ? "%s:%zu: a result does not start here" : "%s has no counts",
		import->path, import->first_skipped);
}

/* perf writes to standard error, so the command's own lines may stand among its rows. */
static int skip_line(struct csv *csv)
{
	struct hwt_import *import = csv->import;

	if (!csv->whole && csv->separator && strchr(csv->text, csv->separator))
		return cut_short(import);
	hwt_import_skip(import);
	return !csv->separator && import->skipped > SKIPPED_FIRST_MAX ? not_a_result(import) : 0;
}

/* perf's JSON comes here if the command has written a line before it. */
static int try_object(struct csv *csv)
{
	struct json_object *object = json_tokener_parse(csv->text);
	int taken = hwt_import_perf_object(csv->import, object);

	json_object_put(object);
	return !object && !csv->whole && csv->import->from_perf ? cut_short(csv->import) : taken;
}

/* A last row may lack its line end, but one that also lacks fields may have lost digits. */
static int check_length(struct csv *csv)
{
	if (!csv->whole && !csv->header.count && csv->record.count < csv->fewest)
		return cut_short(csv->import);
	csv->fewest = HWT_MIN(csv->fewest ?: SIZE_MAX, csv->record.count);
	return 0;
}

static int take_line(struct csv *csv)
{
	const char *start = csv->text + strspn(csv->text, "\"" SEPARATORS);
	int taken = 0;

	/* With --append, perf begins each run with a comment that gives its date. */
	if (*start == '#')
		return strstr(start, "started on") ? hwt_import_finish(csv->import) : 0;
	if (!*start || strncasecmp(start, "sep=", 4) == 0)
		return 0;
	if (*start == '{' && !csv->separator) {
		taken = try_object(csv);
		return taken ? HWT_MIN(taken, 0) : skip_line(csv);
	}
	if (csv->separator)
		taken = try_line(csv, csv->separator);
	for (const char *separator = SEPARATORS; !csv->separator && *separator; separator++) {
		taken = try_line(csv, *separator);
		if (taken)
			csv->separator = *separator;
	}
	if (!taken)
		return skip_line(csv);
	return taken < 0 ? taken : check_length(csv);
}

int hwt_import_csv(struct hwt_import *import, FILE *file)
{
	struct csv *csv hwt_auto_free = calloc(1, sizeof(*csv));
	int err;

	if (!csv)
		return hwt_no_memory();
	csv->import = import;
	csv->file = file;
	while ((err = read_line(csv)) > 0 && !(err = take_line(csv)))
		import->line += csv->whole;
	if (!err && !import->root && !import->results)
		return not_a_result(import);
	return err ?: hwt_import_finish(import);
}
