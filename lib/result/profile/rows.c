// SPDX-License-Identifier: MIT
/* A profile's costs, grouped by function, line, file, module or thread. */
#include <math.h>
#include <string.h>

#include "result/profile/parts.h"

/* A row has a count for every event, so a small file could otherwise ask for gigabytes. */
#define ROW_COUNTS_MAX (8 << 20)

struct grouping {
	const struct hwt_profile *profile;
	struct hwt_rows *rows;
	struct hwt_index index;
	bool for_source; /* see hwt_profile_lines() */
};

const struct hwt_frame *hwt_profile_holder(const struct hwt_profile *profile, uint32_t stack)
{
	const struct hwt_stack *at = &profile->stacks[stack];

	while (profile->frames[at->frame].inlined && at->caller != HWT_NO_STACK)
		at = &profile->stacks[at->caller];
	return &profile->frames[at->frame];
}

static const struct hwt_frame *frame_of(const struct hwt_profile *profile, uint32_t stack)
{
	return &profile->frames[profile->stacks[stack].frame];
}

static struct hwt_row key_of(const struct grouping *grouping, uint32_t stack)
{
	const struct hwt_frame *frame = frame_of(grouping->profile, stack);
	const struct hwt_frame *holder = hwt_profile_holder(grouping->profile, stack);
	enum hwt_by by = grouping->rows->by;
	struct hwt_row row = { 0 };

	if (grouping->for_source) {
		row.where = *frame;
		row.where.inlined = false;
		row.where.declared_in = NULL;
	} else if (by == HWT_BY_LINE) {
		row.where = *frame;
		row.inlined_in = frame == holder ? NULL : holder->function;
	} else if (by == HWT_BY_FUNCTION) {
		row.where =
			(struct hwt_frame){ .function = holder->function,
					    .module = holder->module,
					    .declared_in = holder->declared_in,
					    .unknown = holder->function ? NULL : holder->unknown,
					    .address = holder->address };
	} else if (by == HWT_BY_FILE && frame->file) {
		row.where.file = frame->file;
	} else {
		row.where.module = frame->module;
	}
	return row;
}

static bool is_row(const void *items, uint32_t position, const void *key)
{
	const struct hwt_row *a = (const struct hwt_row *)items + position, *b = key;

	return hwt_same_frame(&a->where, &b->where) && a->inlined_in == b->inlined_in;
}

static int add_row(struct grouping *grouping, struct hwt_row row)
{
	struct hwt_rows *rows = grouping->rows;
	size_t events = grouping->profile->event_count;

	if (rows->count * events > ROW_COUNTS_MAX)
		return hwt_fail(-E2BIG, "too-large", NULL,
				"the profile's rows have more than %d counts", ROW_COUNTS_MAX);
	row.counts = calloc(events + 1, sizeof(*row.counts));
	if (row.counts && !hwt_append(rows->items, rows->count, row))
		return 0;
	free(row.counts);
	return hwt_no_memory();
}

static int make_rows(struct grouping *grouping)
{
	const struct hwt_profile *profile = grouping->profile;
	struct hwt_rows *rows = grouping->rows;
	int err = 0;

	if (rows->by == HWT_BY_THREAD) {
		for (size_t i = 0; !err && i < profile->thread_count; i++)
			err = add_row(grouping, (struct hwt_row){ .thread = &profile->threads[i] });
		return err;
	}
	rows->of_stack = calloc(profile->stack_count + 1, sizeof(*rows->of_stack));
	if (!rows->of_stack)
		return hwt_no_memory();
	for (uint32_t i = 0; !err && i < profile->stack_count; i++) {
		struct hwt_row key = key_of(grouping, i);
		uint64_t hash = hwt_hash_mix(hwt_frame_hash(&key.where), (uintptr_t)key.inlined_in);

		err = hwt_index_find(&grouping->index, hash, is_row, rows->items, rows->count, &key,
				     &rows->of_stack[i]);
		if (err > 0)
			err = add_row(grouping, key);
	}
	return err;
}

static uint32_t row_of(const struct hwt_rows *rows, const struct hwt_cost *cost)
{
	return rows->of_stack ? rows->of_stack[cost->stack] : cost->thread;
}

static void add_own(struct hwt_row *row, const struct hwt_cost *cost)
{
	row->counts[cost->event].value += cost->value;
	row->counts[cost->event].samples += cost->samples;
}

/* Adds a cost to the lines where its code was inlined, once for each function. */
static void add_to_inliners(const struct grouping *grouping, const struct hwt_cost *cost)
{
	const struct hwt_profile *profile = grouping->profile;
	uint32_t at = cost->stack;

	while (frame_of(profile, at)->inlined &&
	       (at = profile->stacks[at].caller) != HWT_NO_STACK) {
		uint32_t inner = cost->stack;

		while (frame_of(profile, inner)->function != frame_of(profile, at)->function)
			inner = profile->stacks[inner].caller;
		if (inner == at)
			add_own(&grouping->rows->items[grouping->rows->of_stack[at]], cost);
	}
}

static int add_costs(const struct grouping *grouping)
{
	const struct hwt_profile *profile = grouping->profile;
	struct hwt_rows *rows = grouping->rows;
	/* A recursive function is on a stack many times, and must get its cost once. */
	const struct hwt_cost **last hwt_auto_free = calloc(rows->count + 1, sizeof(void *));

	if (!last)
		return hwt_no_memory();
	hwt_for_each_struct(cost, profile->costs, profile->cost_count) {
		add_own(&rows->items[row_of(rows, cost)], cost);
		if (grouping->for_source)
			add_to_inliners(grouping, cost);
		if (!rows->of_stack || !profile->has_stacks)
			continue;
		for (uint32_t at = cost->stack; at != HWT_NO_STACK;
		     at = profile->stacks[at].caller) {
			uint32_t row = rows->of_stack[at];

			if (last[row] != cost)
				rows->items[row].counts[cost->event].inclusive += cost->value;
			last[row] = cost;
		}
	}
	return 0;
}

/* A line's cost within one row. */
struct line_cost {
	uint32_t row;
	uint32_t frame;
	uint64_t value;
};

static int compare_line_costs(const void *left, const void *right)
{
	const struct line_cost *a = left, *b = right;

	if (a->row != b->row)
		return a->row < b->row ? -1 : 1;
	return (a->frame > b->frame) - (a->frame < b->frame);
}

/* A line inside std::vector is of less help to its user than the line that uses the vector. */
static uint32_t users_frame(const struct hwt_profile *profile, uint32_t stack)
{
	for (;; stack = profile->stacks[stack].caller) {
		const struct hwt_frame *frame = frame_of(profile, stack);
		const char *file = frame->file ?: "";

		if (!frame->inlined || profile->stacks[stack].caller == HWT_NO_STACK ||
		    !(strstr(file, "/usr/include/") || strstr(file, "/usr/lib/") ||
		      strstr(file, "/include/c++/") || strstr(file, "/rustc/")))
			return profile->stacks[stack].frame;
	}
}

static int find_hottest(struct hwt_rows *rows, const struct hwt_profile *profile)
{
	struct line_cost *lines hwt_auto_free = calloc(profile->cost_count + 1, sizeof(*lines));
	uint64_t most = 0;
	size_t count = 0;

	if (!lines)
		return hwt_no_memory();
	hwt_for_each_struct(cost, profile->costs, profile->cost_count) {
		uint32_t frame = rows->by == HWT_BY_LINE || rows->by == HWT_BY_FILE ?
					 profile->stacks[cost->stack].frame :
					 users_frame(profile, cost->stack);

		if (cost->event == profile->lead && profile->frames[frame].line)
			lines[count++] =
				(struct line_cost){ row_of(rows, cost), frame, cost->value };
	}
	qsort(lines, count, sizeof(*lines), compare_line_costs);
	for (size_t i = 0; i < count; i++) {
		struct hwt_row *row = &rows->items[lines[i].row];

		if (i && !compare_line_costs(&lines[i - 1], &lines[i]))
			lines[i].value += lines[i - 1].value;
		if (row->hottest && lines[i].value <= most)
			continue;
		row->hottest = &profile->frames[lines[i].frame];
		most = lines[i].value;
	}
	return 0;
}

/* A function's file is where it was declared or, if that is not known, where its own lines are. */
static void name_files(struct hwt_rows *rows, const struct hwt_profile *profile)
{
	for (uint32_t i = 0; i < profile->stack_count; i++) {
		const struct hwt_frame *frame = frame_of(profile, i);
		struct hwt_row *row = &rows->items[rows->of_stack[i]];

		if (!frame->inlined && frame->file && (!row->where.file || frame == row->hottest))
			row->where.file = frame->file;
		if (row->where.declared_in)
			row->where.file = row->where.declared_in;
	}
}

/* Half the width of Wilson's interval, which also holds for a share near 0 or 1. */
static double margin_of(const struct hwt_profile_event *event, uint64_t samples)
{
	const double z = 1.96, n = (double)event->samples, part = (double)samples / n;

	if (!event->attributed)
		return 1;
	if (!event->samples || event->samples >= event->attributed)
		return 0;
	return z * sqrt(part * (1 - part) / n + z * z / (4 * n * n)) / (1 + z * z / n) *
	       (double)event->attributed / (double)event->total;
}

static void set_shares(struct hwt_row *row, const struct hwt_profile *profile)
{
	for (size_t i = 0; i < profile->event_count; i++) {
		const struct hwt_profile_event *event = &profile->events[i];

		row->counts[i].inclusive = HWT_MAX(row->counts[i].inclusive, row->counts[i].value);
		if (!event->total)
			continue;
		row->counts[i].share = (double)row->counts[i].value / (double)event->total;
		row->counts[i].margin = margin_of(event, row->counts[i].samples);
	}
}

static int larger_first(uint64_t a, uint64_t b)
{
	return (a < b) - (a > b);
}

static int compare_texts(const char *a, const char *b)
{
	return strcmp(a ?: "", b ?: "");
}

/* Equal rows are ordered by name, so that two runs with the same counts give the same report. */
static int compare_rows(const void *left, const void *right, void *context)
{
	const struct grouping *grouping = context;
	const struct hwt_row *a = &grouping->rows->items[*(const uint32_t *)left];
	const struct hwt_row *b = &grouping->rows->items[*(const uint32_t *)right];
	size_t lead = grouping->profile->lead;
	int order = larger_first(a->counts[lead].value, b->counts[lead].value);

	for (size_t i = 0; !order && i < grouping->profile->event_count; i++)
		order = larger_first(a->counts[i].value, b->counts[i].value);
	order = order ?: larger_first(a->counts[lead].inclusive, b->counts[lead].inclusive);
	order = order ?: compare_texts(a->where.function, b->where.function);
	order = order ?: compare_texts(a->where.module, b->where.module);
	order = order ?: compare_texts(a->where.file, b->where.file);
	order = order ?: larger_first(b->where.line, a->where.line);
	order = order ?: larger_first(b->where.address, a->where.address);
	return order ?: (a > b) - (a < b);
}

static bool is_empty(const struct hwt_row *row, const struct hwt_profile *profile)
{
	for (size_t i = 0; i < profile->event_count; i++)
		if (row->counts[i].inclusive || row->counts[i].samples)
			return false;
	return true;
}

/* It also drops the empty rows, whose stacks then have no row. */
static int sort_rows(struct grouping *grouping)
{
	struct hwt_rows *rows = grouping->rows;
	uint32_t *order hwt_auto_free = calloc(2 * rows->count + 1, sizeof(*order));
	struct hwt_row *sorted = order ? calloc(rows->count + 1, sizeof(*sorted)) : NULL;
	uint32_t *moved_to, kept = 0;

	if (!sorted)
		return hwt_no_memory();
	moved_to = order + rows->count;
	for (uint32_t i = 0; i < rows->count; i++) {
		moved_to[i] = HWT_NO_ROW;
		if (is_empty(&rows->items[i], grouping->profile))
			free(rows->items[i].counts);
		else
			order[kept++] = i;
	}
	qsort_r(order, kept, sizeof(*order), compare_rows, grouping);
	for (uint32_t i = 0; i < kept; i++) {
		sorted[i] = rows->items[order[i]];
		moved_to[order[i]] = i;
	}
	for (size_t i = 0; rows->of_stack && i < grouping->profile->stack_count; i++)
		rows->of_stack[i] = moved_to[rows->of_stack[i]];
	free(rows->items);
	rows->items = sorted;
	rows->count = kept;
	return 0;
}

static int group(struct hwt_rows *rows, const struct hwt_profile *profile, enum hwt_by by,
		 bool for_source)
{
	struct grouping grouping = { .profile = profile, .rows = rows, .for_source = for_source };
	int err;

	*rows = (struct hwt_rows){ .by = by };
	err = make_rows(&grouping) ?: add_costs(&grouping) ?: find_hottest(rows, profile);
	hwt_index_clear(&grouping.index);
	if (!err && by == HWT_BY_FUNCTION)
		name_files(rows, profile);
	for (size_t i = 0; !err && i < rows->count; i++)
		set_shares(&rows->items[i], profile);
	err = err ?: sort_rows(&grouping);
	if (err)
		hwt_rows_clear(rows);
	return err;
}

int hwt_profile_group(struct hwt_rows *rows, const struct hwt_profile *profile, enum hwt_by by)
{
	return group(rows, profile, by, false);
}

int hwt_profile_lines(struct hwt_rows *rows, const struct hwt_profile *profile)
{
	return group(rows, profile, HWT_BY_LINE, true);
}

int hwt_profile_rows(struct hwt_rows *rows, const struct hwt_result *result, enum hwt_by by)
{
	int err = hwt_profile_group(rows, result->profile, by) ?:
			  hwt_rows_add_metrics(rows->items, rows->count, result);

	if (err)
		hwt_rows_clear(rows);
	return err;
}

void hwt_rows_clear(struct hwt_rows *rows)
{
	hwt_for_each_struct(row, rows->items, rows->count) {
		hwt_figures_clear(&row->figures);
		free(row->counts);
	}
	free(rows->items);
	free(rows->of_stack);
	*rows = (struct hwt_rows){ 0 };
}
