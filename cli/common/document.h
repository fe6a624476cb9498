/* SPDX-License-Identifier: MIT */
/* What the commands' JSON reports have in common. */
#ifndef CLI_DOCUMENT_H
#define CLI_DOCUMENT_H

#include <json.h>

#include <hwtally/cpuset.h>
#include <hwtally/json.h>

/* "cpus": "0-3,8" */
void put_cpus(struct json_object *object, const struct hwt_cpuset *cpus);

/* "counters": ["pmc0", "fixed1"] */
void put_counters(struct json_object *object, uint64_t counters);

void put_hex_or_null(struct json_object *object, const char *key, uint64_t value, bool known);

#endif
