// SPDX-License-Identifier: MIT
/* The gates in front of perf_event, and the least privilege that opens each one here. */
#include <inttypes.h>

#include <hwtally/util.h>

#include "diagnose/rules.h"
#include "host/process.h"

/* From this level on, the kernels of Debian and Ubuntu refuse everything. */
#define PARANOID_ALL 3

/* Given to the command that is measured, a capability would end its counting. */
#define SETCAP(set) \
	"run `setcap " set "+ep PROGRAM` on hwtally, or on the program that calls the library"

static const struct {
	const char *perfmon, *admin, *seccomp, *files;
} remedies[] = {
	[HWT_NO_CONTAINER] = {
		SETCAP("cap_perfmon"),
		"count as root",
		"allow perf_event_open in the filter of whatever started this process; for a "
		"systemd service, add `SystemCallFilter=perf_event_open`",
		"raise the hard limit with `ulimit -Hn` as root, or a service's `LimitNOFILE=`",
	},
	[HWT_DOCKER] = {
		"start the container with `docker run --cap-add PERFMON`",
		"start the container with `docker run --cap-add SYS_ADMIN`",
		"allow perf_event_open in a copy of Docker's profile and pass it with "
		"`--security-opt seccomp=FILE`, or use `docker run --cap-add PERFMON`; the profile of Docker 20.10 and "
		"earlier wants `--cap-add SYS_ADMIN` instead",
		"raise the limit with `docker run --ulimit nofile=N`",
	},
	[HWT_PODMAN] = {
		"start the container as root with `podman run --cap-add PERFMON`",
		"start the container as root with `podman run --cap-add SYS_ADMIN`",
		"allow perf_event_open in a copy of Podman's profile and pass it with "
		"`--security-opt seccomp=FILE`, or use `podman run --cap-add PERFMON`; profiles "
		"from before late 2025 need `--cap-add SYS_ADMIN` as well",
		"raise the limit with `podman run --ulimit nofile=N`",
	},
	[HWT_KUBERNETES] = {
		"set the container's `securityContext: {capabilities: {add: [PERFMON]}}`",
		"set the container's `securityContext: {capabilities: {add: [SYS_ADMIN]}}`",
		"set `securityContext.seccompProfile` to a Localhost profile that allows "
		"perf_event_open, or set `securityContext: {capabilities: {add: [PERFMON]}}`; older profiles, "
		"such as CRI-O's from before late 2025, need SYS_ADMIN as well",
		"raise `LimitNOFILE=` of the node's container runtime (host-wide)",
	},
	[HWT_OTHER_CONTAINER] = {
		"give the container CAP_PERFMON",
		"give the container CAP_SYS_ADMIN",
		"allow perf_event_open in the container's seccomp profile",
		"raise the container's limit on open files",
	},
};

static const struct {
	int level; /* the highest that leaves the scope open */
	const char *what, *further;
} scopes[] = {
	[HWT_SCOPE_USER] = { 2, "all counting", "; 1 also opens the kernel, and 0 whole CPUs" },
	[HWT_SCOPE_KERNEL] = { 1, "counting in the kernel", "; 0 also opens whole CPUs" },
	[HWT_SCOPE_CPU] = { 0, "counting whole CPUs and the uncore", "" },
};

static bool holds(struct hwt_host *host, int capability)
{
	return hwt_host_capabilities(host) >> capability & 1;
}

/*
 * What to append to advice that adds a capability to a container; it may be empty. Runtimes give
 * their root user some capabilities by default, and any other user none.
 */
static const char *container_user_hint(struct hwt_host *host)
{
	if (!hwt_host_container(host) || hwt_host_capabilities(host))
		return "";
	return "; an added capability reaches only the container's root user, so run as user 0";
}

struct hwt_finding *hwt_rule_perf_call(struct hwt_machine *machine, struct hwt_findings *findings)
{
	struct hwt_host *host = hwt_machine_host(machine);
	int err = hwt_try_perf_call(host);
	struct hwt_finding *finding;

	if (err == -ENODEV)
		finding = hwt_findings_add(findings, HWT_ERROR, "gvisor",
					   "run the container with another runtime, such as runc",
					   "this sandbox, which seems to be gVisor, has no "
					   "perf_event, not even for software events");
	else if (err && err != -EAGAIN && err != -ENOMEM && hwt_host_has_seccomp(host))
		finding = hwt_findings_add(findings, HWT_ERROR, "seccomp",
					   remedies[hwt_host_container(host)].seccomp,
					   "a seccomp filter blocks perf_event_open");
	else if (err == -ENOSYS)
		finding = hwt_findings_add(findings, HWT_ERROR, "no-perf-event",
					   "boot a kernel that has CONFIG_PERF_EVENTS, and run "
					   "outside any user-mode emulator",
					   "this kernel has no perf_event_open");
	else
		return NULL;
	hwt_finding_set_evidence(finding,
				 "%sa call with bad arguments %s%s, where Linux gives EINVAL",
				 hwt_host_has_seccomp(host) ? "Seccomp: 2, and " : "",
				 err == HWT_TRIAL_KILLED ? "is killed" : "gives ",
				 err == HWT_TRIAL_KILLED ? "" : hwt_errno_name(err));
	return finding;
}

bool hwt_paranoid_closes(struct hwt_machine *machine, enum hwt_scope scope)
{
	struct hwt_host *host = hwt_machine_host(machine);
	int64_t level;

	if (hwt_host_read_number(host, &level, HWT_PARANOID_FILE) || level <= scopes[scope].level)
		return false;
	if (hwt_host_in_user_namespace(host))
		return true;
	return !holds(host, HWT_CAP_SYS_ADMIN) &&
	       (level >= PARANOID_ALL || !holds(host, HWT_CAP_PERFMON));
}

static void set_paranoid_fix(struct hwt_finding *finding, struct hwt_host *host,
			     enum hwt_scope closed, enum hwt_scope wanted)
{
	enum hwt_container container = hwt_host_container(host);
	bool capabilities_help = !hwt_host_in_user_namespace(host);
	const char *perfmon = remedies[container].perfmon;
	char *fix hwt_auto_free = NULL;

	/* setcap replaces the capabilities that the file has. */
	if (!container && hwt_host_is_limited(host))
		perfmon = SETCAP("cap_sys_rawio,cap_perfmon");
	if (closed == HWT_SCOPE_KERNEL)
		hwt_append_string(&fix, "count user mode alone with `:u`, or ");
	if (closed != HWT_SCOPE_USER && capabilities_help)
		hwt_append_string(&fix, "%s, or ", perfmon);
	hwt_append_string(&fix, "run `sysctl -w kernel.perf_event_paranoid=%d` %s (host-wide%s)",
			  scopes[wanted].level, container ? "on the host" : "as root",
			  scopes[wanted].further);
	if (closed == HWT_SCOPE_USER && capabilities_help)
		hwt_append_string(&fix, ", or %s; CAP_PERFMON is not enough at this level",
				  remedies[container].admin);
	if (!capabilities_help)
		hwt_append_string(&fix, "; capabilities do not count inside a user namespace");
	else
		hwt_append_string(&fix, "%s", container_user_hint(host));
	if (fix)
		hwt_finding_set_fix(finding, "%s", fix);
}

struct hwt_finding *hwt_rule_paranoid(struct hwt_machine *machine, enum hwt_scope closed,
				      enum hwt_scope wanted, struct hwt_findings *findings)
{
	struct hwt_host *host = hwt_machine_host(machine);
	struct hwt_finding *finding;
	int64_t level;

	if (hwt_host_read_number(host, &level, HWT_PARANOID_FILE))
		finding = hwt_findings_add(findings, HWT_ERROR, "paranoid", NULL,
					   "the kernel forbids %s, most likely through "
					   "kernel.perf_event_paranoid, which cannot be read here",
					   scopes[closed].what);
	else
		finding = hwt_findings_add(findings, HWT_ERROR, "paranoid", NULL,
					   "kernel.perf_event_paranoid is %" PRId64
					   ", which forbids %s without privilege",
					   level, scopes[closed].what);
	set_paranoid_fix(finding, host, closed, wanted);
	hwt_finding_set_evidence(finding, "this process %s CAP_PERFMON and %s CAP_SYS_ADMIN%s",
				 holds(host, HWT_CAP_PERFMON) ? "has" : "lacks",
				 holds(host, HWT_CAP_SYS_ADMIN) ? "has" : "lacks",
				 hwt_host_in_user_namespace(host) ? ", in a user namespace" : "");
	return finding;
}

struct hwt_finding *hwt_rule_refused(struct hwt_machine *machine, enum hwt_scope scope, int err,
				     struct hwt_findings *findings)
{
	struct hwt_host *host = hwt_machine_host(machine);
	struct hwt_finding *finding;
	int64_t level, enforcing = 0;

	if (hwt_paranoid_closes(machine, scope) ||
	    (err == -EACCES && hwt_host_read_number(host, &level, HWT_PARANOID_FILE)))
		return hwt_rule_paranoid(machine, scope, scope, findings);
	hwt_host_read_number(host, &enforcing, HWT_SELINUX_FILE);
	if (enforcing)
		finding = hwt_findings_add(
			findings, HWT_ERROR, "selinux",
			"allow this domain the perf_event class: `ausearch -m avc -ts recent | "
			"audit2allow` prints the rule (host-wide)",
			"SELinux is enforcing, and seems to forbid %s", scopes[scope].what);
	else
		finding = hwt_findings_add(
			findings, HWT_ERROR, "security-policy",
			"look in the audit log for the security module or filter that refuses "
			"perf_event_open",
			"a security policy forbids %s", scopes[scope].what);
	hwt_finding_set_evidence(finding, "%s, though kernel.perf_event_paranoid allows it",
				 hwt_errno_name(err));
	return finding;
}

struct hwt_finding *hwt_rule_fd_limit(struct hwt_machine *machine, size_t needed,
				      struct hwt_findings *findings)
{
	struct hwt_host *host = hwt_machine_host(machine);
	struct hwt_finding *finding;
	uint64_t soft = 0, hard = 0;

	hwt_host_limit(host, HWT_OPEN_FILES, &soft, &hard);
	finding =
		hwt_findings_add(findings, HWT_ERROR, "fd-limit", NULL,
				 "counting needs %zu file descriptors, one for each event on each "
				 "CPU or thread, and this process may have %" PRIu64 " in all",
				 needed, hard);
	hwt_finding_set_fix(finding, "count fewer events or CPUs, or %s",
			    remedies[hwt_host_container(host)].files);
	return finding;
}
