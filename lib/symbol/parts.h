/* SPDX-License-Identifier: MIT */
/* The inside of a module. An address is one that the module's own file uses. */
#ifndef HWT_SYMBOL_PARTS_H
#define HWT_SYMBOL_PARTS_H

#include <string.h>

#include "symbol/libdw.h"
#include "symbol/symbol.h"

/* ranges.c: ranges of addresses, which may overlap, each with the index of what it stands for. */
struct range {
	uint64_t start, end;
	uint32_t item;
	uint32_t back; /* how far before it the nearest range stands that may overlap it; or 0 */
};

struct ranges {
	struct range *items;
	size_t count;
};

int hwt_ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, size_t item);

/* Call it after the last range is added, and before the first is looked up. */
void hwt_ranges_sort(struct ranges *ranges);

/* The innermost range around an address, or NULL. Of equal ones, it has the highest item. */
const struct range *hwt_ranges_find(const struct ranges *ranges, uint64_t address);

/* The next range around the same address, or NULL. */
const struct range *hwt_ranges_next(const struct range *range, uint64_t address);

/* The last range that starts at or before the address, even if it ends before it; or NULL. */
const struct range *hwt_ranges_last_start(const struct ranges *ranges, uint64_t address);

enum module_kind {
	MODULE_FILE,
	MODULE_VDSO,
	MODULE_KERNEL,
	MODULE_GENERATED,
	MODULE_UNKNOWN,
};

struct symbol {
	const char *text;
	const char *name;  /* demangled, once it has been needed */
	const char *owner; /* a module of the kernel, or NULL */
	bool local;
};

struct elf_file {
	Elf *elf; /* or NULL */
	int fd;	  /* -1 for one in memory */
	struct hwt_code_file as_opened;
};

/* What has been read of a module, or tried. */
enum {
	READ_SYMBOLS = 1 << 0,
	READ_UNNAMED = 1 << 1,
	READ_DWARF = 1 << 2,
	READ_UNITS = 1 << 3,
	READ_CFI = 1 << 4,
	READ_FILE = 1 << 5,
};

struct hwt_module {
	enum module_kind kind;
	struct hwt_mapping mapping; /* the first, or the last through which it was looked for */
	const char *problem;	    /* the cause for which it has no names at all, or NULL */
	bool damaged;		    /* a part of its file is missing */
	unsigned int read;
	struct elf_file file, debug, mini;
	GElf_Ehdr header;
	GElf_Phdr *segments;
	size_t segment_count;
	struct symbol *symbols;
	size_t symbol_count;
	struct ranges named;   /* the symbols */
	struct ranges labels;  /* the symbols that have no size, each up to its section's end */
	struct ranges unnamed; /* all functions, by the table for unwinding */
	Dwarf *dwarf;
	struct unit *units;
	size_t unit_count;
	struct ranges unit_ranges;
	Dwarf_CFI *cfi;
	struct cached_frame *frames;
	void **owned;
	size_t owned_count;
};

/* Whether this part is yet to be read. From now on it is not. */
static inline bool module_needs(struct hwt_module *module, unsigned int part)
{
	bool needed = !(module->read & part);

	module->read |= part;
	return needed;
}

/* modules.c: makes the module own new memory. Returns it, or NULL if it is NULL or was freed. */
void *hwt_module_keep(struct hwt_module *module, void *memory);

/* files.c. The first tries once more to find the file, and returns whether it is open. */
bool hwt_module_open(struct hwt_module *module, int pid);
void hwt_module_close(struct hwt_module *module);

/* Whether the file is open, after a last try, and still as it was. */
bool hwt_module_is_readable(struct hwt_module *module);
bool hwt_file_is_unchanged(const struct elf_file *file);

/* These fail for a place that is not in the loaded part of the file. */
bool hwt_address_at(const struct hwt_module *module, uint64_t offset, uint64_t *address);
const void *hwt_bytes_at(const struct hwt_module *module, uint64_t address, uint64_t size);

/* Gives the section after `section`, or the first, with its header and name; NULL after the last.
 */
Elf_Scn *hwt_next_section(Elf *elf, Elf_Scn *section, GElf_Shdr *header, const char **name);
Elf_Scn *hwt_find_section(Elf *elf, const char *name);

/* functions.c */
int hwt_add_symbol(struct hwt_module *module, uint64_t start, uint64_t size, struct symbol symbol);
int hwt_name_symbol(struct hwt_module *module, struct symbol *symbol, struct hwt_frame *frame);
struct symbol *hwt_find_symbol(const struct hwt_module *module, uint64_t address);

/* Fills the frame's function, or else its address if that is known. */
int hwt_name_function(struct hwt_module *module, uint64_t address, struct hwt_frame *frame);

/* plt.c: adds a symbol for each stub through which the module calls a library. */
int hwt_read_plt(struct hwt_module *module);

/* lines.c. The first may return NULL. The second completes frames[0], and adds inlined ones. */
Dwarf *hwt_module_dwarf(struct hwt_module *module);
int hwt_name_lines(struct hwt_module *module, uint64_t address,
		   struct hwt_frame frames[HWT_INLINED_MAX]);
void hwt_free_lines(struct hwt_module *module);

/* lists.c: the code that a text file names. */
int hwt_name_in_kernel(struct hwt_module *module, uint64_t address, struct hwt_frame *frame);
int hwt_name_generated(struct hwt_module *module, uint64_t address, struct hwt_frame *frame);

/* unwind.c */
void hwt_free_cfi(struct hwt_module *module);

/* rust.c. The first takes a symbol "_R...", and gives a new string, or NULL if it is not one. */
char *hwt_demangle_rust(const char *symbol);

/* Mends an older Rust symbol that has been demangled as C++, and leaves any other alone. */
void hwt_mend_rust_name(char *name);

#endif
