/* SPDX-License-Identifier: MIT */
/* Findings and errors: what went wrong, why, and what to do about it. */
#ifndef HWTALLY_FINDING_H
#define HWTALLY_FINDING_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define HWT_PRINTF(string, first) __attribute__((format(printf, string, first)))

enum hwt_severity {
	HWT_NOTE,
	HWT_WARNING,
	HWT_ERROR,
};

/* Allocated by the library, so later releases may add members. */
struct hwt_finding {
	char *cause; /* a stable word, such as "paranoid" */
	enum hwt_severity severity;
	char *message;
	char *fix;	/* or NULL */
	char *evidence; /* or NULL */
};

/* Zero it for an empty list. */
struct hwt_findings {
	struct hwt_finding **items;
	size_t count;
};

/* "note", "warning" or "error". */
const char *hwt_severity_name(enum hwt_severity severity);

/*
 * Adds a finding, unless the list has one with this cause and message: that one then takes the
 * graver severity. `fix` may be NULL. Returns the list's finding, or NULL without memory.
 */
struct hwt_finding *hwt_findings_add(struct hwt_findings *list, enum hwt_severity severity,
				     const char *cause, const char *fix, const char *format, ...)
	HWT_PRINTF(5, 6);
struct hwt_finding *hwt_findings_add_copy(struct hwt_findings *list,
					  const struct hwt_finding *finding);

/* Adds this thread's last error, for a failure that does not end the work. */
struct hwt_finding *hwt_findings_add_error(struct hwt_findings *list, enum hwt_severity severity);

/* Adds copies of `more`. */
int hwt_findings_append(struct hwt_findings *list, const struct hwt_findings *more);

/* These accept NULL, so that they can wrap hwt_findings_add(). */
void hwt_finding_set_fix(struct hwt_finding *finding, const char *format, ...) HWT_PRINTF(2, 3);
void hwt_finding_set_evidence(struct hwt_finding *finding, const char *format, ...)
	HWT_PRINTF(2, 3);

/* The first finding with this cause, or NULL. */
const struct hwt_finding *hwt_findings_find(const struct hwt_findings *list, const char *cause);
bool hwt_findings_have(const struct hwt_findings *list, enum hwt_severity at_least);

/* Releases the findings, and leaves an empty list. */
void hwt_findings_clear(struct hwt_findings *list);

/* This thread's last error in parts. Never NULL; valid until the thread's next error. */
const struct hwt_finding *hwt_last_finding(void);

/*
 * Sets this thread's last error and keeps errno. The arguments may point into the last error, so
 * a caller can add context to it.
 */
void hwt_set_error(const char *cause, const char *fix, const char *format, ...) HWT_PRINTF(3, 4);

/* Replaces the last error's fix. */
void hwt_set_fix(const char *format, ...) HWT_PRINTF(1, 2);

/* Puts "CONTEXT: " before the last error's message. */
void hwt_prefix_error(const char *format, ...) HWT_PRINTF(1, 2);

/* Makes a finding this thread's last error. */
void hwt_raise(const struct hwt_finding *finding);

/* return hwt_fail(-EINVAL, cause, fix, format, ...); */
#define hwt_fail(err, ...) (hwt_set_error(__VA_ARGS__), (err))

/* return hwt_no_memory(); */
#define hwt_no_memory() hwt_fail(-ENOMEM, "no-memory", NULL, "out of memory")

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
