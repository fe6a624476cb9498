// SPDX-License-Identifier: MIT
/* hwtally-exporter: counters for Prometheus. */
#include <stdlib.h>

#include <hwtally/privilege.h>

#include "exporter.h"

/* Time for the scrape that found the counters outdated to get its answer. */
#define LAST_ANSWER_NS HWT_NS_PER_SECOND

/* Waits for work, until `limit_ns` at most (0: no limit), and does it. */
static int serve_once(struct exporter *exporter, int wake_fd, uint64_t limit_ns)
{
	uint64_t deadline_ns = server_deadline_ns(exporter->server);
	int err;

	if (limit_ns && (!deadline_ns || deadline_ns > limit_ns))
		deadline_ns = limit_ns;
	err = collector_wait(&exporter->collector, deadline_ns, wake_fd);
	if (err)
		return err;
	server_run(exporter->server);
	return 0;
}

/* We have given up the privilege to open counters, but a supervisor can start us with it again. */
static int serve(struct exporter *exporter, int signal_fd)
{
	struct collector *collector = &exporter->collector;
	int err = 0, wake_fd = hwt_either_fd(signal_fd, server_fd(exporter->server));
	uint64_t end_ns = 0;

	if (wake_fd < 0)
		return wake_fd;
	server_announce(exporter->server);
	while (!err && !hwt_next_signal(signal_fd, NULL)) {
		if (exporter->supervised && collector->outdated && !end_ns)
			end_ns = hwt_now_ns() + LAST_ANSWER_NS;
		if (end_ns && hwt_now_ns() >= end_ns)
			err = hwt_fail(-ESTALE, collector->outdated, "start the exporter again",
				       "the exporter is exiting, because it can count a new CPU or "
				       "control group only after a restart");
		else
			err = serve_once(exporter, wake_fd, end_ns);
	}
	hwt_close_fd(wake_fd);
	return err;
}

static int run(struct exporter *exporter)
{
	struct collector *collector = &exporter->collector;
	bool needs_devices = hwt_same(collector->options.backend, "msr");
	int err = hwt_privilege_drop(needs_devices ? HWT_KEEP_DEVICES : HWT_KEEP_PERFMON);
	int signal_fd = err ?: hwt_block_signals();

	if (signal_fd < 0)
		return signal_fd;
	err = hwt_machine_open(&collector->options.machine, NULL);
	if (!err)
		err = server_open(&exporter->server, exporter->address, collector);
	if (!err)
		err = collector_start(collector);
	if (!err && !collector->follows)
		err = hwt_become_unprivileged(exporter->user);
	if (!err)
		err = collector_wait(collector, hwt_now_ns() + ALL_TURNS_NS, -1);
	if (!err)
		err = collector_update(collector);
	if (err)
		return err;
	return collector->follows ? serve_from_child(exporter, signal_fd) :
				    serve(exporter, signal_fd);
}

int main(int argc, char **argv)
{
	struct exporter exporter = { 0 };
	int err;

	if (!hwt_fill_standard_streams())
		return EXIT_FAILURE;
	read_options(&exporter, argc, argv);
	err = run(&exporter);
	if (err)
		print_last_error();
	server_close(exporter.server);
	collector_stop(&exporter.collector);
	hwt_machine_close(exporter.collector.options.machine);
	free(exporter.events);
	free(exporter.metrics);
	free(exporter.processes);
	free(exporter.threads);
	free(exporter.metrics_files);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
