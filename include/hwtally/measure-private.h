/* SPDX-License-Identifier: MIT */
/*
 * What only our own programs need of a measurement. This header is not installed, and the shared
 * library does not export its functions.
 */
#ifndef HWTALLY_MEASURE_PRIVATE_H
#define HWTALLY_MEASURE_PRIVATE_H

#include <hwtally/measure.h>
#include <hwtally/metric.h>
#include <hwtally/targets.h>

/*
 * A flag of the options: this program closes no descriptor that it did not open. That saves asking
 * the kernel about each, of which a process with thousands of threads needs many.
 */
#define HWT_OWN_DESCRIPTORS (1 << 14)

/* A backend's own spelling of a name in any letter case, or NULL if there is no such backend. */
const char *hwt_backend_name(const char *name);

/* Whether the backend programs the counters itself, and so counts CPUs. NULL is the default one. */
bool hwt_backend_is_direct(const char *name);

/* The row of a breakdown that the counts of an online CPU go to. */
struct hwt_place hwt_place_of_cpu(struct hwt_machine *machine, int cpu, enum hwt_per per);

/* A sentence that says which of the options do not go together, or NULL. */
const char *hwt_measurement_conflict(const struct hwt_measurement_options *options);

/*
 * Checks now, for each event of a running measurement that has not advanced yet, whether it can. It
 * is for a program that is about to give up the privilege which that check needs.
 */
int hwt_measurement_check_zeros(struct hwt_measurement *measurement);

/* Opens a measurement of the same events for another cgroup. It reads no file again, and has no
 * metrics. */
int hwt_measurement_open_like(struct hwt_measurement **measurement,
			      const struct hwt_measurement *first, const char *cgroup);

/* Gives the interval of the last hwt_measurement_read() again, broken down in another way. */
int hwt_measurement_reread(struct hwt_measurement *measurement, enum hwt_per per,
			   struct hwt_result **interval);

/* Loads the options' recipe files. Free *metrics even after a failure. */
int hwt_metrics_load_options(struct hwt_metrics **metrics,
			     const struct hwt_measurement_options *options,
			     struct hwt_machine *machine);

/* The same, and it selects the metrics that the options ask for. */
int hwt_metrics_from_options(struct hwt_metrics **metrics,
			     const struct hwt_measurement_options *options,
			     struct hwt_machine *machine);

/* Leaves only those of an interval's findings that are not yet in `reported`, and adds them to it.
 */
int hwt_findings_drop_repeated(struct hwt_findings *findings, struct hwt_findings *reported);

#endif
