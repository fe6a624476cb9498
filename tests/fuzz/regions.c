// SPDX-License-Identifier: MIT
/*
 * The file that programs record regions in. It is large and nearly empty, so the input is a list
 * of stray writes to a sound one, each of four bytes: a part, an offset in it, and a value.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "os/file.h"
#include "region/collector.h"

#define EVENTS 2
#define THREADS 2
#define NODES 8

static struct hwt_regions *make_regions(void)
{
	struct hwt_regions *regions = need(calloc(1, sizeof(*regions)));
	size_t size = hwt_store_size(EVENTS);

	regions->fd = memfd_create("regions", MFD_ALLOW_SEALING | MFD_CLOEXEC);
	check(regions->fd >= 0 && ftruncate(regions->fd, (off_t)size) == 0);
	check(fcntl(regions->fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0);
	regions->fd_identity = hwt_file_identity(regions->fd);
	regions->mailbox = -1;
	regions->size = size;
	regions->store = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, regions->fd, 0);
	check(regions->store != MAP_FAILED);
	check(asprintf(&regions->path, "/proc/self/fd/%d", regions->fd) > 0);
	regions->event_count = EVENTS;
	regions->asked = need(hwt_result_new());
	for (int i = 0; i < EVENTS; i++) {
		struct hwt_count *count = need(hwt_figures_add_count(
			&regions->asked->figures, i ? "cycles" : "instructions"));

		count->status = HWT_COUNTED;
	}
	return regions;
}

static void record(struct hwt_store *store)
{
	uint32_t spare = 0;

	store->magic = HWT_STORE_MAGIC;
	store->version = HWT_STORE_VERSION;
	store->event_count = EVENTS;
	store->thread_count = THREADS;
	store->node_count = NODES;
	for (int i = 1; i <= THREADS; i++)
		store->threads[i] = (struct hwt_thread_record){ 1, i, HWT_COUNTED };
	for (uint32_t i = 1; i <= NODES; i++) {
		struct hwt_node *node = hwt_store_node(store, EVENTS, i);

		node->name = hwt_store_name(store, i % 3 ? "outer" : "inner", &spare);
		node->thread = 1 + i % THREADS;
		node->parent = i > THREADS ? i - THREADS : 0;
		node->calls = i;
		for (int column = 0; column <= EVENTS; column++)
			node->sums[column] = (struct hwt_sums){ 1000 / i, 10 };
	}
	hwt_store_note(store, HWT_WARNING, "region-open", "a fix", "a message");
}

static void damage(struct hwt_store *store, const uint8_t *writes, size_t size)
{
	const struct {
		void *start;
		size_t size;
	} parts[] = {
		{ store, offsetof(struct hwt_store, events) },
		{ &store->name_count,
		  offsetof(struct hwt_store, notes) - offsetof(struct hwt_store, name_count) },
		{ &store->notes[1], 2 * sizeof(store->notes[0]) },
		{ &store->names[1], 3 * sizeof(store->names[0]) },
		{ &store->threads[1], THREADS * sizeof(store->threads[0]) },
		{ hwt_store_node(store, EVENTS, 1), NODES * hwt_node_size(EVENTS) },
	};

	for (; size >= 4; size -= 4, writes += 4) {
		size_t part = writes[0] % HWT_ARRAY_SIZE(parts);
		size_t offset = (size_t)(writes[1] << 8 | writes[2]) % parts[part].size;
		/* Long writes take away the ends of strings, and fill whole numbers. */
		size_t length = writes[0] < 0xc0 ? 1 : (size_t)2 << (writes[0] / 6 % 10);

		memset((char *)parts[part].start + offset, writes[3],
		       HWT_MIN(length, parts[part].size - offset));
	}
}

/* A program that starts after the damage. */
static void join(const char *path)
{
	struct hwt_store *store = hwt_store_attach(path);
	uint32_t spare = 0;

	if (!store)
		return;
	hwt_store_name(store, "late", &spare);
	hwt_store_note(store, HWT_NOTE, "region-open", NULL, "late");
	munmap(store, hwt_store_size(EVENTS));
}

void fuzz(char *input, size_t size)
{
	struct hwt_regions *regions = make_regions();
	struct hwt_result *result = need(hwt_result_new());

	record(regions->store);
	damage(regions->store, (const uint8_t *)input, size);
	join(regions->path);
	check(hwt_set_string(&result->backend, "perf") == 0);
	check(hwt_regions_collect(regions, size % 4, result) == 0);
	fuzz_use_result(result, size / 4);
	hwt_result_free(result);
	hwt_regions_free(regions);
}
