// SPDX-License-Identifier: MIT
/*
 * LIKWID's performance groups: their usual names, and their files.
 *
 * A file lists counters and their events under EVENTSET, and formulas over those counters under
 * METRICS. It becomes a group of recipes with the name of the file.
 */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include <hwtally/pmu.h>
#include <hwtally/util.h>

#include "event/event.h"
#include "metric/metrics.h"

#define BLANKS " \t"
#define DIGITS "0123456789"
#define COUNTERS_MAX 500

/* BRANCH and ENERGY need no row, because letter case does not matter. */
static const struct {
	const char *theirs, *ours;
} usual_groups[] = {
	{ "FLOPS_DP", "flops-dp" }, { "FLOPS_SP", "flops-sp" },	 { "MEM", "memory" },
	{ "CACHE", "l1" },	    { "L2CACHE", "l2" },	 { "L3CACHE", "llc" },
	{ "ICACHE", "l1i-mpki" },   { "TLB_DATA", "dtlb-mpki" }, { "TLB_INSTR", "itlb-mpki" },
	{ "TMA", "topdown-l1" },    { "CLOCK", "frequency" },
};

/* Events outside the cores' own counters, and the variables of LIKWID's formulas. */
static const struct {
	const char *theirs, *formula;
} equivalents[] = {
	{ "PWR_PKG_ENERGY RAPL_PKG_ENERGY", "[power/energy-pkg/]" },
	{ "PWR_PP0_ENERGY", "[power/energy-cores/]" },
	{ "PWR_PP1_ENERGY", "[power/energy-gpu/]" },
	{ "PWR_DRAM_ENERGY", "[power/energy-ram/]" },
	{ "PWR_PLATFORM_ENERGY", "[power/energy-psys/]" },
	{ "ACTUAL_CPU_CLOCK", "[msr/aperf/]" },
	{ "MAX_CPU_CLOCK", "[msr/mperf/]" },
	{ "RETIRING", "([topdown-retiring:u] / [slots:u])" },
	{ "BAD_SPECULATION", "([topdown-bad-spec:u] / [slots:u])" },
	{ "FRONTEND_BOUND", "([topdown-fe-bound:u] / [slots:u])" },
	{ "BACKEND_BOUND", "([topdown-be-bound:u] / [slots:u])" },
	{ "time", "duration_time" },
	{ "inverseClock", "(1 / #system_tsc_freq)" },
	{ "num_sockets", "#num_packages" },
};

struct counter {
	char *name; /* without its options */
	const char *event;
	char *formula; /* NULL if this machine has nothing like it */
};

struct group_file {
	struct hwt_metrics *metrics;
	struct hwt_recipes *recipes;
	struct hwt_entry place;
	const char *name;
	size_t first_entry;
	struct counter *counters;
	size_t counter_count;
	size_t kept;
	char *left_out; /* the names of metrics that cannot be had */
	const char *lacking;
};

const char *hwt_likwid_group(const char *name)
{
	for (size_t i = 0; i < HWT_ARRAY_SIZE(usual_groups); i++)
		if (strcasecmp(name, usual_groups[i].theirs) == 0)
			return usual_groups[i].ours;
	return NULL;
}

bool hwt_is_likwid_file(const char *text)
{
	for (const char *line = text; line; line = strchr(line, '\n')) {
		line += strspn(line, BLANKS "\n");
		if (strncasecmp(line, "EVENTSET", 8) == 0 &&
		    strchr("\n", line[8 + strspn(line + 8, BLANKS)]))
			return true;
	}
	return false;
}

static const char *equivalent_of(const char *name)
{
	for (size_t i = 0; i < HWT_ARRAY_SIZE(equivalents); i++)
		if (hwt_word_in(name, equivalents[i].theirs))
			return equivalents[i].formula;
	return NULL;
}

/* A saved result has no machine to ask, and its counts decide instead. */
static bool can_encode(const struct hwt_metrics *metrics, const char *formula)
{
	char event[HWT_TERMS_MAX];
	struct hwt_events *events;
	bool known;

	if (!metrics->machine)
		return true;
	formula = strchr(formula, '[') + 1;
	snprintf(event, sizeof(event), "%.*s", (int)strcspn(formula, "]"), formula);
	if (hwt_events_parse(&events, metrics->machine, metrics->catalog, event))
		return false;
	/* Without any PMU the metric stays, to be reported as missing for that reason. */
	known = events->items[0]->encoding_count || !hwt_machine_can_count(metrics->machine);
	hwt_events_free(events);
	return known;
}

/* Linux gives a memory channel's reads and writes in MiB, and LIKWID in lines of 64 bytes. */
static char *memory_formula(const char *counter, const char *event)
{
	unsigned long box = strtoul(counter + strlen("MBOX"), NULL, 10);
	const char *kind = hwt_word_in(event, "CAS_COUNT_RD") ? "read" : "write";
	char *count hwt_auto_free = hwt_format("[uncore_imc_%lu/cas_count_%s/]", box, kind);

	if (!count)
		return NULL;
	/* A group lists all the channels that its processor can have. Only the first is sure. */
	return box ? hwt_format("(16384 * %s if has_event(%s) else 0)", count, count) :
		     hwt_format("(16384 * %s)", count);
}

/* LIKWID counts user mode, and the kernel too only with the option KERNEL. */
static char *core_formula(const char *event, char *options)
{
	char *text = hwt_format("[%s", event), *option;
	bool kernel = false;
	int err = text ? 0 : -ENOMEM;

	while (!err && (option = strsep(&options, ":"))) {
		if (hwt_word_in(option, "KERNEL"))
			kernel = true;
		else
			err = hwt_append_string(&text, ":%s", option);
	}
	if (!err && hwt_append_string(&text, kernel ? "]" : ":u]") == 0)
		return text;
	free(text);
	return NULL;
}

static int translate_counter(const struct group_file *file, struct counter *counter, char *options)
{
	const char *equivalent = equivalent_of(counter->event);

	if (equivalent && strchr(equivalent, '['))
		counter->formula = strdup(equivalent);
	else if (hwt_is_likwid_counter(counter->name))
		counter->formula = core_formula(counter->event, options);
	else if (strncasecmp(counter->name, "MBOX", 4) == 0 && !options &&
		 hwt_word_in(counter->event, "CAS_COUNT_RD CAS_COUNT_WR"))
		counter->formula = memory_formula(counter->name, counter->event);
	else
		return 0;
	if (!counter->formula)
		return hwt_no_memory();
	if (!strstr(counter->formula, "has_event") && !can_encode(file->metrics, counter->formula))
		hwt_set_string(&counter->formula, NULL);
	return 0;
}

static const struct counter *find_counter(const struct group_file *file, const char *name)
{
	hwt_for_each_struct(counter, file->counters, file->counter_count)
		if (strcasecmp(counter->name, name) == 0)
			return counter;
	return NULL;
}

/* Reads "COUNTER[:OPTION...] EVENT". */
static int read_counter(struct group_file *file, char *line)
{
	char *event = line, *options = strsep(&event, BLANKS);
	struct counter counter = { strsep(&options, ":"), event ? hwt_trim(event) : "" };

	if (!*counter.event || strpbrk(counter.event, BLANKS "[],{}"))
		return hwt_fail(-EINVAL, "bad-recipe", "write it as in 'PMC0 L2_RQSTS_MISS'",
				"expected a counter and its event");
	if (find_counter(file, counter.name))
		return hwt_fail(-EINVAL, "bad-recipe", NULL, "%.40s has two events", counter.name);
	if (file->counter_count == COUNTERS_MAX)
		return hwt_fail(-E2BIG, "bad-recipe", NULL, "more than %d counters", COUNTERS_MAX);
	if (hwt_append(file->counters, file->counter_count, counter))
		return hwt_no_memory();
	return translate_counter(file, &file->counters[file->counter_count - 1], options);
}

/* Returns 1 if the name stands for something that this machine lacks. */
static int translate_name(struct group_file *file, const char *name, char **ours)
{
	const struct counter *counter = find_counter(file, name);
	const char *text = counter ? counter->formula : equivalent_of(name);

	if (!text && !counter && hwt_word_in(name, "min max"))
		text = name;
	if (text)
		return hwt_append_string(ours, "%s", text);
	if (!counter && !hwt_word_in(name, "num_numadomains"))
		return hwt_fail(-EINVAL, "bad-recipe", NULL,
				"the formula uses %s, which is no counter under EVENTSET", name);
	file->lacking = file->lacking ?: counter ? counter->event : "num_numadomains";
	return 1;
}

static size_t word_length(const char *text, const char *others)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) ||
	       (text[length] && strchr(others, text[length])))
		length++;
	return length;
}

/* A counter's options are repeated in formulas, as in PMC1:EDGEDETECT, and add nothing there. */
static int translate_formula(struct group_file *file, const char *at, char **ours)
{
	char name[HWT_WORD_MAX], *end;
	int err = 0;

	while (!err && *at) {
		if (strchr(DIGITS ".", *at) && (hwt_strtod(at, &end), end > at)) {
			err = hwt_append_string(ours, "%.*s", (int)(end - at), at);
			at = end;
		} else if (word_length(at, "_")) {
			snprintf(name, sizeof(name), "%.*s", (int)word_length(at, "_"), at);
			err = translate_name(file, name, ours);
			at += word_length(at, "_:=");
		} else {
			err = hwt_append_string(ours, strchr("+-*/", *at) ? " %c " : "%c", *at);
			at++;
		}
	}
	return err;
}

/* "L2 miss ratio" becomes l2-miss-ratio. */
static char *name_from(const char *title)
{
	char *name = calloc(1, HWT_WORD_MAX), *out = name;

	for (; name && *title && out < name + HWT_WORD_MAX - 2; title++) {
		if (isascii(*title) && isalnum(*title))
			*out++ = (char)(*title | ' ');
		else if (out > name && out[-1] != '-')
			*out++ = '-';
	}
	if (out > name && out[-1] == '-')
		out[-1] = '\0';
	return name;
}

static bool is_taken(const struct group_file *file, const char *name)
{
	struct hwt_recipes own = { .entries = file->recipes->entries + file->first_entry,
				   .count = file->recipes->count - file->first_entry };

	return hwt_recipes_find(&own, HWT_ENTRY_METRIC, name, NULL);
}

static int add_entry(struct group_file *file, enum hwt_entry_kind kind, const char *name,
		     const char *value)
{
	struct hwt_entry entry = file->place;

	entry.kind = kind;
	entry.name = name;
	entry.value = hwt_recipes_keep(file->recipes, strdup(value));
	return hwt_recipes_add(file->recipes, &entry);
}

/* The unit stands in brackets after the title. Two metrics may differ in nothing else. */
static int add_metric(struct group_file *file, char *title, const char *formula)
{
	char *unit = strrchr(title, '['), *name;
	int err;

	if (unit) {
		*unit++ = '\0';
		unit[strcspn(unit, "]")] = '\0';
	}
	name = hwt_recipes_keep(file->recipes, name_from(title));
	if (name && is_taken(file, name))
		name = hwt_recipes_keep(file->recipes,
					hwt_format("%.100s-%zu", name, file->kept + 1));
	if (!name)
		return hwt_no_memory();
	if (!hwt_formula_is_name(name) || is_taken(file, name))
		return hwt_fail(-EINVAL, "bad-recipe",
				"give it a title of its own, in Latin letters",
				"'%.100s' does not make a new name for a metric", title);
	file->kept++;
	err = add_entry(file, HWT_ENTRY_METRIC, name, formula);
	err = err ?: add_entry(file, HWT_ENTRY_MEANING, name, hwt_trim(title));
	if (!err && unit && *unit)
		err = add_entry(file, HWT_ENTRY_UNIT, name, unit);
	return err ?: add_entry(file, HWT_ENTRY_GROUP, file->name, name);
}

/* Reads "TITLE FORMULA". The title may have blanks, and the formula may not. */
static int read_metric(struct group_file *file, char *line)
{
	char *theirs = line + strlen(line), *ours hwt_auto_free = NULL;
	int err;

	while (theirs > line && !strchr(BLANKS, theirs[-1]))
		theirs--;
	if (theirs > line)
		theirs[-1] = '\0';
	if (theirs == line || strchr("+*/-)", *theirs) ||
	    strchr("+*/-(", hwt_trim(line)[strlen(line) - 1]))
		return hwt_fail(-EINVAL, "bad-recipe", "write it as in 'CPI FIXC1/FIXC0'",
				"expected a title, and then a formula without blanks");
	err = translate_formula(file, theirs, &ours);
	if (err > 0)
		return hwt_append_string(&file->left_out, "%s'%s'", file->left_out ? ", " : "",
					 hwt_trim(line));
	return err ?: add_metric(file, line, ours);
}

static int read_lines(struct group_file *file, char *rest)
{
	int (*read)(struct group_file * file, char *line) = NULL;
	char *line;
	int err = 0;

	while (!err && (line = strsep(&rest, "\n"))) {
		line = hwt_trim(line);
		file->place.line++;
		if (hwt_word_in(line, "LONG") || (read && strncmp(line, "LONG ", 5) == 0))
			break;
		if (hwt_word_in(line, "EVENTSET"))
			read = read_counter;
		else if (hwt_word_in(line, "METRICS"))
			read = read_metric;
		else if (strncasecmp(line, "SHORT ", 6) == 0 && !read)
			err = add_entry(file, HWT_ENTRY_MEANING, file->name, hwt_trim(line + 6));
		else if (read && *line && *line != '#' && !hwt_word_in(line, "REQUIRE_NOHT"))
			err = read(file, line);
	}
	if (err)
		hwt_prefix_error("%s:%u", file->place.file, file->place.line);
	return err;
}

static int report_left_out(const struct group_file *file)
{
	static const char fix[] = "use the group for this processor, and add the vendor's events "
				  "with `hwtally catalog add`";

	if (!file->kept && !file->lacking)
		return hwt_fail(-EINVAL, "bad-recipe", "add a line under METRICS",
				"%s defines no metric", file->place.file);
	if (!file->kept)
		return hwt_fail(-ENODEV, "unsupported-metric", fix,
				"no metric of %s can be counted here: %s is not known",
				file->place.file, file->lacking);
	if (!file->lacking)
		return 0;
	return hwt_add_finding(&file->metrics->given_up, HWT_WARNING, "unsupported-metric", fix,
			       "%s has events that are not known here, such as %s, so these are "
			       "left out: %s",
			       file->place.file, file->lacking, file->left_out);
}

/* groups/skylake/L2CACHE.txt is the group L2CACHE. */
static char *group_name(const char *path)
{
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;

	return strndup(name, strrchr(name, '.') > name ? (size_t)(strrchr(name, '.') - name) :
							 strlen(name));
}

int hwt_metrics_read_likwid(struct hwt_metrics *metrics, const char *path, const char *text)
{
	struct hwt_recipes *recipes = &metrics->sources[HWT_FROM_USER];
	struct group_file file = { metrics, recipes, .first_entry = recipes->count };
	char *copy hwt_auto_free = hwt_copy_with_plain_blanks(text);
	int err;

	file.place.file = hwt_recipes_keep(recipes, strdup(path));
	file.name = hwt_recipes_keep(recipes, group_name(path));
	if (!copy || !file.place.file || !file.name)
		return hwt_no_memory();
	err = read_lines(&file, copy) ?: report_left_out(&file);
	if (err)
		hwt_recipes_truncate(recipes, file.first_entry);
	else
		metrics->likwid_group = file.name;
	hwt_for_each_struct(counter, file.counters, file.counter_count)
		free(counter->formula);
	free(file.counters);
	free(file.left_out);
	return err;
}
