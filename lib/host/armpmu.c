// SPDX-License-Identifier: MIT
/* Only the kernel can read an arm64 PMU's registers, so we count its counters with trial groups. */
#include <inttypes.h>

#include "host/trial.h"

#define MAX_COUNTERS 31
#define BRANCH_MISSES 0x10 /* chosen because no fixed counter can count it */
#define CYCLES 0x11
#define CONFIG1_LONG 1

/* A server has too many CPUs to try them all, so the trial ends after these CPUs and this time. */
#define CPUS_ALWAYS_TRIED 4
#define TRIAL_LIMIT_NS 15000000

struct group {
	struct hwt_host *host;
	uint32_t type;
	bool wide, cycles;
	const struct hwt_cpuset *cpus; /* NULL if the group is only opened, not run */
};

static int add_event(const struct group *group, uint64_t config, int leader)
{
	struct perf_event_attr attr = {
		.type = group->type,
		.size = sizeof(attr),
		.config = config,
		.config1 = group->wide ? CONFIG1_LONG : 0,
		.disabled = leader < 0,
		.pinned = leader < 0,
		.enable_on_exec = leader < 0, /* or else the driver's check skips it */
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	return hwt_perf_call(&attr, 0, -1, leader, 0);
}

/* A pinned group that gets no counters reads as the end of a file. */
static bool runs(int leader)
{
	uint64_t count;
	bool ran = hwt_perf_enable(leader, true) == 0 &&
		   hwt_perf_read_fd(leader, &count, sizeof(count)) == sizeof(count);

	hwt_perf_enable(leader, false);
	return ran;
}

static int grow(const struct group *group)
{
	int fds[MAX_COUNTERS + 1], opened = 0, fitting = 0, err = 0;

	while (opened < MAX_COUNTERS + group->cycles) {
		int fd = add_event(group, group->cycles && !opened ? CYCLES : BRANCH_MISSES,
				   opened ? fds[0] : -1);

		if (fd < 0) {
			err = fd == -EINVAL && opened ? 0 : fd;
			break;
		}
		fds[opened++] = fd;
		if (group->cpus && !runs(fds[0]))
			break;
		fitting = opened;
	}
	while (opened)
		hwt_close_fd(fds[--opened]);
	return err ? err : fitting;
}

static int grow_on_each_cpu(const struct group *group)
{
	uint64_t deadline = hwt_now_ns() + TRIAL_LIMIT_NS;
	struct hwt_cpuset before;
	int least = -ENXIO, tried = 0;

	if (hwt_get_affinity(0, &before))
		return -errno;
	hwt_for_each_cpu(cpu, group->cpus) {
		int fitting;

		if (hwt_move_to_cpu(cpu))
			continue;
		fitting = grow(group);
		least = least < 0 ? fitting : HWT_MIN(least, fitting);
		if (least <= 0 || (++tried >= CPUS_ALWAYS_TRIED && hwt_now_ns() > deadline))
			break;
	}
	hwt_set_affinity(0, &before);
	return least;
}

static int probe_group(char **text, const void *argument)
{
	const struct group *group = argument;
	int size = hwt_try_perf_call(group->host); /* a seccomp filter might kill us */

	if (!size)
		size = group->cpus ? grow_on_each_cpu(group) : grow(group);
	return size < 0 ? size : hwt_append_string(text, "%d", size);
}

static int group_size(const struct group *group)
{
	char *text hwt_auto_free = NULL;
	uint64_t size;
	int err = hwt_host_probe(group->host, &text, probe_group, group,
				 "largest %s%sgroup of PMU %" PRIu32 "%s",
				 group->cpus ? "running " : "", group->wide ? "wide " : "",
				 group->type, group->cycles ? " with cycles" : "");

	if (!err)
		err = hwt_parse_u64(text, 10, &size);
	return err ? err : (int)HWT_MIN(size, MAX_COUNTERS + 1);
}

int hwt_arm_largest_group(struct hwt_host *host, uint32_t type, bool wide)
{
	return group_size(&(struct group){ host, type, .wide = wide });
}

int hwt_arm_free_counters(struct hwt_host *host, uint32_t type, const struct hwt_cpuset *cpus,
			  bool cycles)
{
	return group_size(&(struct group){ host, type, .cycles = cycles, .cpus = cpus });
}
