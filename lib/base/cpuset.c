// SPDX-License-Identifier: MIT
/* Sets of CPUs. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#define WORDS (HWT_MAX_CPUS / 64)
#define BLANKS " \t\r\n"

static bool in_range(int cpu)
{
	return cpu >= 0 && cpu < HWT_MAX_CPUS;
}

void hwt_cpuset_add(struct hwt_cpuset *set, int cpu)
{
	if (in_range(cpu))
		set->bits[cpu / 64] |= 1ULL << cpu % 64;
}

void hwt_cpuset_remove(struct hwt_cpuset *set, int cpu)
{
	if (in_range(cpu))
		set->bits[cpu / 64] &= ~(1ULL << cpu % 64);
}

bool hwt_cpuset_has(const struct hwt_cpuset *set, int cpu)
{
	return in_range(cpu) && (set->bits[cpu / 64] >> cpu % 64 & 1);
}

int hwt_cpuset_count(const struct hwt_cpuset *set)
{
	int count = 0;

	for (int i = 0; i < WORDS; i++)
		count += __builtin_popcountll(set->bits[i]);
	return count;
}

int hwt_cpuset_next(const struct hwt_cpuset *set, int after)
{
	for (int cpu = after + 1; in_range(cpu); cpu = (cpu | 63) + 1) {
		uint64_t rest = set->bits[cpu / 64] >> cpu % 64;

		if (rest)
			return cpu + __builtin_ctzll(rest);
	}
	return -1;
}

void hwt_cpuset_intersect(struct hwt_cpuset *set, const struct hwt_cpuset *other)
{
	for (int i = 0; i < WORDS; i++)
		set->bits[i] &= other->bits[i];
}

void hwt_cpuset_unite(struct hwt_cpuset *set, const struct hwt_cpuset *other)
{
	for (int i = 0; i < WORDS; i++)
		set->bits[i] |= other->bits[i];
}

void hwt_cpuset_subtract(struct hwt_cpuset *set, const struct hwt_cpuset *other)
{
	for (int i = 0; i < WORDS; i++)
		set->bits[i] &= ~other->bits[i];
}

/* Takes a decimal number and the blanks around it. Returns -1 if there is none. */
static int take_number(const char **text)
{
	const char *start = *text + strspn(*text, BLANKS);
	unsigned long number;
	char *end;

	if (!isdigit((unsigned char)*start))
		return -1;
	number = strtoul(start, &end, 10);
	*text = end + strspn(end, BLANKS);
	return number < HWT_MAX_CPUS ? (int)number : HWT_MAX_CPUS;
}

/* Returns what is wrong with the range at *text, or NULL. */
static const char *take_range(struct hwt_cpuset *set, const char **text)
{
	int first = take_number(text), last = first, stride = 1;

	if (first >= 0 && **text == '-') {
		++*text;
		last = take_number(text);
		if (last >= 0 && **text == ':') {
			++*text;
			stride = take_number(text);
		}
	}
	if (first < 0 || last < 0 || stride < 0)
		return "a number is missing";
	if (!in_range(first) || !in_range(last))
		return "CPU numbers end at 8191";
	if (last < first)
		return "a range runs backwards";
	if (!stride)
		return "a stride is zero";
	for (int cpu = first; cpu <= last; cpu += stride)
		hwt_cpuset_add(set, cpu);
	return NULL;
}

int hwt_cpuset_parse(struct hwt_cpuset *set, const char *list)
{
	const char *text = list + strspn(list, BLANKS);
	struct hwt_cpuset parsed = { 0 };

	while (*text) {
		const char *fault = take_range(&parsed, &text);

		if (!fault && *text == ',' && !*++text)
			fault = "it ends in a comma";
		if (fault)
			return hwt_fail(-EINVAL, "bad-input", "write a list such as 0-3,8",
					"'%.80s' is not a list of CPUs: %s", list, fault);
	}
	*set = parsed;
	return 0;
}

char *hwt_cpuset_format(const struct hwt_cpuset *set)
{
	char *list = NULL;
	int err = hwt_set_string(&list, "");

	hwt_for_each_cpu(cpu, set) {
		int first = cpu;

		while (hwt_cpuset_has(set, cpu + 1))
			cpu++;
		if (!err)
			err = hwt_append_string(&list, cpu > first ? "%s%d-%d" : "%s%d",
						*list ? "," : "", first, cpu);
	}
	if (err)
		hwt_set_string(&list, NULL);
	return list;
}
