hwtally-events(7)

# NAME

hwtally-events - how to name an event

# DESCRIPTION

An event is something that can be counted. In a list, events are separated by
commas. Names may be in any letter case. An unknown name is an error, which
suggests similar names. An event that this machine lacks is reported as
_missing_, with the cause; it never counts as 0. These are the ways to name an
event:

*instructions*, *cycles*, *llc-misses*, *page-faults*, ...
	Portable names, which work on every processor that has such an event, and
	perf's names, such as *L1-dcache-load-misses*.

*MEM_LOAD_RETIRED.L3_MISS*, *mem_load_retired:l3_miss*
	The vendor's names, from the vendor's event files (see *hwtally-catalog*(1)) or
	else from the library libpfm4. They may end in *:c=*_N_, *:i=1*, *:e=1* or
	*:t=1*, which set the register's fields for the counter mask, inversion, edge
	detection and AnyThread (both threads of a core).

*MEM_LOAD_RETIRED_L3_MISS*, *INSTR_RETIRED_ANY:FIXC0*
	LIKWID's spellings, with an underscore for each dot. They may end in
	*:EDGEDETECT*, *:INVERT*, *:ANYTHREAD* or *:THRESHOLD=*_N_. A counter such as
	*:PMC0* is accepted and ignored; *@pmc0* really chooses one.

*r412e*, *0x43412e*
	A code in hex. On x86, a code with the USR, OS or EN bit set is taken as the whole
	value of the event-select register, and its USR and OS bits choose between user
	mode and the kernel.

*cpu/event=0x2e,umask=0x41/*, *uncore_cha/event=0x35,umask=0x21/*
	A PMU (a set of counters) and the fields of the code, which are called terms.
	Both are as in _/sys/bus/event_source/devices_. The first term may be an event's
	name. *name=*_LABEL_ names the event in reports, and a formula can use that
	label unless an event or a metric has the same name. Quotes around a label are
	not part of it, and let it hold commas.

	*cpu* means the PMU of every type of core. A PMU of the uncore, outside the
	cores, comes in several copies called boxes: *uncore_cha* means every box, and
	*uncore_cha_3* means one. The terms of the cores, of Intel's CBo and CHA boxes
	and of AMD's L3 work even if the kernel has no driver for that PMU.

*power/energy-pkg/*, *sched:sched_switch*
	The events that the kernel names, and tracepoints. A pattern such as *sched:\**
	stands for every tracepoint that it matches. Tracepoints need tracefs to be mounted
	at _/sys/kernel/tracing_, which usually only root may read.

*mem:*_ADDRESS_[*/*_LENGTH_][*:*_ACCESS_]
	A breakpoint, which counts the accesses to 1, 2, 4 or 8 bytes at an address, as in
	*mem:0x404040/8:w*. The access is *r*, *w*, *rw* or *x*; the default is *rw* on
	4 bytes. Most processors have four breakpoints, and x86 cannot watch reads alone.

*duration_time*, *user_time*, *system_time*
	The elapsed time, and the target's CPU time in user mode and in the kernel, in
	nanoseconds. The last two are the scheduler's figures, which are good to about
	10 ms. For a process they include its descendants, and they cannot be broken down.
	They are refused for a list of processes or cgroups.

# MODIFIERS

*:u*, *:k*
	Count only in user mode, or only in the kernel. The colon is optional after a slash.
	perf's *p*, *P*, *S* and *b* change nothing.

*:H*, *:G*
	Count only while the host runs, or only while one of its virtual machines does.
	They need the perf backend, and *:G* needs an event of the cores.

*:D*
	Pins the event, so that it keeps its counter while the others take turns.

*@pmc*_N_, *@fixed*_N_
	Use this general-purpose or fixed counter. That needs *--backend msr* or
	*kmod*, or *hwtally-program*(1).

*{a,b}*
	Count these events as a group, always at the same time. A group that does not
	fit on the counters is refused, but *{a,b}:W* is split instead.

# THE LAST-LEVEL CACHE

The two portable names for the last-level cache have these codes:

[[ *Processor*
:[ *llc-misses*
:[ *llc-references*
|  Intel
:  0x412e
:  0x4f2e
|  Zen 2
:  0x5843
:  0x5a43
|  Zen 3
:  0x5c44
:  0x5e44
|  Zen 4 and 5
:  0xdc44
:  0xde44
|  Arm, where implemented
:  0x37
:  0x36

Zen's cores count L1 data fills by their source, which approximates the L3; from
Zen 3, prefetches are included. On other processors, the two events are missing.
perf's *cache-misses* keeps perf's meaning: the last level on Intel, L2 on Zen
and L1 on Arm.

# LIMITS

An event is at most 511 characters, and a list at most 4096 events.

# SEE ALSO

*hwtally-list*(1), *hwtally-encode*(1), *hwtally-stat*(1), *hwt_events_parse*(3)
