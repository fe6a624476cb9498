// SPDX-License-Identifier: MIT
/* Vendors' metrics, as intel/perfmon and Linux's pmu-events write them. */
#include <stdlib.h>
#include <string.h>

#include <json-c/json.h>

#include <hwtally/json.h>
#include <hwtally/util.h>

#include "event/catalog.h"
#include "metric/metrics.h"

struct spelling {
	const char *theirs;
	const char *ours;
};

/* The events that Linux knows by other names than Intel's formulas do. */
static const struct spelling renamed_events[] = {
	{ "TSC", "msr/tsc/" },
	{ "TOPDOWN.SLOTS:perf_metrics", "slots" },
	{ "TOPDOWN.SLOTS:percore", "slots" },
	{ "PERF_METRICS.RETIRING", "topdown-retiring" },
	{ "PERF_METRICS.BAD_SPECULATION", "topdown-bad-spec" },
	{ "PERF_METRICS.FRONTEND_BOUND", "topdown-fe-bound" },
	{ "PERF_METRICS.BACKEND_BOUND", "topdown-be-bound" },
	{ "PERF_METRICS.HEAVY_OPERATIONS", "topdown-heavy-ops" },
	{ "PERF_METRICS.BRANCH_MISPREDICTS", "topdown-br-mispredict" },
	{ "PERF_METRICS.FETCH_LATENCY", "topdown-fetch-lat" },
	{ "PERF_METRICS.MEMORY_BOUND", "topdown-mem-bound" },
	{ NULL },
};

/* What follows a ':' in Intel's formulas, and the term that takes its number. */
static const struct spelling modifiers[] = {
	{ "ocr_msr_val=", "offcore_rsp" },
	{ "c", "cmask" },
	{ "e", "edge" },
	{ "i", "inv" },
	{ "u", "umask" },
	{ NULL },
};

static const struct spelling uncore_pmus[] = {
	{ "UNC_CHA_", "uncore_cha" },
	{ "UNC_C_", "uncore_cbox" },
	{ "UNC_M_", "uncore_imc" },
	{ "UNC_ARB_", "uncore_arb" },
	{ "UNC_P_", "uncore_pcu" },
	{ "UNC_UPI_", "uncore_upi" },
	{ "UNC_IIO_", "uncore_iio" },
	{ "UNC_I_", "uncore_irp" },
	{ "UNC_U_", "uncore_ubox" },
	{ "UNC_CBO_", "uncore_cbox" },
	{ NULL },
};

/* The PMUs that Linux's formulas name without their "uncore_". */
static const struct spelling short_pmus[] = {
	{ "cha", "uncore_" },
	{ "cbox", "uncore_" },
	{ "imc", "uncore_" },
	{ "arb", "uncore_" },
	{ NULL },
};

static const struct spelling *find_prefix(const struct spelling *rows, const char *text)
{
	for (; rows->theirs; rows++)
		if (strncasecmp(text, rows->theirs, strlen(rows->theirs)) == 0)
			return rows;
	return NULL;
}

/* One of Intel's events, as its modifiers are read. */
struct modified {
	char *terms;
	const char *rings;
	bool one_box;
	bool has_threshold; /* a server's uncore calls its counter mask so */
};

static int read_modifier(struct modified *event, const char *word)
{
	const struct spelling *term = find_prefix(modifiers, word);
	uint64_t number;

	if (strcasecmp(word, "SUP") == 0)
		event->rings = "k";
	else if (strcasecmp(word, "USER") == 0)
		event->rings = "u";
	else if (strcasecmp(word, "one_unit") == 0)
		event->one_box = true;
	else if (strncmp(word, "filter1=", 8) == 0 && hwt_parse_u64(word + 8, 0, &number) == 0)
		return hwt_append_string(&event->terms, ",config1=0x%llx",
					 (unsigned long long)number << 32);
	else if (event->has_threshold && word[0] == 'c' && hwt_parse_u64(word + 1, 0, &number) == 0)
		return hwt_append_string(&event->terms, ",thresh=%s", word + 1);
	else if (term && hwt_parse_u64(word + strlen(term->theirs), 0, &number) == 0)
		return hwt_append_string(&event->terms, ",%s=%s", term->ours,
					 word + strlen(term->theirs));
	else if (strcasecmp(word, "retire_latency") == 0)
		return hwt_fail(-ENODEV, "unsupported-metric", NULL,
				"it needs retirement latencies, which only sampling gives");
	else
		return hwt_fail(-ENODEV, "unsupported-metric", NULL,
				"it needs an event with the modifier ':%s'", word);
	return 0;
}

static char *write_event(const char *name, const struct modified *event)
{
	const struct spelling *uncore = find_prefix(uncore_pmus, name);

	if (!event->terms && !event->one_box)
		return hwt_format("%s%s%s", name, *event->rings ? ":" : "", event->rings);
	return hwt_format("%s%s/%s%s/%s", uncore ? uncore->ours : "cpu", event->one_box ? "_0" : "",
			  name, event->terms ?: "", event->rings);
}

/* UOPS_ISSUED.ANY:c1:SUP becomes cpu/UOPS_ISSUED.ANY,cmask=1/k. */
static int translate_perfmon_event(const char *name, char **spec)
{
	const struct spelling *renamed = find_prefix(renamed_events, name);
	struct modified event = { .rings = "" };
	char *copy hwt_auto_free = NULL, *rest;
	int err = 0;

	if (renamed && strlen(name) == strlen(renamed->theirs))
		return hwt_set_string(spec, renamed->ours);
	if (strstr(name, "_ENERGY_STATUS"))
		return hwt_fail(-ENODEV, "unsupported-metric", "use -M energy",
				"it needs the raw ticks of an energy register");
	rest = copy = strdup(name);
	if (!copy)
		return hwt_no_memory();
	strsep(&rest, ":");
	event.has_threshold = strncmp(name, "UNC_", 4) == 0 && strncmp(name, "UNC_ARB_", 8) != 0 &&
			      strncmp(name, "UNC_CBO_", 8) != 0;
	while (!err && rest)
		err = read_modifier(&event, strsep(&rest, ":"));
	if (!err) {
		free(*spec);
		*spec = write_event(copy, &event);
		err = *spec ? 0 : -ENOMEM;
	}
	free(event.terms);
	return err;
}

/* The name behind an alias in the record's list `key`, or NULL. */
static const char *find_alias(struct json_object *record, const char *key, const char *alias)
{
	struct json_object *list = json_object_object_get(record, key);
	size_t count =
		json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;

	for (size_t i = 0; i < count; i++) {
		struct json_object *item = json_object_array_get_idx(list, i);

		if (hwt_same(hwt_json_string(item, "Alias"), alias))
			return hwt_json_string(item, "Name");
	}
	return NULL;
}

/* Intel's constants are names, numbers, the time, and in one case a product. */
static int translate_perfmon_constant(struct hwt_term *term, const char *name)
{
	char *end;

	term->number = hwt_strtod(name, &end);
	if (end != name && !*end) {
		term->op = HWT_OP_NUMBER;
		return hwt_set_string(&term->name, NULL);
	}
	term->op = HWT_OP_SECONDS;
	term->number = strcasecmp(name, "DURATIONTIMEINMILLISECONDS") == 0 ? 1000 : 0;
	if (term->number != 0 || strcasecmp(name, "DURATIONTIMEINSECONDS") == 0)
		return hwt_set_string(&term->name, NULL);
	term->op = HWT_OP_CONSTANT;
	if (strcmp(name, "system.sockets[0].cpus.count * system.socket_count") == 0)
		name = "num_cpus";
	return name == term->name ? 0 : hwt_set_string(&term->name, name);
}

static int translate_perfmon(struct json_object *record, struct hwt_term *term)
{
	const char *event = find_alias(record, "Events", term->name);

	if (!event)
		return translate_perfmon_constant(
			term, find_alias(record, "Constants", term->name) ?: term->name);
	term->op = HWT_OP_EVENT;
	return translate_perfmon_event(event, &term->name);
}

/* cha@event\=0x35@ becomes uncore_cha/event=0x35/. */
static int translate_linux(struct hwt_term *term)
{
	const struct spelling *pmu;
	char *out = term->name, *whole hwt_auto_free = NULL;

	for (const char *in = term->name; *in; in++) {
		if (*in == '\\' && in[1])
			*out++ = *++in;
		else
			*out++ = (char)(*in == '@' ? '/' : *in);
	}
	*out = '\0';
	if (strcmp(term->name, "TSC") == 0)
		return hwt_set_string(&term->name, "msr/tsc/");
	pmu = strchr(term->name, '/') ? find_prefix(short_pmus, term->name) : NULL;
	if (!pmu)
		return 0;
	whole = hwt_format("%s%s", pmu->ours, term->name);
	return whole ? hwt_set_string(&term->name, whole) : -ENOMEM;
}

int hwt_catalog_translate(const struct hwt_entry *entry, struct hwt_formula *formula)
{
	int err = 0;

	for (size_t i = 0; !err && i < formula->count; i++) {
		struct hwt_term *term = &formula->terms[i];

		if (entry->dialect == HWT_DIALECT_PERFMON && term->op == HWT_OP_NAME)
			err = translate_perfmon(entry->record, term);
		else if (entry->dialect == HWT_DIALECT_LINUX && term->name)
			err = translate_linux(term);
	}
	return err;
}

static int add_line(struct hwt_recipes *recipes, struct hwt_entry entry, enum hwt_entry_kind kind,
		    const char *value)
{
	entry.kind = kind;
	entry.value = value;
	return value && *value ? hwt_recipes_add(recipes, &entry) : 0;
}

/* Linux's "ScaleUnit" is a factor and a unit, such as "100%" or "6.1e-5MiB". */
static const char *read_scale_unit(const char *text, double *scale)
{
	char *unit;

	if (!text)
		return NULL;
	*scale = hwt_strtod(text, &unit);
	unit += strspn(unit, " ");
	return strcmp(unit, "%") == 0 ? "percent" : unit;
}

static int add_record(struct hwt_recipes *recipes, struct json_object *record,
		      const struct hwt_recipe_scope *scope)
{
	struct hwt_entry entry = { .name = hwt_json_string(record, "MetricName"),
				   .scope = scope,
				   .dialect = HWT_DIALECT_PERFMON,
				   .record = record };
	const char *formula = hwt_json_string(record, "Formula");
	const char *unit = hwt_json_string(record, "UnitOfMeasure");
	const char *meaning = hwt_json_string(record, "BriefDescription");
	const char *groups = hwt_json_string(record, "MetricGroup") ?: "";
	const char *metric = entry.name;
	char group[HWT_WORD_MAX];
	int err;

	if (!formula) {
		entry.dialect = HWT_DIALECT_LINUX;
		formula = hwt_json_string(record, "MetricExpr");
		unit = read_scale_unit(hwt_json_string(record, "ScaleUnit"), &entry.scale);
	}
	if (!metric || !hwt_formula_is_name(metric) || !formula || !*formula)
		return 0;
	err = add_line(recipes, entry, HWT_ENTRY_METRIC, formula);
	err = err ?: add_line(recipes, entry, HWT_ENTRY_UNIT, unit);
	err = err ?: add_line(recipes, entry, HWT_ENTRY_MEANING, meaning);
	while (!err && hwt_next_word(&groups, group)) {
		entry.name = hwt_recipes_keep(recipes, strdup(group));
		err = add_line(recipes, entry, HWT_ENTRY_GROUP, metric);
	}
	return err;
}

static int read_core_type(struct hwt_metrics *metrics, const struct hwt_core_type *type,
			  const char *scope_name)
{
	struct hwt_recipes *recipes = &metrics->sources[HWT_FROM_CATALOG];
	const struct hwt_recipe_scope *scope = NULL;
	struct json_object *records;
	int err = scope_name ? hwt_scope_parse(&scope, recipes, scope_name) : 0;

	err = err ?: hwt_catalog_metrics(metrics->machine, metrics->catalog, type, &records);
	if (err)
		return err;
	if (!recipes->records)
		recipes->records = json_object_new_array();
	if (!recipes->records || json_object_array_add(recipes->records, records) < 0) {
		json_object_put(records);
		return hwt_no_memory();
	}
	for (size_t i = 0; !err && i < json_object_array_length(records); i++)
		err = add_record(recipes, json_object_array_get_idx(records, i), scope);
	return err;
}

static int read_hybrid(struct hwt_metrics *metrics)
{
	static const char *const scopes[HWT_CORE_KINDS] = { "any:performance", "any:efficient" };
	int err = 0;

	for (int core = 0; core < HWT_CORE_KINDS; core++)
		hwt_for_each_core_type(type, metrics->machine)
			if (!err && hwt_same(type->pmu, hwt_core_pmus[core])) {
				err = read_core_type(metrics, type, scopes[core]);
				break;
			}
	return err;
}

int hwt_metrics_read_catalog(struct hwt_metrics *metrics)
{
	/* A built-in name hides the catalog's. */
	int err = hwt_metrics_read_built_in(metrics, NULL);

	if (err || metrics->catalog_read || !metrics->machine)
		return err;
	err = metrics->hybrid ?
		      read_hybrid(metrics) :
		      read_core_type(metrics, hwt_machine_core_type(metrics->machine, 0), NULL);
	if (err)
		hwt_recipes_clear(&metrics->sources[HWT_FROM_CATALOG]);
	metrics->catalog_read = !err;
	return err;
}
