// SPDX-License-Identifier: MIT
/* A register's value in words. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "common/registers/value.h"

#define REMEMBERED 64

static const char *const fixed_events[] = {
	"instructions",		 "core cycles",		  "reference cycles", "top-down slots",
	"bad speculation slots", "front-end bound slots", "retiring slots",
};

uint64_t set_bits(const struct hwt_register *reg, uint64_t value, unsigned int kinds, int counter)
{
	return value & hwt_register_bits(reg, kinds, counter);
}

uint64_t counters_with(const struct hwt_register *reg, uint64_t value, unsigned int kinds)
{
	uint64_t counters = 0;

	for (int counter = 0; counter < 64; counter++)
		if (set_bits(reg, value, kinds, counter))
			counters |= HWT_BIT(counter);
	return counters;
}

char *list_counters(uint64_t counters)
{
	char text[HWT_COUNTERS_TEXT_MAX];

	return need(strdup(counters ? hwt_counters_text(text, counters) : "no counter"));
}

char *list_bits(uint64_t bits)
{
	struct hwt_cpuset set = { { bits } }; /* spelt as a list of CPUs is */
	char *list = need(hwt_cpuset_format(&set)), *text = NULL;

	append(&text, "bit%s %s", bits & (bits - 1) ? "s" : "", list);
	free(list);
	return text;
}

char *list_cpus(const struct hwt_cpuset *cpus)
{
	char *list = need(hwt_cpuset_format(cpus)), *text = NULL;

	append(&text, "CPU%s %s", hwt_cpuset_count(cpus) > 1 ? "s" : "", list);
	free(list);
	return text;
}

static char *listed_names(const struct subject *subject, uint64_t selector)
{
	return hwt_selector_names(subject->registers->machine, subject->core->type,
				  subject->catalog, selector);
}

/* A unit mask that no list has may still be a sum of listed ones. */
static char *summed_names(const struct subject *subject, uint64_t selector)
{
	uint64_t umask = selector & UINT64_C(0xff) << UMASK_LOW;
	char *sum = NULL;

	hwt_for_each_bit(bit, umask) {
		char *names = listed_names(subject, (selector & ~umask) | HWT_BIT(bit));

		if (!names) {
			free(sum);
			return NULL;
		}
		append(&sum, "%s%.*s", sum ? " + " : "", (int)strcspn(names, ","), names);
		free(names);
	}
	return sum;
}

struct uncore_search {
	const char *pmu;
	uint64_t selector;
	char *plain;	/* a name that needs no filter */
	char *filtered; /* one of those that do */
};

static int offer_uncore_name(const struct hwt_event_entry *entry, void *context)
{
	struct uncore_search *search = context;
	const struct hwt_encoding *encoding = entry->encoding;
	char **name = encoding->config1 ? &search->filtered : &search->plain;

	if (!*name && !entry->deprecated && hwt_same(encoding->pmu, search->pmu) &&
	    encoding->selector == search->selector)
		append(name, encoding->config1 ? "%s or its like, as the filter says" : "%s",
		       entry->name);
	return 0;
}

static char *uncore_name(const struct subject *subject, uint64_t selector)
{
	struct uncore_search search = { hwt_registers_uncore(subject->core->table)->pmu, selector };

	hwt_events_each(subject->registers->machine, subject->catalog, offer_uncore_name, &search);
	if (!search.plain)
		return search.filtered;
	free(search.filtered);
	return search.plain;
}

static char *search_names(const struct subject *subject, uint64_t selector)
{
	char *names;

	if (subject->reg->uncore)
		return uncore_name(subject, selector);
	names = listed_names(subject, selector);
	return names ? names : summed_names(subject, selector);
}

/* A search goes through every event, and the same few selectors come up on each CPU and box. */
char *event_names(const struct subject *subject, uint64_t selector)
{
	static struct {
		const struct core *core;
		bool uncore;
		uint64_t selector;
		char *names;
	} found[REMEMBERED];
	static size_t searches;
	const struct hwt_register *reg = subject->reg;
	size_t i = 0;

	selector = set_bits(reg, selector, EVENT_FIELDS, -1) |
		   hwt_register_bits(reg, HWT_FIELD_ENABLE, -1);
	while (i < REMEMBERED && (found[i].core != subject->core ||
				  found[i].uncore != reg->uncore || found[i].selector != selector))
		i++;
	if (i == REMEMBERED) {
		i = searches++ % REMEMBERED;
		free(found[i].names);
		found[i].core = subject->core;
		found[i].uncore = reg->uncore;
		found[i].selector = selector;
		found[i].names = search_names(subject, selector);
	}
	return found[i].names ? need(strdup(found[i].names)) : NULL;
}

static void append_event(char **text, const struct subject *subject, uint64_t selector)
{
	const struct hwt_register *reg = subject->reg;
	char *names = event_names(subject, selector);
	uint64_t event = set_bits(reg, selector, HWT_FIELD_EVENT, -1);
	uint64_t umask = set_bits(reg, selector, HWT_FIELD_UMASK, -1);

	if (names)
		append(text, "%s", names);
	else
		append(text, "event 0x%02" PRIx64 " with umask 0x%02" PRIx64,
		       (event & 0xff) | event >> 32 << 8, umask >> UMASK_LOW & 0xff);
	if (!names && umask >> 32)
		append(text, " and 0x%" PRIx64 " above bit 31", umask >> 32);
	free(names);
}

char *describe_counting(const struct subject *subject, uint64_t value, int counter)
{
	static const char *const rings[] = { " in no ring", " in user mode", " in the kernel",
					     " in user mode and the kernel" };
	const struct hwt_register *reg = subject->reg;
	bool user = set_bits(reg, value, HWT_FIELD_USER, counter);
	bool kernel = set_bits(reg, value, HWT_FIELD_KERNEL, counter);
	char *text = NULL;

	if (reg->role == HWT_ROLE_SELECTOR)
		append_event(&text, subject, value);
	else if ((size_t)counter - HWT_FIXED(0) < HWT_ARRAY_SIZE(fixed_events))
		append(&text, "%s", fixed_events[counter - HWT_FIXED(0)]);
	append(&text, "%s", reg->uncore ? "" : rings[2 * kernel + user]);
	if (set_bits(reg, value, HWT_FIELD_ANYTHREAD, counter))
		append(&text, ", on both threads of the core");
	return text;
}

static char *describe_selector(const struct subject *subject, uint64_t value)
{
	const struct hwt_register *reg = subject->reg;
	char *counting, *text = NULL;

	if (!value)
		return need(strdup("the counter is off"));
	counting = describe_counting(subject, value, reg->counter);
	append(&text, "%s %s",
	       value & hwt_register_enable_bits(reg, -1) ? "counts" : "is off, but set to count",
	       counting);
	free(counting);
	return text;
}

static char *describe_fixed(const struct subject *subject, uint64_t value)
{
	const struct hwt_register *reg = subject->reg;
	uint64_t shown = subject->core->type->fixed << HWT_FIXED(0);
	char *text = NULL;

	hwt_for_each_bit(counter, shown | counters_with(reg, value & reg->valid, RING_FIELDS)) {
		char *counting = describe_counting(subject, value, counter);

		append(&text, "%s%s ", text ? "; " : "", hwt_counter_name(counter));
		if (set_bits(reg, value, RING_FIELDS, counter))
			append(&text, "counts %s", counting);
		else
			append(&text, "(%s) is off",
			       fixed_events[(counter - HWT_FIXED(0)) %
					    HWT_ARRAY_SIZE(fixed_events)]);
		free(counting);
	}
	return text ? text : need(strdup("the fixed counters are off"));
}

static char *describe_global(const struct hwt_register *reg, uint64_t value)
{
	char *counters = list_counters(counters_with(reg, value & reg->valid, HWT_FIELD_ENABLE));
	char *text = NULL;

	append(&text, "enables %s%s", counters,
	       set_bits(reg, value & reg->valid, HWT_FIELD_METRICS, -1) ? " and PERF_METRICS" : "");
	free(counters);
	return text;
}

static char *describe_fields(const struct hwt_register *reg, uint64_t value)
{
	struct hwt_field field;
	char *text = NULL;

	for (size_t i = 0; hwt_register_field(reg, value, i, &field); i++) {
		if (field.value)
			append(&text, "%s%s", text ? " " : "", field.name);
		if (field.value && field.width > 1)
			append(&text, "=0x%" PRIx64, field.value);
	}
	return text ? text : need(strdup("no field is set"));
}

char *describe_value(const struct subject *subject, uint64_t value)
{
	const struct hwt_register *reg = subject->reg;

	if (reg->role == HWT_ROLE_SELECTOR)
		return describe_selector(subject, value);
	if (reg->role == HWT_ROLE_FIXED_CONTROL)
		return describe_fixed(subject, value);
	if (reg->role == HWT_ROLE_GLOBAL_CONTROL && !reg->uncore)
		return describe_global(reg, value);
	if (reg->role == HWT_ROLE_COUNT)
		return need(hwt_format("a count of %" PRIu64, value));
	return describe_fields(reg, value);
}
