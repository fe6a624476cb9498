hwtally-list(1)

# NAME

hwtally-list - list and search the events and metrics of a machine

# SYNOPSIS

*hwtally list* [_OPTION_...] [_PATTERN_...]

# DESCRIPTION

Shows each event that this machine can count. A row has the event's PMU (the set of
counters that it belongs to), its code (perf's *config*, then any *config1*), the
counters that can count it, its description, and its errata (known faults).
Tracepoints, and events that the processor lacks, are left out.

Every _PATTERN_ must be in the name or the description, in any letter case. One
with *\**, *?* or *[* must match the whole name.

# OPTIONS

*-M*, *--metrics*
	List the metrics (formulas over counts) and their groups instead, with formulas
	and caveats.

*--metrics-file* _FILE_
	The same, including your own metrics from this file. See *hwtally-recipes*(5).

*--machine* _FILE_, *--catalog* _DIR_, *--format* table|csv|json
	See *hwtally*(1). CSV and JSON also say where each name comes from.

# JSON

*events* have *event*, *pmu*, *config*, *config1*, *counters*, *alone*, *description*,
*errata*, *source* and *deprecated*. With *-M*, *metrics* have *name*, *formula*,
*members*, *unit*, *description*, *caveats* and *source*.

# EXIT STATUS

1 if nothing matches a _PATTERN_, or a catalog cannot be read; 2 for bad usage.

# EXAMPLES

```
hwtally list l3 miss
hwtally list 'UNC_CHA_TOR*' --catalog perfmon
hwtally list --metrics
```

# SEE ALSO

*hwtally-events*(7), *hwtally-encode*(1), *hwtally-catalog*(1)
