// SPDX-License-Identifier: MIT
/* Counts for Prometheus, named by its rules: base units, and _total for what only grows. */
#include <inttypes.h>
#include <string.h>

#include <hwtally/identity.h>
#include <hwtally/util.h>

#include "output/openmetrics.h"

enum family {
	EVENTS,
	CLOCK,
	ENERGY,
	BYTES,
	ENABLED,
	RUNNING,
	MISSING,
	SUSPECT,
	FAMILIES
};

static const struct {
	const char *name;
	const char *help;
} families[FAMILIES] = {
	{ "hwtally_events_total",
	  "Events counted; multiplexed ones are scaled to the whole time." },
	{ "hwtally_clock_seconds_total", "Time counted by clock events." },
	{ "hwtally_energy_joules_total", "Energy counted by energy events." },
	{ "hwtally_transferred_bytes_total", "Data counted by bandwidth events." },
	{ "hwtally_event_enabled_seconds_total", "Time for which the event was wanted." },
	{ "hwtally_event_running_seconds_total", "Time for which the event had a counter." },
	{ "hwtally_event_missing", "1, with the cause, for an event that has no value." },
	{ "hwtally_event_suspect", "1, with the cause, for an event whose value may be wrong." },
};

/* The last row takes every other unit. */
static const struct unit {
	const char *name;
	enum family family;
	double factor;
} units[] = {
	{ "ns", CLOCK, 1e-9 }, { "Joules", ENERGY, 1 }, { "MiB", BYTES, 1 << 20 },
	{ "bytes", BYTES, 1 }, { NULL, EVENTS, 1 },
};

static const struct unit *unit_of(const struct hwt_count *count)
{
	const struct unit *unit = units;

	while (unit->name && !(count->unit && strcasecmp(unit->name, count->unit) == 0))
		unit++;
	return unit;
}

static void put_label(FILE *out, char before, const char *name, const char *value)
{
	char *text hwt_auto_free = printable(value);

	fprintf(out, "%c%s=\"", before, name);
	for (const char *at = text; *at; at++) {
		if (*at == '"' || *at == '\\')
			putc('\\', out);
		putc(*at, out);
	}
	putc('"', out);
}

static void put_series(FILE *out, enum family family, const struct hwt_count *count,
		       const char *cgroup)
{
	const char *const names[] = { "socket", "core", "cpu", hwt_box_name(&count->place) };
	const struct hwt_place *place = &count->place;
	const int numbers[] = { place->socket, place->core, place->cpu, place->box };

	fputs(families[family].name, out);
	put_label(out, '{', "event", count->event);
	if (cgroup)
		put_label(out, ',', "cgroup", cgroup);
	for (size_t i = 0; i < HWT_ARRAY_SIZE(names); i++)
		if (numbers[i] >= 0)
			fprintf(out, ",%s=\"%d\"", names[i], numbers[i]);
	if (family >= MISSING)
		put_label(out, ',', "cause", count->cause ? count->cause : "unknown");
	else if (family < ENABLED)
		put_label(out, ',', "rings", hwt_rings_name(count->rings));
	fputs("} ", out);
}

static bool belongs(const struct hwt_count *count, enum family family)
{
	if (family >= MISSING)
		return count->status == (family == MISSING ? HWT_MISSING : HWT_SUSPECT);
	if (family >= ENABLED)
		return count->status != HWT_MISSING || count->enabled_ns;
	return count->status != HWT_MISSING && unit_of(count)->family == family;
}

static void put_value(FILE *out, enum family family, const struct hwt_count *count)
{
	double factor = count->scale * unit_of(count)->factor;
	uint64_t ns = family == ENABLED ? count->enabled_ns : count->running_ns;

	if (family >= MISSING)
		fputs("1\n", out);
	else if (family >= ENABLED)
		fprintf(out, "%" PRIu64 ".%09" PRIu64 "\n", ns / HWT_NS_PER_SECOND,
			ns % HWT_NS_PER_SECOND);
	else if (factor == 1)
		fprintf(out, "%" PRIu64 "\n", count->value);
	else
		fprintf(out, "%.15g\n", (double)count->value * factor);
}

static void put_family(FILE *out, enum family family, const struct exposed *sets, size_t count)
{
	const char *name = families[family].name;
	bool introduced = false;

	for (const struct exposed *set = sets; set < sets + count; set++) {
		for (size_t i = 0; i < set->totals.count_count; i++) {
			if (!belongs(set->totals.counts[i], family))
				continue;
			if (!introduced)
				fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name,
					families[family].help, name,
					family >= MISSING ? "gauge" : "counter");
			introduced = true;
			put_series(out, family, set->totals.counts[i], set->cgroup);
			put_value(out, family, set->totals.counts[i]);
		}
	}
}

void output_openmetrics(FILE *out, const char *backend, const struct exposed *sets, size_t count)
{
	fprintf(out,
		"# HELP hwtally_build_info The exporter's version and backend.\n"
		"# TYPE hwtally_build_info gauge\n"
		"hwtally_build_info{version=\"" HWTALLY_VERSION "\",backend=\"%s\"} 1\n",
		backend);
	for (enum family family = EVENTS; family < FAMILIES; family++)
		put_family(out, family, sets, count);
}
