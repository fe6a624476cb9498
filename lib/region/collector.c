// SPDX-License-Identifier: MIT
/* Making a store: which events the programs are to count, and the file that they will map. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/count.h>
#include <hwtally/identity.h>
#include <hwtally/util.h>

#include "count/options.h"
#include "count/set.h"
#include "os/file.h"
#include "os/mailbox.h"
#include "region/collector.h"

/* One software event among them would turn every read into a system call. */
#define HARDWARE_EVENTS "instructions,cycles"

const char *hwt_regions_default_events(void)
{
	struct hwt_counters *trial;

	if (hwt_open(&trial, HARDWARE_EVENTS, NULL))
		return "task-clock,page-faults," HARDWARE_EVENTS;
	hwt_close(trial);
	return HARDWARE_EVENTS;
}

/* Of all that a trial can find, only the reasons for missing events hold for other threads too. */
static int describe_events(struct hwt_result *asked, const struct hwt_counters *trial,
			   enum hwt_status usual)
{
	const struct hwt_events *events = hwt_counters_events(trial);

	for (size_t i = 0; i < events->count; i++) {
		const struct hwt_event *event = events->items[i];
		const struct hwt_finding *missing = hwt_event_missing(trial, i);
		struct hwt_count *count = hwt_figures_add_count(&asked->figures, event->name);

		if (!count || hwt_set_string(&count->id, hwt_event_id(event)) ||
		    hwt_set_string(&count->unit, *event->unit ? event->unit : NULL))
			return hwt_no_memory();
		count->status = missing ? HWT_MISSING : usual;
		count->rings = event->rings;
		count->scale = event->scale;
		count->group = event->group;
		if (missing && (hwt_set_string(&count->cause, missing->cause) ||
				!hwt_findings_add_copy(&asked->findings, missing)))
			return hwt_no_memory();
		if (!missing && event->encoding_count &&
		    event->encodings[0]->kind == HWT_PMU_UNCORE)
			return hwt_fail(-EINVAL, "bad-input", "count it without regions",
					"%s counts a whole socket, so it cannot be counted for one "
					"thread's region",
					event->name);
	}
	return 0;
}

/* Without their groups, so that they can all be read at once. */
static int list_events(struct hwt_regions *regions, const struct hwt_counters *trial, char **list)
{
	const struct hwt_events *events = hwt_counters_events(trial);
	int err = 0;

	for (size_t i = 0; !err && i < events->count; i++)
		if (!hwt_event_missing(trial, i))
			err = hwt_append_string(list, "%s%s", regions->event_count++ ? "," : "",
						events->items[i]->spelling);
	if (!err && *list &&
	    (regions->event_count > HWT_GROUP_MAX ||
	     strlen(*list) >= sizeof(regions->store->events)))
		return hwt_fail(-E2BIG, "too-large", "count fewer events",
				"regions can count at most %d events", HWT_GROUP_MAX);
	return err;
}

static int prepare_checks(struct hwt_regions *regions, const struct hwt_counters *trial)
{
	const struct hwt_set *set = &trial->set;

	for (size_t i = 0, column = 0; i < set->events->count; i++) {
		if (hwt_event_missing(trial, i))
			continue;
		if (hwt_zero_needs_evidence(set->machine, set->events->items[i]))
			regions->needs_evidence |= HWT_BIT(column);
		column++;
	}
	if (hwt_set_string(&regions->catalog, set->options.catalog))
		return hwt_no_memory();
	return hwt_relations_find(&regions->relations, set->machine, set->events);
}

struct hwt_options hwt_regions_trial_options(const struct hwt_options *given)
{
	return (struct hwt_options){
		.size = sizeof(*given),
		.flags = HWT_STOPPED | (given->flags & HWT_ALLOW_MISSING),
		.catalog = given->catalog,
		.machine = given->machine,
	};
}

static int make_store(struct hwt_regions *regions, const char *list, const char *catalog,
		      bool named)
{
	size_t size = hwt_store_size(regions->event_count);
	struct hwt_store *store;
	char *real hwt_auto_free = NULL;
	int err = named ? hwt_share_memory((void **)&store, size, &regions->path, &regions->fd) :
			  hwt_map_memory((void **)&store, size, HWT_SHARED_ON_FORK);

	if (err)
		return hwt_fail(err, "system-error", "check ulimit -f and ulimit -v",
				"cannot map %zu MiB for the regions: %s", size >> 20,
				strerror(-err));
	regions->store = store;
	regions->size = size;
	if (named) {
		regions->mailbox = hwt_mailbox_open(regions->path);
		regions->fd_identity = hwt_file_identity(regions->fd);
		regions->mailbox_identity = hwt_file_identity(regions->mailbox);
	}
	store->magic = HWT_STORE_MAGIC;
	store->version = HWT_STORE_VERSION;
	store->event_count = (uint32_t)regions->event_count;
	snprintf(store->events, sizeof(store->events), "%s", list);
	if (catalog && hwt_real_path(&real, catalog) == 0)
		snprintf(store->catalog, sizeof(store->catalog), "%s", real);
	regions->started_ns = hwt_now_ns();
	regions->started_ticks = hwt_ticks();
	return 0;
}

int hwt_regions_create(struct hwt_regions **regions, const struct hwt_counters *trial,
		       const char *catalog, bool named)
{
	struct hwt_regions *made = calloc(1, sizeof(*made));
	int err;

	*regions = NULL;
	if (!made)
		return hwt_no_memory();
	made->fd = made->mailbox = -1;
	made->status = trial && trial->backend->simulated ? HWT_ESTIMATED : HWT_COUNTED;
	made->asked = hwt_result_new();
	err = made->asked ? 0 : hwt_no_memory();
	if (!err && trial)
		err = describe_events(made->asked, trial, made->status) ?:
			      list_events(made, trial, &made->list);
	if (!err && trial && made->status == HWT_COUNTED)
		err = prepare_checks(made, trial);
	if (!err)
		err = make_store(made, made->list ?: "", catalog, named);
	if (err)
		hwt_regions_free(made);
	else
		*regions = made;
	return err;
}

int hwt_regions_new(struct hwt_regions **regions, const char *events,
		    const struct hwt_options *options)
{
	struct hwt_counters *trial = NULL;
	struct hwt_options known;
	int err = hwt_copy_options(&known, options);

	*regions = NULL;
	known = hwt_regions_trial_options(&known);
	if (!err)
		err = hwt_open(&trial, events ?: hwt_regions_default_events(), &known);
	if (!err)
		err = hwt_regions_create(regions, trial, known.catalog, true);
	hwt_close(trial);
	return err;
}

bool hwt_regions_next_absence(const struct hwt_regions *regions, struct hwt_absence *absence)
{
	return hwt_file_identity(regions->mailbox) == regions->mailbox_identity &&
	       hwt_mailbox_receive(regions->mailbox, absence, sizeof(*absence));
}

void hwt_regions_free(struct hwt_regions *regions)
{
	if (!regions)
		return;
	hwt_unmap(regions->store, regions->size);
	hwt_close_same(regions->fd, regions->fd_identity);
	hwt_close_same(regions->mailbox, regions->mailbox_identity);
	free(regions->path);
	hwt_result_free(regions->asked);
	hwt_relations_clear(&regions->relations);
	free(regions->list);
	free(regions->catalog);
	free(regions);
}

const char *hwt_regions_path(const struct hwt_regions *regions)
{
	return regions->path;
}
