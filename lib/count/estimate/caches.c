// SPDX-License-Identifier: MIT
/* The caches and TLBs to simulate: a machine's, and those that a user types. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include <hwtally/util.h>

#include "count/estimate/parts.h"

#define KIB ((uint64_t)1 << 10)
#define MIB (KIB << 10)
#define GIB (MIB << 10)

/* The simulator keeps a word for each line, and searches a set's ways one by one. */
#define LINES_MAX (64 * MIB)
#define WAYS_MAX 1024
#define LINE_MIN 16

#define SEPARATORS ",; \t\r\n"
#define EXAMPLE "write LEVEL=SIZE:WAYS, as in L1D=48K:12,L2=2M:16,LLC=32M:16"

#define BELOW_L1 (HWT_L2_MISSES | HWT_LLC_MISSES)

static const struct level {
	const char *name;
	const char *others;
	struct hwt_geometry usual; /* for a machine that does not tell; none tells of its TLBs */
	unsigned int costs;	   /* that depend on it */
} levels[HWT_LEVELS] = {
	{ "L1I", "I1", { 32 * KIB, 8, 64 }, HWT_SIM_COST(L1_FETCH_MISSES) | BELOW_L1 },
	{ "L1D",
	  "D1 L1",
	  { 32 * KIB, 8, 64 },
	  HWT_SIM_COST(L1_LOAD_MISSES) | HWT_SIM_COST(L1_STORE_MISSES) | BELOW_L1 },
	{ "L2", "", { MIB, 16, 64 }, BELOW_L1 },
	{ "LLC", "L3 LL", { 8 * MIB, 16, 64 }, HWT_LLC_MISSES },
	{ "ITLB", "", { 2048, 8, 4 * KIB }, HWT_SIM_COST(TLB_FETCH_MISSES) },
	{ "DTLB",
	  "TLB",
	  { 2048, 8, 4 * KIB },
	  HWT_SIM_COST(TLB_LOAD_MISSES) | HWT_SIM_COST(TLB_STORE_MISSES) },
};

unsigned int hwt_levels_behind(unsigned int costs)
{
	unsigned int mask = 0;

	for (enum hwt_level level = 0; level < HWT_LEVELS; level++)
		if (levels[level].costs & costs)
			mask |= 1U << level;
	return mask;
}

static bool is_tlb(enum hwt_level level)
{
	return level >= HWT_ITLB;
}

static bool is_line(uint64_t line)
{
	return line >= LINE_MIN && line <= GIB && !(line & (line - 1));
}

static uint64_t lines_in(enum hwt_level level, const struct hwt_geometry *geometry)
{
	return is_tlb(level) ? geometry->size : geometry->size / geometry->line;
}

/* The most ways, up to those wanted, that leave no line over. */
static uint64_t fitting_ways(uint64_t lines, uint64_t ways)
{
	while (lines % ways)
		ways--;
	return ways;
}

/* Hypervisors make caches up, so what cannot be simulated is rounded down or passed over. */
static void take_cache(struct hwt_cache_model *model, enum hwt_level level,
		       const struct hwt_cache *cache)
{
	const struct hwt_geometry *usual = &levels[level].usual;
	uint64_t line = is_line(cache->line) ? cache->line : usual->line;
	uint64_t ways = HWT_MIN(cache->ways ?: usual->ways, WAYS_MAX);
	uint64_t sets = cache->size / line / ways;

	if (!sets || sets * ways > LINES_MAX)
		return;
	model->levels[level] = (struct hwt_geometry){ sets * ways * line, ways, line };
	model->guessed &= ~(1U << level);
}

static void take_machine(struct hwt_cache_model *model, struct hwt_machine *machine)
{
	unsigned int deepest = 1;

	hwt_for_each_of(cache, hwt_machine_cache, machine) {
		bool code = hwt_same(cache->type, "instruction");

		if (cache->level == 1)
			take_cache(model, code ? HWT_L1I : HWT_L1D, cache);
		if (cache->level == 2 && !code)
			take_cache(model, HWT_L2, cache);
		if (cache->level > deepest && !code && cache->size) {
			deepest = cache->level;
			take_cache(model, HWT_LLC, cache);
		}
	}
	if (deepest == 2)
		model->levels[HWT_L2].size = 0;
}

static int take_file(struct hwt_cache_model *model, const char *path)
{
	struct hwt_machine *machine;
	int err = hwt_machine_open(&machine, path);

	if (err)
		return err;
	take_machine(model, machine);
	hwt_machine_close(machine);
	if (model->guessed & 1U << HWT_LLC)
		return hwt_fail(-EINVAL, "bad-file", "give the sizes with --cache instead",
				"%s does not describe that machine's caches", path);
	return 0;
}

/* "48K", "1.25MiB" or "4096". Gives 0 for anything but a whole number above zero. */
static uint64_t parse_amount(const char *text)
{
	static const char *const units[] = { "B", "K KB KiB", "M MB MiB", "G GB GiB" };
	const char *unit = text + strspn(text, "0123456789.");
	char *end;
	double amount = hwt_strtod(text, &end);
	size_t power = 0;

	while (*unit && power < HWT_ARRAY_SIZE(units) && !hwt_word_in(unit, units[power]))
		power++;
	if (end != unit || power == HWT_ARRAY_SIZE(units))
		return 0;
	amount = ldexp(amount, 10 * (int)power);
	return amount < 0x1p60 && amount == floor(amount) ? (uint64_t)amount : 0;
}

static int refuse(const char *fix, const char *why)
{
	return hwt_fail(-EINVAL, "bad-input", fix, "%s", why);
}

static int check_geometry(enum hwt_level level, const struct hwt_geometry *geometry)
{
	uint64_t set = geometry->ways * (is_tlb(level) ? 1 : geometry->line);

	if (lines_in(level, geometry) > LINES_MAX || geometry->ways > WAYS_MAX)
		return hwt_fail(-E2BIG, "too-large", NULL,
				"the simulator takes up to %d ways and %" PRIu64 " lines", WAYS_MAX,
				LINES_MAX);
	if (geometry->size % set == 0)
		return 0;
	hwt_set_error("bad-input", NULL,
		      "the size is no multiple of one set, which is %" PRIu64 " %s", set,
		      is_tlb(level) ? "entries" : "bytes");
	hwt_set_fix(geometry->size < set ? "give the size a unit, such as K or M" :
					   "leave the ways out, or change them or the size");
	return -EINVAL;
}

/* SIZE[:WAYS[:LINE]]. What is left out stays as near as it can to what it was. */
static int parse_geometry(enum hwt_level level, struct hwt_geometry *geometry, char *text)
{
	const char *size = strsep(&text, ":"), *ways = strsep(&text, ":"), *line = text;

	if (!ways && hwt_word_in(size, "none 0")) {
		geometry->size = 0;
		return level == HWT_L2 ? 0 : refuse(NULL, "only the L2 can be left out");
	}
	geometry->size = parse_amount(size);
	geometry->ways = ways ? parse_amount(ways) : geometry->ways;
	geometry->line = line ? parse_amount(line) : geometry->line;
	if (!geometry->size || !geometry->ways)
		return refuse(EXAMPLE, "the size and the ways must be whole numbers above zero");
	if (!is_line(geometry->line))
		return refuse(NULL,
			      "the size of a line or page must be a power of two, from 16 on");
	if (!ways)
		geometry->ways = fitting_ways(lines_in(level, geometry), geometry->ways);
	return check_geometry(level, geometry);
}

static int parse_level(struct hwt_cache_model *model, unsigned int *given, char *item)
{
	const char *name = strsep(&item, "=");
	enum hwt_level level = 0;

	while (level < HWT_LEVELS && !hwt_word_in(name, levels[level].name) &&
	       !hwt_word_in(name, levels[level].others))
		level++;
	if (!item)
		return refuse(EXAMPLE, "a level and its size are needed");
	if (level == HWT_LEVELS)
		return refuse(EXAMPLE, "the levels are L1I, L1D, L2, LLC, ITLB and DTLB");
	if (*given & 1U << level)
		return refuse(NULL, "that level is given twice");
	*given |= 1U << level;
	model->guessed &= ~*given;
	return parse_geometry(level, &model->levels[level], item);
}

static int take_list(struct hwt_cache_model *model, const char *list)
{
	unsigned int given = 0;
	int err = 0;

	while (!err && *(list += strspn(list, SEPARATORS))) {
		size_t length = strcspn(list, SEPARATORS);
		char *item hwt_auto_free = strndup(list, length);

		err = item ? parse_level(model, &given, item) : hwt_no_memory();
		if (err)
			hwt_prefix_error("--cache %.*s", (int)HWT_MIN(length, 80), list);
		list += length;
	}
	return err || given ? err : refuse(EXAMPLE, "--cache names no cache");
}

int hwt_model_choose(struct hwt_cache_model *model, const struct hwt_options *options,
		     struct hwt_machine *machine)
{
	int err = 0;

	for (enum hwt_level level = 0; level < HWT_LEVELS; level++)
		model->levels[level] = levels[level].usual;
	model->guessed = (1U << HWT_ITLB) - 1;
	if (options->caches_file)
		err = take_file(model, options->caches_file);
	else
		take_machine(model, machine);
	return err || !options->caches ? err : take_list(model, options->caches);
}

static int spell_amount(char **text, const char *before, uint64_t amount, bool bytes)
{
	const char *unit = "";

	for (const char *next = "K\0M\0G\0"; bytes && *next && amount % KIB == 0; next += 2) {
		amount /= KIB;
		unit = next;
	}
	return hwt_append_string(text, "%s%" PRIu64 "%s", before, amount, unit);
}

int hwt_model_spell(char **text, const struct hwt_cache_model *model, unsigned int wanted)
{
	int err = 0;

	for (enum hwt_level level = 0; !err && level < HWT_LEVELS; level++) {
		const struct hwt_geometry *geometry = &model->levels[level];

		if (!(wanted & 1U << level))
			continue;
		err = hwt_append_string(text, "%s%s=%s", *text ? "," : "", levels[level].name,
					geometry->size ? "" : "none");
		if (!err && geometry->size)
			err = spell_amount(text, "", geometry->size, !is_tlb(level)) ?:
				      spell_amount(text, ":", geometry->ways, false) ?:
				      spell_amount(text, ":", geometry->line, true);
	}
	return err;
}
