/* SPDX-License-Identifier: MIT */
/* The part of Linux's kernel library that the shared code uses: bits, errors, memory and lists. */
#ifndef HWTALLY_WINDOWS_LINUX_KERNEL_H
#define HWTALLY_WINDOWS_LINUX_KERNEL_H

#include <stdlib.h>

#include <linux/types.h>

/* Results carry Linux's numbers, from which the C library's differ. */
#undef ECANCELED
#undef EPROTONOSUPPORT
#undef ESTALE
#define EIO 5
#define ENXIO 6
#define E2BIG 7
#define ENOMEM 12
#define EACCES 13
#define EBUSY 16
#define EINVAL 22
#define EPROTONOSUPPORT 93
#define ESTALE 116
#define ECANCELED 125

#define U64_MAX UINT64_MAX
#define BIT_ULL(n) ((u64)1 << (n))
#define BIT(n) BIT_ULL(n)
#define GENMASK(high, low) (U64_MAX >> (63 - (high)) & U64_MAX << (low))
#define FIELD_GET(mask, value) (((value) & (mask)) >> __ffs64(mask))
#define __ffs64(bits) __builtin_ctzll(bits)
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#undef max
#define max(a, b) ((a) > (b) ? (a) : (b))
#define min_t(type, a, b) ((type)(a) < (type)(b) ? (type)(a) : (type)(b))

/* How many bits it takes to number so many things. */
static inline int get_count_order(unsigned int count)
{
	return count > 1 ? 32 - __builtin_clz(count - 1) : 0;
}

/* Returns zeroed memory that is never paged out, or NULL. */
void *pool_allocate(size_t count, size_t size);
void pool_free(void *memory);

#define kzalloc(size, flags) pool_allocate(1, size)
#define kcalloc(count, size, flags) pool_allocate(count, size)
#define kvcalloc kcalloc
#define kfree pool_free
#define kvfree pool_free

/* The kernel exports qsort() and bsearch(). */
#define sort(items, count, size, compare, swap) qsort(items, count, size, compare)

__attribute__((format(printf, 3, 4))) void format_text(char *text, size_t size, const char *format,
						       ...);
#define snprintf format_text

/* A ring, whose head is one of its nodes. */
struct list_head {
	struct list_head *next, *previous;
};

#define LIST_HEAD(name) struct list_head name = { &(name), &(name) }
#define INIT_LIST_HEAD(node) (*(node) = (struct list_head){ node, node })
#define list_for_each_entry(item, head, member)                                                   \
	for (struct list_head *at = (head)->next;                                                 \
	     at != (head) && ((item) = (void *)((char *)at - offsetof(typeof(*(item)), member))); \
	     at = at->next)

static inline void list_add(struct list_head *node, struct list_head *head)
{
	*node = (struct list_head){ head->next, head };
	head->next->previous = node;
	head->next = node;
}

static inline void list_del(struct list_head *node)
{
	node->previous->next = node->next;
	node->next->previous = node->previous;
}

#endif
