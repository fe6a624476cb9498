/* SPDX-License-Identifier: MIT */
/*
 * A program collects its own regions if its environment asks for a result. lib/measure defines
 * these calls. They are the only ones that go to a later folder, as such a program has no other
 * caller.
 */
#ifndef HWT_REGION_OWN_H
#define HWT_REGION_OWN_H

#include "region/store.h"

/* Returns NULL if no result is asked for. */
struct hwt_store *hwt_own_result_start(void);

/* Call it only if the program has a store. It does nothing unless the first call made that. */
void hwt_own_result_write(void);

/* Releases the store, and returns true, if the first call made it. */
bool hwt_own_result_end(void);

#endif
