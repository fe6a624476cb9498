/* SPDX-License-Identifier: MIT */
/* A program that collects its own regions, because its environment asks for a result. */
#ifndef HWT_REGION_OWN_H
#define HWT_REGION_OWN_H

#include "region/store.h"

/* Returns NULL if no result is asked for. */
struct hwt_store *hwt_own_result_start(void);

/* Does nothing unless the first has returned a store. */
void hwt_own_result_write(void);

#endif
