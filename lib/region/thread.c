// SPDX-License-Identifier: MIT
/*
 * The life of recorders: the process's start, a thread's first region and its end, and fork. In the
 * simulator this work is paused, so that it is no part of the program's counts.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/count.h>
#include <hwtally/region.h>
#include <hwtally/util.h>

#include "count/set.h"
#include "event/event.h"
#include "os/file.h"
#include "os/process.h"
#include "region/own.h"
#include "region/thread.h"

static void first_begin(struct hwt_site *site, struct hwt_thread *unused);
static void first_end(struct hwt_site *site, struct hwt_thread *unused);

static struct hwt_thread stand_in = { .steps = { first_begin, first_end } };

__thread struct hwt_thread *hwt_this_thread __attribute__((tls_model("initial-exec"))) = &stand_in;

/* In a forked child: the recorder of the thread that forked. */
static __thread struct hwt_thread *forebear;

/* Set while a recorder is made, as malloc() may have regions of its own, and if that failed. */
static __thread bool unavailable;

static struct {
	pthread_once_t once;
	bool listening;	  /* a store was found at the start */
	int attach_error; /* or why a collector's was not, until that has been reported */
	size_t event_count;
	pthread_key_t key;
	pthread_mutex_t lock; /* around the calibration, and all that follows */
	struct hwt_store *store;
	struct hwt_machine *machine;
	size_t recorders;
	bool unloaded;
} process = { .once = PTHREAD_ONCE_INIT, .lock = PTHREAD_MUTEX_INITIALIZER };

static size_t recorder_size(void)
{
	return sizeof(struct hwt_thread) + HWT_EDGES * sizeof(struct hwt_edge) +
	       (HWT_DEPTH_MAX + 1) * hwt_frame_size(process.event_count);
}

/*
 * Its pages are all present, so that no step ever waits for one. It is on the heap, where a leak
 * checker in the program can follow its pointers.
 */
static struct hwt_thread *new_recorder(uint32_t number)
{
	struct hwt_thread *thread = malloc(recorder_size());

	if (!thread)
		return NULL;
	explicit_bzero(thread, recorder_size());
	thread->store = process.store;
	thread->event_count = process.event_count;
	thread->number = number;
	thread->record = &process.store->threads[number];
	thread->record->pid = hwt_process_id();
	thread->record->tid = hwt_thread_id();
	thread->edges = (struct hwt_edge *)(thread + 1);
	thread->bottom = thread->top = (struct hwt_call *)(thread->edges + HWT_EDGES);
	hwt_frame_at(thread->bottom, thread->event_count, HWT_DEPTH_MAX)->is_last = true;
	/* A site that has not been looked up must match neither of these. */
	thread->bottom->name = HWT_INHERITED;
	thread->edges[0].name = HWT_INHERITED;
	return thread;
}

void hwt_thread_mark(struct hwt_thread *thread, enum hwt_status status, const char *cause)
{
	snprintf(thread->record->cause, sizeof(thread->record->cause), "%s", cause);
	thread->record->status = status;
}

static void mark_last_error(struct hwt_thread *thread, enum hwt_status status)
{
	const struct hwt_finding *error = hwt_last_finding();

	hwt_thread_mark(thread, status, error->cause);
	hwt_store_note(thread->store, HWT_ERROR, error->cause, error->fix, "in a region: %s",
		       error->message);
}

static bool has_partial_event(const struct hwt_counters *counters)
{
	const struct hwt_set *set = &counters->set;

	hwt_for_each(event, set->events->items, set->events->count)
		if (hwt_event_is_partial(set->machine, event))
			return true;
	return false;
}

/*
 * Each region finds out for itself whether the counters were off the PMU. And a new thread has not
 * yet been on every core type, so it is no fault that their events have had no counter.
 */
static bool concerns_regions(const struct hwt_thread *thread, const char *cause)
{
	if (hwt_same(cause, "not-scheduled"))
		return thread->record->status != HWT_COUNTED ||
		       !has_partial_event(thread->counters);
	return !hwt_same(cause, "multiplexed");
}

/* Passes on what the counters say of themselves. */
static void inspect(struct hwt_thread *thread)
{
	struct hwt_sample *sample = NULL;
	struct hwt_result *result = NULL;

	if (hwt_sample(thread->counters, &sample) ||
	    hwt_collect(thread->counters, NULL, sample, HWT_PER_TOTAL, &result))
		mark_last_error(thread, HWT_SUSPECT);
	for (size_t i = 0; result && i < result->figures.count_count && i < HWT_GROUP_MAX; i++) {
		const struct hwt_count *count = result->figures.counts[i];

		hwt_publish(thread->store->rings[i], (uint8_t)count->rings);
		if (count->status == HWT_SUSPECT)
			hwt_thread_mark(thread, HWT_SUSPECT, count->cause);
	}
	for (size_t i = 0; result && i < result->findings.count; i++)
		if (concerns_regions(thread, result->findings.items[i]->cause))
			hwt_store_finding(thread->store, result->findings.items[i]);
	hwt_result_free(result);
	hwt_sample_free(sample);
}

void hwt_thread_distrust(struct hwt_thread *thread)
{
	if (thread->record->status != HWT_COUNTED)
		return;
	hwt_thread_mark(thread, HWT_SUSPECT, "io-error");
	if (unavailable) {
		inspect(thread);
		return;
	}
	unavailable = true;
	pthread_mutex_lock(&process.lock);
	inspect(thread);
	pthread_mutex_unlock(&process.lock);
	unavailable = false;
}

/* Without counters, a thread's regions still have their calls and times. */
static void open_counters(struct hwt_thread *thread)
{
	struct hwt_store *store = thread->store;
	struct hwt_options options = { .size = sizeof(options) };
	int err = process.machine ? 0 : hwt_machine_open(&process.machine, NULL);

	options.machine = process.machine;
	options.catalog = *store->catalog ? store->catalog : NULL;
	if (!err)
		err = hwt_open(&thread->counters, store->events, &options);
	if (!err && hwt_event_count(thread->counters) != thread->event_count)
		err = hwt_fail(-EINVAL, "bad-file", NULL, "the list of events is damaged");
	if (err) {
		mark_last_error(thread, HWT_MISSING);
		return;
	}
	thread->fast = hwt_counters_fast(thread->counters);
	thread->simulated = thread->counters->backend->simulated;
	if (thread->simulated)
		hwt_thread_mark(thread, HWT_ESTIMATED, "simulated");
	else if (has_partial_event(thread->counters))
		hwt_store_note(
			store, HWT_NOTE, "region-cost",
			"keep the program on one type of core with --pin",
			"the cost of measuring is known for one type of core only, so after a "
			"move an event that not all types count can be off by it in each call");
	inspect(thread);
}

static const char *collector_path(void)
{
	const char *path = secure_getenv(HWT_REGIONS_VARIABLE);

	return path && *path ? path : NULL;
}

static struct hwt_thread *start_recorder(void)
{
	struct hwt_thread *thread;
	uint32_t number;

	/* At the program's exit, marks can still follow unload(). */
	if (!process.store && collector_path())
		process.store = hwt_store_attach(collector_path());
	if (!process.store || process.store->event_count != process.event_count)
		return NULL;
	number = hwt_store_claim(&process.store->thread_count, HWT_THREADS_MAX);
	thread = number ? new_recorder(number) : NULL;
	if (!thread) {
		hwt_store_note(process.store, HWT_ERROR, number ? "no-memory" : "region-limit",
			       NULL, "a thread's regions are not measured: %s",
			       number ? "out of memory" : "too many threads");
		return NULL;
	}
	process.recorders++;
	if (thread->event_count)
		open_counters(thread);
	thread->native = !thread->simulated;
	hwt_choose_steps(thread);
	hwt_this_thread = thread;
	hwt_calibrate(thread);
	hwt_start_watching(thread);
	if (forebear)
		hwt_inherit_frames(thread, forebear);
	thread->forebear = forebear;
	if (!process.unloaded)
		pthread_setspecific(process.key, thread);
	return thread;
}

static void drop_recorder(struct hwt_thread *thread)
{
	hwt_this_thread = &stand_in;
	hwt_close(thread->counters);
	free(thread);
	process.recorders--;
}

/* What it has recorded stays in the store, and its open regions stay open there. */
static void end_thread(void *recorder)
{
	unavailable = true;
	hwt_sim_request(HWT_SIM_PAUSE, NULL, NULL);
	pthread_mutex_lock(&process.lock);
	drop_recorder(recorder);
	pthread_mutex_unlock(&process.lock);
	hwt_sim_request(HWT_SIM_RESUME, NULL, NULL);
	unavailable = false;
}

static void before_fork(void)
{
	pthread_mutex_lock(&process.lock);
}

static void after_fork(void)
{
	pthread_mutex_unlock(&process.lock);
}

/* Most children only call exec, so the work waits for their first region. */
static void after_fork_in_child(void)
{
	if (hwt_this_thread != &stand_in)
		forebear = hwt_this_thread;
	hwt_this_thread = &stand_in;
	if (!process.unloaded)
		pthread_setspecific(process.key, NULL);
	after_fork();
}

static void set_up_process(void)
{
	const char *path = collector_path();
	struct hwt_store *store = path ? hwt_store_attach(path) : hwt_own_result_start();
	int error = store ? 0 : errno;

	if (store)
		error = pthread_key_create(&process.key, end_thread) ?:
				pthread_atfork(before_fork, after_fork, after_fork_in_child);
	if (!store || error) {
		/* The collector sees for itself if the store is damaged, or of another version. */
		process.attach_error = path && error != EINVAL ? error : 0;
		return;
	}
	process.event_count = store->event_count;
	process.store = store;
	process.listening = true;
	hwt_hide_steps();
}

/* A process that could not attach is reported only if it has regions. */
static void report_absence(void)
{
	int error = __atomic_exchange_n(&process.attach_error, 0, __ATOMIC_RELAXED);

	if (error && collector_path())
		hwt_store_report_absence(collector_path(), error);
}

/* This runs before main(), so that every process that the program forks shares one store. */
static __attribute__((constructor)) void load(void)
{
	int saved = errno;

	unavailable = true;
	hwt_sim_request(HWT_SIM_PAUSE, NULL, NULL);
	pthread_once(&process.once, set_up_process);
	hwt_sim_request(HWT_SIM_RESUME, NULL, NULL);
	unavailable = false;
	errno = saved;
}

/* This may be the program's exit, with other threads still at work, so what is in use stays. */
static void release(void)
{
	struct hwt_thread *thread = hwt_this_thread;

	if (thread != &stand_in && thread->top == thread->bottom && !thread->skipped)
		drop_recorder(thread);
	if (process.recorders)
		return;
	hwt_machine_close(process.machine);
	if (!hwt_own_result_end())
		hwt_unmap(process.store, hwt_store_size(process.event_count));
	process.machine = NULL;
	process.store = NULL;
}

/*
 * It runs at exit, and when dlclose() unloads a plug-in that has the static library in it. Its
 * priority puts it after the destructors that it is linked with, which may have regions.
 */
static __attribute__((destructor(101))) void unload(void)
{
	bool was_unavailable = unavailable;
	int saved = errno;

	if (!process.listening)
		return;
	hwt_sim_request(HWT_SIM_PAUSE, NULL, NULL);
	hwt_own_result_write();
	unavailable = true;
	/* A signal's handler may have called exit() while this very thread held the lock. */
	if (!was_unavailable)
		pthread_mutex_lock(&process.lock);
	process.unloaded = true;
	pthread_key_delete(process.key);
	if (!was_unavailable) {
		release();
		pthread_mutex_unlock(&process.lock);
	}
	hwt_sim_request(HWT_SIM_RESUME, NULL, NULL);
	unavailable = was_unavailable;
	errno = saved;
}

struct hwt_thread *hwt_thread_start(void)
{
	struct hwt_thread *thread = NULL;
	int saved = errno, cancel;

	if (unavailable)
		return NULL;
	unavailable = true;
	hwt_sim_request(HWT_SIM_PAUSE, NULL, NULL);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	pthread_once(&process.once, set_up_process);
	if (process.listening) {
		pthread_mutex_lock(&process.lock);
		thread = start_recorder();
		pthread_mutex_unlock(&process.lock);
	} else {
		report_absence();
	}
	pthread_setcancelstate(cancel, NULL);
	hwt_sim_request(HWT_SIM_RESUME, NULL, NULL);
	unavailable = !thread;
	errno = saved;
	return thread;
}

static struct hwt_thread *start_at(struct hwt_site *site)
{
	struct hwt_thread *thread = hwt_thread_start();

	if (!process.listening)
		__atomic_store_n(&site->call, NULL, __ATOMIC_RELAXED);
	return thread;
}

static void first_begin(struct hwt_site *site, struct hwt_thread *unused)
{
	if (start_at(site))
		hwt_site_begin(site);
}

static void first_end(struct hwt_site *site, struct hwt_thread *unused)
{
	if (start_at(site))
		hwt_site_end(site);
}
