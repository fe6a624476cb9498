// SPDX-License-Identifier: MIT
/* Lists of parsed events: copying, joining and freeing them, and writing them as text. */
#include <stdlib.h>
#include <string.h>

#include "event/event.h"

int hwt_events_grow(struct hwt_events *events, struct hwt_owned_event **owned)
{
	if (events->count == HWT_LISTED_EVENTS_MAX)
		return hwt_fail(-EINVAL, "bad-input", NULL, "a list may have at most %d events",
				HWT_LISTED_EVENTS_MAX);
	*owned = calloc(1, sizeof(**owned));
	return hwt_append_owned(events->items, events->count, (struct hwt_event *)*owned);
}

int hwt_event_add_encoding(struct hwt_event *event, const struct hwt_encoding *encoding)
{
	size_t size = strlen(encoding->pmu) + 1;
	struct hwt_encoding *copy = malloc(sizeof(*copy) + size);

	if (hwt_append_owned(event->encodings, event->encoding_count, copy))
		return -ENOMEM;
	*copy = *encoding;
	copy->pmu = memcpy(copy + 1, encoding->pmu, size);
	return 0;
}

int hwt_events_finish_last(struct hwt_events *events)
{
	struct hwt_owned_event *owned = hwt_owned(events->items[events->count - 1]);
	struct hwt_event *event = &owned->event;

	event->name = owned->name;
	event->spelling = owned->spelling;
	event->portable = owned->portable;
	event->unit = owned->unit;
	event->missing = event->encoding_count ? NULL : owned->missing.items[0];
	if (hwt_findings_append(&events->findings, &owned->findings))
		return -ENOMEM;
	return owned->id ? 0 : hwt_events_identify_last(events);
}

/* Without `id`, the copy gets the next occurrence in its new list. */
static int copy_event(struct hwt_events *events, const struct hwt_event *event, const char *id)
{
	const struct hwt_owned_event *from = hwt_owned(event);
	struct hwt_owned_event *to;
	int err = hwt_events_grow(events, &to);

	if (err)
		return err;
	to->event = *event;
	to->event.encodings = NULL;
	to->event.encoding_count = 0;
	memcpy(to->unit, from->unit, sizeof(to->unit));
	memcpy(to->group_rings, from->group_rings, sizeof(to->group_rings));
	for (size_t i = 0; !err && i < event->encoding_count; i++)
		err = hwt_event_add_encoding(&to->event, event->encodings[i]);
	if (err || hwt_set_string(&to->id, id) || hwt_set_string(&to->name, from->name) ||
	    hwt_set_string(&to->text, from->text) ||
	    hwt_set_string(&to->spelling, from->spelling) ||
	    hwt_set_string(&to->portable, from->portable) ||
	    hwt_findings_append(&to->missing, &from->missing) ||
	    hwt_findings_append(&to->findings, &from->findings))
		return hwt_no_memory();
	return hwt_events_finish_last(events);
}

static void set_group(struct hwt_event *event, int group, bool weak)
{
	event->group = group;
	event->weak_group = group >= 0 && weak;
}

int hwt_events_add(struct hwt_events *events, const struct hwt_event *event, int group, bool weak)
{
	int err = copy_event(events, event, NULL);

	if (!err)
		set_group(events->items[events->count - 1], group, weak);
	return err;
}

static int give_or_free(struct hwt_events **events, int err)
{
	if (err) {
		hwt_events_free(*events);
		*events = NULL;
	}
	return err;
}

int hwt_events_subset(struct hwt_events **subset, const struct hwt_events *events, const bool *keep)
{
	int err;

	*subset = calloc(1, sizeof(**subset));
	err = *subset ? 0 : hwt_no_memory();
	for (size_t i = 0; !err && events && i < events->count; i++)
		if (!keep || keep[i])
			err = copy_event(*subset, events->items[i], hwt_event_id(events->items[i]));
	return give_or_free(subset, err);
}

#define ANY_GROUP (-2)

static struct hwt_event *find(const struct hwt_events *events, const struct hwt_event *event,
			      int group)
{
	for (size_t i = 0; i < events->count; i++)
		if ((group == ANY_GROUP || events->items[i]->group == group) &&
		    hwt_id_same_event(hwt_event_id(events->items[i]), hwt_event_id(event)))
			return events->items[i];
	return NULL;
}

static bool is_first_of_group(const struct hwt_events *events, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (events->items[i]->group == events->items[index]->group)
			return false;
	return true;
}

static bool holds_group(const struct hwt_events *events, int holder,
			const struct hwt_events *needed, int group)
{
	for (size_t i = 0; i < needed->count; i++)
		if (needed->items[i]->group == group && !find(events, needed->items[i], holder))
			return false;
	return true;
}

static int join_group(struct hwt_events *joined, const struct hwt_events *needed, int group)
{
	int number = 0, err = 0;

	for (size_t i = 0; i < joined->count; i++) {
		int holder = joined->items[i]->group;

		if (holder >= number && holds_group(joined, holder, needed, group))
			return 0;
		number = HWT_MAX(number, holder + 1);
	}
	for (size_t i = 0; !err && i < needed->count; i++) {
		const struct hwt_event *event = needed->items[i];
		struct hwt_event *single = event->group == group ? find(joined, event, -1) : NULL;

		if (single)
			set_group(single, number, event->weak_group);
		else if (event->group == group)
			err = hwt_events_add(joined, event, number, event->weak_group);
	}
	return err;
}

int hwt_events_join(struct hwt_events **joined, const struct hwt_events *named,
		    const struct hwt_events *needed)
{
	int err = hwt_events_subset(joined, named, NULL);

	for (size_t i = 0; !err && needed && i < needed->count; i++) {
		const struct hwt_event *event = needed->items[i];

		if (event->group < 0 && !find(*joined, event, ANY_GROUP))
			err = hwt_events_add(*joined, event, -1, false);
		else if (event->group >= 0 && is_first_of_group(needed, i))
			err = join_group(*joined, needed, event->group);
	}
	return give_or_free(joined, err);
}

static int write_group(char **text, const struct hwt_events *events, size_t first)
{
	const struct hwt_event *leader = events->items[first];
	int err = 0;

	for (size_t i = first; !err && i < events->count; i++)
		if (events->items[i]->group == leader->group)
			err = hwt_append_string(text, "%s%s", i == first ? "{" : ",",
						hwt_owned(events->items[i])->text);
	return err   ?:
		       hwt_append_string(text, "}%s%s,", hwt_owned(leader)->group_rings,
					 leader->weak_group ? ":W" : "");
}

char *hwt_events_text(const struct hwt_events *events)
{
	char *text = NULL;
	int err = hwt_set_string(&text, "");

	for (size_t i = 0; !err && i < events->count; i++) {
		if (events->items[i]->group < 0)
			err = hwt_append_string(&text, "%s,", events->items[i]->spelling);
		else if (is_first_of_group(events, i))
			err = write_group(&text, events, i);
	}
	if (err) {
		free(text);
		return NULL;
	}
	if (*text)
		text[strlen(text) - 1] = '\0';
	return text;
}

void hwt_events_free(struct hwt_events *events)
{
	if (!events)
		return;
	for (size_t i = 0; i < events->count; i++) {
		struct hwt_owned_event *owned = hwt_owned(events->items[i]);

		for (size_t j = 0; j < owned->event.encoding_count; j++)
			free(owned->event.encodings[j]);
		free(owned->event.encodings);
		hwt_findings_clear(&owned->missing);
		hwt_findings_clear(&owned->findings);
		free(owned->portable);
		free(owned->name);
		free(owned->text);
		free(owned->spelling);
		free(owned->id);
		free(owned);
	}
	hwt_findings_clear(&events->findings);
	free(events->items);
	free(events);
}
