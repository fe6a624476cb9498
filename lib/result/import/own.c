// SPDX-License-Identifier: MIT
/* Our own CSV. Its columns are named as the keys of the JSON, so most cells are simply copied. */
#include <json.h>
#include <math.h>
#include <string.h>

#include <hwtally/json.h>
#include <hwtally/util.h>

#include "result/import/import.h"

#define TEXT_COLUMNS "event name unit cause formula message fix comm cgroup"
#define WORD_COLUMNS "status rings severity"
#define WHOLE_COLUMNS \
	"raw enabled_ns running_ns socket core cpu box die node tid pid ranks max_rank"
#define AMOUNT_COLUMNS "value exclusive min median max"

struct row {
	struct hwt_import *import;
	const struct hwt_record *header, *record;
};

static int column_of(const struct hwt_record *header, const char *name)
{
	for (size_t i = 0; i < header->count; i++)
		if (strcasecmp(header->fields[i], name) == 0)
			return (int)i;
	return -1;
}

bool hwt_is_own_header(const struct hwt_record *record)
{
	return column_of(record, "kind") >= 0 && column_of(record, "value") >= 0 &&
	       column_of(record, "status") >= 0;
}

/* A quote in front keeps a spreadsheet from taking text for a formula. */
static const char *cell(const struct row *row, const char *name)
{
	int column = column_of(row->header, name);
	const char *text = (size_t)column < row->record->count ? row->record->fields[column] : "";

	return text + (*text == '\'' && text[1] && strchr(" =+-@\t\n", text[1]));
}

static int refuse(const struct row *row, const char *name, const char *wanted)
{
	return hwt_fail(-EINVAL, "bad-file", "use the file as hwtally wrote it",
			"%s:%zu: the %s must be %s, and is '%.40s'", row->import->path,
			row->import->line, name, wanted, cell(row, name));
}

/* An empty cell gives 0. */
static int get_whole(const struct row *row, const char *name, uint64_t *number)
{
	*number = 0;
	return !*cell(row, name) || hwt_import_whole(cell(row, name), number) ?
		       0 :
		       refuse(row, name, "a whole number");
}

static int copy_whole(const struct row *row, const char *name, struct json_object *to,
		      const char *key)
{
	uint64_t number;
	int err = get_whole(row, name, &number);

	if (!err && *cell(row, name))
		hwt_json_put_u64(to, key, number);
	return err;
}

/* Only an event with a unit of its own, such as joules, has a scale and so can have a fraction. */
static bool is_scaled(const struct row *row)
{
	return *cell(row, "unit") && strcmp(cell(row, "unit"), "ns") != 0;
}

static int copy_cell(const struct row *row, const char *name, struct json_object *to, bool whole)
{
	const char *text = cell(row, name);
	char *word hwt_auto_free = NULL;
	double number;

	if (hwt_word_in(name, WHOLE_COLUMNS) || (whole && hwt_word_in(name, AMOUNT_COLUMNS)))
		return copy_whole(row, name, to, name);
	if (hwt_word_in(name, AMOUNT_COLUMNS)) {
		if (!hwt_import_real(row->import, text, &number))
			return refuse(row, name, "a number");
		hwt_json_put_double(to, name, number);
	} else if (hwt_word_in(name, WORD_COLUMNS)) {
		word = strdup(text);
		for (char *c = word; c && *c; c++)
			*c |= ' ';
		hwt_json_put_string(to, name, word);
	} else {
		hwt_json_put_string(to, name, text);
	}
	return 0;
}

static int copy_cells(const struct row *row, struct json_object *to, bool whole)
{
	char names[] = TEXT_COLUMNS " " WORD_COLUMNS " " WHOLE_COLUMNS " " AMOUNT_COLUMNS;
	char *rest = names, *name;
	int err = to ? 0 : hwt_no_memory();

	while (!err && (name = strsep(&rest, " ")))
		if (*cell(row, name))
			err = copy_cell(row, name, to, whole);
	return err;
}

/* The CSV has no column for a count's scale, but its value and its raw count give that. */
static void put_scale(struct json_object *count)
{
	double value = json_object_get_double(json_object_object_get(count, "value"));
	double raw = json_object_get_double(json_object_object_get(count, "raw"));

	if (isnormal(value / raw))
		hwt_json_put_double(count, "scale", value / raw);
}

static struct json_object *last_of(struct json_object *array)
{
	size_t count = json_object_array_length(array);

	return count ? json_object_array_get_idx(array, count - 1) : NULL;
}

/* A name may hold slashes itself, so only a region that was seen can be the parent. */
static void put_name(struct json_object *regions, struct json_object *region, const char *path)
{
	uint64_t below = UINT64_MAX;

	for (size_t i = json_object_array_length(regions) - 1; below && i-- > 0;) {
		struct json_object *outer = json_object_array_get_idx(regions, i);
		uint64_t depth = json_object_get_uint64(json_object_object_get(outer, "depth"));
		const char *start = hwt_json_string(outer, "path") ?: "";

		if (depth >= below)
			continue;
		below = depth;
		if (strncmp(path, start, strlen(start)) == 0 && path[strlen(start)] == '/') {
			hwt_json_put_u64(region, "depth", depth + 1);
			path += strlen(start) + 1;
			break;
		}
	}
	hwt_json_put_string(region, "name", path);
}

/* Gives the object that holds the row's count or metric: a region, or else the result. */
static int find_owner(const struct row *row, struct json_object **owner)
{
	struct json_object *regions = json_object_object_get(row->import->root, "regions");
	const char *path = cell(row, "region");
	uint64_t tid;
	int err = get_whole(row, "tid", &tid);

	*owner = *path ? last_of(regions) : row->import->root;
	if (err || !*path)
		return err ?: copy_whole(row, "elapsed_ns", *owner, "elapsed_ns");
	if (*owner && hwt_same(hwt_json_string(*owner, "path"), path) &&
	    json_object_get_uint64(json_object_object_get(*owner, "tid")) == tid)
		return 0;
	*owner = hwt_json_put_object(regions, NULL);
	if (!*owner || !hwt_json_put_array(*owner, "counts") ||
	    !hwt_json_put_array(*owner, "metrics"))
		return hwt_no_memory();
	put_name(regions, *owner, path);
	hwt_json_put_string(*owner, "path", path);
	hwt_json_put_u64(*owner, "tid", tid);
	return copy_whole(row, "calls", *owner, "calls") ?:
		       copy_whole(row, "elapsed_ns", *owner, "time_ns");
}

static int add_figure(const struct row *row, bool is_count)
{
	struct json_object *owner, *figure;
	int err = find_owner(row, &owner);

	if (err)
		return err;
	figure = hwt_json_put_object(json_object_object_get(owner, is_count ? "counts" : "metrics"),
				     NULL);
	err = copy_cells(row, figure, is_count && !is_scaled(row));
	if (err)
		return err;
	if (is_count && is_scaled(row))
		put_scale(figure);
	if (owner != row->import->root)
		json_object_object_del(figure, "tid");
	if (hwt_word_in(cell(row, "status"), "estimated"))
		hwt_json_put_string(row->import->root, "backend", "estimate");
	return 0;
}

/* With --append nothing stands between two runs, but all rows of one have its elapsed time. */
static int end_earlier_run(const struct row *row)
{
	struct json_object *known = json_object_object_get(row->import->root, "elapsed_ns");
	uint64_t elapsed_ns;
	int err = get_whole(row, "elapsed_ns", &elapsed_ns);

	if (err || !known || !elapsed_ns || *cell(row, "region") || *cell(row, "time_ns") ||
	    elapsed_ns == json_object_get_uint64(known))
		return err;
	return hwt_import_finish(row->import);
}

int hwt_import_own_row(struct hwt_import *import, const struct hwt_record *header,
		       const struct hwt_record *record)
{
	struct row row = { import, header, record };
	const char *kind = cell(&row, "kind");
	uint64_t time_ns;
	int err;

	if (!hwt_word_in(kind, "count metric finding"))
		return 0;
	/* Every row has the elapsed time, which comes after its value. */
	if (column_of(header, "elapsed_ns") >= (int)record->count)
		return hwt_fail(-EINVAL, "bad-file", "get a whole copy of the file",
				"%s:%zu: the row is cut short", import->path, import->line);
	err = get_whole(&row, "time_ns", &time_ns) ?: end_earlier_run(&row);
	err = err ?: hwt_import_enter(import, time_ns);
	if (!err && hwt_word_in(kind, "finding"))
		err = copy_cells(&row, hwt_import_add(import, "findings"), false);
	else if (!err)
		err = add_figure(&row, hwt_word_in(kind, "count"));
	return err ?: 1;
}
