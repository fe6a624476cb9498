/* SPDX-License-Identifier: MIT */
/* A caller's options, which may be NULL or those of another release. */
#ifndef HWT_COUNT_OPTIONS_H
#define HWT_COUNT_OPTIONS_H

#include <hwtally.h>

/* A kind of options. They begin with a size_t for their size and a uint64_t of flags. */
struct hwt_sized {
	size_t size;	   /* in this release */
	size_t first_size; /* what a caller that leaves the size at zero is taken to have */
	uint64_t flags;	   /* those that this release knows */
};

/* What `from` lacks becomes zero. It fails if anything is set that this release does not know. */
int hwt_copy_sized(void *to, const void *from, const struct hwt_sized *kind);
int hwt_copy_options(struct hwt_options *to, const struct hwt_options *from);

#endif
