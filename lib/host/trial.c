// SPDX-License-Identifier: MIT
/* Trials of perf_event_open(). */
#include <inttypes.h>

#include "host/process.h"
#include "host/trial.h"
#include "os/file.h"

struct trial {
	struct hwt_host *host;
	int (*work)(const void *trial);
	enum hwt_scope scope;
	int cpu;
	uint32_t type;
	uint64_t config;
	bool map;
};

static int open_event(const void *argument)
{
	const struct trial *trial = argument;
	bool cpu_wide = trial->scope == HWT_SCOPE_CPU;
	struct perf_event_attr attr = {
		.type = trial->type,
		.size = sizeof(attr),
		.config = trial->config,
		.disabled = 1,
		.exclude_kernel = trial->scope == HWT_SCOPE_USER,
		.exclude_hv = trial->scope == HWT_SCOPE_USER,
	};
	int fd = hwt_perf_call(&attr, cpu_wide ? -1 : 0, cpu_wide ? trial->cpu : -1, -1, 0);
	const volatile struct perf_event_mmap_page *page = NULL;
	int err = fd >= 0 && trial->map ? hwt_perf_map(fd, &page) : HWT_MIN(fd, 0);

	hwt_unmap(page, hwt_page_size());
	hwt_close_fd(fd);
	return err;
}

/* A seccomp filter may kill instead of refusing, as systemd's does, so a child makes the call. */
static int run(char **text, const void *argument)
{
	const struct trial *trial = argument;
	int result;

	if (!hwt_host_has_seccomp(trial->host))
		return trial->work(trial);
	result = hwt_in_child(trial->work, trial);
	return result > 0 ? HWT_TRIAL_KILLED : result;
}

int hwt_try_perf_call(struct hwt_host *host)
{
	return hwt_host_probe(host, NULL, run, &(struct trial){ host, hwt_perf_reachable },
			      "perf call");
}

int hwt_try_perf_event(struct hwt_host *host, enum hwt_scope scope, int cpu, uint32_t type,
		       uint64_t config)
{
	static const char *const scopes[] = { "in user mode", "in both modes", "on a CPU" };
	struct trial trial = { host, open_event, scope, cpu, type, config };

	return hwt_host_probe(host, NULL, run, &trial, "perf event %" PRIu32 ":%" PRIx64 " %s",
			      type, config, scopes[scope]);
}

int hwt_try_perf_map(struct hwt_host *host)
{
	struct trial trial = { host, open_event, .type = PERF_TYPE_SOFTWARE,
			       .config = PERF_COUNT_SW_DUMMY, .map = true };

	return hwt_host_probe(host, NULL, run, &trial, "perf map");
}
