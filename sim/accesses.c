// SPDX-License-Identifier: GPL-2.0-or-later
/* The code that is generated for fetches, loads and stores. */
#include "block.h"

/* Offsets that no guest state reaches, each with room for the widest load. */
#define FIRST_KEEPER 0x4000
#define KEEPER_SIZE 32
#define KEEPERS 1024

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
	const struct place *place = block->now.place;

	call(block, guard, cache_function(cache, access, place),
	     place ? mkIRExprVec_3(address, word(size), pointer(place)) :
		     mkIRExprVec_2(address, word(size)));
}

static IRExpr *newest_at(struct block *block, const struct cache *cache, UWord line)
{
	return load(block, WORD_TYPE, pointer(&cache->newest[line & (cache->slots - 1)]));
}

/* Only the first instruction in each line asks for it. */
static void fetch_from(struct block *block, enum cache_name name)
{
	const struct cache *cache = &caches[name];
	UWord first = block->now.address >> cache->shift,
	      last = (block->now.end - 1) >> cache->shift;
	Addr start = block->now.address;
	IRExpr *guard;

	if (block->fetched[name] == first + 1)
		start = ++first << cache->shift;
	block->fetched[name] = last + 1;
	if (first > last)
		return;
	if (first == last) {
		guard = compare(block, WORD_OP(CmpNE), newest_at(block, cache, first),
				word(first << cache->shift));
	} else {
		IRExpr *a = calculate(block, WORD_OP(Xor), newest_at(block, cache, first),
				      word(first << cache->shift));
		IRExpr *b = calculate(block, WORD_OP(Xor), newest_at(block, cache, last),
				      word(last << cache->shift));

		guard = compare(block, WORD_OP(CmpNE), calculate(block, WORD_OP(Or), a, b),
				word(0));
	}
	call_cache(block, guard, cache, FETCH, word(start), block->now.end - start);
}

void instrument_fetch(struct block *block)
{
	if (caches[L1I].simulated)
		fetch_from(block, L1I);
	if (caches[ITLB].simulated)
		fetch_from(block, ITLB);
}

/* One comparison finds both an access to another line and one that runs past the line's end. */
static IRExpr *is_not_newest(struct block *block, const struct cache *cache, IRExpr *address,
			     UWord size)
{
	IRExpr *shift = IRExpr_Const(IRConst_U8(cache->shift - __builtin_ctz(sizeof(Addr))));
	IRExpr *slot =
		calculate(block, WORD_OP(And), calculate(block, WORD_OP(Shr), address, shift),
			  word((cache->slots - 1) * sizeof(Addr)));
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
