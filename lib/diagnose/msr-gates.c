// SPDX-License-Identifier: MIT
/* The gates before the MSR device and our module: drivers, permissions and lockdown. */
#include <stdio.h>
#include <string.h>

#include <hwtally/util.h>

#include "diagnose/msr-parts.h"
#include "host/process.h"
#include "os/file.h"

static bool file_has(struct hwt_machine *machine, const char *path, const char *part)
{
	return hwt_host_file_has(hwt_machine_host(machine), path, part);
}

static bool folder_exists(struct hwt_machine *machine, const char *path)
{
	return hwt_host_list(hwt_machine_host(machine), NULL, "%s", path) == 0;
}

static bool has_rawio(struct hwt_machine *machine)
{
	struct hwt_host *host = hwt_machine_host(machine);

	return hwt_host_capabilities(host) >> HWT_CAP_SYS_RAWIO & 1 || hwt_host_is_limited(host);
}

static const char *devices_fix(struct hwt_machine *machine)
{
	if (hwt_host_container(hwt_machine_host(machine)) == HWT_KUBERNETES)
		return "set securityContext.privileged, which gives SYS_RAWIO and the devices, and "
		       "runAsUser: 0";
	return "start the container with --cap-add SYS_RAWIO --device /dev/cpu --user 0";
}

static int probe_writing(char **text, const void *path)
{
	return hwt_write_file(path, NULL);
}

static int try_batch_device(struct hwt_machine *machine, const char *path)
{
	return hwt_host_probe(hwt_machine_host(machine), NULL, probe_writing, path, "writing %s",
			      path);
}

static int probe_device(char **text, const void *argument)
{
	const struct hwt_msr_op *op = argument;
	int fd = hwt_open_msr_device(op->cpu, op->action != HWT_MSR_READ);

	hwt_close_fd(fd);
	return HWT_MIN(fd, 0);
}

static void device_missing(struct hwt_machine *machine, const char *path)
{
	int safe = try_batch_device(machine, HWT_MSR_SAFE_BATCH);

	if (safe == -EACCES)
		hwt_msr_safe_not_opened(safe);
	else if (folder_exists(machine, HWT_MSR_CLASS_DIR))
		hwt_set_error("msr-device-hidden", devices_fix(machine),
			      "the msr driver is loaded, but this /dev has no %s", path);
	else
		hwt_set_error("msr-driver-missing",
			      "sudo modprobe msr (host-wide; for a container, on the host)",
			      "the msr driver is not loaded: there is no %s", path);
}

static const char *capability_fix(struct hwt_machine *machine)
{
	struct hwt_host *host = hwt_machine_host(machine);

	if (hwt_host_container(host))
		return devices_fix(machine);
	/* setcap replaces the capabilities that the file has. */
	if (hwt_host_capabilities(host) >> HWT_CAP_PERFMON & 1)
		return "`sudo setcap cap_perfmon,cap_sys_rawio=ep $(command -v hwtally)`, or run "
		       "as root";
	return "`sudo setcap cap_sys_rawio=ep $(command -v hwtally)`, or run as root";
}

static void device_forbidden(struct hwt_machine *machine, const char *path)
{
	if (hwt_host_in_user_namespace(hwt_machine_host(machine)))
		hwt_set_error("msr-capability",
			      "use --backend perf or kmod, or run as the host's root",
			      "%s needs CAP_SYS_RAWIO, and one held in a user namespace, as in a "
			      "rootless container, does not count",
			      path);
	else if (has_rawio(machine))
		hwt_set_error("msr-device-denied", devices_fix(machine),
			      "a device cgroup or a security module denies %s", path);
	else
		hwt_set_error("msr-capability", capability_fix(machine),
			      "opening %s needs CAP_SYS_RAWIO, whatever its permissions", path);
}

void hwt_device_not_opened(struct hwt_machine *machine, const struct hwt_msr_op *op)
{
	char path[32];

	snprintf(path, sizeof(path), HWT_MSR_DEVICE_PATH, op->cpu);
	if (op->error == -EIO)
		hwt_no_msrs();
	else if (op->error == -ENOENT || op->error == -ENXIO)
		device_missing(machine, path);
	else if (op->error == -EACCES)
		hwt_set_error(
			"msr-permission",
			"give a group read and write access to /dev/cpu/*/msr (host-wide), and "
			"the program CAP_SYS_RAWIO; or run as root",
			"the permissions of %s do not let this user %s it", path,
			op->action == HWT_MSR_READ ? "read" : "write");
	else if (op->error == -EPERM)
		device_forbidden(machine, path);
	else
		hwt_msr_failed(path, op->error);
}

static bool locked_down(struct hwt_machine *machine)
{
	return file_has(machine, HWT_LOCKDOWN_FILE, "[integrity]") ||
	       file_has(machine, HWT_LOCKDOWN_FILE, "[confidentiality]");
}

#define LOCKDOWN_FIX                                                                               \
	"use --backend perf, or --backend kmod with a signed module; or boot without Secure Boot " \
	"and lockdown= (host-wide)"
#define WRITES_FIX "echo on | sudo tee " HWT_ALLOW_WRITES_FILE " (host-wide)"

static void by_lockdown(void)
{
	hwt_set_error("lockdown", LOCKDOWN_FIX,
		      "the kernel is locked down, as Secure Boot makes it, and refuses all writes "
		      "to MSRs");
}

static void by_allow_writes(void)
{
	hwt_set_error("msr-writes-off", WRITES_FIX,
		      "the msr driver refuses all writes: allow_writes is off");
}

void hwt_writes_refused(struct hwt_machine *machine)
{
	if (locked_down(machine))
		by_lockdown();
	else if (file_has(machine, HWT_ALLOW_WRITES_FILE, "off"))
		by_allow_writes();
	else if (file_has(machine, HWT_LOCKDOWN_FILE, "[none]"))
		hwt_set_error("msr-writes-off", WRITES_FIX,
			      "the kernel refuses writes to MSRs and is not locked down, so "
			      "allow_writes must be off");
	else
		hwt_set_error("lockdown", LOCKDOWN_FIX,
			      "the kernel refuses writes to MSRs, most likely because it is locked "
			      "down; " HWT_LOCKDOWN_FILE " cannot be read here");
}

void hwt_module_not_opened(struct hwt_machine *machine, int err)
{
	if (err == -ENOENT && folder_exists(machine, HWT_MODULES_DIR "/hwtally"))
		hwt_set_error("module-missing",
			      "give the container the device: --device /dev/hwtally",
			      "the module is loaded, but this /dev has no " HWT_MODULE_DEVICE);
	else if (err == -ENOENT || err == -ENODEV || err == -ENXIO)
		hwt_set_error("module-missing",
			      "sudo modprobe hwtally (host-wide); see hwtally-kmod(4)",
			      "the hwtally module is not loaded: there is no " HWT_MODULE_DEVICE);
	else if (err == -EPERM && !file_has(machine, HWT_LOCKDOWN_FILE, "[none]") &&
		 !file_has(machine, HWT_LOCKDOWN_FILE, "[integrity]"))
		hwt_set_error(
			"lockdown", "boot with lockdown=integrity or without lockdown (host-wide)",
			"the module refuses while the kernel is locked down for confidentiality");
	else if (err == -EACCES || err == -EPERM)
		hwt_set_error(
			"module-permission",
			"run with CAP_PERFMON, or load the module with gid= one of your groups; "
			"a container needs --device /dev/hwtally, and only its root user gets "
			"added capabilities",
			"this user may not open " HWT_MODULE_DEVICE);
	else if (err == -EPROTONOSUPPORT || err == -ENOTTY)
		hwt_set_error("module-version", "install the module of this release, and reload it",
			      "the loaded module does not speak this program's interface");
	else
		hwt_msr_failed(HWT_MODULE_DEVICE, err);
}

static struct hwt_msr_op try_device(struct hwt_machine *machine, bool write)
{
	struct hwt_msr_op op = {
		.action = write ? HWT_MSR_CHECK : HWT_MSR_READ,
		.cpu = hwt_cpuset_next(hwt_machine_online(machine), -1),
		.route = HWT_MSR_DEVICE,
	};

	op.error = hwt_host_probe(hwt_machine_host(machine), NULL, probe_device, &op,
				  "open /dev/cpu/%d/msr to %s", op.cpu, write ? "write" : "read");
	return op;
}

static int check_device(struct hwt_machine *machine, bool write)
{
	struct hwt_msr_op op = try_device(machine, write);

	if (op.error)
		return hwt_diagnose_msr(machine, &op);
	if (!write || !(locked_down(machine) || file_has(machine, HWT_ALLOW_WRITES_FILE, "off")))
		return 0;
	hwt_writes_refused(machine);
	return -EPERM;
}

static int check_batch_device(struct hwt_machine *machine, enum hwt_msr_route route,
			      const char *path)
{
	struct hwt_msr_op op = { .route = route, .error = try_batch_device(machine, path) };

	return op.error ? hwt_diagnose_msr(machine, &op) : 0;
}

int hwt_diagnose_msr_access(struct hwt_machine *machine, enum hwt_msr_route route, bool write)
{
	int err;

	if (route == HWT_MSR_MODULE)
		return check_batch_device(machine, route, HWT_MODULE_DEVICE);
	if (route == HWT_MSR_SAFE) {
		err = check_batch_device(machine, route, HWT_MSR_SAFE_BATCH);
		return err ? err : hwt_check_msr_safe_allowlist(machine, write);
	}
	err = check_device(machine, write);
	if (err && route == HWT_MSR_ANY && try_batch_device(machine, HWT_MSR_SAFE_BATCH) == 0)
		return hwt_check_msr_safe_allowlist(machine, write);
	return err;
}

static void add_gate(struct hwt_findings *findings, const char *evidence, const char *detail)
{
	hwt_finding_set_evidence(hwt_findings_add_error(findings, HWT_WARNING), "%s: %s", evidence,
				 detail);
}

void hwt_diagnose_msr_gates(struct hwt_machine *machine, struct hwt_findings *findings)
{
	struct hwt_msr_op op = try_device(machine, true);
	char path[32];

	if (op.error == -ENODATA || hwt_machine_processor(machine)->kind == HWT_VENDOR_ARM)
		return;
	snprintf(path, sizeof(path), HWT_MSR_DEVICE_PATH, op.cpu);
	if (op.error) {
		hwt_device_not_opened(machine, &op);
		add_gate(findings, path, strerror(-op.error));
	}
	/* The driver asks for the capability last, so another refusal hides this one. */
	if (op.error && op.error != -EPERM &&
	    (!has_rawio(machine) || hwt_host_in_user_namespace(hwt_machine_host(machine)))) {
		device_forbidden(machine, path);
		add_gate(findings, "CAP_SYS_RAWIO", "not held in the first user namespace");
	}
	if (locked_down(machine)) {
		by_lockdown();
		add_gate(findings, HWT_LOCKDOWN_FILE,
			 file_has(machine, HWT_LOCKDOWN_FILE, "[integrity]") ? "integrity" :
									       "confidentiality");
	}
	if (file_has(machine, HWT_ALLOW_WRITES_FILE, "off")) {
		by_allow_writes();
		add_gate(findings, HWT_ALLOW_WRITES_FILE, "off");
	}
	if (hwt_check_msr_safe_allowlist(machine, true))
		add_gate(findings, HWT_MSR_SAFE_ALLOWLIST,
			 "read, and compared with this CPU's registers");
}
