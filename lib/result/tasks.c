// SPDX-License-Identifier: MIT
/* The threads, processes and cgroups that counts belong to. */
#include <string.h>

#include <hwtally/util.h>

#include "result/sum.h"

int hwt_task_copy(struct hwt_task *to, const struct hwt_task *from)
{
	to->pid = from->pid;
	to->tid = from->tid;
	return hwt_set_string(&to->comm, from->comm) ?: hwt_set_string(&to->cgroup, from->cgroup);
}

void hwt_task_clear(struct hwt_task *task)
{
	free(task->comm);
	free(task->cgroup);
	*task = (struct hwt_task){ 0 };
}

static int compare_names(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) : !!a - !!b;
}

int hwt_compare_tasks(const struct hwt_task *a, const struct hwt_task *b)
{
	int order = compare_names(a->cgroup, b->cgroup);

	if (order)
		return order;
	if (!a->pid || !b->pid)
		return !a->pid - !b->pid ?: compare_names(a->comm, b->comm);
	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return (a->tid > b->tid) - (a->tid < b->tid);
}

struct hwt_figures hwt_figures_row(const struct hwt_figures *figures, size_t first)
{
	struct hwt_figures row = { figures->counts + first };

	while (first + row.count_count < figures->count_count &&
	       hwt_same_row(row.counts[0], row.counts[row.count_count]))
		row.count_count++;
	return row;
}

/* A row of the total, and the run's row for the same task. Either may be empty. */
struct pair {
	struct hwt_figures total, run;
};

static bool is_alike(const struct hwt_figures *a, const struct hwt_figures *b)
{
	const struct hwt_task *first = &a->counts[0]->task, *second = &b->counts[0]->task;

	return a->count_count == b->count_count && hwt_same(first->comm, second->comm) &&
	       hwt_same(first->cgroup, second->cgroup) &&
	       hwt_same_place(&a->counts[0]->place, &b->counts[0]->place);
}

/* A task that outlives the runs keeps its IDs. The others come in the order of their start. */
static struct pair *find_pair(struct pair *pairs, size_t count, const struct hwt_figures *row)
{
	struct pair *alike = NULL;

	hwt_for_each_struct(pair, pairs, count) {
		if (pair->run.counts)
			continue;
		if (hwt_same_row(pair->total.counts[0], row->counts[0]))
			return pair;
		if (!alike && is_alike(&pair->total, row))
			alike = pair;
	}
	return alike;
}

/* Appends a row for a task that did nothing in this many runs. */
static int add_zeros(struct hwt_figures *figures, const struct hwt_figures *like, size_t runs)
{
	hwt_for_each(model, like->counts, like->count_count) {
		struct hwt_count *count = hwt_figures_copy_count(figures, model);

		if (!count)
			return hwt_no_memory();
		count->value = count->raw = count->enabled_ns = count->running_ns = 0;
		free(count->runs.values);
		count->runs = (struct hwt_runs){ 0 };
		while (runs > 1 && count->runs.count < runs)
			if (hwt_append(count->runs.values, count->runs.count, 0))
				return hwt_no_memory();
	}
	return 0;
}

static int add_renamed(struct hwt_figures *figures, const struct pair *pair)
{
	const struct hwt_figures *named = pair->total.counts ? &pair->total : &pair->run;

	hwt_for_each(count, pair->run.counts, pair->run.count_count) {
		struct hwt_count *copy = hwt_figures_copy_count(figures, count);

		if (!copy || hwt_task_copy(&copy->task, &named->counts[0]->task))
			return hwt_no_memory();
	}
	return 0;
}

int hwt_align_tasks(struct hwt_figures *total, size_t runs, const struct hwt_figures *run,
		    struct hwt_figures *aligned)
{
	struct pair *pairs hwt_auto_free =
		calloc(total->count_count + run->count_count + 1, sizeof(*pairs));
	size_t known = 0, count;
	int err = 0;

	if (!pairs)
		return hwt_no_memory();
	for (size_t i = 0; i < total->count_count; i += pairs[known++].total.count_count)
		pairs[known].total = hwt_figures_row(total, i);
	count = known;
	for (size_t i = 0; i < run->count_count;) {
		struct hwt_figures row = hwt_figures_row(run, i);

		(find_pair(pairs, known, &row) ?: &pairs[count++])->run = row;
		i += row.count_count;
	}
	for (size_t i = 0; !err && i < count; i++)
		err = pairs[i].run.counts ? add_renamed(aligned, &pairs[i]) :
					    add_zeros(aligned, &pairs[i].total, 1);
	/* This comes last, as it moves the array that the total's rows point into. */
	for (size_t i = known; !err && i < count; i++)
		err = add_zeros(total, &pairs[i].run, runs);
	return err;
}
