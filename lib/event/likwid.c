// SPDX-License-Identifier: MIT
/* LIKWID's spellings of events, which have an underscore wherever the vendor has a dot. */
#include <stdio.h>
#include <string.h>

#include "event/event.h"

/* Vendors' names have at most this many dots, as in OCR.DEMAND_RFO.L3_HIT.SNOOP_HITM. */
#define NAME_DOTS_MAX 3
#define UNDERSCORES_MAX 10

/* Names that differ by more than their dots. */
static const struct {
	const char *theirs, *ours;
} own_names[] = {
	{ "INSTR_RETIRED_ANY INSTR_RETIRED_ANY_P RETIRED_INSTRUCTIONS", "instructions" },
	{ "CPU_CLK_UNHALTED_CORE CPU_CLOCK_UNHALTED_THREAD_P CPU_CLOCKS_UNHALTED", "cycles" },
	{ "CPU_CLK_UNHALTED_REF", "ref-cycles" },
	{ "RETIRED_BRANCH_INSTR", "branches" },
	{ "RETIRED_MISP_BRANCH_INSTR", "branch-misses" },
	{ "TOPDOWN_SLOTS", "slots" },
	{ "DTLB_LOAD_MISSES_CAUSES_A_WALK", "DTLB_LOAD_MISSES.MISS_CAUSES_A_WALK" },
	{ "DTLB_STORE_MISSES_CAUSES_A_WALK", "DTLB_STORE_MISSES.MISS_CAUSES_A_WALK" },
	{ "ITLB_MISSES_CAUSES_A_WALK", "ITLB_MISSES.MISS_CAUSES_A_WALK" },
};

static int ignore(struct hwt_search *search, const struct hwt_definition *definition)
{
	return 0;
}

/* Puts a dot in place of each underscore whose bit is set, and says whether that names an event. */
static bool is_known_with(struct hwt_search search, const char *name, unsigned int dots,
			  char dotted[static HWT_EVENT_NAME_MAX])
{
	snprintf(dotted, HWT_EVENT_NAME_MAX, "%s", name);
	for (char *at = dotted; (at = strchr(at, '_')); at++, dots >>= 1)
		if (dots & 1)
			*at = '.';
	search.name = dotted;
	search.visit = ignore;
	return hwt_search_run(&search) == 0 && search.found;
}

/* The fewest dots win, since libpfm4 takes any list of unit masks for a name. */
static int place_dots(const struct hwt_search *search, const char *name,
		      char found[static HWT_EVENT_NAME_MAX])
{
	char tried[HWT_EVENT_NAME_MAX];
	unsigned int underscores = 0;

	for (const char *at = name; (at = strchr(at, '_')); at++)
		underscores++;
	if (underscores > UNDERSCORES_MAX)
		return 0;
	for (int dots = 1; dots <= NAME_DOTS_MAX && !*found; dots++) {
		for (unsigned int mask = 1; mask < 1U << underscores; mask++) {
			if (__builtin_popcount(mask) != dots ||
			    !is_known_with(*search, name, mask, tried))
				continue;
			if (*found)
				return hwt_fail(-EINVAL, "bad-input", "write the one that you mean",
						"%s could be %s or %s", name, found, tried);
			memcpy(found, tried, sizeof(tried));
		}
	}
	return *found != '\0';
}

int hwt_likwid_event(const struct hwt_search *search, const char *name,
		     char ours[static HWT_EVENT_NAME_MAX])
{
	*ours = '\0';
	for (size_t i = 0; i < HWT_ARRAY_SIZE(own_names); i++)
		if (hwt_word_in(name, own_names[i].theirs))
			return snprintf(ours, HWT_EVENT_NAME_MAX, "%s", own_names[i].ours) > 0;
	return strpbrk(name, ".:") ? 0 : place_dots(search, name, ours);
}

static bool is_numbered(const char *word, const char *stem)
{
	return strncasecmp(word, stem, strlen(stem)) == 0 &&
	       hwt_parse_u64(word + strlen(stem), 10, &(uint64_t){ 0 }) == 0;
}

bool hwt_is_likwid_counter(const char *word)
{
	return is_numbered(word, "PMC") || is_numbered(word, "FIXC");
}

const char *hwt_likwid_flag(const char *word)
{
	if (hwt_word_in(word, "EDGEDETECT"))
		return "edge=1";
	if (hwt_word_in(word, "INVERT"))
		return "inv=1";
	return hwt_word_in(word, "ANYTHREAD") ? "any=1" : word;
}
