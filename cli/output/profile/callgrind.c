// SPDX-License-Identifier: MIT
/* Callgrind's format, which KCachegrind and callgrind_annotate read. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "output/profile.h"

#define UNKNOWN "???"

enum kind {
	OBJECT,
	SOURCE,
	FUNCTION,
	KINDS
};

struct writer {
	FILE *file;
	const struct hwt_result *result;
	const struct hwt_profile *profile;
	struct hwt_profile *names[KINDS]; /* only their texts, which number the names */
	uint64_t *own, *inclusive;	  /* each stack's values of all events */
	int err;
};

/* Every name has a number in front, so one that starts with "(1)" is not taken for a number. */
static void put_name(struct writer *writer, const char *key, enum kind kind, const char *name)
{
	size_t known = writer->names[kind]->text_count;
	char *text hwt_auto_free = printable(name && name[strspn(name, " ")] ? name : UNKNOWN);
	uint32_t number = 0;

	writer->err = hwt_profile_add_text(writer->names[kind], text, &number) ?: writer->err;
	fprintf(writer->file, "%s=(%" PRIu32 ")%s%s\n", key, number + 1, number < known ? "" : " ",
		number < known ? "" : text);
}

/* The leading event is first, as both readers sort by the first. */
static size_t event_in_column(const struct hwt_profile *profile, size_t column)
{
	return column ? column - (column <= profile->lead) : profile->lead;
}

static void put_values(struct writer *writer, unsigned int line, const uint64_t *values)
{
	fprintf(writer->file, "%u", line);
	for (size_t i = 0; i < writer->profile->event_count; i++)
		fprintf(writer->file, " %" PRIu64, values[event_in_column(writer->profile, i)]);
	putc('\n', writer->file);
}

static const struct hwt_frame *frame_of(const struct writer *writer, uint32_t stack)
{
	return &writer->profile->frames[writer->profile->stacks[stack].frame];
}

/* Says that the next costs are those of a stack's function, at its innermost line. */
static void put_position(struct writer *writer, uint32_t stack)
{
	const struct hwt_frame *holder = hwt_profile_holder(writer->profile, stack);
	const char *file = frame_of(writer, stack)->file,
		   *home = holder->declared_in ?: holder->file;
	char *name hwt_auto_free = frame_name(holder);

	put_name(writer, "ob", OBJECT, holder->module);
	put_name(writer, "fl", SOURCE, home);
	put_name(writer, "fn", FUNCTION, name);
	if (file != home)
		put_name(writer, "fi", SOURCE, file);
}

static bool any(const uint64_t *values, size_t count)
{
	while (count && !values[count - 1])
		count--;
	return count;
}

/* Both readers add up the calls of a function, so one that calls itself would count twice. */
static bool is_recursion(const struct writer *writer, uint32_t stack)
{
	const struct hwt_frame *frame = frame_of(writer, stack);

	while ((stack = writer->profile->stacks[stack].caller) != HWT_NO_STACK) {
		const struct hwt_frame *outer = frame_of(writer, stack);

		if (!outer->inlined && outer->function == frame->function &&
		    outer->module == frame->module && outer->address == frame->address &&
		    outer->declared_in == frame->declared_in)
			return true;
	}
	return false;
}

/* A profile does not know how often a function was called, so each stack counts as one call. */
static void put_stack(struct writer *writer, uint32_t stack)
{
	const struct hwt_frame *frame = frame_of(writer, stack);
	uint32_t caller = writer->profile->stacks[stack].caller;
	size_t events = writer->profile->event_count;
	char *name hwt_auto_free = frame_name(frame);

	if (any(writer->own + stack * events, events)) {
		put_position(writer, stack);
		put_values(writer, frame->line, writer->own + stack * events);
	}
	if (frame->inlined || caller == HWT_NO_STACK ||
	    !any(writer->inclusive + stack * events, events) || is_recursion(writer, stack))
		return;
	put_position(writer, caller);
	put_name(writer, "cob", OBJECT, frame->module);
	put_name(writer, "cfi", SOURCE, frame->declared_in ?: frame->file);
	put_name(writer, "cfn", FUNCTION, name);
	fprintf(writer->file, "calls=1 %u\n", frame->line);
	put_values(writer, frame_of(writer, caller)->line, writer->inclusive + stack * events);
}

static void put_remainders(struct writer *writer)
{
	const struct hwt_profile *profile = writer->profile;
	uint64_t *values hwt_auto_free = need(calloc(profile->event_count, sizeof(*values)));

	hwt_for_each_struct(event, profile->events, profile->event_count) {
		hwt_for_each_struct(part, event->remainders, event->remainder_count) {
			char *name hwt_auto_free = need(hwt_format("[%s]", part->cause));

			put_name(writer, "ob", OBJECT, NULL);
			put_name(writer, "fl", SOURCE, NULL);
			put_name(writer, "fn", FUNCTION, name);
			values[event_at] = part->value;
			put_values(writer, 0, values);
		}
		values[event_at] = 0;
	}
}

/* An event's name must be one word here, and differ from the others. */
static void put_event_names(struct writer *writer)
{
	struct hwt_profile *words;

	writer->err = hwt_profile_new(&words) ?: writer->err;
	fputs("events:", writer->file);
	for (size_t i = 0; words && i < writer->profile->event_count; i++) {
		const char *name =
			profile_total(writer->result, event_in_column(writer->profile, i))->event;
		char *word hwt_auto_free =
			need(hwt_format("%s%s", isalpha(*name & 0x7f) ? "" : "e", name));
		size_t known = words->text_count;
		uint32_t number = 0;

		for (char *at = word; *at; at++)
			*at = (char)(isascii(*at) && isalnum(*at) ? *at : '_');
		writer->err = hwt_profile_add_text(words, word, &number) ?: writer->err;
		fprintf(writer->file, number < known ? " %s_%zu" : " %s", word, i + 1);
	}
	putc('\n', writer->file);
	hwt_profile_free(words);
}

static void put_header(struct writer *writer)
{
	const struct hwt_result *result = writer->result;

	fputs("# callgrind format\nversion: 1\ncreator: hwtally\ncmd:", writer->file);
	hwt_for_each(word, result->command, result->command_count) {
		char *text hwt_auto_free = printable(word);

		fprintf(writer->file, " %s", text);
	}
	fputs(result->command_count ? "\npositions: line\n" : " " UNKNOWN "\npositions: line\n",
	      writer->file);
	put_event_names(writer);
	fputs("summary:", writer->file);
	for (size_t i = 0; i < writer->profile->event_count; i++)
		fprintf(writer->file, " %" PRIu64,
			writer->profile->events[event_in_column(writer->profile, i)].total);
	fputs("\n\n", writer->file);
}

static void sum_stacks(struct writer *writer)
{
	const struct hwt_profile *profile = writer->profile;
	size_t events = profile->event_count;

	writer->own = need(calloc(profile->stack_count + 1, events * sizeof(uint64_t)));
	writer->inclusive = need(calloc(profile->stack_count + 1, events * sizeof(uint64_t)));
	hwt_for_each_struct(cost, profile->costs, profile->cost_count)
		writer->own[cost->stack * events + cost->event] += cost->value;
	for (size_t i = profile->stack_count * events; i--;) {
		uint32_t caller = profile->stacks[i / events].caller;

		writer->inclusive[i] += writer->own[i];
		if (caller != HWT_NO_STACK)
			writer->inclusive[caller * events + i % events] += writer->inclusive[i];
	}
}

int profile_as_callgrind(struct output *out, const struct hwt_result *result)
{
	struct writer writer = { .file = out->file, .result = result, .profile = result->profile };

	if (!writer.profile->event_count)
		return 0;
	for (int kind = 0; kind < KINDS; kind++)
		writer.err = hwt_profile_new(&writer.names[kind]) ?: writer.err;
	if (!writer.err) {
		sum_stacks(&writer);
		put_header(&writer);
		for (uint32_t i = 0; i < writer.profile->stack_count; i++)
			put_stack(&writer, i);
		put_remainders(&writer);
	}
	for (int kind = 0; kind < KINDS; kind++)
		hwt_profile_free(writer.names[kind]);
	free(writer.own);
	free(writer.inclusive);
	return writer.err;
}
