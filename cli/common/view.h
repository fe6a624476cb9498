/* SPDX-License-Identifier: MIT */
/* The options that choose a view of a profile. */
#ifndef CLI_VIEW_H
#define CLI_VIEW_H

#include "common/cli.h"
#include "output/profile.h"

enum {
	OPTION_BY = 0x900,
	OPTION_SORT,
	OPTION_TOP,
	OPTION_ANNOTATE,
};

/* clang-format off */
#define VIEW_OPTIONS                                       \
	{ "by", required_argument, NULL, OPTION_BY },      \
	{ "sort", required_argument, NULL, OPTION_SORT },  \
	{ "top", required_argument, NULL, OPTION_TOP },    \
	{ "annotate", required_argument, NULL, OPTION_ANNOTATE }
#define VIEW_HELP                                                                         \
	"  --by WHAT            a profile's rows: function, line, file, module or thread\n" \
	"  --sort EVENT         the event that orders the rows\n"                           \
	"  --top N              show N rows, or all\n"                                      \
	"  --annotate FUNCTION  show its source, with the counts beside it\n"
/* clang-format on */

/* Handles one of the options above. Returns false for any other. */
bool view_option(struct profile_view *view, const struct call *call, int option);

/* Exits if the options do not go with the format. */
void check_view(const struct profile_view *view, const struct call *call);

#endif
