/* SPDX-License-Identifier: MIT */
/* Regions for an interpreter's binding, whose own cost is subtracted too. */
#ifndef HWTALLY_BINDING_H
#define HWTALLY_BINDING_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* These are hwt_region_begin() and hwt_region_end(), for the binding to call. */
void hwt_binding_begin(const char *name);
void hwt_binding_end(const char *name);

/*
 * Measures what the binding adds to those calls. `pattern` must run an empty region inside another,
 * with these names, as a program would. Returns 1 if regions are being recorded, and otherwise 0.
 */
int hwt_binding_calibrate(void (*pattern)(const char *outer, const char *inner));

/* Says that other tasks have run in this thread while the region was open. */
void hwt_binding_suspended(const char *name);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
