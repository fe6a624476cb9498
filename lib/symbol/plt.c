// SPDX-License-Identifier: MIT
/*
 * The stubs of the procedure linkage table (PLT) have no symbols, and each linker lays them out in
 * its own way. But each jumps through a slot, and that slot's relocation names the function.
 */
#include "symbol/parts.h"

#define X86_STUB_SIZE 16
#define ARM_STUB_SIZE 16

struct stub {
	uint64_t start, size;
	const char *function;
};

struct stubs {
	struct stub *items;
	size_t count;
	struct ranges slots;
};

static int add_stub(struct stubs *stubs, uint64_t start, uint64_t size, uint64_t slot)
{
	return hwt_append(stubs->items, stubs->count, (struct stub){ start, size }) ?:
		       hwt_ranges_add(&stubs->slots, slot, slot + 1, stubs->count - 1);
}

/* A stub is "jmp *slot(%rip)", perhaps after "endbr64" and with the prefix "bnd". */
static int decode_x86(struct stubs *stubs, const GElf_Shdr *header, const unsigned char *code)
{
	bool is_short = header->sh_entsize == 8;
	uint64_t size = is_short ? 8 : X86_STUB_SIZE;
	int err = 0;

	for (uint64_t start = 0; !err && start + size <= header->sh_size; start += size) {
		uint64_t at = start;
		int32_t distance;

		at += !is_short && memcmp(code + at, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;
		at += code[at] == 0xf2;
		if (memcmp(code + at, "\xff\x25", 2) != 0)
			continue;
		memcpy(&distance, code + at + 2, sizeof(distance));
		err = add_stub(stubs, header->sh_addr + start, size,
			       header->sh_addr + at + 6 + (uint64_t)(int64_t)distance);
	}
	return err;
}

/* A stub begins "adrp x16, page; ldr x17, [x16, offset]". */
static int decode_arm(struct stubs *stubs, const GElf_Shdr *header, const unsigned char *code)
{
	uint32_t words[2];
	int err = 0;

	for (uint64_t at = 0; !err && at + ARM_STUB_SIZE <= header->sh_size; at += 4) {
		uint64_t address = header->sh_addr + at;
		int64_t pages;

		memcpy(words, code + at, sizeof(words));
		if ((words[0] & 0x9f00001f) != 0x90000010 || (words[1] & 0xffc003ff) != 0xf9400211)
			continue;
		pages = (words[0] >> 5 & 0x7ffff) << 2 | (words[0] >> 29 & 3);
		pages -= pages >> 20 << 21;
		err = add_stub(stubs, address, ARM_STUB_SIZE,
			       (address & ~0xfffULL) + (uint64_t)(pages * 4096) +
				       (words[1] >> 10 & 0xfff) * 8ULL);
	}
	return err;
}

static int find_stubs(const struct hwt_module *module, struct stubs *stubs)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *name;
	int err = 0;

	while (!err && (section = hwt_next_section(module->file.elf, section, &header, &name))) {
		const unsigned char *code = NULL;

		if (hwt_word_in(name, ".plt .plt.sec .plt.got .iplt"))
			code = hwt_bytes_at(module, header.sh_addr, header.sh_size);
		if (code && module->header.e_machine == EM_X86_64)
			err = decode_x86(stubs, &header, code);
		else if (code && module->header.e_machine == EM_AARCH64)
			err = decode_arm(stubs, &header, code);
	}
	hwt_ranges_sort(&stubs->slots);
	return err;
}

/* A relocation without a symbol has the address of the function that chooses an implementation. */
static const char *target_of(const struct hwt_module *module, const GElf_Rela *relocation,
			     size_t table)
{
	Elf_Scn *section = hwt_dw.elf_getscn(module->file.elf, table);
	const struct symbol *chooser;
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!GELF_R_SYM(relocation->r_info)) {
		chooser = hwt_find_symbol(module, (uint64_t)relocation->r_addend);
		return chooser ? chooser->text : NULL;
	}
	if (!hwt_dw.gelf_getshdr(section, &header) ||
	    !hwt_dw.gelf_getsym(hwt_dw.elf_getdata(section, NULL),
				(int)GELF_R_SYM(relocation->r_info), &symbol))
		return NULL;
	return hwt_dw.elf_strptr(module->file.elf, header.sh_link, symbol.st_name);
}

static void name_stubs(const struct hwt_module *module, struct stubs *stubs)
{
	Elf_Scn *section = NULL;
	GElf_Rela relocation;
	GElf_Shdr header;
	const char *name;

	while ((section = hwt_next_section(module->file.elf, section, &header, &name))) {
		Elf_Data *data = header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC ?
					 hwt_dw.elf_getdata(section, NULL) :
					 NULL;

		for (int i = 0; data && hwt_dw.gelf_getrela(data, i, &relocation); i++) {
			const struct range *slot =
				hwt_ranges_find(&stubs->slots, relocation.r_offset);

			if (slot)
				stubs->items[slot->item].function =
					target_of(module, &relocation, header.sh_link);
		}
	}
}

int hwt_read_plt(struct hwt_module *module)
{
	struct stubs stubs = { 0 };
	int err = find_stubs(module, &stubs);

	if (!err && stubs.count)
		name_stubs(module, &stubs);
	hwt_for_each_struct(stub, stubs.items, stubs.count) {
		struct symbol symbol = { 0 };

		if (err || !stub->function)
			continue;
		symbol.text = hwt_module_keep(
			module,
			hwt_format("%.*s@plt", (int)strcspn(stub->function, "@"), stub->function));
		err = symbol.text ? hwt_add_symbol(module, stub->start, stub->size, symbol) :
				    -ENOMEM;
	}
	free(stubs.items);
	free(stubs.slots.items);
	return err;
}
