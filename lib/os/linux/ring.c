// SPDX-License-Identifier: MIT
/* perf_event's ring buffers, and a thread that reads them. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "os/file.h"
#include "os/linux/descriptors.h"
#include "os/ring.h"

/* Only in a writable mapping does the kernel spare the records that have not been read. */
int hwt_ring_map(struct hwt_ring *ring, int fd, size_t size)
{
	size_t page = hwt_page_size();
	unsigned char *memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (memory == MAP_FAILED)
		return -errno;
	*ring = (struct hwt_ring){ (void *)memory, memory + page, size };
	return 0;
}

void hwt_ring_unmap(struct hwt_ring *ring)
{
	hwt_unmap(ring->page, hwt_page_size() + ring->size);
	*ring = (struct hwt_ring){ 0 };
}

int hwt_ring_share(int fd, int owner)
{
	return hwt_checked(ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, owner));
}

/* Records are aligned to eight bytes, so a header never wraps. */
const struct perf_event_header *hwt_ring_peek(const struct hwt_ring *ring, uint64_t head,
					      void *spare)
{
	size_t at = ring->tail & (ring->size - 1), to_end = ring->size - at;
	const struct perf_event_header *record = (const void *)(ring->data + at);

	if (ring->tail >= head)
		return NULL;
	if (record->size <= to_end)
		return record;
	memcpy(spare, record, to_end);
	memcpy((char *)spare + to_end, ring->data, record->size - to_end);
	return spare;
}

struct hwt_ring_reader {
	pthread_t thread;
	void (*drain)(void *context);
	void *context;
	int period_ms;
	size_t count;
	struct pollfd waits[]; /* the first tells the thread to end */
};

static void *read_rings(void *argument)
{
	struct hwt_ring_reader *reader = argument;

	for (;;) {
		poll(reader->waits, reader->count, reader->period_ms);
		if (reader->waits[0].revents)
			return NULL;
		/* An event whose thread has ended would wake us without pause. */
		hwt_for_each_struct(wait, reader->waits, reader->count)
			if (wait->revents & ~POLLIN)
				wait->fd = -1;
		reader->drain(reader->context);
	}
}

static int start_thread(struct hwt_ring_reader *reader)
{
	pthread_attr_t attributes;
	sigset_t all;
	int err;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	err = pthread_attr_setsigmask_np(&attributes, &all) ?:
		      pthread_create(&reader->thread, &attributes, read_rings, reader);
	pthread_attr_destroy(&attributes);
	return -err;
}

int hwt_ring_reader_start(struct hwt_ring_reader **reader, const int *fds, size_t count,
			  int period_ms, void (*drain)(void *context), void *context)
{
	struct hwt_ring_reader *made = malloc(sizeof(*made) + (count + 1) * sizeof(made->waits[0]));
	int stop, err;

	*reader = NULL;
	if (!made)
		return -ENOMEM;
	stop = hwt_above_streams(hwt_checked(eventfd(0, EFD_CLOEXEC)));
	*made = (struct hwt_ring_reader){
		.drain = drain, .context = context, .period_ms = period_ms, .count = count + 1
	};
	for (size_t i = 0; i <= count; i++)
		made->waits[i] = (struct pollfd){ i ? fds[i - 1] : stop, POLLIN };
	err = stop < 0 ? stop : start_thread(made);
	if (err) {
		hwt_close_fd(stop);
		free(made);
		return err;
	}
	*reader = made;
	return 0;
}

void hwt_ring_reader_stop(struct hwt_ring_reader *reader)
{
	if (!reader)
		return;
	eventfd_write(reader->waits[0].fd, 1);
	pthread_join(reader->thread, NULL);
	hwt_close_fd(reader->waits[0].fd);
	free(reader);
}
