/* SPDX-License-Identifier: MIT */
/* What the files of the profile's model share. */
#ifndef HWT_RESULT_PROFILE_PARTS_H
#define HWT_RESULT_PROFILE_PARTS_H

#include <hwtally/profile.h>
#include <hwtally/util.h>

#include "result/profile/index.h"

/* Points *text at the profile's own copy. NULL stays NULL. */
int hwt_profile_keep(struct hwt_profile *profile, const char **text);

/* These are for frames whose texts belong to one profile. */
uint64_t hwt_frame_hash(const struct hwt_frame *frame);
bool hwt_same_frame(const struct hwt_frame *a, const struct hwt_frame *b);

#endif
