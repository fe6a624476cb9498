hwt_open(3)

# NAME

hwt_open, hwt_close, hwt_event_count, hwt_event_name, hwt_last_error - open a set of
performance counters

# SYNOPSIS

```
#include <hwtally.h>

int hwt_open(struct hwt_counters **counters, const char *events,
             const struct hwt_options *options);
void hwt_close(struct hwt_counters *counters);

size_t hwt_event_count(const struct hwt_counters *counters);
const char *hwt_event_name(const struct hwt_counters *counters, size_t index);
const char *hwt_last_error(void);
```

Compile and link with *pkg-config --cflags --libs hwtally*.

# DESCRIPTION

*hwt_open*() opens a _set_ of counters for a list of events, written as in
*hwtally-events*(7), and starts counting. *hwt_read*(3) then reads them. With
NULL _options_ it counts the calling thread through the kernel's perf_event
interface. Events keep their order in every array that the library fills.

Events that use the same hardware counters are counted at the same time, as one
_group_, if there are enough counters. Otherwise they take turns. A group that you put
in braces stays whole, and is refused if it could never run, unless it ends in *:W*.

If you may not count in the kernel, an event without *:u* or *:k* is counted in user
mode only, and *hwt_counters_findings*(3) has a warning. The soft limit on file
descriptors is raised as needed.

*hwt_close*() releases the counters, restores what was changed, and kills a
command that still runs. It accepts NULL.

*hwt_event_name*() gives an event as it was typed, or NULL past the last.

# OPTIONS

Zero the struct and set _size_ to its size. Its strings are needed only during
the call.

_cpus_
	Count whatever runs on these CPUs, such as "0-3,8".

_cgroup_
	Count this control group, named as in _/proc/PID/cgroup_ or by its folder.

_processes_, _threads_, _cgroups_, _units_
	Comma-separated lists of what to count, as for *-p*, *-t*, *-G* and *--unit* of
	*hwtally-stat*(1). Control groups that appear later are found by *hwt_wait*(3) and
	at each read.

_pid_
	Count every thread of this process, and all that they start from now on.

_command_, _pin_
	A command for *hwt_start*(3) to run, and the CPUs that it may use. Unless
	one of the above is set, it is what is counted, from its exec and with its
	threads and children.

_backend_
	The way of counting. "perf", the default, uses the kernel's driver. "msr" and
	"kmod" program the counters' registers directly. "estimate" simulates a command.
	In a program that itself runs in the simulator, a set for the calling thread gives
	estimates by default, unless it has only the kernel's own events.

_caches_, _caches_file_
	The caches for "estimate", as *--cache* and *--machine* of *hwtally-stat*(1) take them.

_catalog_
	A folder of vendor event files.

_machine_
	From *hwt_machine_open*(3), to save discovering it again. It must outlive
	the set.

_flags_
	*HWT_INHERIT*: also count the threads and children that the calling thread
	starts; every read is then a system call.

	*HWT_NO_INHERIT*: leave out the threads and children that a command or a
	process starts.

	*HWT_ALL_CPUS*: count every online CPU, and those that come online later.

	*HWT_ALLOW_MISSING*: an event that cannot be counted has the status missing,
	and the call does not fail.

	*HWT_CHILDREN*: count processes with the descendants that they already have.

	*HWT_BY_TASK*: keep each thread's counts apart, so that *hwt_collect*(3) can give
	them by thread or process. For CPUs and control groups this starts a thread.

	*HWT_PIN_THREADS*: give each of the command's threads one of the CPUs of _pin_.

	*HWT_STOPPED*: do not count until *hwt_start*(3).

	*HWT_FORCE*: with msr, take counters that others have enabled. kmod refuses it.

# RETURN VALUE

0, or a negative errno and NULL in _\*counters_. *hwt_last_error*() then gives
the cause, as one of the words of *hwtally doctor --causes*, and the fix. Each
thread has its own text, which lasts until its next error.

# THREADS

Any thread may read a set or take samples of it, and several at once. The other
calls are for one thread at a time.

# SEE ALSO

*libhwtally*(3), *hwt_read*(3), *hwt_start*(3), *hwtally-stat*(1)
