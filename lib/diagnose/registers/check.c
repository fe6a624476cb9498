// SPDX-License-Identifier: MIT
/* The mistakes that one register's value can hold. */
#include <inttypes.h>

#include <hwtally/check.h>
#include <hwtally/pmu.h>

#define CORE_RING_BITS (UINT64_C(3) << 16)
#define TSX_FORCE_ABORT 0x10f /* hwtally only reads it, but it can be written */

void hwt_check_machine(const struct hwt_cores *registers, struct hwt_findings *findings)
{
	const struct hwt_processor *processor = hwt_machine_processor(registers->machine);
	enum hwt_pmu_state state = hwt_machine_pmu_state(registers->machine);
	const char *cause = hwt_no_pmu_cause(registers->machine);
	const char *fix = "`hwtally doctor` says why; --machine FILE checks for another machine";

	if (processor->kind == HWT_VENDOR_ARM)
		hwt_findings_add(findings, HWT_ERROR, "no-msr",
				 "--machine FILE checks for another machine",
				 "this processor has no model-specific registers");
	else if (state == HWT_PMU_NO_COUNTERS)
		hwt_findings_add(findings, HWT_ERROR, cause, fix,
				 "this machine shows no counters, so their registers fault or read "
				 "zero; the rest is judged for a processor that has them all");
	else if (state == HWT_PMU_NO_EVENTS)
		hwt_findings_add(findings, HWT_ERROR, cause, fix,
				 "the hypervisor marks every event unavailable, so the counters "
				 "will read zero");
}

static char *counters_here(const struct hwt_subject *subject)
{
	const struct hwt_core_type *type = subject->core->type;
	char *text = hwt_format("each CPU here has %s", hwt_list_counters(hwt_core_counters(type)));

	if (type->smt && type->general == 0xf && type->pmu_version >= 3)
		hwt_append_string(
			&text, "; from Sandy Bridge, pmc4-7 appear with SMT off in the firmware");
	return text;
}

bool hwt_check_presence(const struct hwt_subject *subject, struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;
	char *fix hwt_auto_free = NULL;

	if (!hwt_has_counters(subject->core) || hwt_register_at(subject->core->table, reg->address))
		return true;
	fix = counters_here(subject);
	hwt_findings_add(findings, HWT_ERROR, "absent-register", fix, "this CPU has no %s (%#x)",
			 reg->name, reg->address);
	return false;
}

bool hwt_check_read_only(const struct hwt_register *reg, struct hwt_findings *findings)
{
	if (reg->role != HWT_ROLE_STATUS &&
	    (reg->role != HWT_ROLE_INFO || reg->address == TSX_FORCE_ABORT))
		return true;
	hwt_findings_add(findings, HWT_ERROR, "read-only-register", NULL, "%s cannot be written",
			 reg->name);
	return false;
}

void hwt_check_blanket(const struct hwt_register *reg, struct hwt_findings *findings)
{
	bool shared = reg->role == HWT_ROLE_FIXED_CONTROL || reg->role == HWT_ROLE_GLOBAL_CONTROL;

	if (shared && !reg->uncore)
		hwt_finding_set_fix(
			hwt_findings_add(
				findings, HWT_WARNING, "blanket-write", NULL,
				"this overwrites all of %s, which perf and the NMI watchdog "
				"use too",
				reg->name),
			"change only your bits, and put the old value back: old=$(rdmsr -c %#x); "
			"wrmsr %#x $((old & ~MINE | BITS)). `hwtally program` does that for you",
			reg->address, reg->address);
}

/* People write 0x700000ff for 0x7000000ff. Returns the value with the lost zero, or 0. */
static uint64_t with_lost_zero(uint64_t value)
{
	uint64_t fixed = value >> 28, general = value & 0x0fffffff;

	return fixed && fixed <= 0xf && general <= 0xff ? fixed << HWT_FIXED(0) | general : 0;
}

static char *reserved_bits_fix(const struct hwt_subject *subject, uint64_t value, uint64_t reserved)
{
	const struct hwt_register *reg = subject->reg;
	const struct hwt_register *global =
		hwt_register_for(subject->core->table, HWT_ROLE_GLOBAL_CONTROL, -1, -1);
	bool shared = !reg->uncore &&
		      (reg->role == HWT_ROLE_GLOBAL_CONTROL || reg->role == HWT_ROLE_FIXED_CONTROL);
	uint64_t meant = with_lost_zero(value);
	char *fix = NULL;

	if (shared && meant) {
		hwt_append_string(
			&fix, "a zero seems to be missing%s: did you mean %#" PRIx64 " in 0x38f?",
			reg->role == HWT_ROLE_FIXED_CONTROL ? ", and the register to be wrong" : "",
			meant);
		if (global && (meant & ~global->valid))
			hwt_append_string(&fix, " This CPU takes %#" PRIx64 ".",
					  meant & global->valid);
	} else if (reg->role == HWT_ROLE_FIXED_CONTROL && (reserved >> HWT_FIXED(0) & 7)) {
		hwt_append_string(
			&fix, "this looks like a value for the global control, 0x38f; here 0x333 "
			      "starts three fixed counters");
	} else if (shared) {
		fix = counters_here(subject);
		if (hwt_bits_on(reg, reserved, HWT_FIELD_METRICS, -1))
			hwt_append_string(&fix,
					  "; bit 48 is PERF_METRICS, and fixed3 would be bit 35");
		hwt_append_string(&fix, "; use %#" PRIx64, value & ~reserved);
	} else if (reg->uncore && reg->role == HWT_ROLE_SELECTOR && (reserved & CORE_RING_BITS)) {
		hwt_append_string(&fix, "an uncore selector has no USR and OS bits: use %#" PRIx64,
				  value & ~(reserved | CORE_RING_BITS));
	} else {
		hwt_append_string(&fix, "use %#" PRIx64, value & ~reserved);
	}
	return fix;
}

/* AnyThread has a finding of its own, even where it is reserved. */
static uint64_t reserved_bits(const struct hwt_register *reg, uint64_t value)
{
	uint64_t reserved = reg->narrow_writes ? 0 : value & ~reg->valid;

	hwt_for_each_bit(counter, hwt_counters_with(reg, reg->valid, HWT_RING_FIELDS))
		reserved &= ~hwt_register_bits(reg, HWT_FIELD_ANYTHREAD, counter);
	return reserved;
}

bool hwt_check_writable(const struct hwt_subject *subject, uint64_t value,
			struct hwt_findings *findings)
{
	uint64_t reserved = reserved_bits(subject->reg, value);
	char *fix hwt_auto_free = NULL;

	if (!reserved)
		return true;
	fix = reserved_bits_fix(subject, value, reserved);
	hwt_findings_add(findings, HWT_ERROR, "reserved-bits", fix,
			 "%#" PRIx64 " sets reserved %s of %s, so the write faults", value,
			 hwt_list_bits(reserved), subject->reg->name);
	return false;
}

static void check_anythread(const struct hwt_subject *subject, uint64_t value,
			    struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;
	uint64_t any = hwt_bits_on(reg, value, HWT_FIELD_ANYTHREAD, -1);
	const char *counters =
		hwt_list_counters(hwt_counters_with(reg, value, HWT_FIELD_ANYTHREAD));
	struct hwt_finding *finding;

	if (!any)
		return;
	if (any & ~reg->valid)
		finding = hwt_findings_add(findings, HWT_ERROR, "anythread", NULL,
					   "AnyThread is set for %s, but this CPU lacks or has "
					   "deprecated it; under KVM the write faults",
					   counters);
	else
		finding = hwt_findings_add(findings, HWT_WARNING, "anythread", NULL,
					   "AnyThread is set for %s: the count includes the core's "
					   "other thread, and a sum over CPUs has everything twice",
					   counters);
	hwt_finding_set_fix(finding, "use %#" PRIx64 "%s", value & ~any,
			    reg->role == HWT_ROLE_FIXED_CONTROL ?
				    ": each counter has a digit, and 3 means both rings, so 0x333 "
				    "starts three counters and 0x3333 four" :
				    "");
}

/* An enable, AnyThread or an interrupt shows that a counter is meant to count, so it needs a ring.
 */
static void check_rings(const struct hwt_subject *subject, uint64_t value,
			struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;
	unsigned int asking = reg->role == HWT_ROLE_SELECTOR ?
				      HWT_FIELD_ENABLE :
				      HWT_FIELD_ANYTHREAD | HWT_FIELD_INTERRUPT;
	uint64_t lacking = hwt_counters_with(reg, value, asking) &
			   ~hwt_counters_with(reg, value, HWT_RING_FIELDS);

	if (!lacking || !hwt_register_bits(reg, HWT_RING_FIELDS, -1))
		return;
	hwt_for_each_bit(counter, lacking)
		value |= hwt_register_bits(reg, HWT_RING_FIELDS, counter);
	hwt_finding_set_fix(hwt_findings_add(findings, HWT_ERROR, "no-ring", NULL,
					     "neither USR nor OS is set for %s, so nothing counts",
					     hwt_list_counters(lacking)),
			    "%#" PRIx64 " counts in both rings", value);
}

static void check_side_effects(const struct hwt_register *reg, uint64_t value,
			       struct hwt_findings *findings)
{
	uint64_t signals = hwt_bits_on(reg, value, HWT_FIELD_INTERRUPT | HWT_FIELD_PIN, -1);
	uint64_t reset = hwt_bits_on(reg, value, HWT_FIELD_RESET, -1);

	if (signals)
		hwt_finding_set_fix(
			hwt_findings_add(
				findings, HWT_WARNING, "overflow-interrupt", NULL,
				"%s asks for a signal on overflow, which counting does not "
				"need; Linux takes an interrupt for one of perf's",
				reg->name),
			"unless these bits are perf's or the watchdog's, use %#" PRIx64,
			value & ~signals);
	if (reset && reg->role == HWT_ROLE_SELECTOR)
		hwt_findings_add(findings, HWT_NOTE, "count-reset", NULL,
				 "bit 17 of %s clears the count; it is not the core's OS bit",
				 reg->name);
}

static void check_short_write(const struct hwt_subject *subject, uint64_t value,
			      struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;
	uint64_t kept = (uint64_t)(int64_t)(int32_t)value & reg->valid;

	if (reg->narrow_writes && kept != (value & reg->valid))
		hwt_findings_add(findings, HWT_WARNING, "short-write",
				 "write the full-width alias, from 0x4c1, or take a baseline",
				 "a write to %s keeps 32 bits and extends their sign, so %#" PRIx64
				 " becomes %#" PRIx64,
				 reg->name, value, kept);
}

static void check_metrics_bit(const struct hwt_register *reg, uint64_t value,
			      struct hwt_findings *findings)
{
	if (hwt_bits_on(reg, value, HWT_FIELD_METRICS, -1) &&
	    !hwt_bits_on(reg, value, HWT_FIELD_ENABLE, HWT_FIXED(3)))
		hwt_finding_set_fix(
			hwt_findings_add(
				findings, HWT_WARNING, "global-enable-off", NULL,
				"bit 48 enables PERF_METRICS, not fixed3, whose bit is 35; "
				"without fixed3 neither counts"),
			"use %#" PRIx64, value | HWT_BIT(HWT_FIXED(3)));
}

void hwt_check_value(const struct hwt_subject *subject, uint64_t value,
		     struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;

	check_anythread(subject, value, findings);
	check_rings(subject, value, findings);
	check_side_effects(reg, value, findings);
	check_short_write(subject, value, findings);
	check_metrics_bit(reg, value, findings);
	if (reg->role == HWT_ROLE_SELECTOR &&
	    hwt_bits_on(reg, value, HWT_FIELD_EVENT | HWT_FIELD_UMASK | HWT_FIELD_ENABLE, -1))
		hwt_check_event(subject, value, findings);
}

static void check_final_selector(const struct hwt_subject *subject, uint64_t value,
				 struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg, *filter;
	uint64_t meant = value | hwt_register_bits(reg, HWT_FIELD_ENABLE, -1), bits;

	if (!value)
		return;
	if (meant != value) {
		check_rings(subject, meant, findings);
		if (!hwt_bits_on(reg, value, HWT_RING_FIELDS, -1))
			meant |= hwt_register_bits(reg, HWT_RING_FIELDS, -1);
		hwt_finding_set_fix(hwt_findings_add(findings, HWT_ERROR, "local-enable-off", NULL,
						     "EN, bit 22, is clear, so nothing counts"),
				    "use %#" PRIx64, meant);
	}
	filter = hwt_needed_filter(subject, value, &bits);
	if (filter)
		hwt_findings_add(findings, HWT_NOTE, "empty-filter", NULL,
				 "this event counts nothing until %s (%#x) is set too",
				 filter->name, filter->address);
}

/* Only a gap between two running counters is reported, since it shows a misreading of the digits.
 */
static void check_final_fixed(const struct hwt_register *reg, uint64_t value,
			      struct hwt_findings *findings)
{
	uint64_t on = hwt_counters_with(reg, value, HWT_RING_FIELDS);

	if ((on >> HWT_FIXED(0) & 7) == 5)
		hwt_findings_add(findings, HWT_NOTE, "local-enable-off",
				 "0x333 starts the first three fixed counters",
				 "fixed1, which counts core cycles, stays off");
}

static void check_final_global(const struct hwt_subject *subject, uint64_t value,
			       struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;
	uint64_t off = hwt_counters_with(reg, reg->valid & ~value, HWT_FIELD_ENABLE);
	const char *counters = reg->uncore ? "every box" : hwt_list_counters(off);

	if (hwt_has_counters(subject->core) &&
	    hwt_bits_on(reg, reg->valid & ~value, HWT_FIELD_ENABLE, -1))
		hwt_findings_add(
			findings, HWT_NOTE, "global-enable-off",
			!(value >> 32) && reg->valid >> 32 ?
				"change only your own bits; the fixed counters' start at 32, "
				"which for the WRMSR instruction is in EDX" :
				"change only your own bits",
			"this stops %s, whoever is counting there", counters);
}

void hwt_check_final_value(const struct hwt_subject *subject, uint64_t value,
			   struct hwt_findings *findings)
{
	if (subject->reg->role == HWT_ROLE_SELECTOR)
		check_final_selector(subject, value, findings);
	else if (subject->reg->role == HWT_ROLE_FIXED_CONTROL)
		check_final_fixed(subject->reg, value, findings);
	else if (subject->reg->role == HWT_ROLE_GLOBAL_CONTROL)
		check_final_global(subject, value, findings);
}
