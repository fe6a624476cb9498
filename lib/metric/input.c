// SPDX-License-Identifier: MIT
/* The events in formulas: how each is spelt for counting, and what its counts are called. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally/util.h>

#include "event/event.h"
#include "metric/metrics.h"

void hwt_input_free(struct hwt_input *input)
{
	hwt_events_free(input->parsed);
	free(input->spec);
	free(input->name);
	free(input->listed);
	free(input);
}

const struct hwt_encoding *hwt_input_encoding(const struct hwt_input *input)
{
	const struct hwt_event *event = input->parsed ? input->parsed->items[0] : NULL;

	return event && event->encoding_count ? event->encodings[0] : NULL;
}

bool hwt_input_is_countable(struct hwt_machine *machine, const struct hwt_input *input)
{
	const struct hwt_encoding *encoding = hwt_input_encoding(input);

	if (!encoding)
		return !machine;
	if (encoding->kind == HWT_PMU_SOFTWARE || hwt_encoding_pmu(machine, encoding, 0))
		return true;
	/* The kernel has no PMU for it; the direct backends need none, and a dump shows none. */
	if (encoding->kind == HWT_PMU_CORE)
		return encoding->core_type->general != 0;
	return !hwt_machine_processor(machine)->hypervisor &&
	       (encoding->counters || !hwt_machine_is_live(machine));
}

int hwt_input_index(const struct hwt_input *input, struct hwt_input *const *items, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (input->id ? hwt_id_same_event(input->id, items[i]->id) :
				strcasecmp(input->name, items[i]->name) == 0)
			return (int)i;
	return -1;
}

int hwt_inputs_add(struct hwt_inputs *inputs, struct hwt_input *input)
{
	int index = hwt_input_index(input, inputs->items, inputs->count);

	if (index >= 0)
		return index;
	return hwt_append(inputs->items, inputs->count, input) ?: (int)inputs->count - 1;
}

/* Without a machine an event is not parsed, and its counts are found by its label or its text. */
static int name_input(struct hwt_input *input)
{
	const char *open = strchr(input->spec, '/');
	char terms[HWT_TERMS_MAX] = "";

	if (open)
		snprintf(terms, sizeof(terms), "%.*s", (int)strcspn(open + 1, "/"), open + 1);
	return hwt_set_string(&input->name, input->spec) ?: hwt_take_label(terms, &input->name);
}

static int fill_input(struct hwt_metrics *metrics, struct hwt_input *input)
{
	int err;

	if (!metrics->machine)
		return name_input(input);
	err = hwt_events_parse(&input->parsed, metrics->machine, metrics->catalog, input->spec);
	if (err)
		return err;
	if (input->parsed->count != 1 || input->parsed->items[0]->group >= 0)
		return hwt_fail(-EINVAL, "bad-formula", "give each event its own brackets",
				"'%s' is not a single event", input->spec);
	input->id = hwt_event_id(input->parsed->items[0]);
	return hwt_set_string(&input->name, input->parsed->items[0]->name);
}

/* Takes over `spec`, which is NULL after a failed allocation. */
static int intern(struct hwt_metrics *metrics, char *spec, struct hwt_input **input)
{
	struct hwt_input *made;
	int err;

	for (size_t i = 0; spec && i < metrics->inputs.count; i++) {
		*input = metrics->inputs.items[i];
		if (strcmp((*input)->spec, spec) == 0) {
			free(spec);
			return 0;
		}
	}
	made = spec ? calloc(1, sizeof(*made)) : NULL;
	if (!made) {
		free(spec);
		return hwt_no_memory();
	}
	made->spec = spec;
	err = fill_input(metrics, made);
	if (!err)
		err = hwt_append(metrics->inputs.items, metrics->inputs.count, made);
	if (err)
		hwt_input_free(made);
	else
		*input = made;
	return err;
}

/* The rings at the end of "cycles:k" or "cpu/event=0x3c/k", or the empty string there. */
static const char *own_rings(const char *spec)
{
	const char *end = spec + strlen(spec), *rings = end;

	while (rings > spec && strchr("uk", rings[-1]))
		rings--;
	return rings > spec && strchr(":/", rings[-1]) ? rings : end;
}

/* cpu/event=0xd1,umask=0x20/ becomes cpu_core/event=0xd1,umask=0x20,name=LABEL@performance:u/u. */
static char *labelled_spec(const char *spec, const char *label, int core, const char *rings)
{
	const char *terms = strchr(spec, '/'), *end = strrchr(spec, '/');
	bool typed = core >= 0 && strncmp(spec, "cpu/", 4) == 0;

	return hwt_format("%s%.*s,name=%s%s%s%s%s%s%s", typed ? hwt_core_pmus[core] : "",
			  (int)(end - (typed ? terms : spec)), typed ? terms : spec, label,
			  typed ? "@" : "", typed ? hwt_core_names[core] : "", *rings ? ":" : "",
			  rings, end, rings);
}

/* cycles becomes cycles:u, or with a core type cpu_atom/cycles/u. */
static char *narrowed_spec(const char *spec, int core, const char *rings)
{
	const char *own = own_rings(spec);

	if (core >= 0 && strncmp(spec, "cpu/", 4) == 0)
		return hwt_format("%s%s%s", hwt_core_pmus[core], spec + 3, rings);
	if (strchr(spec, '/'))
		return hwt_format("%s%s", spec, rings);
	if (core < 0)
		return hwt_format("%s%s%s", spec, *rings ? ":" : "", rings);
	return hwt_format("%s/%.*s/%s%s", hwt_core_pmus[core], (int)(own - spec) - !!*own, spec,
			  own, rings);
}

int hwt_input_get(struct hwt_metrics *metrics, const char *spec, const char *label,
		  const struct hwt_metric_request *request, struct hwt_input **input)
{
	const struct hwt_encoding *encoding;
	const char *rings = request->rings;
	int core = request->core, err;

	/* Only PMU/TERMS/ has room for a name. */
	if (strchr(spec, '/') == strrchr(spec, '/'))
		label = NULL;
	/* The plain event comes first, as its kind decides whether it can be narrowed. */
	err = intern(metrics, label ? labelled_spec(spec, label, core, "") : strdup(spec), input);
	if (err || (!*rings && core < 0))
		return err;
	if (*own_rings(spec) || ((*input)->parsed && (*input)->parsed->items[0]->rings_given))
		rings = "";
	encoding = hwt_input_encoding(*input);
	if (encoding && encoding->kind == HWT_PMU_UNCORE && *rings)
		return hwt_fail(-ENODEV, "unsupported-metric", "leave out the ':u' or ':k'",
				"%s cannot tell user mode from the kernel", encoding->pmu);
	if (encoding && encoding->kind != HWT_PMU_CORE)
		core = -1;
	return intern(metrics,
		      label ? labelled_spec(spec, label, core, rings) :
			      narrowed_spec(spec, core, rings),
		      input);
}
