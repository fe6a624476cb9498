// SPDX-License-Identifier: MIT
/*
 * Compiles a metric for a processor: works out its constants, drops the branches that they rule
 * out, and replaces names with the formulas or events that they stand for.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "metric/metrics.h"

#define MAX_INPUTS 500

struct compiler {
	struct hwt_metrics *metrics;
	struct hwt_metric_request request;
	struct hwt_expression *expression;
	const struct hwt_entry *open[HWT_METRIC_MAX_DEPTH]; /* the definitions under way */
	size_t depth;
	bool needs_core; /* the core types of this machine have different recipes */
	bool placed;	 /* the last error says where it is */
};

/* One formula that is being copied into the expression. */
struct draft {
	enum hwt_recipe_source source;
	struct hwt_formula formula;
	double *values; /* NaN unless the term is a known constant */
	int *places;	/* in the expression; UNUSED or USED before that */
};

enum {
	UNUSED = 0,
	USED = -1
};

static const struct hwt_entry *find(struct compiler *compiler, enum hwt_recipe_source source,
				    enum hwt_entry_kind kind, const char *name)
{
	const struct hwt_recipes *recipes = &compiler->metrics->sources[source];
	struct hwt_chip model = hwt_metrics_chip(compiler->metrics, &compiler->request);
	const struct hwt_entry *entry = hwt_recipes_find(recipes, kind, name, &model);

	if (compiler->metrics->hybrid && compiler->request.core < 0) {
		model.core = HWT_EFFICIENT;
		compiler->needs_core |=
			entry != hwt_recipes_find(recipes, kind, name, &model) ||
			(entry && kind == HWT_ENTRY_EVENT && strncmp(entry->value, "cpu/", 4) == 0);
	}
	return entry;
}

static int no_recipe(const struct compiler *compiler)
{
	struct hwt_chip model = hwt_metrics_chip(compiler->metrics, &compiler->request);
	char name[HWT_MODEL_NAME_MAX];

	return hwt_fail(-ENODEV, "unsupported-metric",
			"`hwtally list --metrics` shows what this machine has",
			"there is no recipe for this processor (%s)", hwt_model_name(name, &model));
}

static int add_caveats(struct compiler *compiler, enum hwt_recipe_source source, const char *name)
{
	const struct hwt_recipes *recipes = &compiler->metrics->sources[source];
	struct hwt_chip model = hwt_metrics_chip(compiler->metrics, &compiler->request);

	hwt_for_each(entry, recipes->entries, recipes->count) {
		bool erratum = entry->kind == HWT_ENTRY_ERRATUM;

		if ((erratum || entry->kind == HWT_ENTRY_CAVEAT) &&
		    strcasecmp(entry->name, name) == 0 && hwt_scope_has(entry->scope, &model) &&
		    !hwt_findings_add(&compiler->expression->caveats,
				      erratum ? HWT_WARNING : HWT_NOTE,
				      erratum ? "erratum" : "caveat", NULL, "%s", entry->value))
			return hwt_no_memory();
	}
	return 0;
}

/*
 * Each emit_...() adds terms to the expression and returns the index of the last. -ENODEV means
 * that the machine lacks the metric, which is not an error in the formula.
 */
static int emit(struct compiler *compiler, struct hwt_term term)
{
	return hwt_formula_add(&compiler->expression->formula, term);
}

static int emit_product(struct compiler *compiler, int term, double factor)
{
	int number = term;

	if (term >= 0)
		number = emit(compiler, (struct hwt_term){ .op = HWT_OP_NUMBER, .number = factor });
	if (number < 0)
		return number;
	return emit(compiler,
		    (struct hwt_term){ .op = HWT_OP_MULTIPLY, .operands = { term, number } });
}

static int emit_event(struct compiler *compiler, const char *spec, const char *label)
{
	struct hwt_input *input;
	int index = hwt_input_get(compiler->metrics, spec, label, &compiler->request, &input);

	if (index == 0 && input->parsed)
		index = hwt_findings_append(&compiler->expression->caveats,
					    &input->parsed->findings);
	if (index == 0)
		index = hwt_inputs_add(&compiler->expression->inputs, input);
	if (index >= MAX_INPUTS)
		return hwt_fail(-E2BIG, "bad-formula", NULL, "more than %d events", MAX_INPUTS);
	if (index < 0)
		return index;
	return emit(compiler, (struct hwt_term){ .op = HWT_OP_INPUT, .operands = { index } });
}

/* NOLINTBEGIN(misc-no-recursion): HWT_METRIC_MAX_DEPTH bounds it. */
static int emit_formula(struct compiler *compiler, enum hwt_recipe_source source,
			const struct hwt_entry *entry);

#define KIND(kind) (1U << (kind))
#define ALL_KINDS (KIND(HWT_ENTRY_METRIC) | KIND(HWT_ENTRY_LET) | KIND(HWT_ENTRY_EVENT))

/* Emits what a source defines under this name, as one of `kinds`; or returns -ESRCH. */
static int emit_definition(struct compiler *compiler, enum hwt_recipe_source source,
			   unsigned int kinds, const char *name)
{
	int err =
		source == HWT_FROM_LIBRARY ? hwt_metrics_read_built_in(compiler->metrics, name) : 0;
	bool elsewhere = false;

	if (err)
		return err;
	hwt_for_each_bit(kind, kinds) {
		const struct hwt_entry *entry = find(compiler, source, kind, name);

		if (compiler->needs_core)
			return -EAGAIN;
		if (!entry) {
			elsewhere |= !!hwt_recipes_find(&compiler->metrics->sources[source], kind,
							name, NULL);
			continue;
		}
		err = add_caveats(compiler, source, name);
		if (err)
			return err;
		if (kind == HWT_ENTRY_EVENT)
			return emit_event(compiler, entry->value, entry->name);
		return emit_formula(compiler, source, entry);
	}
	return elsewhere ? no_recipe(compiler) : -ESRCH;
}

/* The last error is that of an unknown event. */
static void suggest_metrics(const struct hwt_metrics *metrics, const char *name)
{
	struct hwt_nearest nearest = { .wanted = name };
	const char *minus = strrchr(name, '-');

	for (enum hwt_recipe_source source = 0; source < HWT_FROM_RESULT; source++) {
		const struct hwt_recipes *recipes = &metrics->sources[source];

		hwt_for_each(entry, recipes->entries, recipes->count)
			if (entry->kind == HWT_ENTRY_METRIC ||
			    (source == HWT_FROM_USER && entry->kind <= HWT_ENTRY_EVENT))
				hwt_nearest_offer(&nearest, entry->name);
	}
	if (hwt_last_finding()->fix && strstr(hwt_last_finding()->fix, "did you mean") &&
	    (!nearest.count || nearest.distances[0] > 1))
		return;
	if (minus)
		hwt_set_fix("to subtract, put blanks around the '-'");
	hwt_nearest_suggest(&nearest);
}

/* Emits the event that has this label, as in -e cpu/event=0x3c,name=LABEL/; or returns -ESRCH. */
static int emit_labelled(struct compiler *compiler, const char *label)
{
	const struct hwt_metrics *metrics = compiler->metrics;
	const struct hwt_event *found = NULL;
	struct hwt_events *named;
	int term;

	if (!metrics->named || !metrics->machine)
		return -ESRCH;
	term = hwt_events_parse(&named, metrics->machine, metrics->catalog, metrics->named);
	if (term)
		return term;
	hwt_for_each(event, named->items, named->count) {
		if (strcasecmp(event->name, label) != 0)
			continue;
		if (found && !hwt_id_same_event(hwt_event_id(found), hwt_event_id(event)))
			term = hwt_fail(-EINVAL, "bad-formula", "give each event its own label",
					"several events have the label '%s'", label);
		found = event;
	}
	if (!term)
		term = found ? emit_event(compiler, found->spelling, NULL) : -ESRCH;
	hwt_events_free(named);
	return term;
}

/*
 * A user's name is the first of: their own, our metric, an event, a label, our event, a catalog's
 * metric.
 */
static int emit_users_name(struct compiler *compiler, const char *name)
{
	int term = emit_definition(compiler, HWT_FROM_LIBRARY, KIND(HWT_ENTRY_METRIC), name);

	if (term != -ESRCH)
		return term;
	term = emit_event(compiler, name, NULL);
	if (term >= 0 || !hwt_same(hwt_last_finding()->cause, "unknown-event"))
		return term;
	term = emit_labelled(compiler, name);
	if (term != -ESRCH)
		return term;
	if (find(compiler, HWT_FROM_LIBRARY, HWT_ENTRY_EVENT, name))
		return emit_definition(compiler, HWT_FROM_LIBRARY, KIND(HWT_ENTRY_EVENT), name);
	term = hwt_metrics_read_catalog(compiler->metrics) ?:
		       emit_definition(compiler, HWT_FROM_CATALOG, KIND(HWT_ENTRY_METRIC), name);
	if (term != -ESRCH)
		return term;
	/* The catalog may have replaced the last error. */
	term = emit_event(compiler, name, NULL);
	suggest_metrics(compiler->metrics, name);
	return term;
}

static int emit_name(struct compiler *compiler, enum hwt_recipe_source source, const char *name)
{
	int term = -ESRCH;

	if (strcasecmp(name, "duration_time") == 0)
		return emit(compiler, (struct hwt_term){ .op = HWT_OP_SECONDS });
	if (source != HWT_FROM_RESULT)
		term = emit_definition(compiler, source, ALL_KINDS, name);
	if (term != -ESRCH)
		return term;
	if (source == HWT_FROM_USER)
		return emit_users_name(compiler, name);
	return emit_event(compiler, name, NULL);
}

static int count_sources(struct compiler *compiler, const char *spec, double *count)
{
	const struct hwt_encoding *encoding;
	struct hwt_input *input;
	size_t boxes = 0;
	int err = hwt_input_get(compiler->metrics, spec, NULL, &compiler->request, &input);

	if (err)
		return err;
	encoding = hwt_input_encoding(input);
	while (encoding && hwt_encoding_pmu(compiler->metrics->machine, encoding, boxes))
		boxes++;
	if (!boxes)
		return hwt_fail(-ENODEV, "unsupported-metric", NULL,
				"the kernel offers no PMU for %s", spec);
	*count = (double)boxes;
	return 0;
}

/* Leaves *value alone unless the term asks about the machine. */
static int ask_machine(struct compiler *compiler, const struct hwt_term *term, double *value)
{
	struct hwt_metrics *metrics = compiler->metrics;
	struct hwt_input *input;

	switch (term->op) {
	case HWT_OP_CONSTANT:
		if (strcasecmp(term->name, "simulated") != 0)
			return hwt_metric_constant(metrics->machine, term->name, value);
		*value = metrics->simulated;
		return 0;
	case HWT_OP_IS_CPU:
		return hwt_metric_is_cpu(metrics->machine, term->name, value);
	case HWT_OP_SOURCE_COUNT:
		return count_sources(compiler, term->name, value);
	case HWT_OP_HAS_EVENT:
		*value =
			hwt_input_get(metrics, term->name, NULL, &compiler->request, &input) == 0 &&
			hwt_input_is_countable(metrics->machine, input);
		return 0;
	default:
		return 0;
	}
}

/* A constant that is not known matters only if it is used: emit_term() asks again. */
static void fold_constants(struct compiler *compiler, struct draft *draft)
{
	for (size_t i = 0; i < draft->formula.count; i++) {
		const struct hwt_term *term = &draft->formula.terms[i];
		double value = term->op == HWT_OP_NUMBER ? term->number : NAN;

		if (hwt_op_operands(term->op))
			value = hwt_term_value(term, draft->values);
		else
			ask_machine(compiler, term, &value);
		draft->values[i] = isfinite(value) ? value : NAN;
	}
}

/* The branch that a choice with a known condition stands for, or -1. */
static int settled_branch(const struct draft *draft, const struct hwt_term *term)
{
	if (term->op != HWT_OP_IF || isnan(draft->values[term->operands[1]]))
		return -1;
	return (int)term->operands[draft->values[term->operands[1]] != 0 ? 0 : 2];
}

static void mark_used(struct draft *draft)
{
	draft->places[draft->formula.count - 1] = USED;
	for (size_t i = draft->formula.count; i-- > 0;) {
		const struct hwt_term *term = &draft->formula.terms[i];
		int branch = settled_branch(draft, term);

		if (draft->places[i] != USED || !isnan(draft->values[i]))
			continue;
		if (branch >= 0)
			draft->places[branch] = USED;
		for (size_t j = 0; branch < 0 && j < hwt_op_operands(term->op); j++)
			draft->places[term->operands[j]] = USED;
	}
}

static int emit_term(struct compiler *compiler, const struct draft *draft, size_t index)
{
	const struct hwt_term *term = &draft->formula.terms[index];
	struct hwt_term copy = { .op = HWT_OP_NUMBER, .number = draft->values[index] };
	int branch = settled_branch(draft, term);

	if (!isnan(copy.number))
		return emit(compiler, copy);
	if (branch >= 0)
		return draft->places[branch];
	if (term->op == HWT_OP_NAME)
		return emit_name(compiler, draft->source, term->name);
	if (term->op == HWT_OP_EVENT)
		return emit_event(compiler, term->name, NULL);
	if (term->op == HWT_OP_SECONDS && term->number != 0)
		return emit_product(compiler, emit(compiler, (struct hwt_term){ .op = term->op }),
				    term->number);
	if (term->name)
		return ask_machine(compiler, term, &copy.number) ?: emit(compiler, copy);
	copy.op = term->op;
	for (size_t i = 0; i < hwt_op_operands(term->op); i++)
		copy.operands[i] = (unsigned int)draft->places[term->operands[i]];
	return emit(compiler, copy);
}

static int emit_draft(struct compiler *compiler, struct draft *draft, const char *text)
{
	int place = 0;

	draft->values = calloc(draft->formula.count, sizeof(*draft->values));
	draft->places = calloc(draft->formula.count, sizeof(*draft->places));
	if (!draft->values || !draft->places)
		return hwt_no_memory();
	fold_constants(compiler, draft);
	mark_used(draft);
	for (size_t i = 0; i < draft->formula.count && place >= 0; i++) {
		if (draft->places[i] != USED)
			continue;
		place = draft->places[i] = emit_term(compiler, draft, i);
		if (place >= 0 || place == -ENODEV || place == -EAGAIN || compiler->placed)
			continue;
		/* Only a user can correct a formula. For any other, the machine lacks something. */
		if (draft->source == HWT_FROM_USER)
			hwt_formula_point(text, draft->formula.terms[i].offset);
		else if (place != -ENOMEM)
			place = -ENODEV;
	}
	return place;
}

static int check_nesting(const struct compiler *compiler, const struct hwt_entry *entry)
{
	char *chain hwt_auto_free = NULL;
	size_t first = 0;

	while (first < compiler->depth && compiler->open[first] != entry)
		first++;
	if (first == HWT_METRIC_MAX_DEPTH)
		return hwt_fail(-E2BIG, "bad-formula", NULL,
				"metrics refer to metrics more than %d deep", HWT_METRIC_MAX_DEPTH);
	if (first == compiler->depth)
		return 0;
	for (size_t i = first; i < compiler->depth; i++)
		hwt_append_string(&chain, "%s -> ", compiler->open[i]->name);
	hwt_set_error("bad-formula", "to mean an event of that name, put it in brackets",
		      "a cycle of metrics: %s%s", chain ?: "", entry->name);
	return -ELOOP;
}

static int emit_formula(struct compiler *compiler, enum hwt_recipe_source source,
			const struct hwt_entry *entry)
{
	struct draft draft = { .source = source };
	int term = check_nesting(compiler, entry);
	char *text hwt_auto_free = NULL;

	if (term)
		return term;
	/* The formula where it stood in its line, so that an error's column is the editor's. */
	text = hwt_format("%*s%s", (int)entry->column, "", entry->value);
	term = text ? hwt_formula_parse(&draft.formula, text, entry->dialect) : -ENOMEM;
	if (!term && source == HWT_FROM_CATALOG)
		term = hwt_catalog_translate(entry, &draft.formula);
	if (term && term != -ENOMEM && source != HWT_FROM_USER)
		term = -ENODEV;
	if (!term) {
		compiler->open[compiler->depth++] = entry;
		term = emit_draft(compiler, &draft, text);
		compiler->depth--;
	}
	if (term < 0 && term != -ENODEV && term != -EAGAIN && !compiler->placed) {
		hwt_entry_prefix_error(entry);
		compiler->placed = true;
	}
	hwt_formula_clear(&draft.formula);
	free(draft.values);
	free(draft.places);
	return term;
}
/* NOLINTEND(misc-no-recursion) */

/* A catalog's factor is for the metric as shown, and not for other formulas that use it. */
static int emit_metric(struct compiler *compiler)
{
	const struct hwt_metric_request *request = &compiler->request;
	const struct hwt_entry *entry =
		find(compiler, request->source, HWT_ENTRY_METRIC, request->name);
	int term =
		emit_definition(compiler, request->source, KIND(HWT_ENTRY_METRIC), request->name);

	if (term < 0 || !entry || entry->scale == 0 || entry->scale == 1)
		return term;
	return emit_product(compiler, term, entry->scale);
}

/* Gives -EAGAIN where the core types have different recipes and the request names neither. */
static int compile_once(struct hwt_metrics *metrics, const struct hwt_metric_request *request,
			struct hwt_expressions *expressions)
{
	struct compiler compiler = { .metrics = metrics, .request = *request };
	int err;

	compiler.expression = calloc(1, sizeof(*compiler.expression));
	if (!compiler.expression)
		return hwt_no_memory();
	err = hwt_expression_describe(compiler.expression, metrics, request) ?:
									       emit_metric(&compiler);
	if (err == -ENODEV) {
		err = hwt_expression_mark_missing(compiler.expression);
	} else if (err >= 0) {
		compiler.expression->text = hwt_expression_text(compiler.expression, NULL);
		err = compiler.expression->text ? 0 : hwt_no_memory();
	}
	if (!err && request->source == HWT_FROM_USER)
		err = hwt_expression_check_mixing(metrics, compiler.expression);
	if (!err)
		err = hwt_append(expressions->items, expressions->count, compiler.expression);
	if (err)
		hwt_expression_free(compiler.expression);
	return err;
}

int hwt_metrics_compile(struct hwt_metrics *metrics, const struct hwt_metric_request *request,
			struct hwt_expressions *expressions)
{
	struct hwt_metric_request typed = *request;
	int err = compile_once(metrics, request, expressions);

	if (err != -EAGAIN)
		return err;
	typed.split = true;
	for (err = 0, typed.core = 0; !err && typed.core < HWT_CORE_KINDS; typed.core++)
		err = compile_once(metrics, &typed, expressions);
	return err;
}
