/* SPDX-License-Identifier: MIT */
/* Signs of who else uses the counters, as facts of the host. */
#ifndef HWT_HOST_HOLDERS_H
#define HWT_HOST_HOLDERS_H

#include "host/host.h"

/*
 * The other processes with perf descriptors, a line each: process, descriptors and the program's
 * name, between tabs. A last line "incomplete" says that some could not be looked at.
 */
int hwt_host_perf_users(struct hwt_host *host, char **lines);

/* The boot log's line about counters that firmware had taken, which is empty if there is none. */
int hwt_host_firmware_line(struct hwt_host *host, char **line);

#endif
