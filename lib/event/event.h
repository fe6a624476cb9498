/* SPDX-License-Identifier: MIT */
/*
 * How a name becomes an encoding. A source turns the name into definitions, which are terms such
 * as "event=0x2e,umask=0x41" for one PMU. That PMU's formats turn terms into bits, and its kind
 * adds the selector and the counters.
 */
#ifndef HWT_EVENT_EVENT_H
#define HWT_EVENT_EVENT_H

#include <hwtally/identity.h>
#include <hwtally/util.h>

#include "machine/machine.h"

#define HWT_EVENT_NAME_MAX 256
#define HWT_TERMS_MAX 512
#define HWT_GENERAL_COUNTERS 0xffffffffULL
#define HWT_ZEN "zen1 zen2 zen3 zen4 zen5"
#define HWT_MODIFIERS_FIX                                                                     \
	"the modifiers are u (user), k (kernel), H (host), G (guest), D (pinned) and, after " \
	"a group, W (weak)"

/* The times that hwtally takes itself. They are the `config` of the PMU that perf calls "tool". */
#define HWT_TOOL_PMU "tool"
enum hwt_tool_event {
	HWT_NO_TOOL,
	HWT_DURATION_TIME,
	HWT_USER_TIME,
	HWT_SYSTEM_TIME,
};

enum hwt_tool_event hwt_tool_event_of(const struct hwt_event *event);

/* Whether the encoding is of a software event that happens only in the kernel. */
bool hwt_is_kernel_only(const struct hwt_encoding *encoding);

/* The clocks run in both rings, whatever is asked for. */
bool hwt_is_clock(const struct hwt_encoding *encoding);

/* hwt_events_parse(), with these rings for each event that names none and can tell them apart. */
int hwt_events_parse_in(struct hwt_events **events, struct hwt_machine *machine,
			const char *catalog, const char *list, unsigned int rings);

/* The bits of an x86 event selector. */
#define HWT_SELECT_USER HWT_BIT(16)
#define HWT_SELECT_KERNEL HWT_BIT(17)
#define HWT_SELECT_INTERRUPT HWT_BIT(20)
#define HWT_SELECT_ANYTHREAD HWT_BIT(21)
#define HWT_SELECT_ENABLE HWT_BIT(22)
#define HWT_SELECT_THRESHOLD 0xff840000ULL /* edge, invert and the counter mask */
#define HWT_SELECT_AMD_SIDE (3ULL << 40)   /* only in guests, only in the host */
#define HWT_SELECT_CONTROL \
	(HWT_SELECT_USER | HWT_SELECT_KERNEL | HWT_SELECT_INTERRUPT | HWT_SELECT_ENABLE)

/* What a source knows of an event on one PMU. Its strings last for one visit. */
struct hwt_definition {
	const char *name;
	const char *source;
	const struct hwt_core_type *core_type; /* the PMU, if it is a core's */
	const char *pmu;		       /* otherwise */
	const char *terms;		       /* NULL: the name is known, but not here */
	const char *description;
	const char *errata;
	const char *caveat;
	const char *portable;
	const char *unit;
	uint64_t counters; /* 0: whatever the code allows */
	bool generic;	   /* one of the kernel's cache events, whose code it keeps to itself */
	bool alone;
	bool filtered; /* it counts only what a filter register selects */
	bool deprecated;
};

/* A search for one name, or for all. A visit that does not return 0 ends it, with that value. */
struct hwt_search {
	struct hwt_machine *machine;
	const char *catalog; /* a folder, or NULL for those that were added */
	const char *name;    /* NULL for all */
	int (*visit)(struct hwt_search *search, const struct hwt_definition *definition);
	void *context;
	bool core_only; /* the uncore's large tables may be passed over */
	size_t found;
};

/* Asks the sources in turn, up to the first that knows the name. */
int hwt_search_run(struct hwt_search *search);
int hwt_search_offer(struct hwt_search *search, const struct hwt_definition *definition);

/* Gives our name for one of LIKWID's. Returns 1 if there is one, 0 if not, or a negative errno. */
int hwt_likwid_event(const struct hwt_search *search, const char *name,
		     char ours[static HWT_EVENT_NAME_MAX]);

/* Whether the word is one of LIKWID's counters in a core, such as "PMC0". */
bool hwt_is_likwid_counter(const char *word);

/* Turns an option such as "EDGEDETECT" into "edge=1". Any other word comes back as it is. */
const char *hwt_likwid_flag(const char *word);

/* hwt_events_each(), for a search without a name. */
int hwt_search_list(struct hwt_search search,
		    int (*visit)(const struct hwt_event_entry *entry, void *context),
		    void *context);

int hwt_search_software(struct hwt_search *search);
int hwt_search_portable(struct hwt_search *search);
int hwt_search_caches(struct hwt_search *search);
int hwt_search_sysfs(struct hwt_search *search);
int hwt_search_tracepoints(struct hwt_search *search);
int hwt_search_catalog(struct hwt_search *search);
int hwt_search_architectural(struct hwt_search *search);
int hwt_search_libpfm(struct hwt_search *search);

/* Whether a name has the form of a tracepoint's, or with `pattern` of one with wildcards. */
bool hwt_looks_like_tracepoint(const char *name, bool pattern);

/* Gives the tracepoints that a pattern such as "sched:*" matches, one on each line. */
int hwt_match_tracepoints(struct hwt_machine *machine, const char *pattern, char **names);

/* Sets the last error for a name or pattern that no tracepoint has, and returns -ENOENT. */
int hwt_unknown_tracepoint(struct hwt_machine *machine, const char *name);

/* Whether libpfm4 is installed and has this processor's events. */
bool hwt_libpfm_knows(struct hwt_machine *machine);

/* Copies as much of a name as fits, in lower case. Returns `copy`. */
const char *hwt_lower_case(char *copy, size_t size, const char *name);

/* Orders names without regard to letter case, or to '.' against ':'. They end at a tab too. */
int hwt_name_compare(const char *a, const char *b);

/* Whether the processor is an Intel of family 6 whose model is among those such as "55 6a". */
bool hwt_intel_model_in(struct hwt_machine *machine, const char *models);

struct hwt_uncore_pmu;

/* A PMU to encode for, whether or not the kernel offers it. */
struct hwt_unit {
	struct hwt_machine *machine;
	char name[64];
	enum hwt_pmu_kind kind;
	const struct hwt_core_type *core_type;
	const struct hwt_uncore_pmu *uncore;
	int box;
	const struct hwt_pmu *pmu; /* the kernel's first box, or NULL */
	const char *formats;	   /* used if the kernel has none: "event=config:0-7 umask=..." */
};

void hwt_unit_of_core(struct hwt_unit *unit, struct hwt_machine *machine,
		      const struct hwt_core_type *type);

/* Whether the kernel offers a PMU of this name, or the processor is known to have it. */
bool hwt_unit_find(struct hwt_unit *unit, struct hwt_machine *machine, const char *name);

/* The length of a PMU's name without its box number. */
size_t hwt_pmu_stem(const struct hwt_pmu *pmu);

/* An encoding that is being built from terms. */
struct hwt_draft {
	struct hwt_unit unit;
	struct hwt_encoding encoding;
	const char *name;	       /* for messages */
	unsigned int rings;	       /* 0 until someone names them */
	struct hwt_findings *findings; /* or NULL */
	char count_unit[32];
	double scale;
	char awaited[128];   /* the terms that still lack a value, separated by blanks */
	const char *erratum; /* the last erratum that affects it, in a few words */
	bool portable;
	bool filtered;
	bool listed; /* the kernel names this event in sysfs */
};

/* hwt_parse_u64() for a term. As in perf, a leading zero does not mean octal. */
int hwt_parse_value(const char *text, uint64_t *value);

/* Applies "event=0x2e,edge" or a sysfs event's name. -ENOENT is an unknown term. */
int hwt_draft_apply(struct hwt_draft *draft, const char *terms);

/* Whether the PMU has a term of this name. */
bool hwt_unit_has_term(const struct hwt_unit *unit, const char *name);

/* Reads the terms of an event that the kernel names in sysfs. Leaves the last error alone. */
int hwt_unit_alias(const struct hwt_unit *unit, const char *name, char **terms);
bool hwt_unit_lists(const struct hwt_unit *unit, const char *name);

/* The names in the kernel's "events" or "format" folder, one on each line; or NULL. To be freed. */
char *hwt_unit_folder(const struct hwt_unit *unit, const char *folder);

/*
 * Fills a zeroed draft from a definition and the user's own terms, which may be NULL. -EOPNOTSUPP
 * means that this machine lacks the event.
 */
int hwt_draft_encode(struct hwt_draft *draft, struct hwt_machine *machine,
		     const struct hwt_definition *definition, const char *terms);

/* The error for an event that this machine lacks. Without any PMU, that is the cause instead. */
int hwt_draft_unsupported(const struct hwt_draft *draft, const char *fix, const char *why);

const char *hwt_core_formats(struct hwt_machine *machine, const struct hwt_core_type *type);
int hwt_core_finish(struct hwt_draft *draft);

/* Adds a finding if a raw code looks like one of AMD's event numbers above 0xFF. */
void hwt_note_flat_code(const struct hwt_draft *draft);

/* Sets the unit's `uncore` and `formats`, if the processor is known to have it. */
bool hwt_uncore_describe(struct hwt_unit *unit);
int hwt_uncore_finish(struct hwt_draft *draft);

/* The general counters that can take a core event, before those that are absent are removed. */
uint64_t hwt_counter_limit(const struct hwt_core_type *type, uint64_t config);

/* The code that perf takes for the event of one of Intel's fixed counters. */
uint64_t hwt_fixed_code(unsigned int number);

/* A register that holds part of an event's definition, and a second one that can replace it. */
struct hwt_extra {
	const char *designs;
	uint16_t code;
	uint16_t address;
	uint16_t twin_code;
	uint16_t twin_address;
	bool needed; /* nothing is counted while it is 0 */
};

const struct hwt_extra *hwt_extra_find(const struct hwt_core_type *type, uint64_t config);

/* Marks the encoding, and adds findings, for the errata that touch it. */
void hwt_errata_apply(struct hwt_draft *draft);

/* One event of a list, taken apart. */
struct hwt_spec {
	char name[HWT_EVENT_NAME_MAX]; /* an event's, or before slashes perhaps a PMU's */
	char terms[HWT_TERMS_MAX];
	bool slashes;
};

/*
 * Takes perf's name=LABEL, which is the event's name in reports, out of the terms. It replaces
 * *label, without the quotes that may stand around it.
 */
int hwt_take_label(char *terms, char **label);

/* The public event, and what it points to. */
struct hwt_owned_event {
	struct hwt_event event;
	char *id;
	char *name;
	char *text;	      /* as typed, which a label does not replace */
	char group_rings[24]; /* the modifiers of its group, such as ":k" */
	char *spelling;
	char *portable;
	char unit[32];
	struct hwt_findings missing;
	struct hwt_findings findings; /* its part of the list's */
};

static inline struct hwt_owned_event *hwt_owned(const struct hwt_event *event)
{
	return (struct hwt_owned_event *)event;
}

/* Appends a zeroed event. Fill it, then call hwt_events_finish_last(). */
int hwt_events_grow(struct hwt_events *events, struct hwt_owned_event **owned);
int hwt_events_finish_last(struct hwt_events *events);
int hwt_events_identify_last(struct hwt_events *events);
int hwt_event_add_encoding(struct hwt_event *event, const struct hwt_encoding *encoding);

/* Whether the text starts as a breakpoint does: "mem:0x601040/8:w". */
bool hwt_is_breakpoint(const char *text);

/* Encodes one. Its `config` is the kind of access, `config1` the address and `config2` the length.
 */
int hwt_resolve_breakpoint(const char *text, struct hwt_owned_event *owned);

/* Gives the event its encodings, or the reason that it has none. */
int hwt_resolve(struct hwt_search *search, struct hwt_spec *spec, struct hwt_owned_event *owned);

/* Whether some core type of a hybrid CPU lacks the event. */
bool hwt_event_is_partial(struct hwt_machine *machine, const struct hwt_event *event);

#endif
