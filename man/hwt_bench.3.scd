hwt_bench(3)

# NAME

hwt_bench, hwt_bench_free - measure one call of a small function

# SYNOPSIS

```
#include <hwtally/bench.h>

int hwt_bench(struct hwt_bench_report **bench, const char *events,
              void (*function)(void *argument), void *argument,
              const struct hwt_bench_options *options);
void hwt_bench_free(struct hwt_bench_report *bench);
```

# DESCRIPTION

*hwt_bench* pins the calling thread, warms _function_ up, and runs it many times
between serialised reads, by turns with an empty function whose cost it
subtracts. It then restores the thread's CPUs.

_options_ may be NULL. Set its _size_; zero is the default in the rest:

_samples_, _warmup_
	How many samples are kept (1,001), and thrown away first (100). At most
	1,000,000 each.

_calls_
	Calls in each sample (1). The figures are still those of one call.

_pin_
	The CPU, such as "3". The default is the one that the thread is on.

_flags_
	*HWT_ALLOW_MISSING* goes on without an event that cannot be counted.

The report has _count_ _figures_, one for each of at most 32 events, and _time_ in
nanoseconds. Each has a _status_ and a _cause_, _min_, _median_, _spread_ (from the
first quartile to the third) and the _overhead_ that was subtracted. Samples
during which the counters were off the PMU are left out, and _samples_ says how
many remain; with none, the figures are missing.

# RETURN VALUE

0, or a negative errno; *hwt_last_error*(3) then gives the cause and the fix.

# SEE ALSO

*HWT_BEGIN*(3), *hwt_open*(3)
