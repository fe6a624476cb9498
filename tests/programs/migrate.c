// SPDX-License-Identifier: MIT
/* migrate TURNS: the work of migrate.h, as the region "both". */
#include <stdlib.h>

#include <hwtally.h>

#include "migrate.h"

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: migrate TURNS");
	HWT_BEGIN("both");
	spin_on_both(strtoull(argv[1], NULL, 10));
	HWT_END("both");
	return 0;
}
