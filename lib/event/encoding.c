// SPDX-License-Identifier: MIT
/* Finished encodings: comparing them, and spelling them for perf. */
#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>

#include "event/event.h"

/* What tells one event from another. Off-core twins differ only in the register that they use. */
static uint64_t essence(const struct hwt_encoding *encoding)
{
	const struct hwt_extra *extra =
		encoding->core_type ? hwt_extra_find(encoding->core_type, encoding->config) : NULL;

	return extra ? (encoding->config & ~0xffffULL) | extra->code : encoding->config;
}

bool hwt_encoding_same(const struct hwt_encoding *a, const struct hwt_encoding *b)
{
	return a->core_type == b->core_type && hwt_same(a->pmu, b->pmu) &&
	       (a->type == PERF_TYPE_HW_CACHE) == (b->type == PERF_TYPE_HW_CACHE) &&
	       a->config1 == b->config1 && a->config2 == b->config2 && essence(a) == essence(b);
}

char *hwt_encoding_spelling(const struct hwt_event *event, const struct hwt_encoding *encoding)
{
	const char *rings = event->rings == HWT_USER ? "u" : event->rings == HWT_KERNEL ? "k" : "";
	const char *colon = *rings ? ":" : "";
	bool hybrid = encoding->core_type && strncmp(encoding->pmu, "cpu_", 4) == 0;
	char *text = NULL;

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
