// SPDX-License-Identifier: MIT
/* The same work in every run: cache misses and hits, page walks, mispredictions and additions. */
/* build: x86_64 standalone -static -O1 */
#include <immintrin.h>
#include <stdint.h>

#define LINE 64
#define SIZE (1 << 20)

static char memory[SIZE];
static volatile double sum;

static void walk(void)
{
	uint64_t random = 1;

	for (int at = 0; at < SIZE; at += LINE) {
		random = random * UINT64_C(6364136223846793005) + 1;
		if (((volatile char *)memory)[at] == (char)(random >> 63))
			sum += 1;
	}
}

int main(void)
{
	for (int at = 0; at < SIZE; at += LINE) {
		((volatile char *)memory)[at] = 1;
		_mm_clflush(memory + at);
	}
	walk();
	walk();
	return 0;
}
