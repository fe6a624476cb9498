// SPDX-License-Identifier: MIT
/* Why an access to a register failed, from its errno and the host's facts. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <hwtally/check.h>

#include "diagnose/msr-parts.h"
#include "diagnose/windows.h"

void hwt_no_msrs(void)
{
	hwt_set_error("no-msr", "count with --backend perf",
		      "this processor has no model-specific registers");
}

void hwt_msr_failed(const char *what, int err)
{
	if (err == -EMFILE || err == -ENFILE)
		hwt_set_error("fd-limit",
			      "raise the hard limit with ulimit -Hn: each CPU takes one file",
			      "%s: too many files are open", what);
	else
		hwt_set_error(err == -ENOMEM ? "no-memory" : "io-error", NULL, "%s: %s", what,
			      strerror(-err));
}

/* The machine's own list may be older than the failure. */
static bool is_online(struct hwt_machine *machine, int cpu)
{
	struct hwt_cpuset online = *hwt_machine_online(machine);

	hwt_host_read_cpus(hwt_machine_host(machine), &online, HWT_CPU_DIR "/online");
	return hwt_cpuset_has(&online, cpu);
}

/* The register that an operation is about, as far as the tables know it. */
struct subject {
	struct hwt_cores cores;
	const struct hwt_register *reg; /* of this CPU, or NULL */
	char name[96];			/* "IA32_PMC0 (0xc1) on CPU 2" */
};

static void identify(struct subject *subject, struct hwt_machine *machine,
		     const struct hwt_msr_op *op)
{
	const struct hwt_register *named = NULL;

	if (hwt_cores_open(&subject->cores, machine, true) == 0) {
		const struct hwt_core *core = hwt_core_of(&subject->cores, op->cpu);

		subject->reg = hwt_register_at(core->table, op->address);
		named = hwt_core_at(&subject->cores, core, op->address);
	}
	if (named)
		snprintf(subject->name, sizeof(subject->name), "%s (%#x) on CPU %d", named->name,
			 op->address, op->cpu);
	else
		snprintf(subject->name, sizeof(subject->name), "register %#x on CPU %d",
			 op->address, op->cpu);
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
	const char *who =
		op->route == HWT_MSR_MODULE ? "the module" : "a program with a file capability";
	const char *fix = "on Linux, root can reach every register through the MSR device";
	const struct hwt_register *reg = subject->reg;

	if (!reg || !reg->allowed)
		hwt_set_error("not-allowed", fix, "%s may use only counter registers, and not %s",
			      who, subject->name);
	else if (!reg->counting)
		hwt_set_error("not-allowed", fix, "%s may only read %s", who, subject->name);
	else if (bits_set(op) & ~reg->valid)
		hwt_set_error("reserved-bits", "leave them clear",
			      "bits %#" PRIx64 " of %s are reserved", bits_set(op) & ~reg->valid,
			      subject->name);
	else
		hwt_set_error("not-allowed", fix,
			      "%s may touch only the counting bits %#" PRIx64 " of %s", who,
			      reg->counting, subject->name);
}

static void access_failed(struct hwt_machine *machine, const struct hwt_msr_op *op)
{
	bool module = op->route == HWT_MSR_MODULE, safe = op->route == HWT_MSR_SAFE;
	struct subject subject = { 0 };

	identify(&subject, machine, op);
	if (op->error == -EIO)
		faulted(machine, op, &subject);
	else if (op->stage == HWT_MSR_VETTING || (module && op->error == -EACCES))
		not_allowed(op, &subject);
	else if (safe && (op->error == -EACCES || op->error == -EROFS || op->error == -ENOPROTOOPT))
		hwt_msr_safe_refused(machine, op, subject.name,
				     bits_set(op) | (subject.reg ? subject.reg->counting : 0));
	else if (module && op->error == -EBUSY && !op->held && hwt_machine_has_windows(machine))
		hwt_set_error("counter-busy",
			      "end the other profiler, or its trace with `wpr -cancel`",
			      "another program, such as a trace, VTune or PCM, has the counters, "
			      "so %s cannot be changed",
			      subject.name);
	else if (module && op->error == -EBUSY)
		hwt_set_error("counter-busy",
			      "choose another counter; `hwtally program --show` lists those in use",
			      "%s belongs to a counter that another program is using",
			      subject.name);
	else if (module && op->error == -ESTALE)
		hwt_set_error("cpu-offline", "measure again",
			      "CPU %d was offline or suspended meanwhile, and lost its counters",
			      op->cpu);
	else if (op->error == -EPERM && op->stage == HWT_MSR_WRITING)
		hwt_writes_refused(machine);
	else
		hwt_msr_failed(subject.name, op->error);
	hwt_cores_close(&subject.cores);
}

int hwt_diagnose_msr(struct hwt_machine *machine, const struct hwt_msr_op *op)
{
	bool opening = op->stage == HWT_MSR_OPENING;

	if (op->error == -ENODATA)
		hwt_set_error("bad-input", "take a snapshot with `hwtally doctor --snapshot`",
			      "the snapshot does not say whether the registers can be reached");
	else if (hwt_machine_processor(machine)->kind == HWT_VENDOR_ARM)
		hwt_no_msrs();
	else if (opening && op->route == HWT_MSR_MODULE && hwt_machine_has_windows(machine))
		hwt_driver_not_opened(machine, op->error);
	else if (opening && op->route == HWT_MSR_MODULE)
		hwt_module_not_opened(machine, op->error);
	else if (opening && op->route == HWT_MSR_SAFE)
		hwt_msr_safe_not_opened(op->error);
	else if ((op->error == -ENXIO && !opening) || !is_online(machine, op->cpu))
		hwt_not_online(machine, op->cpu);
	else if (opening)
		hwt_device_not_opened(machine, op);
	else
		access_failed(machine, op);
	return op->error;
}
