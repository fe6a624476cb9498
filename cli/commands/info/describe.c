// SPDX-License-Identifier: MIT
/* A machine as JSON. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/doctor.h>
#include <hwtally/pmu.h>
#include <hwtally/register.h>

#include "common/document.h"
#include "commands/info/info.h"

/* In the order of CPUID's bits. */
static const char *const arch_events[] = {
	"cycles",	    "instructions",	"bus-cycles",	    "llc-references",
	"llc-misses",	    "branches",		"branch-misses",    "slots",
	"topdown-be-bound", "topdown-bad-spec", "topdown-fe-bound", "topdown-retiring",
};

/* In the order of enum hwt_pmu_feature. */
static const char *const features[] = {
	"global-control",  "anythread",		"perf-capabilities", "umask2",		"eq", "tsx",
	"tsx-force-abort", "extended-counters", "l3-counters",	     "fabric-counters",
};

static void put_names(struct json_object *array, uint64_t mask, const char *const *names,
		      size_t count)
{
	for (size_t bit = 0; bit < count; bit++)
		if (mask >> bit & 1)
			hwt_json_put_string(array, NULL, names[bit]);
}

static void put_processor(struct json_object *root, const struct hwt_processor *processor)
{
	hwt_json_put_string(root, "vendor", processor->vendor);
	hwt_json_put_string(root, "name", processor->name);
	hwt_json_put_string(root, "codename", processor->codename);
	hwt_json_put_u64(root, "family", processor->family);
	hwt_json_put_u64(root, "model", processor->model);
	hwt_json_put_u64(root, "stepping", processor->stepping);
	hwt_json_put_string(root, "hypervisor", processor->hypervisor);
	hwt_json_put_string(root, "hypervisor_signature", processor->hypervisor_signature);
	if (processor->tsc_hz)
		hwt_json_put_u64(root, "tsc_hz", processor->tsc_hz);
}

static void put_topology(struct json_object *root, struct hwt_machine *machine)
{
	bool smt = false;

	hwt_for_each_core_type(type, machine)
		smt |= type->smt;
	put_cpus(root, hwt_machine_online(machine));
	hwt_json_put_u64(root, "sockets", hwt_machine_count_places(machine, false));
	hwt_json_put_u64(root, "cores", hwt_machine_count_places(machine, true));
	hwt_json_put_int(root, "threads", hwt_cpuset_count(hwt_machine_online(machine)));
	hwt_json_put_bool(root, "smt", smt);
}

static void put_caches(struct json_object *array, struct hwt_machine *machine,
		       const struct hwt_core_type *type)
{
	hwt_for_each_of(cache, hwt_machine_type_cache, machine, type) {
		struct json_object *object = hwt_json_put_object(array, NULL);

		hwt_json_put_u64(object, "level", cache->level);
		hwt_json_put_string(object, "type", cache->type);
		hwt_json_put_u64(object, "size", cache->size);
		hwt_json_put_u64(object, "ways", cache->ways);
		hwt_json_put_u64(object, "line", cache->line);
		hwt_json_put_u64(object, "shared_by", cache->shared_by);
	}
}

static void put_usage(struct json_object *object, struct hwt_machine *machine,
		      const struct hwt_core_type *type)
{
	struct hwt_usage *usage;

	if (hwt_machine_usage(&usage, machine, type))
		need(NULL);
	hwt_json_put_u64(object, "general", usage->free_general);
	hwt_json_put_u64(object, "fixed", usage->free_fixed);
	hwt_json_put_bool(object, "exact", usage->exact);
	hwt_json_put_string(object, "why", usage->why);
	hwt_usage_free(usage);
}

static void put_core_type(struct json_object *object, struct hwt_machine *machine,
			  const struct hwt_core_type *type)
{
	hwt_json_put_string(object, "name", type->name);
	hwt_json_put_string(object, "design", type->design);
	hwt_json_put_string(object, "pmu", type->pmu);
	put_cpus(object, &type->cpus);
	hwt_json_put_bool(object, "smt", type->smt);
	hwt_json_put_u64(object, "pmu_version", type->pmu_version);
	hwt_json_put_int(object, "general_counters", __builtin_popcountll(type->general));
	hwt_json_put_int(object, "fixed_counters", __builtin_popcountll(type->fixed));
	hwt_json_put_u64(object, "width", type->width);
	hwt_json_put_u64(object, "fixed_width", type->fixed_width);
	hwt_json_put_bool(object, "assumed", type->features & HWT_PMU_ASSUMED);
	put_counters(object, hwt_core_counters(type));
	put_names(hwt_json_put_array(object, "architectural_events"), type->arch_events,
		  arch_events, HWT_ARRAY_SIZE(arch_events));
	put_names(hwt_json_put_array(object, "features"), type->features, features,
		  HWT_ARRAY_SIZE(features));
	put_usage(hwt_json_put_object(object, "free"), machine, type);
	put_caches(hwt_json_put_array(object, "caches"), machine, type);
}

static struct json_object *put_unit(struct json_object *array, const char *name, size_t length,
				    size_t boxes, const char *source)
{
	struct json_object *object = hwt_json_put_object(array, NULL);
	char *unit hwt_auto_free = need(strndup(name, length));

	hwt_json_put_string(object, "name", unit);
	hwt_json_put_u64(object, "boxes", boxes);
	hwt_json_put_string(object, "source", source);
	return object;
}

/* Returns whether the kernel offers the unit called `wanted`. */
static bool put_kernel_units(struct json_object *array, struct hwt_machine *machine,
			     const char *wanted)
{
	const struct hwt_pmu *pmu, *next;
	bool found = false;
	size_t boxes = 0;

	for (size_t i = 0; (pmu = hwt_machine_pmu(machine, i)); i++) {
		size_t length = hwt_unit_name_length(pmu->name);

		if (pmu->kind != HWT_PMU_UNCORE)
			continue;
		boxes++;
		next = hwt_machine_pmu(machine, i + 1);
		if (next && next->kind == HWT_PMU_UNCORE &&
		    hwt_unit_name_length(next->name) == length &&
		    strncmp(next->name, pmu->name, length) == 0)
			continue;
		put_cpus(put_unit(array, pmu->name, length, boxes, "kernel"), &pmu->cpus);
		found |= wanted && strlen(wanted) == length &&
			 strncmp(wanted, pmu->name, length) == 0;
		boxes = 0;
	}
	return found;
}

static void put_uncore(struct json_object *array, struct hwt_machine *machine)
{
	const struct hwt_uncore *uncore = NULL;
	struct hwt_registers *table = NULL;

	if (!hwt_machine_processor(machine)->hypervisor &&
	    hwt_registers_open(&table, machine, hwt_machine_core_type(machine, 0)) == 0)
		uncore = hwt_registers_uncore(table);
	if (!put_kernel_units(array, machine, uncore ? uncore->pmu : NULL) && uncore)
		put_unit(array, uncore->pmu, strlen(uncore->pmu), uncore->boxes, "model");
	hwt_registers_close(table);
}

static void put_findings(struct json_object *root, struct hwt_machine *machine)
{
	struct hwt_findings findings hwt_auto_clear = { 0 };

	if (hwt_machine_check_pmu(machine))
		hwt_findings_add_error(&findings, HWT_WARNING);
	if (!hwt_machine_is_live(machine) && !hwt_machine_core_type(machine, 1) &&
	    hwt_cpuset_count(hwt_machine_online(machine)) == 1 &&
	    !hwt_same(hwt_machine_core_type(machine, 0)->name, "core"))
		hwt_findings_add(&findings, HWT_WARNING, "partial-dump",
				 "use `cpuid -r` without -1",
				 "the processor is hybrid, and the file describes only one CPU");
	hwt_json_put_findings(root, &findings);
}

void describe_machine(struct json_object *root, struct hwt_machine *machine)
{
	struct json_object *types;

	put_processor(root, hwt_machine_processor(machine));
	put_topology(root, machine);
	types = hwt_json_put_array(root, "core_types");
	hwt_for_each_core_type(type, machine)
		put_core_type(hwt_json_put_object(types, NULL), machine, type);
	put_uncore(hwt_json_put_array(root, "uncore"), machine);
	put_findings(root, machine);
}
