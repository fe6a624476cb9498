// SPDX-License-Identifier: MIT
/* Probes of this process's privileges, limits and surroundings. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hwtally/util.h>

#include "os/process.h"
#include "host/process.h"

/* The kernel gives the initial user namespace this inode on every machine. */
#define INITIAL_USER_NAMESPACE 0xeffffffd

static const char *const container_names[] = { "none", "docker", "podman", "kubernetes", "other" };

static int answer(char **text, char *allocated)
{
	*text = allocated;
	return allocated ? 0 : -ENOMEM;
}

static bool probe_says(struct hwt_host *host, hwt_probe_fn *probe, const char *name,
		       const char *word)
{
	char *text = NULL;
	bool same =
		hwt_host_probe(host, &text, probe, NULL, "%s", name) == 0 && hwt_same(text, word);

	free(text);
	return same;
}

static int probe_capabilities(char **text, const void *unused)
{
	struct hwt_capabilities held;
	int err = hwt_get_capabilities(&held);

	return err ? err : answer(text, hwt_format("%016" PRIx64, held.effective));
}

uint64_t hwt_host_capabilities(struct hwt_host *host)
{
	uint64_t set = 0;
	char *text = NULL;

	if (hwt_host_probe(host, &text, probe_capabilities, NULL, "capabilities") == 0)
		hwt_parse_u64(text, 16, &set);
	free(text);
	return set;
}

static int probe_privilege(char **text, const void *unused)
{
	return answer(text, strdup(hwt_privilege_limited() ? "limited" : "plain"));
}

bool hwt_host_is_limited(struct hwt_host *host)
{
	return probe_says(host, probe_privilege, "privilege", "limited");
}

static int probe_user_namespace(char **text, const void *unused)
{
	struct stat info;

	if (stat("/proc/self/ns/user", &info))
		return -errno;
	return answer(text, strdup(info.st_ino == INITIAL_USER_NAMESPACE ? "initial" : "nested"));
}

bool hwt_host_in_user_namespace(struct hwt_host *host)
{
	return probe_says(host, probe_user_namespace, "user namespace", "nested");
}

static int probe_seccomp(char **text, const void *unused)
{
	int mode = prctl(PR_GET_SECCOMP);

	/* EINVAL is a kernel without seccomp; any other refusal is a filter's. */
	return answer(text, strdup(mode > 0 || (mode < 0 && errno != EINVAL) ? "filter" : "none"));
}

bool hwt_host_has_seccomp(struct hwt_host *host)
{
	return probe_says(host, probe_seccomp, "seccomp", "filter");
}

static enum hwt_container find_container(void)
{
	const char *manager = secure_getenv("container");

	if (secure_getenv("KUBERNETES_SERVICE_HOST") ||
	    access("/var/run/secrets/kubernetes.io", F_OK) == 0)
		return HWT_KUBERNETES;
	if (access("/run/.containerenv", F_OK) == 0 || hwt_same(manager, "podman"))
		return HWT_PODMAN;
	if (access("/.dockerenv", F_OK) == 0)
		return HWT_DOCKER;
	if (manager || access("/run/systemd/container", F_OK) == 0)
		return HWT_OTHER_CONTAINER;
	return HWT_NO_CONTAINER;
}

static int probe_container(char **text, const void *unused)
{
	return answer(text, strdup(container_names[find_container()]));
}

enum hwt_container hwt_host_container(struct hwt_host *host)
{
	enum hwt_container container = HWT_NO_CONTAINER;
	char *text = NULL;

	hwt_host_probe(host, &text, probe_container, NULL, "container");
	for (size_t i = 0; i < HWT_ARRAY_SIZE(container_names); i++)
		if (hwt_same(text, container_names[i]))
			container = (enum hwt_container)i;
	free(text);
	return container;
}

static int probe_limit(char **text, const void *resource)
{
	struct rlimit limit;

	if (getrlimit(*(const int *)resource, &limit))
		return -errno;
	return answer(text, hwt_format("%llu %llu", (unsigned long long)limit.rlim_cur,
				       (unsigned long long)limit.rlim_max));
}

int hwt_host_limit(struct hwt_host *host, int resource, uint64_t *soft, uint64_t *hard)
{
	char *text = NULL, *rest;
	int err = hwt_host_probe(host, &text, probe_limit, &resource, "limit on %s",
				 resource == RLIMIT_NOFILE ? "files" : "locked memory");

	if (err)
		return err;
	*soft = strtoull(text, &rest, 10);
	*hard = strtoull(rest, NULL, 10);
	free(text);
	return 0;
}

struct opening {
	const char *path;
	int flags;
};

static int probe_open(char **text, const void *argument)
{
	const struct opening *opening = argument;
	int fd = open(opening->path, opening->flags | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return -errno;
	close(fd);
	return 0;
}

int hwt_host_try_open(struct hwt_host *host, int flags, const char *path, ...)
{
	va_list args;
	char *name;
	int err;

	va_start(args, path);
	name = hwt_vformat(path, args);
	va_end(args);
	if (!name)
		return -ENOMEM;
	err = hwt_host_probe(host, NULL, probe_open, &(struct opening){ name, flags }, "%s %s",
			     (flags & O_ACCMODE) == O_RDONLY ? "reading" : "writing", name);
	free(name);
	return err;
}

int hwt_in_child(int (*work)(const void *argument), const void *argument)
{
	/* With no exit signal, neither SIGCHLD nor the application's wait() learns of the child. */
	pid_t child = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
	int status;

	if (child < 0)
		return -errno;
	if (child == 0) {
		sigset_t all;

		/* A blocked fault kills without running the application's handler. */
		sigfillset(&all);
		sigprocmask(SIG_SETMASK, &all, NULL);
		prctl(PR_SET_DUMPABLE, 0);
		_exit(-work(argument));
	}
	if (TEMP_FAILURE_RETRY(waitpid(child, &status, __WALL)) < 0)
		return -errno;
	return WIFSIGNALED(status) ? WTERMSIG(status) : -WEXITSTATUS(status);
}
