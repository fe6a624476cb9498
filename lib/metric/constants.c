// SPDX-License-Identifier: MIT
/* What formulas may ask about the machine. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/pmu.h>
#include <hwtally/util.h>

#include "machine/machine.h"
#include "metric/metrics.h"

#define CPU_DIR HWT_CPU_DIR "/cpu%d"

/* The fields of Arm's MIDR that hold the version, rNpM. */
#define MIDR_VERSION 0xf0000fU

/* Each of these gives NaN for what it cannot find out. */
static double or_unknown(double count)
{
	return count > 0 ? count : NAN;
}

static int first_cpu(struct hwt_machine *machine)
{
	return hwt_cpuset_next(hwt_machine_online(machine), -1);
}

static double smt_on(struct hwt_machine *machine)
{
	hwt_for_each_core_type(type, machine)
		if (type->smt)
			return 1;
	return 0;
}

/* A count is of whole cores only without SMT: a formula does not know what it will measure. */
static double core_wide(struct hwt_machine *machine)
{
	return 1 - smt_on(machine);
}

static double cpus(struct hwt_machine *machine)
{
	return or_unknown(hwt_cpuset_count(hwt_machine_online(machine)));
}

static double sockets(struct hwt_machine *machine)
{
	return or_unknown((double)hwt_machine_count_places(machine, false));
}

static double cores(struct hwt_machine *machine)
{
	return or_unknown((double)hwt_machine_count_places(machine, true));
}

static double cores_per_socket(struct hwt_machine *machine)
{
	return cores(machine) / sockets(machine);
}

static double threads_per_core(struct hwt_machine *machine)
{
	return smt_on(machine) ? HWT_MAX(2, ceil(cpus(machine) / cores(machine))) : 1;
}

static double dies(struct hwt_machine *machine)
{
	struct hwt_cpuset die;

	if (hwt_host_read_cpus(hwt_machine_host(machine), &die, CPU_DIR "/topology/die_cpus_list",
			       first_cpu(machine)) < 0)
		return sockets(machine);
	return round(cpus(machine) / or_unknown(hwt_cpuset_count(&die)));
}

static double chas_per_socket(struct hwt_machine *machine)
{
	double count = 0;

	hwt_for_each_of(pmu, hwt_machine_pmu, machine)
		count += strncmp(pmu->name, "uncore_cha_", strlen("uncore_cha_")) == 0;
	return or_unknown(count);
}

static double tsc_hz(struct hwt_machine *machine)
{
	return or_unknown((double)hwt_machine_processor(machine)->tsc_hz);
}

static double has_tsc_hz(struct hwt_machine *machine)
{
	return !isnan(tsc_hz(machine));
}

static double slots(struct hwt_machine *machine)
{
	int64_t number = 0;

	hwt_host_read_number(hwt_machine_host(machine), &number, HWT_PMU_DIR "/%s/caps/slots",
			     hwt_machine_core_type(machine, 0)->pmu);
	return or_unknown((double)number);
}

/* Firmware describes persistent memory in the table NFIT. */
static double has_pmem(struct hwt_machine *machine)
{
	char *names hwt_auto_free = NULL;

	return hwt_host_list(hwt_machine_host(machine), &names, HWT_ACPI_DIR) == 0 &&
	       strstr(names, "NFIT");
}

static const struct constant {
	const char *name;
	double (*value)(struct hwt_machine *machine);
} constants[] = {
	{ "smt_on", smt_on },
	{ "hyperthreading_on", smt_on },
	{ "core_wide", core_wide },
	{ "threads_per_core", threads_per_core },
	{ "num_cpus", cpus },
	{ "num_cpus_online", cpus },
	{ "num_cores", cores },
	{ "num_dies", dies },
	{ "num_packages", sockets },
	{ "socket_count", sockets },
	{ "cores_per_socket", cores_per_socket },
	{ "chas_per_socket", chas_per_socket },
	{ "system_tsc_freq", tsc_hz },
	{ "has_tsc_freq", has_tsc_hz },
	{ "slots", slots },
	{ "has_pmem", has_pmem },
};

static int check_known(double value, const char *what)
{
	if (isnan(value))
		return hwt_fail(-ENODEV, "unsupported-metric", NULL,
				"%s is not known for this machine", what);
	return 0;
}

int hwt_metric_constant(struct hwt_machine *machine, const char *name, double *value)
{
	struct hwt_nearest nearest = { .wanted = name };

	for (size_t i = 0; i < HWT_ARRAY_SIZE(constants); i++) {
		if (strcasecmp(name, constants[i].name) == 0) {
			*value = machine ? constants[i].value(machine) : NAN;
			return check_known(*value, constants[i].name);
		}
	}
	for (size_t i = 0; i < HWT_ARRAY_SIZE(constants); i++)
		hwt_nearest_offer(&nearest, constants[i].name);
	hwt_set_error("bad-formula", "hwtally-recipes(5) lists the constants",
		      "unknown constant '#%s'", name);
	hwt_nearest_suggest(&nearest);
	return -EINVAL;
}

/* True for the Arm core with this MIDR, in that version or a later one. */
int hwt_metric_is_cpu(struct hwt_machine *machine, const char *midr, double *value)
{
	uint64_t wanted, own = machine ? hwt_arm_id(machine, first_cpu(machine)) : 0;

	if (hwt_parse_u64(midr, 16, &wanted) < 0)
		return hwt_fail(-EINVAL, "bad-formula", NULL,
				"'%s' is not an Arm MIDR, such as 0x410fd493", midr);
	*value = NAN;
	if (!own)
		return check_known(*value, "the core's version");
	*value = (own | MIDR_VERSION) == (wanted | MIDR_VERSION) && own >= wanted;
	return 0;
}
