// SPDX-License-Identifier: MIT
/* The mistakes that one read or write of a script can hold, whatever came before it. */
#include "common/cli.h"
#include "commands/explain/trace.h"

static void note_selector(struct trace *trace, uint64_t value)
{
	for (size_t i = 0; i < trace->selector_count; i++)
		if (trace->selectors[i] == value)
			return;
	append_item(trace->selectors, trace->selector_count, value);
}

static bool check_write(struct trace *trace, const struct hwt_subject *subject, struct bits bits,
			struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;

	if (!hwt_check_read_only(reg, findings))
		return false;
	if (!is_exact(bits) && reg->role != HWT_ROLE_COUNT &&
	    ((bits.known | bits.kept) != UINT64_MAX || bits.origin != reg->primary)) {
		hwt_findings_add(findings, HWT_ERROR, "not-followed",
				 "check it with `hwtally explain REGISTER VALUE`",
				 "the value for %s is known only when the script runs", reg->name);
		trace->uncertain = true;
		return false;
	}
	if (!hwt_check_writable(subject, bits.value, findings))
		return false;
	if (reg->role == HWT_ROLE_SELECTOR)
		note_selector(trace, bits.value);
	if (is_exact(bits) || reg->role != HWT_ROLE_SELECTOR)
		hwt_check_value(subject, bits.value, findings);
	if (is_exact(bits))
		hwt_check_blanket(reg, findings);
	return true;
}

const struct hwt_register *check_access(struct trace *trace, const struct hwt_core *core,
					uint32_t address, const struct bits *written)
{
	const struct hwt_cores *registers = trace->registers;
	struct hwt_subject subject = { registers, core, trace->catalog,
				       hwt_core_at(registers, core, address) };
	struct hwt_findings findings hwt_auto_clear = { 0 };
	char context[64];
	bool fine = false;

	if (!subject.reg)
		hwt_findings_add(
			&findings, written ? HWT_ERROR : HWT_WARNING, "unknown-register",
			"check the number; this command knows only the registers of the counters",
			"%#x is no counter register of this CPU, so this line is not checked",
			address);
	else if (hwt_check_presence(&subject, &findings))
		fine = !written || check_write(trace, &subject, *written, &findings);

	snprintf(context, sizeof(context),
		 registers->core_count > 1 ? "line %d, %s cores" : "line %d", trace->line,
		 core->type->name);
	add_findings_about(&trace->findings, &findings, HWT_NOTE, context);
	return fine ? subject.reg : NULL;
}
