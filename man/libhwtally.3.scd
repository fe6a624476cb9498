libhwtally(3)

# NAME

libhwtally - overview of the library for counting CPU events

# SYNOPSIS

```
#include <hwtally.h>
#include <hwtally/measure.h>
```

Compile and link with *pkg-config --cflags --libs hwtally*.

# DESCRIPTION

The library counts _events_, such as instructions or cache misses, on the
processor's performance counters. It has two tiers. Most programs need only the
few calls of the first. The second is for tools that describe a machine, encode
events or program registers. Later releases keep the calls of both.

# FOR PROGRAMS

*hwt_open*(3), *hwt_read*(3), *hwt_sample*(3), *hwt_delta*(3), *hwt_close*(3)
	Count a piece of your own code. *hwt_read*() is the fastest way to read the
	counters. *hwt_sample*() and *hwt_delta*() also say of each count how it was
	obtained.

*HWT_BEGIN*(3), *HWT_END*(3)
	Mark named parts of your program, which *hwtally stat --regions* then
	reports.

*hwt_measurement_open*(3), *hwt_measurement_run*(3), *hwt_measurement_close*(3)
	Do all that *hwtally-stat*(1) does: count a command or a machine, repeat the
	run, and work out formulas. *hwt_result_write*(3) prints the result as JSON,
	and *hwt_result_free*(3) frees it.

*hwt_bench*(3)
	Measure one call of a very small function.

*hwt_last_error*(3)
	Say why a call failed, and how to fix that.

# FOR TOOLS

Each page describes several related calls. The headers are in _hwtally/_.

[[ *Page*
:[ *Header*
:[ *Subject*
|  *hwt_machine_open*(3)
:  machine.h
:  The processor, its caches and its counters
|  *hwt_cpuset_parse*(3)
:  cpuset.h
:  Sets of CPUs
|  *hwt_events_parse*(3)
:  event.h
:  Events' names and hardware codes
|  *hwt_assign*(3)
:  event.h
:  Choosing a counter for each event
|  *hwt_catalog_add*(3)
:  catalog.h
:  Vendors' event files
|  *hwt_metrics_new*(3)
:  metric.h
:  Formulas over counts
|  *hwt_start*(3)
:  count.h
:  Running a command step by step
|  *hwt_regions_new*(3)
:  region.h
:  Collecting other programs' regions
|  *hwt_result_new*(3)
:  result.h
:  Building and inspecting results
|  *hwt_result_read*(3)
:  result.h
:  Saving, reading and summing results
|  *hwt_merge_new*(3)
:  job.h
:  Merging a parallel job's results
|  *hwt_findings_add*(3)
:  finding.h
:  Errors, warnings and notes
|  *hwt_doctor*(3)
:  doctor.h
:  What can be counted here
|  *hwt_validate*(3)
:  validate.h
:  Checking counters against known answers
|  *hwt_registers_open*(3)
:  register.h
:  The counter registers and their fields
|  *hwt_msr_read*(3)
:  msr.h
:  Reading and writing registers
|  *hwt_program_open*(3)
:  program.h
:  Leaving counters running
|  *hwt_privilege_drop*(3)
:  privilege.h
:  Giving up a file capability

# ERRORS

Unless its page says otherwise, a call returns 0 or a negative errno. After a
failure, *hwt_last_error*(3) gives the cause and the fix.

The library never exits or installs a signal handler. It prints only if it cannot
write the file that *HWTALLY_OUTPUT* names; see *HWT_BEGIN*(3).

# SEE ALSO

*hwtally*(1), which defines the terms that these pages use, and *hwtally-events*(7)
