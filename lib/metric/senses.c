// SPDX-License-Identifier: MIT
/* Events that look alike and count different things: senses of "LLC miss", rings, threads. */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include <hwtally/util.h>

#include "event/event.h"
#include "metric/metrics.h"

/* A sense lists patterns for names, and for codes as PMU/EVENT/UMASK in hex. */
static bool has_sense(const struct hwt_input *input, const char *patterns)
{
	const struct hwt_encoding *encoding = hwt_input_encoding(input);
	char pattern[HWT_WORD_MAX], code[HWT_WORD_MAX] = "";

	if (encoding)
		snprintf(code, sizeof(code), "%s/%02x/%02x",
			 encoding->kind == HWT_PMU_CORE ? "cpu" : encoding->pmu,
			 (unsigned int)(encoding->config & 0xff),
			 (unsigned int)(encoding->config >> 8 & 0xff));
	while (hwt_next_word(&patterns, pattern))
		if (fnmatch(pattern, strchr(pattern, '/') ? code : input->name, FNM_CASEFOLD) == 0)
			return true;
	return false;
}

/* The name of the group whose sense this event has, or NULL. */
static const char *sense_of(const struct hwt_metrics *metrics, const struct hwt_input *input)
{
	const struct hwt_recipes *recipes = &metrics->sources[HWT_FROM_LIBRARY];

	hwt_for_each(entry, recipes->entries, recipes->count)
		if (entry->kind == HWT_ENTRY_SENSE &&
		    hwt_scope_has(entry->scope, &metrics->model) && has_sense(input, entry->value))
			return entry->name;
	return NULL;
}

static const char *meaning_of(const struct hwt_metrics *metrics, const char *sense)
{
	return hwt_recipes_value(&metrics->sources[HWT_FROM_LIBRARY], HWT_ENTRY_MEANING, sense,
				 NULL);
}

/* Each of these says what an event counts in one respect, or gives NULL if that does not apply. */
static const char *sense_trait(const struct hwt_metrics *metrics, const struct hwt_input *input)
{
	const char *sense = sense_of(metrics, input);

	return sense ? meaning_of(metrics, sense) : NULL;
}

static const char *ring_trait(const struct hwt_metrics *metrics, const struct hwt_input *input)
{
	const struct hwt_encoding *encoding = hwt_input_encoding(input);
	unsigned int rings = input->parsed ? input->parsed->items[0]->rings : 0;

	if (!rings || (encoding && encoding->kind != HWT_PMU_CORE))
		return NULL;
	if (rings == HWT_USER)
		return "user mode";
	return rings == HWT_KERNEL ? "the kernel" : "user mode and the kernel";
}

static const char *thread_trait(const struct hwt_metrics *metrics, const struct hwt_input *input)
{
	const struct hwt_encoding *encoding = hwt_input_encoding(input);

	if (!encoding || encoding->kind != HWT_PMU_CORE ||
	    metrics->model.vendor != HWT_VENDOR_INTEL)
		return NULL;
	return (encoding->selector | encoding->config) & HWT_SELECT_ANYTHREAD ?
		       "both threads of a core (AnyThread)" :
		       "one thread";
}

static const struct mixture {
	const char *(*trait)(const struct hwt_metrics *metrics, const struct hwt_input *input);
	const char *cause;
	const char *fix;
} mixtures[] = {
	{ sense_trait, "mixed-senses",
	  "take the misses and their total from the same group: -M llc, llc-loads or llc-uncore" },
	{ ring_trait, "mixed-rings",
	  "give all of its events the same :u or :k, unless you want the share of one mode" },
	{ thread_trait, "mixed-threads", "set AnyThread on all of its events, or on none" },
};

static int check_mixture(const struct hwt_metrics *metrics, struct hwt_expression *expression,
			 const struct mixture *mixture)
{
	const char *first = NULL, *first_trait = NULL;

	hwt_for_each(input, expression->inputs.items, expression->inputs.count) {
		const char *trait = mixture->trait(metrics, input);

		if (trait && !first) {
			first = input->name;
			first_trait = trait;
		}
		if (trait && !hwt_same(trait, first_trait))
			return hwt_add_finding(
				&expression->caveats, HWT_WARNING, mixture->cause, mixture->fix,
				"%s mixes unlike events: %s counts %s, and %s counts %s",
				expression->name, first, first_trait, input->name, trait);
	}
	return 0;
}

int hwt_expression_check_mixing(const struct hwt_metrics *metrics,
				struct hwt_expression *expression)
{
	int err = 0;

	for (size_t i = 0; !err && i < HWT_ARRAY_SIZE(mixtures); i++)
		err = check_mixture(metrics, expression, &mixtures[i]);
	return err;
}

int hwt_metrics_compare_senses(struct hwt_metrics *metrics)
{
	char *senses hwt_auto_free = NULL, *text hwt_auto_free = NULL;
	size_t count = 0;
	int err = 0;

	for (size_t i = 0; !err && i < metrics->selected.count; i++) {
		const struct hwt_inputs *inputs = &metrics->selected.items[i]->inputs;
		const char *sense = inputs->count ? sense_of(metrics, inputs->items[0]) : NULL;

		if (!sense || (senses && hwt_word_in(sense, senses)))
			continue;
		err = hwt_append_string(&senses, " %s", sense) ?:
			      hwt_append_string(&text, "%s %s counts %s", count++ ? ";" : "", sense,
						meaning_of(metrics, sense));
	}
	if (err || count < 2)
		return err;
	return hwt_add_finding(&metrics->findings, HWT_NOTE, "llc-senses", NULL,
			       "these LLC metrics differ because they count different things:%s",
			       text);
}
