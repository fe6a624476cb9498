// SPDX-License-Identifier: MIT
/* The model of a result: building one, and releasing it. */
#include <stdlib.h>
#include <string.h>

#include <hwtally/conditions.h>
#include <hwtally/event.h>
#include <hwtally/profile.h>
#include <hwtally/identity.h>
#include <hwtally/util.h>

int hwt_worsen_copy(enum hwt_status *status, char **cause, enum hwt_status other,
		    const char *other_cause)
{
	const char *worst = *cause;

	hwt_worsen(status, &worst, other, other_cause);
	return worst == *cause ? 0 : hwt_set_string(cause, worst);
}

const char *hwt_per_name(enum hwt_per per)
{
	static const char *const names[] = { "total",  "cpu",	  "core",   "socket", "box",
					     "thread", "process", "cgroup", "die",    "node" };

	return (size_t)per < HWT_ARRAY_SIZE(names) ? names[per] : NULL;
}

const char *hwt_box_name(const struct hwt_place *place)
{
	if (place->core == HWT_BOX_IS_DIE)
		return "die";
	return place->core == HWT_BOX_IS_NODE ? "node" : "box";
}

const char *hwt_rings_name(unsigned int rings)
{
	static const char *const names[] = { "all", "user", "kernel", "user+kernel" };

	return names[rings & (HWT_USER | HWT_KERNEL)];
}

bool hwt_same_command(const struct hwt_result *a, const struct hwt_result *b)
{
	for (size_t i = 0; a->command_count == b->command_count && i < a->command_count; i++)
		if (!hwt_same(a->command[i], b->command[i]))
			return false;
	return a->command_count == b->command_count;
}

bool hwt_same_place(const struct hwt_place *a, const struct hwt_place *b)
{
	return a->cpu == b->cpu && a->core == b->core && a->socket == b->socket && a->box == b->box;
}

int hwt_compare_places(const struct hwt_place *a, const struct hwt_place *b)
{
	if (a->cpu != b->cpu)
		return a->cpu < b->cpu ? -1 : 1;
	if (a->socket != b->socket)
		return a->socket < b->socket ? -1 : 1;
	if (a->core != b->core)
		return a->core < b->core ? -1 : 1;
	return (a->box > b->box) - (a->box < b->box);
}

struct hwt_result *hwt_result_new(void)
{
	struct hwt_result *result = calloc(1, sizeof(*result));

	if (!result) {
		(void)hwt_no_memory();
		return NULL;
	}
	result->rank = -1;
	result->exit_status = -1;
	return result;
}

struct hwt_count *hwt_figures_add_count(struct hwt_figures *figures, const char *event)
{
	/* A series makes many of these, and unlike calloc(), malloc() has a fast cache in glibc. */
	struct hwt_count *count = malloc(sizeof(*count));

	if (count)
		*count = (struct hwt_count){
			.status = HWT_MISSING, .scale = 1, .place = HWT_NOWHERE, .group = -1
		};
	if (!count || hwt_set_string(&count->event, event) ||
	    hwt_append(figures->counts, figures->count_count, count)) {
		free(count ? count->event : NULL);
		free(count);
		(void)hwt_no_memory();
		return NULL;
	}
	return count;
}

struct hwt_count *hwt_figures_copy_count(struct hwt_figures *figures, const struct hwt_count *from)
{
	struct hwt_count *count = hwt_figures_add_count(figures, from->event);
	char *event;

	if (!count)
		return NULL;
	event = count->event;
	*count = *from;
	count->event = event;
	count->id = count->cause = count->unit = count->counter = NULL;
	count->runs = (struct hwt_runs){ 0 };
	count->outliers = (struct hwt_ranks){ 0 };
	count->task = (struct hwt_task){ 0 };
	for (size_t i = 0; i < from->outliers.count; i++)
		if (hwt_append(count->outliers.items, count->outliers.count,
			       from->outliers.items[i]))
			return NULL;
	for (size_t i = 0; i < from->runs.count; i++)
		if (hwt_append(count->runs.values, count->runs.count, from->runs.values[i]))
			return NULL;
	if (hwt_set_string(&count->id, from->id) || hwt_set_string(&count->cause, from->cause) ||
	    hwt_set_string(&count->unit, from->unit) ||
	    hwt_set_string(&count->counter, from->counter) ||
	    hwt_task_copy(&count->task, &from->task))
		return NULL;
	return count;
}

struct hwt_metric *hwt_figures_add_metric(struct hwt_figures *figures, const char *name)
{
	struct hwt_metric *metric = calloc(1, sizeof(*metric));

	if (!metric || hwt_set_string(&metric->name, name) ||
	    hwt_append(figures->metrics, figures->metric_count, metric)) {
		free(metric ? metric->name : NULL);
		free(metric);
		(void)hwt_no_memory();
		return NULL;
	}
	metric->status = HWT_MISSING;
	metric->place = HWT_NOWHERE;
	return metric;
}

struct hwt_region *hwt_result_add_region(struct hwt_result *result, const char *name)
{
	struct hwt_region *region = calloc(1, sizeof(*region));

	if (!region || hwt_set_string(&region->name, name) ||
	    hwt_append(result->regions, result->region_count, region)) {
		free(region ? region->name : NULL);
		free(region);
		(void)hwt_no_memory();
		return NULL;
	}
	return region;
}

char *hwt_region_path(const struct hwt_result *result, size_t index)
{
	unsigned int depth = result->regions[index]->depth;
	char *path = hwt_format("%s", result->regions[index]->name);

	while (path && depth && index--) {
		const struct hwt_region *outer = result->regions[index];
		char *inner = path;

		if (outer->depth >= depth)
			continue;
		depth = outer->depth;
		path = hwt_format("%s/%s", outer->name, inner);
		free(inner);
	}
	return path;
}

enum hwt_status hwt_figures_status(const struct hwt_figures *figures)
{
	enum hwt_status worst = HWT_COUNTED;
	size_t unused = 0;

	for (size_t i = 0; i < figures->count_count; i++)
		worst = HWT_MAX(worst, figures->counts[i]->status);
	for (size_t i = 0; i < figures->metric_count; i++)
		if (hwt_same(figures->metrics[i]->cause, "core-type-unused"))
			unused++;
		else
			worst = HWT_MAX(worst, figures->metrics[i]->status);
	return unused && unused == figures->metric_count ? HWT_MISSING : worst;
}

int hwt_result_set_command(struct hwt_result *result, char *const *argv)
{
	int err = 0;

	for (size_t i = 0; i < result->command_count; i++)
		free(result->command[i]);
	free(result->command);
	result->command = NULL;
	result->command_count = 0;
	for (; !err && argv && *argv; argv++)
		err = hwt_append_owned(result->command, result->command_count, strdup(*argv));
	return err;
}

int hwt_result_set_machine(struct hwt_result *result, struct hwt_machine *machine)
{
	const struct hwt_processor *processor = hwt_machine_processor(machine);

	result->family = processor->family;
	result->model = processor->model;
	result->cpus = (unsigned int)hwt_cpuset_count(hwt_machine_online(machine));
	if (hwt_set_string(&result->vendor, processor->vendor ? processor->vendor : "unknown") ||
	    hwt_set_string(&result->processor, processor->name) ||
	    hwt_set_string(&result->hypervisor, processor->hypervisor))
		return -ENOMEM;
	return 0;
}

static void free_count(struct hwt_count *count)
{
	free(count->event);
	free(count->id);
	free(count->cause);
	free(count->unit);
	free(count->counter);
	free(count->runs.values);
	free(count->outliers.items);
	hwt_task_clear(&count->task);
	free(count);
}

static void free_metric(struct hwt_metric *metric)
{
	free(metric->name);
	free(metric->cause);
	free(metric->formula);
	free(metric->unit);
	free(metric->description);
	free(metric->runs.values);
	hwt_task_clear(&metric->task);
	free(metric);
}

void hwt_figures_clear(struct hwt_figures *figures)
{
	for (size_t i = 0; i < figures->count_count; i++)
		free_count(figures->counts[i]);
	for (size_t i = 0; i < figures->metric_count; i++)
		free_metric(figures->metrics[i]);
	free(figures->counts);
	free(figures->metrics);
	*figures = (struct hwt_figures){ 0 };
}

void hwt_result_free(struct hwt_result *result)
{
	if (!result)
		return;
	for (size_t i = 0; i < result->region_count; i++) {
		hwt_figures_clear(&result->regions[i]->figures);
		free(result->regions[i]->calls_runs.values);
		free(result->regions[i]->time_runs.values);
		free(result->regions[i]->name);
		free(result->regions[i]);
	}
	free(result->regions);
	for (size_t i = 0; i < result->member_count; i++)
		hwt_result_free(result->members[i]);
	free(result->members);
	free(result->source);
	hwt_profile_free(result->profile);
	hwt_figures_clear(&result->figures);
	hwt_findings_clear(&result->findings);
	hwt_result_set_command(result, NULL);
	free(result->elapsed_runs.values);
	free(result->backend);
	free(result->target);
	free(result->output);
	free(result->vendor);
	free(result->processor);
	free(result->hypervisor);
	hwt_simulation_free(result->simulation);
	free(result->host);
	free(result);
}
