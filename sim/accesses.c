// SPDX-License-Identifier: GPL-2.0-or-later
/* The code that is generated for fetches, loads and stores. */
#include "block.h"

/* Offsets that no guest state reaches, each with room for the widest load. */
#define FIRST_KEEPER 0x4000
#define KEEPER_SIZE 32
#define KEEPERS 1024

#define NO_LINE (~(UWord)0)

static const enum cache_name code_caches[] = { L1I, ITLB };

static bool wants_data(void)
{
	return wanted(HWT_SIM_COST(LOADS) | HWT_SIM_COST(STORES)) || caches[L1D].simulated ||
	       caches[DTLB].simulated;
}

/*
 * Valgrind's optimizer runs before any tool, and drops a load whose value is not used. A CPU does
 * not. So until the block reaches us, each loaded value is also put in a register of its own.
 */
static IRSB *keep_loads(IRSB *in)
{
	IRSB *out = deepCopyIRSBExceptStmts(in);
	int loads = 0;

	for (int i = 0; i < in->stmts_used; i++) {
		IRStmt *statement = in->stmts[i];

		addStmtToIRSB(out, statement);
		if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load)
			addStmtToIRSB(out,
				      IRStmt_Put(FIRST_KEEPER + loads++ % KEEPERS * KEEPER_SIZE,
						 IRExpr_RdTmp(statement->Ist.WrTmp.tmp)));
	}
	return out;
}

IRSB *WRAP(do_iropt_BB)(IRSB *block, void *specialize, void *is_precise, VexRegisterUpdates updates,
			Addr address, VexArch arch)
{
	return REAL(do_iropt_BB)(wants_data() ? keep_loads(block) : block, specialize, is_precise,
				 updates, address, arch);
}

bool is_load_keeper(const IRStmt *statement)
{
	return statement->tag == Ist_Put && statement->Ist.Put.offset >= FIRST_KEEPER;
}

static void call_cache(struct block *block, IRExpr *guard, const struct cache *cache,
		       enum access access, IRExpr *address, UWord size)
{
	short_access_function *short_function = cache_short_function(cache - caches, access, size);
	const struct place *place = block->now.place;

	if (short_function)
		call(block, guard, short_function, mkIRExprVec_1(address));
	else
		call(block, guard, cache_function(cache - caches, access),
		     place ? mkIRExprVec_3(address, word(size), pointer(place)) :
			     mkIRExprVec_2(address, word(size)));
}

/* One comparison finds both an access to another line and one that runs past the line's end. */
static IRExpr *is_not_newest(struct block *block, const struct cache *cache, IRExpr *address,
			     UWord size)
{
	int shift = (int)cache->shift - __builtin_ctz(sizeof(struct slot));
	IRExpr *scaled = shift ? calculate(block, shift > 0 ? WORD_OP(Shr) : WORD_OP(Shl), address,
					   IRExpr_Const(IRConst_U8(__builtin_abs(shift)))) :
				 address;
	IRExpr *slot = calculate(block, WORD_OP(And), scaled, word(cache->slot_mask));
	IRExpr *line = load(block, WORD_TYPE,
			    calculate(block, WORD_OP(Add), slot, pointer(cache->newest)));
	IRExpr *offset = calculate(block, WORD_OP(Sub), address, line);

	return negate(block, compare(block, WORD_AT_MOST, offset, word(cache->line - size)));
}

static void use(struct block *block, const struct cache *cache, enum access access, IRExpr *address,
		UWord size)
{
	if (cache->simulated)
		call_cache(block,
			   size <= cache->line ? is_not_newest(block, cache, address, size) : NULL,
			   cache, access, address, size);
}

/*
 * Most blocks start in the line of code that the one before them was in. So it is a jump to another
 * line that fetches it, and a block takes its first line as fetched, unless it starts with that
 * line. Profiles charge a miss to the instruction that missed, so there each block fetches its own.
 */
static bool is_fetched_by_jump(const struct cache *cache, Addr target)
{
	return !options.profile && target % cache->line;
}

/* Does so only on the condition `guard`, unless that is NULL. */
static void fetch_line(struct block *block, IRExpr *guard, const struct cache *cache, UWord line)
{
	IRExpr *start = word(line << cache->shift);
	IRExpr *newest = load(block, WORD_TYPE, pointer(&cache->newest[line & (cache->slots - 1)]));
	IRExpr *differs = compare(block, WORD_OP(CmpNE), newest, start);

	call_cache(block, guard ? compare(block, Iop_And1, guard, differs) : differs, cache, FETCH,
		   start, 1);
}

static void fetch_instruction(struct block *block, enum cache_name name, bool first)
{
	const struct cache *cache = &caches[name];
	UWord line = block->now.address >> cache->shift,
	      last = (block->now.end - 1) >> cache->shift;

	if (first)
		block->fetched[name] =
			is_fetched_by_jump(cache, block->now.address) ? line : NO_LINE;
	for (; line <= last && !block->now.ignored; block->fetched[name] = line++)
		if (block->fetched[name] != line)
			fetch_line(block, NULL, cache, line);
}

void instrument_fetch(struct block *block, bool first)
{
	for (size_t i = 0; i < ARRAY_SIZE(code_caches); i++)
		if (caches[code_caches[i]].simulated)
			fetch_instruction(block, code_caches[i], first);
}

static bool needs_fetch(const struct block *block, enum cache_name name, Addr target)
{
	const struct cache *cache = &caches[name];

	return cache->simulated && is_fetched_by_jump(cache, target) &&
	       target >> cache->shift != block->fetched[name] && !requests_ignore(target);
}

bool jump_fetches(const struct block *block, Addr target)
{
	return needs_fetch(block, L1I, target) || needs_fetch(block, ITLB, target);
}

void instrument_jump(struct block *block, IRExpr *guard, IRExpr *target)
{
	for (size_t i = 0; i < ARRAY_SIZE(code_caches) && !options.profile; i++) {
		const struct cache *cache = &caches[code_caches[i]];

		if (target->tag != Iex_Const)
			use(block, cache, FETCH, target, 1);
		else if (needs_fetch(block, code_caches[i], address_of(target->Iex.Const.con)))
			fetch_line(block, guard, cache,
				   address_of(target->Iex.Const.con) >> cache->shift);
	}
}

static bool was_loaded(const struct block *block, const IRExpr *address)
{
	return block->now.loaded && eqIRAtom(block->now.loaded, address);
}

static void access_always(struct block *block, enum access access, IRExpr *address, UWord size)
{
	bool again = was_loaded(block, address);

	/* Valgrind makes an atomic addition of a load and then a compare-and-swap. */
	if (again && access == LOAD)
		return;
	count(block, access == LOAD ? HWT_SIM_LOADS : HWT_SIM_STORES, 1);
	if (again)
		return;
	use(block, &caches[L1D], access, address, size);
	use(block, &caches[DTLB], access, address, size);
	block->now.loaded = access == LOAD ? address : NULL;
}

static void access_if(struct block *block, IRExpr *guard, enum access access, IRExpr *address,
		      UWord size)
{
	if (guard->tag == Iex_Const && guard->Iex.Const.con->Ico.U1)
		access_always(block, access, address, size);
	else
		call(block, guard, cache_count_and_access,
		     mkIRExprVec_4(address, word(size), pointer(block->now.place), word(access)));
}

static UWord size_of(const struct block *block, const IRExpr *value)
{
	return sizeofIRType(typeOfIRExpr(block->out->tyenv, value));
}

static void guarded_load(struct block *block, const IRLoadG *details)
{
	IRType widened, loaded;

	typeOfIRLoadGOp(details->cvt, &widened, &loaded);
	access_if(block, details->guard, LOAD, details->addr, sizeofIRType(loaded));
}

static void guarded_store(struct block *block, const IRStoreG *details)
{
	access_if(block, details->guard, STORE, details->addr, size_of(block, details->data));
}

static void compare_and_swap(struct block *block, const IRCAS *details)
{
	UWord size = size_of(block, details->dataLo) * (details->dataHi ? 2 : 1);

	access_always(block, LOAD, details->addr, size);
	access_always(block, STORE, details->addr, size);
}

/* Valgrind leaves some instructions to functions of its own, which declare what they touch. */
static void helper(struct block *block, const IRDirty *details)
{
	if (details->mFx == Ifx_Read || details->mFx == Ifx_Modify)
		access_if(block, details->guard, LOAD, details->mAddr, details->mSize);
	if (details->mFx == Ifx_Write || details->mFx == Ifx_Modify)
		access_if(block, details->guard, STORE, details->mAddr, details->mSize);
}

static void exclusive(struct block *block, const IRStmt *statement)
{
	IRExpr *stored = statement->Ist.LLSC.storedata;

	access_always(block, stored ? STORE : LOAD, statement->Ist.LLSC.addr,
		      size_of(block, stored ?: IRExpr_RdTmp(statement->Ist.LLSC.result)));
}

void instrument_accesses(struct block *block, const IRStmt *statement)
{
	const IRExpr *value;

	if (!wants_data() || block->now.ignored || block->now.kind == REGISTERS)
		return;
	switch (statement->tag) {
	case Ist_WrTmp:
		value = statement->Ist.WrTmp.data;
		if (value->tag == Iex_Load)
			access_always(block, LOAD, value->Iex.Load.addr, size_of(block, value));
		break;
	case Ist_Store:
		access_always(block, STORE, statement->Ist.Store.addr,
			      size_of(block, statement->Ist.Store.data));
		break;
	case Ist_LoadG:
		guarded_load(block, statement->Ist.LoadG.details);
		break;
	case Ist_StoreG:
		guarded_store(block, statement->Ist.StoreG.details);
		break;
	case Ist_CAS:
		compare_and_swap(block, statement->Ist.CAS.details);
		break;
	case Ist_Dirty:
		helper(block, statement->Ist.Dirty.details);
		break;
	case Ist_LLSC:
		exclusive(block, statement);
		break;
	default:
		break;
	}
}
