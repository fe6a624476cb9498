hwtally-encode(1)

# NAME

hwtally-encode - turn events' names into codes and counters, or codes into names

# SYNOPSIS

*hwtally encode* [_OPTION_...] _EVENT_...

# DESCRIPTION

Shows how events are programmed, without counting anything. For each event, and
each PMU (set of hardware counters) that has it, the output gives:

*config*, *config1*
	The values for *perf_event_open*(2).

*selector*
	The value for the register that selects a counter's event. It includes the bits
	for user mode, the kernel and enabling, but not the interrupt bit. There is no
	selector on Arm, or for an event that only a fixed (single-event) counter or the
	kernel can count.

*counters*
	The counters that can count the event. _alone_ means that no other
	general-purpose counter can count at the same time.

*perf*
	The spelling for *perf stat -e*.

*names*
	If you gave a code, the names that it has.

If the events do not fit on idle counters together, it names those that collide
and gives each event a *pass*: the number of the run in which it could be counted.

JSON has *passes* and *events*. Each has the keys above, and *event*, *pmu*,
*config2*, *alone*, *extra\_register* and the *counter* that it would take.

# OPTIONS

*-e*, *--events* _LIST_
	The same as giving the events as operands. See *hwtally-events*(7).

*-M*, *--metrics* _LIST_
	Show the events that these metrics need.

*--metrics-file* _FILE_
	Read your own metrics from this file, so that *-M* can name them. See
	*hwtally-recipes*(5).

*--machine* _FILE_, *--catalog* _DIR_, *--format* table|csv|json
	See *hwtally*(1). With CSV, errors and warnings go to standard error.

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
