// SPDX-License-Identifier: MIT
/* From a definition to an encoding. */
#include <stdio.h>
#include <string.h>

#include <hwtally/pmu.h>

#include "event/event.h"
#include "os/perf.h"

int hwt_draft_unsupported(const struct hwt_draft *draft, const char *fix, const char *why)
{
	struct hwt_machine *machine = draft->unit.machine;

	if (draft->unit.core_type && !hwt_machine_can_count(machine))
		return hwt_fail(-EOPNOTSUPP, hwt_no_pmu_cause(machine),
				"`hwtally doctor` says how to get them",
				"%s cannot be counted: this machine offers no hardware events",
				draft->name);
	return hwt_fail(-EOPNOTSUPP, "unsupported-event",
			fix ? fix : "`hwtally list` shows the events that it has",
			"%s cannot be counted on this machine: %s", draft->name, why);
}

static uint32_t perf_type(const struct hwt_unit *unit)
{
	if (unit->pmu)
		return unit->pmu->type;
	if (unit->kind != HWT_PMU_SOFTWARE)
		return unit->core_type ? PERF_TYPE_RAW : UINT32_MAX;
	if (strcmp(unit->name, HWT_TOOL_PMU) == 0)
		return UINT32_MAX;
	return strcmp(unit->name, "software") == 0 ? PERF_TYPE_SOFTWARE : PERF_TYPE_TRACEPOINT;
}

/* With several core types, the upper half of a generic event's config says which is meant. */
static int finish_generic(struct hwt_draft *draft)
{
	draft->encoding.type = PERF_TYPE_HW_CACHE;
	draft->encoding.counters = draft->unit.core_type->general;
	if (draft->unit.pmu && hwt_machine_core_type(draft->unit.machine, 1))
		draft->encoding.config |= (uint64_t)draft->unit.pmu->type << PERF_PMU_TYPE_SHIFT;
	return 0;
}

static int apply_terms(struct hwt_draft *draft, const struct hwt_definition *definition,
		       const char *terms)
{
	int err = hwt_draft_apply(draft, definition->terms);

	/* A term of the event's own that does not fit is not the user's mistake. */
	if (err == -ENOENT || err == -ERANGE)
		return hwt_draft_unsupported(draft, NULL, hwt_last_finding()->message);
	if (err || !terms || !*terms)
		return err;
	if (definition->generic)
		return hwt_fail(-EINVAL, "bad-input", NULL, "%s takes no terms", definition->name);
	return hwt_draft_apply(draft, terms);
}

static void add_findings(const struct hwt_draft *draft, const struct hwt_definition *definition)
{
	if (!draft->findings)
		return;
	if (*draft->awaited)
		hwt_findings_add(draft->findings, HWT_WARNING, "empty-filter",
				 "add each after the event's name, as in PMU/EVENT,TERM=VALUE/",
				 "%s needs values for these terms, and takes them as 0: %s",
				 draft->name, draft->awaited);
	if (definition->caveat)
		hwt_findings_add(draft->findings, HWT_NOTE, "caveat", NULL, "%s %s",
				 definition->name, definition->caveat);
	if (definition->errata && *definition->errata)
		hwt_findings_add(draft->findings, HWT_NOTE, "erratum",
				 "see the vendor's specification update for this processor",
				 "%s has errata: %s", definition->name, definition->errata);
}

int hwt_draft_encode(struct hwt_draft *draft, struct hwt_machine *machine,
		     const struct hwt_definition *definition, const char *terms)
{
	struct hwt_unit *unit = &draft->unit;
	int err;

	if (definition->core_type)
		hwt_unit_of_core(unit, machine, definition->core_type);
	else if (!hwt_unit_find(unit, machine, definition->pmu))
		return hwt_fail(-EOPNOTSUPP, "unsupported-event",
				"`hwtally info` shows the PMUs that it has",
				"%s cannot be counted on this machine: it has no PMU named %s",
				draft->name, definition->pmu);
	if (!definition->terms)
		return hwt_draft_unsupported(draft, NULL,
					     unit->core_type ?
						     "its processor has no such event" :
						     "the kernel lists no such event for that PMU");

	draft->scale = 1;
	draft->portable = definition->portable;
	draft->filtered = definition->filtered;
	snprintf(draft->count_unit, sizeof(draft->count_unit), "%s",
		 definition->unit ? definition->unit : "");
	draft->encoding = (struct hwt_encoding){
		.pmu = unit->name,
		.kind = unit->kind,
		.core_type = unit->core_type,
		.box = unit->box,
		.type = perf_type(unit),
		.counters = definition->counters,
		.alone = definition->alone,
	};
	err = apply_terms(draft, definition, terms);
	if (!err && unit->core_type)
		err = definition->generic ? finish_generic(draft) : hwt_core_finish(draft);
	else if (!err && unit->uncore)
		err = hwt_uncore_finish(draft);
	if (!err)
		add_findings(draft, definition);
	return err;
}
