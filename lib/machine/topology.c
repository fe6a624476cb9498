// SPDX-License-Identifier: MIT
/* Which CPUs there are, and where each one sits: from sysfs, or failing that from CPUID. */
#include <stdlib.h>
#include <strings.h>

#include <hwtally/pmu.h>
#include <hwtally/util.h>

#include "machine/parts.h"

static int probe_affinity(char **text, const void *unused)
{
	struct hwt_cpuset cpus;

	if (hwt_get_affinity(0, &cpus))
		return -errno;
	*text = hwt_cpuset_format(&cpus);
	return *text ? 0 : -ENOMEM;
}

bool hwt_machine_allowed(struct hwt_machine *machine, struct hwt_cpuset *cpus)
{
	char *text hwt_auto_free = NULL;

	return hwt_host_probe(machine->host, &text, probe_affinity, NULL, "affinity") == 0 &&
	       hwt_cpuset_parse(cpus, text) == 0;
}

const struct hwt_cpuset *hwt_machine_online(struct hwt_machine *machine)
{
	struct hwt_cpuset *online = &machine->online;

	if (machine->online_known)
		return online;
	machine->online_known = true;
	if (hwt_host_read_cpus(machine->host, online, HWT_CPU_DIR "/online") ||
	    !hwt_cpuset_count(online))
		hwt_machine_allowed(machine, online);
	if (!hwt_cpuset_count(online))
		hwt_cpuset_add(online, 0);
	return online;
}

static int read_siblings(struct hwt_machine *machine, int cpu, struct hwt_cpuset *siblings)
{
	return hwt_host_read_cpus(machine->host, siblings,
				  HWT_CPU_DIR "/cpu%d/topology/thread_siblings_list", cpu);
}

bool hwt_has_sibling(struct hwt_machine *machine, int cpu)
{
	struct hwt_cpuset siblings;

	if (read_siblings(machine, cpu, &siblings) == 0)
		return hwt_cpuset_count(&siblings) > 1;
	if (machine->processor.kind == HWT_VENDOR_AMD)
		return hwt_bits(hwt_machine_cpuid(machine, cpu, 0x8000001e, 0).ebx, 15, 8) > 0;
	return hwt_bits(hwt_machine_cpuid(machine, cpu, 0xb, 0).ebx, 15, 0) > 1;
}

/* AMD's sockets have several last-level caches. Zen 1 sets 8 IDs aside for each, used or not. */
static unsigned int amd_cache_bits(struct hwt_machine *machine, int cpu, unsigned int socket_bits)
{
	const struct hwt_processor *processor = hwt_machine_processor(machine);
	struct hwt_cpuid cache = hwt_machine_cpuid(machine, cpu, 0x8000001d, 3);
	unsigned int bits = 0;

	if (hwt_bits(cache.eax, 7, 5) != 3)
		return socket_bits;
	if (processor->family == 0x17 && processor->model <= 0x1f)
		return 3;
	while (hwt_bits(cache.eax, 25, 14) >> bits)
		bits++;
	return bits;
}

/* The APIC ID holds the thread, the core and the socket, from its low bits upward. */
static void place_by_cpuid(struct hwt_machine *machine, struct hwt_place *place)
{
	struct hwt_cpuid thread = hwt_machine_cpuid(machine, place->cpu, 0xb, 0);
	struct hwt_cpuid core = hwt_machine_cpuid(machine, place->cpu, 0xb, 1);
	unsigned int thread_bits = hwt_bits(thread.eax, 4, 0), core_bits = hwt_bits(core.eax, 4, 0);
	uint32_t id = thread.edx;

	if (!core.ebx && hwt_machine_processor(machine)->kind == HWT_VENDOR_AMD) {
		id = hwt_machine_cpuid(machine, place->cpu, 0x8000001e, 0).eax;
		thread_bits = hwt_has_sibling(machine, place->cpu);
		core_bits = hwt_bits(hwt_machine_cpuid(machine, -1, 0x80000008, 0).ecx, 15, 12);
	} else if (!core.ebx) {
		id = (uint32_t)place->cpu;
		core_bits = 31;
	}
	id &= INT32_MAX;
	place->socket = (int)(id >> core_bits);
	place->core = (int)((id & hwt_low_bits(core_bits)) >> thread_bits);
	place->box = hwt_machine_processor(machine)->kind == HWT_VENDOR_AMD ?
			     (int)(id >> amd_cache_bits(machine, place->cpu, core_bits)) :
			     place->socket;
}

/* Device trees number each cluster's cores from 0, so an Arm core takes its first CPU's number. */
static int64_t unique_core(struct hwt_machine *machine, int cpu, int64_t core_id)
{
	struct hwt_cpuset siblings;

	if (hwt_machine_processor(machine)->kind != HWT_VENDOR_ARM ||
	    read_siblings(machine, cpu, &siblings))
		return core_id;
	return hwt_cpuset_next(&siblings, -1);
}

static void find_place(struct hwt_machine *machine, struct hwt_place *place)
{
	struct hwt_host *host = machine->host;
	int64_t socket, core, box;
	size_t caches = 0;

	if (hwt_host_read_number(host, &socket, HWT_CPU_DIR "/cpu%d/topology/physical_package_id",
				 place->cpu) ||
	    hwt_host_read_number(host, &core, HWT_CPU_DIR "/cpu%d/topology/core_id", place->cpu)) {
		place_by_cpuid(machine, place);
		return;
	}
	core = unique_core(machine, place->cpu, core);
	place->socket = (int)HWT_MAX(socket, 0);
	place->core = (int)HWT_MAX(core, 0);
	while (hwt_machine_cache(machine, caches))
		caches++;
	if (!caches || hwt_host_read_number(host, &box, HWT_CPU_DIR "/cpu%d/cache/index%zu/id",
					    place->cpu, caches - 1))
		box = place->socket;
	place->box = (int)box;
}

int hwt_machine_die(struct hwt_machine *machine, int cpu)
{
	int64_t die = 0;

	hwt_host_read_number(machine->host, &die, HWT_CPU_DIR "/cpu%d/topology/die_id", cpu);
	return (int)HWT_MAX(die, 0);
}

/* The CPU's folder has a link such as "node1". */
int hwt_machine_node(struct hwt_machine *machine, int cpu)
{
	char *names hwt_auto_free = NULL;
	uint64_t node;

	hwt_host_list(machine->host, &names, HWT_CPU_DIR "/cpu%d", cpu);
	hwt_for_each_line(name, names)
		if (strncmp(name, "node", 4) == 0 && hwt_parse_u64(name + 4, 10, &node) == 0)
			return (int)node;
	return 0;
}

int hwt_not_online(struct hwt_machine *machine, int cpu)
{
	char *online hwt_auto_free = hwt_cpuset_format(hwt_machine_online(machine));
	struct hwt_cpuset present = { 0 };

	hwt_host_read_cpus(machine->host, &present, HWT_CPU_DIR "/present");
	if (hwt_cpuset_has(&present, cpu)) {
		hwt_set_error("bad-cpu", NULL, "CPU %d is offline", cpu);
		hwt_set_fix("leave it out, or: echo 1 | sudo tee " HWT_CPU_DIR "/cpu%d/online",
			    cpu);
	} else {
		hwt_set_error("bad-cpu", NULL, "there is no CPU %d", cpu);
		if (online)
			hwt_set_fix("choose among the online CPUs, %s", online);
	}
	return -ENXIO;
}

int hwt_machine_place(struct hwt_machine *machine, int cpu, struct hwt_place *place)
{
	const struct hwt_cpuset *online = hwt_machine_online(machine);

	if (!hwt_cpuset_has(online, cpu))
		return hwt_not_online(machine, cpu);
	if (!machine->places) {
		int last = cpu;

		hwt_for_each_cpu(other, online)
			last = other;
		machine->places = calloc((size_t)last + 1, sizeof(*machine->places));
		if (!machine->places)
			return hwt_no_memory();
		machine->places[0].cpu = -1;
	}
	if (machine->places[cpu].cpu != cpu) {
		machine->places[cpu].cpu = cpu;
		find_place(machine, &machine->places[cpu]);
	}
	*place = machine->places[cpu];
	return 0;
}

size_t hwt_machine_count_places(struct hwt_machine *machine, bool by_core)
{
	struct hwt_place *seen hwt_auto_free = calloc(HWT_MAX_CPUS, sizeof(*seen)), place;
	size_t count = 0;

	hwt_for_each_cpu(cpu, hwt_machine_online(machine)) {
		size_t i = 0;

		if (!seen || hwt_machine_place(machine, cpu, &place) < 0)
			continue;
		while (i < count &&
		       (seen[i].socket != place.socket || (by_core && seen[i].core != place.core)))
			i++;
		if (i == count)
			seen[count++] = place;
	}
	return count;
}

int hwt_machine_parse_cpus(struct hwt_machine *machine, const char *list, struct hwt_cpuset *cpus)
{
	const struct hwt_cpuset *online = hwt_machine_online(machine);
	struct hwt_cpuset wanted = *online;
	int err = 0;

	if (*list && strchr("CDELMNScdelmns", *list))
		err = hwt_parse_domains(machine, list, &wanted);
	else if (strcasecmp(list, "all") != 0)
		err = hwt_cpuset_parse(&wanted, list);
	if (err)
		return err;
	if (!hwt_cpuset_count(&wanted))
		return hwt_fail(-EINVAL, "bad-input", "give a list such as 0-3,8",
				"the list of CPUs is empty");
	hwt_for_each_cpu(cpu, &wanted)
		if (!hwt_cpuset_has(online, cpu))
			return hwt_not_online(machine, cpu);
	*cpus = wanted;
	return 0;
}
