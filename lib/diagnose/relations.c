// SPDX-License-Identifier: MIT
/* Counts that contradict each other, such as more misses than references. */
#include <stdlib.h>

#include <hwtally/util.h>

#include "diagnose/zero.h"

/* Counters that are not in one group start, stop and are read a moment apart. */
#define SLACK 1000
#define SLACK_DIVISOR 50

/* An event, by its portable name or by its code on Intel's larger cores. */
struct identity {
	const char *portable;
	uint64_t code;
};

#define LARGE_CORES "sandybridge ivybridge haswell broadwell skylake icelake goldencove redwoodcove"

static const struct rule {
	struct identity first, second;
	bool is_part;
} rules[] = {
	{ { "llc-misses", 0x412e }, { "llc-references", 0x4f2e }, true },
	{ { "cache-misses" }, { "cache-references" }, true },
	{ { "branch-misses", 0xc5 }, { "branches", 0xc4 }, true },
	{ { "branches", 0xc4 }, { "instructions", 0xc0 }, true },
	{ { "LLC-load-misses" }, { "LLC-loads" }, true },
	{ { .code = 0x8d1 }, { .code = 0x81d0 }, true },  /* loads that miss the L1, and all */
	{ { .code = 0x2124 }, { .code = 0xe124 }, true }, /* reads that miss the L2, and all */
	{ { "topdown-retiring" }, { "slots", 0x400 }, true },
	{ { "cycles", 0x3c }, { "instructions", 0xc0 } },
	{ { "slots", 0x400 }, { "instructions", 0xc0 } },
	{ { .code = 0x2c2 }, { "instructions", 0xc0 } }, /* retired slots */
};

static bool is(const struct hwt_event *event, const struct identity *identity)
{
	const struct hwt_encoding *encoding = event->encodings[0];

	if (identity->portable && hwt_same(event->portable, identity->portable))
		return true;
	return identity->code && encoding->selector && encoding->config == identity->code &&
	       hwt_word_in(encoding->core_type->design, LARGE_CORES);
}

/* Only events of the same rings and core types saw the same work. */
static bool are_comparable(const struct hwt_event *a, const struct hwt_event *b)
{
	return a->encoding_count && a->encoding_count == b->encoding_count &&
	       a->encodings[0]->core_type &&
	       a->encodings[0]->core_type == b->encodings[0]->core_type && a->rings == b->rings &&
	       a->rings_given == b->rings_given;
}

static int add(struct hwt_relations *relations, const struct rule *rule,
	       const struct hwt_events *events, size_t first, size_t second)
{
	struct hwt_relation relation = { first, second, rule->is_part };

	relation.message = hwt_format(rule->is_part ? "%s is above %s, of which it is a part" :
						      "%s is 0 although %s is not",
				      events->items[first]->name, events->items[second]->name);
	if (relation.message && !hwt_append(relations->items, relations->count, relation))
		return 0;
	free(relation.message);
	return hwt_no_memory();
}

/* Arm's branch-misses includes branches that never retired. */
static bool applies(const struct rule *rule, struct hwt_machine *machine)
{
	return !hwt_same(rule->first.portable, "branch-misses") ||
	       hwt_machine_processor(machine)->kind != HWT_VENDOR_ARM;
}

int hwt_relations_find(struct hwt_relations *relations, struct hwt_machine *machine,
		       const struct hwt_events *events)
{
	struct hwt_event *const *items = events->items;
	int err = 0;

	for (const struct rule *rule = rules; rule < rules + HWT_ARRAY_SIZE(rules); rule++) {
		for (size_t i = 0; i < events->count; i++) {
			if (!are_comparable(items[i], items[i]) || !is(items[i], &rule->first) ||
			    !applies(rule, machine))
				continue;
			for (size_t j = 0; !err && j < events->count; j++)
				if (are_comparable(items[i], items[j]) &&
				    is(items[j], &rule->second))
					err = add(relations, rule, events, i, j);
		}
	}
	return err;
}

void hwt_relations_clear(struct hwt_relations *relations)
{
	for (size_t i = 0; i < relations->count; i++)
		free(relations->items[i].message);
	free(relations->items);
}

static bool is_broken(const struct hwt_relation *relation, uint64_t first, uint64_t second)
{
	if (!relation->is_part)
		return !first && second > SLACK;
	return first > second && first - second > SLACK + second / SLACK_DIVISOR;
}

static void distrust(struct hwt_value *value)
{
	value->status = HWT_SUSPECT;
	value->cause = "impossible-count";
}

void hwt_relations_check(const struct hwt_relations *relations, struct hwt_value *values,
			 struct hwt_findings *findings)
{
	hwt_for_each_struct(relation, relations->items, relations->count) {
		struct hwt_value *first = &values[relation->first];
		struct hwt_value *second = &values[relation->second];

		if (first->status > HWT_SCALED || second->status > HWT_SCALED ||
		    !is_broken(relation, first->value, second->value))
			continue;
		hwt_findings_add(findings, HWT_ERROR, "impossible-count",
				 first->status == HWT_SCALED || second->status == HWT_SCALED ?
					 "put the two events in one {group}" :
					 "`hwtally validate` tries the events on known workloads",
				 "%s", relation->message);
		distrust(first);
		/* Of a part and its whole, either may be the wrong one. */
		if (relation->is_part)
			distrust(second);
	}
}
