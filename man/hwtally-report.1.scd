hwtally-report(1)

# NAME

hwtally-report - show saved results, merge a job's ranks, or draw a page

# SYNOPSIS

*hwtally report* [_options_] _file_...

# DESCRIPTION

Shows results that were saved with *--format json*, as a table, CSV, JSON or an HTML
page. A _file_ of *-* is standard input. A file holds one result, or a _series_ of
intervals from *hwtally stat -I*.

It also reads our own CSV, and the output of *perf stat -x* and *perf stat -j*.
These record less than our JSON, and a note says what they lack.

A series may be of any length. If it stops before the end of its run, it opens with the warning
*file-cut*. One result or interval may have at most 64 MiB, 4,096 events for each
CPU or other place, 4,096 findings (errors, warnings and notes) and 1,024 levels of
nested regions.

Several files are merged. They usually come from the processes, or _ranks_, of
one MPI or Slurm job. Each count becomes the sum over the files, with its
minimum, median, maximum and imbalance, which is the maximum divided by the
mean, minus one. Metrics are worked out again from the sums, and the elapsed
time is the longest. A series contributes its total. Findings name absent ranks
and outliers.

A rank is an outlier if its count differs from the median by at least a quarter, by
3.5 robust standard deviations, and by more than chance would explain in a small
count. There must be at least three ranks.

# WHAT MERGES

A suspect sum has a value that is probably wrong, and a missing one has none. The
uncore is the counters outside the cores, which all ranks on a host share.

[[ *The results*
:[ *Outcome*
|  An estimate and a count; the same rank twice; jobs of different sizes; no event in common
:  Refused
|  An event that some lack, or count in other modes (user or kernel)
:  Its sum is suspect
|  Different models of one vendor
:  Raw and vendors' events are missing
|  Different vendors
:  Only the kernel's own events are summed
|  Ranks that counted the same CPUs of one host
:  One of them is in the sums
|  Ranks that counted the uncore of one host
:  Those counts are taken from one of them; with *-C* or *-G*, their sum is suspect
|  A file that is empty or cut short, as a killed rank leaves it
:  Left out, with the warning *file-cut*

# OPTIONS

*-M*, *--metrics* _list_; *--metrics-file* _file_
	Works out more metrics from the saved counts, as in *hwtally-stat*(1).

*--html* _page_
	Writes one page that needs no network: time series, a heat map of CPUs or other
	places over time, totals, regions, findings and the machine. Missing data is a
	gap with its cause. A series is thinned to at most 512 steps, each with its
	lowest and highest value; a page holds up to 8,192 series.

*--each*
	Shows the files one after another, not merged.

*--total*
	Shows a series' sum, not its intervals.

*--by* _what_; *--sort* _event_; *--top* _n_; *--annotate* _function_
	Choose the view of a profile, as in *hwtally-profile*(1). The page of a profile has
	a table for each grouping, a flame graph and the source. The profiles of several
	files are merged like their counts. Source comes only from the profile itself:
	*report* opens no file that a profile names. A profile may have at most 256 events,
	and stacks of 2,048 frames.

*--format* table|csv|json|folded|callgrind
	See *hwtally*(1). The last two are for profiles.

# EXIT STATUS

0 for success; 1 for a file that cannot be read or merged, or a metric whose
events were not saved; 2 for a mistake in the options.

# SEE ALSO

*hwtally*(1), *hwtally-stat*(1), *hwtally-profile*(1), *hwt_result_read*(3), *hwt_merge_new*(3)
