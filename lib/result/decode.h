/* SPDX-License-Identifier: MIT */
#ifndef HWT_RESULT_DECODE_H
#define HWT_RESULT_DECODE_H

#include <hwtally/json.h>
#include <hwtally/result.h>

/* Makes a result from its JSON, which is untrusted. Keys that it does not know are passed over. */
int hwt_result_decode(struct hwt_result **result, struct json_object *root);

#endif
