// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The code that is generated to count. What a stretch of a block costs up to the next exit is known
 * when it is translated, so one addition counts it all.
 */
#include "block.h"

#include <pub_tool_guest.h>

#if defined(VGA_arm64)
#define PUSHED_BY_CALL 0
#else
#define PUSHED_BY_CALL sizeof(Addr)
#endif

#define REGISTER(name) offsetof(VexGuestArchState, name)

static IRExpr *add_64(struct block *block, IRExpr *value, uint64_t number)
{
	return temporary(block, Ity_I64,
			 IRExpr_Binop(Iop_Add64, value, IRExpr_Const(IRConst_U64(number))));
}

static void count_run(struct block *block, struct stretch *stretch)
{
	IRExpr *moved =
		compare(block, Iop_CmpNE64, load(block, Ity_I64, pointer(&stretch->context)),
			load(block, Ity_I64, pointer(&profile_context)));

	call(block, moved, profile_enter, mkIRExprVec_1(pointer(stretch)));
	emit(block, IRStmt_Store(Iend_LE, pointer(&stretch->runs),
				 add_64(block, load(block, Ity_I64, pointer(&stretch->runs)), 1)));
}

/* A time slice is too short for a count to overflow into its neighbour. */
static void end_stretch(struct block *block)
{
	uint64_t sums[STRETCH_COSTS / 2] = { 0 };

	for (size_t i = 0; i < block->step_count; i++)
		for (int cost = 0; cost < STRETCH_COSTS; cost++)
			sums[cost / 2] += (uint64_t)block->steps[i].costs[cost] << cost % 2 * 32;
	for (size_t i = 0; i < ARRAY_SIZE(sums); i++) {
		int offset = block->layout->total_sizeB + (int)(i * sizeof(*sums));

		if (sums[i])
			emit(block, IRStmt_Put(offset, add_64(block, get(block, Ity_I64, offset),
							      sums[i])));
	}
	if (options.profile && block->step_count)
		count_run(block, profile_stretch(block->steps, block->step_count));
	block->step_count = 0;
}

/* Outside profiles there are no places, so the whole stretch is one step. */
void count(struct block *block, enum hwt_sim_cost cost, int number)
{
	if (block->now.ignored || !wanted(1U << cost))
		return;
	if (!block->step_count || block->steps[block->step_count - 1].place != block->now.place) {
		if (block->step_count == MAX_STEPS)
			end_stretch(block);
		block->steps[block->step_count++] = (struct step){ block->now.place };
	}
	block->steps[block->step_count - 1].costs[cost] += number;
}

static void count_one(const struct place *place, UWord cost)
{
	charge(place, cost);
}

static void count_if(struct block *block, IRExpr *guard, enum hwt_sim_cost cost)
{
	if (!block->now.ignored)
		call(block, guard, count_one, mkIRExprVec_2(pointer(block->now.place), word(cost)));
}

static bool leads_to(const IRExpr *target, Addr address)
{
	return target->tag == Iex_Const && address_of(target->Iex.Const.con) == address;
}

static void predict_conditional(struct block *block, IRExpr *taken)
{
	struct instruction *now = &block->now;

	if (wanted(HWT_SIM_COST(BRANCH_MISSES)) && !now->ignored && !now->predicted)
		call(block, NULL, predict_direction,
		     mkIRExprVec_3(word(now->address), taken, pointer(now->place)));
	now->predicted = true;
}

static void predict_branch(struct block *block, IRExpr *target)
{
	const struct instruction *now = &block->now;

	if (now->kind == CONDITIONAL) /* the optimizer may have decided it, and left no exit */
		predict_conditional(block, word(!leads_to(target, now->end)));
	if ((now->kind == INDIRECT_JUMP || now->kind == INDIRECT_CALL) && !now->ignored)
		call(block, NULL, predict_target,
		     mkIRExprVec_3(word(now->address), target, pointer(now->place)));
	if (now->kind == CALL || now->kind == INDIRECT_CALL)
		call(block, NULL, predictor_push, mkIRExprVec_1(word(now->end)));
	if (now->kind == RETURN && now->ignored)
		call(block, NULL, predictor_pop, mkIRExprVec_0());
	else if (now->kind == RETURN)
		call(block, NULL, predict_return, mkIRExprVec_2(target, pointer(now->place)));
}

static IRExpr *stack_pointer(struct block *block, Word change)
{
	return calculate(block, WORD_OP(Add), get(block, WORD_TYPE, block->layout->offset_SP),
			 word(change));
}

static void follow_stack(struct block *block, IRExpr *target)
{
	enum instruction_kind kind = block->now.kind;

	if (kind < CALL)
		return;
	end_stretch(block);
	if (kind == CALL || kind == INDIRECT_CALL)
		call(block, NULL, stacks_call,
		     mkIRExprVec_3(pointer(block->now.place), target,
				   stack_pointer(block, PUSHED_BY_CALL)));
	else /* where a call pushes nothing, a jump with the caller's stack pointer is a tail call
	      */
		call(block, NULL, stacks_unwind,
		     mkIRExprVec_1(stack_pointer(
			     block, kind == INDIRECT_JUMP && !PUSHED_BY_CALL ? -1 : 0)));
}

/* Ends the time slice if another thread could use it. */
static void give_way(struct block *block)
{
	IRTemp mask = newIRTemp(block->out->tyenv, Ity_I32);
	IRExpr *left;

	emit(block,
	     IRStmt_Dirty(unsafeIRDirty_1_N(mask, 0, "spin", threads_spin, mkIRExprVec_0())));
	left = get(block, Ity_I32, REGISTER(host_EvC_COUNTER));
	emit(block, IRStmt_Put(REGISTER(host_EvC_COUNTER),
			       temporary(block, Ity_I32,
					 IRExpr_Binop(Iop_And32, left, IRExpr_RdTmp(mask)))));
}

/* Valgrind runs a repeated instruction anew for each element. Only the last time counts. */
static void end_instruction(struct block *block, IRExpr *next)
{
	if (block->now.kind == REPEATED && !leads_to(next, block->now.address))
		count(block, HWT_SIM_INSTRUCTIONS, 1);
	if (block->now.kind == SPIN)
		give_way(block);
	if (wanted(HWT_SIM_COST(BRANCH_MISSES)))
		predict_branch(block, next);
	if (options.profile == BY_STACK)
		follow_stack(block, next);
}

static void note_unknown(Addr address)
{
	if (!(image->flags & HWT_SIM_UNKNOWN_INSTRUCTION))
		image->unknown_instruction = address;
	image_flag(HWT_SIM_UNKNOWN_INSTRUCTION);
}

static void start_instruction(struct block *block, Addr address, unsigned int length, bool known)
{
	enum instruction_kind kind = decode((const uint8_t *)address, length);
	bool first = !block->now.address;

	if (!known && kind != UNDEFINED)
		call(block, NULL, note_unknown, mkIRExprVec_1(word(address)));
	block->now = (struct instruction){
		.address = address,
		.end = address + length,
		.kind = known ? kind : UNDEFINED,
		.place = options.profile ? profile_place(address) : NULL,
		.ignored = !known || kind == REQUEST || requests_ignore(address),
	};
	instrument_fetch(block, first);
	if (kind != REPEATED)
		count(block, HWT_SIM_INSTRUCTIONS, kind == CALL_AND_POP ? 2 : 1);
	if (kind >= CALL_AND_POP)
		count(block, HWT_SIM_BRANCHES, 1);
}

static bool is_fault(IRJumpKind kind)
{
	return kind == Ijk_SigSEGV || kind == Ijk_SigBUS;
}

static void emit_exit(struct block *block, IRExpr *guard, IRJumpKind kind, IRConst *target)
{
	if (block->now.address && !is_fault(kind))
		instrument_jump(block, guard, IRExpr_Const(target));
	emit(block, IRStmt_Exit(guard, kind, target, block->out->offsIP));
}

/* Code for the block's end runs only if no exit was taken, so the jump that fetches goes there. */
static bool should_swap(const struct block *block, const IRStmt *exit)
{
	const IRSB *out = block->out;

	return exit->Ist.Exit.jk == Ijk_Boring && out->jumpkind == Ijk_Boring &&
	       block->now.kind == CONDITIONAL && out->next->tag == Iex_Const &&
	       jump_fetches(block, address_of(exit->Ist.Exit.dst));
}

static void instrument_exit(struct block *block, const IRStmt *exit, bool last)
{
	IRExpr *guard = exit->Ist.Exit.guard;
	IRConst *target = exit->Ist.Exit.dst;
	bool onwards = address_of(target) == block->now.end;

	if (block->now.kind == CONDITIONAL && wanted(HWT_SIM_COST(BRANCH_MISSES)))
		predict_conditional(block,
				    temporary(block, WORD_TYPE,
					      IRExpr_Unop(WORD_FROM_BIT,
							  onwards ? negate(block, guard) : guard)));
	if (block->now.kind == REPEATED && onwards)
		count_if(block, guard, HWT_SIM_INSTRUCTIONS);
	if (!is_fault(exit->Ist.Exit.jk))
		end_stretch(block);
	if (last && should_swap(block, exit)) {
		emit_exit(block, negate(block, guard), Ijk_Boring, block->out->next->Iex.Const.con);
		block->out->next = IRExpr_Const(target);
	} else {
		emit_exit(block, guard, exit->Ist.Exit.jk, target);
	}
}

#if defined(VGA_arm64)
static void emit_helper(struct block *block, IRStmt *helper)
{
	emit(block, helper);
}
#else
#if defined(VGA_amd64)
#define X86_REGISTER(name) REGISTER(guest_R##name)
#else
#define X86_REGISTER(name) REGISTER(guest_E##name)
#endif

static IRExpr *low_half(struct block *block, int offset)
{
	return calculate(block, WORD_OP(And), get(block, WORD_TYPE, offset), word(UINT32_MAX));
}

static void emit_helper(struct block *block, IRStmt *helper)
{
	IRExpr *leaf, *subleaf;

	if (block->now.kind != CPUID) {
		emit(block, helper);
		return;
	}
	leaf = low_half(block, X86_REGISTER(AX));
	subleaf = low_half(block, X86_REGISTER(CX));
	emit(block, helper);
	call(block, NULL, features_note_cpuid,
	     mkIRExprVec_6(leaf, subleaf, low_half(block, X86_REGISTER(AX)),
			   low_half(block, X86_REGISTER(BX)), low_half(block, X86_REGISTER(CX)),
			   low_half(block, X86_REGISTER(DX))));
}
#endif

/* The block ends at an instruction that Valgrind cannot decode. */
static bool is_known(const IRSB *in, const IRStmt *mark)
{
	return mark->Ist.IMark.len &&
	       !(in->jumpkind == Ijk_NoDecode && leads_to(in->next, mark->Ist.IMark.addr));
}

static void instrument_statement(struct block *block, const IRSB *in, IRStmt *statement, bool last)
{
	switch (statement->tag) {
	case Ist_IMark:
		end_instruction(block, word(statement->Ist.IMark.addr));
		start_instruction(block, statement->Ist.IMark.addr, statement->Ist.IMark.len,
				  is_known(in, statement));
		emit(block, statement);
		break;
	case Ist_Exit:
		instrument_exit(block, statement, last);
		break;
	case Ist_Dirty:
		instrument_accesses(block, statement);
		emit_helper(block, statement);
		break;
	default:
		instrument_accesses(block, statement);
		emit(block, statement);
	}
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
		 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
		 IRType host_word)
{
	static struct block block;
	int length = in->stmts_used;

	block.out = deepCopyIRSBExceptStmts(in);
	block.layout = layout;
	block.now = (struct instruction){ .ignored = true }; /* Valgrind's own checks come first */
	while (length && in->stmts[length - 1]->tag == Ist_NoOp)
		length--;
	for (int i = 0; i < length; i++)
		if (in->stmts[i]->tag != Ist_NoOp && !is_load_keeper(in->stmts[i]))
			instrument_statement(&block, in, in->stmts[i], i == length - 1);
	end_instruction(&block, in->next);
	end_stretch(&block);
	instrument_jump(&block, NULL, block.out->next);
	return block.out;
}
