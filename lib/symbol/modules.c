// SPDX-License-Identifier: MIT
/* The table of modules, and the way from a location to its frames. */
#include "symbol/parts.h"

#define DELETED " (deleted)"

void *hwt_module_keep(struct hwt_module *module, void *memory)
{
	return hwt_append_owned(module->owned, module->owned_count, memory) ? NULL : memory;
}

static struct hwt_module *add_module(struct hwt_modules *modules, enum module_kind kind,
				     const struct hwt_mapping *mapping)
{
	struct hwt_module *module = hwt_append_new(modules->items, modules->count);

	if (!module)
		return NULL;
	module->kind = kind;
	module->mapping = *mapping;
	module->file.fd = module->debug.fd = module->mini.fd = -1;
	module->mapping.path = hwt_module_keep(module, strdup(mapping->path));
	if (module->mapping.path)
		return module;
	free(modules->items[--modules->count]);
	return NULL;
}

/* Without a build ID, only its time tells a file from what was written over it. */
static bool is_same_file(const struct hwt_mapping *known, const struct hwt_mapping *mapping)
{
	struct hwt_file_info file;

	if (known->inode != mapping->inode || known->modified_ns != mapping->modified_ns ||
	    known->build_id_size != mapping->build_id_size ||
	    memcmp(known->build_id, mapping->build_id, mapping->build_id_size) != 0 ||
	    strcmp(known->path, mapping->path) != 0)
		return false;
	return known->build_id_size || known->modified_ns || hwt_file_info(known->path, &file) ||
	       file.modified_ns <= known->mapped_ns || file.modified_ns > mapping->mapped_ns;
}

static struct hwt_module *find_or_add(struct hwt_modules *modules, enum module_kind kind,
				      const struct hwt_mapping *mapping)
{
	for (size_t i = modules->count; i-- > 0;) {
		struct hwt_module *module = modules->items[i];

		if (module->kind == kind &&
		    (kind == MODULE_FILE ? is_same_file(&module->mapping, mapping) :
					   module->mapping.pid == mapping->pid))
			return module;
	}
	return add_module(modules, kind, mapping);
}

static struct hwt_module *file_module(struct hwt_modules *modules, struct hwt_mapping mapping)
{
	size_t length = strlen(mapping.path);
	char *path hwt_auto_free = NULL;

	if (length > strlen(DELETED) &&
	    hwt_same(mapping.path + length - strlen(DELETED), DELETED)) {
		mapping.path = path =
			hwt_format("%.*s", (int)(length - strlen(DELETED)), mapping.path);
		if (!path)
			return NULL;
	}
	return find_or_add(modules, MODULE_FILE, &mapping);
}

struct hwt_module *hwt_module_of(struct hwt_modules *modules, const struct hwt_mapping *mapping)
{
	struct hwt_mapping own = { .path = "[vdso]" };

	if (hwt_maps_a_file(mapping))
		return file_module(modules, *mapping);
	/* A 32-bit process has another vDSO than ours. */
	if (hwt_same(mapping->path, own.path))
		return mapping->start >> 32 ? find_or_add(modules, MODULE_VDSO, &own) :
					      hwt_unknown_module(modules);
	own = (struct hwt_mapping){ mapping->pid, .path = "[generated code]",
				    .mapped_ns = mapping->mapped_ns };
	return find_or_add(modules, MODULE_GENERATED, &own);
}

struct hwt_module *hwt_kernel_module(struct hwt_modules *modules)
{
	return find_or_add(modules, MODULE_KERNEL, &(struct hwt_mapping){ .path = "[kernel]" });
}

struct hwt_module *hwt_unknown_module(struct hwt_modules *modules)
{
	return find_or_add(modules, MODULE_UNKNOWN, &(struct hwt_mapping){ .path = "[unknown]" });
}

void hwt_modules_clear(struct hwt_modules *modules)
{
	hwt_for_each(module, modules->items, modules->count) {
		hwt_free_cfi(module);
		hwt_free_lines(module);
		hwt_module_close(module);
		hwt_for_each(memory, module->owned, module->owned_count)
			free(memory);
		free(module->owned);
		free(module->symbols);
		free(module->named.items);
		free(module->labels.items);
		free(module->unnamed.items);
		free(module);
	}
	free(modules->items);
	*modules = (struct hwt_modules){ 0 };
}

static bool is_elf(const struct hwt_module *module)
{
	return module->kind == MODULE_FILE || module->kind == MODULE_VDSO;
}

struct hwt_location hwt_locate(struct hwt_module *module, uint64_t start, uint64_t offset,
			       uint64_t address)
{
	if (module->kind == MODULE_UNKNOWN)
		return (struct hwt_location){ module };
	return (struct hwt_location){ module, is_elf(module) ? address - start + offset : address };
}

void hwt_module_hold(struct hwt_module *module, int pid, uint64_t start, uint64_t end)
{
	if (module->kind == MODULE_GENERATED && module->file.fd < 0)
		module->file.fd = hwt_open_perf_map(pid, module->mapping.mapped_ns);
	if (module->kind != MODULE_FILE || module->file.elf)
		return;
	module->mapping.start = start;
	module->mapping.end = end;
	hwt_module_open(module, pid);
}

static int name_in_file(struct hwt_module *module, uint64_t offset,
			struct hwt_frame frames[HWT_INLINED_MAX])
{
	uint64_t address;
	int count;

	/* All that is needed later is read at the first name, so only then must the file be whole.
	 */
	if (module->problem ||
	    (!(module->read & READ_SYMBOLS) && !hwt_module_is_readable(module))) {
		frames->unknown = module->problem;
		return 1;
	}
	if (!hwt_address_at(module, offset, &address)) {
		frames->unknown = "binary-damaged";
		return 1;
	}
	count = hwt_name_function(module, address, frames) ?:
							     hwt_name_lines(module, address, frames);
	if (!frames->function)
		frames->unknown = module->damaged ? "binary-damaged" : "stripped";
	else if (!frames->file)
		frames->unknown = "no-debug-info";
	return count;
}

int hwt_name_location(struct hwt_location location, struct hwt_frame frames[HWT_INLINED_MAX])
{
	struct hwt_module *module = location.module;

	*frames = (struct hwt_frame){ .module = module->mapping.path };
	if (is_elf(module))
		return name_in_file(module, location.offset, frames);
	if (module->kind == MODULE_KERNEL)
		return hwt_name_in_kernel(module, location.offset, frames) ?: 1;
	if (module->kind == MODULE_GENERATED)
		return hwt_name_generated(module, location.offset, frames) ?: 1;
	frames->unknown = "no-mapping";
	return 1;
}
