// SPDX-License-Identifier: MIT
/* Why the MSR device, msr-safe or our module refused, from its errno and the host's facts. */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <hwtally/register.h>
#include <hwtally/util.h>

#include "diagnose/msr.h"
#include "host/msr.h"
#include "host/privilege.h"
#include "machine/machine.h"

#define LOCKDOWN "/sys/kernel/security/lockdown"
#define ALLOW_WRITES "/sys/module/msr/parameters/allow_writes"

static bool file_has(struct hwt_machine *machine, const char *path, const char *part)
{
	char *text = NULL;
	bool found = hwt_host_read(hwt_machine_host(machine), &text, "%s", path) == 0 &&
		     strstr(text, part);

	free(text);
	return found;
}

static bool folder_exists(struct hwt_machine *machine, const char *path)
{
	char *names = NULL;
	int err = hwt_host_list(hwt_machine_host(machine), &names, "%s", path);

	free(names);
	return !err;
}

static bool has_rawio(struct hwt_machine *machine)
{
	char *text = NULL;
	const char *line = NULL;
	bool has;

	if (hwt_host_read(hwt_machine_host(machine), &text, "/proc/self/status") == 0)
		line = strstr(text, "CapEff:");
	has = line && strtoull(line + strlen("CapEff:"), NULL, 16) >> CAP_SYS_RAWIO & 1;
	free(text);
	return has;
}

/* Only the first user namespace maps every ID. */
static bool in_user_namespace(struct hwt_machine *machine)
{
	return file_has(machine, "/proc/self/uid_map", "") &&
	       !file_has(machine, "/proc/self/uid_map", "4294967295");
}

static int probe_batch_device(char **text, const void *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);

	return fd < 0 ? -errno : close(fd);
}

static int try_batch_device(struct hwt_machine *machine, const char *path)
{
	return hwt_host_probe(hwt_machine_host(machine), NULL, probe_batch_device, path, "open %s",
			      path);
}

static int probe_device(char **text, const void *argument)
{
	const struct hwt_msr_op *op = argument;
	int fd = hwt_open_msr_device(op->cpu, op->action == HWT_MSR_READ ? O_RDONLY : O_RDWR);

	return fd < 0 ? fd : close(fd);
}

static void no_such_cpu(struct hwt_machine *machine, int cpu)
{
	struct hwt_cpuset present = { 0 };
	char *list = NULL;

	if (!hwt_host_read(hwt_machine_host(machine), &list, "/sys/devices/system/cpu/present"))
		hwt_cpuset_parse(&present, list);
	if (hwt_cpuset_has(&present, cpu)) {
		hwt_set_error("bad-cpu", NULL, "CPU %d is offline", cpu);
		hwt_set_fix("leave it out, or: echo 1 | sudo tee /sys/devices/system/cpu/cpu%d/online",
			    cpu);
	} else {
		hwt_set_error("bad-cpu", NULL, "there is no CPU %d", cpu);
		if (list)
			hwt_set_fix("choose among CPUs %s", list);
	}
	free(list);
}

/* The machine's own list may be older than the failure. */
static bool is_online(struct hwt_machine *machine, int cpu)
{
	struct hwt_cpuset online = *hwt_machine_online(machine);
	char *list = NULL;

	if (!hwt_host_read(hwt_machine_host(machine), &list, "/sys/devices/system/cpu/online"))
		hwt_cpuset_parse(&online, list);
	free(list);
	return hwt_cpuset_has(&online, cpu);
}

static bool is_x86(struct hwt_machine *machine)
{
	return hwt_machine_processor(machine)->kind != HWT_VENDOR_ARM;
}

static void no_msrs(void)
{
	hwt_set_error("no-msr", "count with --backend perf",
		      "this processor has no model-specific registers");
}

static void other_failure(const char *what, int err)
{
	if (err == -EMFILE || err == -ENFILE)
		hwt_set_error("fd-limit", "raise the limit with ulimit -n: each CPU takes one file",
			      "%s: too many files are open", what);
	else
		hwt_set_error(err == -ENOMEM ? "no-memory" : "io-error", NULL, "%s: %s", what,
			      strerror(-err));
}

static void msr_safe_not_opened(int err)
{
	if (err == -EACCES || err == -EPERM)
		hwt_set_error("msr-permission", "ask to join the group that owns it",
			      "msr-safe is installed, but this user may not open " HWT_MSR_SAFE_BATCH);
	else if (err == -ENOENT)
		hwt_set_error("msr-driver-missing", "sudo modprobe msr-safe",
			      "msr-safe is not loaded: there is no " HWT_MSR_SAFE_BATCH);
	else
		other_failure(HWT_MSR_SAFE_BATCH, err);
}

static void device_missing(struct hwt_machine *machine, const char *path)
{
	int safe = try_batch_device(machine, HWT_MSR_SAFE_BATCH);

	if (safe == -EACCES)
		msr_safe_not_opened(safe);
	else if (folder_exists(machine, "/sys/class/msr"))
		hwt_set_error("msr-device-hidden",
			      "give the container the devices: --device /dev/cpu --cap-add SYS_RAWIO",
			      "the msr driver is loaded, but this /dev has no %s", path);
	else
		hwt_set_error("msr-driver-missing", "sudo modprobe msr (for a container, on the host)",
			      "the msr driver is not loaded: there is no %s", path);
}

static void device_forbidden(struct hwt_machine *machine, const char *path)
{
	if (in_user_namespace(machine))
		hwt_set_error("msr-capability", "run as the host's root, or use --backend kmod or perf",
			      "%s needs CAP_SYS_RAWIO, and one held in a user namespace, as in a "
			      "rootless container, does not count",
			      path);
	else if (has_rawio(machine) || hwt_privilege_limited())
		hwt_set_error("msr-device-denied", "give the container the devices: --device /dev/cpu",
			      "a device cgroup or a security module denies %s", path);
	else
		hwt_set_error("msr-capability",
			      "run as root, or: sudo setcap cap_sys_rawio=ep \"$(command -v hwtally)\"; "
			      "a container needs --cap-add SYS_RAWIO",
			      "opening %s needs CAP_SYS_RAWIO, whatever its permissions", path);
}

static void device_not_opened(struct hwt_machine *machine, const struct hwt_msr_op *op)
{
	char path[32];

	snprintf(path, sizeof(path), "/dev/cpu/%d/msr", op->cpu);
	if (op->error == -EIO)
		no_msrs();
	else if (op->error == -ENOENT || op->error == -ENXIO)
		device_missing(machine, path);
	else if (op->error == -EACCES)
		hwt_set_error("msr-permission",
			      "run as root; or give a group read and write access to /dev/cpu/*/msr, "
			      "and the program CAP_SYS_RAWIO",
			      "the permissions of %s do not let this user %s it", path,
			      op->action == HWT_MSR_READ ? "read" : "write");
	else if (op->error == -EPERM)
		device_forbidden(machine, path);
	else
		other_failure(path, op->error);
}

static bool locked_down(struct hwt_machine *machine)
{
	return file_has(machine, LOCKDOWN, "[integrity]") ||
	       file_has(machine, LOCKDOWN, "[confidentiality]");
}

static void writes_refused(struct hwt_machine *machine)
{
	const char *fix = "use --backend perf, or --backend kmod with a signed module; or boot "
			  "without Secure Boot and lockdown=";

	if (locked_down(machine))
		hwt_set_error("lockdown", fix,
			      "the kernel is locked down, as Secure Boot makes it, and refuses all "
			      "writes to MSRs");
	else if (file_has(machine, ALLOW_WRITES, "off"))
		hwt_set_error("msr-writes-off", "echo on | sudo tee " ALLOW_WRITES,
			      "the msr driver refuses all writes: allow_writes is off");
	else if (file_has(machine, LOCKDOWN, "[none]"))
		hwt_set_error("msr-writes-off", "as root, look at " ALLOW_WRITES,
			      "the kernel refuses writes to MSRs, though it is not locked down");
	else
		hwt_set_error("lockdown", fix,
			      "the kernel refuses writes to MSRs, most likely because it is locked "
			      "down; " LOCKDOWN " cannot be read here");
}

static void module_not_opened(struct hwt_machine *machine, int err)
{
	if (err == -ENOENT && folder_exists(machine, "/sys/module/hwtally"))
		hwt_set_error("module-missing", "give the container the device: --device /dev/hwtally",
			      "the module is loaded, but this /dev has no " HWT_MODULE_DEVICE);
	else if (err == -ENOENT || err == -ENODEV || err == -ENXIO)
		hwt_set_error("module-missing", "sudo modprobe hwtally; see hwtally-kmod(4)",
			      "the hwtally module is not loaded: there is no " HWT_MODULE_DEVICE);
	else if (err == -EPERM && !file_has(machine, LOCKDOWN, "[none]") &&
		 !file_has(machine, LOCKDOWN, "[integrity]"))
		hwt_set_error("lockdown", "boot with lockdown=integrity or without lockdown",
			      "the module refuses while the kernel is locked down for confidentiality");
	else if (err == -EACCES || err == -EPERM)
		hwt_set_error("module-permission",
			      "run with CAP_PERFMON, or load the module with gid= one of your groups; "
			      "a container needs --device /dev/hwtally",
			      "this user may not open " HWT_MODULE_DEVICE);
	else if (err == -EPROTONOSUPPORT || err == -ENOTTY)
		hwt_set_error("module-version", "install the module of this release, and reload it",
			      "the loaded module does not speak this program's interface");
	else
		other_failure(HWT_MODULE_DEVICE, err);
}

/* The register that an operation is about, as far as the tables know it. */
struct subject {
	struct hwt_registers *table;
	struct hwt_registers *known;
	const struct hwt_register *reg; /* of this CPU, or NULL */
	char name[96];			/* "IA32_PMC0 (0xc1) on CPU 2" */
};

static void identify(struct subject *subject, struct hwt_machine *machine,
		     const struct hwt_msr_op *op)
{
	const struct hwt_register *named = NULL;
	const struct hwt_core_type *type;

	*subject = (struct subject){ 0 };
	for (size_t i = 0; (type = hwt_machine_core_type(machine, i)); i++)
		if (hwt_cpuset_has(&type->cpus, op->cpu))
			break;
	if (hwt_registers_open(&subject->table, machine, type) == 0)
		named = subject->reg = hwt_register_at(subject->table, op->address);
	if (!named && hwt_registers_open(&subject->known, NULL, NULL) == 0)
		named = hwt_register_at(subject->known, op->address);
	if (named)
		snprintf(subject->name, sizeof(subject->name), "%s (%#x) on CPU %d", named->name,
			 op->address, op->cpu);
	else
		snprintf(subject->name, sizeof(subject->name), "register %#x on CPU %d", op->address,
			 op->cpu);
}

static uint64_t bits_set(const struct hwt_msr_op *op)
{
	return op->action == HWT_MSR_WRITE ? op->value : op->value & op->mask;
}

static void faulted(struct hwt_machine *machine, const struct hwt_msr_op *op,
		    const struct subject *subject)
{
	const char *hypervisor = hwt_machine_processor(machine)->hypervisor;
	const struct hwt_register *reg = subject->reg;

	if (op->stage == HWT_MSR_READING) {
		hwt_set_error("absent-register", "`hwtally info` lists this machine's counters",
			      "there is no %s%s", subject->name,
			      hypervisor ? ", or the hypervisor hides it" : "");
	} else if (reg && (reg->role == HWT_ROLE_INFO || reg->role == HWT_ROLE_STATUS)) {
		hwt_set_error("read-only-register", NULL, "%s cannot be written", subject->name);
	} else if (reg && bits_set(op) & ~reg->valid) {
		hwt_set_error("reserved-bits", NULL, "%s refused the reserved bits %#" PRIx64,
			      subject->name, bits_set(op) & ~reg->valid);
		hwt_set_fix("see `hwtally explain %#x %#" PRIx64 "`", op->address, bits_set(op));
	} else {
		hwt_set_error("reserved-bits",
			      hypervisor ? "a hypervisor may offer fewer bits than the processor" :
					   "check the value against the processor's manual",
			      "%s refused %#" PRIx64 ": a bit is reserved, or it is read-only",
			      subject->name, bits_set(op));
	}
}

static void not_allowed(const struct hwt_msr_op *op, const struct subject *subject)
{
	const char *who = op->route == HWT_MSR_MODULE ? "the module" :
							"a program with a file capability";
	const char *fix = "root can reach every register through the MSR device";
	const struct hwt_register *reg = subject->reg;

	if (!reg || !reg->allowed)
		hwt_set_error("not-allowed", fix, "%s may use only counter registers, and not %s",
			      who, subject->name);
	else if (!reg->counting)
		hwt_set_error("not-allowed", fix, "%s may only read %s", who, subject->name);
	else if (bits_set(op) & ~reg->valid)
		hwt_set_error("reserved-bits", "leave them clear", "bits %#" PRIx64 " of %s are reserved",
			      bits_set(op) & ~reg->valid, subject->name);
	else
		hwt_set_error("not-allowed", fix,
			      "%s may touch only the counting bits %#" PRIx64 " of %s", who,
			      reg->counting, subject->name);
}

static bool allowlist_is_empty(struct hwt_machine *machine)
{
	return file_has(machine, HWT_MSR_SAFE_ALLOWLIST, "") &&
	       !file_has(machine, HWT_MSR_SAFE_ALLOWLIST, "0x");
}

static void msr_safe_refused(struct hwt_machine *machine, const struct hwt_msr_op *op,
			     const struct subject *subject)
{
	if (allowlist_is_empty(machine)) {
		hwt_set_error("msr-safe-allowlist",
			      "an administrator must write one to " HWT_MSR_SAFE_ALLOWLIST,
			      "msr-safe's allowlist is empty, as it is after loading, so it refuses "
			      "every register");
		return;
	}
	hwt_set_error("msr-safe-allowlist", NULL, "msr-safe's allowlist %s %s",
		      op->error == -EACCES ? "lacks" : "has too narrow a write mask for",
		      subject->name);
	hwt_set_fix("an administrator can put \"0x%08X 0x%016" PRIX64
		    "\" in the list that is written to " HWT_MSR_SAFE_ALLOWLIST,
		    op->address, subject->reg ? subject->reg->counting : bits_set(op));
}

static void access_failed(struct hwt_machine *machine, const struct hwt_msr_op *op)
{
	bool module = op->route == HWT_MSR_MODULE, safe = op->route == HWT_MSR_SAFE;
	struct subject subject;

	identify(&subject, machine, op);
	if (op->error == -EIO)
		faulted(machine, op, &subject);
	else if (op->stage == HWT_MSR_VETTING || (module && op->error == -EACCES))
		not_allowed(op, &subject);
	else if (safe && (op->error == -EACCES || op->error == -EROFS))
		msr_safe_refused(machine, op, &subject);
	else if (safe && op->error == -ENOPROTOOPT)
		hwt_set_error("msr-safe-version", "use the MSR device, or --backend kmod",
			      "this version of msr-safe is unknown: 1 and 2 are supported");
	else if (module && op->error == -EBUSY)
		hwt_set_error("counter-busy",
			      "choose another counter; `hwtally program --show` lists those in use",
			      "%s serves a counter that someone else is using", subject.name);
	else if (module && op->error == -ESTALE)
		hwt_set_error("cpu-was-offline", "measure again",
			      "CPU %d was offline or suspended meanwhile, and lost its counters",
			      op->cpu);
	else if (op->error == -EPERM && op->stage == HWT_MSR_WRITING)
		writes_refused(machine);
	else
		other_failure(subject.name, op->error);
	hwt_registers_close(subject.table);
	hwt_registers_close(subject.known);
}

int hwt_diagnose_msr(struct hwt_machine *machine, const struct hwt_msr_op *op)
{
	bool opening = op->stage == HWT_MSR_OPENING;

	if (!is_x86(machine))
		no_msrs();
	else if (opening && op->route == HWT_MSR_MODULE)
		module_not_opened(machine, op->error);
	else if (opening && op->route == HWT_MSR_SAFE)
		msr_safe_not_opened(op->error);
	else if ((op->error == -ENXIO && !opening) || !is_online(machine, op->cpu))
		no_such_cpu(machine, op->cpu);
	else if (opening)
		device_not_opened(machine, op);
	else
		access_failed(machine, op);
	return op->error;
}

static void foresee_device(struct hwt_machine *machine, struct hwt_msr_op *op)
{
	op->route = HWT_MSR_DEVICE;
	op->error = hwt_host_probe(hwt_machine_host(machine), NULL, probe_device, op,
				   "open /dev/cpu/%d/msr to %s", op->cpu,
				   op->action == HWT_MSR_READ ? "read" : "write");
	if (op->error || op->action == HWT_MSR_READ)
		return;
	if (locked_down(machine) || file_has(machine, ALLOW_WRITES, "off")) {
		op->stage = HWT_MSR_WRITING;
		op->error = -EPERM;
	}
}

/* Returns 0, or what msr-safe would answer. Its lines are "ADDRESS WRITE-MASK". */
static int consult_allowlist(const char *list, const struct hwt_register *reg, bool write)
{
	for (const char *line = list; line; line = strchr(line + 1, '\n')) {
		char *rest;

		if (strtoull(line, &rest, 16) == reg->address)
			return write && !strtoull(rest, NULL, 16) ? -EROFS : 0;
	}
	return -EACCES;
}

static bool is_needed(const struct hwt_register *reg)
{
	return !reg->uncore && reg->counting && reg->primary == reg->address &&
	       reg->role != HWT_ROLE_EXTRA && reg->role != HWT_ROLE_METRICS;
}

/* Often only administrators can read the allowlist; then it gets the benefit of the doubt. */
static void foresee_msr_safe(struct hwt_machine *machine, struct hwt_msr_op *op)
{
	const struct hwt_register *reg;
	struct hwt_registers *table;
	char *list = NULL;

	op->route = HWT_MSR_SAFE;
	op->error = try_batch_device(machine, HWT_MSR_SAFE_BATCH);
	if (op->error || hwt_host_read(hwt_machine_host(machine), &list, HWT_MSR_SAFE_ALLOWLIST))
		return;
	op->stage = HWT_MSR_READING;
	op->error = allowlist_is_empty(machine) ? -EACCES : 0;
	if (hwt_registers_open(&table, machine, NULL) == 0) {
		for (size_t i = 0; !op->error && (reg = hwt_register_nth(table, i)); i++) {
			op->address = reg->address;
			if (is_needed(reg))
				op->error = consult_allowlist(list, reg, op->action != HWT_MSR_READ);
		}
		hwt_registers_close(table);
	}
	free(list);
}

int hwt_diagnose_msr_access(struct hwt_machine *machine, enum hwt_msr_route route, bool write)
{
	struct hwt_msr_op op = {
		.action = write ? HWT_MSR_CHECK : HWT_MSR_READ,
		.cpu = hwt_cpuset_next(hwt_machine_online(machine), -1),
		.route = route,
	};
	struct hwt_msr_op safe = op;

	if (route == HWT_MSR_MODULE)
		op.error = try_batch_device(machine, HWT_MODULE_DEVICE);
	else if (route == HWT_MSR_SAFE)
		foresee_msr_safe(machine, &op);
	else
		foresee_device(machine, &op);

	if (route == HWT_MSR_ANY && op.error) {
		foresee_msr_safe(machine, &safe);
		if (!safe.error || safe.stage != HWT_MSR_OPENING)
			op = safe;
	}
	if (op.error == -ENODATA)
		return hwt_fail(-ENODATA, "bad-input", "take a snapshot with `hwtally doctor --snapshot`",
				"the file does not tell whether the registers can be reached");
	return op.error ? hwt_diagnose_msr(machine, &op) : 0;
}
