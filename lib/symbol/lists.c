// SPDX-License-Identifier: MIT
/* Code that a text file names: the kernel's in kallsyms, and generated code in a perf map. */
#include "host/host.h"
#include "os/file.h"
#include "symbol/parts.h"

#define LIST_MAX ((size_t)1 << 30)
#define LIST_FIRST_ROOM ((size_t)1 << 20)

/* The kernel gives no sizes, but it lists every function, so each ends where the next begins. */
#define KERNEL_FUNCTION_MAX (256 << 10)

/* Gives the whole lines of a file as a string that the module owns, or NULL. */
static char *read_list(struct hwt_module *module, int fd)
{
	size_t room = 0, size = 0;
	char *text = NULL, *end;
	ssize_t more = 1;

	while (more > 0 && size < LIST_MAX) {
		if (size == room) {
			room = room ? 2 * room : LIST_FIRST_ROOM;
			end = realloc(text, room);
			if (!end)
				break;
			text = end;
		}
		more = hwt_read_code(fd, text + size, room - size, size);
		size += (size_t)HWT_MAX(more, 0);
	}
	end = size ? memrchr(text, '\n', size) : NULL;
	if (!end) {
		free(text);
		return NULL;
	}
	*end = '\0';
	return hwt_module_keep(module, text);
}

/* A line is "ADDRESS TYPE NAME", perhaps with a tab and "[MODULE]". A hidden address is 0. */
static int add_kernel_symbol(struct hwt_module *module, char *line)
{
	char *at = strchr(line, ' '), *tab;
	struct symbol symbol = { 0 };
	uint64_t start;

	if (!at || !at[1] || !strchr("tTwW", at[1]) || at[2] != ' ')
		return 0;
	start = strtoull(line, NULL, 16);
	symbol.text = at + 3;
	symbol.local = at[1] == 't';
	tab = strchr(at, '\t');
	if (tab) {
		*tab = '\0';
		symbol.owner = tab + 1;
	}
	return start ? hwt_add_symbol(module, start, KERNEL_FUNCTION_MAX, symbol) : 0;
}

static int read_kernel(struct hwt_module *module)
{
	int fd = hwt_open_kernel_symbols(), err = 0;

	hwt_for_each_line(line, read_list(module, fd))
		err = err ?: add_kernel_symbol(module, line);
	hwt_close_fd(fd);
	hwt_ranges_sort(&module->named);
	if (!module->named.count)
		module->problem = "kernel-symbols-hidden";
	return err;
}

/* Nothing marks the end of the last function of a kernel module, so only its page is certain. */
static bool is_within(const struct hwt_module *module, const struct symbol *symbol,
		      uint64_t address)
{
	const struct range *range = hwt_ranges_find(&module->named, address), *next = range + 1;

	if (hwt_word_in(symbol->text, "_etext _einittext"))
		return false;
	if (next < module->named.items + module->named.count &&
	    hwt_same(module->symbols[next->item].owner, symbol->owner))
		return true;
	return address / hwt_page_size() == range->start / hwt_page_size();
}

int hwt_name_in_kernel(struct hwt_module *module, uint64_t address, struct hwt_frame *frame)
{
	struct symbol *symbol;

	if (module_needs(module, READ_SYMBOLS) && read_kernel(module))
		return hwt_no_memory();
	symbol = hwt_find_symbol(module, address);
	if (!symbol || !is_within(module, symbol, address)) {
		frame->unknown = module->problem ?: "generated-code";
		return 0;
	}
	frame->module = symbol->owner ?: frame->module;
	frame->unknown = "no-debug-info";
	return hwt_name_symbol(module, symbol, frame);
}

/* A line is "START SIZE NAME", with hexadecimal numbers. */
static int add_generated_symbol(struct hwt_module *module, char *line)
{
	char *size_at, *name;
	uint64_t start = strtoull(line, &size_at, 16), size = strtoull(size_at, &name, 16);

	if (size_at == line || name == size_at || (*name != ' ' && *name != '\t'))
		return 0;
	name = hwt_trim(name);
	return *name ? hwt_add_symbol(module, start, size, (struct symbol){ name, name }) : 0;
}

/* Some runtimes write the file only as they end. */
static int read_generated(struct hwt_module *module)
{
	int err = 0;

	hwt_module_hold(module, module->mapping.pid, 0, 0);
	hwt_for_each_line(line, read_list(module, module->file.fd))
		err = err ?: add_generated_symbol(module, line);
	hwt_ranges_sort(&module->named);
	return err;
}

/* The file has no times, so where an address was used again, the last code to be there counts. */
int hwt_name_generated(struct hwt_module *module, uint64_t address, struct hwt_frame *frame)
{
	const struct range *last = NULL;

	if (module_needs(module, READ_SYMBOLS) && read_generated(module))
		return hwt_no_memory();
	for (const struct range *range = hwt_ranges_find(&module->named, address); range;
	     range = hwt_ranges_next(range, address))
		if (!last || range->item > last->item)
			last = range;
	if (last)
		frame->function = module->symbols[last->item].name;
	else
		frame->unknown = "generated-code";
	return 0;
}
