/* SPDX-License-Identifier: MIT */
/* What the report formats share among themselves. */
#ifndef CLI_OUTPUT_FORMATS_H
#define CLI_OUTPUT_FORMATS_H

#include "output/output.h"

/* The terminal's escape sequence, or NULL for plain text. */
const char *style_sequence(const struct output *out, enum style style);

/* Whether the text is all printable ASCII, and so needs no escaping. */
bool is_plain(const char *text);

/* A copy with \xNN for bytes that are not UTF-8, and for controls other than `allowed`. */
char *escape_controls(const char *text, const char *allowed);

/* The length of the next line of `text`: up to a newline, or to the last blank that fits. */
int line_length(const char *text, int room);

void result_as_table(struct output *out, const struct hwt_result *result);
void result_totals_as_table(struct output *out, const struct hwt_result *result);
void result_as_csv(struct output *out, const struct hwt_result *result);
void print_ranks(struct output *out, const struct hwt_result *result);
void print_result_findings(struct output *out, const struct hwt_result *result);

/* A line for each thread, process or cgroup. It prints nothing, and says so, if that is too wide.
 */
bool print_task_lines(struct output *out, const struct hwt_figures *figures);

#endif
