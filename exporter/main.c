// SPDX-License-Identifier: MIT
/* hwtally-exporter: counters for Prometheus. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "exporter.h"

#define DEFAULT_PORT "9754"

/* Time for the scrape that found the counters outdated to get its answer. */
#define LAST_ANSWER_NS HWT_NS_PER_SECOND

enum {
	OPTION_LISTEN = 0x100,
	OPTION_USER,
	OPTION_SUPERVISED,
	OPTION_VERSION,
};

static const struct option options[] = {
	EVENT_OPTIONS,
	TARGET_OPTIONS,
	{ "listen", required_argument, NULL, OPTION_LISTEN },
	{ "user", required_argument, NULL, OPTION_USER },
	{ "supervised", no_argument, NULL, OPTION_SUPERVISED },
	{ "version", no_argument, NULL, OPTION_VERSION },
	{ NULL },
};

struct exporter {
	struct collector collector;
	struct server *server;
	const char *address;
	const char *user;
	bool supervised;
};

static void add_cgroup(struct collector *collector, const struct call *call)
{
	for (size_t i = 0; i < collector->cgroup_count; i++)
		if (strcmp(collector->cgroups[i], optarg) == 0)
			usage_error(call, "the control group '%s' is named twice", optarg);
	append_item(collector->cgroups, collector->cgroup_count, optarg);
}

static void read_options(struct exporter *exporter, struct call *call)
{
	struct measure *measure = &exporter->collector.measure;
	bool per_given = false;
	int option;

	while ((option = next_option(call)) != -1) {
		per_given |= option == OPTION_PER || option == 'A';
		if (option == OPTION_LISTEN)
			exporter->address = optarg;
		else if (option == OPTION_USER)
			exporter->user = optarg;
		else if (option == OPTION_SUPERVISED)
			exporter->supervised = true;
		else if (option == OPTION_VERSION)
			exit(puts("hwtally-exporter " HWTALLY_VERSION) < 0);
		else if (option == 'G')
			add_cgroup(&exporter->collector, call);
		else
			measure_option(measure, call, option);
	}
	if (call->argc)
		usage_error(call, "it takes options only, not '%s'", call->argv[0]);
	if (!exporter->collector.cgroup_count && !measure->options.cpus)
		measure->options.flags |= HWT_ALL_CPUS;
	if (!exporter->collector.cgroup_count && !per_given)
		measure->per = HWT_PER_CPU;
	/* A fleet has unlike machines; each says in a series what it lacks. */
	measure->allow_missing = true;
}

/* Waits for work, until `limit_ns` at most (0: no limit), and does it. */
static int serve_once(struct exporter *exporter, int wake_fd, uint64_t limit_ns)
{
	uint64_t deadline_ns = server_deadline_ns(exporter->server);
	int err;

	if (limit_ns && (!deadline_ns || deadline_ns > limit_ns))
		deadline_ns = limit_ns;
	/* Only the direct backends need reading while we wait, and they have just one set. */
	err = hwt_wait(exporter->collector.series[0].counters, deadline_ns, wake_fd);
	if (err < 0 && err != -EINTR)
		return err;
	server_run(exporter->server);
	return 0;
}

/* We have given up the privilege to open counters, but a supervisor can start us with it again. */
static int serve(struct exporter *exporter)
{
	struct collector *collector = &exporter->collector;
	int err = 0, wake_fd = signals_or(&collector->measure.signals, server_fd(exporter->server));
	uint64_t end_ns = 0;

	if (wake_fd < 0)
		return wake_fd;
	server_announce(exporter->server);
	while (!err && !signals_take(&collector->measure.signals, 0)) {
		if (exporter->supervised && collector->outdated && !end_ns)
			end_ns = hwt_now_ns() + LAST_ANSWER_NS;
		if (end_ns && hwt_now_ns() >= end_ns)
			err = hwt_fail(-ESTALE, collector->outdated, "start the exporter again",
				       "exiting, as only a new start can count what has come");
		else
			err = serve_once(exporter, wake_fd, end_ns);
	}
	hwt_close_fd(wake_fd);
	return err;
}

static int run(struct call *call)
{
	struct exporter exporter = { .address = DEFAULT_PORT, .user = "nobody" };
	int err, status;

	read_options(&exporter, call);
	err = measure_prepare(&exporter.collector.measure, call);
	if (!err)
		err = server_open(&exporter.server, exporter.address, &exporter.collector);
	if (!err)
		err = collector_start(&exporter.collector);
	if (!err)
		err = hwt_become_unprivileged(exporter.user);
	if (!err)
		err = hwt_wait(exporter.collector.series[0].counters, hwt_now_ns() + ALL_TURNS_NS,
			       -1);
	if (!err)
		err = collector_update(&exporter.collector);
	if (!err)
		err = serve(&exporter);
	status = err ? fail(call) : EXIT_SUCCESS;
	server_close(exporter.server);
	collector_stop(&exporter.collector);
	return status;
}

static const struct command command = {
	.program = "hwtally-exporter",
	.help = "usage: hwtally-exporter [OPTIONS]\n\n"
		"Serves counters to Prometheus at /metrics: for each CPU, or for each "
		"-G.\n\n" EVENT_HELP TARGET_HELP
		"  --listen [HOST:]PORT where to listen (127.0.0.1:" DEFAULT_PORT ")\n"
		"  --user NAME          whom root becomes once the counters are open (nobody)\n"
		"  --supervised         exit, to be restarted, when a CPU or cgroup has come "
		"anew\n",
	.takes = TAKES_CATALOG,
	.short_options = EVENT_LETTERS TARGET_LETTERS,
	.options = options,
	.uses_devices = true,
	.run = run,
};

int main(int argc, char **argv)
{
	return command_main(&command, argc, argv);
}
