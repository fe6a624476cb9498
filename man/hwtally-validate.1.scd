hwtally-validate(1)

# NAME

hwtally-validate - check the counters against workloads with known answers

# SYNOPSIS

*hwtally validate* [*-e* _list_] [*-C* _cpus_] [*--backend* _name_ | *--estimate*]

*hwtally validate --run* _workload_[:_turns_]

# DESCRIPTION

Checks whether the counters count correctly. It runs workloads whose counts are known,
in user mode, and prints for each event the expected count, the range that passes, the
measured count and a verdict. A workload is a loop, and a _turn_ is one iteration. The
measured count is the difference between a long run and a run of one turn, so the cost
of counting is not in it. A count that fails is taken up to three times, because other
work on the CPU can spoil one. These are the workloads:

*loop*
	Each turn has four instructions and one branch, and both counts must be within
	0.5%. *cycles* and *ref-cycles* need only be plausible, so an error by a small
	factor passes.

*steady-branches*, *random-branches*
	*branch-misses* must occur in at most 2% of the turns of the first, and in 40%
	to 60% of those of the second.

*chase-l1*, *chase-l2*, *chase-llc*, *chase-memory*
	A chase follows a chain of pointers, with one load in each turn. Its memory
	fits the named level of cache, and is at least three times the size of the
	level before. They check *L1-dcache-loads*, *L1-dcache-load-misses*,
	*llc-references* and *llc-misses*. Where one miss in each turn is expected, 0.6
	to 2.5 pass, because caches keep some lines and prefetch others. These limits
	come from reasoning, not from real processors. The last chase uses three to six
	times as much memory as the last-level cache holds.

	A chase that fits a cache may still miss it in 30% of its loads, and in 60% for
	the L2, where small pages can crowd into the same sets. On a shared machine,
	others can keep the chase out of the cache altogether. So the limit rises with
	the time that a load took. It starts to rise at 8 ns for the L2 and at 20 ns
	for the last level, and allows a miss in each turn at 20 and 60 ns. A chase
	that fails is tried again in other pages.

*pages*
	Each turn causes one page fault.

The verdict is *pass*, *fail*, *missing* for an event that cannot be counted, or
*skipped* for a chase that cannot be sized for this machine.

# OPTIONS

*-e*, *--events* _list_
	Checks only these events, with their modifiers and counters, such as
	*branches:u@pmc2*.

*-C*, *--cpus* _cpus_
	Checks each of these CPUs. The default is one CPU of each type of core.

*--backend* perf|msr|kmod
	Chooses the way of counting, as in *hwtally-stat*(1). msr and kmod program the
	counters directly, and also count the loop on each general-purpose counter.
	They count the whole CPU, so it should be idle.

*--estimate*
	Checks the simulator, with tighter limits for the caches.

*--force*
	With the msr backend, takes counters that others have enabled.

*--run* _workload_[:_turns_]
	Runs one workload and counts nothing, for another tool to measure.

*--catalog* _folder_
	See *hwtally*(1).

*--format* table|csv|json
	JSON has *checks*, each with *cpu*, *workload*, *event*, *expected*, *low*,
	*high*, *measured*, *status*, *verdict* and perhaps *cause*; and *findings*.

# EXIT STATUS

0 if nothing failed. 1 if a check failed, if with *-e* one was missing or skipped,
or if without *-e* no hardware event could be checked. 2 for a mistake in the
options.

# SEE ALSO

*hwtally*(1), *hwtally-doctor*(1), *hwt_validate*(3)
