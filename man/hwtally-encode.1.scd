hwtally-encode(1)

# NAME

hwtally-encode - turn events' names into codes and counters, or codes into names

# SYNOPSIS

*hwtally encode* [_OPTION_...] _EVENT_...

# DESCRIPTION

Shows, for each event and each PMU that has it:

*config*, *config1*
	The values for *perf_event_open*(2).

*selector*
	The register's value, with the rings and any enable bit, and without the
	interrupt bit. There is none on Arm, or for what only a fixed counter or
	the kernel can count.

*counters*
	Those that can take it. _alone_ means that no other general counter can
	count meanwhile.

*perf*
	The spelling for *perf stat -e*.

*names*
	For a code: its names.

If the events do not fit on idle counters together, it names those that collide
and gives each a *pass*.

JSON has *passes* and *events*. Each has the keys above, and *event*, *pmu*, *config2*,
*alone*, *extra\_register* and the *counter* that it would take.

# OPTIONS

*-e*, *--events* _LIST_
	The same as naming them. See *hwtally-events*(7).

*-M*, *--metrics* _LIST_
	The events that these metrics need.

*--metrics-file* _FILE_
	Your own recipes, for *-M* to name. See *hwtally-recipes*(5).

*--machine* _FILE_, *--catalog* _DIR_, *--format* table|csv|json
	See *hwtally*(1). With CSV, findings go to standard error.

# EXIT STATUS

1 if an event is unknown or missing, or a group cannot fit; 2 for bad usage.

# EXAMPLES

```
hwtally encode llc-misses:u MEM_LOAD_RETIRED.L3_MISS
hwtally encode 0x63412e
hwtally encode --machine cpuid.txt -M llc
```

# SEE ALSO

*hwtally-list*(1), *hwtally-explain*(1)
