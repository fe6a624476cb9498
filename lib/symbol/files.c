// SPDX-License-Identifier: MIT
/*
 * Finding a module's file and its separate debug file, and proving that they are those which ran.
 * Files are read and not mapped, because a mapped one that is cut short would raise SIGBUS.
 */
#include <limits.h>

#include "symbol/parts.h"

#define DEBUG_FOLDER "/usr/lib/debug"

/* A build ID that a linker was told to use can have any length. */
#define BUILD_ID_DIGITS_MAX 128

/* A file system's number may be in the high bits of what stat() gives, and not in a mapping's. */
#define SAME_INODE(a, b) ((uint32_t)(a) == (uint32_t)(b))

static void close_file(struct elf_file *file)
{
	if (file->elf)
		hwt_dw.elf_end(file->elf);
	hwt_close_fd(file->fd);
	*file = (struct elf_file){ .fd = -1 };
}

/* It takes the descriptor, and keeps it even if the file is not ELF. */
static bool open_file(struct elf_file *file, int fd)
{
	GElf_Ehdr header;

	*file = (struct elf_file){ .fd = fd };
	if (fd < 0 || hwt_describe_code(fd, &file->as_opened))
		return false;
	file->elf = hwt_dw.elf_begin(fd, ELF_C_READ, NULL);
	return file->elf && hwt_dw.gelf_getehdr(file->elf, &header);
}

bool hwt_file_is_unchanged(const struct elf_file *file)
{
	struct hwt_code_file now;

	return file->fd < 0 ||
	       (hwt_describe_code(file->fd, &now) == 0 && now.size == file->as_opened.size &&
		now.modified_ns == file->as_opened.modified_ns);
}

static bool has_build_id(Elf *elf, const void *wanted, size_t size)
{
	const void *id;

	return hwt_dw.dwelf_elf_gnu_build_id(elf, &id) == (ssize_t)size &&
	       memcmp(id, wanted, size) == 0;
}

/* A time in the future comes from a file server's clock, and proves nothing. */
static bool is_as_mapped(const struct hwt_code_file *file, const struct hwt_mapping *mapping)
{
	if (mapping->inode && !SAME_INODE(file->inode, mapping->inode))
		return false;
	if (mapping->modified_ns)
		return file->modified_ns == mapping->modified_ns;
	return !mapping->mapped_ns || file->changed_ns <= mapping->mapped_ns ||
	       file->changed_ns > hwt_wall_ns();
}

/* Returns why the descriptor is of no use, or NULL. */
static const char *try_file(struct hwt_module *module, int fd)
{
	const struct hwt_mapping *mapping = &module->mapping;
	bool is_elf = open_file(&module->file, fd);

	if (fd < 0)
		return fd == -ENOENT || fd == -ENOTDIR ? "binary-deleted" : "binary-unreadable";
	if (!mapping->build_id_size && !is_as_mapped(&module->file.as_opened, mapping))
		return "binary-replaced";
	if (!is_elf)
		return "binary-damaged";
	if (mapping->build_id_size &&
	    !has_build_id(module->file.elf, mapping->build_id, mapping->build_id_size))
		return "binary-replaced";
	return NULL;
}

/* What stands at the path tells the user best what has happened. */
static const char *find_file(struct hwt_module *module)
{
	const char *first = NULL;
	int fd;

	for (unsigned int way = 0; (fd = hwt_open_mapped(&module->mapping, way)) != -ERANGE;
	     way++) {
		const char *problem = try_file(module, fd);

		if (!problem)
			return NULL;
		first = first ?: problem;
		close_file(&module->file);
	}
	return first;
}

static const char *copy_vdso(struct hwt_module *module)
{
	const Elf64_Ehdr *image = hwt_own_vdso();
	size_t size = image ? image->e_shoff + (size_t)image->e_shnum * image->e_shentsize : 0;
	char *copy = size ? hwt_module_keep(module, malloc(size)) : NULL;

	if (copy)
		module->file.elf = hwt_dw.elf_memory(memcpy(copy, image, size), size);
	return module->file.elf ? NULL : "binary-unreadable";
}

static const char *read_segments(struct hwt_module *module)
{
	const GElf_Ehdr *header = hwt_dw.gelf_getehdr(module->file.elf, &module->header);
	GElf_Phdr segment;

	if (!header)
		return "binary-damaged";
	for (int i = 0; i < header->e_phnum && hwt_dw.gelf_getphdr(module->file.elf, i, &segment);
	     i++)
		if (hwt_append(module->segments, module->segment_count, segment))
			return "binary-unreadable";
	module->damaged = module->file.fd >= 0 && header->e_shoff &&
			  (header->e_shoff + (uint64_t)header->e_shnum * header->e_shentsize >
				   module->file.as_opened.size ||
			   !hwt_find_section(module->file.elf, ".text"));
	return NULL;
}

/* The CRC-32 of zlib, which a debug link holds. */
static uint32_t checksum(int fd)
{
	uint32_t table[256], sum = UINT32_MAX;
	unsigned char data[16384];
	ssize_t size;

	for (uint32_t i = 0; i < HWT_ARRAY_SIZE(table); i++) {
		table[i] = i;
		for (int bit = 0; bit < 8; bit++)
			table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
	}
	for (uint64_t at = 0; (size = hwt_read_code(fd, data, sizeof(data), at)) > 0;
	     at += (uint64_t)size)
		for (ssize_t i = 0; i < size; i++)
			sum = sum >> 8 ^ table[(sum ^ data[i]) & 0xff];
	return ~sum;
}

struct debug_search {
	struct hwt_module *module;
	int pid; /* in whose root folder to look, or 0 */
	const void *id;
	ssize_t id_size;
	const char *link;
	GElf_Word sum;
};

static HWT_PRINTF(2, 3) bool try_debug_file(const struct debug_search *search, const char *format,
					    ...)
{
	struct elf_file *debug = &search->module->debug;
	char *path hwt_auto_free = NULL;
	va_list args;

	va_start(args, format);
	path = hwt_vformat(format, args);
	va_end(args);
	if (path && open_file(debug, hwt_open_code(search->pid, path)) &&
	    debug->as_opened.inode != search->module->file.as_opened.inode &&
	    (search->id_size > 0 ? has_build_id(debug->elf, search->id, (size_t)search->id_size) :
				   checksum(debug->fd) == search->sum))
		return true;
	close_file(debug);
	return false;
}

/* The cache of debuginfod's clients holds what the user has fetched. We fetch nothing. */
static bool find_by_build_id(const struct debug_search *search)
{
	const char *cache = secure_getenv("DEBUGINFOD_CACHE_PATH");
	const char *caches = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
	char id[BUILD_ID_DIGITS_MAX + 1];

	if (search->id_size < 2 || search->id_size > BUILD_ID_DIGITS_MAX / 2)
		return false;
	for (ssize_t i = 0; i < search->id_size; i++)
		snprintf(id + 2 * i, 3, "%02x", ((const unsigned char *)search->id)[i]);
	if (try_debug_file(search, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2))
		return true;
	if (cache)
		return try_debug_file(search, "%s/%s/debuginfo", cache, id);
	return (caches || home) && try_debug_file(search, "%s%s/debuginfod_client/%s/debuginfo",
						  caches ?: home, caches ? "" : "/.cache", id);
}

static bool find_by_link(const struct debug_search *search)
{
	const char *path = search->module->mapping.path, *link = search->link;
	int folder = (int)(hwt_base_name(path) - path);

	return link && !strchr(link, '/') &&
	       (try_debug_file(search, "%.*s%s", folder, path, link) ||
		try_debug_file(search, "%.*s.debug/%s", folder, path, link) ||
		try_debug_file(search, DEBUG_FOLDER "%.*s%s", folder, path, link));
}

static void find_debug_file(struct hwt_module *module, int pid)
{
	struct debug_search search = { module };
	Elf *elf = module->file.elf;

	if (hwt_find_section(elf, ".debug_info"))
		return;
	search.id_size = hwt_dw.dwelf_elf_gnu_build_id(elf, &search.id);
	search.link = hwt_dw.dwelf_elf_gnu_debuglink(elf, &search.sum);
	if (find_by_build_id(&search) || find_by_link(&search) || !pid)
		return;
	search.pid = pid;
	if (!find_by_build_id(&search))
		find_by_link(&search);
}

bool hwt_module_open(struct hwt_module *module, int pid)
{
	module->read |= READ_FILE;
	module->mapping.pid = pid;
	if (!hwt_load_libdw())
		module->problem = "no-libdw";
	else
		module->problem =
			module->kind == MODULE_VDSO ? copy_vdso(module) : find_file(module);
	module->problem = module->problem ?: read_segments(module);
	if (!module->problem)
		find_debug_file(module, pid);
	return !module->problem;
}

bool hwt_module_is_readable(struct hwt_module *module)
{
	if (!(module->read & READ_FILE))
		return hwt_module_open(module, module->mapping.pid);
	if (!module->problem && !hwt_file_is_unchanged(&module->file))
		module->problem = "binary-replaced";
	return !module->problem;
}

void hwt_module_close(struct hwt_module *module)
{
	close_file(&module->file);
	close_file(&module->debug);
	close_file(&module->mini);
	free(module->segments);
}

bool hwt_address_at(const struct hwt_module *module, uint64_t offset, uint64_t *address)
{
	hwt_for_each_struct(segment, module->segments, module->segment_count) {
		if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

const void *hwt_bytes_at(const struct hwt_module *module, uint64_t address, uint64_t size)
{
	hwt_for_each_struct(segment, module->segments, module->segment_count) {
		uint64_t within = address - segment->p_vaddr;
		Elf_Data *data;

		if (segment->p_type != PT_LOAD || within >= segment->p_filesz ||
		    size > segment->p_filesz - within)
			continue;
		data = hwt_dw.elf_getdata_rawchunk(
			module->file.elf, (int64_t)(segment->p_offset + within), size, ELF_T_BYTE);
		return data ? data->d_buf : NULL;
	}
	return NULL;
}

Elf_Scn *hwt_next_section(Elf *elf, Elf_Scn *section, GElf_Shdr *header, const char **name)
{
	size_t names;

	if (!elf || hwt_dw.elf_getshdrstrndx(elf, &names))
		return NULL;
	section = hwt_dw.elf_nextscn(elf, section);
	if (!section || !hwt_dw.gelf_getshdr(section, header))
		return NULL;
	*name = hwt_dw.elf_strptr(elf, names, header->sh_name) ?: "";
	return section;
}

Elf_Scn *hwt_find_section(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *own;

	while ((section = hwt_next_section(elf, section, &header, &own)))
		if (header.sh_type != SHT_NOBITS && strcmp(own, name) == 0)
			break;
	return section;
}
