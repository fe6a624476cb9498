// SPDX-License-Identifier: MIT
/*
 * The msr and kmod backends. They differ only in the route to the registers.
 *
 * The counters run from open() to close(). Starting and stopping are reads: they cost no write,
 * and leave no moment at which a counter of ours looks free.
 */
#include <stdlib.h>
#include <time.h>

#include <hwtally/util.h>

#include "count/direct/lease.h"
#include "machine/machine.h"
#include "workload/trigger.h"

/* Events in a nanosecond that no counter exceeds: wide cores, and boxes that add up occupancy. */
#define FASTEST_RATE 64
#define SUSPEND_NS HWT_NS_PER_SECOND
#define FIRST_POLL_NS HWT_NS_PER_SECOND

/* What one slot has counted. */
struct meter {
	struct hwt_reading reading;
	uint64_t count;	  /* the register, when it was last read */
	uint64_t read_ns; /* that time */
	bool frozen;	  /* the register no longer counts our event */
};

struct counting {
	struct hwt_lease lease;
	struct meter *meters; /* for each slot */
	bool *advanced;	      /* for each event */
	bool running;
	bool cpus_may_come;
	uint64_t asleep_ns;
	uint64_t started_ns;
	uint64_t longest_poll_ns; /* reads this far apart miss no wrap */
};

static void doubt(struct meter *meter, const char *cause)
{
	if (meter->reading.status == HWT_COUNTED) {
		meter->reading.status = HWT_SUSPECT;
		meter->reading.cause = cause;
	}
}

static uint64_t largest_count(const struct hwt_slot *slot)
{
	return UINT64_MAX >> (64 - slot->width) % 64;
}

/* Returns the shortest time in which the counter can wrap around. */
static uint64_t lap_ns(const struct hwt_slot *slot)
{
	return largest_count(slot) / FASTEST_RATE;
}

static void advance(struct hwt_set *set, const struct hwt_slot *slot, struct meter *meter,
		    uint64_t count, uint64_t now)
{
	const char *event = set->events->items[slot->event]->name;
	const uint64_t step = (count - meter->count) & largest_count(slot);
	const uint64_t elapsed = now - meter->read_ns;

	if (count < meter->count && step > largest_count(slot) / 2 && elapsed < lap_ns(slot) / 2) {
		doubt(meter, "counter-stolen");
		hwt_findings_add(&set->findings, HWT_ERROR, "counter-stolen",
				 "use the perf backend, which shares the counters with perf",
				 "another program reset the counter of %s", event);
		return;
	}
	meter->reading.raw += step;
	if (elapsed > lap_ns(slot)) {
		doubt(meter, "may-have-wrapped");
		hwt_finding_set_fix(
			hwt_findings_add(&set->findings, HWT_ERROR, "may-have-wrapped", NULL,
					 "the counter of %s was not read for so long that it may "
					 "have wrapped around",
					 event),
			"read it at least every %.3g seconds", (double)lap_ns(slot) / 2e9);
	}
}

static void report_lower_bound(struct hwt_set *set, const struct hwt_slot *slot,
			       const struct meter *meter)
{
	struct hwt_finding *finding = hwt_findings_add(
		&set->findings, HWT_NOTE, "counter-stolen",
		"with -I, the intervals before the counter was taken are still right",
		"%s is only a lower bound: it ends at the last read before another program took "
		"its counter",
		set->events->items[slot->event]->name);

	if (finding && !finding->evidence)
		hwt_finding_set_evidence(finding, "on CPU %d it covers the first %.3f seconds",
					 slot->place.cpu, (double)meter->reading.enabled_ns / 1e9);
}

/* Returns whether the count can be used. */
static bool inspect(struct hwt_set *set, const struct hwt_slot *slot, struct meter *meter)
{
	struct counting *counting = set->backend_data;
	struct hwt_lease *lease = &counting->lease;
	const struct hwt_counter_setting *broken = hwt_lease_broken(lease, slot);
	const int error = broken ? lease->reads[broken->op].error : 0;
	const bool was_offline = meter->reading.offline;
	const char *cause;

	/* What was counted just before a CPU left, or just after it came, may be lost. */
	meter->reading.offline = error == -ENXIO;
	meter->reading.gaps += meter->reading.offline != was_offline;
	if (!broken || (was_offline && meter->reading.offline))
		return !broken;
	cause = hwt_lease_report(lease, slot, broken, &set->findings);
	if (meter->reading.offline)
		return false;
	doubt(meter, was_offline ? "cpu-offline" : cause);
	meter->frozen = !error && broken == &slot->settings[HWT_LOCAL];
	if (meter->frozen)
		report_lower_bound(set, slot, meter);
	return !error && !meter->frozen;
}

static void update(struct hwt_set *set, size_t index, uint64_t now)
{
	struct counting *counting = set->backend_data;
	const struct hwt_slot *slot = &counting->lease.plan.slots[index];
	const uint64_t count = counting->lease.reads[index].value & largest_count(slot);
	struct meter *meter = &counting->meters[index];
	const bool was_offline = meter->reading.offline;

	if (!meter->frozen && inspect(set, slot, meter)) {
		if (counting->running)
			advance(set, slot, meter, count, now);
		meter->count = count;
	}
	if (counting->running && !(was_offline && meter->reading.offline)) {
		meter->reading.enabled_ns += now - meter->read_ns;
		meter->reading.running_ns = meter->reading.enabled_ns;
	}
	meter->read_ns = now;
	counting->advanced[slot->event] |= meter->reading.raw != 0;
}

/* Returns whether the list of CPUs in that file has one that we do not count. */
static bool has_other_cpus(struct hwt_set *set, const char *file)
{
	struct hwt_cpuset cpus;

	if (hwt_host_read_cpus(hwt_machine_host(set->machine), &cpus, HWT_CPU_DIR "/%s", file))
		return false;
	hwt_cpuset_subtract(&cpus, &set->cpus);
	return hwt_cpuset_count(&cpus);
}

static uint64_t time_asleep(void)
{
	const uint64_t awake = hwt_now_ns();

	return HWT_MAX(hwt_since_boot_ns(), awake) - awake;
}

/* Time that the counters cannot account for, whatever their registers say. */
static const char *find_gap(struct hwt_set *set)
{
	struct counting *counting = set->backend_data;
	const uint64_t before = counting->asleep_ns;

	counting->asleep_ns = time_asleep();
	if (!counting->running)
		return NULL;
	if (counting->asleep_ns > before + SUSPEND_NS)
		return "the machine was suspended for some of the time";
	if (counting->cpus_may_come && has_other_cpus(set, "online"))
		return "a CPU came online after the start, and is not counted";
	return NULL;
}

static void sweep(struct hwt_set *set)
{
	struct counting *counting = set->backend_data;
	const char *gap;
	uint64_t now;

	hwt_lease_read(&counting->lease);
	now = hwt_now_ns();
	gap = find_gap(set);
	if (gap)
		hwt_findings_add(&set->findings, HWT_WARNING, "cpu-offline", NULL, "%s", gap);
	for (size_t i = 0; i < counting->lease.plan.slot_count; i++) {
		update(set, i, now);
		counting->meters[i].reading.gaps += gap != NULL;
	}
	/*
	 * A thief overwrites all that was counted since the last read. Reading each time that the
	 * run has doubled in length saves at least half, for a dozen interruptions in an hour.
	 */
	set->poll_ns = HWT_MIN(HWT_MAX(now - counting->started_ns, FIRST_POLL_NS),
			       counting->longest_poll_ns);
}

/* A counter is read by the kernel on its own CPU, so a steady event happens between two reads. */
static bool always_advances(const struct hwt_slot *slot, const struct hwt_plan *plan)
{
	return slot->steady && plan->events->items[slot->event]->rings & HWT_KERNEL;
}

/* Whether nothing shows that a counter which says zero could have said anything else. */
static bool is_dead(const struct counting *counting, const struct hwt_slot *slot)
{
	const struct hwt_plan *plan = &counting->lease.plan;

	if (always_advances(slot, plan))
		return true;
	if (slot->proven || counting->advanced[slot->event])
		return false;
	/* A box cannot be probed, but its counters share one clock and one freeze bit. */
	for (size_t i = 0; slot->place.box != HWT_CORE && i < plan->slot_count; i++)
		if (plan->slots[i].place.box != HWT_CORE && counting->meters[i].reading.raw)
			return false;
	return true;
}

static void report_dead(struct hwt_set *set, const struct hwt_slot *slot)
{
	const char *event = set->events->items[slot->event]->name;
	struct hwt_finding *finding;

	if (slot->place.box != HWT_CORE) {
		hwt_findings_add(&set->findings, HWT_ERROR, "not-advancing",
				 "check its filter, and add an uncore event that is sure to happen",
				 "%s stays at zero, and so does every other uncore counter", event);
		return;
	}
	finding = hwt_findings_add(&set->findings, HWT_ERROR, "not-advancing",
				   "`hwtally doctor --probe` tries every counter",
				   "%s stays at zero on %s, which is enabled but %s", event,
				   hwt_counter_name(slot->counter),
				   slot->steady ? "does not count" : "did not count cycles either");
	if (finding && !finding->evidence)
		hwt_finding_set_evidence(finding, "first seen on CPU %d", slot->place.cpu);
}

static int direct_refresh(struct hwt_set *set)
{
	const struct counting *counting = set->backend_data;

	if (counting->running)
		sweep(set);
	return 0;
}

static int direct_read(struct hwt_set *set, struct hwt_reading *readings)
{
	struct counting *counting = set->backend_data;
	const struct hwt_plan *plan = &counting->lease.plan;

	for (size_t i = 0; i < plan->slot_count; i++) {
		struct hwt_reading *reading = &readings[i];

		*reading = counting->meters[i].reading;
		if (!counting->started_ns || reading->raw || reading->status != HWT_COUNTED ||
		    reading->gaps || !is_dead(counting, &plan->slots[i]))
			continue;
		reading->status = HWT_SUSPECT;
		reading->cause = "not-advancing";
		report_dead(set, &plan->slots[i]);
	}
	return 0;
}

/* Which box a line belongs to is not known, so any box may be the one that advances. */
static int sum_counts(struct counting *counting, const struct hwt_slot *slot, uint64_t *sum)
{
	const struct hwt_plan *plan = &counting->lease.plan;
	int err = 0;

	*sum = 0;
	for (const struct hwt_slot *at = plan->slots; !err && at < plan->slots + plan->slot_count;
	     at++) {
		uint64_t count = 0;

		if (at == slot || (slot->place.box != HWT_CORE && at->event == slot->event))
			err = hwt_direct_read(plan->direct, at->place.cpu,
					      at->settings[HWT_COUNT].reg, &count);
		*sum += count;
	}
	return err;
}

/* The counter runs until the set is closed, so it can be tried as it is, without a write. */
static int direct_try_trigger(struct hwt_set *set, size_t channel,
			      const struct hwt_encoding *encoding, unsigned int rings,
			      unsigned int trigger)
{
	struct counting *counting = set->backend_data;
	const struct hwt_slot *slot = &counting->lease.plan.slots[channel];
	uint64_t before = 0, after = 0;
	int err;

	/* Before the start, the probe counted this counter's event, or cycles, in both rings. */
	if (slot->place.box == HWT_CORE && rings != set->events->items[slot->event]->rings)
		return slot->proven && slot->steady;
	err = hwt_move_to_cpu(slot->place.cpu);
	if (!err)
		err = sum_counts(counting, slot, &before);
	if (!err)
		err = hwt_run_trigger(trigger);
	if (!err)
		err = sum_counts(counting, slot, &after);
	return err ? err : after != before;
}

static int direct_start(struct hwt_set *set)
{
	struct counting *counting = set->backend_data;

	if (!counting->started_ns)
		counting->started_ns = hwt_now_ns();
	sweep(set);
	counting->running = true;
	return 0;
}

static int direct_stop(struct hwt_set *set)
{
	struct counting *counting = set->backend_data;

	direct_refresh(set);
	counting->running = false;
	return 0;
}

static int add_channel(struct hwt_set *set, const struct hwt_slot *slot)
{
	const struct counting *counting = set->backend_data;
	const struct hwt_uncore *uncore =
		hwt_registers_uncore(counting->lease.direct.registers.cores[0].table);
	struct hwt_channel channel = { slot->event, slot->place,
				       set->events->items[slot->event]->rings, slot->counter };
	struct hwt_place place;

	if (slot->place.box != HWT_CORE) {
		/* The CPU only serves to reach the box, and did not cause its events. */
		channel.place.cpu = -1;
		channel.rings = HWT_BOTH_RINGS;
		if (uncore->per_cache &&
		    hwt_machine_place(set->machine, slot->place.cpu, &place) == 0)
			channel.place.box = place.box;
	}
	return hwt_set_add_channel(set, &channel);
}

static int add_channels(struct hwt_set *set)
{
	struct counting *counting = set->backend_data;
	const struct hwt_plan *plan = &counting->lease.plan;

	counting->meters = calloc(plan->slot_count + 1, sizeof(*counting->meters));
	counting->advanced = calloc(set->events->count + 1, sizeof(*counting->advanced));
	if (!counting->meters || !counting->advanced)
		return hwt_no_memory();
	counting->longest_poll_ns = UINT64_MAX;
	for (size_t i = 0; i < plan->slot_count; i++) {
		int err = add_channel(set, &plan->slots[i]);

		if (err < 0)
			return err;
		counting->longest_poll_ns =
			HWT_MIN(counting->longest_poll_ns, lap_ns(&plan->slots[i]) / 4);
		if (plan->slots[i].leaks)
			doubt(&counting->meters[i], "smt-leak");
	}
	return 0;
}

static int direct_open(struct hwt_set *set)
{
	const bool module = hwt_find_backend(set->options.backend) == &hwt_kmod_backend;
	struct counting *counting = calloc(1, sizeof(*counting));
	struct hwt_lease *lease;
	int err;

	if (!counting)
		return hwt_no_memory();
	lease = &counting->lease;
	set->backend_data = counting;
	if (!set->cpu_wide)
		hwt_findings_add(
			&set->findings, HWT_NOTE, "cpu-wide", NULL,
			"the %s backend counts whole CPUs, so other programs' work is included",
			module ? "kmod" : "msr");
	set->cpu_wide = true;
	counting->cpus_may_come = !set->options.cpus && has_other_cpus(set, "present");
	lease->plan = (struct hwt_plan){
		.events = set->events, .cpus = set->cpus, .findings = &set->findings, .set = set
	};
	err = hwt_direct_init(&lease->direct, set->machine);
	if (!err)
		err = hwt_lease_check_options(lease, &set->options, module);
	if (!err)
		err = hwt_direct_connect(&lease->direct, module);
	if (!err)
		err = hwt_lease_take(lease);
	return err ? err : add_channels(set);
}

static void direct_close(struct hwt_set *set)
{
	struct counting *counting = set->backend_data;
	const struct hwt_finding *left;
	struct hwt_findings findings hwt_auto_clear = { 0 };

	hwt_lease_end(&counting->lease, &findings);
	/* hwt_close() returns nothing, and a failed open has the more telling error. */
	left = hwt_findings_find(&findings, "restore-incomplete");
	if (left && counting->meters)
		hwt_raise(left);
	free(counting->meters);
	free(counting->advanced);
	free(counting);
}

/* What cannot be read here is left for open() to explain. */
static uint64_t direct_busy(struct hwt_machine *machine, const struct hwt_core_type *type,
			    bool module)
{
	struct hwt_direct direct;
	uint64_t busy = 0;

	if (hwt_direct_init(&direct, machine) == 0 && hwt_direct_connect(&direct, module) == 0)
		hwt_for_each_bit(counter, hwt_core_counters(type))
			hwt_for_each_cpu(cpu, &type->cpus)
				if (hwt_counter_busy(&direct, cpu, HWT_CORE, counter) > 0)
					busy |= HWT_BIT(counter);
	hwt_direct_close(&direct);
	return busy;
}

static uint64_t msr_busy(struct hwt_machine *machine, const struct hwt_core_type *type)
{
	return direct_busy(machine, type, false);
}

static uint64_t kmod_busy(struct hwt_machine *machine, const struct hwt_core_type *type)
{
	return direct_busy(machine, type, true);
}

#define DIRECT_CALLS                                                                     \
	.direct = true, .open = direct_open, .start = direct_start, .stop = direct_stop, \
	.refresh = direct_refresh, .read = direct_read, .close = direct_close,           \
	.try_trigger = direct_try_trigger

const struct hwt_backend hwt_msr_backend = { .name = "msr", .busy = msr_busy, DIRECT_CALLS };
const struct hwt_backend hwt_kmod_backend = { .name = "kmod", .busy = kmod_busy, DIRECT_CALLS };
