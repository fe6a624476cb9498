// SPDX-License-Identifier: MIT
/* From a caller's options to a backend and a target. */
#include <string.h>
#include <strings.h>

#include <hwtally/measure-private.h>
#include <hwtally/util.h>

#include "count/options.h"
#include "count/set.h"
#include "os/process.h"

#define LARGEST_SIZE 4096

const struct hwt_backend *hwt_find_backend(const char *name)
{
	static const struct hwt_backend *const backends[] = {
		&hwt_perf_backend,
		&hwt_msr_backend,
		&hwt_kmod_backend,
		&hwt_estimate_backend,
	};

	for (size_t i = 0; i < HWT_ARRAY_SIZE(backends); i++)
		if (strcasecmp(name ?: hwt_usual_backend, backends[i]->name) == 0)
			return backends[i];
	hwt_set_error("bad-input", "choose perf, msr, kmod or estimate", "there is no backend '%s'",
		      name);
	return NULL;
}

const char *hwt_backend_name(const char *name)
{
	const struct hwt_backend *backend = hwt_find_backend(name);

	return backend ? backend->name : NULL;
}

bool hwt_backend_is_direct(const char *name)
{
	const struct hwt_backend *backend = hwt_find_backend(name);

	return backend && backend->direct;
}

static int refuse_unknown_option(void)
{
	return hwt_fail(-EINVAL, "bad-input", "use a newer libhwtally",
			"an option is set that release " HWTALLY_VERSION " does not know");
}

int hwt_copy_sized(void *to, const void *from, const struct hwt_sized *kind)
{
	const unsigned char *bytes = from;
	uint64_t flags;
	size_t size;

	memset(to, 0, kind->size);
	if (!from)
		return 0;
	size = *(const size_t *)from ?: kind->first_size;
	if (size % sizeof(size_t) || size > LARGEST_SIZE)
		return hwt_fail(-EINVAL, "bad-input", "set size to the sizeof of the options",
				"the options cannot have a size of %zu", size);
	for (size_t i = kind->size; i < size; i++)
		if (bytes[i])
			return refuse_unknown_option();
	memcpy(to, from, HWT_MIN(size, kind->size));
	*(size_t *)to = kind->size;
	memcpy(&flags, (size_t *)to + 1, sizeof(flags));
	return flags & ~kind->flags ? refuse_unknown_option() : 0;
}

int hwt_copy_options(struct hwt_options *to, const struct hwt_options *from)
{
	static const struct hwt_sized kind = {
		.size = sizeof(*to),
		.first_size = offsetof(struct hwt_options, machine) + sizeof(struct hwt_machine *),
		.flags = HWT_INHERIT | HWT_ALL_CPUS | HWT_ALLOW_MISSING | HWT_FORCE | HWT_STOPPED |
			 HWT_BY_TASK | HWT_CHILDREN | HWT_BY_CGROUP | HWT_WHOLE_RUN |
			 HWT_TIME_LIMIT | HWT_NO_INHERIT | HWT_LATE_START | HWT_PIN_THREADS |
			 HWT_OWN_DESCRIPTORS,
	};

	return hwt_copy_sized(to, from, &kind);
}

static int check_options(const struct hwt_options *options, bool cpu_wide)
{
	if (options->command && !options->command[0])
		return hwt_fail(-EINVAL, "bad-input", NULL, "the command is empty");
	if (options->flags & HWT_PIN_THREADS && !options->pin)
		return hwt_fail(-EINVAL, "bad-input", NULL,
				"threads can be pinned only to named CPUs");
	if (options->pin && !options->command)
		return hwt_fail(-EINVAL, "bad-input", "give a command to run",
				"only a command can be pinned");
	if (options->flags & HWT_CHILDREN && !options->pid && !options->processes)
		return hwt_fail(-EINVAL, "bad-input", "name a process with -p",
				"only a running process has children to count with it");
	if (hwt_names_tasks(options) && cpu_wide)
		return hwt_fail(-EINVAL, "bad-input", "choose one of them",
				"a process cannot be counted together with CPUs or a cgroup");
	return 0;
}

static int resolve_targets(struct hwt_set *set)
{
	struct hwt_targets *targets = &set->targets;
	int err = hwt_targets_resolve(targets, &set->options);

	if (err)
		return err;
	if (targets->process_count)
		set->options.pid = targets->processes[0];
	else if (targets->thread_count)
		set->options.pid = targets->threads[0].pid;
	if (targets->cgroup_count)
		set->options.cgroup = targets->cgroups[0].name;
	return 0;
}

int hwt_choose_target(struct hwt_counters *counters)
{
	struct hwt_set *set = &counters->set;
	const struct hwt_options *options = &set->options;
	int err;

	set->cpu_wide =
		options->cpus || hwt_names_cgroups(options) || options->flags & HWT_ALL_CPUS;
	err = check_options(options, set->cpu_wide) ?: resolve_targets(set);
	if (err)
		return err;
	if (options->cpus)
		return hwt_machine_parse_cpus(set->machine, options->cpus, &set->cpus);
	/* A task needs no list of CPUs, and reading one is a large part of a small set's cost. */
	if (set->cpu_wide || counters->backend->direct)
		set->cpus = *hwt_machine_online(set->machine);
	return 0;
}
