/* SPDX-License-Identifier: MIT */
/*
 * Parsed events and their counts, matched by what they count and not by their names. This header
 * is not installed, and the shared library does not export its functions.
 */
#ifndef HWTALLY_IDENTITY_H
#define HWTALLY_IDENTITY_H

#include <hwtally/count.h>
#include <hwtally/event.h>
#include <hwtally/metric.h>

/* How many events a list may have. It bounds the searches among the counts of one place. */
#define HWT_LISTED_EVENTS_MAX 4096

/*
 * What an event of a list counts: its encodings, the rings that were asked for and, from the second
 * such event on, its occurrence, as in "software/0x2:uk#2". Its counts carry this as their `id`.
 */
const char *hwt_event_id(const struct hwt_event *event);

/* Whether two ids agree in encodings and rings, whatever their occurrences. */
bool hwt_id_same_event(const char *a, const char *b);

/*
 * Whether two counts are of one event in the same rings, by the best identity that they hold. Their
 * encodings can be compared only if they come from the same processor model.
 */
bool hwt_count_same_event(const struct hwt_count *a, const struct hwt_count *b, bool same_model);

bool hwt_same_command(const struct hwt_result *a, const struct hwt_result *b);

/* `to` owns its strings, and may be in use. */
int hwt_task_copy(struct hwt_task *to, const struct hwt_task *from);
void hwt_task_clear(struct hwt_task *task);

/* Orders tasks as a report lists them. A task that changes its name stays the same task. */
int hwt_compare_tasks(const struct hwt_task *a, const struct hwt_task *b);

static inline bool hwt_has_task(const struct hwt_task *task)
{
	return task->pid || task->comm || task->cgroup;
}

static inline bool hwt_per_is_task(enum hwt_per per)
{
	return per == HWT_PER_THREAD || per == HWT_PER_PROCESS;
}

/* A row is one task in one place. These take anything that has both, as counts and metrics do. */
#define hwt_compare_rows(a, b) \
	(hwt_compare_tasks(&(a)->task, &(b)->task) ?: hwt_compare_places(&(a)->place, &(b)->place))
#define hwt_same_row(a, b) (hwt_compare_rows(a, b) == 0)

/* The counts from `first` to the end of its row. It borrows them, and has no metrics. */
struct hwt_figures hwt_figures_row(const struct hwt_figures *figures, size_t first);

/* What a place's member `box` is the number of: "box", "die" or "node". */
const char *hwt_box_name(const struct hwt_place *place);

/* How many earlier counts in the same row are of this count's event. */
size_t hwt_count_occurrence(const struct hwt_figures *figures, size_t index);

/* Whether an earlier count in the same row is of the same event, under the same name. */
bool hwt_count_is_repeat(const struct hwt_figures *figures, size_t index);

/* Whether two names of events differ at most in letter case and in a final ":u" or ":k". */
bool hwt_same_name(const char *a, const char *b);

/* ":u" or ":k" for a count of one ring whose name does not say so, as in {a,b}:u; otherwise "". */
const char *hwt_count_unnamed_rings(const struct hwt_count *count);

/* A count's name, with its rings or a number where another event has that name too; to be freed. */
char *hwt_count_distinct_name(const struct hwt_figures *figures, size_t index);

/*
 * The calls below make a new list, to be freed with hwt_events_free(). It may be empty, and the
 * events of one group need not be next to each other in it.
 */

/* The events whose flag in `keep` is set; NULL keeps all. They keep their ids and group numbers. */
int hwt_events_subset(struct hwt_events **subset, const struct hwt_events *events,
		      const bool *keep);

/*
 * The `named` events in their order, then those of `needed` that are not among them. Either list
 * may be NULL. A named event without a group joins the group that needs it. An event is there twice
 * only if it was named twice, or if two groups need it.
 */
int hwt_events_join(struct hwt_events **joined, const struct hwt_events *named,
		    const struct hwt_events *needed);

/* Appends a copy of an event, as a member of `group` (-1 for none). */
int hwt_events_add(struct hwt_events *events, const struct hwt_event *event, int group, bool weak);

/* The list as text, for another process to parse; to be freed. It brings each group together. */
char *hwt_events_text(const struct hwt_events *events);

/*
 * The events to count for the metrics, with a formula's events in one weak group. The list may be
 * empty, and is valid until the selection changes.
 */
const struct hwt_events *hwt_metrics_needed(const struct hwt_metrics *metrics);

/* hwt_open() for a list that was parsed for the options' machine. The set takes a copy. */
int hwt_open_events(struct hwt_counters **counters, const struct hwt_events *events,
		    const struct hwt_options *options);

#endif
