// SPDX-License-Identifier: MIT
/* The syntax of an event list: commas, groups, slashes, modifiers and counters. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "event/event.h"
#include "os/perf.h"

struct modifiers {
	unsigned int rings;
	unsigned int excluded;
	bool weak;
	bool host;
	bool guest;
	bool pinned;
};

struct parser {
	struct hwt_search search;
	struct hwt_events *events;
	int groups;
	unsigned int rings; /* for events that name none; or 0 */
};

/* libpfm4's, Intel's and LIKWID's spellings of a selector's fields, as in ":c=2" and ":c2". */
static const struct attribute {
	const char *names;
	const char *term;
} attributes[] = {
	{ "c cmask threshold", "cmask" },
	{ "e edge", "edge" },
	{ "i inv", "inv" },
	{ "t any", "any" },
	{ "eq", "eq" },
	{ "ocr_msr_val offcore_rsp", "offcore_rsp" },
};

#define syntax_error(fix, ...) hwt_fail(-EINVAL, "bad-input", fix, __VA_ARGS__)

/*
 * perf's letters. Precision, the hypervisor's ring, the value in samples (S) and counting by way of
 * BPF (b) change nothing that is counted here.
 */
static bool take_letters(const char *word, struct modifiers *modifiers)
{
	if (!*word || word[strspn(word, "ukUKhpPWHGDSb")] || strspn(word, "h") == strlen(word))
		return false;
	modifiers->rings |=
		(strpbrk(word, "uU") ? HWT_USER : 0) | (strpbrk(word, "kK") ? HWT_KERNEL : 0);
	modifiers->weak |= strchr(word, 'W') != NULL;
	modifiers->host |= strchr(word, 'H') != NULL;
	modifiers->guest |= strchr(word, 'G') != NULL;
	modifiers->pinned |= strchr(word, 'D') != NULL;
	return true;
}

static bool take_ring(const char *word, struct modifiers *modifiers)
{
	if (hwt_word_in(word, "u=1"))
		modifiers->rings |= HWT_USER;
	else if (hwt_word_in(word, "k=1"))
		modifiers->rings |= HWT_KERNEL;
	else if (hwt_word_in(word, "u=0 k=0"))
		modifiers->excluded |= (*word | ' ') == 'u' ? HWT_USER : HWT_KERNEL;
	else
		return take_letters(word, modifiers);
	return true;
}

static bool take_attribute(const char *word, struct hwt_spec *spec)
{
	size_t length = strcspn(word, "=0123456789"), used = strlen(spec->terms);
	char name[16];

	/* Without '=', capitals are left to unit masks such as "C1". */
	if (!word[length] || length >= sizeof(name) || (word[length] != '=' && *word < 'a'))
		return false;
	snprintf(name, sizeof(name), "%.*s", (int)length, word);
	word += length + (word[length] == '=');
	if (hwt_parse_value(word, &(uint64_t){ 0 }) < 0)
		return false;
	for (size_t i = 0; i < HWT_ARRAY_SIZE(attributes); i++)
		if (hwt_word_in(name, attributes[i].names))
			return snprintf(spec->terms + used, sizeof(spec->terms) - used, "%s=%s,",
					attributes[i].term,
					word) < (int)(sizeof(spec->terms) - used);
	return false;
}

/* What follows a group's brace or the last slash, where a colon is optional. */
static int parse_modifiers(char *text, struct modifiers *modifiers)
{
	char *word;

	while ((word = strsep(&text, ":"))) {
		word = hwt_trim(word);
		if (*word && !take_ring(word, modifiers))
			return syntax_error(HWT_MODIFIERS_FIX, "unknown modifier '%s'", word);
	}
	return 0;
}

static int parse_counter(char *text, int *counter)
{
	bool fixed = strncasecmp(text, "fixed", 5) == 0;
	uint64_t number;

	if ((!fixed && strncasecmp(text, "pmc", 3) != 0) ||
	    hwt_parse_u64(text + (fixed ? 5 : 3), 10, &number) < 0 || number > 31)
		return syntax_error(
			"write @pmc0 or @fixed0; `hwtally info` shows how many there are",
			"'%s' is not a counter", text);
	*counter = fixed ? HWT_FIXED((int)number) : (int)number;
	return 0;
}

/* Cuts "@pmc2" out of the text. Modifiers may stand on either side of it. */
static int take_counter(char *text, int *counter)
{
	char *at = strchr(text, '@'), name[32];
	size_t length;

	if (!at)
		return 0;
	length = strcspn(at, ":");
	snprintf(name, sizeof(name), "%.*s", (int)length - 1, at + 1);
	memmove(at, at + length, strlen(at + length) + 1);
	return parse_counter(hwt_trim(name), counter);
}

int hwt_take_label(char *terms, char **label)
{
	for (char *term = terms, *text, *end; term && *term; term = strchr(term + 1, ',')) {
		bool quoted;

		text = term + strspn(term, ", \t");
		if (strncasecmp(text, "name", 4) != 0 || text[4 + strspn(text + 4, " \t")] != '=')
			continue;
		text = strchr(text, '=') + 1;
		text += strspn(text, " \t");
		quoted = *text == '\'' || *text == '"';
		end = quoted ? strchr(text + 1, *text) : strchrnul(text, ',');
		if (!end || end == text + quoted ||
		    !strchr(",", end[quoted + strspn(end + quoted, " \t")]))
			return syntax_error("write it as name=LABEL or name='LABEL'",
					    "its label is empty, or the quotes do not enclose it");
		while (!quoted && strchr(" \t", end[-1]))
			end--;
		free(*label);
		*label = strndup(text + quoted, (size_t)(end - text) - quoted);
		if (!*label)
			return hwt_no_memory();
		memset(term, ',', (size_t)(end - term) + quoted);
	}
	return 0;
}

static int take_terms(char *text, struct hwt_spec *spec, struct hwt_owned_event *owned)
{
	int err = hwt_take_label(text, &owned->name);
	size_t used = 0;
	char *term;

	while ((term = strsep(&text, ","))) {
		term = hwt_trim(term);
		if (*term)
			used += (size_t)snprintf(spec->terms + used, sizeof(spec->terms) - used,
						 "%s%s", used ? "," : "", term);
	}
	return err;
}

static int ignore_definition(struct hwt_search *search, const struct hwt_definition *definition)
{
	return 0;
}

/* A vendor's unit mask may be spelt with the letters of modifiers, as in "L2_LINES_IN:S". */
static bool ends_in_unit_mask(struct hwt_search search, const char *text, const char *colon)
{
	if (!strchr(text, '_') || !strpbrk(colon, "HGDSb") ||
	    !take_letters(colon + 1, &(struct modifiers){ 0 }))
		return false;
	search.name = text;
	search.visit = ignore_definition;
	return hwt_search_run(&search) == 0 && search.found;
}

static int take_apart(struct parser *parser, char *text, struct hwt_spec *spec,
		      struct hwt_owned_event *owned, struct modifiers *modifiers)
{
	char *open = hwt_is_breakpoint(text) ? NULL : strchr(text, '/');
	char *close = strrchr(text, '/'), *colon;
	int err = take_counter(close ? close : text, &owned->event.counter);

	if (!err && open && close) {
		if (open == close || strchr(open + 1, '/') != close)
			return syntax_error("write it as PMU/TERM=VALUE,.../",
					    "it needs two slashes");
		*open = *close = '\0';
		spec->slashes = true;
		err = take_terms(open + 1, spec, owned);
		if (!err)
			err = parse_modifiers(close + 1, modifiers);
	}
	/* LIKWID needs to be told a counter. We choose one that suits the event. */
	while (!err && !open && (colon = strrchr(text, ':')) &&
	       !ends_in_unit_mask(parser->search, text, colon) &&
	       (take_ring(colon + 1, modifiers) || hwt_is_likwid_counter(colon + 1) ||
		take_attribute(hwt_likwid_flag(colon + 1), spec)))
		*colon = '\0';
	text = hwt_trim(text);
	if (!err && (!*text || strlen(text) >= sizeof(spec->name)))
		return syntax_error(NULL, "the event's name is %s", *text ? "too long" : "empty");
	snprintf(spec->name, sizeof(spec->name), "%s", text);
	return err;
}

static int apply_modifiers(struct hwt_event *event, const struct modifiers *modifiers)
{
	event->weak_group = event->group >= 0 && modifiers->weak;
	event->host_only = modifiers->host && !modifiers->guest;
	event->guest_only = modifiers->guest && !modifiers->host;
	event->pinned = modifiers->pinned;
	event->rings_given = modifiers->rings || modifiers->excluded;
	event->rings = (modifiers->rings ? modifiers->rings : HWT_USER | HWT_KERNEL) &
		       ~modifiers->excluded;
	if (!event->rings)
		return hwt_fail(-EINVAL, "no-ring", NULL,
				"it leaves out both user mode and the kernel");
	return 0;
}

static int check_counter(const struct hwt_event *event)
{
	char text[HWT_COUNTERS_TEXT_MAX];

	for (size_t i = 0; event->counter != HWT_ANY_COUNTER && i < event->encoding_count; i++) {
		const struct hwt_encoding *encoding = event->encodings[i];

		if (encoding->counters & HWT_BIT(event->counter) ||
		    (encoding->core_type && !encoding->core_type->general))
			continue;
		hwt_set_error("wrong-counter", "drop the '@': the event needs no counter",
			      "%s: %s of %s cannot take this event", event->name,
			      hwt_counter_name(event->counter), encoding->pmu);
		if (encoding->counters)
			hwt_set_fix("choose from %s", hwt_counters_text(text, encoding->counters));
		return -EINVAL;
	}
	return 0;
}

/* Keeps the text before it is taken apart, while the modifiers are still those of the group. */
static int keep_text(struct hwt_owned_event *owned, const char *text, const struct modifiers *group)
{
	const char *slash = strrchr(text, '/'), *counter = strchrnul(slash ? slash : text, '@');

	snprintf(owned->group_rings, sizeof(owned->group_rings), "%s%s%s%s%s%s%s",
		 group->rings & HWT_USER ? ":u" : "", group->rings & HWT_KERNEL ? ":k" : "",
		 group->excluded & HWT_USER ? ":u=0" : "",
		 group->excluded & HWT_KERNEL ? ":k=0" : "", group->host ? ":H" : "",
		 group->guest ? ":G" : "", group->pinned ? ":D" : "");
	owned->spelling =
		hwt_format("%.*s%s%s", (int)(counter - text), text, owned->group_rings, counter);
	owned->name = strdup(text);
	owned->text = strdup(text);
	return owned->spelling && owned->name && owned->text ? 0 : hwt_no_memory();
}

/* Clocks, the scheduler's events, tracepoints and the uncore have one count for both rings. */
static bool tells_rings_apart(const struct hwt_event *event)
{
	const struct hwt_encoding *encoding = event->encoding_count ? event->encodings[0] : NULL;

	if (!encoding || encoding->kind == HWT_PMU_CORE || encoding->type == PERF_TYPE_BREAKPOINT)
		return true;
	return encoding->type == PERF_TYPE_SOFTWARE && !hwt_is_clock(encoding) &&
	       !hwt_is_kernel_only(encoding);
}

/* The event keeps its name, and is otherwise as if it had been typed with the modifier. */
static int confine(struct hwt_owned_event *owned, unsigned int rings)
{
	const char *modifier = rings == HWT_USER ? ":u" : ":k";
	struct hwt_event *event = &owned->event;

	if (!rings || event->rings_given || !tells_rings_apart(event))
		return 0;
	event->rings = rings;
	event->rings_given = true;
	hwt_for_each(encoding, event->encodings, event->encoding_count)
		encoding->selector &= ~(rings == HWT_USER ? HWT_SELECT_KERNEL : HWT_SELECT_USER);
	return hwt_append_string(&owned->text, "%s", modifier) ?:
		       hwt_append_string(&owned->spelling, "%s", modifier);
}

static int parse_event(struct parser *parser, char *text, int group, struct modifiers modifiers)
{
	struct hwt_spec spec = { 0 };
	struct hwt_owned_event *owned;
	int err;

	if (strlen(text) >= HWT_TERMS_MAX)
		return syntax_error(NULL, "'%.40s...' is too long for an event: the limit is %d",
				    text, HWT_TERMS_MAX - 1);
	err = hwt_events_grow(parser->events, &owned) ?: keep_text(owned, text, &modifiers);
	if (err)
		return err;
	owned->event = (struct hwt_event){ .counter = HWT_ANY_COUNTER, .group = group, .scale = 1 };
	err = take_apart(parser, text, &spec, owned, &modifiers);
	if (!err)
		err = apply_modifiers(&owned->event, &modifiers);
	if (err) {
		hwt_prefix_error("%s", owned->name);
		return err;
	}
	err = hwt_resolve(&parser->search, &spec, owned) ?: confine(owned, parser->rings);
	if (!err)
		err = hwt_events_finish_last(parser->events);
	return err ? err : check_counter(&owned->event);
}

/* A pattern such as "sched:*:k" stands for each tracepoint that it matches, with its modifiers. */
static int parse_item(struct parser *parser, char *text, int group, struct modifiers modifiers)
{
	char *names hwt_auto_free = NULL, *suffix, event[HWT_TERMS_MAX];
	int err;

	if (!hwt_looks_like_tracepoint(text, true))
		return parse_event(parser, text, group, modifiers);
	suffix = strchr(strchr(text, ':') + 1, ':');
	if (suffix)
		*suffix++ = '\0';
	err = hwt_match_tracepoints(parser->search.machine, text, &names);
	hwt_for_each_line(name, names) {
		snprintf(event, sizeof(event), "%s%s%s", name, suffix ? ":" : "", suffix ?: "");
		if (!err)
			err = parse_event(parser, event, group, modifiers);
	}
	return err;
}

/* Like strsep() at commas, but not at those between slashes or braces. */
static char *next_item(char **rest)
{
	bool slashed = false, braced = false;
	char *item = *rest, *event = item, *at;

	if (!item)
		return NULL;
	for (at = item; *at && (*at != ',' || slashed || braced); at++) {
		slashed ^= *at == '/' && !hwt_is_breakpoint(event);
		if (*at == ',' && !slashed)
			event = at + 1;
		braced = *at == '{' || (braced && *at != '}');
	}
	*rest = *at ? at + 1 : NULL;
	*at = '\0';
	return hwt_trim(item);
}

static int parse_group(struct parser *parser, char *text)
{
	char *close = strchr(text, '}'), *rest = text + 1, *item;
	struct modifiers modifiers = { 0 };
	size_t before = parser->events->count;
	int err;

	if (*text != '{' || !close || strchr(rest, '{') || strchr(close + 1, '}'))
		return syntax_error("write a group as {a,b}; groups do not nest",
				    "the braces of '%.200s' do not match", text);
	*close = '\0';
	err = parse_modifiers(close + 1, &modifiers);
	while (!err && (item = next_item(&rest)))
		if (*item)
			err = parse_item(parser, item, parser->groups, modifiers);
	parser->groups++;
	if (!err && parser->events->count == before)
		return syntax_error(NULL, "a group has no events");
	return err;
}

int hwt_events_parse_in(struct hwt_events **events, struct hwt_machine *machine,
			const char *catalog, const char *list, unsigned int rings)
{
	struct parser parser = { { .machine = machine, .catalog = catalog }, .rings = rings };
	char *copy hwt_auto_free = strdup(list ? list : ""), *rest = copy, *item;
	int err = 0;

	parser.events = calloc(1, sizeof(*parser.events));
	if (!copy || !parser.events)
		err = hwt_no_memory();
	while (!err && (item = next_item(&rest))) {
		if (strpbrk(item, "{}"))
			err = parse_group(&parser, item);
		else if (*item)
			err = parse_item(&parser, item, -1, (struct modifiers){ 0 });
	}
	if (!err && !parser.events->count)
		err = syntax_error("`hwtally list` shows the events", "no event is named");
	if (err)
		hwt_events_free(parser.events);
	*events = err ? NULL : parser.events;
	return err;
}

int hwt_events_parse(struct hwt_events **events, struct hwt_machine *machine, const char *catalog,
		     const char *list)
{
	return hwt_events_parse_in(events, machine, catalog, list, 0);
}
