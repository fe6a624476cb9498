hwt_assign(3)

# NAME

hwt_assign, hwt_assign_passes, hwt_counter_name, hwt_counters_text - give events their counters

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

A request is an event and one of its encodings. Requests may be for several PMUs.
General counter _n_ is numbered _n_, and fixed counter _n_ *HWT_FIXED*(_n_); masks
such as _busy_ have those bits.

*hwt_assign*() is for programming the registers directly. It gives each request a
_counter_ outside _busy_ whenever that can be done, honouring *@*, the events'
limits, events that count alone, AMD's paired counters and shared extra
registers. Write the request's _selector_ and _extra_register_, not the
encoding's: an off-core event may move to its twin. An event that needs no
counter gets *HWT_ANY_COUNTER*. General counters are given out from the highest
down, because Linux fills them from 0 and overwrites whatever it finds there. pmc3
is not used where transactions can corrupt it: that is, where CPUID leaf 7 has bit
13 of EDX set and bit 11 clear.

*hwt_assign_passes*() is for perf, and follows the rules of Linux's scheduler. It
also sets _pass_, from 0, using the fewest passes that a bounded search finds.
Groups stay whole, except weak ones that do not fit.

*hwt_counter_name*() gives "pmc2" or "fixed0", and *hwt_counters_text*() a mask as
"pmc0-3, fixed1".

# RETURN VALUE

*hwt_assign*() returns 0, and *hwt_assign_passes*() the number of passes. On
*-ENOSPC*, *hwt_last_error*(3) names events that collide, none of them needlessly.
The cause is *counter-busy* if they would fit on idle counters, and otherwise
*counter-conflict*.

# SEE ALSO

*hwt_events_parse*(3), *hwtally-encode*(1)
