// SPDX-License-Identifier: MIT
/* The life of a counter set: open, start, stop and close. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/identity.h>
#include <hwtally/pmu.h>
#include <hwtally/util.h>

#include "count/options.h"
#include "count/set.h"
#include "diagnose/perf.h"
#include "os/file.h"

int hwt_set_add_channel(struct hwt_set *set, const struct hwt_channel *channel)
{
	struct hwt_counters *counters = hwt_counters_of(set);

	if (hwt_append(counters->channels, counters->channel_count, *channel))
		return hwt_no_memory();
	return (int)counters->channel_count - 1;
}

int hwt_set_add_task(struct hwt_set *set, const struct hwt_task *task)
{
	struct hwt_counters *counters = hwt_counters_of(set);

	if (hwt_append(counters->tasks, counters->task_count, (struct hwt_task){ 0 }) ||
	    hwt_task_copy(hwt_set_task(set, counters->task_count), task))
		return hwt_no_memory();
	return (int)counters->task_count;
}

struct hwt_task *hwt_set_task(struct hwt_set *set, size_t number)
{
	return &hwt_counters_of(set)->tasks[number - 1];
}

int hwt_set_lose_event(struct hwt_set *set, size_t event, int err)
{
	struct hwt_event_state *state = &hwt_counters_of(set)->states[event];
	bool allowed =
		set->options.flags & HWT_ALLOW_MISSING || set->events->items[event]->optional;

	if (!allowed || err == -ENOMEM)
		return err;
	if (!state->lost)
		state->lost = hwt_findings_add_error(&set->findings, HWT_ERROR);
	return state->lost ? 0 : hwt_no_memory();
}

bool hwt_set_has_lost(const struct hwt_set *set, size_t event)
{
	const struct hwt_counters *counters = hwt_counters_of(set);

	return counters->states[event].lost || hwt_is_time(counters, event);
}

static int refuse_chosen_counters(const struct hwt_counters *counters)
{
#if defined(__x86_64__)
	static const char fix[] = "use --backend msr or --backend kmod, or leave out the '@'";
#else
	static const char fix[] = "leave out the '@': the backends msr and kmod need x86-64";
#endif
	const struct hwt_events *events = counters->set.events;

	if (counters->backend->direct)
		return 0;
	for (size_t i = 0; i < events->count; i++)
		if (events->items[i]->counter != HWT_ANY_COUNTER)
			return hwt_fail(-EINVAL, "wrong-backend", fix,
					"%s: the %s backend cannot choose a counter",
					events->items[i]->name, counters->backend->name);
	return 0;
}

/* The kernel accepts :G for any event, and would then count the host's. */
static int refuse_sides(struct hwt_counters *counters, size_t index)
{
	const struct hwt_event *event = counters->set.events->items[index];

	if ((event->host_only || event->guest_only) && counters->backend != &hwt_perf_backend)
		return hwt_fail(-EINVAL, "wrong-backend", "use the perf backend",
				"%s: the %s backend cannot tell a guest from its host", event->name,
				counters->backend->name);
	if (event->guest_only && event->encoding_count && event->encodings[0]->kind != HWT_PMU_CORE)
		return hwt_fail(-EINVAL, "bad-input", "leave out :G",
				"%s: only the counters of a core can tell a guest from its host",
				event->name);
	return 0;
}

/* Of an absent PMU the diagnosis knows more than the event: the hypervisor and its switch. */
static void explain_missing(const struct hwt_counters *counters, const struct hwt_finding *missing)
{
	if (!hwt_is_no_pmu_cause(missing->cause) ||
	    hwt_machine_check_pmu(counters->set.machine) == 0)
		hwt_raise(missing);
}

static int read_events(struct hwt_counters *counters, const char *list,
		       const struct hwt_events *parsed)
{
	struct hwt_set *set = &counters->set;
	int err = parsed ? hwt_events_subset(&set->events, parsed, NULL) :
			   hwt_events_parse(&set->events, set->machine, set->options.catalog, list);

	if (err)
		return err;
	if (!set->events->count)
		return hwt_fail(-EINVAL, "bad-input", NULL, "the list of events is empty");
	counters->states = calloc(set->events->count, sizeof(*counters->states));
	if (!counters->states)
		return hwt_no_memory();
	if (hwt_counts_inside(set))
		counters->backend = &hwt_inside_backend;
	err = refuse_chosen_counters(counters) ?: hwt_times_open(counters);
	for (size_t i = 0; i < set->events->count && !err; i++)
		err = refuse_sides(counters, i);
	if (counters->backend->simulated)
		return err;
	for (size_t i = 0; i < set->events->count && !err; i++) {
		if (set->events->items[i]->missing) {
			explain_missing(counters, set->events->items[i]->missing);
			err = hwt_set_lose_event(set, i, -ENOENT);
		}
	}
	return err ? err : hwt_findings_append(&set->findings, &set->events->findings);
}

/* The child comes before the counters, so that it never holds a descriptor of theirs. */
static int prepare_command(struct hwt_counters *counters)
{
	struct hwt_set *set = &counters->set;
	char *const *argv = set->options.command;
	struct hwt_cpuset pin;
	int err = 0;

	if (set->options.pin)
		err = hwt_machine_parse_cpus(set->machine, set->options.pin, &pin);
	if (!err && set->options.flags & HWT_PIN_THREADS)
		err = hwt_pinning_open(counters, &pin, &counters->setup.environment);
	if (!err && counters->backend->wrap)
		err = counters->backend->wrap(set, &argv);
	if (!err)
		err = hwt_command_fork(&counters->command, argv, counters->setup.environment);
	if (!err && set->options.pin)
		err = hwt_pin(counters->command.pid, &pin, &set->findings);
	if (!err && counters->pinning)
		hwt_pinning_start(counters);
	return err;
}

static int name_target(struct hwt_counters *counters)
{
	const struct hwt_options *options = &counters->set.options;
	char *cpus;

	if (options->cgroup || options->pid) {
		counters->target = hwt_targets_describe(&counters->set.targets);
	} else if (counters->set.cpu_wide) {
		cpus = hwt_cpuset_format(&counters->set.cpus);
		counters->target = cpus ? hwt_format("cpus %s", cpus) : NULL;
		free(cpus);
	} else {
		counters->target = strdup(options->command ? "command" : "thread");
	}
	return counters->target ? 0 : hwt_no_memory();
}

static int check_system(const struct hwt_counters *counters)
{
	const struct hwt_options *options = &counters->set.options;

	if (counters->backend != &hwt_kmod_backend)
		return hwt_need_linux("every backend but kmod");
	if (hwt_names_tasks(options) || hwt_names_cgroups(options) ||
	    options->flags & (HWT_BY_TASK | HWT_PIN_THREADS))
		return hwt_need_linux("following processes, threads or cgroups");
	return 0;
}

static int set_up(struct hwt_counters *counters, const char *events,
		  const struct hwt_events *parsed)
{
	struct hwt_set *set = &counters->set;
	int err = 0;

	counters->backend = hwt_find_backend(set->options.backend);
	if (!counters->backend)
		return -EINVAL;
	err = check_system(counters);
	if (err)
		return err;
	if (set->options.flags & HWT_BY_TASK && !counters->backend->by_task)
		return hwt_fail(-EINVAL, "wrong-backend", "use the perf backend",
				"the %s backend cannot tell threads or processes apart",
				counters->backend->name);
	set->machine = set->options.machine;
	counters->owns_machine = !set->machine;
	if (!set->machine)
		err = hwt_machine_open(&set->machine, NULL);
	else if (!hwt_machine_is_live(set->machine))
		err = hwt_fail(-EINVAL, "bad-input", NULL,
			       "a machine that was read from a file cannot be used for counting");
	if (!err)
		err = hwt_choose_target(counters);
	if (!err)
		err = read_events(counters, events, parsed);
	if (!err && set->options.command)
		err = prepare_command(counters);
	if (err)
		return err;
	hwt_watch_targets(counters);
	err = counters->backend->open(set);
	if (!err && !counters->backend->simulated)
		err = hwt_relations_find(&counters->relations, set->machine, set->events);
	return err ? err : name_target(counters);
}

int hwt_open_set(struct hwt_counters **counters, const char *events,
		 const struct hwt_events *parsed, const struct hwt_options *options,
		 const struct hwt_command_setup *setup, const struct hwt_sampling *sampling)
{
	static const struct hwt_owner nobody;
	struct hwt_counters *opened;
	int err;

	if (counters)
		*counters = NULL;
	if (!counters || (!events && !parsed))
		return hwt_fail(-EINVAL, "bad-input", NULL, "hwt_open() was given a null pointer");
	opened = calloc(1, sizeof(*opened));
	if (!opened)
		return hwt_no_memory();
	opened->fast.owner = &nobody;
	opened->fast.fd = -1;
	opened->process = -1;
	opened->set.sampling = sampling;
	if (setup)
		opened->setup = *setup;
	hwt_command_init(&opened->command);
	pthread_mutex_init(&opened->lock, NULL);

	err = hwt_copy_options(&opened->set.options, options);
	if (!err)
		err = set_up(opened, events, parsed);
	if (!err && !opened->set.options.command && !(opened->set.options.flags & HWT_STOPPED))
		err = hwt_start(opened);
	if (err)
		hwt_close(opened);
	else
		*counters = opened;
	return err;
}

int hwt_open(struct hwt_counters **counters, const char *events, const struct hwt_options *options)
{
	return hwt_open_set(counters, events, NULL, options, NULL, NULL);
}

int hwt_open_events(struct hwt_counters **counters, const struct hwt_events *events,
		    const struct hwt_options *options)
{
	return hwt_open_set(counters, NULL, events, options, NULL, NULL);
}

void hwt_close(struct hwt_counters *counters)
{
	if (!counters)
		return;
	hwt_command_close(&counters->command);
	hwt_pinning_close(counters->pinning);
	if (counters->set.backend_data)
		counters->backend->close(&counters->set);
	hwt_close_same(counters->process, counters->process_identity);
	hwt_layout_clear(&counters->layout);
	hwt_zeros_clear(&counters->zeros);
	hwt_relations_clear(&counters->relations);
	hwt_sample_free(counters->scratch);
	hwt_findings_clear(&counters->set.findings);
	hwt_events_free(counters->set.events);
	hwt_targets_clear(&counters->set.targets);
	if (counters->owns_machine)
		hwt_machine_close(counters->set.machine);
	pthread_mutex_destroy(&counters->lock);
	hwt_for_each_struct(task, counters->tasks, counters->task_count)
		hwt_task_clear(task);
	free(counters->tasks);
	free(counters->channels);
	free(counters->states);
	free(counters->target);
	free(counters);
}

static int start_backend(struct hwt_counters *counters)
{
	int err = counters->backend->start(&counters->set);

	if (err)
		return err;
	counters->running = true;
	counters->read_ns = hwt_now_ns();
	/* Time that the set stood still is no part of its elapsed time. */
	counters->started_ns += counters->read_ns - counters->stopped_ns;
	return 0;
}

int hwt_resume(struct hwt_counters *counters)
{
	int err;

	pthread_mutex_lock(&counters->lock);
	err = counters->running ? 0 : start_backend(counters);
	pthread_mutex_unlock(&counters->lock);
	return err;
}

int hwt_launch(struct hwt_counters *counters)
{
	if (!counters->set.options.command)
		return 0;
	counters->launched = true;
	counters->paused = !counters->running;
	return hwt_command_exec(&counters->command);
}

int hwt_start(struct hwt_counters *counters)
{
	if (counters->launched)
		return hwt_fail(-EALREADY, "bad-input", "open another set",
				"a counter set runs its command only once");
	return hwt_resume(counters) ?: hwt_launch(counters);
}

int hwt_stop(struct hwt_counters *counters)
{
	int err = 0;

	pthread_mutex_lock(&counters->lock);
	if (counters->running) {
		counters->stopped_ns = hwt_now_ns();
		counters->running = false;
		counters->paused |= counters->command.pid != 0;
		err = counters->backend->stop(&counters->set);
	}
	pthread_mutex_unlock(&counters->lock);
	return err;
}

size_t hwt_event_count(const struct hwt_counters *counters)
{
	return counters->set.events->count;
}

const char *hwt_event_name(const struct hwt_counters *counters, size_t index)
{
	return index < hwt_event_count(counters) ? counters->set.events->items[index]->name : NULL;
}

const struct hwt_finding *hwt_event_missing(const struct hwt_counters *counters, size_t index)
{
	return index < hwt_event_count(counters) ? counters->states[index].lost : NULL;
}

const struct hwt_events *hwt_counters_events(const struct hwt_counters *counters)
{
	return counters->set.events;
}

const struct hwt_findings *hwt_counters_findings(const struct hwt_counters *counters)
{
	return &counters->set.findings;
}

uint64_t hwt_started_ns(const struct hwt_counters *counters)
{
	return counters->started_ns;
}

int64_t hwt_command_pid(const struct hwt_counters *counters)
{
	return counters->command.pid;
}

int hwt_command_status(const struct hwt_counters *counters)
{
	return counters->command.status;
}
