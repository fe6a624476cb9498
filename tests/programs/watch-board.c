// SPDX-License-Identifier: MIT
/* watch-board CPUS: draws watch's screen for more CPUs than we have, and waits to be killed. */
/* build: output dep:ncursesw src:cli/commands/watch/board.c src:cli/commands/watch/screen.c */
/* build: src:cli/commands/watch/lazy_curses.c */
#include <stdlib.h>
#include <unistd.h>

#include "commands/watch/screen.h"

int main(int argc, char **argv)
{
	struct hwt_result *total = need(hwt_result_new()), *places = need(hwt_result_new());
	struct view view = { .title = "many CPUs", .per = HWT_PER_CPU };
	long cpus = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
	struct board board = { 0 };

	places->per = HWT_PER_CPU;
	places->elapsed_ns = total->elapsed_ns = 1000000000;
	for (int cpu = 0; cpu < cpus; cpu++) {
		struct hwt_count *count = need(hwt_figures_add_count(&places->figures, "cycles"));

		count->place.cpu = cpu;
		count->status = cpu == 100 ? HWT_MISSING : HWT_COUNTED;
		count->value = 1000000 * (uint64_t)(1 + cpu * 37 % 64);
	}
	if (hwt_figures_sum_places(&total->figures, &places->figures) || screen_open())
		return 1;
	/* A metric that no place has must not get a row. */
	need(hwt_figures_add_metric(&places->figures, "lacking"));
	need(hwt_figures_add_metric(&total->figures, "lacking"));
	board_update(&board, total, places);
	screen_draw(&board, &view);
	return pause();
}
