hwt_assign(3)

# NAME

hwt_assign, hwt_assign_passes, hwt_counter_name, hwt_counters_text - give events
their counters

# SYNOPSIS

```
#include <hwtally/event.h>

int hwt_assign(struct hwt_request *requests, size_t count, uint64_t busy);
int hwt_assign_passes(struct hwt_request *requests, size_t count,
        uint64_t busy);

const char *hwt_counter_name(int counter);
const char *hwt_counters_text(char text[HWT_COUNTERS_TEXT_MAX],
        uint64_t counters);
```

# DESCRIPTION

These choose a hardware counter for each of several events. A _request_ holds an
event and one of its encodings (its hardware codes), from *hwt_events_parse*(3).
The requests may be for several PMUs, or sets of counters. General-purpose
counter _n_ has the number _n_, and fixed counter _n_ has the number
*HWT_FIXED*(_n_). Masks such as _busy_ have a bit for each of those numbers.

*hwt_assign*() is for programming the registers directly. It gives each request
a _counter_ outside _busy_ whenever that can be done. It honours a counter that
was chosen with *@*, events that only some counters can count, events that must
count alone, AMD's paired counters, and the extra registers that some events
share. An event that needs no counter gets *HWT_ANY_COUNTER*.

Write the request's _selector_ and _extra_register_ to the hardware, not the
encoding's. Intel's off-core events have two equivalent codes, each with its own
extra register, and the request may have been given the other one.

General counters are given out from the highest down, because Linux fills them from 0
and overwrites whatever it finds there. pmc3 is not used where TSX transactions can
corrupt it: that is, where CPUID leaf 7 has bit 13 of EDX set and bit 11 clear.

*hwt_assign_passes*() is for perf, and follows the rules of Linux's scheduler.
If the events do not all fit at once, it splits them into _passes_, or separate
runs, and sets each request's _pass_, from 0. It uses the fewest passes that a
limited search finds. Groups in braces stay whole, except those with *:W* that
do not fit.

*hwt_counter_name*() gives "pmc2" or "fixed0", and *hwt_counters_text*() a mask as
"pmc0-3, fixed1".

# RETURN VALUE

*hwt_assign*() returns 0, and *hwt_assign_passes*() the number of passes. On
*-ENOSPC*, *hwt_last_error*(3) names a set of events that collide, and that
would fit without any one of them. The cause is *counter-busy* if they would fit
on idle counters, and otherwise *counter-conflict*.

# SEE ALSO

*hwt_events_parse*(3), *hwtally-encode*(1)
