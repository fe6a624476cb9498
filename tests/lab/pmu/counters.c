/* The counters of a core, whoever made it: what they count, and their overflows. */
#include "lab.h"

unsigned int lab_details;

static struct pmu pmus[MAX_CPUS];
static struct package packages[MAX_CPUS];

static void pmu_init(struct pmu *pmu, CPUX86State *env)
{
	const struct model *model = settings.model;
	CPUState *cpu = env_cpu(env);

	pmu->env = env;
	pmu->is_virtual = env->features[FEAT_1_ECX] & CPUID_EXT_HYPERVISOR;
	pmu->is_efficient = model->efficient_core && 2 * env_archcpu(env)->core_id >= cpu->nr_cores;
	pmu->core = *(pmu->is_efficient ? model->efficient_core : model->core);
	pmu->core.general = MIN(pmu->core.general, settings.general);
	pmu->core.fixed = MIN(pmu->core.fixed, settings.fixed);
	if (settings.no_metrics || pmu->core.fixed < MAX_FIXED)
		pmu->core.metrics = 0;
	pmu->global_control = BIT_ULL(pmu->core.general) - 1;
	pmu->package = &packages[env_archcpu(env)->socket_id];
	pmu->package->boxes = MIN(cpu->nr_cores, MAX_BOXES);
	if (model->uncore && model->uncore->starts_enabled)
		pmu->package->uncore_control = UNCORE_ENABLE;
	caches_init(pmu);
}

static inline struct pmu *pmu_of(CPUX86State *env)
{
	unsigned int cpu = env_cpu(env)->cpu_index;

	assert(cpu < MAX_CPUS);
	if (unlikely(!pmus[cpu].env))
		pmu_init(&pmus[cpu], env);
	return &pmus[cpu];
}

static uint64_t counter_mask(void)
{
	return BIT_ULL(settings.width) - 1;
}

static uint64_t existing_counters(const struct pmu *pmu)
{
	return (BIT_ULL(pmu->core.general) - 1) | (BIT_ULL(pmu->core.fixed) - 1) << FIXED0;
}

static void start_details(unsigned int details)
{
	if (!(details & ~lab_details))
		return;
	lab_details |= details;
	tb_flush(current_cpu);
}

static uint64_t reading(const struct pmu *pmu, const struct counter *counter)
{
	uint64_t sum = 0;

	if (counter->kernel)
		sum += sum_of(pmu->env->lab_totals[0], pmu->core.slots, counter->quantities);
	if (counter->user)
		sum += sum_of(pmu->env->lab_totals[1], pmu->core.slots, counter->quantities);
	return sum;
}

/* Linux asks for an NMI, so no other way of delivery is provided. */
static void raise_overflow_interrupt(struct pmu *pmu)
{
	uint32_t *entry = &APIC_COMMON(env_archcpu(pmu->env)->apic_state)->lvt[APIC_LVT_PERFORM];
	CPUState *cpu = env_cpu(pmu->env);
	uint32_t could = cpu->can_do_io;

	if (*entry & APIC_LVT_MASKED || (*entry >> 8 & 7) != APIC_DM_NMI)
		return;
	if (settings.model->vendor->masks_interrupt)
		*entry |= APIC_LVT_MASKED;
	cpu->can_do_io = 1; /* Otherwise -icount forbids an interrupt within a block. */
	qemu_mutex_lock_iothread();
	cpu_interrupt(cpu, CPU_INTERRUPT_NMI);
	qemu_mutex_unlock_iothread();
	cpu->can_do_io = could;
}

/* Brings the counts up to date. It comes before any change to what they count. */
static void catch_up(struct pmu *pmu)
{
	bool interrupt = false;

	for_each_one(n, pmu->running) {
		struct counter *counter = &pmu->counter[n];
		uint64_t now = reading(pmu, counter);

		/* The slots that remain for the core can shrink for a moment, and a count must not.
		 */
		if ((int64_t)(now - counter->seen) <= 0)
			continue;
		counter->count += now - counter->seen;
		counter->seen = now;
		if (counter->count > counter_mask()) {
			counter->count &= counter_mask();
			pmu->global_status |= BIT_ULL(n);
			interrupt |= counter->interrupts;
		}
	}
	if (interrupt)
		raise_overflow_interrupt(pmu);
}

/* No quantity grows faster than the slots, so no overflow comes before the deadline. */
static void set_deadline(struct pmu *pmu)
{
	uint64_t steps = counter_mask(), fastest = CYCLES_PER_STEP * pmu->core.slots;

	for_each_one(n, pmu->running)
		if (pmu->counter[n].interrupts)
			steps = MIN(steps, (counter_mask() - pmu->counter[n].count) / fastest + 1);
	for (int user = 0; user < 2; user++)
		pmu->env->lab_totals[user][LAB_DEADLINE] =
			pmu->env->lab_totals[user][LAB_STEP] + steps;
}

void helper_lab_deadline(CPUX86State *env)
{
	catch_up(pmu_of(env));
	set_deadline(pmu_of(env));
}

static uint64_t quantities_for(const struct pmu *pmu, unsigned int n, uint64_t select)
{
	if (!(select & SELECT_ENABLE) || test_bit(select & 0xffff, settings.faults.zero))
		return 0;
	if (n < FIXED0 && !(uint8_t)select) /* These codes stand for the other counters. */
		return 0;
	return resolve_offcore(pmu, selected_quantities(&pmu->core, select));
}

static uint64_t enabled_counters(const struct pmu *pmu)
{
	uint64_t enabled = existing_counters(pmu) & pmu->global_control;

	if (enabled & BIT_ULL(SLOTS_COUNTER) && pmu->global_control & BIT_ULL(METRIC0))
		enabled |= (BIT_ULL(pmu->core.metrics) - 1) << METRIC0;
	return enabled;
}

static void choose_rings(struct counter *counter, uint64_t select, unsigned int defects)
{
	bool kernel = select & SELECT_KERNEL, user = select & SELECT_USER;

	counter->kernel =
		kernel && !(defects & (DEAD_IN_KERNEL | (user ? 0 : DEAD_IF_KERNEL_ONLY)));
	counter->user = user && !(defects & (DEAD_IN_USER | (kernel ? 0 : DEAD_IF_USER_ONLY)));
}

static void reprogram(struct pmu *pmu)
{
	pmu->running = 0;
	for_each_one(n, enabled_counters(pmu)) {
		struct counter *counter = &pmu->counter[n];
		uint64_t select = settings.model->vendor->select(pmu, n);

		counter->quantities = quantities_for(pmu, n, select);
		if (!counter->quantities)
			continue;
		start_details(details_for(counter->quantities));
		choose_rings(counter, select, settings.faults.defects[MIN(n, SLOTS_COUNTER)]);
		counter->interrupts = select & SELECT_INTERRUPT;
		counter->seen = reading(pmu, counter);
		pmu->running |= BIT_ULL(n);
	}
	set_deadline(pmu);
}
