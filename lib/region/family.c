// SPDX-License-Identifier: MIT
/* Finding a family's store, and writing its result. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "os/command.h"
#include "os/file.h"
#include "os/process.h"
#include "region/family.h"

/* Its value is "PID:DESCRIPTOR:NAME". */
#define VARIABLE "HWTALLY_FAMILY"

#define HEADER_SIZE offsetof(struct hwt_store, name_count)
#define USE_STAT "run it under 'hwtally stat --regions'"

static struct hwt_family *family_of(const struct hwt_regions *regions)
{
	return (struct hwt_family *)((char *)regions->store + regions->size) - 1;
}

static bool map_from(struct hwt_regions *regions, int pid, int fd, const void *header,
		     const char *value)
{
	void *store;
	size_t size;

	if (hwt_map_inherited(&store, &size, pid, fd))
		return false;
	regions->store = store;
	if (size == regions->size && memcmp(store, header, HEADER_SIZE) == 0 &&
	    strcmp(family_of(regions)->setting, value) == 0)
		return true;
	hwt_unmap(store, size);
	regions->store = NULL;
	return false;
}

/* Returns whether there should be such a family. The store is NULL unless it was reached. */
static bool join(struct hwt_regions *regions, const void *header, const char *name)
{
	const char *value = secure_getenv(VARIABLE);
	char *rest = NULL;
	int pid = value ? (int)strtol(value, &rest, 10) : 0;
	int fd = pid && *rest == ':' ? (int)strtol(rest + 1, &rest, 10) : 0;

	if (!fd || *rest != ':' || strcmp(rest + 1, name) != 0)
		return false;
	/* This process may have closed its copy, and the first one may have ended. */
	if (!map_from(regions, 0, fd, header, value))
		map_from(regions, pid, fd, header, value);
	return true;
}

/* Not with setenv(), which may free the old list while another thread reads it. */
static void announce(const char *value)
{
	static char **environment;
	char *setting = hwt_format(VARIABLE "=%s", value);

	environment = setting ? hwt_environment_with(setting) : NULL;
	if (environment)
		environ = environment;
	else
		free(setting);
}

static int start(struct hwt_regions *regions, const void *header, const char *name,
		 const char *path)
{
	int fd = hwt_bequeath_memory((void **)&regions->store, regions->size);
	pthread_mutexattr_t shared;
	struct hwt_family *family;

	/* Under a low limit for files, forked children still reach memory of the other kind. */
	if (fd < 0 && hwt_map_memory((void **)&regions->store, regions->size, HWT_SHARED_ON_FORK))
		return hwt_no_memory();
	memcpy(regions->store, header, HEADER_SIZE);
	family = family_of(regions);
	snprintf(family->setting, sizeof(family->setting), "%d:%d:%s", hwt_process_id(), fd, name);
	snprintf(family->path, sizeof(family->path), "%s", path);
	family->stamp = hwt_file_stamp(path);
	family->pid = hwt_process_id();
	family->fd = fd;
	family->fd_identity = hwt_file_identity(fd);
	family->started_ns = regions->started_ns;
	family->started_ticks = regions->started_ticks;
	pthread_mutexattr_init(&shared);
	pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&shared, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&family->lock, &shared);
	announce(family->setting);
	return 0;
}

static struct hwt_family *add_copy(struct hwt_family *family)
{
	if (family->pid == hwt_process_id()) {
		family->copies = family->exec_id == hwt_exec_id() ? family->copies + 1 : 1;
		family->exec_id = hwt_exec_id();
	}
	return family;
}

struct hwt_family *hwt_family_enter(struct hwt_regions *regions, const char *name, const char *path)
{
	char header[HEADER_SIZE];
	bool expected;

	if (strlen(path) >= PATH_MAX) {
		hwt_set_error("bad-input", NULL, "%s", strerror(ENAMETOOLONG));
		return NULL;
	}
	memcpy(header, regions->store, HEADER_SIZE);
	hwt_unmap(regions->store, regions->size);
	regions->store = NULL;
	regions->size += sizeof(struct hwt_family);
	expected = join(regions, header, name);
	if (regions->store) {
		regions->started_ns = family_of(regions)->started_ns;
		regions->started_ticks = family_of(regions)->started_ticks;
	} else if (start(regions, header, name, path)) {
		return NULL;
	} else if (expected) {
		hwt_store_note(regions->store, HWT_WARNING, "regions-left-out", USE_STAT,
			       "the regions of the programs before this one are left out: their "
			       "descriptor was closed, or they count other events");
	}
	return add_copy(family_of(regions));
}

/* Returns a process that may record more, or 0. */
static int end_process(struct hwt_family *family, const struct hwt_store *store)
{
	uint32_t count = HWT_MIN(hwt_load(store->thread_count), HWT_THREADS_MAX);
	int self = hwt_process_id(), other = 0;

	if (family->copies && family->pid == self)
		family->copies--;
	else if (!hwt_process_runs(family->pid))
		family->copies = 0;
	for (uint32_t i = 1; i <= count; i++) {
		int pid = store->threads[i].pid;

		if (!pid || family->ended[i] || other == pid)
			continue;
		if (pid == self || !hwt_process_runs(pid))
			family->ended[i] = true;
		else
			other = pid;
	}
	return family->copies ? family->pid : other;
}

static int write_json(FILE *file, void *result)
{
	return hwt_result_write(result, file);
}

static int replace_result(struct hwt_family *family, struct hwt_store *store, int running,
			  int (*fill)(struct hwt_result *result))
{
	struct hwt_result *result = hwt_result_new();
	uint64_t stamp = hwt_file_stamp(family->path);
	int err;

	if (!result)
		return -ENOMEM;
	if (stamp && stamp != family->stamp)
		hwt_store_note(store, HWT_WARNING, "regions-left-out",
			       "put %p in the file's name, or " USE_STAT,
			       "another program wrote this file meanwhile, and its regions are "
			       "left out");
	if (!family->copies &&
	    (family->fd < 0 || hwt_file_identity(family->fd) != family->fd_identity))
		hwt_store_note(store, HWT_WARNING, "regions-left-out", USE_STAT,
			       "the program had no descriptor for its regions at its end, so those "
			       "of any program that it started without one are left out");
	if (running)
		hwt_findings_add(&result->findings, HWT_WARNING, "regions-left-out", USE_STAT,
				 "process %d was still running when this was written, so any later "
				 "regions are left out",
				 running);
	if (fill(result))
		hwt_findings_add_error(&result->findings, HWT_ERROR);
	err = hwt_save_file(family->path, write_json, result);
	family->stamp = hwt_file_stamp(family->path);
	hwt_result_free(result);
	return err;
}

int hwt_family_write(struct hwt_family *family, struct hwt_store *store,
		     int (*fill)(struct hwt_result *result))
{
	int running, err = 0;

	if (pthread_mutex_lock(&family->lock) == EOWNERDEAD)
		pthread_mutex_consistent(&family->lock);
	running = end_process(family, store);
	/* A program without regions, such as the launcher, must not replace the result. */
	if (hwt_load(store->thread_count))
		err = replace_result(family, store, running, fill);
	pthread_mutex_unlock(&family->lock);
	return err;
}
