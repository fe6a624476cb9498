// SPDX-License-Identifier: MIT
/* Evidence for a count of zero: who needs it, running the triggers, and what their outcome means.
 */
#include <stdlib.h>

#include <hwtally/util.h>

#include "count/set.h"
#include "diagnose/zero.h"
#include "os/process.h"
#include "workload/trigger.h"

/* One attempt to make a channel's event happen. */
struct attempt {
	struct hwt_set *set;
	size_t channel;
	const struct hwt_encoding *encoding;
	unsigned int rings;
	unsigned int triggers;
	int result; /* 1 if the event advanced, 0 if not, or a negative errno if nobody can tell */
};

static bool is_hardware(const struct hwt_event *event)
{
	return event->encoding_count && event->encodings[0]->kind != HWT_PMU_SOFTWARE &&
	       !hwt_word_in(event->encodings[0]->pmu, "tracepoint breakpoint kprobe uprobe");
}

bool hwt_zero_needs_evidence(struct hwt_machine *machine, const struct hwt_event *event)
{
	return is_hardware(event) && hwt_machine_processor(machine)->hypervisor;
}

/* NULL for a task, which may run on any. */
static const struct hwt_core_type *core_type_of(const struct hwt_counters *counters, size_t channel)
{
	const int cpu = counters->channels[channel].place.cpu;

	return cpu < 0 ? NULL : hwt_machine_type_of(counters->set.machine, cpu);
}

static bool share_evidence(const struct hwt_counters *counters, size_t a, size_t b)
{
	return counters->channels[a].event == counters->channels[b].event &&
	       counters->channels[a].counter == counters->channels[b].counter &&
	       core_type_of(counters, a) == core_type_of(counters, b);
}

static int add_channel(struct hwt_counters *counters, size_t channel)
{
	const struct hwt_event *event =
		counters->set.events->items[counters->channels[channel].event];
	struct hwt_zeros *zeros = &counters->zeros;
	size_t at = 0;

	if (!counters->backend->try_trigger ||
	    !(counters->backend->direct || hwt_zero_needs_evidence(counters->set.machine, event)))
		return hwt_append(zeros->evidence_of, zeros->channel_count, SIZE_MAX);
	while (at < zeros->evidence_count &&
	       !share_evidence(counters, zeros->evidence[at].channel, channel))
		at++;
	if (at == zeros->evidence_count &&
	    hwt_append(zeros->evidence, zeros->evidence_count, (struct hwt_evidence){ channel }))
		return -ENOMEM;
	return hwt_append(zeros->evidence_of, zeros->channel_count, at);
}

int hwt_zeros_observe(struct hwt_counters *counters, const struct hwt_sample *sample)
{
	struct hwt_zeros *zeros = &counters->zeros;

	while (zeros->channel_count < sample->count)
		if (add_channel(counters, zeros->channel_count))
			return hwt_no_memory();
	for (size_t i = 0; zeros->evidence_count && i < sample->count; i++) {
		const size_t at = zeros->evidence_of[i];

		zeros->any_advanced |= sample->readings[i].raw != 0;
		if (sample->readings[i].raw && at != SIZE_MAX) {
			zeros->evidence[at].advanced = true;
			zeros->reassigned |= zeros->evidence[at].on_dead_counter;
		}
	}
	return 0;
}

void hwt_zeros_clear(struct hwt_zeros *zeros)
{
	free(zeros->evidence);
	free(zeros->evidence_of);
}

static void *run_triggers(void *argument)
{
	struct attempt *attempt = argument;
	const struct hwt_backend *backend = hwt_counters_of(attempt->set)->backend;

	attempt->result = 0;
	hwt_for_each_bit(bit, attempt->triggers)
		if (attempt->result == 0)
			attempt->result =
				backend->try_trigger(attempt->set, attempt->channel,
						     attempt->encoding, attempt->rings, 1U << bit);
	return NULL;
}

/*
 * In a thread of its own, so that the caller's counters and regions see none of the work, and its
 * affinity, last error and signals stay as they are.
 */
static int run_apart(struct attempt *attempt)
{
	int err = hwt_run_in_thread(run_triggers, attempt);

	return err ? err : attempt->result;
}

static const struct hwt_encoding *encoding_on(const struct hwt_event *event,
					      const struct hwt_core_type *type)
{
	for (size_t i = 0; i < event->encoding_count; i++)
		if (event->encodings[i]->core_type == type)
			return event->encodings[i];
	return event->encodings[0];
}

/* Such a set counts the trigger too, as it counts all else that hwtally does. */
static bool counts_our_threads(const struct hwt_counters *counters)
{
	const struct hwt_options *options = &counters->set.options;

	if (counters->set.cpu_wide)
		return counters->running && !options->cgroup;
	return counters->running && !options->command && options->flags & HWT_INHERIT;
}

static void note_own_work(struct hwt_counters *counters)
{
	if (counts_our_threads(counters))
		hwt_findings_add(&counters->set.findings, HWT_NOTE, "zero-checked", NULL,
				 "hwtally ran a short workload to check a count of zero, and the "
				 "counts that follow include it");
}

/* The event has stayed at zero under a trigger that must make it happen. */
static enum hwt_zero_fault find_fault(const struct attempt *failed)
{
	struct attempt wider = *failed, alone = *failed;

	wider.rings = HWT_BOTH_RINGS;
	if (failed->rings != HWT_BOTH_RINGS && run_apart(&wider) > 0)
		return HWT_ZERO_DEAD_RING;
	alone.channel = HWT_NO_CHANNEL;
	if (!hwt_counters_of(failed->set)->backend->direct && run_apart(&alone) > 0)
		return HWT_ZERO_DEAD_COUNTER;
	return HWT_ZERO_DEAD;
}

static void gather(struct hwt_counters *counters, size_t index, bool counter_is_dead,
		   struct hwt_evidence *evidence)
{
	struct hwt_set *set = &counters->set;
	const struct hwt_channel *channel = &counters->channels[index];
	const struct hwt_event *event = set->events->items[channel->event];
	struct attempt attempt = { set, index, encoding_on(event, core_type_of(counters, index)),
				   channel->rings };
	unsigned int known =
		hwt_known_trigger(set->machine, event, attempt.encoding, attempt.rings);
	struct hwt_zero zero = { event, channel->rings, channel->counter, HWT_ZERO_NO_TRIGGER };
	int advanced;

	evidence->tried = true;
	attempt.triggers = (known ?: HWT_TRIGGER_ANY) & hwt_possible_triggers();
	/* Without the instructions that it counts, zero is the only count that an event can have.
	 */
	advanced = attempt.triggers ? run_apart(&attempt) : 1;
	evidence->advanced = advanced > 0;
	if (attempt.triggers && advanced >= 0)
		note_own_work(counters);
	if (evidence->advanced)
		return;
	if (advanced < 0)
		zero.fault = attempt.encoding->core_type ? HWT_ZERO_UNTRIED : HWT_ZERO_NO_TRIGGER;
	else if (known)
		zero.fault = find_fault(&attempt);
	evidence->on_dead_counter = zero.fault == HWT_ZERO_DEAD_COUNTER;
	if (counter_is_dead && zero.fault != HWT_ZERO_DEAD_RING)
		return;
	evidence->status = zero.fault >= HWT_ZERO_DEAD_RING ? HWT_MISSING : HWT_SUSPECT;
	evidence->finding = hwt_rule_zero(set->machine, &zero, &set->findings);
}

const struct hwt_evidence *hwt_zero_doubt(struct hwt_counters *counters, size_t channel,
					  const struct hwt_reading *reading)
{
	const size_t at = counters->zeros.evidence_of[channel];
	const bool counter_is_dead = hwt_same(reading->cause, "not-advancing");
	struct hwt_evidence *evidence;

	/* Any other cause explains the zero already. */
	if (at == SIZE_MAX || (reading->status != HWT_COUNTED && !counter_is_dead))
		return NULL;
	evidence = &counters->zeros.evidence[at];
	if (!evidence->advanced && !evidence->tried)
		gather(counters, channel, counter_is_dead, evidence);
	return evidence->advanced || !evidence->finding ? NULL : evidence;
}

int hwt_zeros_check_all(struct hwt_counters *counters)
{
	int err;

	pthread_mutex_lock(&counters->lock);
	err = hwt_take_sample(counters, &counters->scratch) ?:
		      hwt_zeros_observe(counters, counters->scratch);
	for (size_t i = 0; !err && i < counters->scratch->count; i++)
		hwt_zero_doubt(counters, i, &counters->scratch->readings[i]);
	pthread_mutex_unlock(&counters->lock);
	return err;
}

enum hwt_status hwt_try_event(struct hwt_counters *counters, size_t event,
			      const struct hwt_finding **why)
{
	struct hwt_evidence evidence = { .status = HWT_COUNTED };
	size_t channel = 0;

	*why = hwt_event_missing(counters, event);
	if (*why)
		return HWT_MISSING;
	while (channel < counters->channel_count && counters->channels[channel].event != event)
		channel++;
	if (channel < counters->channel_count && is_hardware(counters->set.events->items[event]))
		gather(counters, channel, false, &evidence);
	*why = evidence.finding;
	return *why ? evidence.status : HWT_COUNTED;
}
