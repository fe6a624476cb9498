// SPDX-License-Identifier: MIT
/*
 * Binds a metric to a processor: works out its constants, drops the branches that they rule out,
 * and replaces names with the formulas or events that they stand for.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "metric/metrics.h"

#define MAX_INPUTS 500

struct binder {
	struct hwt_metrics *metrics;
	struct hwt_wish wish;
	struct hwt_bound *bound;
	const struct hwt_entry *open[HWT_METRIC_MAX_DEPTH]; /* the definitions under way */
	size_t depth;
	bool needs_core; /* the core types of this machine have different recipes */
	bool placed;	 /* the last error says where it is */
};

/* One formula on its way into the bound one. */
struct draft {
	enum hwt_source source;
	struct hwt_formula formula;
	double *values; /* NaN unless the term is a known constant */
	int *places;	/* in the bound formula; UNUSED or USED before that */
};

enum {
	UNUSED = 0,
	USED = -1
};

static const struct hwt_entry *find(struct binder *binder, enum hwt_source source,
				    enum hwt_entry_kind kind, const char *name)
{
	const struct hwt_book *book = &binder->metrics->books[source];
	struct hwt_chip model = hwt_wish_model(binder->metrics, &binder->wish);
	const struct hwt_entry *entry = hwt_book_find(book, kind, name, &model);

	if (binder->metrics->hybrid && binder->wish.core < 0) {
		model.core = HWT_EFFICIENT;
		binder->needs_core |=
			entry != hwt_book_find(book, kind, name, &model) ||
			(entry && kind == HWT_ENTRY_EVENT && strncmp(entry->value, "cpu/", 4) == 0);
	}
	return entry;
}

static int no_recipe(const struct binder *binder)
{
	struct hwt_chip model = hwt_wish_model(binder->metrics, &binder->wish);
	char name[HWT_MODEL_NAME_MAX];

	return hwt_fail(-ENODEV, "unsupported-metric",
			"`hwtally list --metrics` shows what this machine has",
			"there is no recipe for this processor (%s)", hwt_model_name(name, &model));
}

static int add_caveats(struct binder *binder, enum hwt_source source, const char *name)
{
	const struct hwt_book *book = &binder->metrics->books[source];
	struct hwt_chip model = hwt_wish_model(binder->metrics, &binder->wish);

	for (size_t i = 0; i < book->count; i++) {
		const struct hwt_entry *entry = book->entries[i];
		bool erratum = entry->kind == HWT_ENTRY_ERRATUM;

		if ((erratum || entry->kind == HWT_ENTRY_CAVEAT) &&
		    strcasecmp(entry->name, name) == 0 && hwt_scope_has(entry->scope, &model) &&
		    !hwt_findings_add(&binder->bound->caveats, erratum ? HWT_WARNING : HWT_NOTE,
				      erratum ? "erratum" : "caveat", NULL, "%s", entry->value))
			return hwt_no_memory();
	}
	return 0;
}

/*
 * Each emit_...() adds terms to the bound formula and returns the index of the last. -ENODEV means
 * that the machine lacks the metric, which is nobody's mistake.
 */
static int emit(struct binder *binder, struct hwt_term term)
{
	return hwt_formula_add(&binder->bound->formula, term);
}

static int emit_product(struct binder *binder, int term, double factor)
{
	int number = term;

	if (term >= 0)
		number = emit(binder, (struct hwt_term){ .op = HWT_OP_NUMBER, .number = factor });
	if (number < 0)
		return number;
	return emit(binder,
		    (struct hwt_term){ .op = HWT_OP_MULTIPLY, .operands = { term, number } });
}

static int emit_event(struct binder *binder, const char *spec, const char *label)
{
	struct hwt_input *input;
	int index = hwt_input_get(binder->metrics, spec, label, &binder->wish, &input);

	if (index == 0 && input->parsed)
		index = hwt_findings_append(&binder->bound->caveats, &input->parsed->findings);
	if (index == 0)
		index = hwt_inputs_add(&binder->bound->inputs, input);
	if (index >= MAX_INPUTS)
		return hwt_fail(-E2BIG, "bad-formula", NULL, "more than %d events", MAX_INPUTS);
	if (index < 0)
		return index;
	return emit(binder, (struct hwt_term){ .op = HWT_OP_INPUT, .operands = { index } });
}

/* NOLINTBEGIN(misc-no-recursion): HWT_METRIC_MAX_DEPTH bounds it. */
static int emit_formula(struct binder *binder, enum hwt_source source,
			const struct hwt_entry *entry);

#define KIND(kind) (1U << (kind))
#define ALL_KINDS (KIND(HWT_ENTRY_METRIC) | KIND(HWT_ENTRY_LET) | KIND(HWT_ENTRY_EVENT))

/* Emits what a book defines under this name, as one of `kinds`; or returns -ESRCH. */
static int emit_definition(struct binder *binder, enum hwt_source source, unsigned int kinds,
			   const char *name)
{
	bool elsewhere = false;

	hwt_for_each_bit(kind, kinds) {
		const struct hwt_entry *entry = find(binder, source, kind, name);
		int err;

		if (binder->needs_core)
			return -EAGAIN;
		if (!entry) {
			elsewhere |=
				!!hwt_book_find(&binder->metrics->books[source], kind, name, NULL);
			continue;
		}
		err = add_caveats(binder, source, name);
		if (err)
			return err;
		if (kind == HWT_ENTRY_EVENT)
			return emit_event(binder, entry->value, entry->name);
		return emit_formula(binder, source, entry);
	}
	return elsewhere ? no_recipe(binder) : -ESRCH;
}

/* The last error is that of an unknown event. */
static void suggest_metrics(const struct hwt_metrics *metrics, const char *name)
{
	struct hwt_nearest nearest = { .wanted = name };
	const char *minus = strrchr(name, '-');

	for (enum hwt_source source = 0; source < HWT_FROM_RESULT; source++) {
		const struct hwt_book *book = &metrics->books[source];

		for (size_t i = 0; i < book->count; i++)
			if (book->entries[i]->kind == HWT_ENTRY_METRIC ||
			    (source == HWT_FROM_USER && book->entries[i]->kind <= HWT_ENTRY_EVENT))
				hwt_nearest_offer(&nearest, book->entries[i]->name);
	}
	if (hwt_last_finding()->fix && strstr(hwt_last_finding()->fix, "did you mean") &&
	    (!nearest.count || nearest.distances[0] > 1))
		return;
	if (minus)
		hwt_set_fix("to subtract, put blanks around the '-'");
	hwt_nearest_suggest(&nearest);
}

/* A user's name is the first of: their own, our metric, an event, our event, a catalog's metric. */
static int emit_users_name(struct binder *binder, const char *name)
{
	int term = emit_definition(binder, HWT_FROM_LIBRARY, KIND(HWT_ENTRY_METRIC), name);

	if (term != -ESRCH)
		return term;
	term = emit_event(binder, name, NULL);
	if (term >= 0 || !hwt_same(hwt_last_finding()->cause, "unknown-event"))
		return term;
	if (find(binder, HWT_FROM_LIBRARY, HWT_ENTRY_EVENT, name))
		return emit_definition(binder, HWT_FROM_LIBRARY, KIND(HWT_ENTRY_EVENT), name);
	term = hwt_metrics_read_catalog(binder->metrics) ?:
		       emit_definition(binder, HWT_FROM_CATALOG, KIND(HWT_ENTRY_METRIC), name);
	if (term != -ESRCH)
		return term;
	/* The catalog may have replaced the last error. */
	term = emit_event(binder, name, NULL);
	suggest_metrics(binder->metrics, name);
	return term;
}

static int emit_name(struct binder *binder, enum hwt_source source, const char *name)
{
	int term = -ESRCH;

	if (strcasecmp(name, "duration_time") == 0)
		return emit(binder, (struct hwt_term){ .op = HWT_OP_SECONDS });
	if (source != HWT_FROM_RESULT)
		term = emit_definition(binder, source, ALL_KINDS, name);
	if (term != -ESRCH)
		return term;
	if (source == HWT_FROM_USER)
		return emit_users_name(binder, name);
	return emit_event(binder, name, NULL);
}

static int count_sources(struct binder *binder, const char *spec, double *count)
{
	const struct hwt_encoding *encoding;
	struct hwt_input *input;
	size_t boxes = 0;
	int err = hwt_input_get(binder->metrics, spec, NULL, &binder->wish, &input);

	if (err)
		return err;
	encoding = hwt_input_encoding(input);
	while (encoding && hwt_encoding_pmu(binder->metrics->machine, encoding, boxes))
		boxes++;
	if (!boxes)
		return hwt_fail(-ENODEV, "unsupported-metric", NULL,
				"the kernel offers no PMU for %s", spec);
	*count = (double)boxes;
	return 0;
}

/* Leaves *value alone unless the term asks about the machine. */
static int ask_machine(struct binder *binder, const struct hwt_term *term, double *value)
{
	struct hwt_metrics *metrics = binder->metrics;
	struct hwt_input *input;

	switch (term->op) {
	case HWT_OP_CONSTANT:
		return hwt_metric_constant(metrics->machine, term->name, value);
	case HWT_OP_IS_CPU:
		return hwt_metric_is_cpu(metrics->machine, term->name, value);
	case HWT_OP_SOURCE_COUNT:
		return count_sources(binder, term->name, value);
	case HWT_OP_HAS_EVENT:
		*value = hwt_input_get(metrics, term->name, NULL, &binder->wish, &input) == 0 &&
			 hwt_input_is_countable(metrics->machine, input);
		return 0;
	default:
		return 0;
	}
}

/* A constant that is not known matters only if it is used: emit_term() asks again. */
static void fold_constants(struct binder *binder, struct draft *draft)
{
	for (size_t i = 0; i < draft->formula.count; i++) {
		const struct hwt_term *term = &draft->formula.terms[i];
		double value = term->op == HWT_OP_NUMBER ? term->number : NAN;

		if (hwt_op_operands(term->op))
			value = hwt_term_value(term, draft->values);
		else
			ask_machine(binder, term, &value);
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

static int emit_term(struct binder *binder, const struct draft *draft, size_t index)
{
	const struct hwt_term *term = &draft->formula.terms[index];
	struct hwt_term copy = { .op = HWT_OP_NUMBER, .number = draft->values[index] };
	int branch = settled_branch(draft, term);

	if (!isnan(copy.number))
		return emit(binder, copy);
	if (branch >= 0)
		return draft->places[branch];
	if (term->op == HWT_OP_NAME)
		return emit_name(binder, draft->source, term->name);
	if (term->op == HWT_OP_EVENT)
		return emit_event(binder, term->name, NULL);
	if (term->op == HWT_OP_SECONDS && term->number != 0)
		return emit_product(binder, emit(binder, (struct hwt_term){ .op = term->op }),
				    term->number);
	if (term->name)
		return ask_machine(binder, term, &copy.number) ?: emit(binder, copy);
	copy.op = term->op;
	for (size_t i = 0; i < hwt_op_operands(term->op); i++)
		copy.operands[i] = (unsigned int)draft->places[term->operands[i]];
	return emit(binder, copy);
}

/* The formula where it stood in its line, so that an error's column is the editor's. */
static char *padded_text(const struct hwt_entry *entry)
{
	return hwt_format("%*s%s", (int)entry->column, "", entry->value);
}

static int emit_draft(struct binder *binder, struct draft *draft, const char *text)
{
	int place = 0;

	draft->values = calloc(draft->formula.count, sizeof(*draft->values));
	draft->places = calloc(draft->formula.count, sizeof(*draft->places));
	if (!draft->values || !draft->places)
		return hwt_no_memory();
	fold_constants(binder, draft);
	mark_used(draft);
	for (size_t i = 0; i < draft->formula.count && place >= 0; i++) {
		if (draft->places[i] != USED)
			continue;
		place = draft->places[i] = emit_term(binder, draft, i);
		if (place >= 0 || place == -ENODEV || place == -EAGAIN || binder->placed)
			continue;
		/* Only a user can mend a formula. Another's needs what this machine lacks. */
		if (draft->source == HWT_FROM_USER)
			hwt_formula_point(text, draft->formula.terms[i].offset);
		else if (place != -ENOMEM)
			place = -ENODEV;
	}
	return place;
}

static int check_nesting(const struct binder *binder, const struct hwt_entry *entry)
{
	char *chain = NULL;
	size_t first = 0;

	while (first < binder->depth && binder->open[first] != entry)
		first++;
	if (first == HWT_METRIC_MAX_DEPTH)
		return hwt_fail(-E2BIG, "bad-formula", NULL,
				"metrics refer to metrics more than %d deep", HWT_METRIC_MAX_DEPTH);
	if (first == binder->depth)
		return 0;
	for (size_t i = first; i < binder->depth; i++)
		hwt_append_string(&chain, "%s -> ", binder->open[i]->name);
	hwt_set_error("bad-formula", "to mean an event of that name, put it in brackets",
		      "a cycle of metrics: %s%s", chain ?: "", entry->name);
	free(chain);
	return -ELOOP;
}

static int emit_formula(struct binder *binder, enum hwt_source source,
			const struct hwt_entry *entry)
{
	struct draft draft = { .source = source };
	int term = check_nesting(binder, entry);
	char *text;

	if (term)
		return term;
	text = padded_text(entry);
	term = text ? hwt_formula_parse(&draft.formula, text, entry->dialect) : -ENOMEM;
	if (!term && source == HWT_FROM_CATALOG)
		term = hwt_catalog_translate(entry, &draft.formula);
	if (term && term != -ENOMEM && source != HWT_FROM_USER)
		term = -ENODEV;
	if (!term) {
		binder->open[binder->depth++] = entry;
		term = emit_draft(binder, &draft, text);
		binder->depth--;
	}
	if (term < 0 && term != -ENODEV && term != -EAGAIN && !binder->placed) {
		hwt_entry_prefix_error(entry);
		binder->placed = true;
	}
	hwt_formula_clear(&draft.formula);
	free(draft.values);
	free(draft.places);
	free(text);
	return term;
}
/* NOLINTEND(misc-no-recursion) */

/* A catalog's factor is for the metric as shown, and not for other formulas that use it. */
static int emit_metric(struct binder *binder)
{
	const struct hwt_wish *wish = &binder->wish;
	const struct hwt_entry *entry = find(binder, wish->source, HWT_ENTRY_METRIC, wish->name);
	int term = emit_definition(binder, wish->source, KIND(HWT_ENTRY_METRIC), wish->name);

	if (term < 0 || !entry || entry->scale == 0 || entry->scale == 1)
		return term;
	return emit_product(binder, term, entry->scale);
}

/* Gives -EAGAIN where the core types have different recipes and the wish names neither. */
static int bind_once(struct hwt_metrics *metrics, const struct hwt_wish *wish,
		     struct hwt_bounds *bounds)
{
	struct binder binder = { .metrics = metrics, .wish = *wish };
	int err;

	binder.bound = calloc(1, sizeof(*binder.bound));
	if (!binder.bound)
		return hwt_no_memory();
	err = hwt_bound_describe(binder.bound, metrics, wish) ?: emit_metric(&binder);
	if (err == -ENODEV)
		err = hwt_bound_mark_lacking(binder.bound);
	else if (err >= 0)
		err = hwt_bound_write_text(binder.bound);
	if (!err && wish->source == HWT_FROM_USER)
		err = hwt_bound_check_mixing(metrics, binder.bound);
	if (!err && hwt_append(bounds->items, bounds->count, binder.bound) < 0)
		err = hwt_no_memory();
	if (err)
		hwt_bound_free(binder.bound);
	return err;
}

int hwt_metrics_bind(struct hwt_metrics *metrics, const struct hwt_wish *wish,
		     struct hwt_bounds *bounds)
{
	struct hwt_wish typed = *wish;
	int err = bind_once(metrics, wish, bounds);

	if (err != -EAGAIN)
		return err;
	typed.split = true;
	for (err = 0, typed.core = 0; !err && typed.core < HWT_CORE_KINDS; typed.core++)
		err = bind_once(metrics, &typed, bounds);
	return err;
}
