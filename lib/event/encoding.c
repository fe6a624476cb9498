// SPDX-License-Identifier: MIT
/* Finished encodings: comparing them, the ids that they give to events, and perf's spelling. */
#include <inttypes.h>
#include <string.h>

#include "event/event.h"
#include "os/perf.h"

/* What tells one event from another. Off-core twins differ only in the register that they use. */
static uint64_t canonical_config(const struct hwt_encoding *encoding)
{
	const struct hwt_extra *extra =
		encoding->core_type ? hwt_extra_find(encoding->core_type, encoding->config) : NULL;

	return extra ? (encoding->config & ~0xffffULL) | extra->code : encoding->config;
}

bool hwt_encoding_same(const struct hwt_encoding *a, const struct hwt_encoding *b)
{
	return a->core_type == b->core_type && hwt_same(a->pmu, b->pmu) &&
	       (a->type == PERF_TYPE_HW_CACHE) == (b->type == PERF_TYPE_HW_CACHE) &&
	       a->config1 == b->config1 && a->config2 == b->config2 &&
	       canonical_config(a) == canonical_config(b);
}

static int write_id(char **id, const struct hwt_encoding *encoding)
{
	/* The upper half of a generic event's config is a PMU's number, which varies by boot. */
	bool generic = encoding->type == PERF_TYPE_HW_CACHE;
	uint64_t config = generic ? (uint32_t)encoding->config : canonical_config(encoding);
	int err = hwt_append_string(id, "%s%s", *id ? "+" : "", encoding->pmu);

	if (!err && encoding->box >= 0)
		err = hwt_append_string(id, "_%d", encoding->box);
	err = err ?: hwt_append_string(id, "/%s0x%" PRIx64, generic ? "cache=" : "", config);
	if (!err && (encoding->config1 || encoding->config2))
		err = hwt_append_string(id, ",0x%" PRIx64 ",0x%" PRIx64, encoding->config1,
					encoding->config2);
	return err;
}

int hwt_events_identify_last(struct hwt_events *events)
{
	const struct hwt_event *event = events->items[events->count - 1];
	char **id = &hwt_owned(event)->id, name[HWT_TERMS_MAX];
	size_t occurrence = 1;
	int err = 0;

	/* A tracepoint's number varies by boot too, so like a missing event it goes by its name. */
	if (event->missing || event->encodings[0]->type == PERF_TYPE_TRACEPOINT)
		err = hwt_set_string(
			id, hwt_lower_case(name, sizeof(name), event->portable ?: event->name));
	else
		for (size_t i = 0; !err && i < event->encoding_count; i++)
			err = write_id(id, event->encodings[i]);
	/* PMU/NAME/ may have a unit that the same code, given as terms, lacks. */
	if (!err && event->scale != 1)
		err = hwt_append_string(id, ",%s", *event->unit ? event->unit : "scaled");
	err = err   ?:
		      hwt_append_string(id, ":%s%s", event->rings & HWT_USER ? "u" : "",
					event->rings & HWT_KERNEL ? "k" : "");
	if (!err && (event->host_only || event->guest_only))
		err = hwt_append_string(id, event->host_only ? "H" : "G");
	for (size_t i = 0; !err && i + 1 < events->count; i++)
		occurrence += hwt_id_same_event(hwt_event_id(events->items[i]), *id);
	return err || occurrence == 1 ? err : hwt_append_string(id, "#%zu", occurrence);
}

const char *hwt_event_id(const struct hwt_event *event)
{
	return hwt_owned(event)->id;
}

bool hwt_id_same_event(const char *a, const char *b)
{
	while (*a && *a == *b) {
		a++;
		b++;
	}
	return (!*a || *a == '#') && (!*b || *b == '#');
}

/* Returns whether there are any. */
static bool spell_modifiers(const struct hwt_event *event, char text[static 8])
{
	return snprintf(text, 8, "%s%s%s%s%s", event->rings == HWT_USER ? "u" : "",
			event->rings == HWT_KERNEL ? "k" : "", event->host_only ? "H" : "",
			event->guest_only ? "G" : "", event->pinned ? "D" : "");
}

char *hwt_encoding_spelling(const struct hwt_event *event, const struct hwt_encoding *encoding)
{
	bool hybrid = encoding->core_type && strncmp(encoding->pmu, "cpu_", 4) == 0;
	char *text = NULL, rings[8];
	const char *colon = spell_modifiers(event, rings) ? ":" : "";

	if (event->portable &&
	    (encoding->kind == HWT_PMU_SOFTWARE || encoding->type == PERF_TYPE_HW_CACHE))
		return hybrid ? hwt_format("%s/%s/%s", encoding->pmu, event->portable, rings) :
				hwt_format("%s%s%s", event->portable, colon, rings);
	if (strcmp(encoding->pmu, "cpu") == 0 && !encoding->config1 && !encoding->config2)
		return hwt_format("r%" PRIx64 "%s%s", encoding->config, colon, rings);
	hwt_append_string(&text, "%s", encoding->pmu);
	if (encoding->box >= 0)
		hwt_append_string(&text, "_%d", encoding->box);
	hwt_append_string(&text, "/config=%#" PRIx64, encoding->config);
	if (encoding->config1)
		hwt_append_string(&text, ",config1=%#" PRIx64, encoding->config1);
	if (encoding->config2)
		hwt_append_string(&text, ",config2=%#" PRIx64, encoding->config2);
	hwt_append_string(&text, "/%s", rings);
	return text;
}
