// SPDX-License-Identifier: MIT
/*
 * Lines and inlined frames from DWARF. libdw's own search for an address's scopes walks a whole
 * compilation unit each time, so a unit is walked once here, when an address first falls in it.
 */
#include "os/file.h"
#include "symbol/parts.h"

#define NO_SCOPE UINT32_MAX

/* Real programs nest far less, and a damaged file must not overflow our stack. */
#define SCOPE_DEPTH_MAX 256

/* A function, or one place where a function was inlined. */
struct scope {
	Dwarf_Die die;
	uint32_t outer; /* the scope that it was inlined into, or NO_SCOPE */
	const char *name;
};

struct full_path {
	const char *given, *full;
};

struct unit {
	Dwarf_Die die;
	Dwarf_Die body; /* differs where the unit is in a .dwo file */
	bool walked;
	struct scope *scopes;
	size_t scope_count;
	struct ranges ranges;
	struct full_path *paths;
	size_t path_count;
};

/* libdw reads and unpacks every section that it knows. Our copy of the headers hides some. */
static void hide_unused_sections(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *name;

	while ((section = hwt_next_section(elf, section, &header, &name))) {
		if (hwt_word_in(name, ".debug_loc .debug_loclists .debug_macro .debug_macinfo "
				      ".debug_pubnames .debug_aranges")) {
			header.sh_type = SHT_NOBITS;
			hwt_dw.gelf_update_shdr(section, &header);
		}
	}
}

Dwarf *hwt_module_dwarf(struct hwt_module *module)
{
	const struct elf_file *file = module->debug.elf ? &module->debug : &module->file;

	if (module_needs(module, READ_DWARF) && hwt_file_is_unchanged(file)) {
		hide_unused_sections(file->elf);
		module->dwarf = hwt_dw.dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	}
	return module->dwarf;
}

/* A linker leaves what it has discarded at address 0 or 1. Returns how many ranges it added. */
static int add_ranges(struct ranges *ranges, Dwarf_Die *die, size_t item)
{
	size_t before = ranges->count;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = hwt_dw.dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (start > 1 && hwt_ranges_add(ranges, start, end, item))
			return -ENOMEM;
	return (int)(ranges->count - before);
}

static int list_units(struct hwt_module *module)
{
	Dwarf *dwarf = hwt_module_dwarf(module);
	struct unit unit = { 0 };
	Dwarf_CU *next = NULL;
	uint8_t type;
	int added = 0;

	while (dwarf && added >= 0 &&
	       !hwt_dw.dwarf_get_units(dwarf, next, &next, NULL, &type, &unit.die, &unit.body)) {
		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		if (type != DW_UT_skeleton || !unit.body.addr)
			unit.body = unit.die;
		added = hwt_append(module->units, module->unit_count, unit) ?:
				add_ranges(&module->unit_ranges, &unit.die, module->unit_count - 1);
	}
	hwt_ranges_sort(&module->unit_ranges);
	return HWT_MIN(added, 0);
}

static bool may_hold_code(int tag)
{
	return tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_module ||
	       tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
	       tag == DW_TAG_union_type || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth has a limit */
static int walk(struct unit *unit, Dwarf_Die *parent, uint32_t outer, int depth)
{
	Dwarf_Die die;
	int err = 0;

	if (depth > SCOPE_DEPTH_MAX || hwt_dw.dwarf_child(parent, &die))
		return 0;
	do {
		int tag = hwt_dw.dwarf_tag(&die), added;
		uint32_t own = (uint32_t)unit->scope_count;
		struct scope scope = { die, tag == DW_TAG_subprogram ? NO_SCOPE : outer };

		if (may_hold_code(tag)) {
			err = walk(unit, &die, outer, depth + 1);
		} else if (tag == DW_TAG_subprogram ||
			   (tag == DW_TAG_inlined_subroutine && outer != NO_SCOPE)) {
			err = hwt_append(unit->scopes, unit->scope_count, scope);
			added = err ?: add_ranges(&unit->ranges, &die, own);
			err = added < 0 ? added :
					  walk(unit, &die, added ? own : NO_SCOPE, depth + 1);
		}
	} while (!err && hwt_dw.dwarf_siblingof(&die, &die) == 0);
	return err;
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return hwt_dw.dwarf_formstring(hwt_dw.dwarf_attr_integrate(die, name, &attribute));
}

/* dwarf_decl_file() would abort for a unit in a .dwo file, and has no answer for the file 0. */
static const char *file_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Half version;
	Dwarf_Die unit;
	size_t count;

	if (hwt_dw.dwarf_formudata(hwt_dw.dwarf_attr_integrate(die, name, &attribute), &index) ||
	    !hwt_dw.dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (!index && version < 5) || hwt_dw.dwarf_getsrcfiles(&unit, &files, &count))
		return NULL;
	return hwt_dw.dwarf_filesrc(files, index, NULL, NULL);
}

/* Units reach one header by different ways, such as "build/../a.h", and it should be one file. */
static char *make_full(struct unit *unit, const char *given)
{
	const char *folder = text_of(&unit->die, DW_AT_comp_dir);
	bool join = *given != '/' && folder && *folder == '/';
	char *full = hwt_format("%s%s%s", join ? folder : "", join ? "/" : "", given), *real;

	if (!full || *full != '/' || !strstr(full, "./") || hwt_real_path(&real, full))
		return full;
	free(full);
	return real;
}

/* Without memory, the path stays as it was given. */
static const char *full_path(struct hwt_module *module, struct unit *unit, const char *given)
{
	struct full_path path = { given };

	if (!given)
		return NULL;
	hwt_for_each_struct(known, unit->paths, unit->path_count)
		if (known->given == given)
			return known->full;
	path.full = hwt_module_keep(module, make_full(unit, given));
	return path.full && !hwt_append(unit->paths, unit->path_count, path) ? path.full : given;
}

static const char *name_of(struct hwt_module *module, struct scope *scope)
{
	const char *text;

	if (scope->name)
		return scope->name;
	text = text_of(&scope->die, DW_AT_linkage_name) ?:
		       text_of(&scope->die, DW_AT_MIPS_linkage_name);
	if (text && (strncmp(text, "_Z", 2) == 0 || strncmp(text, "_R", 2) == 0))
		scope->name = hwt_module_keep(module, hwt_demangle(text));
	else
		scope->name = text_of(&scope->die, DW_AT_name) ?: text;
	return scope->name;
}

/* The line of the call that an inlined scope stands for. */
static void place_call(struct hwt_module *module, struct unit *unit, struct scope *inlined,
		       struct hwt_frame *caller)
{
	Dwarf_Attribute attribute;
	Dwarf_Word line;

	caller->file = full_path(module, unit, file_of(&inlined->die, DW_AT_call_file));
	if (!hwt_dw.dwarf_formudata(hwt_dw.dwarf_attr(&inlined->die, DW_AT_call_line, &attribute),
				    &line))
		caller->line = (unsigned int)line;
}

static void place_instruction(struct hwt_module *module, struct unit *unit, uint64_t address,
			      struct hwt_frame *frame)
{
	Dwarf_Line *line = hwt_dw.dwarf_getsrc_die(&unit->die, address);
	int number;

	if (!line || hwt_dw.dwarf_lineno(line, &number))
		return;
	frame->file = full_path(module, unit, hwt_dw.dwarf_linesrc(line, NULL, NULL));
	frame->line = (unsigned int)HWT_MAX(number, 0);
}

/* Returns the number of frames. If there are too many, those next to the function are left out. */
static int name_scopes(struct hwt_module *module, struct unit *unit, uint32_t innermost,
		       struct hwt_frame frames[HWT_INLINED_MAX])
{
	struct scope *chain[HWT_INLINED_MAX + 1];
	int count = 0;

	for (uint32_t at = innermost; at != NO_SCOPE; at = unit->scopes[at].outer) {
		count = HWT_MIN(count, HWT_INLINED_MAX - 1);
		chain[count++] = &unit->scopes[at];
	}
	for (int i = 0; i < count; i++) {
		struct scope *scope = chain[count - 1 - i];
		struct hwt_frame *frame = &frames[i];

		if (i > 0) {
			*frame = (struct hwt_frame){ .module = frames->module, .inlined = true };
			place_call(module, unit, scope, frame - 1);
		}
		frame->function = frame->function ?: name_of(module, scope);
		frame->declared_in = full_path(module, unit, file_of(&scope->die, DW_AT_decl_file));
	}
	return count;
}

int hwt_name_lines(struct hwt_module *module, uint64_t address,
		   struct hwt_frame frames[HWT_INLINED_MAX])
{
	const struct range *range;
	struct unit *unit;
	int count = 1, err = 0;

	if (module_needs(module, READ_UNITS) && list_units(module))
		return hwt_no_memory();
	range = hwt_ranges_find(&module->unit_ranges, address);
	if (!range)
		return 1;
	unit = &module->units[range->item];
	if (!unit->walked) {
		unit->walked = true;
		err = walk(unit, &unit->body, NO_SCOPE, 0);
		hwt_ranges_sort(&unit->ranges);
	}
	if (err)
		return hwt_no_memory();
	range = hwt_ranges_find(&unit->ranges, address);
	if (range)
		count = name_scopes(module, unit, range->item, frames);
	place_instruction(module, unit, address, &frames[HWT_MAX(count, 1) - 1]);
	return count;
}

void hwt_free_lines(struct hwt_module *module)
{
	hwt_for_each_struct(unit, module->units, module->unit_count) {
		free(unit->scopes);
		free(unit->ranges.items);
		free(unit->paths);
	}
	free(module->units);
	free(module->unit_ranges.items);
	if (module->dwarf)
		hwt_dw.dwarf_end(module->dwarf);
}
