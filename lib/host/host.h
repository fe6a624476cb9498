/* SPDX-License-Identifier: MIT */
/*
 * The only source of a machine's facts: files under /sys and /proc, CPUID, and the outcome of
 * probes.
 *
 * A live host asks the machine, and remembers the answers while it is recording. A stored host
 * gives what a snapshot or a dump holds, and -ENODATA for the rest. These calls leave the last
 * error alone, because an unreadable file is a fact, not a failure.
 */
#ifndef HWT_HOST_HOST_H
#define HWT_HOST_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <hwtally/cpuset.h>

#include "os/paths.h"
#include "os/process.h"

struct hwt_host;

/* `file` is a snapshot or a dump; NULL is this machine. This call does set the last error. */
int hwt_host_open(struct hwt_host **host, const char *file);
void hwt_host_close(struct hwt_host *host);
bool hwt_host_is_live(const struct hwt_host *host);

/*
 * The path is a format. *text is a new string without the last newline; `text` may be NULL. After
 * a failure the result is as it was.
 */
int hwt_host_read(struct hwt_host *host, char **text, const char *path, ...)
	__attribute__((format(printf, 3, 4)));
int hwt_host_read_number(struct hwt_host *host, int64_t *number, const char *path, ...)
	__attribute__((format(printf, 3, 4)));
int hwt_host_read_cpus(struct hwt_host *host, struct hwt_cpuset *cpus, const char *path, ...)
	__attribute__((format(printf, 3, 4)));

/* *names is a new string: a folder's entries in version order, one on each line. */
int hwt_host_list(struct hwt_host *host, char **names, const char *path, ...)
	__attribute__((format(printf, 3, 4)));

/* `cpu` may be -1 for any. It fails where there is no CPUID. */
int hwt_host_cpuid(struct hwt_host *host, int cpu, uint32_t leaf, uint32_t subleaf,
		   struct hwt_cpuid *registers);

/*
 * A fact that takes more than reading a file. `probe` runs on a live host only, and returns 0 and
 * perhaps a new string, or a negative errno. `text` may be NULL where the errno is the answer.
 */
typedef int hwt_probe_fn(char **text, const void *argument);
int hwt_host_probe(struct hwt_host *host, char **text, hwt_probe_fn *probe, const void *argument,
		   const char *name, ...) __attribute__((format(printf, 5, 6)));

/* Whether a file can be read and holds this text. */
bool hwt_host_file_has(struct hwt_host *host, const char *path, const char *part);

/* Keeps the text of a file that was read out of a snapshot. From now on it reads as empty. */
void hwt_host_withhold(struct hwt_host *host, const char *path);

/* Whether CPUID is all that is known. */
bool hwt_host_is_dump(const struct hwt_host *host);

/* From now on each question is asked once, and its answer is kept for a snapshot. */
void hwt_host_record(struct hwt_host *host);

/* Writes the answers so far. It sets the last error, and an existing file survives a failure. */
int hwt_host_save(struct hwt_host *host, const char *file);

/* Cuts a line of a fact at its tabs. Returns false unless it has exactly `count` fields. */
bool hwt_split_fields(char *line, char **fields, size_t count);

/* Visits each line of a string, which it cuts up. */
#define hwt_for_each_line(line, text)                                       \
	for (char *rest_ = (text), *line; ((line) = strsep(&rest_, "\n"));) \
		if (*(line))

#endif
