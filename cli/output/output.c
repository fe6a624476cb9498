// SPDX-License-Identifier: MIT
/* The report's stream: colour, safe text, and write errors. */
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "output/formats.h"
#include "output/profile.h"

void *need(void *allocated)
{
	if (!allocated) {
		fputs("hwtally: no-memory: out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return allocated;
}

void output_init(struct output *out, FILE *file, enum format format)
{
	const char *no_colour = secure_getenv("NO_COLOR");
	int width = format == FORMAT_TABLE ? hwt_terminal_width(file) : -1;

	*out = (struct output){ .file = file, .format = format };
	if (width < 0)
		return;
	out->width = width ? width : 80;
	out->colour = !(no_colour && *no_colour) && !hwt_same(secure_getenv("TERM"), "dumb");
}

int output_flush(struct output *out)
{
	if (!out->error && fflush(out->file))
		out->error = errno;
	if (!out->error && ferror(out->file))
		out->error = errno ? errno : EIO;
	if (!out->error)
		return 0;
	return hwt_fail(-out->error, "write-failed", NULL, "cannot write the report: %s",
			strerror(out->error));
}

const char *style_sequence(const struct output *out, enum style style)
{
	static const char *const sequences[] = {
		[STYLE_BOLD] = "\033[1m",     [STYLE_DIM] = "\033[2m",	  [STYLE_GOOD] = "\033[32m",
		[STYLE_WARNING] = "\033[33m", [STYLE_BAD] = "\033[1;31m",
	};

	return out->colour ? sequences[style] : NULL;
}

bool is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

int line_length(const char *text, int room)
{
	int length = (int)strcspn(text, "\n"), cut = room;

	if (room < 20 || length <= room)
		return length;
	while (cut > 0 && text[cut] != ' ')
		cut--;
	return cut ? cut : (int)strcspn(text, " \n");
}

/* C0 and C1 controls can drive a terminal, and so can a stray byte that it takes for one. */
static size_t harmless_length(const char *text, const char *allowed)
{
	const unsigned char *bytes = (const unsigned char *)text;

	if (bytes[0] < ' ')
		return strchr(allowed, bytes[0]) != NULL;
	if (bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0))
		return 0;
	return hwt_utf8_length(text);
}

char *escape_controls(const char *text, const char *allowed)
{
	char *shown = need(reallocarray(NULL, strlen(text) + 1, 4)), *end = shown;

	while (*text) {
		size_t length = harmless_length(text, allowed);

		if (length)
			end = mempcpy(end, text, length);
		else
			end += snprintf(end, 5, "\\x%02x", (unsigned char)*text);
		text += length ? length : 1;
	}
	*end = '\0';
	return shown;
}

char *printable(const char *text)
{
	return escape_controls(text, "");
}

static void put_styled(struct output *out, enum style style, const char *text, const char *allowed)
{
	const char *sequence = style_sequence(out, style);
	char *shown hwt_auto_free = is_plain(text) ? NULL : escape_controls(text, allowed);

	if (sequence)
		fprintf(out->file, "%s%s\033[0m", sequence, shown ? shown : text);
	else
		fputs(shown ? shown : text, out->file);
}

void output_text(struct output *out, enum style style, const char *format, ...)
{
	va_list args;
	char *text hwt_auto_free = NULL;

	va_start(args, format);
	text = need(hwt_vformat(format, args));
	va_end(args);
	put_styled(out, style, text, "\n\t");
}

void output_padded(struct output *out, enum style style, const char *text, size_t width)
{
	size_t length = strlen(text);

	put_styled(out, style, text, "");
	for (length = HWT_MIN(length, width - 1); length < width; length++)
		putc_unlocked(' ', out->file);
}

struct json_object *output_document(struct output *out)
{
	if (!out->document) {
		out->document = need(json_object_new_object());
		hwt_json_put_int(out->document, "schema", HWT_SCHEMA);
	}
	return out->document;
}

int output_result(struct output *out, const struct hwt_result *result)
{
	int err = 0;

	if (result->profile)
		return output_profile(out, result) ?: output_flush(out);
	if (out->writer)
		err = hwt_writer_write(out->writer, result, out->file);
	else if (out->format == FORMAT_JSON)
		err = hwt_result_write(result, out->file);
	else if (out->format == FORMAT_CSV)
		result_as_csv(out, result);
	else
		result_as_table(out, result);
	if (err)
		out->error = -err;
	out->started = true;
	return out->held && !out->error ? 0 : output_flush(out);
}

static bool digit_groups = true;

void use_digit_groups(bool on)
{
	digit_groups = on;
}

const char *group_digits(char buffer[static HWT_DIGITS_MAX], uint64_t number)
{
	const char *text = hwt_spell_number(buffer, number, digit_groups);

	return memmove(buffer, text, strlen(text) + 1);
}
