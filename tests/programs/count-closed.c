// SPDX-License-Identifier: MIT
/*
 * Interferes with its own counters, and prints what they then say of 100 page faults.
 * count-closed leader|process|member|reopened|disabled|disabled-inherit
 */
/* build: shared */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

#include <hwtally.h>
#include <hwtally/count.h>

#include "pages.h"
#include "pipes.h"

#define EVENTS "page-faults:u,minor-faults:u"

static void check(int result)
{
	if (result < 0)
		errx(1, "%s", hwt_last_error());
}

int main(int argc, char **argv)
{
	const char *how = argc > 1 ? argv[1] : "";
	int by_pid = strcmp(how, "process") == 0;
	struct hwt_options options = { sizeof(options), strstr(how, "inherit") ? HWT_INHERIT : 0 };
	int first = by_pid || strcmp(how, "leader") == 0 ? 3 :
		    strcmp(how, "member") == 0		 ? 4 :
							   0,
	    doubt;
	struct hwt_counters *counters, *other = NULL;
	struct hwt_sample *sample = NULL;
	struct hwt_value values[2];
	uint64_t raw[2];

	options.pid = by_pid ? getpid() : 0;
	closefrom(3);
	check(hwt_open(&counters, EVENTS, &options));
	if (first) {
		replace_descriptors(first);
	} else if (strcmp(how, "reopened") == 0) {
		closefrom(3);
		check(hwt_open(&other, EVENTS, NULL));
	} else {
		prctl(PR_TASK_PERF_EVENTS_DISABLE);
	}
	touch_pages(100);
	doubt = hwt_read(counters, raw);
	check(hwt_stop(counters) ?: hwt_start(counters) ?: hwt_sample(counters, &sample));
	check(hwt_delta(counters, NULL, sample, values));
	printf("%d %s %s %" PRIu64 "\n", doubt, hwt_status_name(values[1].status),
	       values[1].cause ?: "-", values[1].value / 100);
	hwt_sample_free(sample);
	hwt_close(counters);
	if (first)
		check_descriptors(first);
	if (other && hwt_read(other, raw))
		errx(1, "the other set was closed");
	hwt_close(other);
	return 0;
}
