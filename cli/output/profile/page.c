// SPDX-License-Identifier: MIT
/* What a page needs of a profile besides the result: every grouping, with the rows' metrics. */
#include <json.h>

#include "output/page.h"
#include "output/profile.h"

/* The page shows the sum of the others as one row. */
#define ROWS_MAX 2000
#define LINES_MAX 5000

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

int profile_put_page_data(struct output *out, const struct hwt_result *result)
{
	struct hwt_rows rows;
	int err = 0;

	if (!result->profile)
		return 0;
	for (enum hwt_by by = HWT_BY_FUNCTION; !err && hwt_by_name(by); by++)
		err = hwt_profile_group(&rows, result->profile, by) ?:
			      put_rows(out, result, &rows, hwt_by_name(by), ROWS_MAX);
	return err						 ?:
		       hwt_profile_lines(&rows, result->profile) ?:
		       put_rows(out, result, &rows, "source", LINES_MAX);
}
