// SPDX-License-Identifier: MIT
/*
 * One step of unwinding a copied stack, by the call frame information (CFI) that programs carry for
 * exceptions. It says how to find a frame's base, and from that the caller's registers.
 */
#include "symbol/parts.h"

/* DWARF's numbers. `preserved` are those that a function keeps for its caller. */
#if defined(__aarch64__)
#define MACHINE EM_AARCH64
#define FRAME_POINTER 29
#define RETURN_ADDRESS 30
#define ADDRESS_MASK (HWT_BIT(48) - 1) /* the rest may hold a signature */
static const int preserved[] = { 19, 20, FRAME_POINTER };
#else
#define MACHINE EM_X86_64
#define FRAME_POINTER 6
#define RETURN_ADDRESS 16
#define ADDRESS_MASK UINT64_MAX
static const int preserved[] = { 3, FRAME_POINTER, 12, 13, 14, 15 };
#endif

#define CACHE_BITS 13
#define EXPRESSION_DEPTH_MAX 8

/* The code at a file's entry point is this short, and the dynamic linker's has no CFI. */
#define ENTRY_SIZE 128

struct cached_frame {
	uint64_t offset;
	Dwarf_Frame *frame; /* NULL if there is no CFI for it */
};

struct evaluation {
	const struct hwt_unwinding *state;
	uint64_t base;
	uint64_t operands[EXPRESSION_DEPTH_MAX];
	size_t count;
	bool is_value; /* and not the address of one */
};

static bool read_stack(const struct hwt_unwinding *state, uint64_t address, uint64_t *value)
{
	uint64_t at = address - state->stack_start;

	if (at > state->stack_size || state->stack_size - at < sizeof(*value))
		return false;
	memcpy(value, state->stack + at, sizeof(*value));
	return true;
}

static bool push(struct evaluation *evaluation, uint64_t value)
{
	if (evaluation->count == EXPRESSION_DEPTH_MAX)
		return false;
	evaluation->operands[evaluation->count++] = value;
	return true;
}

static bool push_register(struct evaluation *evaluation, uint64_t number, uint64_t offset)
{
	return number < HWT_UNWIND_REGISTERS &&
	       push(evaluation, evaluation->state->registers[number] + offset);
}

static bool combine(uint8_t operation, uint64_t *left, uint64_t right)
{
	if (operation == DW_OP_plus)
		*left += right;
	else if (operation == DW_OP_minus)
		*left -= right;
	else if (operation == DW_OP_mul)
		*left *= right;
	else if (operation == DW_OP_and)
		*left &= right;
	else if (operation == DW_OP_shl)
		*left <<= right & 63;
	else if (operation == DW_OP_ge)
		*left = (int64_t)*left >= (int64_t)right;
	else
		return false;
	return true;
}

/* These are the operations that compilers, PLT stubs and the C library's signal frames use. */
static bool apply(struct evaluation *evaluation, const Dwarf_Op *op)
{
	uint64_t *top;

	if (op->atom == DW_OP_call_frame_cfa)
		return push(evaluation, evaluation->base);
	if (op->atom == DW_OP_bregx)
		return push_register(evaluation, op->number, op->number2);
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		return push_register(evaluation, op->atom - DW_OP_breg0, op->number);
	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		return push(evaluation, op->atom - DW_OP_lit0);
	if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		return push(evaluation, op->number);
	if (op->atom == DW_OP_regx || op->atom == DW_OP_stack_value) {
		evaluation->is_value = true;
		return op->atom != DW_OP_regx || push_register(evaluation, op->number, 0);
	}
	if (!evaluation->count)
		return false;
	top = &evaluation->operands[evaluation->count - 1];
	if (op->atom == DW_OP_plus_uconst)
		return combine(DW_OP_plus, top, op->number);
	if (op->atom == DW_OP_deref)
		return read_stack(evaluation->state, *top, top);
	return --evaluation->count && combine(op->atom, top - 1, *top);
}

static bool evaluate(struct evaluation *evaluation, const Dwarf_Op *ops, size_t count,
		     uint64_t *value)
{
	uint64_t top;

	evaluation->count = 0;
	for (size_t i = 0; i < count; i++)
		if (!apply(evaluation, &ops[i]))
			return false;
	if (!evaluation->count)
		return false;
	top = evaluation->operands[evaluation->count - 1];
	if (!evaluation->is_value)
		return read_stack(evaluation->state, top, value);
	*value = top;
	return true;
}

/* It leaves *value alone if the register is unchanged, undefined or beyond the copy. */
static enum hwt_step recover(struct evaluation *evaluation, Dwarf_Frame *frame, int number,
			     uint64_t *value)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (hwt_dw.dwarf_frame_register(frame, number, room, &ops, &count))
		return HWT_STEP_CUT;
	if (!count)
		return ops ? HWT_STEP_OUTERMOST : HWT_STEP_CALLER;
	evaluation->is_value = false;
	return evaluate(evaluation, ops, count, value) ? HWT_STEP_CALLER : HWT_STEP_CUT;
}

/* A return address follows its call, but a signal interrupts before an instruction. */
static enum hwt_step enter_caller(struct hwt_unwinding *state, uint64_t stack_pointer,
				  uint64_t return_address, bool by_signal)
{
	uint64_t address = (return_address & ADDRESS_MASK) - !by_signal;
	uint64_t before = state->registers[HWT_STACK_POINTER];

	if (!return_address)
		return HWT_STEP_OUTERMOST;
	if (stack_pointer < before || (stack_pointer == before && address == state->address))
		return HWT_STEP_CUT;
	state->registers[HWT_STACK_POINTER] = stack_pointer;
	state->registers[RETURN_ADDRESS] = return_address;
	state->address = address;
	return HWT_STEP_CALLER;
}

static enum hwt_step step_by_cfi(struct hwt_unwinding *state, Dwarf_Frame *frame)
{
	struct evaluation evaluation = { state, .is_value = true };
	uint64_t values[HWT_ARRAY_SIZE(preserved)], return_address;
	bool by_signal;
	int column = hwt_dw.dwarf_frame_info(frame, NULL, NULL, &by_signal);
	enum hwt_step step;
	Dwarf_Op *ops;
	size_t count;

	if (column < 0 || column >= HWT_UNWIND_REGISTERS ||
	    hwt_dw.dwarf_frame_cfa(frame, &ops, &count) ||
	    !evaluate(&evaluation, ops, count, &evaluation.base))
		return HWT_STEP_CUT;
	return_address = state->registers[column];
	step = recover(&evaluation, frame, column, &return_address);
	if (step != HWT_STEP_CALLER)
		return step;
	for (size_t i = 0; i < HWT_ARRAY_SIZE(preserved); i++) {
		values[i] = state->registers[preserved[i]];
		recover(&evaluation, frame, preserved[i], &values[i]);
	}
	for (size_t i = 0; i < HWT_ARRAY_SIZE(preserved); i++)
		state->registers[preserved[i]] = values[i];
	return enter_caller(state, evaluation.base, return_address, by_signal);
}

static enum hwt_step step_by_frame_pointer(struct hwt_unwinding *state)
{
	uint64_t frame = state->registers[FRAME_POINTER], return_address;

	if (frame % sizeof(frame) || !read_stack(state, frame + sizeof(frame), &return_address) ||
	    !read_stack(state, frame, &state->registers[FRAME_POINTER]))
		return HWT_STEP_CUT;
	return enter_caller(state, frame + 2 * sizeof(frame), return_address, false);
}

static bool has_cfi(struct hwt_module *module)
{
	if (module->kind != MODULE_FILE && module->kind != MODULE_VDSO)
		return false;
	if (!module->problem && module_needs(module, READ_CFI) && hwt_module_is_readable(module) &&
	    module->header.e_machine == MACHINE) {
		module->cfi = hwt_dw.dwarf_getcfi_elf(module->file.elf);
		module->frames = calloc(HWT_BIT(CACHE_BITS), sizeof(*module->frames));
	}
	return module->frames;
}

static bool is_entry(const struct hwt_module *module, uint64_t offset)
{
	uint64_t address;

	return hwt_address_at(module, offset, &address) && module->header.e_entry &&
	       address - module->header.e_entry < ENTRY_SIZE;
}

/* Go, and C without tables for exceptions, have their CFI only among the debug information. */
static Dwarf_Frame *look_up(struct hwt_module *module, uint64_t offset)
{
	Dwarf_Frame *frame;
	uint64_t address;

	if (!hwt_address_at(module, offset, &address))
		return NULL;
	if (hwt_dw.dwarf_cfi_addrframe(module->cfi, address, &frame) == 0)
		return frame;
	if (hwt_find_section(module->debug.elf ?: module->file.elf, ".debug_frame") &&
	    hwt_dw.dwarf_cfi_addrframe(hwt_dw.dwarf_getcfi(hwt_module_dwarf(module)), address,
				       &frame) == 0)
		return frame;
	return NULL;
}

static Dwarf_Frame *frame_at(struct hwt_module *module, uint64_t offset)
{
	struct cached_frame *cached =
		&module->frames[offset * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS)];

	if (cached->offset != offset) {
		free(cached->frame);
		*cached = (struct cached_frame){ offset, look_up(module, offset) };
	}
	return cached->frame;
}

/* Code that has no CFI at all, such as what is generated, mostly keeps a frame pointer. */
enum hwt_step hwt_unwind_step(struct hwt_unwinding *state, struct hwt_location location)
{
	struct hwt_module *module = location.module;
	Dwarf_Frame *frame;

	if (module->kind == MODULE_GENERATED)
		return step_by_frame_pointer(state);
	if (!has_cfi(module))
		return HWT_STEP_CUT;
	frame = frame_at(module, location.offset);
	if (frame)
		return step_by_cfi(state, frame);
	return is_entry(module, location.offset) ? HWT_STEP_OUTERMOST :
						   step_by_frame_pointer(state);
}

void hwt_free_cfi(struct hwt_module *module)
{
	for (size_t i = 0; module->frames && i < HWT_BIT(CACHE_BITS); i++)
		free(module->frames[i].frame);
	free(module->frames);
	if (module->cfi)
		hwt_dw.dwarf_cfi_end(module->cfi);
}
