/* The counters of a core, whoever made it: what they count, and their overflows. */
#include "lab.h"

bool lab_detailed;

static struct pmu pmus[MAX_CPUS];
static struct package packages[MAX_CPUS];

static void pmu_init(struct pmu *pmu, CPUX86State *env)
{
	struct package *package = &packages[env_archcpu(env)->socket_id];

	pmu->env = env;
	pmu->core = &settings.model->core;
	pmu->package = package;
	pmu->global_control = BIT_ULL(pmu->core->general) - 1;
	cache_init(&pmu->l1, pmu->core->l1);
	cache_init(&pmu->l2, pmu->core->l2);
	if (!package->boxes) {
		package->boxes = MIN(env_cpu(env)->nr_cores, MAX_BOXES);
		cache_init(&package->llc, settings.model->llc);
	}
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
	return (BIT_ULL(pmu->core->general) - 1) | (BIT_ULL(pmu->core->fixed) - 1) << FIXED0;
}

static void start_details(void)
{
	if (lab_detailed)
		return;
	lab_detailed = true;
	tb_flush(current_cpu);
}

static uint64_t reading(const struct pmu *pmu, const struct counter *counter)
{
	return (counter->kernel ? quantity_in(pmu, counter->quantity, false) : 0) +
	       (counter->user ? quantity_in(pmu, counter->quantity, true) : 0);
}

/* Linux asks for an NMI, so no other way of delivery is provided. */
static void raise_overflow_interrupt(struct pmu *pmu)
{
	uint32_t *entry = &APIC_COMMON(env_archcpu(pmu->env)->apic_state)->lvt[APIC_LVT_PERFORM];
	CPUState *cpu = env_cpu(pmu->env);
	uint32_t could = cpu->can_do_io;

	if (*entry & APIC_LVT_MASKED || (*entry >> 8 & 7) != APIC_DM_NMI)
		return;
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

	for_each_counter(n, pmu->running) {
		struct counter *counter = &pmu->counter[n];
		uint64_t now = reading(pmu, counter);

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
	uint64_t steps = counter_mask(), fastest = CYCLES_PER_STEP * pmu->core->slots;

	for_each_counter(n, pmu->running)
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

static enum quantity selected_quantity(const struct pmu *pmu, uint64_t select)
{
	if (!(select & SELECT_ENABLE) || test_bit(select & 0xffff, settings.zero))
		return NOTHING;
	for (const struct event *event = pmu->core->events; event->code; event++)
		if (event->code == (select & 0xffff))
			return event->quantity;
	return NOTHING;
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
	for_each_counter(n, existing_counters(pmu) & pmu->global_control) {
		struct counter *counter = &pmu->counter[n];
		uint64_t select = intel_select(pmu, n);

		counter->quantity = selected_quantity(pmu, select);
		if (counter->quantity == NOTHING)
			continue;
		if (counter->quantity >= FIRST_DETAILED)
			start_details();
		choose_rings(counter, select, settings.defects[n]);
		counter->interrupts = select & SELECT_INTERRUPT;
		counter->seen = reading(pmu, counter);
		pmu->running |= BIT_ULL(n);
	}
	set_deadline(pmu);
}
