// SPDX-License-Identifier: MIT
/* The rows of a breakdown, and the channels that add up to each. */
#include <hwtally/identity.h>
#include <hwtally/measure-private.h>
#include <hwtally/util.h>

#include "count/set.h"
#include "count/tally.h"
#include "machine/machine.h"

/* A channel that is wider than the breakdown, such as a socket's uncore, keeps its socket. */
static struct hwt_place project_place(struct hwt_machine *machine, struct hwt_place place,
				      enum hwt_per per)
{
	struct hwt_place result = HWT_NOWHERE;

	if (per == HWT_PER_DIE && place.cpu >= 0)
		return (struct hwt_place){ -1, HWT_BOX_IS_DIE, place.socket,
					   hwt_machine_die(machine, place.cpu) };
	if (per == HWT_PER_NODE && place.cpu >= 0)
		return (struct hwt_place){ -1, HWT_BOX_IS_NODE, -1,
					   hwt_machine_node(machine, place.cpu) };
	if (per == HWT_PER_CPU && place.cpu >= 0)
		result.cpu = place.cpu;
	else if ((per >= HWT_PER_CPU && per <= HWT_PER_BOX) || per == HWT_PER_DIE ||
		 per == HWT_PER_NODE)
		result.socket = place.socket;
	if (per == HWT_PER_CORE)
		result.core = place.core;
	if (per == HWT_PER_BOX)
		result.box = place.box;
	return result;
}

struct hwt_place hwt_place_of_cpu(struct hwt_machine *machine, int cpu, enum hwt_per per)
{
	struct hwt_place place = HWT_NOWHERE;

	hwt_machine_place(machine, cpu, &place);
	return project_place(machine, place, per);
}

static struct hwt_layout_row project(struct hwt_counters *counters, struct hwt_place place,
				     size_t number)
{
	enum hwt_per per = counters->layout.per;
	struct hwt_layout_row row = { project_place(counters->set.machine, place, per) };
	const struct hwt_task *task;

	if (!number || per == HWT_PER_TOTAL)
		return row;
	task = hwt_set_task(&counters->set, number);
	row.task.cgroup = task->cgroup;
	if (hwt_per_is_task(per)) {
		row.task.pid = task->pid;
		row.task.tid = per == HWT_PER_THREAD ? task->tid : 0;
		row.task.comm = task->pid ? NULL : task->comm;
		row.named_after = number;
	}
	return row;
}

static int compare_rows(const void *left, const void *right)
{
	const struct hwt_layout_row *a = left, *b = right;

	return hwt_compare_rows(a, b);
}

static struct hwt_layout_row *find_row(const struct hwt_layout *layout,
				       struct hwt_layout_row wanted)
{
	return bsearch(&wanted, layout->rows, layout->row_count, sizeof(wanted), compare_rows);
}

static bool has_times(const struct hwt_counters *counters)
{
	for (size_t i = 0; i < hwt_event_count(counters); i++)
		if (hwt_is_time(counters, i))
			return true;
	return false;
}

/* There is always a row, so that events which are lost have somewhere to be missing. */
static void list_rows(struct hwt_counters *counters)
{
	const struct hwt_channel *channels = counters->channels;
	struct hwt_layout *layout = &counters->layout;
	struct hwt_layout_row *rows = layout->rows, whole = { HWT_NOWHERE };
	size_t count = layout->channel_count;
	bool times_apart;

	rows[count] = whole;
	for (size_t i = 0; i < layout->channel_count; i++)
		rows[i] = project(counters, channels[i].place, channels[i].task);
	times_apart = counters->task_count && layout->per != HWT_PER_TOTAL && has_times(counters);
	count += times_apart;
	qsort(rows, count, sizeof(*rows), compare_rows);
	layout->row_count = 1;
	for (size_t i = 1; i < count; i++)
		if (compare_rows(&rows[i], &rows[layout->row_count - 1]))
			rows[layout->row_count++] = rows[i];
	layout->times_row = times_apart ? (size_t)(find_row(layout, whole) - rows) : 0;
	for (size_t i = 0; i < layout->channel_count; i++) {
		struct hwt_layout_row wanted =
			project(counters, channels[i].place, channels[i].task);

		layout->channel_rows[i] = (size_t)(find_row(layout, wanted) - rows);
	}
}

static void name_processes(struct hwt_counters *counters)
{
	for (size_t number = 1; number <= counters->task_count; number++) {
		const struct hwt_task *task = hwt_set_task(&counters->set, number);
		struct hwt_layout_row *row;

		if (!task->pid || task->tid != task->pid)
			continue;
		row = find_row(&counters->layout, project(counters, HWT_NOWHERE, number));
		if (row)
			row->named_after = number;
	}
}

int hwt_lay_out(struct hwt_counters *counters, size_t channel_count, enum hwt_per per)
{
	struct hwt_layout *layout = &counters->layout;

	if (layout->tallies && layout->per == per && layout->channel_count == channel_count)
		return 0;
	hwt_layout_clear(layout);
	layout->per = per;
	layout->channel_count = channel_count;
	layout->rows = calloc(channel_count + 1, sizeof(*layout->rows));
	layout->channel_rows = calloc(channel_count + 1, sizeof(*layout->channel_rows));
	layout->values = calloc(hwt_event_count(counters), sizeof(*layout->values));
	if (!layout->rows || !layout->channel_rows || !layout->values)
		return hwt_no_memory();
	list_rows(counters);
	if (per == HWT_PER_PROCESS)
		name_processes(counters);
	layout->tallies =
		calloc(layout->row_count * hwt_event_count(counters), sizeof(*layout->tallies));
	return layout->tallies ? 0 : hwt_no_memory();
}

void hwt_layout_clear(struct hwt_layout *layout)
{
	free(layout->channel_rows);
	free(layout->rows);
	free(layout->tallies);
	free(layout->values);
	*layout = (struct hwt_layout){ 0 };
}
