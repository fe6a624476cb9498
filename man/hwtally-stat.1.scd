hwtally-stat(1)

# NAME

hwtally-stat - count a command, a process, CPUs or a control group

# SYNOPSIS

*hwtally stat* [_options_] [*--*] _command_ [_arguments_]

*hwtally stat* [_options_] *-p* _pid_ | *-a* | *-C* _cpus_ | *-G* _cgroup_

# DESCRIPTION

Counts a command with its threads and children, from its *exec* to its end, and
reports on standard error. With *-p*, *-a*, *-C* or *-G* it counts that target
instead: while the command runs, or without one until the process ends or you
press Ctrl-C.

An event or metric that you name, and that cannot be counted, stops it before
the command starts. With none named, it counts what it can of a default set,
and explains the rest. If too few counters are free for that set, it leaves out
the branch events, and then cycles and instructions, and says so in a note. The
last-level cache events always stay.

# WHAT TO COUNT

*-e*, *--events* _list_
	Such as *instructions:u,llc-misses*: portable names, perf's syntax and
	vendors' names, as in *hwtally-events*(7).

*-M*, *--metrics* _list_
	Groups such as *llc*, single metrics, and _name_=_formula_. Their events
	follow those of *-e*, and an event that both name is counted once.

*--metrics-file* _file_
	Makes your own recipes known to *-M*.

*--allow-missing*
	Runs the command whatever cannot be counted, and keeps its exit status.

# WHERE

*-p*, *--pid* _pid_
	Every thread of a running process.

*-a*, *--all-cpus*; *-C*, *--cpus* _cpus_
	Whatever runs on any CPU, or on those of a list such as 0-3,8.

*-G*, *--cgroup* _name_
	A control group's tasks.

*--per* cpu|core|socket|box, *-A*
	Breaks the counts down; *-A* is *--per cpu*. A program moves between CPUs,
	so this needs *-a*, *-C*, *-G* or uncore events.

*--pin* _cpus_
	Runs the command on these CPUs only.

# HOW

*--backend* perf|msr|kmod
	The default, perf, counts tasks or CPUs through the kernel's driver. The
	other two program the counters directly, and count CPUs only.

*--force*
	With msr, takes counters that others have enabled.

*--estimate*
	Runs the command under Valgrind's simulator, for machines with no PMU. It
	gives instructions, branches and cache events for this machine's cache
	sizes. The model has no L2 and no prefetcher, and sees user mode only.

*-r*, *--repeat* _n_
	Runs the command _n_ times, up to 100,000, and gives the mean and the sample
	standard deviation. A run that a signal to hwtally cuts short is left out,
	unless it is the first.

*--regions*[=thread]
	Also reports the parts that the program marks with *HWT_BEGIN*(3), as a tree:
	summed over its threads and processes, or by thread (also *--per thread*).
	It needs a command and the perf backend, and goes with *-M* and, when summed,
	*-r*. The default events are then *instructions* and *cycles*.

*--passes*
	Runs the command as often as it takes to count every event the whole time,
	in place of multiplexing. Each pass also counts *instructions:u*, and a
	finding says how far that differed between them.

*-I*, *--interval* _ms_
	Reports every _ms_ milliseconds, from 1, as each interval ends; JSON becomes
	JSON Lines. Deadlines are absolute. An interval that is late is longer, and
	has the finding *missed-tick*. The last, partial interval is included, so
	counted intervals sum to the total. A pipe or a terminal gets each interval
	at once; a file gets those of up to 20 ms in one write.

# OUTPUT

*-o*, *--output* _file_
	Reports to _file_, or with *-* to standard output. The file is checked before
	the command starts, and emptied only when there is a report. *%h* is the host,
	*%r* the rank under Open MPI, MPICH or Slurm, *%p* the PID, and *%%* a
	percent sign. Of a host's ranks, only the first counts the whole machine.

*--format* table|csv|json, *--catalog* _folder_
	See *hwtally*(1). *hwtally-report*(1) reads JSON.

# SIGNALS

A signal that would end hwtally is passed on to the command, and the report
follows when that ends. If it does not end, another signal at least a second
later stops the count and kills it. Ctrl-C reaches the command from the
terminal, and is left to it. SIGUSR1, SIGUSR2 and the real-time signals are only
passed on.

# EXIT STATUS

The command's: 128+_n_ for signal _n_, 126 if it cannot be run, 127 if it is not
found. hwtally's own failures, bad options included, are 125. A named event or
metric that ends missing or suspect turns 0 into 125, after the report. A zero
that could not be checked (_zero-unproven_) is only a warning.

# EXAMPLES

```
hwtally stat -M llc -- ./app
hwtally stat -r 10 -e instructions:u,cycles:u -- ./app
hwtally stat -a --per socket -I 1000 -M llc-uncore
mpirun hwtally stat --format json -o 'job.%r.json' -- ./app
```

# SEE ALSO

*hwtally*(1), *hwtally-doctor*(1), *hwtally-report*(1), *hwt_measurement_open*(3)
