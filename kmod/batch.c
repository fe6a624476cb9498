// SPDX-License-Identifier: GPL-2.0 OR MIT
/* How a batch is checked and sent to its CPUs. */
#include "module.h"

/* Interrupts are off during a cross-call, so one call runs at most this many operations. */
#define STEPS_PER_CALL 64

struct queue {
	struct step *first;
	bool failed; /* a change has, so this CPU only reads from then on */
};

static DEFINE_PER_CPU(struct queue, queues);
static struct cpumask queued_cpus;

static int check_op(const struct client *client, struct step *step)
{
	const struct hwtally_op *op = step->op;
	u64 set = op->action == HWTALLY_WRITE ? op->value : op->value & op->mask;

	if (op->action > HWTALLY_CHECK)
		return -EINVAL;
	if (op->cpu >= nr_cpu_ids || !cpu_online(op->cpu))
		return -ENXIO;
	step->reg = pmu_find(array_index_nospec(op->cpu, nr_cpu_ids), op->address, &step->pmu);
	if (!step->reg || !step->reg->allowed)
		return -EACCES;
	if (op->action != HWTALLY_READ && (!step->reg->counting || set & ~step->reg->counting))
		return -EACCES;
	return cpumask_test_cpu(op->cpu, client->lost) ? -ESTALE : 0;
}

/* The cross-call. */
static void run_queue(void *client)
{
	struct queue *queue = this_cpu_ptr(&queues);

	for (int i = 0; i < STEPS_PER_CALL && queue->first; i++) {
		struct step *step = queue->first;
		bool reading = step->op->action == HWTALLY_READ;

		queue->first = step->next;
		if (queue->failed && !reading)
			continue;
		step->op->result = owner_run(step->pmu, client, step->reg, step->op);
		queue->failed |= step->op->result && !reading;
	}
}

static void run_queues(struct client *client)
{
	unsigned int cpu;

	while (!cpumask_empty(&queued_cpus)) {
		on_each_cpu_mask(&queued_cpus, run_queue, client, true);
		for_each_cpu(cpu, &queued_cpus)
			if (!per_cpu(queues, cpu).first)
				__cpumask_clear_cpu(cpu, &queued_cpus);
		cond_resched();
	}
}

/* Marks every operation as not tried. */
void batch_clear(struct hwtally_op *ops, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		ops[i].result = -ECANCELED;
		ops[i].found = 0;
		ops[i].held = 0;
	}
}

/* Whether every operation passes. If one does not, none may run. */
bool batch_check(struct client *client, struct hwtally_op *ops, struct step *steps, u32 count)
{
	bool refused = false;

	for (u32 i = 0; i < count; i++) {
		steps[i].op = &ops[i];
		ops[i].result = check_op(client, &steps[i]) ?: -ECANCELED;
		refused |= ops[i].result != -ECANCELED;
	}
	return !refused;
}

void batch_run(struct client *client, struct hwtally_op *ops, struct step *steps, u32 count)
{
	cpumask_clear(&queued_cpus);
	for (u32 i = count; i-- > 0;) {
		struct queue *queue = per_cpu_ptr(&queues, ops[i].cpu);

		if (ops[i].action == HWTALLY_WRITE || ops[i].action == HWTALLY_UPDATE)
			cpumask_set_cpu(ops[i].cpu, client->changed);
		steps[i].next = queue->first;
		*queue = (struct queue){ .first = &steps[i] };
		__cpumask_set_cpu(ops[i].cpu, &queued_cpus);
	}
	run_queues(client);
}

/* The first error. */
int batch_result(const struct hwtally_op *ops, u32 count)
{
	for (u32 i = 0; i < count; i++)
		if (ops[i].result && ops[i].result != -ECANCELED)
			return ops[i].result;
	return 0;
}
