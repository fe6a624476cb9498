// SPDX-License-Identifier: MIT
/*
 * Chases pointers through memory that fits the last-level cache, or that does not.
 *
 *	hwtally stat -M llc -- walk small
 *	hwtally stat -M llc -- walk large
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hwtally.h>
#include <hwtally/machine.h>

/* The first lap always misses, so a walk that fits needs many more to show it. */
#define SMALL_LAPS 64
#define LARGE_LAPS 2

/* Many Arm guests describe no caches. An estimate then has a last level of this size. */
#define GUESSED_SIZE (8 << 20)

struct line {
	struct line *next;
} __attribute__((aligned(64)));

static uint64_t last_level_size(void)
{
	const struct hwt_cache *cache;
	struct hwt_machine *machine;
	unsigned int level = 0;
	uint64_t size = 0;

	if (hwt_machine_open(&machine, NULL) < 0)
		errx(1, "%s", hwt_last_error());
	for (size_t i = 0; (cache = hwt_machine_cache(machine, i)); i++) {
		if (cache->level > level && strcmp(cache->type, "instruction") != 0) {
			level = cache->level;
			size = cache->size;
		}
	}
	hwt_machine_close(machine);
	if (size)
		return size;
	warnx("the kernel does not say how large the caches are; taking the last for %d KiB",
	      GUESSED_SIZE >> 10);
	return GUESSED_SIZE;
}

/*
 * One ring through every line, in an order that no prefetcher can follow: with these constants, a
 * linear congruence modulo a power of two visits each number once.
 */
static struct line *make_ring(size_t count)
{
	struct line *lines = aligned_alloc(sizeof(*lines), count * sizeof(*lines));

	if (!lines)
		err(1, "cannot allocate %zu MiB", count * sizeof(*lines) >> 20);
	for (size_t i = 0; i < count; i++)
		lines[i].next = &lines[(i * 1664525 + 1013904223) & (count - 1)];
	return lines;
}

int main(int argc, char **argv)
{
	bool large = argc == 2 && strcmp(argv[1], "large") == 0;
	size_t count = 1, laps = large ? LARGE_LAPS : SMALL_LAPS;
	struct line *ring, *at;
	uint64_t cache;

	if (!large && (argc != 2 || strcmp(argv[1], "small") != 0))
		errx(2, "usage: walk small|large");
	cache = last_level_size();
	/* The small walk must overflow the inner caches, or the last level would see nothing. */
	while (count * sizeof(*ring) < (large ? 3 * cache : cache / 6))
		count *= 2;
	ring = at = make_ring(count);
	for (size_t step = 0; step < laps * count; step++)
		at = at->next;
	if (at != ring)
		errx(1, "the ring is broken");
	printf("%zu laps through %zu KiB; the last-level cache holds %zu KiB\n", laps,
	       count * sizeof(*ring) >> 10, (size_t)(cache >> 10));
	free(ring);
	return 0;
}
