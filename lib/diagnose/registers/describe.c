// SPDX-License-Identifier: MIT
/* A register's value in words. */
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/check.h>

static const char *const fixed_events[] = {
	"instructions",		 "core cycles",		  "reference cycles", "top-down slots",
	"bad speculation slots", "front-end bound slots", "retiring slots",
};

uint64_t hwt_bits_on(const struct hwt_register *reg, uint64_t value, unsigned int kinds,
		     int counter)
{
	return value & hwt_register_bits(reg, kinds, counter);
}

uint64_t hwt_counters_with(const struct hwt_register *reg, uint64_t value, unsigned int kinds)
{
	uint64_t counters = 0;

	for (int counter = 0; counter < 64; counter++)
		if (hwt_bits_on(reg, value, kinds, counter))
			counters |= HWT_BIT(counter);
	return counters;
}

const char *hwt_bits_text(char text[HWT_COUNTERS_TEXT_MAX], uint64_t bits)
{
	char *list hwt_auto_free =
		hwt_cpuset_format(&(struct hwt_cpuset){ { bits } }); /* spelt as CPUs are */

	snprintf(text, HWT_COUNTERS_TEXT_MAX, "bit%s %s", bits & (bits - 1) ? "s" : "",
		 list ? list : "?");
	return text;
}

static char *listed_names(const struct hwt_subject *subject, uint64_t selector)
{
	return hwt_selector_names(subject->registers->machine, subject->core->type,
				  subject->catalog, selector);
}

/* A unit mask that no list has may still be a sum of listed ones. */
static char *summed_names(const struct hwt_subject *subject, uint64_t selector)
{
	uint64_t umask = selector & UINT64_C(0xff) << HWT_UMASK_LOW;
	char *sum = NULL;

	hwt_for_each_bit(bit, umask) {
		char *names hwt_auto_free =
			listed_names(subject, (selector & ~umask) | HWT_BIT(bit));

		if (!names) {
			free(sum);
			return NULL;
		}
		hwt_append_string(&sum, "%s%.*s", sum ? " + " : "", (int)strcspn(names, ","),
				  names);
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
		hwt_append_string(name,
				  encoding->config1 ? "%s or its like, as the filter says" : "%s",
				  entry->name);
	return 0;
}

static char *uncore_name(const struct hwt_subject *subject, uint64_t selector)
{
	struct uncore_search search = { hwt_registers_uncore(subject->core->table)->pmu, selector };

	hwt_events_each(subject->registers->machine, subject->catalog, offer_uncore_name, &search);
	if (!search.plain)
		return search.filtered;
	free(search.filtered);
	return search.plain;
}

static char *search_names(const struct hwt_subject *subject, uint64_t selector)
{
	if (subject->reg->uncore)
		return uncore_name(subject, selector);
	return listed_names(subject, selector) ?: summed_names(subject, selector);
}

struct found {
	uint64_t selector, core, uncore; /* the key */
	char names[];
};

static int compare_found(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct found));
}

/* A search goes through every event, and the same few selectors come up on each CPU and box. */
const char *hwt_event_names(const struct hwt_subject *subject, uint64_t selector)
{
	const struct hwt_register *reg = subject->reg;
	uint64_t event = hwt_bits_on(reg, selector, HWT_EVENT_FIELDS, -1) |
			 hwt_register_bits(reg, HWT_FIELD_ENABLE, -1);
	struct found key = { event, (uintptr_t)subject->core, reg->uncore }, *found;
	struct found **node = tfind(&key, subject->registers->names, compare_found);

	if (!node) {
		char *names hwt_auto_free = search_names(subject, event);

		found = calloc(1, sizeof(key) + (names ? strlen(names) : 0) + 1);
		if (found) {
			*found = key;
			stpcpy(found->names, names ? names : "");
			node = tsearch(found, subject->registers->names, compare_found);
		}
		if (!node)
			free(found);
	}
	return node && *(*node)->names ? (*node)->names : NULL;
}

static void append_event(char **text, const struct hwt_subject *subject, uint64_t selector)
{
	const struct hwt_register *reg = subject->reg;
	const char *names = hwt_event_names(subject, selector);
	uint64_t event = hwt_bits_on(reg, selector, HWT_FIELD_EVENT, -1);
	uint64_t umask = hwt_bits_on(reg, selector, HWT_FIELD_UMASK, -1);

	if (names)
		hwt_append_string(text, "%s", names);
	else
		hwt_append_string(text, "event 0x%02" PRIx64 " with umask 0x%02" PRIx64,
				  (event & 0xff) | event >> 32 << 8, umask >> HWT_UMASK_LOW & 0xff);
	if (!names && umask >> 32)
		hwt_append_string(text, " and 0x%" PRIx64 " above bit 31", umask >> 32);
}

char *hwt_describe_counting(const struct hwt_subject *subject, uint64_t value, int counter)
{
	static const char *const rings[] = { " in no ring", " in user mode", " in the kernel",
					     " in user mode and the kernel" };
	const struct hwt_register *reg = subject->reg;
	bool user = hwt_bits_on(reg, value, HWT_FIELD_USER, counter);
	bool kernel = hwt_bits_on(reg, value, HWT_FIELD_KERNEL, counter);
	char *text = NULL;

	if (reg->role == HWT_ROLE_SELECTOR)
		append_event(&text, subject, value);
	else if ((size_t)counter - HWT_FIXED(0) < HWT_ARRAY_SIZE(fixed_events))
		hwt_append_string(&text, "%s", fixed_events[counter - HWT_FIXED(0)]);
	hwt_append_string(&text, "%s", reg->uncore ? "" : rings[2 * kernel + user]);
	if (hwt_bits_on(reg, value, HWT_FIELD_ANYTHREAD, counter))
		hwt_append_string(&text, ", on both threads of the core");
	return text;
}

static char *describe_selector(const struct hwt_subject *subject, uint64_t value)
{
	const struct hwt_register *reg = subject->reg;
	char *counting hwt_auto_free = NULL;
	bool on = value & hwt_register_enable_bits(reg, -1);

	if (!value)
		return strdup("the counter is off");
	counting = hwt_describe_counting(subject, value, reg->counter);
	if (!counting)
		return NULL;
	return hwt_format("%s %s", on ? "counts" : "is off, but set to count", counting);
}

static char *describe_fixed(const struct hwt_subject *subject, uint64_t value)
{
	const struct hwt_register *reg = subject->reg;
	uint64_t shown = subject->core->type->fixed << HWT_FIXED(0);
	char *text = NULL;

	hwt_for_each_bit(counter,
			 shown | hwt_counters_with(reg, value & reg->valid, HWT_RING_FIELDS)) {
		char *counting hwt_auto_free = hwt_describe_counting(subject, value, counter);

		hwt_append_string(&text, "%s%s ", text ? "; " : "", hwt_counter_name(counter));
		if (hwt_bits_on(reg, value, HWT_RING_FIELDS, counter))
			hwt_append_string(&text, "counts %s", counting ? counting : "?");
		else
			hwt_append_string(&text, "(%s) is off",
					  fixed_events[(counter - HWT_FIXED(0)) %
						       HWT_ARRAY_SIZE(fixed_events)]);
	}
	return text ? text : strdup("the fixed counters are off");
}

static char *describe_global(const struct hwt_register *reg, uint64_t value)
{
	uint64_t counters = hwt_counters_with(reg, value & reg->valid, HWT_FIELD_ENABLE);

	return hwt_format("enables %s%s", hwt_list_counters(counters),
			  hwt_bits_on(reg, value & reg->valid, HWT_FIELD_METRICS, -1) ?
				  " and PERF_METRICS" :
				  "");
}

static char *describe_fields(const struct hwt_register *reg, uint64_t value)
{
	struct hwt_field field;
	char *text = NULL;

	for (size_t i = 0; hwt_register_field(reg, value, i, &field); i++) {
		if (field.value)
			hwt_append_string(&text, "%s%s", text ? " " : "", field.name);
		if (field.value && field.width > 1)
			hwt_append_string(&text, "=0x%" PRIx64, field.value);
	}
	return text ? text : strdup("no field is set");
}

char *hwt_describe_value(const struct hwt_subject *subject, uint64_t value)
{
	const struct hwt_register *reg = subject->reg;

	if (reg->role == HWT_ROLE_SELECTOR)
		return describe_selector(subject, value);
	if (reg->role == HWT_ROLE_FIXED_CONTROL)
		return describe_fixed(subject, value);
	if (reg->role == HWT_ROLE_GLOBAL_CONTROL && !reg->uncore)
		return describe_global(reg, value);
	if (reg->role == HWT_ROLE_COUNT)
		return hwt_format("a count of %" PRIu64, value);
	return describe_fields(reg, value);
}
