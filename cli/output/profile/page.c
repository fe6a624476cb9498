// SPDX-License-Identifier: MIT
/* What a page needs of a profile besides the result: every grouping, with the rows' metrics. */
#include <json.h>

#include "output/page.h"
#include "output/profile.h"

/* A table shows the sum of the others as one row. */
#define TABLE_ROWS_MAX 1000

/* A simulation has thousands of lines in the C library, which have no source and hardly a count. */
#define SMALLEST_SHARE 0.001

static int put_rows(struct output *out, const struct hwt_result *result, struct hwt_rows *rows,
		    const char *name, size_t most)
{
	struct json_object *root, *list;
	size_t count = HWT_MIN(rows->count, most);
	int err = hwt_rows_add_metrics(rows->items, count, result);

	if (!err) {
		root = json_object_new_object();
		hwt_json_put_string(root, "by", name);
		hwt_json_put_u64(root, "more", rows->count - count);
		list = hwt_json_put_array(root, "rows");
		hwt_for_each_struct(row, rows->items, count)
			hwt_json_put(list, NULL, hwt_row_json(row, rows->by, result));
		err = page_put_data(out, "rows", root);
	}
	hwt_rows_clear(rows);
	return err;
}

static bool is_worth_listing(const struct hwt_row *row, const struct hwt_profile *profile)
{
	hwt_for_each_struct(event, profile->events, profile->event_count)
		if ((double)row->counts[event_at].inclusive > SMALLEST_SHARE * (double)event->total)
			return true;
	return hwt_source_text(hwt_profile_source(profile, row->where.file), row->where.line);
}

/* Moves the lines that the page lists to the front, and returns how many they are. */
static size_t choose_lines(struct hwt_rows *rows, const struct hwt_profile *profile)
{
	size_t count = 0;

	hwt_for_each_struct(row, rows->items, rows->count) {
		struct hwt_row chosen = *row;

		if (!is_worth_listing(row, profile))
			continue;
		*row = rows->items[count];
		rows->items[count++] = chosen;
	}
	return count;
}

int profile_put_page_data(struct output *out, const struct hwt_result *result)
{
	struct hwt_rows rows;
	int err = 0;

	if (!result->profile)
		return 0;
	for (enum hwt_by by = HWT_BY_FUNCTION; !err && hwt_by_name(by); by++)
		err = hwt_profile_group(&rows, result->profile, by) ?:
			      put_rows(out, result, &rows, hwt_by_name(by), TABLE_ROWS_MAX);
	return err						 ?:
		       hwt_profile_lines(&rows, result->profile) ?:
		       put_rows(out, result, &rows, "source", choose_lines(&rows, result->profile));
}
