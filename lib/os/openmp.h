/* SPDX-License-Identifier: MIT */
/* The OpenMP runtime that this process may have, and the work of its threads. Nothing allocates. */
#ifndef HWT_OS_OPENMP_H
#define HWT_OS_OPENMP_H

#include <hwtally/util.h>

/* A store holds these numbers. */
enum hwt_team_role {
	HWT_SERIAL, /* the thread is in no parallel section */
	HWT_LEADER, /* it has started all those that it is in */
	HWT_WORKER,
};

bool hwt_has_openmp(void);
enum hwt_team_role hwt_openmp_role(void);

struct hwt_thread_times {
	uint64_t own_ns;
	uint64_t others_ns; /* of the process's other threads, those that have ended too */
};

struct hwt_thread_times hwt_read_thread_times(void);

#endif
