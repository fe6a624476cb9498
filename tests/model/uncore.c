/* SPDX-License-Identifier: MIT */
/* The last-level cache's counters: Intel's CBo and CHA boxes, and AMD's L3 as a single box. */
#include "model.h"

#define SELECT_RESET BIT(17)
#define SELECT_ENABLE BIT(22)
#define GLOBAL_ENABLE BIT(29)

/* Acts on the reset bits, which read as zero. */
static void apply_resets(struct box *box)
{
	const struct uncore_design *design = model.machine.uncore;

	for (unsigned int n = 0; n < design->counters; n++) {
		struct counter *counter = &box->counters[n];

		if ((box->control & design->reset_counts) || (counter->select & SELECT_RESET))
			counter->count = 0;
		if (box->control & design->reset_selects)
			counter->select = 0;
		counter->select &= ~SELECT_RESET;
	}
	box->control &= ~(design->reset_counts | design->reset_selects);
}

static void add_control(struct bank *bank, struct box *box, uint32_t address, uint64_t *value,
			uint64_t bits)
{
	struct reg *reg = add_register(bank, address, CONTROL, value, bits);

	reg->written = apply_resets;
	reg->box = box;
}

static void add_box(struct bank *bank, struct box *box, uint32_t offset)
{
	const struct uncore_design *design = model.machine.uncore;
	uint32_t step = design->step ? design->step : 1;

	if (design->box_control)
		add_control(bank, box, design->box_control + offset, &box->control,
			    design->freeze | design->reset_counts | design->reset_selects |
				    (design->freeze & BIT(8) ? BIT(16) : 0));
	for (int i = 0; i < 2 && design->filters[i]; i++)
		add_control(bank, box, design->filters[i] + offset, &box->filters[i], BITS(31, 0));
	for (uint32_t n = 0; n < design->counters; n++) {
		add_control(bank, box, design->select + offset + n * step, &box->counters[n].select,
			    design->select_bits);
		add_register(bank, design->count + offset + n * step, COUNT,
			     &box->counters[n].count, BITS(design->width - 1, 0));
	}
}

void uncore_build(struct uncore *uncore)
{
	const struct machine *machine = &model.machine;
	const struct uncore_design *design = machine->uncore;

	if (!design)
		return;
	for (int i = 0; i < machine->boxes; i++)
		add_box(&uncore->bank, &uncore->boxes[i],
			design->offset ? (uint32_t)design->offset(i) :
					 design->stride * (uint32_t)i);
	if (design->global_control)
		add_register(&uncore->bank, design->global_control, CONTROL,
			     &uncore->global_control, BITS(31, 29) | BITS(4, 0));
	if (machine->boxes_register)
		add_plain(&uncore->bank, machine->boxes_register, READ_ONLY,
			  (uint64_t)machine->boxes, 0);
}

void uncore_work(struct uncore *uncore, struct box *box, const struct work *work)
{
	const struct uncore_design *design = model.machine.uncore;
	/* With every slice and core selected, it does not matter which one is named. */
	uint64_t ignored = has(AMD) ? BITS(63, 32) & ~design->required : 0;
	uint64_t implied = design->always_enabled ? SELECT_ENABLE : 0;

	if (design->global_control && !(uncore->global_control & GLOBAL_ENABLE))
		return;
	if (design->freeze && (box->control & design->freeze) == design->freeze)
		return;
	if (!holds(&work->filters[0], box->filters[0]) ||
	    !holds(&work->filters[1], box->filters[1]))
		return;
	for (unsigned int n = 0; n < design->counters; n++) {
		struct counter *counter = &box->counters[n];

		if (((counter->select & ~ignored) | implied) ==
		    (work->event | design->required | SELECT_ENABLE))
			counter->count =
				(counter->count + work->count) & BITS(design->width - 1, 0);
	}
}
