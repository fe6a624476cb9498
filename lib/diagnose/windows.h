/* SPDX-License-Identifier: MIT */
/* The rules for Windows. Every system has them, as a snapshot may be read anywhere. */
#ifndef HWT_DIAGNOSE_WINDOWS_H
#define HWT_DIAGNOSE_WINDOWS_H

#include <hwtally/doctor.h>

bool hwt_machine_has_windows(struct hwt_machine *machine);

/* Makes the reason why the driver did not open the last error. */
void hwt_driver_not_opened(struct hwt_machine *machine, int err);

/* Takes the place of hwt_check_access(). */
void hwt_check_windows(struct hwt_machine *machine, struct hwt_diagnosis *report);

#endif
