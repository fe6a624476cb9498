/* SPDX-License-Identifier: MIT */
/* What the files of the profile's model share. */
#ifndef HWT_RESULT_PROFILE_PARTS_H
#define HWT_RESULT_PROFILE_PARTS_H

#include <hwtally/profile.h>
#include <hwtally/util.h>

#include "result/profile/index.h"

#define HWT_PROFILE_DATA_VERSION 1

/* Points *text at the profile's own copy. NULL stays NULL. */
int hwt_profile_keep(struct hwt_profile *profile, const char **text);

/* These are for frames whose texts belong to one profile. */
uint64_t hwt_frame_hash(const struct hwt_frame *frame);
bool hwt_same_frame(const struct hwt_frame *a, const struct hwt_frame *b);

/* Here threads are equal only if their names are too, since hosts use the same numbers. */
int hwt_profile_add_named_thread(struct hwt_profile *profile,
				 const struct hwt_profile_thread *thread, uint32_t *index);

/*
 * Adds `part` to a profile that no result has yet. `counts` says for each of the part's events
 * which of the sum's counts it belongs to, and `label` goes after its threads' names. Without a
 * label the part is another run of the same command, whose threads are those of the sum.
 */
int hwt_profile_add(struct hwt_profile *sum, const struct hwt_profile *part, const size_t *counts,
		    const char *label);

/* Folds one more run into a result of `before` runs, whose counts already hold it. */
int hwt_profile_add_run(struct hwt_result *total, size_t before, const struct hwt_profile *run);

/* *source is valid until the next one is added. Its lines must be added in order. */
int hwt_profile_add_source(struct hwt_profile *profile, const char *file, const char *cause,
			   struct hwt_profile_source **source);
int hwt_source_add_line(struct hwt_profile_source *source, unsigned int number, const char *text,
			size_t length);

/* The value of a result's key "profile". Decoding needs a result that has its counts. */
int hwt_profile_write(const struct hwt_result *result, FILE *out);
int hwt_profile_decode(struct hwt_result *result, struct json_object *root);

#endif
