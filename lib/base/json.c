// SPDX-License-Identifier: MIT
/* The project's JSON conventions. */
#include <inttypes.h>
#include <json.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/json.h>
#include <hwtally/util.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/*
 * Building a document checks nothing, to stay readable. A part that could not be allocated is
 * noted here instead, and hwt_json_write() then refuses to pass off the rest as the whole.
 */
static _Thread_local bool part_lost;

struct json_object *hwt_json_put(struct json_object *parent, const char *key,
				 struct json_object *value)
{
	if (parent && (key ? json_object_object_add(parent, key, value) :
			     json_object_array_add(parent, value)) == 0)
		return value;
	part_lost = true;
	json_object_put(value);
	return NULL;
}

static struct json_object *put_new(struct json_object *parent, const char *key,
				   struct json_object *value)
{
	part_lost |= !value;
	return hwt_json_put(parent, key, value);
}

struct json_object *hwt_json_put_object(struct json_object *parent, const char *key)
{
	return put_new(parent, key, json_object_new_object());
}

struct json_object *hwt_json_put_array(struct json_object *parent, const char *key)
{
	return put_new(parent, key, json_object_new_array());
}

/* File names and arguments are any bytes, but JSON must be UTF-8. */
struct json_object *hwt_json_new_string(const char *text)
{
	const char *plain = text;
	char *valid hwt_auto_free = NULL, *end;

	while (*plain && !(*plain & 0x80))
		plain++;
	if (!*plain)
		return json_object_new_string(text);
	valid = end = reallocarray(NULL, strlen(text) + 1, 3);
	if (!valid)
		return NULL;
	while (*text) {
		size_t length = hwt_utf8_length(text);

		end = length ? mempcpy(end, text, length) : stpcpy(end, REPLACEMENT_CHARACTER);
		text += length ? length : 1;
	}
	*end = '\0';
	return json_object_new_string(valid);
}

void hwt_json_put_string(struct json_object *parent, const char *key, const char *text)
{
	if (text)
		put_new(parent, key, hwt_json_new_string(text));
	else
		hwt_json_put(parent, key, NULL);
}

void hwt_json_put_u64(struct json_object *parent, const char *key, uint64_t number)
{
	put_new(parent, key, json_object_new_uint64(number));
}

void hwt_json_put_int(struct json_object *parent, const char *key, int64_t number)
{
	put_new(parent, key, json_object_new_int64(number));
}

void hwt_json_put_double(struct json_object *parent, const char *key, double number)
{
	if (isfinite(number))
		put_new(parent, key, json_object_new_double(number));
	else
		hwt_json_put(parent, key, NULL);
}

void hwt_json_put_bool(struct json_object *parent, const char *key, bool truth)
{
	put_new(parent, key, json_object_new_boolean(truth));
}

void hwt_json_put_hex(struct json_object *parent, const char *key, uint64_t number)
{
	char text[20];

	snprintf(text, sizeof(text), "0x%" PRIx64, number);
	hwt_json_put_string(parent, key, text);
}

void hwt_json_put_findings(struct json_object *parent, const struct hwt_findings *findings)
{
	struct json_object *array = hwt_json_put_array(parent, "findings");

	hwt_for_each(finding, findings->items, findings->count) {
		struct json_object *object = hwt_json_put_object(array, NULL);

		hwt_json_put_string(object, "cause", finding->cause);
		hwt_json_put_string(object, "severity", hwt_severity_name(finding->severity));
		hwt_json_put_string(object, "message", finding->message);
		hwt_json_put_string(object, "fix", finding->fix);
		if (finding->evidence)
			hwt_json_put_string(object, "evidence", finding->evidence);
	}
}

const char *hwt_json_string(struct json_object *object, const char *key)
{
	struct json_object *member = json_object_object_get(object, key);

	return json_object_is_type(member, json_type_string) ? json_object_get_string(member) :
							       NULL;
}

/* json-c leaves the controls U+0080 to U+009F as they are, and a terminal may obey them. */
int hwt_json_write_text(const char *text, FILE *out)
{
	for (const char *lead; (lead = strchr(text, 0xc2)); text = lead + 2) {
		unsigned char code = (unsigned char)lead[1];

		if (!code)
			break;
		fwrite(text, 1, (size_t)(lead - text), out);
		fprintf(out, code < 0xa0 ? "\\u%04x" : "\xc2%c", code);
	}
	if (fputs(text, out) == EOF || putc('\n', out) == EOF)
		return hwt_fail(-errno, "write-failed", NULL, "cannot write the output: %m");
	return 0;
}

bool hwt_json_lost_part(void)
{
	bool lost = part_lost;

	part_lost = false;
	return lost;
}

int hwt_json_write(struct json_object *object, FILE *out, bool one_line)
{
	int layout = one_line ? JSON_C_TO_STRING_PLAIN :
				JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;
	const char *text = NULL;

	if (!hwt_json_lost_part() && object)
		text = json_object_to_json_string_ext(object,
						      layout | JSON_C_TO_STRING_NOSLASHESCAPE);
	return text ? hwt_json_write_text(text, out) : hwt_no_memory();
}

static size_t line_at(const char *text, size_t offset)
{
	size_t line = 1;

	for (size_t i = 0; i < offset && text[i] && text[i + 1]; i++)
		line += text[i] == '\n';
	return line;
}

int hwt_json_parse(struct json_object **object, const char *text, const char *path)
{
	size_t length = strlen(text), end;
	enum json_tokener_error error;
	struct json_tokener *tokener;
	struct json_object *parsed;
	bool starved;

	if (length >= INT_MAX)
		return hwt_fail(-EFBIG, "too-large", NULL, "%s is too large", path);
	tokener = json_tokener_new();
	if (!tokener)
		return hwt_no_memory();
	errno = 0;
	parsed = json_tokener_parse_ex(tokener, text, (int)length);
	starved = errno == ENOMEM;
	error = json_tokener_get_error(tokener);
	end = json_tokener_get_parse_end(tokener);
	json_tokener_free(tokener);
	if (error == json_tokener_success && !text[end + strspn(text + end, " \t\r\n")]) {
		*object = parsed;
		return 0;
	}
	json_object_put(parsed);
	if (starved)
		return hwt_no_memory();
	if (error == json_tokener_continue)
		return hwt_fail(-EINVAL, "bad-file", "get a whole copy of the file",
				"%s:%zu: the JSON is cut short", path, line_at(text, end));
	return hwt_fail(-EINVAL, "bad-file", NULL, "%s:%zu: not valid JSON: %s", path,
			line_at(text, end),
			error ? json_tokener_error_desc(error) : "more text follows its end");
}
