/* SPDX-License-Identifier: MIT */
/*
 * Work whose counts are known. The loops are in assembly, so no compiler or sanitizer changes
 * them; a call adds a few instructions of its own. Each needs at least one turn.
 */
#ifndef HWT_WORKLOAD_WORKLOAD_H
#define HWT_WORKLOAD_WORKLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HWT_LINE 64 /* bytes in a cache line */

/* In each turn. One of them is a taken branch, and none touches memory. */
#define HWT_LOOP_INSTRUCTIONS 4

void hwt_work_loop(uint64_t turns);

/* Two branches in each turn: the loop's, and one that is random or else never taken. */
void hwt_work_branches(uint64_t turns, bool random);

/* Memory in which each cache line points at the next, in an order that defeats prefetchers. */
struct hwt_chase {
	void *memory;
	size_t size;
	void *at;
};

/* `size` is a power of two. Afterwards the caches hold as much of the memory as they can. */
int hwt_chase_open(struct hwt_chase *chase, size_t size);
void hwt_chase_close(struct hwt_chase *chase);

/* One load in each turn, which needs the one before. It goes on where the last call ended. */
void hwt_work_chase(struct hwt_chase *chase, uint64_t turns);

/* One page fault in each turn. */
int hwt_work_pages(uint64_t turns);

#endif
