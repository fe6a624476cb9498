// SPDX-License-Identifier: MIT
/*
 * LIKWID's lists of CPUs. A domain is the whole machine (N), a socket (S0), a die (D0), the CPUs
 * that share a last-level cache (C0) or a NUMA node (M0). S0:0-3 is the first four CPUs of the
 * first socket, where each core's first thread comes before any core's second.
 */
#include <ctype.h>
#include <string.h>

#include <hwtally/util.h>

#include "machine/machine.h"

#define SYNTAX "write it as S0:0-3, S0:0-1@S1:0-1 or E:N:4:1:2"
#define TOPOLOGY HWT_CPU_DIR "/cpu%d/topology/"
#define CACHE_LEVELS_MAX 8

static int read_last_cache(struct hwt_host *host, int cpu, struct hwt_cpuset *peers)
{
	for (int index = CACHE_LEVELS_MAX; index-- > 0;)
		if (hwt_host_read_cpus(host, peers,
				       HWT_CPU_DIR "/cpu%d/cache/index%d/shared_cpu_list", cpu,
				       index) == 0)
			return 0;
	return -ENOENT;
}

static int read_node(struct hwt_host *host, int cpu, struct hwt_cpuset *peers)
{
	struct hwt_cpuset nodes;

	if (hwt_host_read_cpus(host, &nodes, HWT_NODE_DIR "/online"))
		return -ENOENT;
	hwt_for_each_cpu(node, &nodes)
		if (hwt_host_read_cpus(host, peers, HWT_NODE_DIR "/node%d/cpulist", node) == 0 &&
		    hwt_cpuset_has(peers, cpu))
			return 0;
	return -ENOENT;
}

/* Adds the CPUs of the same socket, or with `by_core` of the same core. */
static int add_neighbours(struct hwt_machine *machine, int cpu, bool by_core,
			  struct hwt_cpuset *peers)
{
	struct hwt_place own, other;
	int err = hwt_machine_place(machine, cpu, &own);

	hwt_for_each_cpu(peer, hwt_machine_online(machine))
		if (!err && hwt_machine_place(machine, peer, &other) == 0 &&
		    other.socket == own.socket && (!by_core || other.core == own.core))
			hwt_cpuset_add(peers, peer);
	return err;
}

/* The CPUs in the same domain of this kind as `cpu`. */
static int find_peers(struct hwt_machine *machine, char kind, int cpu, struct hwt_cpuset *peers)
{
	*peers = (struct hwt_cpuset){ 0 };
	switch (kind) {
	case 'N':
		*peers = *hwt_machine_online(machine);
		return 0;
	case 'S':
		return add_neighbours(machine, cpu, false, peers);
	case 'D':
		return hwt_host_read_cpus(hwt_machine_host(machine), peers,
					  TOPOLOGY "die_cpus_list", cpu);
	case 'C':
		return read_last_cache(hwt_machine_host(machine), cpu, peers);
	default:
		return read_node(hwt_machine_host(machine), cpu, peers);
	}
}

/* Domains are numbered in the order of their first CPUs. */
static int find_domain(struct hwt_machine *machine, const char *name, struct hwt_cpuset *domain)
{
	char kind = (char)toupper((unsigned char)*name);
	struct hwt_cpuset seen = { 0 };
	uint64_t number = 0, found = 0;

	if (!kind || !strchr("NSDCM", kind) ||
	    (kind == 'N' ? name[1] : hwt_parse_u64(name + 1, 10, &number)))
		return hwt_fail(-EINVAL, "bad-input", "give a list such as 0-3,8 or S0:0-3",
				"'%.40s' is neither a list of CPUs nor a domain such as S0", name);
	hwt_for_each_cpu(cpu, hwt_machine_online(machine)) {
		if (hwt_cpuset_has(&seen, cpu))
			continue;
		if (find_peers(machine, kind, cpu, domain))
			return hwt_fail(-ENOENT, "bad-cpu", "give the CPUs by number",
					"this machine does not say which CPUs are in %s", name);
		if (found++ == number)
			return 0;
		hwt_for_each_cpu(peer, domain)
			hwt_cpuset_add(&seen, peer);
	}
	return hwt_fail(-ENOENT, "bad-cpu", "`hwtally info` shows the machine",
			"there is no domain %s: the last is %c%llu", name, kind,
			(unsigned long long)found - 1);
}

/* A domain's CPUs, core by core. */
struct order {
	struct thread {
		int cpu;
		int rank; /* among the threads of its core */
	} * threads;
	size_t count;
};

static int list_threads(struct hwt_machine *machine, const struct hwt_cpuset *domain,
			struct order *order)
{
	struct hwt_cpuset listed = { 0 };

	hwt_for_each_cpu(first, domain) {
		struct hwt_cpuset core = { 0 };
		int rank = 0;

		if (hwt_cpuset_has(&listed, first) || add_neighbours(machine, first, true, &core))
			continue;
		hwt_for_each_cpu(cpu, &core) {
			hwt_cpuset_add(&listed, cpu);
			if (hwt_append(order->threads, order->count,
				       (struct thread){ cpu, rank++ }))
				return hwt_no_memory();
		}
	}
	return 0;
}

static int too_few(const struct order *order, const char *domain)
{
	return hwt_fail(-EINVAL, "bad-cpu", "number them from 0", "%s has only %zu CPUs", domain,
			order->count);
}

static int pick_by_index(const struct order *order, const char *domain, const char *list,
			 struct hwt_cpuset *cpus)
{
	struct hwt_cpuset wanted;
	int index = 0, err = list ? hwt_cpuset_parse(&wanted, list) : 0;

	for (int rank = 0; !err && (size_t)index < order->count; rank++)
		hwt_for_each_struct(thread, order->threads, order->count)
			if (thread->rank == rank &&
			    (index++, !list || hwt_cpuset_has(&wanted, index - 1)))
				hwt_cpuset_add(cpus, thread->cpu);
	return !err && list && hwt_cpuset_next(&wanted, index - 1) >= 0 ? too_few(order, domain) :
									  err;
}

/* "COUNT[:CHUNK:STRIDE]" takes CHUNK threads of every STRIDE, until it has COUNT. */
static int pick_by_stride(const struct order *order, const char *domain, char *rest,
			  struct hwt_cpuset *cpus)
{
	uint64_t numbers[] = { 0, 1, 1 };
	size_t given = 0;
	int err = 0;

	while (!err && rest && given < HWT_ARRAY_SIZE(numbers))
		err = hwt_parse_u64(strsep(&rest, ":"), 10, &numbers[given++]);
	if (err || rest || given % 2 == 0 || !numbers[1] || numbers[2] < numbers[1] ||
	    numbers[2] > INT32_MAX)
		return hwt_fail(-EINVAL, "bad-input", SYNTAX,
				"after E:%s comes a count, or a count, a chunk and a stride",
				domain);
	for (uint64_t i = 0; i < numbers[0]; i++) {
		uint64_t index = i / numbers[1] * numbers[2] + i % numbers[1];

		if (index >= order->count)
			return too_few(order, domain);
		hwt_cpuset_add(cpus, order->threads[index].cpu);
	}
	return 0;
}

static int add_part(struct hwt_machine *machine, char *rest, struct hwt_cpuset *cpus)
{
	const char *name = hwt_trim(strsep(&rest, ":"));
	bool strided = hwt_word_in(name, "E") && rest;
	struct order order = { 0 };
	struct hwt_cpuset domain;
	int err;

	/* "L:" only says that the numbers are indices, and without a domain it means N. */
	if (hwt_word_in(name, "L") && rest && isdigit((unsigned char)*rest))
		name = "N";
	else if (strided || (hwt_word_in(name, "L") && rest))
		name = strsep(&rest, ":");
	err = find_domain(machine, name, &domain) ?: list_threads(machine, &domain, &order);
	if (!err)
		err = strided ? pick_by_stride(&order, name, rest, cpus) :
				pick_by_index(&order, name, rest, cpus);
	free(order.threads);
	return err;
}

int hwt_parse_domains(struct hwt_machine *machine, const char *list, struct hwt_cpuset *cpus)
{
	char *copy hwt_auto_free = strdup(list), *rest = copy, *part;
	int err = copy ? 0 : hwt_no_memory();

	*cpus = (struct hwt_cpuset){ 0 };
	while (!err && (part = strsep(&rest, "@")))
		err = add_part(machine, part, cpus);
	return err;
}
