// SPDX-License-Identifier: MIT
/*
 * A mixture of ordinary code with no C library, which would choose its routines by the CPU. So it
 * runs the same instructions on any machine, and under the simulator.
 */
/* build: standalone -O2 -static -nostdlib -ffreestanding -fno-stack-protector -fno-sanitize=all */
#define COUNT 2000
#define BARE __attribute__((no_profile_instrument_function)) /* gcov needs the C library */

void _start(void);

static unsigned int values[COUNT], copies[COUNT];

BARE static int less(unsigned int a, unsigned int b)
{
	return a < b || (a == b && a & 1);
}

static int (*volatile comes_before)(unsigned int, unsigned int) = less;

BARE static void sort(unsigned int *items, int count)
{
	int low = 0;

	if (count < 2)
		return;
	for (int i = 0; i < count; i++) {
		unsigned int item = items[i];

		if (i == count - 1 || comes_before(item, items[count - 1])) {
			items[i] = items[low];
			items[low++] = item;
		}
	}
	sort(items, low - 1);
	sort(items + low, count - low);
}

BARE void _start(void)
{
	unsigned int state = 1;

	for (int i = 0; i < COUNT; i++)
		values[i] = state = state * 1664525 + 1013904223;
	sort(values, COUNT);
#if defined(__aarch64__)
	__asm__ volatile("mov x0, #0; mov x8, #93; svc #0" : : "r"(copies));
#else
	void *to = copies, *from = values;
	unsigned long size = sizeof(values);

	__asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
#if defined(__x86_64__)
	__asm__ volatile("syscall" : : "a"(60), "D"(0));
#else
	__asm__ volatile("int $0x80" : : "a"(1), "b"(0));
#endif
#endif
}
