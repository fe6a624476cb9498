// SPDX-License-Identifier: MIT
/* Trials of perf_event_open(). */
#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/perf.h"
#include "host/process.h"
#include "host/trial.h"

struct trial {
	struct hwt_host *host;
	int (*work)(const void *trial);
	enum hwt_scope scope;
	int cpu;
	uint32_t type;
	uint64_t config;
	bool map;
};

/*
 * The kernel refuses unknown flags before it looks at anything else, even Debian's level 3 of
 * perf_event_paranoid. So any other answer was given by something in front of it.
 */
static int call_wrongly(const void *unused)
{
	syscall(SYS_perf_event_open, NULL, 0, -1, -1, ~0UL);
	return errno == EINVAL || errno == EFAULT ? 0 : -errno;
}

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
	size_t size = (size_t)getpagesize();
	int err = 0;

	if (fd < 0)
		return fd;
	if (trial->map) {
		void *page = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);

		err = page == MAP_FAILED ? -errno : munmap(page, size);
	}
	close(fd);
	return err;
}

/* A filter may kill instead of refusing, as systemd's does by default. */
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
	return hwt_host_probe(host, NULL, run, &(struct trial){ host, call_wrongly }, "perf call");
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
