/* Counts SSE and AVX arithmetic. Part of QEMU's translate.c, after the decoder's emitters. */

static void gen_lab_flops(DisasContext *s, enum lab_total kind, bool scalar, bool single)
{
	unsigned int size = scalar ? 0 : 1 + s->vex_l, times = kind == LAB_FUSED_FLOPS ? 2 : 1;

	gen_lab_add(LAB_SCALAR_DOUBLE + 2 * size + single, times);
	gen_lab_add(kind, scalar ? times : times << (size + single));
}

/* Among the opcodes with VEX and 0x66, these have only the fused multiply-adds. */
static bool lab_is_fused(const DisasContext *s, uint8_t opcode)
{
	return s->prefix & PREFIX_VEX && s->prefix & PREFIX_DATA && opcode >= 0x90 &&
	       opcode < 0xc0 && opcode % 16 >= 6;
}

static void gen_lab_arithmetic(DisasContext *s, const X86DecodedInsn *decoded)
{
	static const struct {
		X86GenFunc emitter;
		enum lab_total kind;
	} kinds[] = {
		{ gen_VADD, LAB_ADD_FLOPS },	  { gen_VSUB, LAB_ADD_FLOPS },
		{ gen_VMIN, LAB_ADD_FLOPS },	  { gen_VMAX, LAB_ADD_FLOPS },
		{ gen_VMUL, LAB_MULTIPLY_FLOPS }, { gen_VDIV, LAB_DIVIDE_FLOPS },
		{ gen_VSQRT, LAB_DIVIDE_FLOPS },
	};
	bool scalar = s->prefix & (PREFIX_REPZ | PREFIX_REPNZ);
	bool single = scalar ? s->prefix & PREFIX_REPZ : !(s->prefix & PREFIX_DATA);

	if (lab_is_fused(s, decoded->b))
		gen_lab_flops(s, LAB_FUSED_FLOPS, (decoded->b & 9) == 9, !s->vex_w);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (decoded->e.gen == kinds[i].emitter)
			gen_lab_flops(s, kinds[i].kind, scalar, single);
}
