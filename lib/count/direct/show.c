// SPDX-License-Identifier: MIT
/* Decoding the counters that are enabled now, whoever set them. */
#include <inttypes.h>

#include <hwtally/util.h>

#include "count/direct/plan.h"
#include "count/direct/report.h"

static const char *const fixed_events[] = {
	"instructions",	    "cycles",		"ref-cycles",	    "slots",
	"topdown-bad-spec", "topdown-fe-bound", "topdown-retiring",
};

struct survey {
	struct hwt_program *program;
	struct hwt_direct *direct;
	const char *catalog;
	struct hwt_journals journals;
	const struct hwt_core_type *type;
};

static char *name_event(const struct survey *survey, const struct hwt_register *control,
			const struct hwt_sighting *sighting)
{
	const unsigned int kinds = HWT_FIELD_EVENT | HWT_FIELD_UMASK | HWT_FIELD_QUALIFIER;
	char *names = NULL;

	if (sighting->counter >= HWT_FIXED(0))
		return hwt_format("%s", fixed_events[sighting->counter - HWT_FIXED(0)]);
	/* A catalog is slow to search, and most CPUs run the same events. */
	for (size_t i = 0; !control->uncore && i < survey->program->counter_count; i++) {
		const struct hwt_running *known = survey->program->counters[i];

		if (known->control == sighting->control && known->rdpmc == sighting->counter &&
		    hwt_cpuset_has(&survey->type->cpus, hwt_cpuset_next(&known->cpus, -1)))
			return hwt_format("%s", known->event);
	}
	if (!control->uncore)
		names = hwt_selector_names(survey->direct->machine, survey->type, survey->catalog,
					   sighting->control);
	if (names)
		return names;
	return hwt_format("r%" PRIx64, sighting->control & hwt_register_bits(control, kinds, -1));
}

/* Returns 1 if the counter's field in the register with this role holds `value`. */
static int field_is(const struct survey *survey, const struct hwt_sighting *sighting,
		    enum hwt_role role, uint64_t value)
{
	const struct hwt_register *reg =
		hwt_register_for(hwt_direct_table(survey->direct, sighting->place.cpu), role,
				 sighting->place.box, sighting->counter);
	uint64_t found;
	int err = reg ? hwt_direct_read(survey->direct, sighting->place.cpu, reg, &found) : 0;

	if (!reg || err)
		return err;
	return !((found ^ value) & hwt_field_mask(reg, sighting->counter));
}

static int find_cause(const struct survey *survey, const struct hwt_register *control,
		      struct hwt_sighting *sighting)
{
	const uint64_t rings = hwt_register_bits(control, HWT_FIELD_USER | HWT_FIELD_KERNEL, -1);
	int off = field_is(survey, sighting, HWT_ROLE_GLOBAL_CONTROL, 0);

	if (!off)
		off = field_is(survey, sighting, HWT_ROLE_BOX_CONTROL, UINT64_MAX);
	if (off > 0) {
		sighting->cause = "global-enable-off";
		hwt_findings_add(&survey->program->findings, HWT_WARNING, sighting->cause,
				 "set its bit, or let `hwtally program` set it up",
				 "%s is enabled, but the control of its %s keeps it from counting",
				 control->name, control->uncore ? "box or uncore" : "CPU");
	} else if (rings && !(sighting->control & rings)) {
		sighting->cause = "no-ring";
		hwt_findings_add(&survey->program->findings, HWT_WARNING, sighting->cause,
				 "set USR (bit 16), OS (bit 17) or both",
				 "%s is enabled for neither user mode nor the kernel",
				 control->name);
	}
	return HWT_MIN(off, 0);
}

static int look_at(const struct survey *survey, const struct hwt_place *place, int counter)
{
	const struct hwt_register *control = hwt_local_control(
		hwt_direct_table(survey->direct, place->cpu), place->box, counter);
	struct hwt_sighting sighting = { *place, counter };
	char *event hwt_auto_free = NULL, *owner hwt_auto_free = NULL;
	int err;

	if (!control)
		return 0;
	err = hwt_direct_read(survey->direct, place->cpu, control, &sighting.control);
	if (err || !(sighting.control & hwt_register_enable_bits(control, counter)))
		return err;
	err = find_cause(survey, control, &sighting);
	if (err)
		return err;
	sighting.event = event = name_event(survey, control, &sighting);
	sighting.owner = owner = hwt_counter_owner(survey->direct, &survey->journals, place->cpu,
						   control, counter, sighting.control);
	return event && owner ? hwt_report_counter(survey->program, survey->direct, &sighting) :
				hwt_no_memory();
}

static int look_at_cores(const struct survey *survey, const struct hwt_cpuset *cpus)
{
	int err = 0;

	hwt_for_each_bit(counter, hwt_core_counters(survey->type))
		hwt_for_each_cpu(cpu, cpus)
			if (!err && hwt_cpuset_has(&survey->type->cpus, cpu))
				err = look_at(survey, &(struct hwt_place){ cpu, .box = HWT_CORE },
					      counter);
	return err;
}

/* A guest has the model's name without its uncore, so a box that is not there is no error. */
static int look_at_boxes(const struct survey *survey, const struct hwt_cpuset *cpus)
{
	const struct hwt_uncore *uncore =
		hwt_registers_uncore(survey->direct->registers.cores[0].table);
	struct hwt_findings ignored hwt_auto_clear = { 0 };
	struct hwt_place *places hwt_auto_free = NULL;
	size_t count = 0;
	int err = uncore ? hwt_uncore_boxes(survey->direct, cpus, &places, &count, &ignored) : 0;

	for (size_t i = 0; i < count; i++)
		for (int counter = 0; !err && counter < (int)uncore->counters; counter++)
			err = look_at(survey, &places[i], counter);
	return err == -ENOMEM ? err : 0;
}

/* No process watches counters that were left running, so perf may have rewritten them. */
static void look_for_thefts(const struct survey *survey, const struct hwt_journal *journal,
			    const struct hwt_cpuset *cpus)
{
	for (size_t i = 0; i < journal->count; i++) {
		struct hwt_change field = journal->changes[i];
		const struct hwt_registers *table = hwt_direct_table(survey->direct, field.cpu);
		const struct hwt_register *reg =
			table ? hwt_register_at(table, field.address) : NULL;

		if (!reg || !hwt_cpuset_has(cpus, field.cpu) ||
		    !hwt_register_enable_bits(reg, -1) ||
		    hwt_direct_read(survey->direct, field.cpu, reg, &field.after))
			continue;
		field.after &= field.mask;
		if (!hwt_journal_find(journal, &field))
			hwt_findings_add(
				&survey->program->findings, HWT_WARNING, "counter-stolen",
				"count through perf, or `hwtally restore` and program again",
				"%s (0x%x) no longer holds what hwtally (process %" PRId64 ") set",
				reg->name, reg->address, journal->pid);
	}
}

int hwt_report_running(struct hwt_program *program, struct hwt_direct *direct,
		       const struct hwt_cpuset *cpus, const char *catalog)
{
	struct survey survey = { program, direct, catalog };
	int err = hwt_direct_check_pmu(direct);

	if (err)
		return err;
	hwt_journals_look(&survey.journals);
	for (size_t i = 0; !err && i < direct->registers.core_count; i++) {
		survey.type = hwt_machine_core_type(direct->machine, i);
		err = look_at_cores(&survey, cpus);
	}
	if (!err)
		err = look_at_boxes(&survey, cpus);
	for (size_t i = 0; !err && i < survey.journals.count; i++)
		if (survey.journals.items[i].kept || survey.journals.items[i].live)
			look_for_thefts(&survey, &survey.journals.items[i], cpus);
	hwt_journals_release(&survey.journals);
	return err;
}
