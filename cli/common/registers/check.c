// SPDX-License-Identifier: MIT
/* The mistakes that one register's value can hold. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "common/registers/value.h"

#define CORE_RING_BITS (UINT64_C(3) << 16)

void check_machine(const struct registers *registers, struct hwt_findings *findings)
{
	const struct hwt_processor *processor = hwt_machine_processor(registers->machine);
	const struct hwt_core_type *type = registers->cores[0].type;
	const char *fix = "`hwtally doctor` says why; --machine FILE checks for another machine";

	if (processor->kind == HWT_VENDOR_ARM)
		hwt_findings_add(findings, HWT_ERROR, "no-msr",
				 "--machine FILE checks for another machine",
				 "this processor has no model-specific registers");
	else if (!type->general)
		hwt_findings_add(findings, HWT_ERROR,
				 processor->hypervisor ? "no-pmu-hypervisor" : "no-pmu", fix,
				 "this machine shows no counters, so their registers fault or read "
				 "zero; the rest is judged for a processor that has them all");
	else if (processor->hypervisor && processor->kind == HWT_VENDOR_INTEL && !type->arch_events)
		hwt_findings_add(findings, HWT_ERROR, "no-pmu-hypervisor", fix,
				 "the hypervisor marks every event unavailable, so the counters "
				 "will read zero");
}

static char *counters_here(const struct subject *subject)
{
	const struct hwt_core_type *type = subject->core->type;
	char *counters = list_counters(hwt_core_counters(type)), *text = NULL;

	append(&text, "each CPU here has %s", counters);
	if (type->smt && type->general == 0xf && type->pmu_version >= 3)
		append(&text, "; from Sandy Bridge, pmc4-7 appear with SMT off in the firmware");
	free(counters);
	return text;
}

bool check_presence(const struct subject *subject, struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;
	char *fix;

	if (!has_counters(subject->core) || hwt_register_at(subject->core->table, reg->address))
		return true;
	fix = counters_here(subject);
	hwt_findings_add(findings, HWT_ERROR, "absent-register", fix, "this CPU has no %s (%#x)",
			 reg->name, reg->address);
	free(fix);
	return false;
}

/* The global control's value that 0x700000ff stands for, where a zero was lost; or 0. */
static uint64_t with_lost_zero(uint64_t value)
{
	uint64_t fixed = value >> 28, general = value & 0x0fffffff;

	return fixed && fixed <= 0xf && general <= 0xff ? fixed << HWT_FIXED(0) | general : 0;
}

static char *reserved_bits_fix(const struct subject *subject, uint64_t value, uint64_t reserved)
{
	const struct hwt_register *reg = subject->reg;
	const struct hwt_register *global =
		hwt_register_for(subject->core->table, HWT_ROLE_GLOBAL_CONTROL, -1, -1);
	bool shared = !reg->uncore &&
		      (reg->role == HWT_ROLE_GLOBAL_CONTROL || reg->role == HWT_ROLE_FIXED_CONTROL);
	uint64_t meant = with_lost_zero(value);
	char *fix = NULL;

	if (shared && meant) {
		append(&fix, "a zero seems to be missing%s: did you mean %#" PRIx64 " in 0x38f?",
		       reg->role == HWT_ROLE_FIXED_CONTROL ? ", and the register to be wrong" : "",
		       meant);
		if (global && (meant & ~global->valid))
			append(&fix, " This CPU takes %#" PRIx64 ".", meant & global->valid);
	} else if (reg->role == HWT_ROLE_FIXED_CONTROL && (reserved >> HWT_FIXED(0) & 7)) {
		append(&fix, "this looks like a value for the global control, 0x38f; here 0x333 "
			     "starts three fixed counters");
	} else if (shared) {
		fix = counters_here(subject);
		if (set_bits(reg, reserved, HWT_FIELD_METRICS, -1))
			append(&fix, "; bit 48 is PERF_METRICS, and fixed3 would be bit 35");
		append(&fix, "; use %#" PRIx64, value & ~reserved);
	} else if (reg->uncore && reg->role == HWT_ROLE_SELECTOR && (reserved & CORE_RING_BITS)) {
		append(&fix, "an uncore selector has no USR and OS bits: use %#" PRIx64,
		       value & ~(reserved | CORE_RING_BITS));
	} else {
		append(&fix, "use %#" PRIx64, value & ~reserved);
	}
	return fix;
}

/* AnyThread has a finding of its own, even where it is reserved. */
static uint64_t reserved_bits(const struct hwt_register *reg, uint64_t value)
{
	uint64_t reserved = reg->narrow_writes ? 0 : value & ~reg->valid;

	hwt_for_each_bit(counter, counters_with(reg, reg->valid, RING_FIELDS))
		reserved &= ~hwt_register_bits(reg, HWT_FIELD_ANYTHREAD, counter);
	return reserved;
}

bool check_writable(const struct subject *subject, uint64_t value, struct hwt_findings *findings)
{
	uint64_t reserved = reserved_bits(subject->reg, value);
	char *bits, *fix;

	if (!reserved)
		return true;
	bits = list_bits(reserved);
	fix = reserved_bits_fix(subject, value, reserved);
	hwt_findings_add(findings, HWT_ERROR, "reserved-bits", fix,
			 "%#" PRIx64 " sets reserved %s of %s, so the write faults", value, bits,
			 subject->reg->name);
	free(bits);
	free(fix);
	return false;
}

static void check_anythread(const struct subject *subject, uint64_t value,
			    struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;
	uint64_t any = set_bits(reg, value, HWT_FIELD_ANYTHREAD, -1);
	struct hwt_finding *finding;
	char *counters;

	if (!any)
		return;
	counters = list_counters(counters_with(reg, value, HWT_FIELD_ANYTHREAD));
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
	free(counters);
}

/* A counter that is asked for, by its enable or by AnyThread or an interrupt, in neither ring. */
static void check_rings(const struct subject *subject, uint64_t value,
			struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;
	unsigned int asking = reg->role == HWT_ROLE_SELECTOR ?
				      HWT_FIELD_ENABLE :
				      HWT_FIELD_ANYTHREAD | HWT_FIELD_INTERRUPT;
	uint64_t lacking =
		counters_with(reg, value, asking) & ~counters_with(reg, value, RING_FIELDS);
	char *counters;

	if (!lacking || !hwt_register_bits(reg, RING_FIELDS, -1))
		return;
	hwt_for_each_bit(counter, lacking)
		value |= hwt_register_bits(reg, RING_FIELDS, counter);
	counters = list_counters(lacking);
	hwt_finding_set_fix(hwt_findings_add(findings, HWT_ERROR, "no-ring", NULL,
					     "neither USR nor OS is set for %s, so nothing counts",
					     counters),
			    "%#" PRIx64 " counts in both rings", value);
	free(counters);
}

static void check_side_effects(const struct hwt_register *reg, uint64_t value,
			       struct hwt_findings *findings)
{
	uint64_t signals = set_bits(reg, value, HWT_FIELD_INTERRUPT | HWT_FIELD_PIN, -1);
	uint64_t reset = set_bits(reg, value, HWT_FIELD_RESET, -1);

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

static void check_short_write(const struct subject *subject, uint64_t value,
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
	if (set_bits(reg, value, HWT_FIELD_METRICS, -1) &&
	    !set_bits(reg, value, HWT_FIELD_ENABLE, HWT_FIXED(3)))
		hwt_finding_set_fix(
			hwt_findings_add(
				findings, HWT_WARNING, "global-enable-off", NULL,
				"bit 48 enables PERF_METRICS, not fixed3, whose bit is 35; "
				"without fixed3 neither counts"),
			"use %#" PRIx64, value | HWT_BIT(HWT_FIXED(3)));
}

void check_value(const struct subject *subject, uint64_t value, struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;

	check_anythread(subject, value, findings);
	check_rings(subject, value, findings);
	check_side_effects(reg, value, findings);
	check_short_write(subject, value, findings);
	check_metrics_bit(reg, value, findings);
	if (reg->role == HWT_ROLE_SELECTOR &&
	    set_bits(reg, value, HWT_FIELD_EVENT | HWT_FIELD_UMASK | HWT_FIELD_ENABLE, -1))
		check_event(subject, value, findings);
}

static void check_final_selector(const struct subject *subject, uint64_t value,
				 struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg, *filter;
	uint64_t meant = value | hwt_register_bits(reg, HWT_FIELD_ENABLE, -1), bits;

	if (!value)
		return;
	if (meant != value) {
		check_rings(subject, meant, findings);
		if (!set_bits(reg, value, RING_FIELDS, -1))
			meant |= hwt_register_bits(reg, RING_FIELDS, -1);
		hwt_finding_set_fix(hwt_findings_add(findings, HWT_ERROR, "local-enable-off", NULL,
						     "EN, bit 22, is clear, so nothing counts"),
				    "use %#" PRIx64, meant);
	}
	filter = needed_filter(subject, value, &bits);
	if (filter)
		hwt_findings_add(findings, HWT_NOTE, "empty-filter", NULL,
				 "this event counts nothing until %s (%#x) is set too",
				 filter->name, filter->address);
}

/* Only a gap is worth a word: it comes from taking the digits for something else. */
static void check_final_fixed(const struct hwt_register *reg, uint64_t value,
			      struct hwt_findings *findings)
{
	uint64_t on = counters_with(reg, value, RING_FIELDS);

	if ((on >> HWT_FIXED(0) & 7) == 5)
		hwt_findings_add(findings, HWT_NOTE, "local-enable-off",
				 "0x333 starts the first three fixed counters",
				 "fixed1, which counts core cycles, stays off");
}

static void check_final_global(const struct subject *subject, uint64_t value,
			       struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;
	uint64_t off = counters_with(reg, reg->valid & ~value, HWT_FIELD_ENABLE);
	char *counters = reg->uncore ? need(strdup("every box")) : list_counters(off);

	if (has_counters(subject->core) && set_bits(reg, reg->valid & ~value, HWT_FIELD_ENABLE, -1))
		hwt_findings_add(
			findings, HWT_NOTE, "global-enable-off",
			!(value >> 32) && reg->valid >> 32 ?
				"change only your own bits; the fixed counters' start at 32, "
				"which for the WRMSR instruction is in EDX" :
				"change only your own bits",
			"this stops %s, whoever is counting there", counters);
	free(counters);
}

void check_final_value(const struct subject *subject, uint64_t value, struct hwt_findings *findings)
{
	if (subject->reg->role == HWT_ROLE_SELECTOR)
		check_final_selector(subject, value, findings);
	else if (subject->reg->role == HWT_ROLE_FIXED_CONTROL)
		check_final_fixed(subject->reg, value, findings);
	else if (subject->reg->role == HWT_ROLE_GLOBAL_CONTROL)
		check_final_global(subject, value, findings);
}
