hwtally-events(7)

# NAME

hwtally-events - how to name an event

# DESCRIPTION

An event list is separated by commas. Names may be in any letter case. An
unknown name is an error, with the nearest names. An event that this machine
lacks is _missing_, with the cause: it never counts as 0.

*instructions*, *cycles*, *llc-misses*, *page-faults*, ...
	Portable names, and perf's, such as *L1-dcache-load-misses*.

*MEM_LOAD_RETIRED.L3_MISS*, *mem_load_retired:l3_miss*
	The vendor's names, from a catalog (*hwtally-catalog*(1)) or else from
	libpfm4. They may end in *:c=*_N_, *:i=1*, *:e=1* or *:t=1*, for the counter
	mask, invert, edge and AnyThread.

*r412e*, *0x43412e*
	A code in hex. On x86, one with USR, OS or EN set is a whole selector,
	and its rings are honoured.

*cpu/event=0x2e,umask=0x41/*, *uncore_cha/event=0x35,umask=0x21/*
	A PMU and its terms, as in _/sys/bus/event_source/devices_. The first
	term may be an event's name, and *name=*_LABEL_ names it in reports.
	Quotes around a label are not part of it, and let it hold commas. *cpu*
	means every core type. *uncore_cha* means every box, and *uncore_cha_3*
	one. Core, CBo, CHA and AMD L3 terms work without the kernel's PMU.

*power/energy-pkg/*, *sched:sched_switch*
	The events that the kernel names, and tracepoints.

# MODIFIERS

*:u*, *:k*
	Only user mode, or only the kernel. The colon is optional after a slash.
	perf's *p* and *P* only matter to sampling, and change nothing.

*@pmc*_N_, *@fixed*_N_
	This counter. It needs *--backend msr* or *kmod*, or *hwtally-program*(1).

*{a,b}*
	Counted at the same time, or refused. *{a,b}:W* may be split if it does
	not fit.

# THE LAST-LEVEL CACHE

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
Zen 3, prefetches are included. Elsewhere the two are missing. perf's
*cache-misses* keeps perf's meaning: the last level on Intel, L2 on Zen and L1 on
Arm.

# LIMITS

An event is at most 511 characters, and a list at most 4096 events.

# SEE ALSO

*hwtally-list*(1), *hwtally-encode*(1), *hwtally-stat*(1), *hwt_events_parse*(3)
