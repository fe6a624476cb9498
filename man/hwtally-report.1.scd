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

A table lists each rank's host, time and, where they differ, command; of more than 16,
it lists those that failed or took longest. JSON and the page also have each rank's counts and
metrics. Past about 40,000 such counts, they list only the ranks that failed or are
outliers.

A rank is an outlier if its count differs from the median by at least a quarter, by
3.5 robust standard deviations, and by more than chance would explain in a small
count. There must be at least three ranks. The elapsed time and the time in each region
are judged likewise; they must differ by over 20 ms, and a region's also by 5% of the job's time.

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
	Writes one page that needs no network. See *THE PAGE*.

*--each*
	Shows the files one after another, not merged.

*--total*
	Shows a series' sum, not its intervals.

*--from* _time_; *--to* _time_
	Uses only a part of each series, in any format: the intervals whose middle is
	at or after *--from* and before *--to*. A _time_ counts from the start of the
	run, in seconds or with a unit, as in *1.5*, *200ms* or *2min*. The part keeps the
	run's command, exit status and earlier findings, and has the note *part-of-series*.

*--by* _what_; *--sort* _event_; *--top* _n_; *--annotate* _function_
	Choose the view of a profile, as in *hwtally-profile*(1). The page of a profile has
	a table for each grouping, a flame graph and the source. The profiles of several
	files are merged like their counts. Source comes only from the profile itself:
	*report* opens no file that a profile names. A profile may have at most 256 events,
	and stacks of 2,048 frames.

*--format* table|csv|json|folded|callgrind
	See *hwtally*(1). The last two are for profiles.

# THE PAGE

The page has the totals; a chart of each count and metric of a series; a heat
map and a table of the CPUs, threads or other places; a job's ranks; regions;
findings; and the machine. Pressing a table's heading sorts it. The page fits a
phone, follows the reader's choice of light or dark, and prints every row.

A missing value is a red gap. A line below a chart or a cell marks a value that is
suspect (red), or scaled or estimated (amber). A tick above a chart marks an interval
that ended late. All charts and the heat map show the same time, which is kept in the
page's address.

[[ *To*
:[ *Keyboard*
:[ *Mouse*
:[ *Finger*
|  Read a value
:  Tab to a chart, then the arrows, Home or End
:  Point
:  Tap
|  Zoom
:  + and -
:  Drag, or Ctrl and the wheel
:  Pinch
|  Move in time
:  Page Up and Page Down
:  Shift and drag
:  Drag
|  See the whole run
:  0
:  Double-click
:  The button All

A page holds up to 8,192 series, each of which is one count or metric of one place or
of their sum, and 2,000,000 values in all: for example, 100,000 intervals of 20
series. Past that many values, neighbouring intervals are joined, keeping their lowest
and highest value, and the page gives the *--from* and *--to* for the part that is in view.

The series of a job's ranks are not added up, because each is timed from its own start.
Up to eight ranks share each chart, and the heat map has a row for every rank.

# EXIT STATUS

0 for success; 1 for a file that cannot be read or merged, or a metric whose
events were not saved; 2 for a mistake in the options.

# SEE ALSO

*hwtally*(1), *hwtally-stat*(1), *hwtally-profile*(1), *hwt_result_read*(3), *hwt_merge_new*(3)
