// SPDX-License-Identifier: MIT
/* What a core event's code implies: its selector, its counters and its extra register. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "event/event.h"

#define X86_FORMATS "edge=config:18 inv=config:23 cmask=config:24-31 "
#define INTEL_FORMATS                                                                    \
	X86_FORMATS "pc=config:19 any=config:21 in_tx=config:32 in_tx_cp=config:33 "     \
		    "offcore_rsp=config1:0-63 ldlat=config1:0-15 frontend=config1:0-23 " \
		    "snoop_rsp=config1:0-63"

#define INTEL_CHECKPOINTED HWT_BIT(33)
#define INTEL_MAX_FIXED 16
#define INTEL_SLOTS_COUNTER 3
#define INTEL_LOAD_LATENCY 0x3f6
#define AMD_INSTRUCTIONS 0xc0 /* it has no unit masks */
#define AMD_HIGHEST_EVENT 0x2ff
#define ARM_CYCLES 0x11

/* In the order of CPUID's bits. */
static const uint16_t architectural[] = { 0x3c, 0xc0, 0x13c, 0x4f2e, 0x412e, 0xc4, 0xc5 };

/* Codes 0x300 and 0x400 are Linux's names for two counters, and mean nothing to a selector. */
static const uint16_t fixed_codes[] = { 0xc0, 0x3c, 0x300, 0x400, 0x73, 0x19c, 0x2c2 };

uint64_t hwt_fixed_code(unsigned int number)
{
	return number < HWT_ARRAY_SIZE(fixed_codes) ? fixed_codes[number] : (number + 1ULL) << 8;
}

const char *hwt_core_formats(struct hwt_machine *machine, const struct hwt_core_type *type)
{
	switch (hwt_machine_processor(machine)->kind) {
	case HWT_VENDOR_ARM:
		return "event=config:0-15";
	case HWT_VENDOR_AMD:
		return "event=config:0-7,32-35 umask=config:8-15 " X86_FORMATS;
	default:
		if (type->features & HWT_PMU_UMASK2)
			return "event=config:0-7 umask=config:8-15,40-47 "
			       "eq=config:36 " INTEL_FORMATS;
		return "event=config:0-7 umask=config:8-15 " INTEL_FORMATS;
	}
}

/* A code with a ring or the enable bit is a whole selector, as people write it for wrmsr. */
static int take_selector_bits(struct hwt_draft *draft)
{
	uint64_t config = draft->encoding.config;
	unsigned int rings = (config & HWT_SELECT_USER ? HWT_USER : 0) |
			     (config & HWT_SELECT_KERNEL ? HWT_KERNEL : 0);

	draft->encoding.config &= ~HWT_SELECT_CONTROL;
	if (!rings && !draft->rings && config & HWT_SELECT_ENABLE)
		return hwt_fail(-EINVAL, "no-ring", "set bit 16 (USR), bit 17 (OS) or both",
				"the selector chooses neither user mode nor the kernel, so it "
				"would count nothing");
	if (rings && draft->rings & ~rings)
		return hwt_fail(-EINVAL, "no-ring",
				"drop the modifier, or the selector's ring bits",
				"the modifier asks for user mode or the kernel, which the selector "
				"leaves out");
	if (!draft->rings)
		draft->rings = rings;
	return 0;
}

/* Linux drops bits that the processor lacks without a word, and counts another event. */
static int check_reserved(const struct hwt_draft *draft, bool intel)
{
	uint64_t features = draft->unit.core_type->features, reserved;
	uint64_t valid = intel ? 0xffffffff : 0xfffd7ffff;

	if (intel && features & HWT_PMU_TSX)
		valid |= 3ULL << 32;
	if (intel && features & HWT_PMU_EQ)
		valid |= HWT_BIT(36);
	if (intel && features & HWT_PMU_UMASK2)
		valid |= 0xffULL << 40;
	reserved = draft->encoding.config & ~valid;
	if (!reserved || !draft->unit.core_type->general)
		return 0;
	return hwt_fail(-EOPNOTSUPP, "reserved-bits", "`hwtally explain` decodes a selector",
			"%s sets bits %#llx, which this processor's selectors do not have",
			draft->name, (unsigned long long)reserved);
}

static uint64_t fixed_counters(uint64_t config)
{
	uint64_t code = config & ~HWT_SELECT_ANYTHREAD, counters = 0;

	for (unsigned int i = 0; i < INTEL_MAX_FIXED; i++)
		if (code == hwt_fixed_code(i))
			counters |= HWT_BIT(HWT_FIXED(i));
	return counters;
}

static uint64_t intel_counters(const struct hwt_core_type *type, uint64_t config)
{
	return fixed_counters(config) | (config & 0xff ? hwt_counter_limit(type, config) : 0);
}

/*
 * A hypervisor that hides an event in CPUID usually lets it be programmed, and counts nothing. On
 * real hardware the code may still count, but not what its portable name says.
 */
static bool is_withheld(const struct hwt_draft *draft)
{
	const struct hwt_core_type *type = draft->unit.core_type;

	if (!type->general ||
	    !(draft->portable || hwt_machine_processor(draft->unit.machine)->hypervisor))
		return false;
	for (size_t i = 0; i < HWT_ARRAY_SIZE(architectural); i++)
		if ((draft->encoding.config & 0xffff) == architectural[i])
			return !(type->arch_events & HWT_BIT(i));
	return false;
}

static void note_anythread(const struct hwt_draft *draft)
{
	bool works = draft->unit.core_type->features & HWT_PMU_ANYTHREAD;

	if (draft->findings && draft->encoding.config & HWT_SELECT_ANYTHREAD)
		hwt_findings_add(draft->findings, HWT_WARNING, "anythread",
				 "clear bit 21 to count each thread alone", "%s sets AnyThread, %s",
				 draft->name,
				 works ? "which counts both threads of a core: a sum over CPUs "
					 "counts everything twice" :
					 "which this processor lacks or has deprecated");
}

void hwt_note_flat_code(const struct hwt_draft *draft)
{
	/* These are events of Zen. Any other number in their range may be one too. */
	static const char known[] = "120 165 188 18e 1a0 1a2 1c1 1c2 1c7 1c8 1c9 1cf 1d0 28a 28f";
	unsigned int code = draft->encoding.config & 0xffff, low = code & 0xff, high = code >> 8;
	struct hwt_finding *finding;
	char number[8];

	if (!draft->findings || !draft->unit.core_type || !high || high > AMD_HIGHEST_EVENT >> 8 ||
	    draft->encoding.config >> 32 ||
	    hwt_machine_processor(draft->unit.machine)->kind != HWT_VENDOR_AMD)
		return;
	snprintf(number, sizeof(number), "%x", code);
	finding = hwt_findings_add(
		draft->findings,
		hwt_word_in(number, known) || low == AMD_INSTRUCTIONS ? HWT_WARNING : HWT_NOTE,
		"flat-code", NULL, "%s is event %#x with unit mask %#x, and not AMD's event %#x",
		draft->name, low, high, code);
	hwt_finding_set_fix(finding,
			    "write cpu/event=%#x/ for that event, whose upper bits belong at bit "
			    "32, or cpu/event=%#x,umask=%#x/ for this one",
			    code, low, high);
}

static void find_extra(struct hwt_draft *draft)
{
	struct hwt_encoding *encoding = &draft->encoding;
	const struct hwt_extra *extra = hwt_extra_find(encoding->core_type, encoding->config);

	if (!extra)
		return;
	if (encoding->config1 || extra->needed)
		encoding->extra_register = (encoding->config & 0xffff) == extra->code ?
						   extra->address :
						   extra->twin_address;
	if (extra->address == INTEL_LOAD_LATENCY && draft->findings)
		hwt_findings_add(draft->findings, HWT_WARNING, "caveat",
				 "sample it with `perf mem`",
				 "%s is a load-latency event, which is made for sampling and may "
				 "stay 0 when counted",
				 draft->name);
	if (!encoding->config1 && extra->needed && draft->findings)
		hwt_findings_add(
			draft->findings, HWT_WARNING, "empty-filter",
			"add offcore_rsp=MASK, or name one of the vendor's off-core events",
			"%s selects no request and no response, and counts nothing", draft->name);
}

static int finish_intel(struct hwt_draft *draft)
{
	struct hwt_encoding *encoding = &draft->encoding;
	const struct hwt_core_type *type = encoding->core_type;

	/* Linux's codes for the bytes of PERF_METRICS, which are shares of the slots counter. */
	if ((encoding->config & ~0x700ULL) == 0x8000) {
		encoding->needs_slots = true;
		encoding->counters = 0;
		encoding->selector = 0;
		return type->fixed & HWT_BIT(INTEL_SLOTS_COUNTER) ?
			       0 :
			       hwt_draft_unsupported(draft, NULL, "it has no slots counter");
	}
	/* A fixed counter has no selector, so it would ignore a threshold or any other term. */
	if (!(encoding->counters & HWT_GENERAL_COUNTERS) &&
	    !(encoding->counters & fixed_counters(encoding->config)))
		encoding->counters = intel_counters(type, encoding->config);
	if (encoding->config & INTEL_CHECKPOINTED)
		encoding->counters &= HWT_BIT(2);
	if (is_withheld(draft)) {
		encoding->counters &= type->fixed << HWT_FIXED(0);
		if (!encoding->counters)
			return hwt_draft_unsupported(draft,
						     "in a virtual machine, choose a PMU or an "
						     "instance type that passes it on",
						     "CPUID marks the event as unavailable");
	}
	find_extra(draft);
	note_anythread(draft);
	return 0;
}

static int finish_x86(struct hwt_draft *draft, bool intel)
{
	struct hwt_encoding *encoding = &draft->encoding;
	int err = take_selector_bits(draft);

	if (!err)
		err = check_reserved(draft, intel);
	if (err)
		return err;
	encoding->selector = encoding->config | HWT_SELECT_ENABLE |
			     (draft->rings != HWT_KERNEL ? HWT_SELECT_USER : 0) |
			     (draft->rings != HWT_USER ? HWT_SELECT_KERNEL : 0);
	if (intel)
		return finish_intel(draft);
	if (!encoding->counters)
		encoding->counters = hwt_counter_limit(encoding->core_type, encoding->config);
	return 0;
}

/* Whether the kernel lists an event with this number, or cannot say. */
static bool arm_implements(const struct hwt_unit *unit, uint64_t number)
{
	char *names hwt_auto_free = hwt_unit_folder(unit, "events"), *terms;
	bool found = !names;

	hwt_for_each_line(name, names) {
		if (found || hwt_unit_alias(unit, name, &terms) < 0)
			continue;
		found = strncmp(terms, "event=", 6) == 0 && strtoull(terms + 6, NULL, 16) == number;
		free(terms);
	}
	return found;
}

static int finish_arm(struct hwt_draft *draft)
{
	struct hwt_encoding *encoding = &draft->encoding;
	uint64_t number = encoding->config;

	if (number > 0xffff)
		return hwt_draft_unsupported(draft, NULL, "Arm's event numbers end at 0xffff");
	/* The core declares which of the common events it has. Of the others, nothing is known. */
	if (!draft->listed && number < 0x40 && !arm_implements(&draft->unit, number))
		return hwt_draft_unsupported(draft, NULL, "its core does not implement this event");
	encoding->counters = HWT_GENERAL_COUNTERS;
	if (number == ARM_CYCLES)
		encoding->counters |= HWT_BIT(HWT_FIXED(0));
	return 0;
}

int hwt_core_finish(struct hwt_draft *draft)
{
	enum hwt_vendor vendor = hwt_machine_processor(draft->unit.machine)->kind;
	struct hwt_encoding *encoding = &draft->encoding;
	const struct hwt_core_type *type = encoding->core_type;
	int err;

	err = vendor == HWT_VENDOR_ARM ? finish_arm(draft) :
					 finish_x86(draft, vendor != HWT_VENDOR_AMD);
	if (err)
		return err;
	encoding->counters &= hwt_core_counters(type);
	/* Without any counter the encoding is still kept, and a backend says why it cannot be used.
	 */
	if (!type->general)
		encoding->counters = 0;
	else if (!encoding->counters && !encoding->needs_slots)
		return hwt_draft_unsupported(draft, NULL,
					     "none of its counters can take this event");
	hwt_errata_apply(draft);
	return 0;
}
