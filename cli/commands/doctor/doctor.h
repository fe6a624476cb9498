/* SPDX-License-Identifier: MIT */
/* The doctor's reports. */
#ifndef CLI_DOCTOR_DOCTOR_H
#define CLI_DOCTOR_DOCTOR_H

#include <hwtally/doctor.h>

#include "common/cli.h"

#define RINGS 3

extern const char *const ring_keys[RINGS];

/* One of several machines. */
struct examined {
	const char *file;
	struct hwt_diagnosis *diagnosis;
};

void report_diagnosis(struct output *out, const struct hwt_diagnosis *diagnosis);
void report_side_by_side(struct output *out, const struct examined *examined, size_t count);
void report_causes(struct output *out);

void put_diagnosis(struct json_object *object, const struct hwt_diagnosis *diagnosis);

/* "cycles@fixed1 user", and "ok" or "wrong (x2)": to be freed. */
char *cell_name(const struct hwt_probe_row *row, int ring);
char *cell_text(const struct hwt_cell *cell);

#endif
