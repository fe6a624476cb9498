// SPDX-License-Identifier: MIT
/* Runs one request at a time, and holds the HAL's grant of the counters while any are changed. */
#include <ntifs.h>

#include "clients.h"

/* This guards all of the driver's state. Unlike a fast mutex, it leaves us at PASSIVE_LEVEL. */
static KMUTEX mutex;

static unsigned int writers; /* the clients that have changed a CPU */
static LONG sleep_noticed;   /* and not yet acted on; set without the mutex */

static void release_all(void)
{
	grant_take();
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		on_cpu(cpu, pmu_release_here, NULL);
	if (!writers)
		grant_return();
}

/* Whoever comes first after a notice of sleep acts on it, so no request sees reset counters. */
static void lock(void)
{
	KeWaitForSingleObject(&mutex, Executive, KernelMode, FALSE, NULL);
	if (InterlockedExchange(&sleep_noticed, FALSE))
		release_all();
}

static void unlock(void)
{
	KeReleaseMutex(&mutex, FALSE);
}

static void online_here(void *err)
{
	*(int *)err = pmu_cpu_online(smp_processor_id());
}

static void offline_here(void *unused)
{
	pmu_cpu_offline(smp_processor_id());
}

/* CPUs can be added while Windows runs, so each request looks for new ones. */
static int find_new_cpus(void)
{
	unsigned int count = KeQueryActiveProcessorCountEx(ALL_PROCESSOR_GROUPS);
	int err;

	for (; nr_cpu_ids < count && nr_cpu_ids < NR_CPUS; nr_cpu_ids++) {
		on_cpu(nr_cpu_ids, online_here, &err);
		if (err)
			return err;
	}
	return 0;
}

int clients_start(void)
{
	KeInitializeMutex(&mutex, 0);
	identify_boot_cpu();
	return find_new_cpus();
}

/* No handle is open by now, but a shared register may still wait to be restored. */
void clients_stop(void)
{
	grant_take();
	while (nr_cpu_ids)
		on_cpu(--nr_cpu_ids, offline_here, NULL);
	grant_return();
}

/* Reading needs no grant. The first operation that does need one is given the refusal. */
static bool reserve_counters(struct hwtally_op *ops, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		int err = ops[i].action == HWTALLY_READ ? 0 : grant_take();

		if (err) {
			ops[i].result = err;
			return false;
		}
	}
	return true;
}

static void run_locked(struct client *client, struct hwtally_op *ops, struct step *steps, u32 count)
{
	bool was_reader = cpumask_empty(client->changed);

	if (!batch_check(client, ops, steps, count) || !reserve_counters(ops, count))
		return;
	batch_run(client, ops, steps, count);
	if (was_reader && !cpumask_empty(client->changed))
		writers++;
	if (!writers)
		grant_return();
}

int client_run(struct client *client, struct hwtally_op *ops, u32 count)
{
	struct step *steps = pool_allocate(count, sizeof(*steps));
	int err;

	batch_clear(ops, count);
	if (!steps)
		return -ENOMEM;
	lock();
	err = find_new_cpus();
	if (!err)
		run_locked(client, ops, steps, count);
	unlock();
	pool_free(steps);
	return err ?: batch_result(ops, count);
}

static void cpuid_here(void *argument)
{
	struct hwtally_driver_cpuid *request = argument;

	cpuid_count(request->leaf, request->subleaf, &request->eax, &request->ebx, &request->ecx,
		    &request->edx);
}

int client_cpuid(struct hwtally_driver_cpuid *request)
{
	int err;

	lock();
	err = find_new_cpus();
	request->cpu_count = nr_cpu_ids;
	if (!err && !cpu_online(request->cpu))
		err = -ENXIO;
	if (!err)
		on_cpu(array_index_nospec(request->cpu, nr_cpu_ids), cpuid_here, request);
	unlock();
	return err;
}

void client_release(struct client *client)
{
	lock();
	if (!cpumask_empty(client->changed)) {
		on_each_cpu_mask(client->changed, pmu_release_here, client, true);
		cpumask_clear(client->changed);
		writers--;
	}
	if (!writers)
		grant_return();
	unlock();
}

void clients_notice_sleep(void)
{
	InterlockedExchange(&sleep_noticed, TRUE);
	if (KeGetCurrentIrql() == PASSIVE_LEVEL) {
		lock();
		unlock();
	}
}
