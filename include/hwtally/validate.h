/* SPDX-License-Identifier: MIT */
/* Holds counters against workloads whose answers are known. */
#ifndef HWTALLY_VALIDATE_H
#define HWTALLY_VALIDATE_H

#include <stdbool.h>
#include <stdint.h>

#include <hwtally.h>
#include <hwtally/finding.h>
#include <hwtally/machine.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum hwt_check_verdict {
	HWT_CHECK_PASS,
	HWT_CHECK_FAIL,
	HWT_CHECK_MISSING, /* the event cannot be counted */
	HWT_CHECK_SKIPPED, /* the workload cannot be made on this machine */
};

/* One event in one workload. Later releases may add members. */
struct hwt_check {
	const char *workload;
	const char *event;
	bool hardware; /* the event is the processor's, not the kernel's */
	int cpu;
	uint64_t expected;
	uint64_t low; /* what passes, inclusive */
	uint64_t high;
	uint64_t measured; /* meaningless if the status is HWT_MISSING */
	enum hwt_status status;
	enum hwt_check_verdict verdict;
	const char *cause; /* or NULL */
};

/*
 * Runs the workloads on the calling thread, calls `take` with each check, and stops at its first
 * error. A check lasts for one call. `events` narrows the checks to a list, or is NULL. Of the
 * options, `machine` is needed; `cpus` are those to check, by default one of each core type. For
 * the backend "estimate", `command` is a program that passes one more argument to
 * hwt_validate_work().
 */
int hwt_validate(const char *events, const struct hwt_options *options,
		 int (*take)(const struct hwt_check *check, void *context), void *context,
		 struct hwt_findings *findings);

/* Runs "WORKLOAD" or "WORKLOAD:TURNS", and counts nothing. */
int hwt_validate_work(struct hwt_machine *machine, const char *workload);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
