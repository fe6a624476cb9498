// SPDX-License-Identifier: MIT
/* A vendor's JSON file as an array of records. */
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/json.h>

#include "event/catalog/parts.h"

#define BLANKS " \t\n"

static bool starts_json(const char *line)
{
	line += strspn(line, BLANKS);
	if (*line != '{' && *line != '[')
		return false;
	line += 1 + strspn(line + 1, BLANKS);
	return strchr("{}]\"", *line);
}

/* A prompt that was pasted above the JSON becomes blanks, which keeps the line numbers. */
static void blank_prompt(char *text)
{
	char *line = text + strspn(text, BLANKS);
	size_t length = strcspn(line, "\n");

	if (!starts_json(line) && starts_json(line + length))
		memset(line, ' ', length);
}

static int parse_file(struct hwt_records *records, const char *path)
{
	int err = hwt_read_text(path, HWT_FILE_MAX, &records->text);

	if (err)
		return err;
	blank_prompt(records->text);
	err = hwt_json_parse(&records->root, records->text, path);
	if (err)
		return err;
	if (!json_object_object_get_ex(records->root, "Events", &records->array) &&
	    !json_object_object_get_ex(records->root, "Metrics", &records->array))
		records->array = records->root;
	return 0;
}

static size_t record_count(const struct hwt_records *records)
{
	return json_object_is_type(records->array, json_type_array) ?
		       json_object_array_length(records->array) :
		       0;
}

static int add_standard(struct json_object *standard, const char *path)
{
	struct hwt_records records = { 0 };
	int err = parse_file(&records, path);
	char key[HWT_EVENT_NAME_MAX];

	for (size_t i = 0; !err && i < record_count(&records); i++) {
		struct json_object *record = json_object_array_get_idx(records.array, i);
		const char *name = hwt_json_string(record, "EventName");

		if (!name)
			name = hwt_json_string(record, "MetricName");
		if (name)
			hwt_json_put(standard, hwt_lower_case(key, sizeof(key), name),
				     json_object_get(record));
	}
	hwt_records_clear(&records);
	return err;
}

static int read_standard(struct hwt_catalog *catalog, const char *folder)
{
	char **names hwt_auto_free = NULL;
	int count = hwt_list_folder(&names, folder), err = 0;

	catalog->standard = json_object_new_object();
	if (!catalog->standard)
		err = hwt_no_memory();
	for (int i = 0; !err && i < count; i++) {
		char *path hwt_auto_free = hwt_format("%s/%s", folder, names[i]);

		if (hwt_is_json(names[i]))
			err = path ? add_standard(catalog->standard, path) : -ENOMEM;
	}
	if (err) {
		json_object_put(catalog->standard);
		catalog->standard = NULL;
	}
	return err;
}

int hwt_records_fail(const struct hwt_records *records, const char *path, const char *name)
{
	char *quoted hwt_auto_free = hwt_format("\"%s\"", name);
	const char *at = quoted ? strstr(records->text, quoted) : NULL;
	size_t line = 1;

	for (const char *c = records->text; at && c < at; c++)
		line += *c == '\n';
	hwt_prefix_error("%s:%zu: %s", path, line, name);
	return -EINVAL;
}

static int merge_standard(struct hwt_records *records, struct hwt_catalog *catalog,
			  const struct hwt_section *section, struct json_object *record)
{
	const char *name = hwt_json_string(record, "ArchStdEvent");
	struct json_object *standard;
	char key[HWT_EVENT_NAME_MAX];
	int err;

	if (!name)
		return 0;
	err = catalog->standard ? 0 : read_standard(catalog, section->standard);
	if (err)
		return err;
	if (!json_object_object_get_ex(catalog->standard, hwt_lower_case(key, sizeof(key), name),
				       &standard)) {
		hwt_set_error("bad-file", "keep the JSON files that lie beside mapfile.csv",
			      "no standard event has this name");
		return hwt_records_fail(records, section->path, name);
	}
	json_object_object_foreach(standard, member, value)
		if (!json_object_object_get_ex(record, member, NULL))
			hwt_json_put(record, member, json_object_get(value));
	return 0;
}

int hwt_records_read(struct hwt_records *records, struct hwt_catalog *catalog,
		     const struct hwt_section *section)
{
	int err;

	*records = (struct hwt_records){ 0 };
	if (!*section->path)
		return 0;
	err = parse_file(records, section->path);
	if (err)
		return err;
	/* Linux keeps the descriptions of metric groups in an object, beside the arrays. */
	if (!json_object_is_type(records->array, json_type_array) &&
	    section->kind != HWT_SECTION_MIXED)
		return hwt_fail(-EINVAL, "bad-file", NULL,
				"%s:1: it has no list of events or metrics", section->path);
	records->count = record_count(records);
	for (size_t i = 0; !err && i < records->count; i++)
		err = merge_standard(records, catalog, section,
				     json_object_array_get_idx(records->array, i));
	return err;
}

void hwt_records_clear(struct hwt_records *records)
{
	json_object_put(records->root);
	free(records->text);
}
