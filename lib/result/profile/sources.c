// SPDX-License-Identifier: MIT
/*
 * The source lines that a profile keeps. They are read once, when profiling. No report opens a path
 * that a saved profile names, so a profile from a stranger cannot bring a local file into a page.
 */
#include <string.h>

#include "os/file.h"
#include "result/profile/parts.h"

#define SOURCE_FILE_MAX (32 << 20) /* SQLite's single file has 9 MB */
#define LINE_BYTES_MAX 400
#define FRAMES_KEPT 2000 /* the lines with the largest shares */
#define CONTEXT_LINES 4

#define SOURCE_ENDINGS                                                                            \
	".c .h .i .cc .cp .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .tcc .tpp .inl .inc .def .cu "   \
	".cuh "                                                                                   \
	".hip .cl .ispc .m .mm .s .asm .f .for .f77 .f90 .f95 .f03 .f08 .rs .go .zig .d .nim .v " \
	".ml .hs .swift .adb .ads .pas .pp .jl .pyx .pxd .y .l .odin .cr .vala"

int hwt_profile_add_source(struct hwt_profile *profile, const char *file, const char *cause,
			   struct hwt_profile_source **source)
{
	if (hwt_profile_keep(profile, &file) || hwt_profile_keep(profile, &cause) ||
	    hwt_append(profile->sources, profile->source_count,
		       (struct hwt_profile_source){ .file = file, .cause = cause }))
		return hwt_no_memory();
	*source = &profile->sources[profile->source_count - 1];
	return 0;
}

int hwt_source_add_line(struct hwt_profile_source *source, unsigned int number, const char *text,
			size_t length)
{
	struct hwt_source_line line = { number, strndup(text, HWT_MIN(length, LINE_BYTES_MAX)) };

	if (line.text && !hwt_append(source->lines, source->line_count, line))
		return 0;
	free(line.text);
	return hwt_no_memory();
}

const struct hwt_profile_source *hwt_profile_source(const struct hwt_profile *profile,
						    const char *file)
{
	hwt_for_each_struct(source, profile->sources, profile->source_count)
		if (source->file == file)
			return source;
	return NULL;
}

static int compare_numbers(const void *key, const void *item)
{
	unsigned int a = *(const unsigned int *)key;
	unsigned int b = ((const struct hwt_source_line *)item)->number;

	return (a > b) - (a < b);
}

const char *hwt_source_text(const struct hwt_profile_source *source, unsigned int number)
{
	const struct hwt_source_line *line = NULL;

	if (source && source->line_count)
		line = bsearch(&number, source->lines, source->line_count, sizeof(*line),
			       compare_numbers);
	return line ? line->text : NULL;
}

static bool is_named_like_source(const char *path)
{
	const char *ending = strrchr(hwt_base_name(path), '.');

	/* The headers of C++'s library have no ending. */
	return ending ? hwt_word_in(ending, SOURCE_ENDINGS) : strstr(path, "/include/c++/") != NULL;
}

/*
 * The path comes from a program's debug information, and the program may be another user's. So it
 * must lead to a source file that the program's owner, or anyone, could have read.
 */
static const char *read_source(const struct hwt_frame *frame, char **text)
{
	struct hwt_file_info file, module = { 0 };
	bool has_module = frame->module && !hwt_file_info(frame->module, &module);
	char *real hwt_auto_free = NULL;

	/* A distribution's relative paths mean its own build folder, not ours. */
	if (frame->file[0] != '/' && (!has_module || strncmp(frame->module, "/usr/", 5) == 0))
		return "no-source";
	if (hwt_real_path(&real, frame->file) || !is_named_like_source(real) ||
	    hwt_file_info(real, &file) || !file.regular ||
	    !(file.readable_by_all || (has_module && file.owner == module.owner)) ||
	    hwt_read_text(real, SOURCE_FILE_MAX, text))
		return "no-source";
	return has_module && file.modified_ns > module.modified_ns ? "source-changed" : NULL;
}

struct wanted {
	const struct hwt_frame *frame;
	double weight;
};

/* Keeps the lines around `wanted`, which are those of one file, in order. */
static int keep_file(struct hwt_profile *profile, const struct wanted *wanted, size_t count)
{
	char *text hwt_auto_free = NULL;
	const char *cause = read_source(wanted->frame, &text), *line = text;
	struct hwt_profile_source *source;
	int err = hwt_profile_add_source(profile, wanted->frame->file, cause, &source);
	size_t next = 0;

	for (uint64_t number = 1; !err && line && *line; number++) {
		size_t length = strcspn(line, "\n");

		while (next < count && number > (uint64_t)wanted[next].frame->line + CONTEXT_LINES)
			next++;
		if (next == count)
			break;
		if (number + CONTEXT_LINES >= wanted[next].frame->line)
			err = hwt_source_add_line(source, (unsigned int)number, line, length);
		line += length + (line[length] != '\0');
	}
	return err;
}

static int heavier_first(const void *left, const void *right)
{
	const struct wanted *a = left, *b = right;

	return (a->weight < b->weight) - (a->weight > b->weight);
}

static int by_file_and_line(const void *left, const void *right)
{
	const struct hwt_frame *a = ((const struct wanted *)left)->frame;
	const struct hwt_frame *b = ((const struct wanted *)right)->frame;

	return strcmp(a->file, b->file) ?: (a->line > b->line) - (a->line < b->line);
}

/* A frame's weight is its share of all events, with all that it calls. */
static int weigh_frames(const struct hwt_profile *profile, struct wanted *wanted)
{
	double *of_stack hwt_auto_free = calloc(profile->stack_count + 1, sizeof(*of_stack));

	if (!of_stack)
		return hwt_no_memory();
	hwt_for_each_struct(cost, profile->costs, profile->cost_count)
		if (cost->value)
			of_stack[cost->stack] += (double)cost->value /
						 (double)profile->events[cost->event].attributed;
	for (size_t i = profile->stack_count; i--;) {
		const struct hwt_stack *stack = &profile->stacks[i];

		if (stack->caller != HWT_NO_STACK)
			of_stack[stack->caller] += of_stack[i];
		wanted[stack->frame].frame = &profile->frames[stack->frame];
		if (profile->frames[stack->frame].line)
			wanted[stack->frame].weight += of_stack[i];
	}
	return 0;
}

int hwt_profile_read_sources(struct hwt_profile *profile)
{
	struct wanted *wanted hwt_auto_free = calloc(profile->frame_count + 1, sizeof(*wanted));
	int err = wanted ? weigh_frames(profile, wanted) : hwt_no_memory();
	size_t count = 0, end;

	if (err)
		return err;
	qsort(wanted, profile->frame_count, sizeof(*wanted), heavier_first);
	while (count < FRAMES_KEPT && wanted[count].weight > 0)
		count++;
	qsort(wanted, count, sizeof(*wanted), by_file_and_line);
	for (size_t start = 0; !err && start < count; start = end) {
		end = start + 1;
		while (end < count && wanted[end].frame->file == wanted[start].frame->file)
			end++;
		err = keep_file(profile, wanted + start, end - start);
	}
	return err;
}
