// SPDX-License-Identifier: MIT
/* Saved results, read one at a time: a series may be far larger than memory. */
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "result/decode.h"
#include "result/import/import.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define SAVE_AS_JSON "save a result with --format json -o FILE"

/*
 * As objects, JSON takes many times the room of its text. So the rest of a result that is longer
 * than this is held back until it is known to end within the limit.
 */
#define PARSED_AT_ONCE (256 << 10)
#define CHUNK 16384

/* Just enough of JSON to tell where a result ends. */
struct outline {
	size_t depth;
	size_t length; /* of the result that is still open */
	bool quoted;
	bool escaped;
};

struct reader {
	const char *path;
	int (*take)(struct hwt_result *result, void *context);
	void *context;
	struct json_tokener *tokener;
	size_t line;
	size_t first_line; /* of the result in hand, or 0 between two */
	size_t length;	   /* of that result so far */
	size_t results;
	bool series;
	bool more;    /* the last result says that another interval follows */
	bool starved; /* the parser has been refused memory */
	bool in_comment;
	struct hwt_findings *findings;
	struct hwt_import import; /* gathers the lines of perf's JSON */
};

static int note_unfinished(const struct reader *reader)
{
	if (!reader->more || !reader->findings)
		return 0;
	return hwt_add_finding(reader->findings, HWT_WARNING, "file-cut", NULL,
			       "a series in %s stops before the end of its run, so its later "
			       "intervals are missing",
			       reader->path);
}

static int deliver(struct reader *reader, struct json_object *root)
{
	struct hwt_result *result;
	int err = hwt_import_finish(&reader->import);

	if (err) {
		json_object_put(root);
		return err;
	}
	err = hwt_result_decode(&result, root);
	json_object_put(root);
	if (err) {
		hwt_prefix_error("%s:%zu", reader->path, reader->first_line);
		return err;
	}
	if ((!result->interval || result->vendor) && note_unfinished(reader)) {
		hwt_result_free(result);
		return -ENOMEM;
	}
	reader->more = result->more;
	reader->first_line = reader->length = 0;
	reader->results++;
	reader->series = result->interval;
	return reader->take(result, reader->context);
}

static int take_object(struct reader *reader, struct json_object *root)
{
	int err;

	reader->import.line = reader->first_line;
	err = hwt_import_perf_object(&reader->import, root);
	if (!err)
		return deliver(reader, root);
	json_object_put(root);
	reader->first_line = reader->length = 0;
	reader->results++;
	return HWT_MIN(err, 0);
}

static int not_a_result(const struct reader *reader)
{
	return hwt_fail(-EINVAL, "bad-file", SAVE_AS_JSON, "%s:%zu: a result does not start here",
			reader->path, reader->line);
}

static int too_large(const struct reader *reader)
{
	return hwt_fail(-EFBIG, "too-large", NULL, "%s:%zu: one result is larger than %zu MiB",
			reader->path, reader->first_line, HWT_FILE_MAX >> 20);
}

/* Returns how many bytes it has used. */
static ssize_t parse_some(struct reader *reader, const char *text, size_t length)
{
	enum json_tokener_error error;
	struct json_object *root;
	size_t used;
	int err;

	errno = 0;
	root = json_tokener_parse_ex(reader->tokener, text, (int)length);
	reader->starved |= errno == ENOMEM;
	error = json_tokener_get_error(reader->tokener);
	used = HWT_MIN(json_tokener_get_parse_end(reader->tokener), length);
	for (const char *at = text; (at = memchr(at, '\n', (size_t)(text + used - at))); at++)
		reader->line++;
	if (error == json_tokener_success) {
		err = take_object(reader, root);
		return err ? err : (ssize_t)used;
	}
	if (error != json_tokener_continue || !used)
		return hwt_fail(-EINVAL, "bad-file", NULL, "%s:%zu: not valid JSON: %s",
				reader->path, reader->line, json_tokener_error_desc(error));
	reader->length += used;
	return reader->length > HWT_FILE_MAX ? too_large(reader) : (ssize_t)used;
}

/* Steps over what may stand between results. perf begins each run in a file with a comment. */
static bool pass_over(struct reader *reader, char c)
{
	if (!reader->in_comment && (!c || !strchr("# \t\r\n" BYTE_ORDER_MARK, c)))
		return false;
	reader->line += c == '\n';
	reader->in_comment = c != '\n' && c != '\r' && (reader->in_comment || c == '#');
	return true;
}

/* perf writes to standard error, so the command's own lines may stand among its objects. */
static int skip_line(struct reader *reader)
{
	if (!reader->import.from_perf)
		return not_a_result(reader);
	reader->import.line = reader->line;
	hwt_import_skip(&reader->import);
	reader->in_comment = true;
	return 0;
}

static int feed(struct reader *reader, const char *text, size_t length)
{
	while (length) {
		bool was_in_comment = reader->in_comment;
		ssize_t used = 1;

		if (!reader->first_line && !reader->in_comment && *text == '{')
			reader->first_line = reader->line;
		if (reader->first_line)
			used = parse_some(reader, text, length);
		else if (!pass_over(reader, *text))
			used = skip_line(reader) ?: 1;
		else if (*text == '#' && !was_in_comment)
			used = hwt_import_finish(&reader->import) ?: 1;
		if (used < 0)
			return (int)used;
		text += used;
		length -= (size_t)used;
	}
	return 0;
}

static int check_end(const struct reader *reader)
{
	if (!reader->first_line && !reader->results)
		return hwt_fail(-ENODATA, "bad-file", SAVE_AS_JSON, "%s is empty", reader->path);
	if (!reader->first_line)
		return note_unfinished(reader);
	if (!reader->series)
		return hwt_fail(reader->results ? -EINVAL : -ENODATA, "bad-file",
				"get a whole copy of the file", "%s:%zu: the result is cut short",
				reader->path, reader->line);
	if (!reader->findings)
		return 0;
	return hwt_add_finding(reader->findings, HWT_WARNING, "file-cut", NULL,
			       "%s is cut short in line %zu; that interval is left out",
			       reader->path, reader->first_line);
}

static void follow(struct outline *outline, const char *text, size_t length)
{
	for (const char *end = text + length; text < end; text++) {
		if (outline->escaped)
			outline->escaped = false;
		else if (*text == '"')
			outline->quoted = !outline->quoted;
		else if (outline->quoted)
			outline->escaped = *text == '\\';
		else if (*text == '{')
			outline->depth++;
		else if (*text == '}' && outline->depth)
			outline->depth--;
		outline->length = outline->depth ? outline->length + 1 : 0;
	}
}

static int read_stream(struct reader *reader, FILE *file)
{
	struct outline outline = { 0 };
	size_t held = 0, room = 0, got = CHUNK;
	char *text hwt_auto_free = NULL;
	int err = 0;

	while (!err && got) {
		if (held + CHUNK > room) {
			char *grown = realloc(text, room = 2 * held + CHUNK);

			if (!grown)
				return hwt_no_memory();
			text = grown;
		}
		got = fread(text + held, 1, CHUNK, file);
		follow(&outline, text + held, got);
		held += got;
		if (ferror(file)) {
			err = hwt_fail(-errno, "io-error", NULL, "cannot read %s: %m",
				       reader->path);
		} else if (outline.length > HWT_FILE_MAX) {
			err = too_large(reader);
		} else if (!got || outline.length <= PARSED_AT_ONCE) {
			err = feed(reader, text, held);
			held = 0;
		}
	}
	/* Without memory, json-c gives the part that it has parsed, and reports success. */
	if (err == -EINVAL && reader->starved)
		return hwt_no_memory();
	return err ?: check_end(reader) ?: hwt_import_finish(&reader->import);
}

/* The first character that matters tells JSON from CSV. */
static int read_any(struct reader *reader, FILE *file)
{
	int c;

	do
		c = getc(file);
	while (c != EOF && pass_over(reader, (char)c));
	ungetc(c, file);
	reader->import.line = reader->line;
	return c == '{' || c == EOF ? read_stream(reader, file) :
				      hwt_import_csv(&reader->import, file);
}

int hwt_result_read(const char *path, int (*take)(struct hwt_result *result, void *context),
		    void *context, struct hwt_findings *findings)
{
	struct reader reader = { path,
				 take,
				 context,
				 .line = 1,
				 .findings = findings,
				 .import = { path, take, context } };
	FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
	int err;

	if (!file)
		return hwt_fail(-errno, "io-error", NULL, "cannot open %s: %m", path);
	reader.tokener = json_tokener_new();
	err = reader.tokener ? read_any(&reader, file) : hwt_no_memory();
	hwt_import_clear(&reader.import);
	if (reader.tokener)
		json_tokener_free(reader.tokener);
	if (file != stdin)
		fclose(file);
	return err;
}
