// SPDX-License-Identifier: MIT
/* Functions from a file's symbol tables. An address past a symbol's size never gets its name. */
#include "os/file.h"
#include "symbol/parts.h"

/* The most that the compressed symbols in a .gnu_debugdata section may take, in bytes. */
#define MINI_MAX ((size_t)256 << 20)

/* liblzma's answer where the output does not fit. */
#define LZMA_BUF_ERROR 10

/* How linkers encode .eh_frame_hdr: a pointer, a count, and a table of 32-bit distances. */
static const unsigned char unwind_table_format[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4,
						     DW_EH_PE_udata4,
						     DW_EH_PE_datarel | DW_EH_PE_sdata4 };

struct unwind_table {
	unsigned char format[4];
	int32_t section;
	uint32_t count;
	struct {
		int32_t start, description;
	} entries[];
};

struct frame_description {
	uint32_t length, common;
	int32_t start;
	uint32_t size;
};

int hwt_add_symbol(struct hwt_module *module, uint64_t start, uint64_t size, struct symbol symbol)
{
	return hwt_append(module->symbols, module->symbol_count, symbol) ?:
		       hwt_ranges_add(&module->named, start, start + size,
				      module->symbol_count - 1);
}

/* Assembly often gives its functions no size. Arm's "$x" and "$d" only tell code from data. */
static int add_label(struct hwt_module *module, Elf *elf, const GElf_Sym *entry,
		     struct symbol symbol)
{
	GElf_Shdr home;

	if (*symbol.text == '$' || entry->st_shndx >= SHN_LORESERVE ||
	    !hwt_dw.gelf_getshdr(hwt_dw.elf_getscn(elf, entry->st_shndx), &home) ||
	    !(home.sh_flags & SHF_EXECINSTR) || entry->st_value < home.sh_addr)
		return 0;
	return hwt_append(module->symbols, module->symbol_count, symbol) ?:
		       hwt_ranges_add(&module->labels, entry->st_value, home.sh_addr + home.sh_size,
				      module->symbol_count - 1);
}

/* The dynamic table lacks most functions, so it does not show where one without a size ends. */
static int read_table(struct hwt_module *module, Elf *elf, Elf_Scn *section,
		      const GElf_Shdr *header)
{
	Elf_Data *data = hwt_dw.elf_getdata(section, NULL);
	GElf_Sym entry;
	int err = 0;

	for (int i = 0; data && !err && hwt_dw.gelf_getsym(data, i, &entry); i++) {
		int type = GELF_ST_TYPE(entry.st_info);
		struct symbol symbol = { .local = GELF_ST_BIND(entry.st_info) == STB_LOCAL };

		if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
		    entry.st_shndx == SHN_UNDEF)
			continue;
		symbol.text = hwt_dw.elf_strptr(elf, header->sh_link, entry.st_name);
		if (!symbol.text || !*symbol.text)
			continue;
		if (entry.st_size)
			err = hwt_add_symbol(module, entry.st_value, entry.st_size, symbol);
		else if (header->sh_type == SHT_SYMTAB)
			err = add_label(module, elf, &entry, symbol);
	}
	return err;
}

static int read_tables(struct hwt_module *module, Elf *elf, GElf_Word type)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *name;
	int err = 0;

	while (!err && (section = hwt_next_section(elf, section, &header, &name)))
		if (header.sh_type == type)
			err = read_table(module, elf, section, &header);
	return err;
}

/* Fedora's and Red Hat's programs hold their local symbols as an ELF file in xz's format. */
static Elf *open_mini_debug_info(struct hwt_module *module)
{
	Elf_Scn *section = hwt_find_section(module->file.elf, ".gnu_debugdata");
	const Elf_Data *data = section ? hwt_dw.elf_getdata(section, NULL) : NULL;
	int (*decode)(uint64_t * limit, uint32_t flags, const void *allocator, const void *in,
		      size_t *in_at, size_t in_size, void *out, size_t *out_at, size_t out_size);
	int answer = LZMA_BUF_ERROR;

	decode = data ? hwt_library_function("liblzma.so.5", "lzma_stream_buffer_decode") : NULL;
	for (size_t room = (size_t)4 << 20; decode && answer == LZMA_BUF_ERROR && room <= MINI_MAX;
	     room *= 8) {
		size_t in_at = 0, size = 0;
		uint64_t limit = MINI_MAX;
		char *image = malloc(room);

		answer = image ? decode(&limit, 0, NULL, data->d_buf, &in_at, data->d_size, image,
					&size, room) :
				 -1;
		if (answer)
			free(image);
		else if (hwt_module_keep(module, image))
			module->mini.elf = hwt_dw.elf_memory(image, size);
	}
	return module->mini.elf;
}

static int read_symbols(struct hwt_module *module)
{
	Elf *elf = module->file.elf;
	int err = read_tables(module, elf, SHT_SYMTAB);

	if (!err && !module->named.count && hwt_file_is_unchanged(&module->debug))
		err = read_tables(module, module->debug.elf, SHT_SYMTAB);
	if (!err && !module->named.count)
		err = read_tables(module, open_mini_debug_info(module), SHT_SYMTAB);
	err = err ?: read_tables(module, elf, SHT_DYNSYM);
	hwt_ranges_sort(&module->named);
	hwt_ranges_sort(&module->labels);
	err = err ?: hwt_read_plt(module);
	hwt_ranges_sort(&module->named);
	return err;
}

static const struct unwind_table *find_unwind_table(const struct hwt_module *module,
						    uint64_t *address)
{
	hwt_for_each_struct(segment, module->segments, module->segment_count) {
		const struct unwind_table *table;

		if (segment->p_type != PT_GNU_EH_FRAME || segment->p_filesz < sizeof(*table))
			continue;
		*address = segment->p_vaddr;
		table = hwt_bytes_at(module, *address, segment->p_filesz);
		if (table && (uintptr_t)table % sizeof(int32_t) == 0 &&
		    memcmp(table->format, unwind_table_format, sizeof(table->format)) == 0 &&
		    table->count <= (segment->p_filesz - sizeof(*table)) / sizeof(*table->entries))
			return table;
	}
	return NULL;
}

/* Even a stripped file says where each function starts and ends, for the sake of exceptions. */
static int read_unnamed(struct hwt_module *module)
{
	uint64_t base = 0;
	const struct unwind_table *table = find_unwind_table(module, &base);
	int64_t low = INT32_MAX, high = INT32_MIN;
	struct frame_description frame;
	const char *frames;
	int err = 0;

	if (!table || !table->count)
		return 0;
	hwt_for_each_struct(entry, table->entries, table->count) {
		low = HWT_MIN(low, entry->description);
		high = HWT_MAX(high, entry->description);
	}
	frames = hwt_bytes_at(module, base + (uint64_t)low, (uint64_t)(high - low) + sizeof(frame));
	for (size_t i = 0; frames && !err && i < table->count; i++) {
		int64_t start = table->entries[i].start, at = table->entries[i].description;

		memcpy(&frame, frames + (at - low), sizeof(frame));
		if (at + (int64_t)offsetof(struct frame_description, start) + frame.start == start)
			err = hwt_ranges_add(&module->unnamed, base + (uint64_t)start,
					     base + (uint64_t)start + frame.size, 0);
	}
	hwt_ranges_sort(&module->unnamed);
	return err;
}

/* Of the names of one function, programmers know "malloc" and not "__libc_malloc" or "cfree@V". */
static bool is_better_known(const struct symbol *a, const struct symbol *b)
{
	size_t a_marks = strspn(a->text, "_"), b_marks = strspn(b->text, "_");

	if (a->local != b->local)
		return b->local;
	if (a_marks != b_marks)
		return a_marks < b_marks;
	if (strlen(a->text) != strlen(b->text))
		return strlen(a->text) < strlen(b->text);
	return strcmp(a->text, b->text) < 0;
}

struct symbol *hwt_find_symbol(const struct hwt_module *module, uint64_t address)
{
	const struct range *first = hwt_ranges_find(&module->named, address);
	struct symbol *best = NULL;

	for (const struct range *range = first; range && range->start == first->start;
	     range = hwt_ranges_next(range, address))
		if (!best || is_better_known(&module->symbols[range->item], best))
			best = &module->symbols[range->item];
	return best;
}

int hwt_name_symbol(struct hwt_module *module, struct symbol *symbol, struct hwt_frame *frame)
{
	symbol->name = symbol->name ?: hwt_module_keep(module, hwt_demangle(symbol->text));
	frame->function = symbol->name;
	return symbol->name ? 0 : hwt_no_memory();
}

static bool starts_between(const struct ranges *ranges, uint64_t start, uint64_t address)
{
	const struct range *last = hwt_ranges_last_start(ranges, address);

	return last && last->start >= start;
}

/* A label reaches to the next function, whether that has a name or is only known to unwinding. */
static struct symbol *find_label(const struct hwt_module *module, uint64_t address)
{
	const struct range *label = hwt_ranges_find(&module->labels, address);

	if (!label || starts_between(&module->named, label->start, address) ||
	    starts_between(&module->unnamed, label->start + 1, address))
		return NULL;
	return &module->symbols[label->item];
}

int hwt_name_function(struct hwt_module *module, uint64_t address, struct hwt_frame *frame)
{
	const struct range *range;
	struct symbol *symbol;

	if (module_needs(module, READ_SYMBOLS) && read_symbols(module))
		return hwt_no_memory();
	symbol = hwt_find_symbol(module, address);
	if (symbol)
		return hwt_name_symbol(module, symbol, frame);
	if (module_needs(module, READ_UNNAMED) && hwt_file_is_unchanged(&module->file) &&
	    read_unnamed(module))
		return hwt_no_memory();
	symbol = find_label(module, address);
	if (symbol)
		return hwt_name_symbol(module, symbol, frame);
	range = hwt_ranges_find(&module->unnamed, address);
	frame->address = range ? range->start : 0;
	return 0;
}
