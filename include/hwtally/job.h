/* SPDX-License-Identifier: MIT */
/* Parallel jobs: a process's place in one, and one result made from those of its ranks. */
#ifndef HWTALLY_JOB_H
#define HWTALLY_JOB_H

#include <stdbool.h>

#include <hwtally/result.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* From the environment of Open MPI, MPICH or Slurm: the rank on this host, or -1 outside a job. */
int hwt_job_local_rank(void);

/* Records the host, the rank and the job's size. Outside a job it records the host if `always`. */
int hwt_result_set_job(struct hwt_result *result, bool always);

/*
 * Replaces %h with the host's name, %r with the rank, %p with the PID and %% with %. *path is to be
 * freed. %r outside a job is an error, because ranks that we cannot see would share one file.
 */
int hwt_job_expand_path(char **path, const char *pattern);

/* Results on their way into one. Only their counts are kept, so a large job fits in memory. */
struct hwt_merge;

int hwt_merge_new(struct hwt_merge **merge);
void hwt_merge_free(struct hwt_merge *merge);

/*
 * Adds a rank's result; results without ranks are numbered as they come. `source` names it in
 * messages. A result that cannot belong with the others is refused, and changes nothing.
 */
int hwt_merge_add(struct hwt_merge *merge, const struct hwt_result *result, const char *source);

/* Gives sums, shares and members, no metrics, and findings on outliers and absent ranks. */
int hwt_merge_finish(struct hwt_merge *merge, struct hwt_result **result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
