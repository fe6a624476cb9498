// SPDX-License-Identifier: MIT
/* The estimate backend: it runs a command in the simulator, for machines that cannot count. */
#include <hwtally/identity.h>
#include <hwtally/util.h>

#include "count/estimate/parts.h"
#include "count/set.h"

/* Progress is shown this often, unless reading it would take much of the time. */
#define PROGRESS_NS 1000000000
#define PROGRESS_SHARE 50

struct estimate {
	struct hwt_cache_model model;
	struct hwt_launch launch;
	struct hwt_images images;
	struct hwt_judgement verdict;
	bool collected;
	bool showed_progress;
	const uint64_t **channel_costs; /* those that each channel reads; NULL for none */
	size_t channel_count;
};

const struct hwt_images *hwt_estimate_images(const struct hwt_set *set)
{
	return &((const struct estimate *)set->backend_data)->images;
}

unsigned int hwt_estimate_costs(const struct hwt_set *set, size_t event)
{
	const struct estimate *estimate = set->backend_data;

	return hwt_event_costs(set->events->items[event], estimate->model.levels[HWT_L2].size);
}

static int warn_of_guesses(struct hwt_set *set, const struct hwt_cache_model *model,
			   unsigned int costs)
{
	char *guessed hwt_auto_free = NULL;
	int err = hwt_model_spell(&guessed, model, model->guessed & hwt_levels_behind(costs));

	if (err || !guessed)
		return err;
	return hwt_add_finding(
		&set->findings, HWT_WARNING, "caches-guessed", "give the real sizes with --cache",
		"the machine does not describe all its caches, so the model has %s", guessed);
}

/* A command that cannot be run is left as it is, to fail as it would with any other backend. */
static int estimate_wrap(struct hwt_set *set, char *const **command)
{
	struct estimate *estimate = set->backend_data = calloc(1, sizeof(*estimate));
	unsigned int costs = 0;
	int err;

	if (!estimate)
		return hwt_no_memory();
	if (set->cpu_wide || set->options.pid)
		return 0;
	err = hwt_model_choose(&estimate->model, &set->options, set->machine);
	for (size_t i = 0; !err && i < set->events->count; i++) {
		unsigned int own = hwt_estimate_costs(set, i);

		costs |= own;
		if (!own)
			err = hwt_set_lose_event(set, i, -ENOENT);
	}
	if (err || !costs || !hwt_can_run((*command)[0]))
		return err;
	err = hwt_launch_prepare(&estimate->launch, set, &estimate->model, costs) ?:
		      warn_of_guesses(set, &estimate->model, costs);
	if (!err)
		*command = estimate->launch.argv;
	return err;
}

/* A channel for each event. They belong to `task`, or with NULL to the whole command. */
static int add_channels(struct hwt_set *set, const struct hwt_task *task, const uint64_t *costs)
{
	struct estimate *estimate = set->backend_data;
	struct hwt_channel channel = { 0, HWT_NOWHERE, HWT_USER, HWT_ANY_COUNTER };
	int result = task ? hwt_set_add_task(set, task) : 0;

	channel.task = (size_t)result;
	for (; result >= 0 && channel.event < set->events->count; channel.event++)
		if (!hwt_set_has_lost(set, channel.event))
			result =
				hwt_append(estimate->channel_costs, estimate->channel_count, costs) ?:
					hwt_set_add_channel(set, &channel);
	return HWT_MIN(result, 0);
}

/* The threads are known only at the end. Until then, the command's own gives the rows a status. */
static int estimate_open(struct hwt_set *set)
{
	const struct hwt_counters *counters = hwt_counters_of(set);
	struct estimate *estimate = set->backend_data;
	struct hwt_task first = { counters->command.pid, counters->command.pid };

	if (!set->options.command || set->cpu_wide || set->options.pid)
		return hwt_fail(-EINVAL, "wrong-backend", "give a command, and no other target",
				"only a command can be simulated");
	if (counters->setup.estimate.on_progress && estimate->launch.folder)
		set->poll_ns = PROGRESS_NS;
	if (set->options.flags & HWT_BY_TASK)
		return add_channels(set, &first, NULL);
	return add_channels(set, NULL, estimate->images.costs);
}

/* A process that has run several programs is named after the last one. */
static char *name_of(const struct hwt_images *images, const struct hwt_image *image,
		     uint32_t thread)
{
	const struct hwt_image *end = images->items + images->count;

	if (image->threads[thread].tid != image->header.pid)
		return image->threads[thread].name;
	while (image + 1 < end && image[1].header.pid == image->header.pid &&
	       image[1].header.threads)
		image++;
	return image->threads[0].name;
}

static int add_threads(struct hwt_set *set, const struct hwt_images *images)
{
	int err = 0;

	hwt_for_each_struct(image, images->items, images->count) {
		for (uint32_t i = 0; !err && i < image->header.threads; i++) {
			struct hwt_task task = { image->header.pid, image->threads[i].tid,
						 name_of(images, image, i) };

			if (hwt_compare_tasks(&task, hwt_set_task(set, 1)) == 0)
				err = hwt_task_copy(hwt_set_task(set, 1), &task);
			err = err ?: add_channels(set, &task, image->threads[i].costs);
		}
	}
	return err;
}

static int show_progress(struct hwt_set *set)
{
	const struct hwt_estimate_request *request = &hwt_counters_of(set)->setup.estimate;
	struct estimate *estimate = set->backend_data;
	uint64_t began = hwt_now_ns(), instructions;
	struct hwt_images images;
	int err = hwt_images_read(&images, estimate->launch.folder);

	instructions = images.costs[HWT_SIM_INSTRUCTIONS];
	hwt_images_clear(&images);
	set->poll_ns = HWT_MAX(PROGRESS_NS, (hwt_now_ns() - began) * PROGRESS_SHARE);
	if (!err && instructions) {
		request->on_progress(instructions, request->context);
		estimate->showed_progress = true;
	}
	return err;
}

static int collect(struct hwt_set *set)
{
	const struct hwt_estimate_request *request = &hwt_counters_of(set)->setup.estimate;
	struct estimate *estimate = set->backend_data;
	const char *folder = estimate->launch.folder;
	int err;

	if (estimate->showed_progress)
		request->on_progress(0, request->context);
	estimate->collected = true;
	err = hwt_images_read(&estimate->images, folder) ?:
		      hwt_images_judge(&estimate->images, folder, set, &estimate->verdict);
	if (!err && set->options.flags & HWT_BY_TASK)
		err = add_threads(set, &estimate->images);
	if (err)
		estimate->verdict = (struct hwt_judgement){ HWT_MISSING, "no-memory" };
	return err;
}

static int estimate_refresh(struct hwt_set *set)
{
	const struct hwt_counters *counters = hwt_counters_of(set);
	struct estimate *estimate = set->backend_data;

	if (estimate->collected)
		return 0;
	estimate->verdict =
		(struct hwt_judgement){ HWT_MISSING,
					counters->command.pid ? "still-running" : "exec-failed" };
	if (!estimate->launch.folder || !counters->started_ns)
		return 0;
	if (!counters->command.pid || !counters->running)
		return collect(set);
	return set->poll_ns ? show_progress(set) : 0;
}

static int estimate_switch(struct hwt_set *set)
{
	return 0;
}

static int estimate_read(struct hwt_set *set, struct hwt_reading *readings)
{
	const struct hwt_counters *counters = hwt_counters_of(set);
	const struct estimate *estimate = set->backend_data;

	for (size_t i = 0; i < counters->channel_count; i++) {
		if (estimate->channel_costs[i])
			readings[i].raw =
				hwt_sum_costs(estimate->channel_costs[i],
					      hwt_estimate_costs(set, counters->channels[i].event));
		readings[i].status = estimate->verdict.status;
		readings[i].cause = estimate->verdict.cause;
	}
	return 0;
}

static int estimate_describe(struct hwt_set *set, struct hwt_result *result)
{
	return hwt_images_describe(hwt_estimate_images(set), result);
}

static void estimate_close(struct hwt_set *set)
{
	struct estimate *estimate = set->backend_data;

	hwt_launch_clear(&estimate->launch);
	hwt_images_clear(&estimate->images);
	free(estimate->channel_costs);
	free(estimate);
}

const struct hwt_backend hwt_estimate_backend = {
	.name = "estimate",
	.simulated = true,
	.by_task = true,
	.wrap = estimate_wrap,
	.open = estimate_open,
	.start = estimate_switch,
	.stop = estimate_switch,
	.refresh = estimate_refresh,
	.read = estimate_read,
	.describe = estimate_describe,
	.close = estimate_close,
};
