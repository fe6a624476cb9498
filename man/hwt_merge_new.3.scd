hwt_merge_new(3)

# NAME

hwt_merge_new, hwt_merge_add, hwt_merge_finish, hwt_merge_free,
hwt_count_imbalance, hwt_result_set_job, hwt_job_expand_path,
hwt_job_local_rank - the results of parallel jobs

# SYNOPSIS

```
#include <hwtally/job.h>

int hwt_result_set_job(struct hwt_result *result, bool always);
int hwt_job_expand_path(char **path, const char *pattern);
int hwt_job_local_rank(void);

int hwt_merge_new(struct hwt_merge **merge);
int hwt_merge_add(struct hwt_merge *merge, const struct hwt_result *result,
        const char *source);
int hwt_merge_finish(struct hwt_merge *merge, struct hwt_result **result);
void hwt_merge_free(struct hwt_merge *merge);
double hwt_count_imbalance(const struct hwt_count *count);
```

# DESCRIPTION

Each process of a parallel job has a number, its _rank_. The first three calls
learn about the job from the environment that Open MPI, MPICH or Slurm sets.
*hwt_result_set_job*() records the host, the rank and the job's size; outside a
job, it records the host only if _always_ is true. *hwt_job_expand_path*()
replaces %h, %r, %p and %% as *hwtally-stat*(1) does; _path_ is to be freed.
*hwt_job_local_rank*() is the rank on this host, or -1.

A merge sums results by the rules of *hwtally-report*(1). *hwt_merge_add*()
keeps only a result's counts, times and origin. _source_ is the name that messages use for that
result. *hwt_merge_finish*() gives a new result without metrics. Its counts have
_shares_, which say how each is spread over the ranks, and _outliers_. Its
_members_ are the ranks' own totals, each a result without regions or findings.
*hwt_count_imbalance*() is how far the busiest rank is above the mean, as a
fraction of the mean.

# RETURN VALUE

0 or a negative errno; see *hwt_last_error*(3). Results that do not belong
together give -EINVAL with the cause *results-differ*.

# SEE ALSO

*hwt_result_read*(3)
