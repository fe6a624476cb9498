// SPDX-License-Identifier: MIT
/* Making a store: which events the programs are to count, and the file that they will map. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <hwtally/count.h>
#include <hwtally/identity.h>
#include <hwtally/util.h>

#include "count/options.h"
#include "os/file.h"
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
static int describe_events(struct hwt_result *asked, const struct hwt_counters *trial)
{
	const struct hwt_events *events = hwt_counters_events(trial);

	for (size_t i = 0; i < events->count; i++) {
		const struct hwt_event *event = events->items[i];
		const struct hwt_finding *missing = hwt_event_missing(trial, i);
		struct hwt_count *count = hwt_figures_add_count(&asked->figures, event->name);

		if (!count || hwt_set_string(&count->id, hwt_event_id(event)) ||
		    hwt_set_string(&count->unit, *event->unit ? event->unit : NULL))
			return hwt_no_memory();
		count->status = missing ? HWT_MISSING : HWT_COUNTED;
		count->rings = event->rings;
		count->scale = event->scale;
		count->group = event->group;
		if (missing && (hwt_set_string(&count->cause, missing->cause) ||
				!hwt_findings_add_copy(&asked->findings, missing)))
			return hwt_no_memory();
		if (!missing && event->encodings[0]->kind == HWT_PMU_UNCORE)
			return hwt_fail(-EINVAL, "bad-input", "count it without regions",
					"%s belongs to a socket, so a thread's region has no share",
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

static int try_events(struct hwt_regions *regions, const char *events,
		      const struct hwt_options *given, char **list)
{
	struct hwt_options options = {
		.size = sizeof(options),
		.flags = HWT_STOPPED | (given->flags & HWT_ALLOW_MISSING),
		.catalog = given->catalog,
		.machine = given->machine,
	};
	struct hwt_counters *trial;
	int err = hwt_open(&trial, events, &options);

	if (!err)
		err = describe_events(regions->asked, trial);
	if (!err)
		err = list_events(regions, trial, list);
	hwt_close(trial);
	return err;
}

/* In memory, it needs no room on a disk, is never written back, and cannot be left behind. */
static int make_file(struct hwt_regions *regions, size_t size)
{
	/* Others may not look into a privileged process, so they inherit its descriptor. */
	bool reachable = prctl(PR_GET_DUMPABLE) == 1;
	int fd = memfd_create("hwtally-regions", MFD_ALLOW_SEALING | MFD_CLOEXEC);

	regions->fd = fd < 0 ? -1 : hwt_above_streams(fd);
	if (regions->fd < 0 || ftruncate(regions->fd, (off_t)size) ||
	    fcntl(regions->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) ||
	    (!reachable && fcntl(regions->fd, F_SETFD, 0)))
		return -1;
	if (reachable)
		snprintf(regions->path, sizeof(regions->path), "/proc/%d/fd/%d", getpid(),
			 regions->fd);
	else
		snprintf(regions->path, sizeof(regions->path), "/proc/self/fd/%d", regions->fd);
	return 0;
}

static int make_store(struct hwt_regions *regions, const char *list, const char *catalog,
		      bool named)
{
	size_t size = hwt_store_size(regions->event_count);
	struct hwt_store *store = MAP_FAILED;

	if (!named || make_file(regions, size) == 0)
		store = mmap(NULL, size, PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_NORESERVE | (named ? 0 : MAP_ANONYMOUS), regions->fd,
			     0);
	if (store == MAP_FAILED)
		return hwt_fail(-errno, "system-error", "check ulimit -f and ulimit -v",
				"cannot map %zu MiB for the regions: %s", size >> 20,
				strerror(errno));
	madvise(store, size, MADV_DONTDUMP);
	regions->store = store;
	store->magic = HWT_STORE_MAGIC;
	store->version = HWT_STORE_VERSION;
	store->event_count = (uint32_t)regions->event_count;
	snprintf(store->events, sizeof(store->events), "%s", list);
	if (catalog && !realpath(catalog, store->catalog))
		*store->catalog = '\0';
	regions->started_ns = hwt_now_ns();
	regions->started_ticks = hwt_ticks();
	return 0;
}

int hwt_regions_create(struct hwt_regions **regions, const char *events,
		       const struct hwt_options *options, bool named)
{
	struct hwt_regions *made = calloc(1, sizeof(*made));
	struct hwt_options known;
	char *list = NULL;
	int err;

	*regions = NULL;
	if (!made)
		return hwt_no_memory();
	made->fd = -1;
	made->asked = hwt_result_new();
	err = made->asked ? hwt_copy_options(&known, options) : hwt_no_memory();
	if (!err && events)
		err = try_events(made, events, &known, &list);
	if (!err)
		err = make_store(made, list ? list : "", known.catalog, named);
	free(list);
	if (err)
		hwt_regions_free(made);
	else
		*regions = made;
	return err;
}

int hwt_regions_new(struct hwt_regions **regions, const char *events,
		    const struct hwt_options *options)
{
	return hwt_regions_create(regions, events ? events : hwt_regions_default_events(), options,
				  true);
}

void hwt_regions_free(struct hwt_regions *regions)
{
	if (!regions)
		return;
	if (regions->store)
		munmap(regions->store, hwt_store_size(regions->event_count));
	if (regions->fd >= 0)
		close(regions->fd);
	hwt_result_free(regions->asked);
	free(regions);
}

const char *hwt_regions_path(const struct hwt_regions *regions)
{
	return regions->path;
}
