hwt_measurement_open(3)

# NAME

hwt_measurement_open, hwt_measurement_run, hwt_measurement_start,
hwt_measurement_wait, hwt_measurement_read, hwt_measurement_stop,
hwt_measurement_enable, hwt_measurement_close - do what hwtally stat does

# SYNOPSIS

```
#include <hwtally/measure.h>

int hwt_measurement_open(struct hwt_measurement **measurement,
                         const struct hwt_measurement_options *options);
int hwt_measurement_run(struct hwt_measurement *measurement,
                        struct hwt_result **result);
int hwt_measurement_close(struct hwt_measurement *measurement);

int hwt_measurement_start(struct hwt_measurement *measurement);
int hwt_measurement_wait(struct hwt_measurement *measurement,
                         uint64_t deadline_ns, int wake_fd);
int hwt_measurement_read(struct hwt_measurement *measurement,
                         struct hwt_result **interval);
int hwt_measurement_stop(struct hwt_measurement *measurement,
                         struct hwt_result **result);

int hwt_measurement_enable(struct hwt_measurement *measurement, bool on);
```

# DESCRIPTION

A measurement counts events for a target, such as a command, and works out
metrics, which are formulas over the counts. It gives them in a result, which
*hwt_result_new*(3) describes. Free each result with *hwt_result_free*(3). One
thread at a time may use a measurement.

*hwt_measurement_open*() checks the _options_ and reads the events and metrics.
Nothing counts yet. It copies the options, but all that they point to must last
until the measurement is closed.

*hwt_measurement_run*() counts until the command or the process ends. If the
options ask for repeats or passes (see below), it runs the command as often as
they need. The command's exit status is in the result. The call may be made
again.

To count a part of your own program, or to decide yourself how long to count,
call *hwt_measurement_start*() and then *hwt_measurement_stop*(), which gives
the result and kills a command that still runs. Between the two,
*hwt_measurement_read*() gives the interval since the last read, and
*hwt_measurement_wait*() waits as *hwt_wait*(3) does. With the backends msr and
kmod, spend long pauses in that call, so that no counter wraps around unseen.

*hwt_measurement_enable*() pauses the counting of the run in progress, or goes on
with it, while the command keeps running. The callback _on_wake_ may call it. A
pause is no part of a result's elapsed time. With the flag
*HWT_MEASURE_DISABLED*, each run begins paused. Estimates, regions and profiles
cannot be paused.

*hwt_measurement_close*() ends a run that is in progress, and frees the
measurement. It accepts NULL.

# OPTIONS

Set _size_ to the size of the struct. Any other member that is zero has its
default, which is one run that counts the default events of the calling thread.
Most members are an option of *hwtally-stat*(1), and error messages use that
option's name.

_events_ (*-e*), _metrics_ (*-M*), _metrics_files_, _metrics_file_count_
	What to count. If something that you name cannot be counted, the run fails
	before the command starts. With neither events nor metrics, a default set
	is counted as far as the machine allows.

_optional_events_
	Further events, which are missing from the result where they cannot be counted.

_command_, _pin_, _pid_ (*-p*), _cpus_ (*-C*), _cgroup_, _processes_, _threads_, _cgroups_ (*-G*), _units_, _backend_, _catalog_, _machine_
	Where and how to count, as in *hwt_open*(3). The words of the command are read
	at each run, so they may change between runs.

_caches_ (*--cache*), _caches_file_ (*--machine*), _on_progress_
	For the backend "estimate": the caches to simulate, and a callback that gets the
	instructions so far about once a second, and then 0 when the run has ended.

_per_ (*--per*)
	Breaks the counts down by CPU, core, die, socket, NUMA node or box. A box is one unit of the
	uncore, the counters outside the cores.

_flags_
	*HWT_ALL_CPUS* (*-a*), *HWT_ALLOW_MISSING*, *HWT_FORCE* and *HWT_INHERIT* are
	as in *hwt_open*(3). *HWT_MEASURE_REGIONS* (*--regions*) also reports the
	parts that the command marks with *HWT_BEGIN*(3), and *HWT_MEASURE_BY_THREAD*
	keeps their threads apart. *HWT_MEASURE_PASSES* (*--passes*) runs the command
	several times if the events do not all fit on the counters.
	*HWT_MEASURE_FIXED_ENVIRONMENT* is *--fixed-environment*.
	*HWT_MEASURE_USER* is *--all-user*, *HWT_MEASURE_KERNEL* is *--all-kernel*, and
	*HWT_NO_INHERIT* is *-i*, *HWT_CHILDREN* is *--children*, and *HWT_PIN_THREADS*
	makes _pin_ *--pin-threads*.
	*HWT_MEASURE_COUNTS_ONLY* counts the events of the metrics, but gives no
	metrics.

*HWT_MEASURE_PROFILE*, *HWT_MEASURE_STACKS* (*-g*)
	With the first flag, the result also says where the events happened, as
	*hwtally-profile*(1) does; *hwt_result_write*(3) gives that as JSON. The second
	adds the calls that led there. While the run lasts, the library has a thread
	that reads the samples. The default event is cycles, or else cpu-clock.

_period_ (*-c*), _frequency_ (*-F*), _ring_bytes_ (*--ring-size*)
	A profile takes a sample after every _period_ events, or about _frequency_
	samples in a second, into a buffer of _ring_bytes_ for each CPU.

The remaining members are for *hwt_measurement_run*(). Each callback gets
_context_. If one returns a negative errno, the call ends with that error.

_repeats_ (*-r*)
	Runs the command this many times. The result has the means, and each run's
	values.

_interval_ns_ (*-I*), _on_interval_, _interval_batch_
	Calls _on_interval_ with a result for each interval, and frees that result
	afterwards. The call's own result is the total. With _interval_batch_, up to
	20 intervals are kept and then given in a row, which takes less CPU time.

_delay_ns_ (*-D*), _timeout_ns_, _interval_count_
	Start counting late, and stop it after a time or after so many intervals. At the
	time limit the command is sent SIGTERM. The call then waits for the command's end.

_on_run_
	Is called before each run of the command, for example to show progress.

_on_wake_, _wake_fd_
	The library handles no signals. Instead it calls _on_wake_ when _wake_fd_ is
	readable, after a signal handler of yours has run, and when a run has ended.
	The callback gets the command's process ID, or 0 if there is no command,
	or -1 if the command has just ended. It must take the input from _wake_fd_, and
	answers *HWT_CONTINUE*, *HWT_FINISH* (let the command end, and start no
	further run) or *HWT_STOP* (stop now, and kill the command). A run that was
	cut short in either way is left out, unless it is the first.

# RETURN VALUE

0, or a negative errno; *hwt_last_error*(3) then gives the cause and the fix, and
the measurement or result is NULL. *hwt_measurement_wait*() returns 1 once the
command or process has ended. *hwt_measurement_close*() returns -EIO if a run
could not restore the counter registers; *hwtally-restore*(1) can try again.

# EXAMPLE

```
struct hwt_measurement_options options = {
    .size = sizeof(options),
    .metrics = "llc",
    .repeats = 3,
    .command = (char *[]){ "./app", NULL },
};
struct hwt_measurement *measurement;
struct hwt_result *result = NULL;

if (hwt_measurement_open(&measurement, &options) ||
    hwt_measurement_run(measurement, &result) ||
    hwt_result_write(result, stdout))
    fprintf(stderr, "%s\\n", hwt_last_error());
hwt_result_free(result);
hwt_measurement_close(measurement);
```

# SEE ALSO

*libhwtally*(3), *hwtally-stat*(1), *hwt_open*(3), *hwt_result_new*(3), *HWT_BEGIN*(3)
