hwt_result_read(3)

# NAME

hwt_result_read, hwt_result_write, hwt_writer_new, hwt_writer_write,
hwt_writer_free, hwt_result_add_run, hwt_result_add_interval,
hwt_figures_sum_places, hwt_runs_mean, hwt_runs_deviation - save, read and
combine results

# SYNOPSIS

```
#include <hwtally/result.h>

int hwt_result_write(const struct hwt_result *result, FILE *out);
int hwt_result_read(const char *path,
        int (*take)(struct hwt_result *result, void *context),
        void *context, struct hwt_findings *findings);

int hwt_writer_new(struct hwt_writer **writer);
int hwt_writer_write(struct hwt_writer *writer,
        const struct hwt_result *result, FILE *out);
void hwt_writer_free(struct hwt_writer *writer);

int hwt_result_add_run(struct hwt_result *total, const struct hwt_result *run);
double hwt_runs_mean(const struct hwt_runs *runs);
double hwt_runs_deviation(const struct hwt_runs *runs);

int hwt_result_add_interval(struct hwt_result *total,
        const struct hwt_result *interval);
int hwt_figures_sum_places(struct hwt_figures *sums,
        const struct hwt_figures *figures);
```

# DESCRIPTION

*hwt_result_write*() writes a result as JSON. It is indented, unless the result
is one interval of a _series_, as from *hwtally stat -I*; that takes one line.
The locale has no effect. *hwt_writer_write*() gives the same text, and keeps its
buffer from one result to the next, which suits a series.
*hwt_writer_free*() accepts NULL.

*hwt_result_read*() calls _take_ with each result in a file of JSON or JSON
Lines, or in standard input for "-". _take_ owns the result, and a value other
than 0 from it ends the reading and is returned. The file is untrusted, and only
one result is in memory at a time. A series that is cut in mid-line adds a
warning to _findings_, which may be NULL.

*hwt_result_add_run*() adds another run of the same events to _total_. The
values of _total_ become means, and each count's _runs_ keeps the value of every
run. *hwt_runs_deviation*() is their sample standard deviation.

*hwt_result_add_interval*() adds a series' next interval to _total_, which
starts as *hwt_result_new*(3) gives it. *hwt_figures_sum_places*() adds each
event's sum over all places, such as CPUs, to _sums_, which must be empty. A sum
that lacks a part has the status suspect. Metrics do not add up: work them out
from the sum with *hwt_result_add_metrics*(3).

# RETURN VALUE

0 or a negative errno; see *hwt_last_error*(3). *hwt_result_read*() gives -ENODATA
for a file that ends before its first result does.

# SEE ALSO

*hwt_result_new*(3), *hwt_collect*(3), *hwtally-report*(1)
