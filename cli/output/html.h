/* SPDX-License-Identifier: MIT */
#ifndef CLI_OUTPUT_HTML_H
#define CLI_OUTPUT_HTML_H

#include "output/timeline.h"

/* Writes one page that needs no network. The timeline is empty, except for a series' sum. */
int output_html(struct output *out, const struct hwt_result *result,
		const struct timeline *timeline);

#endif
