// SPDX-License-Identifier: MIT
/* Opening a run's counters, with the command's environment and what its simulation is asked. */
#include <string.h>

#include "count/set.h"
#include "measure/measurement.h"
#include "profile/sampler.h"

/* Besides a PATH, these keep common runtimes from waiting in loops and from seeding at random. */
static const char *const fixed_environment[] = {
	"PATH=/usr/local/bin:/usr/bin:/bin",
	"OMP_WAIT_POLICY=passive",
	"PERL_HASH_SEED=0",
	"PYTHONHASHSEED=0",
};

static char **fixed_environment_with(char *setting)
{
	char **copy = calloc(HWT_ARRAY_SIZE(fixed_environment) + 2, sizeof(*copy));

	if (copy) {
		memcpy(copy, fixed_environment, sizeof(fixed_environment));
		copy[HWT_ARRAY_SIZE(fixed_environment)] = setting;
	}
	return copy;
}

/*
 * A shell puts the path of the program that it runs in "_". That is ours, so an estimate would
 * depend on where we are installed. The command gets its own path, as it does when it is not
 * measured.
 */
static char *own_path_setting(const struct hwt_measurement *measurement)
{
	char *const *command = measurement->options.command;
	char *path hwt_auto_free = NULL;

	if (measurement->backend->simulated && command && *command && getenv("_"))
		path = hwt_find_program(*command);
	return path ? hwt_format("_=%s", path) : NULL;
}

static char **environment_with(char *setting, char *own_path)
{
	char **copy = hwt_environment_with(setting ?: own_path);

	for (char **entry = copy; own_path && entry && *entry; entry++)
		if (strncmp(*entry, "_=", strlen("_=")) == 0)
			*entry = own_path;
	return copy;
}

int hwt_measure_open_set(const struct hwt_measurement *measurement, const struct hwt_events *events,
			 const struct hwt_options *counting, char *setting,
			 struct hwt_counters **counters)
{
	const struct hwt_measurement_options *options = &measurement->options;
	bool fixed = options->flags & HWT_MEASURE_FIXED_ENVIRONMENT;
	char *own_path hwt_auto_free = own_path_setting(measurement);
	char **environment hwt_auto_free = NULL;
	struct hwt_command_setup setup = {
		.estimate = { .on_progress = options->on_progress, .context = options->context },
	};

	if (options->flags & HWT_MEASURE_PROFILE)
		setup.estimate.profile =
			options->flags & HWT_MEASURE_STACKS ? "stacks" : "addresses";
	if (fixed || setting || own_path) {
		environment = fixed ? fixed_environment_with(setting) :
				      environment_with(setting, own_path);
		if (!environment)
			return hwt_no_memory();
	}
	setup.environment = environment;
	return hwt_open_set(counters, NULL, events, counting, &setup,
			    measurement->sampler ? hwt_sampler_sampling(measurement->sampler) :
						   NULL);
}
