// SPDX-License-Identifier: MIT
/* The backend of a program that runs in the simulator, and asks it for its own counts. */
#include <string.h>

#include <hwtally/util.h>

#include "count/estimate/parts.h"
#include "count/set.h"
#include "os/process.h"

struct inside {
	int pid, tid;
	uint64_t earlier[HWT_SIM_COSTS]; /* the costs up to the last stop */
	uint64_t start[HWT_SIM_COSTS];	 /* the thread's at the last start */
	unsigned int costs[];		 /* of each event */
};

/* The kernel's own events stay with the kernel, which sees them as it does in any program. */
bool hwt_counts_inside(const struct hwt_set *set)
{
	const struct hwt_backend *backend = hwt_counters_of(set)->backend;
	bool wanted = backend->simulated;

	if (set->options.command || set->cpu_wide || !hwt_is_simulated() ||
	    (set->options.pid && set->options.pid != hwt_process_id()))
		return false;
	hwt_for_each(event, set->events->items, set->events->count)
		wanted |= !set->options.backend &&
			  (!event->encoding_count || event->encodings[0]->kind == HWT_PMU_CORE);
	return wanted;
}

static struct hwt_sim_image own_image(void)
{
	struct hwt_sim_image image = { 0 };

	hwt_sim_request(HWT_SIM_DESCRIBE, &image, NULL);
	return image;
}

static int open_event(struct hwt_set *set, size_t index, const struct hwt_sim_image *image)
{
	const struct hwt_event *event = set->events->items[index];
	unsigned int costs = hwt_event_costs(event, !strstr(image->caches, "L2=none"));
	struct inside *inside = set->backend_data;

	if (costs & ~image->costs)
		hwt_set_error("unsupported-event", "name it with -e where --estimate is given",
			      "this program runs in the simulator, which was not asked for %s",
			      event->name);
	if (!costs || costs & ~image->costs)
		return hwt_set_lose_event(set, index, -ENOENT);
	inside->costs[index] = costs;
	return hwt_set_add_channel(
		set, &(struct hwt_channel){ index, HWT_NOWHERE, HWT_USER, HWT_ANY_COUNTER });
}

static int inside_open(struct hwt_set *set)
{
	struct hwt_sim_image image = own_image();
	struct inside *inside;
	int result = 0;

	if (set->options.flags & HWT_BY_TASK || set->options.caches || set->options.caches_file)
		return hwt_fail(-EINVAL, "wrong-backend", "ask for that where --estimate is given",
				"a simulated program can neither tell its threads apart nor choose "
				"its caches");
	inside = set->backend_data =
		calloc(1, sizeof(*inside) + set->events->count * sizeof(inside->costs[0]));
	if (!inside)
		return hwt_no_memory();
	inside->pid = hwt_process_id();
	inside->tid = hwt_thread_id();
	for (size_t i = 0; result >= 0 && i < set->events->count; i++)
		result = open_event(set, i, &image);
	if (result < 0 || !(set->options.flags & HWT_INHERIT || set->options.pid))
		return HWT_MIN(result, 0);
	return hwt_add_finding(&set->findings, HWT_WARNING, "children-not-counted",
			       "take the totals of 'hwtally stat --estimate'",
			       "in the simulator, a set with HWT_INHERIT counts all threads of its "
			       "process, and no other process");
}

/* It fails in a forked child, which cannot see its parent's costs. */
static bool ask(const struct hwt_set *set, uint64_t costs[HWT_SIM_COSTS])
{
	const struct inside *inside = set->backend_data;

	if (set->options.flags & HWT_INHERIT)
		return hwt_process_id() == inside->pid &&
		       hwt_sim_request(HWT_SIM_READ_PROCESS, costs, NULL);
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the request takes a number there. */
	return hwt_sim_request(HWT_SIM_READ, costs, (const void *)(uintptr_t)inside->tid);
}

static bool total_so_far(const struct hwt_set *set, uint64_t costs[HWT_SIM_COSTS])
{
	const struct inside *inside = set->backend_data;
	bool known = ask(set, costs);

	for (size_t i = 0; i < HWT_SIM_COSTS; i++)
		costs[i] = inside->earlier[i] + (known ? costs[i] - inside->start[i] : 0);
	return known;
}

static int inside_start(struct hwt_set *set)
{
	ask(set, ((struct inside *)set->backend_data)->start);
	return 0;
}

static int inside_stop(struct hwt_set *set)
{
	struct inside *inside = set->backend_data;
	uint64_t costs[HWT_SIM_COSTS] = { 0 };

	total_so_far(set, costs);
	memcpy(inside->earlier, costs, sizeof(costs));
	return 0;
}

static int inside_read(struct hwt_set *set, struct hwt_reading *readings)
{
	const struct hwt_counters *counters = hwt_counters_of(set);
	const struct inside *inside = set->backend_data;
	uint64_t now[HWT_SIM_COSTS] = { 0 };
	const uint64_t *costs = counters->running ? now : inside->earlier;
	bool known = !counters->running || total_so_far(set, now);

	for (size_t i = 0; i < counters->channel_count; i++) {
		readings[i].raw = hwt_sum_costs(costs, inside->costs[counters->channels[i].event]);
		readings[i].status = known ? HWT_ESTIMATED : HWT_MISSING;
		readings[i].cause = known ? NULL : "wrong-backend";
	}
	if (known)
		return 0;
	return hwt_add_finding(&set->findings, HWT_ERROR, "wrong-backend",
			       "open a set in the child",
			       "in the simulator, a forked child cannot read its parent's set");
}

void hwt_inside_read(const struct hwt_set *set, uint64_t *values)
{
	const struct inside *inside = set->backend_data;
	uint64_t costs[HWT_SIM_COSTS] = { 0 };

	hwt_sim_request(HWT_SIM_READ, costs, NULL);
	for (size_t i = 0; i < set->events->count; i++)
		values[i] = hwt_sum_costs(costs, inside->costs[i]);
}

int hwt_inside_describe(struct hwt_result *result)
{
	struct hwt_image image = { .header = own_image() };
	struct hwt_images images = { &image, 1 };

	hwt_sim_request(HWT_SIM_READ_PROCESS, images.costs, NULL);
	return hwt_images_describe(&images, result);
}

static int inside_describe(struct hwt_set *set, struct hwt_result *result)
{
	return hwt_inside_describe(result);
}

static void inside_close(struct hwt_set *set)
{
	free(set->backend_data);
}

const struct hwt_backend hwt_inside_backend = {
	.name = "estimate",
	.simulated = true,
	.open = inside_open,
	.start = inside_start,
	.stop = inside_stop,
	.read = inside_read,
	.describe = inside_describe,
	.close = inside_close,
};
