/* SPDX-License-Identifier: MIT */
/* libdw and its libelf are loaded when a name is first needed, and called through this table. */
#ifndef HWT_SYMBOL_LIBDW_H
#define HWT_SYMBOL_LIBDW_H

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <stdbool.h>

/* libdwfl is left out on purpose: it would ask debuginfod servers. */
#define LIBDW_FUNCTIONS(F)         \
	F(dwarf_attr)              \
	F(dwarf_attr_integrate)    \
	F(dwarf_begin_elf)         \
	F(dwarf_cfi_addrframe)     \
	F(dwarf_cfi_end)           \
	F(dwarf_child)             \
	F(dwarf_cu_die)            \
	F(dwarf_end)               \
	F(dwarf_filesrc)           \
	F(dwarf_formstring)        \
	F(dwarf_formudata)         \
	F(dwarf_frame_cfa)         \
	F(dwarf_frame_info)        \
	F(dwarf_frame_register)    \
	F(dwarf_get_units)         \
	F(dwarf_getcfi)            \
	F(dwarf_getcfi_elf)        \
	F(dwarf_getsrc_die)        \
	F(dwarf_getsrcfiles)       \
	F(dwarf_lineno)            \
	F(dwarf_linesrc)           \
	F(dwarf_ranges)            \
	F(dwarf_siblingof)         \
	F(dwarf_tag)               \
	F(dwelf_elf_gnu_build_id)  \
	F(dwelf_elf_gnu_debuglink) \
	F(elf_begin)               \
	F(elf_end)                 \
	F(elf_getdata)             \
	F(elf_getdata_rawchunk)    \
	F(elf_getscn)              \
	F(elf_getshdrstrndx)       \
	F(elf_memory)              \
	F(elf_nextscn)             \
	F(elf_strptr)              \
	F(elf_version)             \
	F(gelf_getehdr)            \
	F(gelf_getphdr)            \
	F(gelf_getrela)            \
	F(gelf_getshdr)            \
	F(gelf_getsym)             \
	F(gelf_update_shdr)

struct hwt_libdw {
#define F(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses): it is a member */
	LIBDW_FUNCTIONS(F)
#undef F
};

extern struct hwt_libdw hwt_dw;

/* Returns whether the table may be used. */
bool hwt_load_libdw(void);

#endif
