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

*hwt_bench* counts the _events_ for one call of _function_. It pins the calling
thread to a CPU, and warms the function up. It then takes many samples, each
between two reads that wait for earlier instructions to finish. In alternation
it measures an empty function, whose cost it subtracts. At the end it lets the
thread run on its former CPUs.

_options_ may be NULL. Otherwise set its _size_ to the size of the struct. Any
other member that is zero has its default, which is in parentheses here:

_samples_, _warmup_
	How many samples are kept (1,001), and thrown away first (100). At most
	1,000,000 each.

_calls_
	How many calls each sample has (1). The reported values are still those of one call.

_pin_
	The CPU, such as "3". The default is the one that the thread is on.

_flags_
	*HWT_ALLOW_MISSING* goes on without an event that cannot be counted.

The report has an array _figures_ with _count_ entries, one for each of at most
32 events, and one more entry, _time_, in nanoseconds. Each has a _status_ and a
_cause_ as in *hwt_read*(3), _min_, _median_, _spread_ (from the first quartile
to the third) and the _overhead_ that was subtracted. Samples during which the
events did not have their counters are left out, and _samples_ says how many
remain. If none does, the status is missing.

# RETURN VALUE

0, or a negative errno; *hwt_last_error*(3) then gives the cause and the fix.

# SEE ALSO

*libhwtally*(3), *HWT_BEGIN*(3), *hwt_open*(3)
