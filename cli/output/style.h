/* SPDX-License-Identifier: MIT */
/* What the report formats share among themselves. */
#ifndef CLI_OUTPUT_STYLE_H
#define CLI_OUTPUT_STYLE_H

#include "output/output.h"

/* The terminal's escape sequence, or NULL for plain text. */
const char *style_sequence(const struct output *out, enum style style);

/* Writes one CSV cell, without the comma. */
void csv_cell(FILE *file, const char *text);

void result_as_table(struct output *out, const struct hwt_result *result);
void result_as_csv(struct output *out, const struct hwt_result *result);

#endif
