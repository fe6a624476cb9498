// SPDX-License-Identifier: MIT
/* Suggestions for a misspelt name. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#define NEAREST_LENGTH_MAX 127

/* People mix up case and separators, so neither counts as a difference. */
static int fold(char c)
{
	return c == '_' || c == '.' || c == ':' ? '-' : tolower((unsigned char)c);
}

static unsigned int edit_distance(const char *a, const char *b)
{
	unsigned int row[NEAREST_LENGTH_MAX + 1], length = (unsigned int)strlen(b);

	for (unsigned int j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		unsigned int diagonal = row[0]++;

		for (unsigned int j = 1; j <= length; j++) {
			unsigned int replaced = diagonal + (fold(*a) != fold(b[j - 1]));

			diagonal = row[j];
			row[j] = HWT_MIN(replaced, HWT_MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

void hwt_nearest_offer(struct hwt_nearest *nearest, const char *name)
{
	size_t length = strlen(nearest->wanted), slots = HWT_ARRAY_SIZE(nearest->names), at;
	unsigned int reach = (unsigned int)HWT_MAX(length / 3, 2), distance;

	if (length > NEAREST_LENGTH_MAX || strlen(name) > NEAREST_LENGTH_MAX)
		return;
	/* The distance is at least the difference in length, and equal if `name` has `wanted`. */
	distance = (unsigned int)abs((int)strlen(name) - (int)length);
	if (length < 3 || !strcasestr(name, nearest->wanted)) {
		if (distance <= reach)
			distance = edit_distance(nearest->wanted, name);
		if (distance > reach)
			return;
	}
	for (at = 0; at < nearest->count; at++)
		if (strcasecmp(nearest->names[at], name) == 0)
			return;
	while (at > 0 && nearest->distances[at - 1] > distance)
		at--;
	if (at == slots)
		return;
	nearest->count = HWT_MIN(nearest->count + 1, slots);
	for (size_t i = nearest->count - 1; i > at; i--) {
		nearest->distances[i] = nearest->distances[i - 1];
		memcpy(nearest->names[i], nearest->names[i - 1], sizeof(nearest->names[i]));
	}
	nearest->distances[at] = distance;
	snprintf(nearest->names[at], sizeof(nearest->names[at]), "%s", name);
}

void hwt_nearest_suggest(const struct hwt_nearest *nearest)
{
	const char(*names)[128] = nearest->names;

	if (nearest->count == 1)
		hwt_set_fix("did you mean %s?", names[0]);
	else if (nearest->count == 2)
		hwt_set_fix("did you mean %s or %s?", names[0], names[1]);
	else if (nearest->count == 3)
		hwt_set_fix("did you mean %s, %s or %s?", names[0], names[1], names[2]);
}
