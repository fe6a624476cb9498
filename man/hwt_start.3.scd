hwt_start(3)

# NAME

hwt_start, hwt_stop, hwt_wait, hwt_started_ns, hwt_command_pid, hwt_command_status,
hwt_collect, hwt_counters_events, hwt_counters_findings, hwt_event_missing,
hwt_plan_passes - run a command under counters, and make results

# SYNOPSIS

```
#include <hwtally/count.h>

int hwt_start(struct hwt_counters *counters);
int hwt_stop(struct hwt_counters *counters);
int hwt_wait(struct hwt_counters *counters, uint64_t deadline_ns, int wake_fd);
uint64_t hwt_started_ns(const struct hwt_counters *counters);
int64_t hwt_command_pid(const struct hwt_counters *counters);
int hwt_command_status(const struct hwt_counters *counters);

int hwt_collect(struct hwt_counters *counters, const struct hwt_sample *before,
                const struct hwt_sample *after, enum hwt_per per,
                struct hwt_result **result);

const struct hwt_events *hwt_counters_events(const struct hwt_counters *counters);
const struct hwt_findings *hwt_counters_findings(const struct hwt_counters *counters);
const struct hwt_finding *hwt_event_missing(const struct hwt_counters *counters,
                                            size_t index);

int hwt_plan_passes(const struct hwt_events *events,
                    const struct hwt_options *options, int *passes);
```

# DESCRIPTION

These calls are the steps of a measurement, for tools that need to control each
one; *hwt_measurement_open*(3) takes them for you.

*hwt_start*() starts a set of counters that *hwt_open*(3) opened with a command
or with *HWT_STOPPED*, and runs the command. *hwt_stop*() stops counting;
samples then give the final values. A set without a command can be started
again.

The command's process is made by *hwt_open*(3), and has the caller's
environment, directory and descriptors as they were then. It gets none of the
library's descriptors, no raised limit and no blocked signal; an ignored signal
stays ignored. If it cannot be executed, *hwt_start*() fails with the errno of
exec and the cause "exec-failed". The caller must not ignore SIGCHLD, or wait
for the command itself.

*hwt_wait*() returns 1 once the command or process has ended, and 0 at
_deadline_ns_ on CLOCK_MONOTONIC; 0 is no deadline. It returns
\-EINTR when _wake_fd_, which may be -1, is readable or a signal was handled.
Meanwhile it reads the counters as often as they need to survive wrapping
around. It does not stop them.

*hwt_started_ns*() gives the time when counting began, on that clock.
*hwt_command_pid*() gives the command's process ID, or 0 if there is no command
or it has ended. *hwt_command_status*() gives its status as from *waitpid*(2),
or -1 before the end.

*hwt_collect*() makes a result (see *hwt_result_new*(3)) for the time between
two samples; a NULL _before_ is the start. It holds the backend, the target, the
times, the exit status, the counts and their findings (errors, warnings and
notes), but not the command or the machine. _per_ breaks the counts down by
place, such as by CPU. They are ordered by place and then by event. An event has
no count for a place where it does not exist. An event of the uncore, outside
the cores, is given by socket even if _per_ asks for cores or CPUs.

*hwt_counters_findings*() gives what the set has noticed so far.
*hwt_event_missing*() says why an event cannot be counted at all, or is NULL.

*hwt_plan_passes*() splits events into _passes_: separate runs in which they all
fit on the counters of the options' backend, and need not take turns. Groups
stay whole. It fills _passes_ with each event's pass, from 0, and returns how
many passes there are. The options' _machine_ must be the one that the events
were read for.

# RETURN VALUE

On failure a call returns a negative errno, and sets *hwt_last_error*(3).

# SEE ALSO

*hwt_open*(3), *hwt_read*(3)
