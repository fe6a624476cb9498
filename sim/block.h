/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A block of code while it is instrumented, and short ways to write Valgrind's IR. */
#ifndef SIM_BLOCK_H
#define SIM_BLOCK_H

#include "sim.h"

#if VG_WORDSIZE == 8
#define WORD_TYPE Ity_I64
#define WORD_OP(name) Iop_##name##64
#define WORD_AT_MOST Iop_CmpLE64U
#define WORD_FROM_BIT Iop_1Uto64
#else
#define WORD_TYPE Ity_I32
#define WORD_OP(name) Iop_##name##32
#define WORD_AT_MOST Iop_CmpLE32U
#define WORD_FROM_BIT Iop_1Uto32
#endif

#define MAX_STEPS 128

struct instruction {
	Addr address, end;
	enum instruction_kind kind;
	const struct place *place;
	bool ignored;
	bool predicted;
	IRExpr *loaded; /* the address of its last load */
};

struct block {
	IRSB *out;
	const VexGuestLayout *layout;
	struct instruction now;
	struct step steps[MAX_STEPS]; /* of the stretch so far */
	size_t step_count;
	UWord fetched[CACHES]; /* the number of the last line or page of code */
};

/* instrument.c */
void count(struct block *block, enum hwt_sim_cost cost, int number);

/* accesses.c */
bool is_load_keeper(const IRStmt *statement);
void instrument_fetch(struct block *block, bool first);
bool jump_fetches(const struct block *block, Addr target);
void instrument_jump(struct block *block, IRExpr *guard, IRExpr *target);
void instrument_accesses(struct block *block, const IRStmt *statement);

static inline void emit(struct block *block, IRStmt *statement)
{
	addStmtToIRSB(block->out, statement);
}

/* The IR must be flat: each operand is a constant or a temporary. */
static inline IRExpr *temporary(struct block *block, IRType type, IRExpr *value)
{
	IRTemp name = newIRTemp(block->out->tyenv, type);

	emit(block, IRStmt_WrTmp(name, value));
	return IRExpr_RdTmp(name);
}

static inline Addr address_of(const IRConst *constant)
{
	return constant->tag == Ico_U64 ? constant->Ico.U64 : constant->Ico.U32;
}

static inline IRExpr *word(UWord value)
{
	return mkIRExpr_HWord(value);
}

static inline IRExpr *pointer(const void *value)
{
	return mkIRExpr_HWord((UWord)value);
}

static inline IRExpr *calculate(struct block *block, IROp op, IRExpr *a, IRExpr *b)
{
	return temporary(block, WORD_TYPE, IRExpr_Binop(op, a, b));
}

static inline IRExpr *compare(struct block *block, IROp op, IRExpr *a, IRExpr *b)
{
	return temporary(block, Ity_I1, IRExpr_Binop(op, a, b));
}

static inline IRExpr *negate(struct block *block, IRExpr *condition)
{
	return temporary(block, Ity_I1, IRExpr_Unop(Iop_Not1, condition));
}

static inline IRExpr *load(struct block *block, IRType type, IRExpr *address)
{
	return temporary(block, type, IRExpr_Load(Iend_LE, type, address));
}

static inline IRExpr *get(struct block *block, IRType type, int offset)
{
	return temporary(block, type, IRExpr_Get(offset, type));
}

/* Calls one of our functions if `guard` holds, or always if that is NULL. */
static inline void call(struct block *block, IRExpr *guard, void *function, IRExpr **arguments)
{
	IRDirty *dirty = unsafeIRDirty_0_N(0, "model", function, arguments);

	if (guard)
		dirty->guard = guard;
	emit(block, IRStmt_Dirty(dirty));
}

#endif
