/* SPDX-License-Identifier: MIT */
/* The two reports of `explain`. Each returns the exit status. */
#ifndef CLI_EXPLAIN_REPORT_H
#define CLI_EXPLAIN_REPORT_H

#include "common/cli.h"
#include "commands/explain/trace.h"

int report_value(struct output *out, const struct hwt_subject *subject, uint64_t value,
		 const struct hwt_findings *findings);
int report_script(struct output *out, const struct trace *trace);

#endif
