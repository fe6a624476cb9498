// SPDX-License-Identifier: MIT
/* Converts vendors' records to the lines of a catalog's section. */
#include <inttypes.h>
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/json.h>

#include "event/catalog/parts.h"

/* The conversion of one record. It remembers the first bad field, and goes on. */
struct converter {
	struct json_object *record;
	FILE *out;
	const char *bad;
};

/* Fields that are one term each. */
static const struct {
	const char *field, *term;
} simple_fields[] = {
	{ "EdgeDetect", "edge" },
	{ "Invert", "inv" },
	{ "CounterMask", "cmask" },
	{ "AnyThread", "any" },
	{ "Equal", "eq" },
	{ "PortMask", "ch_mask" },
	{ "FCMask", "fc_mask" },
	{ "RdWrMask", "rdwrmask" },
	{ "EnAllCores", "enallcores" },
	{ "EnAllSlices", "enallslices" },
	{ "SliceId", "sliceid" },
	{ "ThreadMask", "threadmask" },
	{ "ConfigCode", "config" },
	{ "EventidCode", "eventid" },
	{ "NodeType", "type" },
};

static const struct {
	uint64_t address;
	const char *term;
} extra_terms[] = {
	{ 0x1a6, "offcore_rsp" }, { 0x1a7, "offcore_rsp" }, { 0x3f6, "ldlat" },
	{ 0x3f7, "frontend" },	  { 0x1328, "snoop_rsp" },  { 0x1329, "snoop_rsp" },
};

/* Units whose PMU is not "uncore_" and their name. */
static const struct {
	const char *unit, *pmu;
} pmus[] = {
	{ "CBO", "uncore_cbox" },   { "SBO", "uncore_sbox" },	{ "QPI LL", "uncore_qpi" },
	{ "UPI LL", "uncore_upi" }, { "iMPH-U", "uncore_arb" }, { "NCU", "uncore_clock" },
	{ "L3PMC", "amd_l3" },	    { "DFPMC", "amd_df" },	{ "UMCPMC", "amd_umc" },
	{ "arm_cmn", "arm_cmn" },
};

bool hwt_is_core_unit(const char *unit)
{
	return !unit || !*unit || hwt_word_in(unit, "cpu cpu_core cpu_atom cpu_lowpower");
}

/* Never NULL. A number counts as its text. */
static const char *text(const struct converter *converter, const char *field)
{
	const char *value =
		json_object_get_string(json_object_object_get(converter->record, field));

	return !value || hwt_word_in(value, "null na") ? "" : value;
}

static uint64_t parse_number(struct converter *converter, const char *field, const char *value)
{
	uint64_t result = 0;
	char first[32], *digits;

	snprintf(first, sizeof(first), "%.*s", (int)strcspn(value, ","), value);
	digits = hwt_trim(first);
	if (*digits && hwt_parse_value(digits, &result) < 0 && !converter->bad)
		converter->bad = field;
	return result;
}

/* Of alternatives such as "0xB7, 0xBB" the first; the assignment knows the other. */
static uint64_t number(struct converter *converter, const char *field)
{
	return parse_number(converter, field, text(converter, field));
}

static uint64_t counter_mask(struct converter *converter, const char *field)
{
	uint64_t mask = 0;

	for (const char *list = text(converter, field); *list;) {
		uint64_t counter = parse_number(converter, field, list);

		if (counter > 63 && !converter->bad)
			converter->bad = field;
		mask |= HWT_BIT(counter & 63);
		list += strcspn(list, ",");
		list += *list == ',';
	}
	return mask;
}

static void put_text(const struct converter *converter, const char *value, char end)
{
	for (; *value; value++)
		putc_unlocked((unsigned char)*value < ' ' ? ' ' : *value, converter->out);
	putc_unlocked(end, converter->out);
}

static void put_term(const struct converter *converter, const char *term, uint64_t value)
{
	if (value)
		fprintf(converter->out, ",%s=%#" PRIx64, term, value);
}

static void put_pmu(const struct converter *converter, const char *unit)
{
	for (size_t i = 0; i < HWT_ARRAY_SIZE(pmus); i++)
		if (strcasecmp(unit, pmus[i].unit) == 0)
			unit = pmus[i].pmu;
	if (!hwt_is_core_unit(unit) && !strstr(unit, "uncore_") && !strstr(unit, "amd_") &&
	    !strstr(unit, "arm_"))
		fputs("uncore_", converter->out);
	put_text(converter, unit, '\t');
}

static void put_extra(struct converter *converter)
{
	uint64_t address = number(converter, "MSRIndex");
	char term[32];

	/* No PMU has such a term, so an event with an unknown register is never miscounted. */
	snprintf(term, sizeof(term), "msr_%#" PRIx64, address);
	for (size_t i = 0; i < HWT_ARRAY_SIZE(extra_terms); i++)
		if (extra_terms[i].address == address)
			snprintf(term, sizeof(term), "%s", extra_terms[i].term);
	if (address)
		put_term(converter, term, number(converter, "MSRValue"));
}

static void put_terms(struct converter *converter, uint64_t event, uint64_t umask)
{
	const char *filter = text(converter, "Filter");

	if (!*text(converter, "ConfigCode") && !*text(converter, "EventidCode"))
		fprintf(converter->out, "event=%#" PRIx64, event);
	put_term(converter, "umask", umask);
	for (size_t i = 0; i < HWT_ARRAY_SIZE(simple_fields); i++)
		put_term(converter, simple_fields[i].term,
			 number(converter, simple_fields[i].field));
	put_extra(converter);
	/* Intel's files name a filter register, and Linux's give terms. */
	if (hwt_word_in(filter, "Filter1"))
		put_term(converter, "config1", number(converter, "FILTER_VALUE") << 32);
	else if (hwt_word_in(filter, "Filter0"))
		put_term(converter, "config1", number(converter, "FILTER_VALUE"));
	if (strchr(filter, '='))
		putc_unlocked(',', converter->out);
	put_text(converter, strchr(filter, '=') ? filter : "", '\t');
}

/*
 * The fixed counter that a core event is, or -1. Event 0 numbers them from 1 in its unit mask,
 * which is right even where Counter is not. The oldest files have no mask, and count from 1 in
 * Counter.
 */
static int fixed_counter(struct converter *converter, uint64_t event, uint64_t umask)
{
	const char *counter = text(converter, "Counter");
	bool named = strncasecmp(counter, "Fixed counter", 13) == 0;
	uint64_t from_one = umask;

	if (!named && (event || !umask || umask > 16 || !*text(converter, "SampleAfterValue")))
		return -1;
	if (!umask)
		from_one = parse_number(converter, "Counter", counter + 13);
	if (from_one >= 1 && from_one <= 16)
		return (int)from_one - 1;
	converter->bad = "Counter";
	return 0;
}

/* The terms, and the counters with and without SMT. */
static void put_code(struct converter *converter, bool core)
{
	uint64_t event = number(converter, "EventCode") | number(converter, "ExtSel") << 8;
	uint64_t umask = number(converter, "UMask"), counters = 0, without_smt = 0;
	const char *counter = text(converter, "Counter");
	int fixed = core ? fixed_counter(converter, event, umask) : -1;

	/* Where there is a port mask, the unit mask's upper bits only repeat it. */
	if (number(converter, "PortMask") || number(converter, "FCMask"))
		umask &= 0xff;
	else
		umask |= number(converter, "UMaskExt") << 8;
	if (fixed >= 0) {
		uint64_t code = hwt_fixed_code((unsigned int)fixed);

		put_terms(converter, code & 0xff, code >> 8);
		counters = HWT_BIT(HWT_FIXED(fixed));
	} else if (hwt_word_in(counter, "fixed")) {
		put_terms(converter, 0xff, 0);
	} else if (hwt_word_in(text(converter, "CounterType"), "FREERUN")) {
		put_text(converter, "", '\t'); /* the file does not say what Linux calls it */
	} else {
		put_terms(converter, event, umask);
		counters = counter_mask(converter, "Counter");
		without_smt = counter_mask(converter, "CounterHTOff");
	}
	fprintf(converter->out, "%" PRIx64 "\t%" PRIx64 "\t", counters, without_smt);
}

/* Such as "CBoFilter[31:23]": the file names the field, and leaves its value to the user. */
static bool needs_filter(const struct converter *converter)
{
	const char *filter = text(converter, "Filter");

	return strstr(filter, "Filter") && strchr(filter, '[');
}

static void put_line(struct converter *converter, const char *name)
{
	const char *unit = text(converter, "Unit"), *errata = text(converter, "Errata");
	const char *description = text(converter, "BriefDescription");

	put_text(converter, name, '\t');
	put_pmu(converter, unit);
	put_code(converter, hwt_is_core_unit(unit));
	fprintf(converter->out, "%s%s%s\t", number(converter, "TakenAlone") ? "a" : "",
		number(converter, "Deprecated") ? "d" : "", needs_filter(converter) ? "f" : "");
	put_text(converter, hwt_word_in(errata, "0") ? "" : errata, '\t');
	put_text(converter, *description ? description : text(converter, "PublicDescription"),
		 '\n');
}

static int convert(const struct hwt_records *records, const char *path, FILE *out)
{
	for (size_t i = 0; i < records->count; i++) {
		struct converter converter = { json_object_array_get_idx(records->array, i), out };
		const char *name = hwt_json_string(converter.record, "EventName");

		if (!name || !*name)
			continue;
		put_line(&converter, name);
		if (converter.bad)
			hwt_set_error("bad-file", NULL, "its %s, '%.60s', is not a valid number",
				      converter.bad, text(&converter, converter.bad));
		else if (!*text(&converter, "EventCode") && !*text(&converter, "UMask") &&
			 !*text(&converter, "Counter") && !*text(&converter, "Unit"))
			hwt_set_error("bad-file", NULL, "it has no EventCode");
		else
			continue;
		return hwt_records_fail(records, path, name);
	}
	return 0;
}

/* Lines of one name keep the order of the file. */
static int by_name(const void *left, const void *right)
{
	const char *a = *(const char *const *)left, *b = *(const char *const *)right;
	int order = hwt_name_compare(a, b);

	return order ? order : (a > b) - (a < b);
}

static int sort_lines(struct hwt_section *section, const char *lines, size_t length)
{
	const char **starts hwt_auto_free = NULL;
	size_t count = 0;
	char *to;
	int err = 0;

	for (const char *line = lines; !err && *line; line = strchr(line, '\n') + 1)
		err = hwt_append(starts, count, line);
	section->owned = err ? NULL : malloc(length + 1);
	if (section->owned && count)
		qsort(starts, count, sizeof(*starts), by_name);
	to = section->owned;
	for (size_t i = 0; to && i < count; i++)
		to = mempcpy(to, starts[i], strcspn(starts[i], "\n") + 1);
	section->lines = section->owned;
	section->length = length;
	return section->owned ? 0 : hwt_no_memory();
}

int hwt_section_load(struct hwt_catalog *catalog, struct hwt_section *section)
{
	struct hwt_records records;
	char *lines hwt_auto_free = NULL;
	size_t length = 0;
	FILE *out;
	int err;

	if (section->lines || section->kind == HWT_SECTION_METRICS)
		return 0;
	out = open_memstream(&lines, &length);
	if (!out)
		return hwt_no_memory();
	err = hwt_records_read(&records, catalog, section);
	if (!err)
		err = convert(&records, section->path, out);
	hwt_records_clear(&records);
	if ((ferror(out) | fclose(out)) && !err)
		err = hwt_no_memory();
	if (!err)
		err = sort_lines(section, lines, length);
	return err;
}
