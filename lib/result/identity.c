// SPDX-License-Identifier: MIT
/*
 * Which counts are of the same event.
 *
 * The encodings in their ids decide where both counts have one and come from one processor model.
 * A count has no encoding if its event was missing or if it was saved before there were ids, and
 * models encode one portable name differently. Then the name without its rings is all there is.
 */
#include <string.h>

#include <hwtally/identity.h>
#include <hwtally/util.h>

#define BOTH_RINGS (HWT_USER | HWT_KERNEL)

/* The rings at the end of "cycles:u" or "cpu/event=0x3c/k", or 0; and the length of the rest. */
static unsigned int split_rings(const char *text, size_t *length)
{
	unsigned int rings = 0;
	size_t at = *length;

	for (; at && strchr("ukUK", text[at - 1]); at--)
		rings |= (text[at - 1] | ' ') == 'u' ? HWT_USER : HWT_KERNEL;
	if (!rings || !at || (text[at - 1] != ':' && text[at - 1] != '/'))
		return 0;
	*length = at - (text[at - 1] == ':');
	return rings;
}

static unsigned int rings_in_name(const char *name)
{
	return split_rings(name, &(size_t){ strlen(name) });
}

bool hwt_same_name(const char *a, const char *b)
{
	size_t length, other;

	if ((*a ^ *b) & ~' ')
		return false;
	length = strlen(a);
	other = strlen(b);
	split_rings(a, &length);
	split_rings(b, &other);
	return length == other && strncasecmp(a, b, length) == 0;
}

/*
 * The rings that were asked for. Without an id, a count of user mode alone may be one of both rings
 * that the kernel narrowed, and the answer is 0.
 */
static unsigned int rings_asked(const struct hwt_count *count)
{
	const char *rings = count->id ? strrchr(count->id, ':') : NULL;

	if (rings)
		return split_rings(rings, &(size_t){ strcspn(rings, "#") });
	if (rings_in_name(count->event))
		return rings_in_name(count->event);
	return count->rings == HWT_USER ? 0 : count->rings ?: BOTH_RINGS;
}

static bool has_encoding(const struct hwt_count *count)
{
	return count->id && (strstr(count->id, "/0x") || strstr(count->id, "/cache=0x"));
}

bool hwt_count_same_event(const struct hwt_count *a, const struct hwt_count *b, bool same_model)
{
	unsigned int first, second;

	if (a->id && b->id && hwt_id_same_event(a->id, b->id) && (same_model || !has_encoding(a)))
		return true;
	if (!hwt_same_name(a->event, b->event) ||
	    (same_model && has_encoding(a) && has_encoding(b)))
		return false;
	first = rings_asked(a);
	second = rings_asked(b);
	return first && second ? first == second : (first | second) != HWT_KERNEL;
}

bool hwt_count_is_repeat(const struct hwt_figures *figures, size_t index)
{
	const struct hwt_count *count = figures->counts[index];

	while (index-- && hwt_same_row(figures->counts[index], count)) {
		const struct hwt_count *earlier = figures->counts[index];

		if (strcmp(earlier->event, count->event) == 0 && earlier->rings == count->rings &&
		    hwt_count_same_event(earlier, count, true))
			return true;
	}
	return false;
}

size_t hwt_count_occurrence(const struct hwt_figures *figures, size_t index)
{
	const struct hwt_count *count = figures->counts[index];
	size_t earlier = 0;

	while (index-- && hwt_same_row(figures->counts[index], count))
		earlier += hwt_count_same_event(figures->counts[index], count, true);
	return earlier;
}

const char *hwt_count_unnamed_rings(const struct hwt_count *count)
{
	unsigned int rings = rings_asked(count) ?: HWT_USER;

	if (rings == BOTH_RINGS || rings_in_name(count->event))
		return "";
	return rings == HWT_USER ? ":u" : ":k";
}

char *hwt_count_distinct_name(const struct hwt_figures *figures, size_t index)
{
	const struct hwt_count *count = figures->counts[index];
	const char *rings = hwt_count_unnamed_rings(count);
	bool needs_rings = false;
	size_t number = 1;

	for (size_t i = 0; i < figures->count_count; i++) {
		const struct hwt_count *other = figures->counts[i];

		if (!hwt_same_row(other, count) || strcmp(other->event, count->event) != 0)
			continue;
		if (strcmp(hwt_count_unnamed_rings(other), rings) != 0)
			needs_rings = true;
		else if (i < index && !hwt_count_is_repeat(figures, i))
			number++;
	}
	return hwt_format(number > 1 ? "%s%s#%zu" : "%s%s", count->event, needs_rings ? rings : "",
			  number);
}
