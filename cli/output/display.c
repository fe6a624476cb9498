// SPDX-License-Identifier: MIT
/* Counts and metrics as a person reads them. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include <hwtally/event.h>
#include <hwtally/identity.h>
#include <hwtally/util.h>

#include "output/display.h"

#define CGROUP_SHOWN 160

#define add_text(text, ...) \
	snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)

void name_place(char name[static PLACE_MAX], const struct hwt_place *place)
{
	const char *const words[] = { "socket", "core", hwt_box_name(place) };
	const int numbers[] = { place->socket, place->core, place->box };
	int length = 0;

	name[0] = '\0';
	if (place->cpu >= 0) {
		snprintf(name, PLACE_MAX, "cpu %d", place->cpu);
		return;
	}
	for (size_t i = 0; i < HWT_ARRAY_SIZE(words); i++)
		if (numbers[i] >= 0)
			length += snprintf(name + length, (size_t)(PLACE_MAX - length), "%s%s %d",
					   length ? " " : "", words[i], numbers[i]);
}

void name_row(char name[static PLACE_MAX], const struct hwt_task *task,
	      const struct hwt_place *place)
{
	char text[PLACE_MAX] = "", *shown;

	name_place(name, place);
	if (!hwt_has_task(task))
		return;
	/* The end of a long path is what tells it from its neighbours. */
	if (task->cgroup && strlen(task->cgroup) > CGROUP_SHOWN)
		add_text(text, " ...%s", strchr(task->cgroup, '\0') - CGROUP_SHOWN);
	else if (task->cgroup)
		add_text(text, " %s", task->cgroup);
	if (task->comm)
		add_text(text, " %.32s", task->comm);
	if (task->pid)
		add_text(text, " %" PRId64, task->pid);
	if (task->tid)
		add_text(text, "/%" PRId64, task->tid);
	if (*name)
		add_text(text, " %.60s", name);
	shown = printable(text + 1);
	snprintf(name, PLACE_MAX, "%s", shown);
	free(shown);
}

static void start_display(struct display *display, const char *name, enum hwt_status status,
			  const char *cause)
{
	static const enum style styles[] = { STYLE_GOOD, STYLE_WARNING, STYLE_WARNING, STYLE_BAD,
					     STYLE_BAD };

	*display =
		(struct display){ .name = name, .unit = "", .value = "-", .style = styles[status] };
	add_text(display->status, "%s", hwt_status_name(status));
	if (cause && status >= HWT_SUSPECT)
		add_text(display->status, ": %s", cause);
}

void display_set_number(struct display *display, double number)
{
	double size = fabs(number);
	char digits[HWT_DIGITS_MAX];

	if (size >= 1e18 || (size < 1e-4 && size != 0) || isnan(size))
		snprintf(display->value, sizeof(display->value), "%.3e", number);
	else if (size >= 1000)
		snprintf(display->value, sizeof(display->value), "%s%s", number < 0 ? "-" : "",
			 group_digits(digits, (uint64_t)llround(size)));
	else
		snprintf(display->value, sizeof(display->value), "%.*f",
			 size >= 10		   ? 2 :
			 size >= 1		   ? 3 :
			 size >= 0.01 || size == 0 ? 4 :
						     6,
			 number);
}

void display_set_ticks(struct display *display, const struct hwt_count *count, uint64_t ticks)
{
	bool time = hwt_same(count->unit, "ns");

	if (count->status == HWT_MISSING)
		return;
	display->unit = time ? "ms" : count->unit ? count->unit : "";
	if (time || count->scale != 1)
		display_set_number(display, (double)ticks * count->scale / (time ? 1e6 : 1));
	else
		group_digits(display->value, ticks);
}

void display_count(struct display *display, const struct hwt_count *count)
{
	start_display(display, count->event, count->status, count->cause);
	name_row(display->place, &count->task, &count->place);
	if (count->status == HWT_MISSING)
		return;
	display_set_ticks(display, count, count->value);
	if (count->runs.count && count->value)
		add_text(display->spread, "+-%.2f%%",
			 100 * hwt_runs_deviation(&count->runs) / hwt_runs_mean(&count->runs));
	if (count->status == HWT_SCALED && count->enabled_ns)
		add_text(display->status, ", ran %.1f%%",
			 floor(1000 * (double)count->running_ns / (double)count->enabled_ns) / 10);
	if (count->rings == HWT_USER || count->rings == HWT_KERNEL)
		add_text(display->status, ", %s only", hwt_rings_name(count->rings));
	if (count->counter)
		add_text(display->status, ", on %s", count->counter);
	if (count->pass)
		add_text(display->status, ", pass %d", count->pass);
}

void display_metric(struct display *display, const struct hwt_metric *metric)
{
	start_display(display, metric->name, metric->status, metric->cause);
	name_row(display->place, &metric->task, &metric->place);
	if (metric->status == HWT_MISSING)
		return;
	display_set_number(display, metric->value);
	if (metric->unit && !hwt_same(metric->unit, "ratio"))
		display->unit = metric->unit;
}
