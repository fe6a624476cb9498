// SPDX-License-Identifier: MIT
/* Reads files of recipes, and looks their lines up. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <json-c/json.h>

#include <hwtally/util.h>

#include "metric/recipes.h"

#define FORMAT_VERSION 1
#define BLANKS " \t"

static const char *const keywords[] = {
	[HWT_ENTRY_METRIC] = "metric", [HWT_ENTRY_LET] = "let",
	[HWT_ENTRY_EVENT] = "event",   [HWT_ENTRY_GROUP] = "group",
	[HWT_ENTRY_EXTRAS] = "extras", [HWT_ENTRY_MEANING] = "meaning",
	[HWT_ENTRY_UNIT] = "unit",     [HWT_ENTRY_RANGE] = "range",
	[HWT_ENTRY_CAVEAT] = "caveat", [HWT_ENTRY_ERRATUM] = "erratum",
	[HWT_ENTRY_SENSE] = "sense",   [HWT_ENTRY_CPUS] = "cpus",
};

char *hwt_copy_with_plain_blanks(const char *text)
{
	char *copy = strdup(text), *out = copy ? strstr(copy, "\xc2\xa0") : NULL;

	if (!out)
		return copy;
	for (text += out - copy; *text; text++) {
		bool no_break = strncmp(text, "\xc2\xa0", 2) == 0;

		*out++ = (char)(no_break ? ' ' : *text);
		text += no_break;
	}
	*out = '\0';
	return copy;
}

bool hwt_next_word(const char **list, char word[static HWT_WORD_MAX])
{
	const char *start = *list + strspn(*list, HWT_LIST_SEPARATORS);
	size_t length = strcspn(start, HWT_LIST_SEPARATORS);

	*list = start + length;
	*(char *)mempcpy(word, start, HWT_MIN(length, HWT_WORD_MAX - 1)) = '\0';
	return length > 0;
}

int hwt_range_parse(const char *text, double range[static 2])
{
	char *middle, *end;

	range[0] = hwt_strtod(text, &middle);
	range[1] = hwt_strtod(middle + strspn(middle, HWT_LIST_SEPARATORS), &end);
	if (middle == text || *end || end == middle + strspn(middle, HWT_LIST_SEPARATORS) ||
	    !islessequal(range[0], range[1]))
		return hwt_fail(-EINVAL, "bad-recipe", "write it as in 'range NAME = 0 1'",
				"a range is the lowest and the highest possible value");
	return 0;
}

char *hwt_recipes_keep(struct hwt_recipes *recipes, char *text)
{
	return hwt_append_owned(recipes->texts, recipes->text_count, text) ? NULL : text;
}

int hwt_recipes_add(struct hwt_recipes *recipes, const struct hwt_entry *entry)
{
	struct hwt_entry *copy;

	if (recipes->count == HWT_RECIPE_ENTRIES_MAX)
		return hwt_fail(-E2BIG, "bad-recipe", NULL, "more than %d definitions",
				HWT_RECIPE_ENTRIES_MAX);
	copy = entry->name && entry->value ? malloc(sizeof(*copy)) : NULL;
	if (hwt_append_owned(recipes->entries, recipes->count, copy))
		return hwt_no_memory();
	*copy = *entry;
	return 0;
}

void hwt_recipes_truncate(struct hwt_recipes *recipes, size_t count)
{
	while (recipes->count > count)
		free(recipes->entries[--recipes->count]);
}

void hwt_recipes_clear(struct hwt_recipes *recipes)
{
	hwt_recipes_truncate(recipes, 0);
	free(recipes->entries);
	for (size_t i = 0; i < recipes->scope_count; i++) {
		free(recipes->scopes[i]->items);
		free(recipes->scopes[i]);
	}
	free(recipes->scopes);
	for (size_t i = 0; i < recipes->text_count; i++)
		free(recipes->texts[i]);
	free(recipes->texts);
	json_object_put(recipes->records);
	*recipes = (struct hwt_recipes){ 0 };
}

const struct hwt_entry *hwt_recipes_find(const struct hwt_recipes *recipes,
					 enum hwt_entry_kind kind, const char *name,
					 const struct hwt_chip *model)
{
	for (size_t i = recipes->count; i-- > 0;) {
		const struct hwt_entry *entry = recipes->entries[i];

		/* The first letters, in any case, rule out most entries at little cost. */
		if (entry->kind == kind && !((*entry->name ^ *name) & ~' ') &&
		    strcasecmp(entry->name, name) == 0 && hwt_scope_has(entry->scope, model))
			return entry;
	}
	return NULL;
}

const char *hwt_recipes_value(const struct hwt_recipes *recipes, enum hwt_entry_kind kind,
			      const char *name, const struct hwt_chip *model)
{
	const struct hwt_entry *entry = hwt_recipes_find(recipes, kind, name, model);

	return entry ? entry->value : NULL;
}

void hwt_entry_prefix_error(const struct hwt_entry *entry)
{
	if (entry->file)
		hwt_prefix_error("%s:%u: %s", entry->file, entry->line, entry->name);
	else
		hwt_prefix_error("metric %s", entry->name);
}

static int parse_keyword(const char *word, enum hwt_entry_kind *kind)
{
	struct hwt_nearest nearest = { .wanted = word };

	for (size_t i = 0; i < HWT_ARRAY_SIZE(keywords); i++) {
		*kind = (enum hwt_entry_kind)i;
		if (strcasecmp(word, keywords[i]) == 0)
			return 0;
	}
	for (size_t i = 0; i < HWT_ARRAY_SIZE(keywords); i++)
		hwt_nearest_offer(&nearest, keywords[i]);
	hwt_set_error("bad-recipe", "a name has no blanks; see hwtally-recipes(5)",
		      "unknown keyword '%s'", word);
	hwt_nearest_suggest(&nearest);
	return -EINVAL;
}

static int check_version(const char *text)
{
	uint64_t version;

	if (hwt_parse_u64(text, 10, &version) < 0 || version != FORMAT_VERSION)
		return hwt_fail(-ENOTSUP, "bad-recipe", "a later hwtally may read it",
				"the file is of format '%s', and this release reads format %d",
				text, FORMAT_VERSION);
	return 0;
}

/* Reads "[KEYWORD] NAME = VALUE" into a copy of `place`. */
static int read_definition(struct hwt_recipes *recipes, const struct hwt_entry *place, char *line)
{
	struct hwt_entry entry = *place;
	char *value = strchr(line, '='), *name, *blank;
	double range[2];
	int err = 0;

	if (value)
		*value++ = '\0';
	name = hwt_trim(line);
	blank = strpbrk(name, BLANKS);
	if (blank)
		*blank++ = '\0';
	if (!value != !blank && strcasecmp(name, "format") == 0)
		return check_version(hwt_trim(value ?: blank));
	if (!value)
		return hwt_fail(-EINVAL, "bad-recipe", "see hwtally-recipes(5)",
				"expected NAME = FORMULA");
	entry.name = blank ? hwt_trim(blank) : name;
	entry.value = hwt_trim(value);
	entry.column = (unsigned int)(entry.value - line);
	if (blank)
		err = parse_keyword(name, &entry.kind);
	if (!err && (!hwt_formula_is_name(entry.name) || strlen(entry.name) >= HWT_WORD_MAX))
		err = hwt_fail(-EINVAL, "bad-recipe",
			       "use up to 127 letters, digits, '_', '.' and '-'",
			       "'%.140s' cannot be a name", entry.name);
	if (!err && !*entry.value)
		err = hwt_fail(-EINVAL, "bad-recipe", NULL, "nothing follows the '='");
	if (!err && entry.kind == HWT_ENTRY_CPUS)
		err = hwt_scope_parse(&entry.scope, recipes, entry.value);
	if (!err && entry.kind == HWT_ENTRY_RANGE)
		err = hwt_range_parse(entry.value, range);
	return err ?: hwt_recipes_add(recipes, &entry);
}

/* `place` holds the file, the line and the section's processors. */
static int read_line(struct hwt_recipes *recipes, struct hwt_entry *place, char *line)
{
	char *start = line + strspn(line, BLANKS), *end;

	if (!*start)
		return 0;
	if (*start != '[')
		return read_definition(recipes, place, line);
	end = strchr(start, ']');
	if (!end || end[1])
		return hwt_fail(-EINVAL, "bad-recipe", NULL, "expected ']' at the end of the line");
	*end = '\0';
	return hwt_scope_parse(&place->scope, recipes, start + 1);
}

/* A comment fills its line, or begins with a '#' between blanks: #smt_on is a constant. */
static char *find_comment(char *line, char *end)
{
	char *mark = line + strspn(line, BLANKS);

	if (*mark == '#')
		return mark;
	for (; (mark = memchr(mark, '#', (size_t)(end - mark))); mark++)
		if (strchr(BLANKS, mark[-1]) && strchr(BLANKS "\n", mark[1]))
			return mark;
	return end;
}

/* Cuts the next line off *text, without comments and joined to those that continue it. */
static char *cut_line(char **text, unsigned int *lines)
{
	char *line = *text, *out = line;

	for (bool more = true; more && **text; ++*lines) {
		char *start = *text, *next = strchrnul(start, '\n');
		char *end = find_comment(start, next);

		*text = *next ? next + 1 : next;
		if (start != line)
			start += strspn(start, BLANKS);
		while (end > start && strchr(BLANKS, end[-1]))
			end--;
		more = end > start && end[-1] == '\\';
		memmove(out, start, (size_t)(end - start));
		out += end - start - more;
	}
	*out = '\0';
	return line;
}

int hwt_recipes_read(struct hwt_recipes *recipes, const char *file, const char *text)
{
	struct hwt_entry place = { .file = hwt_recipes_keep(recipes, strdup(file)) };
	char *rest = hwt_recipes_keep(recipes, hwt_copy_with_plain_blanks(text));
	size_t before = recipes->count;
	unsigned int lines = 0;
	int err = 0;

	if (!place.file || !rest)
		return hwt_no_memory();
	while (!err && *rest) {
		place.line = lines + 1;
		err = read_line(recipes, &place, cut_line(&rest, &lines));
	}
	if (err) {
		hwt_prefix_error("%s:%u", file, place.line);
		hwt_recipes_truncate(recipes, before);
	}
	return err;
}
