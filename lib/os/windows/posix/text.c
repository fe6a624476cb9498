// SPDX-License-Identifier: MIT
/* Strings, arrays and trees. */
#define _SEARCH_PRIVATE
#include <ctype.h>
#include <search.h>
#include <stdbool.h>

char *stpcpy(char *to, const char *from)
{
	return (char *)mempcpy(to, from, strlen(from) + 1) - 1;
}

char *strcasestr(const char *text, const char *part)
{
	for (size_t length = strlen(part); strncasecmp(text, part, length) != 0; text++)
		if (!*text)
			return NULL;
	return (char *)text;
}

char *strchrnul(const char *text, int wanted)
{
	return strchr(text, wanted) ?: strchr(text, '\0');
}

char *strndup(const char *text, size_t limit)
{
	size_t length = strnlen(text, limit);
	char *copy = calloc(length + 1, 1);

	return copy ? memcpy(copy, text, length) : NULL;
}

char *strsep(char **rest, const char *separators)
{
	char *field = *rest;

	*rest = field ? strpbrk(field, separators) : NULL;
	if (*rest)
		*(*rest)++ = '\0';
	return field;
}

/* Where the first difference is within numbers without leading zeros, the longer is the larger. */
int strverscmp(const char *a, const char *b)
{
	size_t same = 0, start, a_digits, b_digits;

	while (a[same] && a[same] == b[same])
		same++;
	for (start = same; start && isdigit((unsigned char)a[start - 1]);)
		start--;
	a_digits = strspn(a + start, "0123456789");
	b_digits = strspn(b + start, "0123456789");
	if (a_digits && b_digits && a_digits != b_digits && a[start] != '0' && b[start] != '0')
		return a_digits < b_digits ? -1 : 1;
	return (unsigned char)a[same] - (unsigned char)b[same];
}

void *memmem(const void *data, size_t size, const void *part, size_t part_size)
{
	for (size_t at = 0; at + part_size <= size; at++)
		if (memcmp((const char *)data + at, part, part_size) == 0)
			return (char *)data + at;
	return NULL;
}

void *memrchr(const void *data, int wanted, size_t size)
{
	while (size--)
		if (((const char *)data)[size] == (char)wanted)
			return (char *)data + size;
	return NULL;
}

char *ctime_r(const time_t *time, char *text)
{
	return strcpy(text, ctime(time) ?: "\n");
}

void *reallocarray(void *items, size_t count, size_t size)
{
	return __builtin_mul_overflow(count, size, &size) ? NULL : realloc(items, size);
}

struct sorting {
	size_t size;
	int (*compare)(const void *a, const void *b, void *context);
	void *context;
};

static int compare_items(void *argument, const void *a, const void *b)
{
	const struct sorting *sorting = argument;

	return sorting->compare(a, b, sorting->context);
}

static void merge_sort(const struct sorting *sorting, char *items, size_t count, char *spare)
{
	const size_t size = sorting->size;
	char *middle = items + count / 2 * size, *end = items + count * size;
	char *left = items, *right = middle, *out = spare;

	if (count < 2)
		return;
	merge_sort(sorting, left, count / 2, spare);
	merge_sort(sorting, right, count - count / 2, spare);
	while (left < middle) {
		bool from_right = right < end && compare_items((void *)sorting, left, right) > 0;
		char **from = from_right ? &right : &left;

		out = mempcpy(out, *from, size);
		*from += size;
	}
	memcpy(items, spare, (size_t)(out - spare));
}

/* Like Linux's, and unlike Microsoft's, it keeps equal items in order while it has the memory. */
void qsort_r(void *items, size_t count, size_t size,
	     int (*compare)(const void *a, const void *b, void *context), void *context)
{
	struct sorting sorting = { size, compare, context };
	char *spare = calloc(count + 1, size);

	if (spare)
		merge_sort(&sorting, items, count, spare);
	else
		qsort_s(items, count, size, compare_items, &sorting);
	free(spare);
}

static int compare_plainly(const void *a, const void *b, void *compare)
{
	return (*(int (**)(const void *, const void *))compare)(a, b);
}

void hwt_qsort(void *items, size_t count, size_t size, int (*compare)(const void *a, const void *b))
{
	qsort_r(items, count, size, compare_plainly, &compare);
}

/* MinGW's trees are not balanced, so this turns them into a list rather than recurse. */
void tdestroy(void *root, void (*release)(void *key))
{
	for (node_t *node = root, *next; node; node = next) {
		next = node->llink ?: node->rlink;
		if (node->llink) {
			node->llink = next->rlink;
			next->rlink = node;
		} else {
			release(node->key);
			free(node);
		}
	}
}
