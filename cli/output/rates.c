// SPDX-License-Identifier: MIT
/* The rate or ratio that stands beside a count. It is worked out for display, and never saved. */
#include <string.h>

#include <hwtally/util.h>

#include "output/rates.h"

#define CLOCKS "task-clock cpu-clock"
#define CYCLES "cycles cpu-cycles"

/* Any other event is given per second of CPU time. */
static const struct ratio {
	const char *events;
	const char *divisors;
	const char *name;
	bool percent;
} ratios[] = {
	{ CYCLES, CLOCKS, "GHz" },
	{ "instructions", CYCLES, "insn per cycle" },
	{ "stalled-cycles-frontend", CYCLES, "frontend cycles idle", true },
	{ "stalled-cycles-backend", CYCLES, "backend cycles idle", true },
	{ "branch-misses", "branches branch-instructions", "of all branches", true },
	{ "cache-misses", "cache-references", "of all cache refs", true },
	{ "L1-dcache-load-misses", "L1-dcache-loads", "of all L1-dcache accesses", true },
	{ "L1-icache-load-misses", "L1-icache-loads", "of all L1-icache accesses", true },
	{ "LLC-load-misses", "LLC-loads", "of all LL-cache accesses", true },
	{ "dTLB-load-misses", "dTLB-loads", "of all dTLB cache accesses", true },
	{ "iTLB-load-misses", "iTLB-loads", "of all iTLB cache accesses", true },
};

/* Modifiers that change what is counted, as ":c=1" and ":G" do, make it another event. */
static bool is_named(const struct hwt_count *count, const char *names)
{
	size_t length = strcspn(count->event, ":");
	const char *modifiers = count->event + length;
	char name[32];

	if (length >= sizeof(name) || modifiers[strspn(modifiers, ":ukpPD")])
		return false;
	*(char *)mempcpy(name, count->event, length) = '\0';
	return hwt_word_in(name, names);
}

bool is_clock(const struct hwt_count *count)
{
	return hwt_same(count->unit, "ns") && is_named(count, CLOCKS);
}

/* A clock serves any count. Other divisors must be of the same rings, and best of the same group.
 */
static const struct hwt_count *find_divisor(const struct hwt_figures *row, const char *names,
					    const struct hwt_count *count)
{
	const struct hwt_count *found = NULL;

	hwt_for_each(other, row->counts, row->count_count)
		if ((!found || (other->group == count->group && found->group != count->group)) &&
		    is_named(other, names) && (other->rings == count->rings || is_clock(other)))
			found = other;
	return found;
}

static double amount(const struct hwt_count *count)
{
	return (count->runs.count ? hwt_runs_mean(&count->runs) : (double)count->value) *
	       count->scale;
}

static struct rate divide(struct rate rate, const struct hwt_count *count, double divisor)
{
	hwt_worsen(&rate.status, &rate.cause, count->status, count->cause);
	if (divisor <= 0)
		hwt_worsen(&rate.status, &rate.cause, HWT_MISSING, "division-by-zero");
	if (rate.status != HWT_MISSING)
		rate.value = (rate.percent ? 100 : 1) * amount(count) / divisor;
	return rate;
}

static struct rate per_second(const struct hwt_count *count, const struct hwt_count *clock)
{
	static const char *const names[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	struct rate rate = { .decimals = 3, .per_second = true, clock->status, clock->cause };
	size_t step = 0;

	rate = divide(rate, count, amount(clock) / HWT_NS_PER_SECOND);
	for (; rate.value >= 1000 && step + 1 < HWT_ARRAY_SIZE(names); step++)
		rate.value /= 1000;
	rate.name = names[step];
	return rate;
}

struct rate find_rate(const struct hwt_result *result, const struct hwt_figures *row,
		      const struct hwt_count *count)
{
	const struct hwt_count *divisor;

	if (is_clock(count))
		return divide((struct rate){ "CPUs utilized", .decimals = 3 }, count,
			      (double)(count->time_ns ?: result->elapsed_ns));
	hwt_for_each_struct(ratio, ratios, HWT_ARRAY_SIZE(ratios)) {
		if (!is_named(count, ratio->events))
			continue;
		divisor = find_divisor(row, ratio->divisors, count);
		if (divisor)
			return divide((struct rate){ ratio->name, 0, is_clock(divisor) ? 3 : 2,
						     ratio->percent, false, divisor->status,
						     divisor->cause },
				      count, amount(divisor));
	}
	/* A rate of joules or of nanoseconds per second of CPU time would mislead. */
	divisor = count->unit || count->uncore ? NULL : find_divisor(row, CLOCKS, count);
	return divisor ? per_second(count, divisor) : (struct rate){ 0 };
}
