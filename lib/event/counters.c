// SPDX-License-Identifier: MIT
/* The names of counters. */
#include <stdio.h>

#include "event/event.h"

#define TEN(kind)                                                                                 \
	kind "0", kind "1", kind "2", kind "3", kind "4", kind "5", kind "6", kind "7", kind "8", \
		kind "9"
#define THIRTY_TWO(kind) TEN(kind), TEN(kind "1"), TEN(kind "2"), kind "30", kind "31"

const char *hwt_counter_name(int counter)
{
	static const char names[][8] = { THIRTY_TWO("pmc"), THIRTY_TWO("fixed") };

	return counter >= 0 && counter < (int)HWT_ARRAY_SIZE(names) ? names[counter] : "none";
}

const char *hwt_counters_text(char text[HWT_COUNTERS_TEXT_MAX], uint64_t counters)
{
	char *at = text, *end = text + HWT_COUNTERS_TEXT_MAX - sizeof(", fixed30-31");

	*text = '\0';
	for (int first = 0; first < 64 && at < end; first++) {
		int last = first;

		if (!(counters & HWT_BIT(first)))
			continue;
		while (last % 32 != 31 && counters & HWT_BIT(last + 1))
			last++;
		at += sprintf(at, "%s%s", at > text ? ", " : "", hwt_counter_name(first));
		if (last > first)
			at += sprintf(at, "-%d", last % 32);
		first = last;
	}
	return text;
}
