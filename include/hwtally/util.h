/* SPDX-License-Identifier: MIT */
/*
 * Small tools that the library shares with our own programs: arrays, text and time. This header
 * is not installed, and the shared library does not export its functions.
 */
#ifndef HWTALLY_UTIL_H
#define HWTALLY_UTIL_H

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <hwtally/finding.h>
#include <hwtally/result.h> /* hwt_set_string() */

#define HWT_ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define HWT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HWT_MAX(a, b) ((a) > (b) ? (a) : (b))

#define hwt_for_each_bit(bit, mask)            \
	for (int bit = 0; (bit) < 64; (bit)++) \
		if ((uint64_t)(mask) >> (bit)&1)

/* Returns an array that has room for one more item, or NULL and leaves `items` alone. */
void *hwt_grow(void *items, size_t count, size_t item_size);

/*
 * Appends to an array that starts as NULL and is allocated by this macro alone; its capacity
 * follows from its count. Gives 0 or -ENOMEM. Release the array with free().
 */
#define hwt_append(items, count, ...)                                                            \
	__extension__({                                                                          \
		__typeof__(items) grown_ = hwt_grow(items, count, sizeof(__typeof__(*(items)))); \
		if (grown_) {                                                                    \
			(items) = grown_;                                                        \
			grown_[count] = (__VA_ARGS__);                                           \
			(count)++;                                                               \
		}                                                                                \
		grown_ ? 0 : -ENOMEM;                                                            \
	})

/* A new string, or NULL and the last error. */
char *hwt_format(const char *format, ...) HWT_PRINTF(1, 2) __attribute__((malloc));
char *hwt_vformat(const char *format, va_list args) HWT_PRINTF(1, 0) __attribute__((malloc));

/* Appends to the allocated string *text, which may be NULL. */
int hwt_append_string(char **text, const char *format, ...) HWT_PRINTF(2, 3);

/* Equal strings, or both NULL. */
bool hwt_same(const char *a, const char *b);

/* Cuts the blanks off both ends, in place. */
char *hwt_trim(char *text);

/*
 * The whole of `text` as a number: no sign, no overflow, nothing left over. Base 0 follows C.
 * Returns -EINVAL or -ERANGE, and leaves the last error alone: the caller knows the context.
 */
int hwt_parse_u64(const char *text, int base, uint64_t *value);

/* The length of the UTF-8 character at `text`, or 0 if the bytes there are not one. */
size_t hwt_utf8_length(const char *text);

/* strtod() with a decimal point in every locale. */
double hwt_strtod(const char *text, char **end);

#define HWT_FILE_MAX ((size_t)64 << 20)

/*
 * Reads a user's text file ("-" is standard input) of at most `limit` bytes into a new string,
 * without a byte-order mark and with "\n" for every kind of line end. Errors name the file.
 */
int hwt_read_text(const char *path, size_t limit, char **text);

/* The names nearest to a misspelt one. Zero it, set `wanted`, then offer every known name. */
struct hwt_nearest {
	const char *wanted;
	size_t count;
	unsigned int distances[3];
	char names[3][128];
};

void hwt_nearest_offer(struct hwt_nearest *nearest, const char *name);

/* Makes "did you mean A, B or C?" the last error's fix, if any name came close. */
void hwt_nearest_suggest(const struct hwt_nearest *nearest);

/* CLOCK_MONOTONIC. */
uint64_t hwt_now_ns(void);

#endif
