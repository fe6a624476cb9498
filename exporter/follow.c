// SPDX-License-Identifier: MIT
/*
 * --follow. Opening counters for a CPU or a cgroup that has come back takes privilege, which must
 * not be within the network's reach. So we keep it, and a child that has none answers requests.
 */
#include <stdlib.h>

#include "exporter.h"

/* The child ends when we close our socket. It leaves the counters that it inherited alone. */
static _Noreturn void serve(struct exporter *exporter, FILE *parent)
{
	int ready = 0;

	exporter->collector.counting = parent;
	if (hwt_become_unprivileged(exporter->user)) {
		print_last_error();
		_Exit(EXIT_FAILURE);
	}
	server_announce(exporter->server);
	while (ready < 0 || !(ready & HWT_FIRST_READY)) {
		uint64_t deadline_ns, now;

		server_run(exporter->server);
		deadline_ns = server_deadline_ns(exporter->server);
		now = hwt_now_ns();
		ready = hwt_wait_for_either(fileno(parent), server_fd(exporter->server),
					    deadline_ns ? deadline_ns - HWT_MIN(now, deadline_ns) :
							  UINT64_MAX);
	}
	_Exit(EXIT_SUCCESS);
}

static int answer(struct collector *collector, FILE *child)
{
	char *page hwt_auto_free = NULL;

	if (getc(child) == EOF)
		return hwt_fail(-ECHILD, "system-error", NULL, "the serving process has ended");
	page = collector_page(collector);
	if (!page)
		print_last_error();
	dprintf(fileno(child), "%s%c", page ?: "", '\0');
	return 0;
}

int serve_from_child(struct exporter *exporter, int signal_fd)
{
	struct collector *collector = &exporter->collector;
	FILE *peer;
	int wake_fd, err = hwt_fork_connected(&peer);

	if (err < 0)
		return err;
	if (err)
		serve(exporter, peer);
	wake_fd = hwt_either_fd(signal_fd, fileno(peer));
	err = HWT_MIN(wake_fd, 0);
	while (!err && !hwt_next_signal(signal_fd, NULL)) {
		err = collector_wait(collector, 0, wake_fd);
		if (!err && hwt_wait_for_either(fileno(peer), -1, 0) > 0)
			err = answer(collector, peer);
	}
	hwt_close_fd(wake_fd);
	fclose(peer);
	return err;
}
