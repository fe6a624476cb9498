// SPDX-License-Identifier: MIT
/* PMUs by the names that users give them, with or without a box number. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/pmu.h>

#include "event/event.h"

size_t hwt_pmu_stem(const struct hwt_pmu *pmu)
{
	return pmu->kind == HWT_PMU_UNCORE ? hwt_unit_name_length(pmu->name) : strlen(pmu->name);
}

static int box_number(const char *name, size_t stem)
{
	return name[stem] ? (int)HWT_MIN(strtoul(name + stem + 1, NULL, 10), INT16_MAX) : -1;
}

static const struct hwt_pmu *find_box(struct hwt_machine *machine, const char *name, int box,
				      size_t index)
{
	hwt_for_each_of(pmu, hwt_machine_pmu, machine) {
		size_t stem = hwt_pmu_stem(pmu);

		if (stem != strlen(name) || strncasecmp(pmu->name, name, stem) != 0)
			continue;
		if ((box < 0 || box == box_number(pmu->name, stem)) && index-- == 0)
			return pmu;
	}
	return NULL;
}

const struct hwt_pmu *hwt_encoding_pmu(struct hwt_machine *machine,
				       const struct hwt_encoding *encoding, size_t index)
{
	return find_box(machine, encoding->pmu, encoding->box, index);
}

void hwt_unit_of_core(struct hwt_unit *unit, struct hwt_machine *machine,
		      const struct hwt_core_type *type)
{
	*unit = (struct hwt_unit){
		.machine = machine,
		.kind = HWT_PMU_CORE,
		.core_type = type,
		.box = -1,
		.pmu = hwt_machine_find_pmu(machine, type->pmu),
		.formats = hwt_core_formats(machine, type),
	};
	snprintf(unit->name, sizeof(unit->name), "%s", type->pmu);
}

bool hwt_unit_find(struct hwt_unit *unit, struct hwt_machine *machine, const char *name)
{
	size_t stem = hwt_unit_name_length(name);

	/* Counting software events needs nothing discovered, which keeps their start quick. */
	*unit = (struct hwt_unit){ .machine = machine, .kind = HWT_PMU_SOFTWARE, .box = -1 };
	hwt_lower_case(unit->name, sizeof(unit->name), name);
	if (hwt_word_in(name, "software tracepoint " HWT_TOOL_PMU))
		return true;
	hwt_for_each_core_type(type, machine) {
		if (strcasecmp(type->pmu, name) == 0) {
			hwt_unit_of_core(unit, machine, type);
			return true;
		}
	}
	unit->pmu = find_box(machine, name, -1, 0);
	if (!unit->pmu && name[stem]) {
		hwt_lower_case(unit->name, HWT_MIN(stem + 1, sizeof(unit->name)), name);
		unit->box = box_number(name, stem);
		unit->pmu = find_box(machine, unit->name, unit->box, 0);
	}
	unit->kind = unit->pmu ? unit->pmu->kind : HWT_PMU_UNCORE;
	return hwt_uncore_describe(unit) || unit->pmu;
}

int hwt_unit_alias(const struct hwt_unit *unit, const char *name, char **terms)
{
	struct hwt_host *host = hwt_machine_host(unit->machine);
	char lower[HWT_EVENT_NAME_MAX];

	/* Files with a dot hold an event's scale or unit. */
	if (!unit->pmu || !*name || strpbrk(name, "./"))
		return -ENOENT;
	if (hwt_host_read(host, terms, HWT_PMU_DIR "/%s/events/%s", unit->pmu->name, name) == 0)
		return 0;
	if (strcmp(hwt_lower_case(lower, sizeof(lower), name), name) == 0)
		return -ENOENT;
	return hwt_host_read(host, terms, HWT_PMU_DIR "/%s/events/%s", unit->pmu->name, lower);
}

bool hwt_unit_lists(const struct hwt_unit *unit, const char *name)
{
	return hwt_unit_alias(unit, name, NULL) == 0;
}

char *hwt_unit_folder(const struct hwt_unit *unit, const char *folder)
{
	char *names = NULL;

	if (unit->pmu)
		hwt_host_list(hwt_machine_host(unit->machine), &names, HWT_PMU_DIR "/%s/%s",
			      unit->pmu->name, folder);
	return names;
}
