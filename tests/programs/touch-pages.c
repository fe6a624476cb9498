// SPDX-License-Identifier: MIT
/* touch-pages N [ROUNDS MS]: takes N page faults, ROUNDS times, MS milliseconds apart. */
/* build: standalone */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "pages.h"

int main(int argc, char **argv)
{
	unsigned long rounds = argc == 4 ? strtoul(argv[2], NULL, 10) : 1;

	if (argc != 2 && argc != 4)
		errx(2, "usage: touch-pages N [ROUNDS MS]");
	while (rounds--) {
		touch_pages(strtoul(argv[1], NULL, 10));
		if (argc == 4)
			usleep((useconds_t)strtoul(argv[3], NULL, 10) * 1000);
	}
	return 0;
}
