/* SPDX-License-Identifier: MIT */
/* Recipes: the lines of recipe files, and the processors that each is for. */
#ifndef HWT_METRIC_RECIPES_H
#define HWT_METRIC_RECIPES_H

#include <stdbool.h>
#include <stddef.h>

#include <hwtally/machine.h>

#include "metric/formula.h"

#define HWT_RECIPE_FILE_MAX ((size_t)1 << 20)
#define HWT_RECIPE_ENTRIES_MAX 10000
#define HWT_LIST_SEPARATORS " \t,;"

struct json_object;

/* Each is the keyword of a line; see hwtally-recipes(5). */
enum hwt_entry_kind {
	HWT_ENTRY_METRIC,
	HWT_ENTRY_LET,
	HWT_ENTRY_EVENT,
	HWT_ENTRY_GROUP,
	HWT_ENTRY_EXTRAS,
	HWT_ENTRY_MEANING,
	HWT_ENTRY_UNIT,
	HWT_ENTRY_RANGE,
	HWT_ENTRY_CAVEAT,
	HWT_ENTRY_ERRATUM,
	HWT_ENTRY_SENSE,
	HWT_ENTRY_CPUS,
};

/* The core types of a hybrid processor. Other processors have one of them. */
enum hwt_core_kind {
	HWT_PERFORMANCE,
	HWT_EFFICIENT,
	HWT_CORE_KINDS,
};

extern const char *const hwt_core_names[HWT_CORE_KINDS];
extern const char *const hwt_core_pmus[HWT_CORE_KINDS];

/* What recipes are chosen by. */
struct hwt_chip {
	enum hwt_vendor vendor;
	unsigned int family;
	unsigned int model;
	enum hwt_core_kind core;
};

/* Processors, such as "amd-19-10..1f". The bounds are inclusive. */
struct hwt_chips {
	enum hwt_vendor vendor; /* HWT_VENDOR_OTHER: any */
	unsigned int families[2];
	unsigned int models[2];
	unsigned int cores; /* a bit for each enum hwt_core_kind */
};

/* The processors that some lines are for. */
struct hwt_recipe_scope {
	struct hwt_chips *items;
	size_t count;
};

struct hwt_entry {
	enum hwt_entry_kind kind;
	const char *name;
	const char *value;
	const struct hwt_recipe_scope
		*scope;	  /* NULL: all processors; for "cpus", those that it names */
	const char *file; /* NULL for a formula from -M or a catalog */
	unsigned int line;
	unsigned int column; /* of the value, from 0 */
	enum hwt_dialect dialect;
	struct json_object *record; /* a catalog's own */
	double scale;		    /* a catalog's factor for the metric, or 0 */
};

/* The recipes of one source. Zero it to start. Entries stay where they are until it is cleared. */
struct hwt_recipes {
	struct hwt_entry **entries;
	size_t count;
	const struct hwt_recipes *parent; /* whose names for processors may be used too */
	struct hwt_recipe_scope **scopes;
	size_t scope_count;
	char **texts; /* what the entries point into */
	size_t text_count;
	struct json_object *records;
};

/* The files of data/recipes, by tools/embed, and the names that each defines, as " a b ". */
extern const char *const hwt_recipe_names[], *const hwt_recipe_texts[], *const hwt_recipe_keys[];

/* Adds the lines of a file. After an error there are no new entries. */
int hwt_recipes_read(struct hwt_recipes *recipes, const char *file, const char *text);

/* The entry's strings must live as long as the recipes: see hwt_recipes_keep(). */
int hwt_recipes_add(struct hwt_recipes *recipes, const struct hwt_entry *entry);

/* Takes over an allocated string and returns it; NULL if it is NULL or without memory. */
char *hwt_recipes_keep(struct hwt_recipes *recipes, char *text);

/* Forgets the entries from `count` on. */
void hwt_recipes_truncate(struct hwt_recipes *recipes, size_t count);
void hwt_recipes_clear(struct hwt_recipes *recipes);

/* The last such entry that is for `model`, which may be NULL for any. Case does not matter. */
const struct hwt_entry *hwt_recipes_find(const struct hwt_recipes *recipes,
					 enum hwt_entry_kind kind, const char *name,
					 const struct hwt_chip *model);

/* Its value, or NULL. */
const char *hwt_recipes_value(const struct hwt_recipes *recipes, enum hwt_entry_kind kind,
			      const char *name, const struct hwt_chip *model);

/* Says where the entry is from, before the last error's message. */
void hwt_entry_prefix_error(const struct hwt_entry *entry);

/* Reads a list of processors. The scope belongs to the recipes. */
int hwt_scope_parse(const struct hwt_recipe_scope **scope, struct hwt_recipes *recipes,
		    const char *list);
bool hwt_scope_has(const struct hwt_recipe_scope *scope, const struct hwt_chip *model);

/* "intel-6-55". */
#define HWT_MODEL_NAME_MAX 32
const char *hwt_model_name(char name[static HWT_MODEL_NAME_MAX], const struct hwt_chip *model);

/* A copy in which no-break spaces, as pasted from web pages, are plain ones; or NULL. */
char *hwt_copy_with_plain_blanks(const char *text);

/* Copies the next word of a list and steps over it; false at the end. A long word is cut. */
#define HWT_WORD_MAX 128
bool hwt_next_word(const char **list, char word[static HWT_WORD_MAX]);

/* Reads "LOW HIGH". */
int hwt_range_parse(const char *text, double range[static 2]);

#endif
