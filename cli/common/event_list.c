// SPDX-License-Identifier: MIT
/* One list of events from those of -e and of -M. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "common/cli.h"
#include "common/event_list.h"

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
	append(list, "%s%.*s", *list ? "," : "", (int)item.length, item.text);
}

/* The events from `first` on that `holder` has too. Returns the one after them. */
static struct item shared_run(char **run, const char *named, struct item first, struct item holder)
{
	for (; first.text && holds(holder, first) && !is_repeated(named, first);
	     first = next_item(first))
		put(run, first);
	return first;
}

/* Adds the group's other events to `run`, and returns how many. *end is what closes the group. */
static size_t add_others(char **run, struct item group, struct item *end)
{
	size_t others = 0;

	for (struct item item = item_at(group.text + 1); item.text; item = next_item(item)) {
		end->text = item.text + item.length;
		if (!find_holder(*run, item).text) {
			put(run, item);
			others++;
		}
	}
	end->length = (size_t)(group.text + group.length - end->text);
	return others;
}

/* Lets `holder` stand for *item and those after it, unless that would move any named event. */
static bool put_holder(char **list, const char *named, struct item *item, struct item holder)
{
	char *run = NULL;
	struct item end = holder, after = shared_run(&run, named, *item, holder);
	bool grouped = *holder.text == '{';
	bool fits = run && (!grouped || !add_others(&run, holder, &end) || !after.text);

	if (fits) {
		append(list, "%s%s%s%.*s", *list ? "," : "", grouped ? "{" : "", run,
		       grouped ? (int)end.length : 0, end.text);
		*item = after;
	}
	free(run);
	return fits;
}

char *event_list_join(const char *named, const char *needed)
{
	bool *done; /* a flag for each place in `needed` where an item may start */
	char *list = NULL;
	struct item item = item_at(named);

	while (item.text && item.text[item.length] != '}')
		item = next_item(item);
	/* A stray brace is for the library to refuse. */
	if (item.text)
		return need(hwt_format("%s,%s", named, needed));
	done = need(calloc(strlen(needed) + 1, sizeof(*done)));
	for (item = item_at(named); item.text;) {
		struct item holder = find_holder(needed, item);

		if (holder.text && !done[holder.text - needed] &&
		    put_holder(&list, named, &item, holder)) {
			done[holder.text - needed] = true;
		} else {
			put(&list, item);
			item = next_item(item);
		}
	}
	for (item = item_at(needed); item.text; item = next_item(item))
		if (!done[item.text - needed])
			put(&list, item);
	free(done);
	return list;
}
