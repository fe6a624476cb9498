/* SPDX-License-Identifier: MIT */
/* What Linux would say of the machine in /sys and /proc. All of it lands inside the sandbox. */
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model.h"

#define CPU_FOLDER "/sys/devices/system/cpu"
#define PMU_FOLDER "/sys/bus/event_source/devices"

static void put_cpus(const char *folder, const char *name, uint64_t cpus)
{
	char list[4 * MAX_CPUS] = "";
	int length = 0;

	for (int first = 0; first < model.cpu_count; first++) {
		int last = first;

		if (!(cpus & BIT(first)))
			continue;
		while (last + 1 < model.cpu_count && (cpus & BIT(last + 1)))
			last++;
		length += sprintf(list + length, length ? ",%d" : "%d", first);
		if (last > first)
			length += sprintf(list + length, "-%d", last);
		first = last;
	}
	put_file(folder, name, "%s", list);
}

/* A socket of -1, and no design, mean any. */
static uint64_t online_cpus(int socket, const struct core_design *design)
{
	uint64_t cpus = 0;

	for (int i = 0; i < model.cpu_count; i++) {
		const struct cpu *cpu = &model.cpus[i];

		if (!cpu->offline && (socket < 0 || cpu->socket == socket) &&
		    (!design || cpu->design == design))
			cpus |= BIT(i);
	}
	return cpus;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

static void remove_tree(const char *folder)
{
	nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static void describe_caches(const struct cpu *cpu, const char *cpu_folder)
{
	static const char *const types[] = { NULL, "Data", "Instruction", "Unified" };

	for (size_t i = 0; i < ARRAY_SIZE(caches); i++) {
		const struct cache *cache = &caches[i];
		char folder[PATH_MAX];

		snprintf(folder, sizeof(folder), "%s/cache/index%zu", cpu_folder, i);
		put_file(folder, "id", "%d",
			 cache->level == 3 ? (int)(cpu->uncore - model.uncores) :
					     cpu->socket * 8 + cpu->core);
		put_file(folder, "level", "%u", cache->level);
		put_file(folder, "type", "%s", types[cache->type]);
		put_file(folder, "size", "%uK", cache->ways * cache->sets * CACHE_LINE / 1024);
		put_file(folder, "ways_of_associativity", "%u", cache->ways);
		put_file(folder, "number_of_sets", "%u", cache->sets);
		put_file(folder, "coherency_line_size", "%d", CACHE_LINE);
		put_cpus(folder, "shared_cpu_list", cache_cpus(cpu, cache->level));
	}
}

static void describe_cpu(const struct cpu *cpu)
{
	char folder[PATH_MAX];

	snprintf(folder, sizeof(folder), CPU_FOLDER "/cpu%td", cpu - model.cpus);
	if (cpu->offline)
		remove_tree(folder);
	put_file(folder, "online", "%d", !cpu->offline);
	if (cpu->offline)
		return;
	put_file(folder, "topology/physical_package_id", "%d", cpu->socket);
	put_file(folder, "topology/die_id", "0");
	put_file(folder, "topology/core_id", "%d", cpu->core);
	put_cpus(folder, "topology/thread_siblings_list", cache_cpus(cpu, 1));
	put_cpus(folder, "topology/core_cpus_list", cache_cpus(cpu, 1));
	put_cpus(folder, "topology/core_siblings_list", online_cpus(cpu->socket, NULL));
	put_cpus(folder, "topology/package_cpus_list", online_cpus(cpu->socket, NULL));
	describe_caches(cpu, folder);
}

static void describe_cpus(void)
{
	bool smt = model.machine.cores[0].threads > 1;
	FILE *info = fopen("/run/proc/cpuinfo", "we");

	if (!info)
		skip("cpuinfo");
	put_cpus(CPU_FOLDER, "possible", EVERY);
	put_cpus(CPU_FOLDER, "present", EVERY);
	put_cpus(CPU_FOLDER, "online", online_cpus(-1, NULL));
	put_cpus(CPU_FOLDER, "offline", ~online_cpus(-1, NULL));
	put_file(CPU_FOLDER, "smt/active", "%d", smt);
	put_file(CPU_FOLDER, "smt/control", smt ? "on" : "notsupported");
	for (int i = 0; i < model.cpu_count; i++) {
		const struct cpu *cpu = &model.cpus[i];

		describe_cpu(cpu);
		if (!cpu->offline)
			fprintf(info,
				"processor\t: %d\nvendor_id\t: %s\ncpu family\t: %u\nmodel\t\t: "
				"%u\n"
				"model name\t: Model of %s\nstepping\t: 1\nphysical id\t: %d\n"
				"core id\t\t: %d\nflags\t\t: tsc msr%s\n\n",
				i, vendor_name(), model.machine.family, model.machine.model,
				model.machine.name, cpu->socket, cpu->core,
				model.hypervisor[0] ? " hypervisor" : "");
	}
	fclose(info);
}

static void describe_formats(const char *folder, const struct core_design *design)
{
	unsigned int version = model.machine.version;

	put_file(folder, "format/event", has(AMD) ? "config:0-7,32-35" : "config:0-7");
	put_file(folder, "format/umask", has(LEAF_23) ? "config:8-15,40-47" : "config:8-15");
	put_file(folder, "format/edge", "config:18");
	put_file(folder, "format/inv", "config:23");
	put_file(folder, "format/cmask", "config:24-31");
	if (!has(AMD))
		put_file(folder, "format/pc", "config:19");
	if (version == 3 || version == 4)
		put_file(folder, "format/any", "config:21");
	if (has(LEAF_23))
		put_file(folder, "format/eq", "config:36");
	if (has(TSX)) {
		put_file(folder, "format/in_tx", "config:32");
		put_file(folder, "format/in_tx_cp", "config:33");
	}
	if (design->offcore_bits)
		put_file(folder, "format/offcore_rsp", "config1:0-63");
}

static void describe_core_pmu(const char *name, int type, const struct core_design *design)
{
	char folder[PATH_MAX], rdpmc[PATH_MAX];

	snprintf(folder, sizeof(folder), PMU_FOLDER "/%s", name);
	snprintf(rdpmc, sizeof(rdpmc), "%s/rdpmc", folder);
	if (model.pmu_hidden) {
		remove_tree(folder);
		return;
	}
	put_file(folder, "type", "%d", type);
	if (design->hybrid)
		put_cpus(folder, "cpus", online_cpus(-1, design));
	describe_formats(folder, design);

	/* The switch is the command's to change, and one setting serves both kinds of core. */
	if (access(rdpmc, F_OK) == 0 || link(PMU_FOLDER "/cpu_core/rdpmc", rdpmc) == 0)
		return;
	put_file(folder, "rdpmc", "1");
	chmod(rdpmc, 0600);
}

static void describe_kernel(void)
{
	put_file("/proc/sys/kernel", "nmi_watchdog", "%d", model.watchdog);
	put_file("/proc/sys/kernel", "perf_event_paranoid", "2");
	put_file("/proc/sys/kernel", "perf_event_mlock_kb", "516");
	put_file("/sys/kernel/security", "lockdown", "%s confidentiality",
		 model.lockdown ? "none [integrity]" : "[none] integrity");
	if (model.drivers & DRIVER_MSR)
		put_file("/sys/module/msr/parameters", "allow_writes",
			 model.writes_off ? "off" : "default");
	else
		remove_tree("/sys/module/msr");
}

void describe_machine(void)
{
	const struct core_design *designs = model.machine.cores;

	describe_cpus();
	describe_kernel();
	put_file(PMU_FOLDER, "software/type", "1");
	if (designs[1].cores) {
		describe_core_pmu("cpu_core", 4, &designs[0]);
		describe_core_pmu("cpu_atom", 1000, &designs[1]);
	} else {
		describe_core_pmu("cpu", 4, &designs[0]);
	}
}
