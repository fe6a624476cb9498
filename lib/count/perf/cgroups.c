// SPDX-License-Identifier: MIT
/* The cgroups that a set counts. Those of a list, a pattern or a unit may come and go. */
#include <string.h>

#include <hwtally/util.h>

#include "count/perf/perf.h"
#include "os/cgroups.h"
#include "os/file.h"

#define SEARCH_EVERY_NS 50000000

static bool follows(const struct perf *perf)
{
	return perf->set->targets.cgroup_list || perf->set->targets.unit_list;
}

static int add_cgroup(struct perf *perf, const struct hwt_cgroup *found, int fd)
{
	struct perf_cgroup cgroup = { .fd = fd, .identity = hwt_file_identity(fd) }, *added;
	int task = 0;

	if (hwt_append(perf->cgroups, perf->cgroup_count, cgroup)) {
		hwt_close_fd(fd);
		return hwt_no_memory();
	}
	if (perf->set->targets.several_cgroups || perf->set->options.flags & HWT_BY_CGROUP)
		task = hwt_set_add_task(perf->set, &(struct hwt_task){ .cgroup = found->name });
	if (task < 0)
		return task;
	added = &perf->cgroups[perf->cgroup_count - 1];
	added->task = (size_t)task;
	return hwt_set_string(&added->name, found->name) ?:
		       hwt_set_string(&added->folder, found->folder);
}

static bool is_inside(const char *inner, const char *outer)
{
	return strncmp(inner, outer, strlen(outer)) == 0 && inner[strlen(outer)] == '/';
}

static int note_overlap(struct perf *perf)
{
	hwt_for_each_struct(outer, perf->cgroups, perf->cgroup_count)
		hwt_for_each_struct(inner, perf->cgroups, perf->cgroup_count)
			if (is_inside(inner->folder, outer->folder))
				return hwt_add_finding(
					&perf->set->findings, HWT_NOTE, "cgroups-overlap", NULL,
					"cgroup '%s' is inside '%s', so the rows of both have its "
					"counts",
					inner->name, outer->name);
	return 0;
}

int hwt_perf_open_cgroups(struct perf *perf)
{
	const struct hwt_targets *targets = &perf->set->targets;
	int err = 0;

	for (size_t i = 0; !err && i < targets->cgroup_count; i++) {
		int fd = hwt_open_cgroup(targets->cgroups[i].name);

		err = fd < 0 ? fd : add_cgroup(perf, &targets->cgroups[i], fd);
	}
	if (follows(perf))
		hwt_perf_pace_search(perf, hwt_now_ns(), SEARCH_EVERY_NS);
	return err ?: note_overlap(perf);
}

/* In a fresh unified hierarchy, only the root has the controller until some other is enabled. */
int hwt_perf_check_cgroup(const struct perf *perf, const struct perf_cgroup *cgroup)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	int fd = hwt_perf_open(&attr, cgroup->fd, hwt_cpuset_next(&perf->set->cpus, -1), -1,
			       PERF_FLAG_PID_CGROUP);

	hwt_close_fd(fd);
	if (fd != -ENOENT)
		return 0;
	return hwt_fail(fd, "no-cgroup",
			"enable any controller once (echo +pids >/sys/fs/cgroup/"
			"cgroup.subtree_control); with cgroup v1, use the perf_event hierarchy",
			"cgroup '%s' lacks the perf_event controller", cgroup->name);
}

/* The events stay with a cgroup that was removed, and see nothing of another that takes its name.
 */
static bool is_replaced(const struct perf_cgroup *cgroup)
{
	int fd;

	if (!hwt_cgroup_is_removed(cgroup->fd))
		return false;
	fd = hwt_open_cgroup(cgroup->name);
	hwt_close_fd(fd);
	return fd >= 0;
}

static void end_cgroup(struct perf *perf, size_t index)
{
	struct perf_cgroup *cgroup = &perf->cgroups[index];

	hwt_for_each_struct(group, perf->groups, perf->group_count)
		if (group->target.flags & PERF_FLAG_PID_CGROUP && group->target.cgroup == index)
			hwt_perf_end_group(group);
	hwt_close_same(cgroup->fd, cgroup->identity);
	cgroup->fd = -1;
}

static bool is_counted(const struct perf *perf, const struct hwt_cgroup *found)
{
	hwt_for_each_struct(cgroup, perf->cgroups, perf->cgroup_count)
		if (cgroup->fd >= 0 && hwt_same(cgroup->folder, found->folder))
			return true;
	return false;
}

/* A CPU that is offline gives ENODEV. */
static int open_late(struct perf *perf, size_t cgroup)
{
	struct hwt_machine *machine = perf->set->machine;

	hwt_for_each_struct(plan, perf->plans, perf->plan_count) {
		hwt_for_each_cpu(cpu, &perf->followed) {
			struct perf_target target =
				hwt_perf_cpu_target(perf, machine, plan, cpu, cgroup);
			int err = hwt_perf_serves(machine, plan, cpu) ?
					  hwt_perf_add_late_group(perf, plan, &target) :
					  0;

			if (err && err != -ENODEV)
				return err;
		}
	}
	return 0;
}

/* A cgroup whose counters cannot be opened stays in the list, so it is tried only once. */
static int adopt(struct perf *perf, const struct hwt_cgroup *found)
{
	struct hwt_findings *findings = &perf->set->findings;
	size_t first = perf->group_count;
	int fd = hwt_open_cgroup(found->name), err;

	if (fd < 0)
		return 0;
	err = add_cgroup(perf, found, fd);
	if (err)
		return err;
	err = open_late(perf, perf->cgroup_count - 1);
	if (!err)
		return hwt_perf_add_channels(perf, first) ?:
			       hwt_add_finding(findings, HWT_NOTE, "cgroup-appeared", NULL,
					       "cgroups that appeared during the run are counted "
					       "from when they were found, a moment later");
	hwt_perf_drop_groups(perf, first);
	if (hwt_cgroup_is_removed(fd))
		return 0;
	return hwt_add_finding(findings, HWT_ERROR, "cgroup-appeared", "start counting again",
			       "cgroup '%s' appeared, but its counters cannot be opened: %s",
			       found->name, strerror(-err));
}

int hwt_perf_follow_cgroups(struct perf *perf)
{
	struct hwt_targets *targets = &perf->set->targets;
	uint64_t now = hwt_now_ns();
	int err;

	if (!perf->cgroup_count)
		return 0;
	if (!follows(perf)) {
		perf->cgroup_replaced = perf->cgroup_replaced || is_replaced(perf->cgroups);
		return 0;
	}
	if (now < perf->next_search_ns || !hwt_counters_of(perf->set)->running)
		return 0;
	for (size_t i = 0; i < perf->cgroup_count; i++)
		if (perf->cgroups[i].fd >= 0 && hwt_cgroup_is_removed(perf->cgroups[i].fd))
			end_cgroup(perf, i);
	/* The options' `cgroup` is about to be freed, and must stay set. */
	perf->set->options.cgroup = perf->cgroups[0].name;
	err = hwt_targets_update(targets);
	hwt_perf_pace_search(perf, now, SEARCH_EVERY_NS);
	for (size_t i = 0; !err && i < targets->cgroup_count; i++)
		if (!is_counted(perf, &targets->cgroups[i]))
			err = adopt(perf, &targets->cgroups[i]);
	return err;
}

void hwt_perf_close_cgroups(struct perf *perf)
{
	hwt_for_each_struct(cgroup, perf->cgroups, perf->cgroup_count) {
		hwt_close_same(cgroup->fd, cgroup->identity);
		free(cgroup->name);
		free(cgroup->folder);
	}
	free(perf->cgroups);
}
