// SPDX-License-Identifier: MIT
/* Terms such as "umask=0x41", placed by formats such as "config:8-15". */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "event/event.h"

#define EVERY_PMU "config=config:0-63 config1=config1:0-63 config2=config2:0-63"
#define FORMAT_MAX 96

static bool find_in(const char *formats, const char *name, char format[static FORMAT_MAX])
{
	size_t length = strlen(name);

	while (formats && *formats) {
		size_t span = strcspn(formats, " ");

		if (strncasecmp(formats, name, length) == 0 && formats[length] == '=') {
			snprintf(format, FORMAT_MAX, "%.*s", (int)(span - length - 1),
				 formats + length + 1);
			return true;
		}
		formats += span + (formats[span] == ' ');
	}
	return false;
}

/* Where the kernel has formats they alone count: it would drop any other bits without a word. */
static bool find_format(const struct hwt_unit *unit, const char *name,
			char format[static FORMAT_MAX])
{
	char *names hwt_auto_free = NULL, *text;
	bool found = false;

	if (find_in(EVERY_PMU, name, format))
		return true;
	names = hwt_unit_folder(unit, "format");
	if (!names)
		return find_in(unit->formats, name, format);
	hwt_for_each_line(known, names) {
		if (strcasecmp(known, name) != 0 ||
		    hwt_host_read(hwt_machine_host(unit->machine), &text,
				  HWT_PMU_DIR "/%s/format/%s", unit->pmu->name, known))
			continue;
		snprintf(format, FORMAT_MAX, "%s", text);
		free(text);
		found = true;
	}
	return found;
}

bool hwt_unit_has_term(const struct hwt_unit *unit, const char *name)
{
	char format[FORMAT_MAX];

	return find_format(unit, name, format);
}

static int unknown_term(const struct hwt_unit *unit, const char *name)
{
	char *names hwt_auto_free = hwt_unit_folder(unit, "format"), *rest, *known,
		    *list hwt_auto_free = NULL;

	if (!names)
		names = strdup(unit->formats ? unit->formats : "");
	for (rest = names; (known = strsep(&rest, " \n"));)
		if (*known)
			hwt_append_string(&list, "%.*s, ", (int)strcspn(known, "="), known);
	hwt_set_error("unknown-event", NULL, "%s has no term '%s'", unit->name, name);
	hwt_set_fix("its terms are %sconfig, config1 and config2", list ? list : "");
	return -ENOENT;
}

static uint64_t *format_field(struct hwt_encoding *encoding, const char *name)
{
	if (strcmp(name, "config") == 0)
		return &encoding->config;
	if (strcmp(name, "config1") == 0)
		return &encoding->config1;
	return strcmp(name, "config2") == 0 ? &encoding->config2 : NULL;
}

/* A value's bits fill the format's from the lowest upward. */
static int deposit(struct hwt_draft *draft, char *format, const char *name, uint64_t value)
{
	uint64_t *field = format_field(&draft->encoding, strsep(&format, ":"));
	uint64_t rest = value;
	struct hwt_cpuset bits; /* they are written as CPU lists are */

	if (!field || !format || hwt_cpuset_parse(&bits, format) < 0 ||
	    hwt_cpuset_next(&bits, 63) >= 0)
		return hwt_fail(-EOPNOTSUPP, "unsupported-event", NULL,
				"hwtally cannot set the term '%s' of %s", name, draft->unit.name);
	hwt_for_each_bit(bit, bits.bits[0]) {
		*field = (*field & ~HWT_BIT(bit)) | (rest & 1) << bit;
		rest >>= 1;
	}
	if (rest)
		return hwt_fail(-ERANGE, "bad-input", NULL,
				"%#llx is too large for '%s', which has %d bits on %s",
				(unsigned long long)value, name, hwt_cpuset_count(&bits),
				draft->unit.name);
	return 0;
}

int hwt_parse_value(const char *text, uint64_t *value)
{
	return hwt_parse_u64(text, strncasecmp(text, "0x", 2) == 0 ? 16 : 10, value);
}

/* sysfs writes '?' for a term whose value the user must give. */
static void await_value(struct hwt_draft *draft, const char *name)
{
	size_t used = strlen(draft->awaited);

	snprintf(draft->awaited + used, sizeof(draft->awaited) - used, "%s%s", used ? " " : "",
		 name);
}

static void stop_awaiting(struct hwt_draft *draft, const char *name)
{
	char before[sizeof(draft->awaited)], *rest = before, *other;

	if (!hwt_word_in(name, draft->awaited))
		return;
	memcpy(before, draft->awaited, sizeof(before));
	*draft->awaited = '\0';
	while ((other = strsep(&rest, " ")))
		if (strcasecmp(other, name) != 0)
			await_value(draft, other);
}

static int apply_term(struct hwt_draft *draft, char *term)
{
	char *name = hwt_trim(strsep(&term, "=")), *text = term ? hwt_trim(term) : NULL;
	char format[FORMAT_MAX];
	uint64_t value = 1;

	/* These only matter to sampling. */
	if ((!*name && !text) || hwt_word_in(name, "period freq"))
		return 0;
	if (!find_format(&draft->unit, name, format))
		return unknown_term(&draft->unit, name);
	if (hwt_same(text, "?")) {
		await_value(draft, name);
		return 0;
	}
	stop_awaiting(draft, name);
	if (text && hwt_parse_value(text, &value) < 0)
		return hwt_fail(-EINVAL, "bad-input", "write it in decimal, or in hex after 0x",
				"'%s' is not a number for '%s'", text, name);
	return deposit(draft, format, name, value);
}

static void read_scale_and_unit(struct hwt_draft *draft, const char *alias)
{
	struct hwt_host *host = hwt_machine_host(draft->unit.machine);
	const char *pmu = draft->unit.pmu->name;
	char *scale hwt_auto_free = NULL, *unit hwt_auto_free = NULL;

	if (hwt_host_read(host, &scale, HWT_PMU_DIR "/%s/events/%s.scale", pmu, alias) == 0)
		draft->scale = hwt_strtod(scale, NULL);
	if (hwt_host_read(host, &unit, HWT_PMU_DIR "/%s/events/%s.unit", pmu, alias) == 0)
		snprintf(draft->count_unit, sizeof(draft->count_unit), "%s", unit);
}

static int apply_alias(struct hwt_draft *draft, const char *alias, char *terms)
{
	char *term;
	int err = 0;

	while (!err && (term = strsep(&terms, ",")))
		err = apply_term(draft, term);
	read_scale_and_unit(draft, alias);
	draft->listed = true;
	return err;
}

int hwt_draft_apply(struct hwt_draft *draft, const char *terms)
{
	char copy[HWT_TERMS_MAX], *rest = copy, *term, *alias;
	int err = 0;

	if (snprintf(copy, sizeof(copy), "%s", terms) >= (int)sizeof(copy))
		return hwt_fail(-E2BIG, "bad-input", NULL, "the terms are too long");
	while (!err && (term = strsep(&rest, ","))) {
		term = hwt_trim(term);
		if (!strchr(term, '=') && hwt_unit_alias(&draft->unit, term, &alias) == 0) {
			err = apply_alias(draft, term, alias);
			free(alias);
		} else {
			err = apply_term(draft, term);
		}
	}
	return err;
}
