/* SPDX-License-Identifier: MIT */
/* The views of a profile. output_result() reaches them through output_profile(). */
#ifndef CLI_OUTPUT_PROFILE_H
#define CLI_OUTPUT_PROFILE_H

#include <hwtally/profile.h>

#include "output/output.h"

/* What the user has asked to see. Zero it for what the profile was saved with. */
struct profile_view {
	bool has_by;
	enum hwt_by by;
	const char *sort;     /* the event that orders the rows */
	size_t top;	      /* how many rows a table has */
	const char *annotate; /* the function whose source is shown in place of the rows */
};

/*
 * Sets the grouping and the order of a result's profile. It fails if the view or the format needs
 * a profile, an event or a function that the result lacks.
 */
int profile_view_apply(const struct profile_view *view, enum format format,
		       struct hwt_result *result);

/* These give new strings. A frame without a function is named after what is known of it. */
char *frame_name(const struct hwt_frame *frame);
char *frame_place(const struct hwt_frame *frame); /* "solve.c:41", or else the module */

/* Fits a name into `room` bytes. It gives up template arguments first, then parameters. */
char *shorten_name(const char *name, size_t room);

/* Whether `wanted` is the function's name, perhaps without its scope, arguments or parameters. */
bool names_function(const char *wanted, const struct hwt_frame *frame);

/* A source line with blanks for its tabs, as a new string. */
char *expand_tabs(const char *text);

static inline const struct hwt_count *profile_total(const struct hwt_result *result, size_t event)
{
	return result->figures.counts[result->profile->events[event].count];
}

int output_profile(struct output *out, const struct hwt_result *result);

/* The first two print the part of a table that lies between the totals and the findings. */
int profile_as_table(struct output *out, const struct hwt_result *result);
int profile_as_listing(struct output *out, const struct hwt_result *result);
int profile_as_csv(struct output *out, const struct hwt_result *result);
int profile_as_folded(struct output *out, const struct hwt_result *result);
int profile_as_callgrind(struct output *out, const struct hwt_result *result);

/* Adds the data that page/profile.js draws. It accepts a result without a profile. */
int profile_put_page_data(struct output *out, const struct hwt_result *result);

#endif
