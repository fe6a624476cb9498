/* SPDX-License-Identifier: MIT */
/* What the rest of the library may know of a machine, beyond the public interface. */
#ifndef HWT_MACHINE_MACHINE_H
#define HWT_MACHINE_MACHINE_H

#include <hwtally/machine.h>

#include "host/host.h"

#define HWT_PMU_DIR "/sys/bus/event_source/devices"

struct hwt_host *hwt_machine_host(struct hwt_machine *machine);

/* The counters of this type that the NMI watchdog is expected to hold, as a mask. */
uint64_t hwt_watchdog_counters(struct hwt_machine *machine, const struct hwt_core_type *type);

#endif
