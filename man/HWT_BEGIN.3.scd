HWT_BEGIN(3)

# NAME

HWT_BEGIN, HWT_END, hwt_region_begin, hwt_region_end, hwt_site_begin,
hwt_site_end - mark a part of a program

# SYNOPSIS

```
#include <hwtally.h>

HWT_BEGIN(name);
HWT_END(name);
void hwt_region_begin(const char *name);
void hwt_region_end(const char *name);
```

# DESCRIPTION

These mark the beginning and the end of a _region_, a named part of the calling
thread's work. *hwtally stat --regions* reports each region's calls, time and
counts, less the cost of measuring. When the program is not being measured, the
marks do next to nothing. Regions may nest and recurse. A forked child counts
its own regions.

The macros are statements. They take a constant string, which is looked up once
for each place in the source. The functions take any string, copy it, and look
it up at each call. *hwt_site_begin* and *hwt_site_end* are what the macros
call; do not call them yourself. Defining *HWT_NO_REGIONS* before the header
compiles all of them out.

In an OpenMP program, put the marks inside the parallel section. A region's first
eight calls there make a few system calls, to notice marks around a section.
Otherwise, after a thread's first call there is no lock or allocation, and no system call
where user space may read the counters. They leave *errno* unchanged. Do not
call them from a signal handler.

# ERRORS

They never fail. An end without its begin is ignored, and a call that is left
open is dropped when a region around it ends. The result reports these mistakes,
and any regions past the limits. The limits are 1,000 levels, 16,384 names of
511 bytes, 32 events, 262,144 threads, and about a million regions in all
threads together.

# ENVIRONMENT

A mistake in a variable is reported in the result. Setuid programs ignore them.

*HWTALLY_REGIONS*
	Set by *hwtally stat --regions*. It overrides the others.

*HWTALLY_OUTPUT*
	A file for the result, as JSON, written when the program exits. %h, %r and %p
	in its name are the host, the process's rank in an MPI or Slurm job, and the
	PID. If it cannot be written, a line on standard error says why. The
	programs that it starts or becomes add to the same file.

*HWTALLY_FAMILY*
	Set by the library, so that those programs find their common result.

*HWTALLY_EVENTS*, *HWTALLY_METRICS*
	The events and metrics of that result, as for *-e* and *-M* of *hwtally-stat*(1).

*HWTALLY_PER*
	*thread* keeps the threads apart.

# SEE ALSO

*libhwtally*(3), *hwtally-stat*(1), *hwtally-compare*(1), *hwt_bench*(3),
*hwt_regions_new*(3)
