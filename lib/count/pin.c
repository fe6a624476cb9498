// SPDX-License-Identifier: MIT
/*
 * HWT_PIN_THREADS: a CPU of its own for each of the command's threads.
 *
 * An OpenMP runtime does that itself when its variables say so. Any other program's threads are
 * pinned from outside, soon after they start, so nothing is loaded into it. Its first thread stays
 * free among the CPUs, because programs size their pools by that thread's, and pass them on.
 */
#include <string.h>

#include "count/set.h"
#include "os/children.h"
#include "os/perf.h"
#include "os/process.h"

/* The pause between two looks doubles from the first to the second while no thread is new. */
#define SOONEST_NS 1000000
#define LATEST_NS 100000000

/* The runtimes' own variables would take precedence over the standard's. */
#define REPLACED "OMP_PLACES OMP_PROC_BIND GOMP_CPU_AFFINITY KMP_AFFINITY KMP_HW_SUBSET"

struct hwt_pinning {
	struct hwt_cpuset cpus; /* those that the command has */
	struct hwt_cpuset free; /* those that have the fewest threads */
	uint64_t due_ns, pause_ns;
	char *places;
	char **environment;
};

static bool is_replaced(const char *setting)
{
	char name[32];

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(setting, "="), setting);
	return hwt_word_in(name, REPLACED);
}

static int check_thread_count(const char *setting, struct hwt_set *set, size_t cpus)
{
	static const char name[] = "OMP_NUM_THREADS=";

	if (strncmp(setting, name, strlen(name)) != 0 ||
	    strtoul(setting + strlen(name), NULL, 10) <= cpus)
		return 0;
	return hwt_add_finding(&set->findings, HWT_WARNING, "cpus-shared",
			       "name more CPUs, or unset the variable",
			       "OMP_NUM_THREADS asks for more threads than the %zu CPUs, so some "
			       "will share one",
			       cpus);
}

int hwt_pinning_open(struct hwt_counters *counters, const struct hwt_cpuset *cpus,
		     char *const **environment)
{
	struct hwt_pinning *pinning = counters->pinning = calloc(1, sizeof(*pinning));
	size_t count = 0;
	int err = 0;

	if (!pinning)
		return hwt_no_memory();
	hwt_for_each_cpu(cpu, cpus)
		err = err   ?:
			      hwt_append_string(&pinning->places, "%s{%d}",
						pinning->places ? "," : "OMP_PLACES=", cpu);
	for (char *const *setting = *environment ?: environ; !err && setting && *setting;
	     setting++) {
		err = check_thread_count(*setting, &counters->set, (size_t)hwt_cpuset_count(cpus));
		if (!err && !is_replaced(*setting))
			err = hwt_append(pinning->environment, count, *setting);
	}
	if (err || hwt_append(pinning->environment, count, pinning->places) ||
	    hwt_append(pinning->environment, count, "OMP_PROC_BIND=close") ||
	    hwt_append(pinning->environment, count, NULL))
		return hwt_no_memory();
	*environment = pinning->environment;
	return 0;
}

/* A thread that has chosen its CPUs, or has them from one that is pinned, is left alone. */
static bool is_free(const struct hwt_pinning *pinning, int tid, struct hwt_cpuset *own)
{
	return hwt_get_affinity(tid, own) == 0 && memcmp(own, &pinning->cpus, sizeof(*own)) == 0;
}

static void list_threads(int pid, int **tids, size_t *count)
{
	int *own hwt_auto_free = NULL;
	size_t own_count = 0;

	hwt_perf_list_threads(pid, &own, &own_count);
	for (size_t i = 0; i < own_count; i++)
		if (own[i] != pid && hwt_append(*tids, *count, own[i]))
			return;
}

static void pin_thread(struct hwt_counters *counters, int tid)
{
	struct hwt_pinning *pinning = counters->pinning;
	struct hwt_cpuset one = { 0 };

	if (!hwt_cpuset_count(&pinning->free)) {
		pinning->free = pinning->cpus;
		hwt_findings_add(&counters->set.findings, HWT_WARNING, "cpus-shared",
				 "name more CPUs",
				 "the command had more threads than CPUs, so some shared one");
	}
	hwt_cpuset_add(&one, hwt_cpuset_next(&pinning->free, -1));
	if (hwt_set_affinity(tid, &one) == 0)
		hwt_cpuset_subtract(&pinning->free, &one);
}

/* Returns whether there were any. The CPUs of threads that have ended are free again. */
static bool pin_new_threads(struct hwt_counters *counters)
{
	struct hwt_pinning *pinning = counters->pinning;
	int *children hwt_auto_free = NULL, *tids hwt_auto_free = NULL;
	size_t child_count = 0, count = 0, fresh = 0;
	struct hwt_cpuset own;

	list_threads(counters->command.pid, &tids, &count);
	hwt_list_descendants(counters->command.pid, &children, &child_count);
	for (size_t i = 0; i < child_count; i++)
		list_threads(children[i], &tids, &count);
	pinning->free = pinning->cpus;
	for (size_t i = 0; i < count; i++) {
		own = (struct hwt_cpuset){ 0 };
		if (is_free(pinning, tids[i], &own))
			tids[fresh++] = tids[i];
		else if (hwt_cpuset_count(&own) == 1)
			hwt_cpuset_subtract(&pinning->free, &own);
	}
	for (size_t i = 0; i < fresh; i++)
		pin_thread(counters, tids[i]);
	return fresh;
}

void hwt_pinning_start(struct hwt_counters *counters)
{
	if (hwt_get_affinity(counters->command.pid, &counters->pinning->cpus) ||
	    hwt_cpuset_count(&counters->pinning->cpus) < 2)
		counters->pinning->due_ns = UINT64_MAX;
}

uint64_t hwt_pinning_poll(struct hwt_counters *counters, uint64_t now)
{
	struct hwt_pinning *pinning = counters->pinning;

	if (!pinning || !counters->command.pid)
		return UINT64_MAX;
	if (now < pinning->due_ns)
		return pinning->due_ns;
	pthread_mutex_lock(&counters->lock);
	if (pin_new_threads(counters) || !pinning->pause_ns)
		pinning->pause_ns = SOONEST_NS;
	else
		pinning->pause_ns = HWT_MIN(2 * pinning->pause_ns, LATEST_NS);
	pthread_mutex_unlock(&counters->lock);
	return pinning->due_ns = now + pinning->pause_ns;
}

void hwt_pinning_close(struct hwt_pinning *pinning)
{
	if (!pinning)
		return;
	free(pinning->places);
	free(pinning->environment);
	free(pinning);
}
