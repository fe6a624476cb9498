hwt_read(3)

# NAME

hwt_read, hwt_sample, hwt_sample_free, hwt_delta, hwt_status_name - read a set of
performance counters

# SYNOPSIS

```
#include <hwtally.h>

int hwt_read(struct hwt_counters *counters, uint64_t *values);

int hwt_sample(struct hwt_counters *counters, struct hwt_sample **sample);
void hwt_sample_free(struct hwt_sample *sample);
int hwt_delta(struct hwt_counters *counters, const struct hwt_sample *before,
              const struct hwt_sample *after, struct hwt_value *values);
const char *hwt_status_name(enum hwt_status status);
```

# DESCRIPTION

*hwt_read*() is the fast call. It fills _values_ with a raw total for each of
the set's *hwt_event_count*(3) events. The totals run from the start of
counting. They do not wrap around, and they are not scaled up if events had to
take turns on the counters (multiplexing).

It makes no system call when a thread reads its own set, all the events are on
the core's hardware counters at that moment, and the kernel allows it. On x86-64
the kernel does unless _/sys/bus/event_source/devices/cpu/rdpmc_ is 0, and on
arm64 it does if the sysctl _kernel.perf_user_access_ is 1. Otherwise it makes
two for each group of events that are counted together: a check that the program
has not closed the descriptor, and a *read*(2). Another thread
or a forked child gets the counts of the thread that opened the set, by a system
call.

In a program that runs under *hwtally stat --estimate*, the values are estimates,
and the call returns a positive value to say so.

*hwt_sample*() takes a _sample_, which holds each counter's reading: its raw
total, and how long it was enabled and running. That takes two system calls for
each group. It allocates the sample if _\*sample_ is NULL, and reuses it
otherwise. While an event with *:u* or *:k* is multiplexed, it also reads the
target's user and system time from _/proc_, at most once in 10 ms.

*hwt_delta*() fills in a *struct hwt_value* for each event, for the time between
two samples of the set. A NULL _before_ is the start. The raw values of
adjoining periods add up exactly to that of the whole.

Under a hypervisor, or with the backends msr and kmod, a hardware event can open and
never count. So when such an event has stayed at zero since the start,
*hwt_delta*() runs a short workload that causes it, once, in a thread of its
own. If the event stays at zero there too, its value is missing. *hwt_read*()
makes no such check: call *hwt_delta*() before you trust a zero from it.

```
struct hwt_value {
        uint64_t value;        /* scaled where the status says so */
        uint64_t raw;
        uint64_t enabled_ns;
        uint64_t running_ns;
        const char *cause;     /* or NULL; valid until hwt_close() */
        enum hwt_status status;
};
```

*HWT_COUNTED*
	The event was counted for the whole time. If the task slept, its zero is a real
	count.

*HWT_SCALED*
	It took turns with other events, and _value_ is extrapolated. An event of
	user mode or the kernel alone is suspect instead, if so little time was
	spent in that mode that the turns cannot have sampled it fairly.

*HWT_ESTIMATED*
	The value comes from the simulation of the backend "estimate".

*HWT_SUSPECT*
	There is evidence that the value is wrong.

*HWT_MISSING*
	There is no value.

*hwt_status_name*() gives these in lower case, without the prefix.

# RETURN VALUE

*hwt_read*() returns 0 if every total is complete. It returns a positive value
if an event is missing or suspect, or has been without a counter at any time
since the start. Use samples to learn which event that is, and to get the status
for one period.

On failure each call returns a negative errno, and sets *hwt_last_error*(3).

# NOTES

*hwt_read*() does not wait for earlier instructions to finish, and its own cost
is in the counts. For a few hundred instructions or less, see *hwt_bench*(3).

The library looks at the _rdpmc_ file and the sysctl only when the set is
opened. If root sets them to 0 while the set is open, Linux does not tell the
program, and the next *hwt_read*() kills it with SIGSEGV on x86-64. On arm64 it
gets SIGILL, unless it has been off its CPU in between. There is no fallback,
because the library installs no signal handler. *hwt_sample*() is not affected.

# SEE ALSO

*libhwtally*(3), *hwt_open*(3), *hwt_start*(3)
