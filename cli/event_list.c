// SPDX-License-Identifier: MIT
/* One list of events from those of -e and of -M. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "cli.h"
#include "event_list.h"

/* An event or a group, as a part of a list's text. */
struct item {
	const char *text;
	size_t length;
};

/* Up to the next comma outside slashes and braces, or to the end of the group that it is in. */
static struct item item_at(const char *text)
{
	bool slashed = false, braced = false;
	const char *at;

	for (at = text; *at && (slashed || braced || !strchr(",}", *at)); at++) {
		slashed ^= *at == '/';
		braced = *at == '{' || (braced && *at != '}');
	}
	return (struct item){ text, (size_t)(at - text) };
}

/* It has no text after the last. */
static struct item next_item(struct item item)
{
	return item.text[item.length] == ',' ? item_at(item.text + item.length + 1) :
					       (struct item){ NULL };
}

static bool same_item(struct item a, struct item b)
{
	return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static bool holds(struct item item, struct item event)
{
	if (*item.text != '{')
		return same_item(item, event);
	for (item = item_at(item.text + 1); item.text; item = next_item(item))
		if (same_item(item, event))
			return true;
	return false;
}

/* What is named twice is counted twice. */
static bool is_repeated(const char *list, struct item event)
{
	for (struct item item = item_at(list); item.text != event.text; item = next_item(item))
		if (same_item(item, event))
			return true;
	return false;
}

static struct item find_holder(const char *list, struct item event)
{
	struct item item = item_at(list);

	while (item.text && !holds(item, event))
		item = next_item(item);
	return item;
}

static void put(char **list, struct item item)
{
	if (hwt_append_string(list, "%s%.*s", *list ? "," : "", (int)item.length, item.text))
		need(NULL);
}

/* `done` has a flag for each place in `needed` where an item may start. */
static void put_once(char **list, struct item item, const char *needed, bool *done)
{
	if (!done[item.text - needed])
		put(list, item);
	done[item.text - needed] = true;
}

char *event_list_join(const char *named, const char *needed)
{
	bool *done;
	char *list = NULL;
	struct item item = item_at(named);

	while (item.text && item.text[item.length] != '}')
		item = next_item(item);
	/* A stray brace is for the library to refuse. */
	if (item.text)
		return need(hwt_format("%s,%s", named, needed));
	done = need(calloc(strlen(needed) + 1, sizeof(*done)));
	for (item = item_at(named); item.text; item = next_item(item)) {
		struct item holder = find_holder(needed, item);

		if (holder.text && !is_repeated(named, item))
			put_once(&list, holder, needed, done);
		else
			put(&list, item);
	}
	for (item = item_at(needed); item.text; item = next_item(item))
		put_once(&list, item, needed, done);
	free(done);
	return list;
}
