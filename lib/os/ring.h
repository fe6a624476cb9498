/* SPDX-License-Identifier: MIT */
/*
 * The ring buffer in which perf_event leaves its records. These calls return 0 or a negative errno,
 * and leave the last error alone.
 */
#ifndef HWT_OS_RING_H
#define HWT_OS_RING_H

#include "os/perf.h"

/* A record's size has 16 bits. */
#define HWT_RECORD_MAX 65536

/* A zeroed one is not mapped. */
struct hwt_ring {
	struct perf_event_mmap_page *page;
	const unsigned char *data;
	size_t size;
	uint64_t tail; /* how many bytes have been read in all */
};

/* `size` is a power of two of pages. It gives -EPERM past the allowance of locked memory. */
int hwt_ring_map(struct hwt_ring *ring, int fd, size_t size);
void hwt_ring_unmap(struct hwt_ring *ring);

/* Sends an event's records to the ring of another, which has the same CPU and clock. */
int hwt_ring_share(int fd, int owner);

/* How many bytes the kernel has written in all. Records up to there may be read. */
static inline uint64_t hwt_ring_head(const struct hwt_ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

/*
 * The record at the tail, or NULL if that is at `head`. One that wraps around the ring's end is put
 * together in `spare`, which has HWT_RECORD_MAX bytes. It is valid until hwt_ring_pass().
 */
const struct perf_event_header *hwt_ring_peek(const struct hwt_ring *ring, uint64_t head,
					      void *spare);

/* Gives that record's room back to the kernel. */
static inline void hwt_ring_pass(struct hwt_ring *ring, const struct perf_event_header *record)
{
	ring->tail += record->size;
	__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
}

/*
 * A thread that takes no signals, and calls `drain` whenever one of the descriptors' rings has
 * reached its watermark, and at least once in `period_ms`.
 */
struct hwt_ring_reader;

int hwt_ring_reader_start(struct hwt_ring_reader **reader, const int *fds, size_t count,
			  int period_ms, void (*drain)(void *context), void *context);

/* Waits for the thread to end, and frees it. Accepts NULL. */
void hwt_ring_reader_stop(struct hwt_ring_reader *reader);

#endif
