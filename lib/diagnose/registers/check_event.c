// SPDX-License-Identifier: MIT
/* Whether a selector's event exists, suits its counter, and counts what its name suggests. */
#include <inttypes.h>
#include <string.h>

#include <hwtally/check.h>

#define EVENT_LLC_LOOKUP 0x34
#define EVENT_TOR_INSERTS 0x35
#define EVENT_TOR_OCCUPANCY 0x36
#define EVENT_LOAD_SNOOPS 0xd2
#define ALL_SNOOPS 0xf

/* The bits of a field, if the register has one of that name. */
static uint64_t field_named(const struct hwt_register *reg, const char *name)
{
	struct hwt_field field;

	for (size_t i = 0; hwt_register_field(reg, 0, i, &field); i++)
		if (strcmp(field.name, name) == 0)
			return field.mask;
	return 0;
}

/* A lookup needs cache states in the filter. Requests need some bit, if it has "all opcodes". */
static uint64_t needed_bits(const struct hwt_register *reg, uint64_t selector)
{
	uint64_t event = selector & 0xff;

	if (reg->role == HWT_ROLE_EXTRA)
		return (selector & reg->event_mask) == reg->event ? reg->valid : 0;
	if (reg->role != HWT_ROLE_FILTER)
		return 0;
	if (event == EVENT_LLC_LOOKUP)
		return field_named(reg, "STATE");
	if (event != EVENT_TOR_INSERTS && event != EVENT_TOR_OCCUPANCY)
		return 0;
	if (field_named(reg, "ALL_OPC"))
		return reg->valid;
	/* Elsewhere, the lowest bit of the unit mask asks for the filter's opcode. */
	return selector >> HWT_UMASK_LOW & 1 ? field_named(reg, "OPC") : 0;
}

const struct hwt_register *hwt_needed_filter(const struct hwt_subject *subject, uint64_t selector,
					     uint64_t *bits)
{
	hwt_for_each_of(reg, hwt_register_nth, subject->core->table) {
		*bits = reg->box == subject->reg->box ? needed_bits(reg, selector) : 0;
		if (*bits)
			return reg;
	}
	return NULL;
}

static int is_from_vendor(const struct hwt_event_entry *entry, void *type)
{
	return entry->encoding->core_type == type &&
	       (hwt_same(entry->source, "catalog") || hwt_same(entry->source, "libpfm4"));
}

static bool has_vendor_list(const struct hwt_subject *subject)
{
	return hwt_events_each(subject->registers->machine, subject->catalog, is_from_vendor,
			       (void *)subject->core->type) > 0;
}

static void report_unlisted(const struct hwt_subject *subject, uint64_t selector,
			    struct hwt_findings *findings)
{
	uint64_t bare = selector & ~(UINT64_C(0xff) << HWT_UMASK_LOW);
	char *listed hwt_auto_free = NULL;

	for (uint64_t umask = 0; umask <= 0x80; umask = umask ? umask << 1 : 1) {
		const char *names = hwt_event_names(subject, bare | umask << HWT_UMASK_LOW);

		if (names)
			hwt_append_string(&listed, "%s0x%02" PRIx64 " (%.*s)",
					  listed ? ", " : "use a listed umask: ", umask,
					  (int)strcspn(names, ","), names);
	}
	hwt_findings_add(findings, HWT_WARNING, "unknown-event",
			 listed ? listed : "see `hwtally list`; --catalog adds the vendor's lists",
			 "no list for this CPU has event 0x%02" PRIx64 " with umask 0x%02" PRIx64
			 "; an event that is not listed counts nothing, or something else",
			 selector & 0xff, selector >> HWT_UMASK_LOW & 0xff);
}

static void check_name(const struct hwt_subject *subject, uint64_t selector,
		       struct hwt_findings *findings)
{
	uint64_t umask = selector >> HWT_UMASK_LOW & 0xff;
	const char *names = hwt_event_names(subject, selector);

	if (hwt_machine_processor(subject->registers->machine)->kind == HWT_VENDOR_INTEL &&
	    !(selector & 0xff))
		hwt_findings_add(findings, HWT_ERROR, "unsupported-event",
				 "use the fixed counter, or 0x00c0 for instructions and 0x003c for "
				 "cycles",
				 "event 0 selects nothing: in Intel's lists, 0x0100 to 0x0400 only "
				 "stand for the fixed counters");
	else if (!names && !has_vendor_list(subject))
		hwt_findings_add(findings, HWT_NOTE, "unknown-event",
				 "add the vendor's files with `hwtally catalog add DIR`",
				 "the event is not checked: there is no list of this CPU's events");
	else if (!names)
		report_unlisted(subject, selector, findings);
	else if ((selector & 0xff) == EVENT_LOAD_SNOOPS && strstr(names, "XSNP") &&
		 (umask & ALL_SNOOPS) != ALL_SNOOPS)
		hwt_findings_add(findings, HWT_NOTE, "event-meaning",
				 "umask 0x0f adds up all four; for a miss ratio, see `hwtally stat "
				 "-M llc`",
				 "umask 0x%02" PRIx64
				 " is not all hits in the last-level cache, but "
				 "retired loads with some of the four snoop results",
				 umask);
}

static void check_counter(const struct hwt_subject *subject, const struct hwt_encoding *encoding,
			  struct hwt_findings *findings)
{
	const struct hwt_register *reg = subject->reg;

	if (encoding->counters && !(encoding->counters >> reg->counter & 1))
		hwt_finding_set_fix(hwt_findings_add(findings, HWT_ERROR, "counter-conflict", NULL,
						     "%s cannot count this event",
						     hwt_counter_name(reg->counter)),
				    "use %s", hwt_list_counters(encoding->counters));
}

/* The user has not seen the raw code that the library's message starts with. */
static void add_about_event(struct hwt_findings *findings, const struct hwt_finding *finding,
			    const char *raw)
{
	size_t length = strncmp(finding->message, raw, strlen(raw)) == 0 ? strlen(raw) : 0;

	hwt_findings_add(findings, finding->severity, finding->cause, finding->fix, "%s%s",
			 length ? "this event" : "", finding->message + length);
}

/* The event goes through the library as a raw code, which brings out its limits and errata. */
static void check_limits(const struct hwt_subject *subject, uint64_t selector,
			 struct hwt_findings *findings)
{
	const struct hwt_core *core = subject->core;
	const char *pmu =
		subject->reg->uncore ? hwt_registers_uncore(core->table)->pmu : core->type->pmu;
	char *raw hwt_auto_free =
		hwt_format("%s/config=%#" PRIx64 "/", pmu,
			   hwt_bits_on(subject->reg, selector, HWT_EVENT_FIELDS, -1));
	struct hwt_events *events;

	if (raw &&
	    hwt_events_parse(&events, subject->registers->machine, subject->catalog, raw) == 0) {
		const struct hwt_event *event = events->items[0];

		if (event->missing && hwt_same(event->missing->cause, "unsupported-event"))
			add_about_event(findings, event->missing, raw);
		if (event->encoding_count)
			check_counter(subject, event->encodings[0], findings);
		for (size_t i = 0; i < events->findings.count; i++)
			if (hwt_same(events->findings.items[i]->cause, "erratum"))
				add_about_event(findings, events->findings.items[i], raw);
		hwt_events_free(events);
	}
}

static void check_slices(const struct hwt_subject *subject, uint64_t selector,
			 struct hwt_findings *findings)
{
	uint64_t all = hwt_registers_uncore(subject->core->table)->select_all;

	if ((selector & all) != all)
		hwt_finding_set_fix(
			hwt_findings_add(findings, selector & all ? HWT_WARNING : HWT_ERROR,
					 "empty-filter", NULL, "this selects %s slices and threads",
					 selector & all ? "only some of the cache's" :
							  "none of the cache's"),
			"%#" PRIx64 " counts them all", selector | all);
}

void hwt_check_event(const struct hwt_subject *subject, uint64_t selector,
		     struct hwt_findings *findings)
{
	const struct hwt_core_type *type = subject->core->type;

	if (!hwt_has_counters(subject->core))
		return;
	if (subject->reg->uncore)
		check_slices(subject, selector, findings);
	else
		check_name(subject, selector, findings);
	if (selector & 0xff)
		check_limits(subject, selector, findings);
	if (!subject->reg->uncore && subject->reg->counter == 3 &&
	    type->features & HWT_PMU_TSX_ERRATUM)
		hwt_findings_add(findings, HWT_WARNING, "erratum", "use another counter",
				 "on this CPU, transactions corrupt pmc3 unless bit 0 of "
				 "MSR_TSX_FORCE_ABORT (0x10f) is set");
}

static int ignore_event(const struct hwt_event_entry *entry, void *context)
{
	return 0;
}

int hwt_check_catalog(struct hwt_machine *machine, const char *catalog)
{
	return catalog ? hwt_events_each(machine, catalog, ignore_event, NULL) : 0;
}
