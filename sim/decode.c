// SPDX-License-Identifier: GPL-2.0-or-later
/* What kind an instruction is. Valgrind's translation of it does not tell a jump from a rep. */
#include "sim.h"

#if defined(VGA_arm64)

static const struct {
	uint32_t mask, bits;
	enum instruction_kind kind;
} encodings[] = {
	{ 0xfc000000, 0x14000000, JUMP },	   /* b */
	{ 0xfc000000, 0x94000000, CALL },	   /* bl */
	{ 0xff000000, 0x54000000, CONDITIONAL },   /* b.cond */
	{ 0x7c000000, 0x34000000, CONDITIONAL },   /* cbz, cbnz, tbz, tbnz */
	{ 0xfffffc1f, 0xd61f0000, INDIRECT_JUMP }, /* br */
	{ 0xfffffc1f, 0xd63f0000, INDIRECT_CALL }, /* blr */
	{ 0xfffffc1f, 0xd65f0000, RETURN },	   /* ret */
	{ 0xffffffff, 0xd503203f, SPIN },	   /* yield */
	{ 0xffff0000, 0x00000000, UNDEFINED },	   /* udf */
};

enum instruction_kind decode(const uint8_t *code, unsigned int length)
{
	uint32_t word = *(const uint32_t *)code;

	if (length > sizeof(word))
		return REQUEST;
	for (size_t i = 0; i < ARRAY_SIZE(encodings); i++)
		if ((word & encodings[i].mask) == encodings[i].bits)
			return encodings[i].kind;
	return PLAIN;
}

#else

#define IS_64_BIT (sizeof(void *) == 8)
#define REQUEST_LENGTH (IS_64_BIT ? 19 : 14)
#define REPNE 0xf2
#define REP 0xf3

static bool is_prefix(uint8_t byte)
{
	switch (byte) {
	case 0x26: /* segments */
	case 0x2e:
	case 0x36:
	case 0x3e:
	case 0x64 ... 0x67: /* segments and sizes */
	case 0xf0:	    /* lock */
	case REPNE:
	case REP:
		return true;
	case 0x40 ... 0x4f: /* REX */
		return IS_64_BIT;
	default:
		return false;
	}
}

/* The opcodes after 0x0f. */
static enum instruction_kind decode_escaped(const uint8_t *code)
{
	switch (code[0]) {
	case 0x80 ... 0x8f:
		return CONDITIONAL;
	case 0xa2:
		return CPUID;
	case 0x0b: /* ud2, ud1 and ud0 */
	case 0xb9:
	case 0xff:
		return UNDEFINED;
	case 0xa3: /* bt, bts, btr and btc */
	case 0xab:
	case 0xb3:
	case 0xbb:
		return code[1] >> 6 == 3 ? REGISTERS : PLAIN;
	default:
		return PLAIN;
	}
}

/* The opcode 0xff, by the middle field of the next byte. */
static const enum instruction_kind group_5[8] = {
	[2] = INDIRECT_CALL,
	[3] = INDIRECT_CALL,
	[4] = INDIRECT_JUMP,
	[5] = INDIRECT_JUMP,
};

/* The length is 0 for an instruction that Valgrind does not know. */
enum instruction_kind decode(const uint8_t *code, unsigned int length)
{
	const uint8_t *start = code;
	uint8_t repeat = 0;

	for (; is_prefix(*code) && code - start < 14; code++)
		if (*code == REP || *code == REPNE)
			repeat = *code;
	switch (*code) {
	case 0x0f:
		return decode_escaped(code + 1);
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3: /* loop and jrcxz */
		return CONDITIONAL;
	case 0x90:
		return repeat == REP ? SPIN : PLAIN;
	case 0xa4 ... 0xa7: /* movs and cmps */
	case 0xaa ... 0xaf: /* stos, lods and scas */
		return repeat ? REPEATED : PLAIN;
	case 0xc1: /* a rotation */
		return length == REQUEST_LENGTH ? REQUEST : PLAIN;
	case 0xc2 ... 0xc3:
	case 0xca ... 0xcb:
		return RETURN;
	case 0xe8:
		return !IS_64_BIT && code == start && length == 6 ? CALL_AND_POP : CALL;
	case 0xe9:
	case 0xeb:
		return JUMP;
	case 0xff:
		return group_5[code[1] >> 3 & 7];
	default:
		return PLAIN;
	}
}

#endif
