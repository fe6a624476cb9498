hwtally-validate(1)

# NAME

hwtally-validate - hold the counters against workloads with known answers

# SYNOPSIS

*hwtally validate* [*-e* _list_] [*-C* _cpus_] [*--backend* _name_ | *--estimate*]

*hwtally validate --run* _workload_[:_turns_]

# DESCRIPTION

Runs each workload in user mode, and prints for each event the expected count,
the bounds that pass, the measured count and a verdict. A figure is the
difference between a long run and a run of one turn, so the cost of counting is
not in it. A count that fails is taken up to three times, because other work on
the CPU can spoil one.

*loop*
	Four instructions and one branch a turn: both within 0.5%. *cycles* and
	*ref-cycles* need only be plausible, so an error by a small factor passes.

*steady-branches*, *random-branches*
	*branch-misses* in at most 2% of the turns, and in 40% to 60%.

*chase-l1*, *chase-l2*, *chase-llc*, *chase-memory*
	One dependent load a turn, through memory that fits that level and is at
	least three times the one before. They check *L1-dcache-loads*,
	*L1-dcache-load-misses*, *llc-references* and *llc-misses*. A miss in each
	turn passes as 0.6 to 2.5, because caches keep some lines and prefetch
	others. These bounds come from reasoning, not from real processors. The last
	chase takes three to six times the last-level cache in memory.

	A chase that fits a cache may still miss it in 30% of its loads, and in 60%
	for the L2, where small pages can crowd into the same sets. On a shared
	machine, others can keep the chase out of the cache altogether. So that bound
	rises with the time that a load took: from 8 to 20 ns for the L2, and from 20
	to 60 ns for the last level, it grows to a miss in each turn. A chase that
	fails is tried again in other pages.

*pages*
	One page fault a turn.

The verdict is *pass*, *fail*, *missing* for an event that cannot be counted, or
*skipped* for a chase that cannot be sized for this machine.

# OPTIONS

*-e*, *--events* _list_
	Checks only these events, with their modifiers and counters, such as
	*branches:u@pmc2*.

*-C*, *--cpus* _cpus_
	Checks each of these CPUs. The default is one of each core type.

*--backend* perf|msr|kmod
	The direct backends also count the loop on each general counter. They count
	the whole CPU, so it should be idle.

*--estimate*
	Checks Valgrind's simulator, with tighter bounds for the caches.

*--force*
	With msr, takes counters that others have enabled.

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
