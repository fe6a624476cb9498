// SPDX-License-Identifier: MIT
/* touch-pages N [ROUNDS MS]: takes N page faults, in each of ROUNDS rounds MS milliseconds apart.
 */
/* build: standalone */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void touch(size_t pages)
{
	size_t page = (size_t)getpagesize(), size = (pages + 1) * page;
	volatile char *memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < pages; i++)
		memory[i * page] = 1;
	munmap((void *)memory, size);
}

int main(int argc, char **argv)
{
	unsigned long rounds = argc == 4 ? strtoul(argv[2], NULL, 10) : 1;

	if (argc != 2 && argc != 4)
		errx(2, "usage: touch-pages N [ROUNDS MS]");
	while (rounds--) {
		touch(strtoul(argv[1], NULL, 10));
		if (argc == 4)
			usleep((useconds_t)strtoul(argv[3], NULL, 10) * 1000);
	}
	return 0;
}
