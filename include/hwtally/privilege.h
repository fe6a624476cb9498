/* SPDX-License-Identifier: MIT */
/*
 * For programs that an administrator may give CAP_SYS_RAWIO as a file capability, so that they
 * hold more privilege than the user who runs them.
 */
#ifndef HWTALLY_PRIVILEGE_H
#define HWTALLY_PRIVILEGE_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum hwt_keep {
	HWT_KEEP_DEVICES = 1 << 0, /* the MSR devices, opened while that is still allowed */
	HWT_KEEP_PERFMON = 1 << 1, /* CAP_PERFMON, if the file has that too */
};

/*
 * Gives up every capability and ID that came from the program's file, apart from `keep`. It does
 * nothing unless CAP_SYS_RAWIO is among them, so nothing for root.
 *
 * Call it before starting a thread, and before opening any file that the user names: that file may
 * be a device. A later call can keep less. While devices are kept the process cannot be traced, so
 * perf_event cannot attach to a child that it forks. After a failure, exit.
 */
int hwt_privilege_drop(unsigned int keep);

/*
 * Whether hwt_privilege_drop() had something to give up. The library then touches only counter
 * registers and their counting bits, and refuses HWT_FORCE.
 */
bool hwt_privilege_limited(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
