/* SPDX-License-Identifier: MIT */
#ifndef HWTALLY_TESTS_PAGES_H
#define HWTALLY_TESTS_PAGES_H

#include <err.h>
#include <sys/mman.h>
#include <unistd.h>

/* One page fault for each page. */
static inline void touch_pages(size_t count)
{
	size_t page = (size_t)getpagesize(), size = (count + 1) * page; /* never empty */
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise(memory, size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < count; i++)
		((volatile char *)memory)[i * page] = 1;
	munmap(memory, size);
}

#endif
