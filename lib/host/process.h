/* SPDX-License-Identifier: MIT */
/*
 * What this process may do and where it runs, as facts of the host. Nothing here holds a host
 * name, a user name or a command line, so all of it may go into a snapshot.
 */
#ifndef HWT_HOST_PROCESS_H
#define HWT_HOST_PROCESS_H

#include "host/host.h"

enum hwt_container {
	HWT_NO_CONTAINER,
	HWT_DOCKER,
	HWT_PODMAN,
	HWT_KUBERNETES,
	HWT_OTHER_CONTAINER,
};

/* Gives the effective capabilities, or 0 if they are unknown. */
uint64_t hwt_host_capabilities(struct hwt_host *host);

/* Whether the program was given CAP_SYS_RAWIO as a file capability, which it has dropped since. */
bool hwt_host_is_limited(struct hwt_host *host);

/* In a nested user namespace, capabilities give no access to perf_event or the MSR device. */
bool hwt_host_in_user_namespace(struct hwt_host *host);

bool hwt_host_has_seccomp(struct hwt_host *host);
enum hwt_container hwt_host_container(struct hwt_host *host);

/* Gives the soft and the hard limit, which are UINT64_MAX where there is none. */
int hwt_host_limit(struct hwt_host *host, enum hwt_resource resource, uint64_t *soft,
		   uint64_t *hard);

#endif
