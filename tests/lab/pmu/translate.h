/* The code that is added to the translation of guest instructions. Part of QEMU's translate.c. */
#include "totals.h"

/* Whether the block that is being translated runs outside ring 0. */
static bool lab_user;
/* The line of code that it last fetched. */
static target_ulong lab_line;

static size_t lab_offset(enum lab_total total)
{
	return offsetof(CPUX86State, lab_totals[lab_user][total]);
}

static void gen_lab_add(enum lab_total total, unsigned int amount)
{
	TCGv_i64 value = tcg_temp_new_i64();

	tcg_gen_ld_i64(value, cpu_env, lab_offset(total));
	tcg_gen_addi_i64(value, value, amount);
	tcg_gen_st_i64(value, cpu_env, lab_offset(total));
	tcg_temp_free_i64(value);
}

static void gen_lab_count(enum lab_total total)
{
	gen_lab_add(total, 1);
}

/* One translation serves every mapping of its code, so code goes by its physical address. */
static void gen_lab_instruction(DisasContextBase *block)
{
	uint32_t line =
		(tb_page_addr0(block->tb) + block->pc_next - block->pc_first) >> LAB_LINE_BITS;

	gen_lab_count(LAB_STEP);
	if (lab_details & LAB_CODE_CACHES &&
	    (block->pc_next == block->pc_first || line != lab_line))
		gen_helper_lab_fetch(cpu_env, tcg_constant_i32(line << 1 | lab_user));
	lab_line = line;
}

/* Overflows are noticed between blocks, so an interrupt has some skid, as on hardware. */
static void gen_lab_block(DisasContextBase *block)
{
	TCGv_i64 steps = tcg_temp_new_i64(), deadline = tcg_temp_new_i64();
	TCGLabel *early = gen_new_label();

	lab_user = block->tb->flags & HF_CPL_MASK;
	tcg_gen_ld_i64(steps, cpu_env, lab_offset(LAB_STEP));
	tcg_gen_ld_i64(deadline, cpu_env, lab_offset(LAB_DEADLINE));
	tcg_gen_brcond_i64(TCG_COND_LTU, steps, deadline, early);
	gen_helper_lab_deadline(cpu_env);
	gen_set_label(early);
	tcg_temp_free_i64(steps);
	tcg_temp_free_i64(deadline);
}

static void gen_lab_predict(DisasContext *s, bool taken)
{
	if (lab_details & LAB_PREDICTOR)
		gen_helper_lab_predict(cpu_env,
				       tcg_constant_i32(s->pc << 2 | taken << 1 | lab_user));
}

static TCGv_i32 lab_access_flags(int mmu, int kind)
{
	return tcg_constant_i32(mmu << LAB_MMU_SHIFT | kind | lab_user);
}

/* The address is copied first, because a load may overwrite it. */
#define LAB_ACCESS(kind, address, mmu, access)                                                    \
	do {                                                                                      \
		TCGv lab_address = tcg_temp_new();                                                \
		tcg_gen_mov_tl(lab_address, address);                                             \
		access;                                                                           \
		if (lab_details & LAB_DATA_CACHES)                                                \
			gen_helper_lab_access(cpu_env, lab_address, lab_access_flags(mmu, kind)); \
		tcg_temp_free(lab_address);                                                       \
	} while (0)

#define tcg_gen_qemu_ld_i32(v, a, m, o) LAB_ACCESS(0, a, m, tcg_gen_qemu_ld_i32(v, a, m, o))
#define tcg_gen_qemu_ld_i64(v, a, m, o) LAB_ACCESS(0, a, m, tcg_gen_qemu_ld_i64(v, a, m, o))
#define tcg_gen_qemu_st_i32(v, a, m, o) \
	LAB_ACCESS(LAB_IS_STORE, a, m, tcg_gen_qemu_st_i32(v, a, m, o))
#define tcg_gen_qemu_st_i64(v, a, m, o) \
	LAB_ACCESS(LAB_IS_STORE, a, m, tcg_gen_qemu_st_i64(v, a, m, o))

/* Ours hand on to QEMU's whatever is not the PMU's business. */
#define gen_helper_cpuid gen_helper_lab_cpuid
#define gen_helper_rdmsr gen_helper_lab_rdmsr
#define gen_helper_wrmsr gen_helper_lab_wrmsr

static void gen_lea_modrm(CPUX86State *env, DisasContext *s, int modrm);

/* Returns false for the encodings that QEMU is to refuse. */
static bool gen_lab_clflush(CPUX86State *env, DisasContext *s, int modrm)
{
	if (s->prefix & (PREFIX_LOCK | PREFIX_REPZ | PREFIX_REPNZ))
		return false;
	gen_lea_modrm(env, s, modrm);
	gen_helper_lab_clflush(cpu_env, s->A0, lab_access_flags(s->mem_index, 0));
	return true;
}
