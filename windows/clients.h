/* SPDX-License-Identifier: MIT */
/* What the device does for its open handles. Any thread may call these, at PASSIVE_LEVEL. */
#ifndef HWTALLY_WINDOWS_CLIENTS_H
#define HWTALLY_WINDOWS_CLIENTS_H

#include <hwtally/driver.h>

#include "module.h"

/* Those that return a number return 0 or a negative errno. */
int clients_start(void);
void clients_stop(void);

int client_run(struct client *client, struct hwtally_op *ops, u32 count);
int client_cpuid(struct hwtally_driver_cpuid *request);

/* Restores what a client has changed. */
void client_release(struct client *client);

/*
 * Restores what any client has changed, and marks its counters as lost. This one may be called up
 * to DISPATCH_LEVEL. Above PASSIVE_LEVEL it cannot wait, and leaves the work to the next request.
 */
void clients_notice_sleep(void);

#endif
