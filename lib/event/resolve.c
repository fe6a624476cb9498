// SPDX-License-Identifier: MIT
/* One event, in any of its spellings, to its encodings. */
#include <stdio.h>
#include <string.h>

#include "event/catalog.h"
#include "event/event.h"

/* PMUs that some machines have, so their names are not taken for typing errors. */
static const char *const usual_pmus[] = { "cpu_", "uncore_", "amd_", "cstate_",
					  "arm",  "power",   "msr" };

struct resolution {
	struct hwt_owned_event *owned;
	const char *pmu; /* the only one wanted, or NULL */
	const char *terms;
};

static int keep(struct hwt_owned_event *owned, const struct hwt_draft *draft)
{
	struct hwt_event *event = &owned->event;

	memcpy(owned->unit, draft->count_unit, sizeof(owned->unit));
	event->scale = draft->scale;
	if (draft->rings) {
		event->rings = draft->rings;
		event->rings_given = true;
	}
	return hwt_event_add_encoding(event, &draft->encoding);
}

/* "cpu" stands for every core type, and a name with a box number for its kind of box. */
static bool is_of_pmu(const struct hwt_definition *definition, const char *wanted)
{
	const char *pmu = definition->core_type ? definition->core_type->pmu : definition->pmu;

	if (strcasecmp(wanted, "cpu") == 0)
		return definition->core_type;
	if (definition->core_type)
		return strcasecmp(wanted, pmu) == 0;
	return strncasecmp(wanted, pmu, strlen(pmu)) == 0;
}

static bool is_wanted(const struct resolution *resolution, const struct hwt_definition *definition)
{
	const struct hwt_event *event = &resolution->owned->event;

	if (resolution->pmu && !is_of_pmu(definition, resolution->pmu))
		return false;
	/* Only different core types add up to one event. Otherwise the first definition wins. */
	for (size_t i = 0; i < event->encoding_count; i++)
		if (!definition->core_type || !event->encodings[i]->core_type ||
		    event->encodings[i]->core_type == definition->core_type)
			return false;
	return true;
}

static int add_definition(struct hwt_search *search, const struct hwt_definition *found)
{
	struct resolution *resolution = search->context;
	struct hwt_owned_event *owned = resolution->owned;
	struct hwt_definition definition = *found;
	struct hwt_draft draft = {
		.name = owned->name,
		.rings = owned->event.rings_given ? owned->event.rings : 0,
		.findings = &owned->findings,
	};
	int err;

	if (!is_wanted(resolution, found))
		return 0;
	if (found->portable && !*resolution->terms &&
	    hwt_set_string(&owned->portable, found->portable) < 0)
		return hwt_no_memory();
	if (resolution->pmu && !found->core_type)
		definition.pmu = resolution->pmu; /* it may name one box */
	err = hwt_draft_encode(&draft, search->machine, &definition, resolution->terms);
	if (err == -EOPNOTSUPP)
		return hwt_add_error(&owned->missing, HWT_ERROR);
	if (err)
		hwt_prefix_error("%s", owned->name);
	else if (owned->event.by_code &&
		 (*found->terms || strcasestr(resolution->terms, "config=")))
		hwt_note_flat_code(&draft);
	return err ? err : keep(owned, &draft);
}

/* The event is nothing but terms, for one PMU or for every core type. */
static int add_terms(struct hwt_search *search, const char *terms)
{
	const struct resolution *resolution = search->context;
	struct hwt_definition definition = { .terms = terms, .pmu = resolution->pmu };
	struct hwt_owned_event *owned = resolution->owned;
	int err = 0;

	owned->event.by_code = true;
	for (size_t i = 0;
	     !err && (definition.core_type = hwt_machine_core_type(search->machine, i)); i++)
		err = add_definition(search, &definition);
	if (err || owned->event.encoding_count || owned->missing.count)
		return err;
	return add_definition(search, &definition);
}

/* "r412e", "r0x412e" or "0x43412e". */
static bool parse_raw(const char *name, uint64_t *code)
{
	if (*name == 'r' || *name == 'R')
		return hwt_parse_u64(name + 1, 16, code) == 0;
	return strncasecmp(name, "0x", 2) == 0 && hwt_parse_u64(name, 16, code) == 0;
}

struct guess {
	struct hwt_nearest nearest;
	char stem[HWT_EVENT_NAME_MAX]; /* the name up to its last colon */
	bool stem_known;
};

static int offer_nearest(struct hwt_search *search, const struct hwt_definition *definition)
{
	struct guess *guess = search->context;

	hwt_nearest_offer(&guess->nearest, definition->name);
	guess->stem_known |= hwt_name_compare(guess->stem, definition->name) == 0;
	return 0;
}

static int unknown_name(struct hwt_search *search, const char *name)
{
	struct guess guess = { .nearest.wanted = name };
	const char *fix = "`hwtally list` shows the events of this machine";
	const char *colon = strrchr(name, ':');

	snprintf(guess.stem, sizeof(guess.stem), "%.*s", colon ? (int)(colon - name) : 0, name);
	search->name = NULL;
	search->visit = offer_nearest;
	search->context = &guess;
	hwt_search_run(search);
	search->context = NULL;
	if (colon && (guess.stem_known || parse_raw(guess.stem, &(uint64_t){ 0 })))
		return hwt_fail(-EINVAL, "bad-input", HWT_MODIFIERS_FIX,
				"%s: unknown modifier '%s'", name, colon + 1);
	if (colon && !guess.nearest.count && !strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ."))
		return hwt_unknown_tracepoint(search->machine, name);
	if (strpbrk(name, "._") && !hwt_catalog_has_events(search->machine, search->catalog) &&
	    !hwt_libpfm_knows(search->machine))
		fix = "libpfm4 is not installed or does not know this processor: get "
		      "intel/perfmon or Linux's pmu-events, and run `hwtally catalog add DIR`";
	hwt_set_error("unknown-event", fix, "unknown event '%s'", name);
	hwt_nearest_suggest(&guess.nearest);
	return -ENOENT;
}

static int add_name(struct hwt_search *search, const char *name)
{
	const struct resolution *resolution = search->context;
	const struct hwt_owned_event *owned = resolution->owned;
	char terms[32], respelt[HWT_EVENT_NAME_MAX];
	uint64_t code;
	int err;

	if (parse_raw(name, &code)) {
		snprintf(terms, sizeof(terms), "config=%#llx", (unsigned long long)code);
		return add_terms(search, terms);
	}
	search->name = name;
	err = hwt_search_run(search);
	if (!err && !search->found && (err = hwt_likwid_event(search, name, respelt)) > 0) {
		search->name = respelt;
		err = hwt_search_run(search);
		search->name = name;
	}
	if (err || owned->event.encoding_count || owned->missing.count)
		return err;
	if (search->found)
		return hwt_fail(-ENOENT, "unknown-event", "name it without the PMU",
				"%s is not an event of %s", name, resolution->pmu);
	return unknown_name(search, name);
}

static bool is_usual_pmu(const char *name)
{
	for (size_t i = 0; i < HWT_ARRAY_SIZE(usual_pmus); i++)
		if (strncmp(name, usual_pmus[i], strlen(usual_pmus[i])) == 0)
			return !strpbrk(name, ".:");
	return false;
}

/* Cuts an event's name off the front of the terms, as in "cpu_core/instructions,cmask=1/". */
static const char *take_name(const struct hwt_unit *unit, struct hwt_spec *spec,
			     struct resolution *resolution)
{
	size_t length = strcspn(spec->terms, ",=");
	char after = spec->terms[length];

	if (after == '=' || !length)
		return NULL;
	spec->terms[length] = '\0';
	if (hwt_unit_has_term(unit, spec->terms) ||
	    (!unit->core_type && hwt_unit_lists(unit, spec->terms))) {
		spec->terms[length] = after;
		return NULL;
	}
	resolution->terms = spec->terms + length + (after != '\0');
	return spec->terms;
}

static int add_slashed(struct hwt_search *search, struct hwt_spec *spec)
{
	struct resolution *resolution = search->context;
	struct hwt_unit unit;
	const char *name;

	if (strcasecmp(spec->name, "cpu") == 0) {
		hwt_unit_of_core(&unit, search->machine, hwt_machine_core_type(search->machine, 0));
	} else if (!hwt_unit_find(&unit, search->machine, spec->name)) {
		if (!is_usual_pmu(spec->name))
			return add_name(search, spec->name);
		return add_definition(search, &(struct hwt_definition){ .pmu = spec->name });
	}
	if (!*spec->terms)
		return hwt_fail(-EINVAL, "bad-input", "write it as PMU/event=0x2e,umask=0x41/",
				"%s names no event", resolution->owned->name);
	resolution->pmu = spec->name;
	name = take_name(&unit, spec, resolution);
	/* Which names sysfs lists depends on the machine, so one that it lacks is no mistake. */
	if (name && !unit.core_type && unit.kind != HWT_PMU_SOFTWARE && !strpbrk(name, ".:") &&
	    strncasecmp(name, "unc_", 4) != 0 && !parse_raw(name, &(uint64_t){ 0 }))
		return add_definition(search, &(struct hwt_definition){ .pmu = spec->name });
	return name ? add_name(search, name) : add_terms(search, "");
}

bool hwt_event_is_partial(struct hwt_machine *machine, const struct hwt_event *event)
{
	return event->encoding_count && event->encodings[0]->core_type &&
	       hwt_machine_core_type(machine, event->encoding_count);
}

static void note_partial(struct hwt_machine *machine, const struct resolution *resolution)
{
	const struct hwt_event *event = &resolution->owned->event;
	const struct hwt_core_type *type = event->encodings[0]->core_type;

	if (!resolution->pmu && hwt_event_is_partial(machine, event))
		hwt_findings_add(&resolution->owned->findings, HWT_WARNING, "wrong-core-type",
				 "keep the work on the cores that have it, with --pin",
				 "%s is not counted on every type of core; the %s cores have it",
				 resolution->owned->name, type->name);
}

int hwt_resolve(struct hwt_search *search, struct hwt_spec *spec, struct hwt_owned_event *owned)
{
	struct resolution resolution = { owned, NULL, spec->terms };
	int err;

	if (hwt_is_breakpoint(spec->name))
		return hwt_resolve_breakpoint(spec->name, owned);
	search->visit = add_definition;
	search->context = &resolution;
	err = spec->slashes ? add_slashed(search, spec) : add_name(search, spec->name);
	search->context = NULL;
	search->name = NULL;
	if (!err && owned->event.encoding_count)
		note_partial(search->machine, &resolution);
	return err;
}
