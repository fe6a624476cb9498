/* SPDX-License-Identifier: MIT */
/* Findings that go with a table. */
#ifndef CLI_NOTES_H
#define CLI_NOTES_H

#include "output/output.h"

/* Below an aligned table. CSV is one table and nothing else, so they go to standard error. */
static inline void output_findings_after(struct output *out, const struct hwt_findings *findings)
{
	struct output errors;

	if (!findings->count)
		return;
	if (out->format == FORMAT_CSV) {
		output_init(&errors, stderr, FORMAT_TABLE);
		out = &errors;
	} else {
		output_text(out, STYLE_PLAIN, "\n");
	}
	output_findings(out, findings);
}

#endif
