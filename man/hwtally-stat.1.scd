hwtally-stat(1)

# NAME

hwtally-stat - count a command, a process, CPUs or a control group

# SYNOPSIS

*hwtally stat* [_options_] [*--*] _command_ [_arguments_]

*hwtally stat* [_options_] *-p* _list_ | *-t* _list_ | *-a* | *-C* _cpus_ | *-G* _list_ | *--unit* _list_

# DESCRIPTION

Counts events, such as instructions or cache misses, for a command with its
threads and children, from its *exec* to its end, and reports on standard error.
With *-p*, *-a*, *-C* or *-G* it counts that target instead: while the command
runs, or without one until the process ends or you press Ctrl-C.

It can also work out _metrics_, which are formulas over the counts. If an event
or metric that you name cannot be counted, *stat* fails before the command
starts. If you name none, it counts what it can of a default set, and explains
the rest. If too few counters are free for that set, it leaves out the branch
events, and then cycles and instructions, and says so in a note. The last-level
cache events always stay. On a machine without hardware counters, the table of
the default set has only the software events, and one line says why.

Beside a count, the table gives its rate: the CPUs used, the events in a second
of CPU time, or a ratio such as instructions per cycle. It ends with the elapsed
time. If the target was a command, counted from its start to its end, its user
and system time follow.

*stat* also takes the command lines of *perf stat*; see *PERF'S OPTIONS*.

# WHAT TO COUNT

*-e*, *--events* _list_
	The events to count, such as *instructions:u,llc-misses*. See
	*hwtally-events*(7) for the ways to name them.

*-M*, *--metrics* _list_
	The metrics to work out: groups such as *llc*, single metrics, or
	_name_=_formula_. *hwtally list --metrics* shows the built-in ones. Their
	events follow those of *-e*, and an event that both name is counted once.

*--metrics-file* _file_
	Reads your own metrics from a file, so that *-M* can name them. See
	*hwtally-recipes*(5).

*--allow-missing*
	Runs the command even if something cannot be counted, and keeps its exit status.

# WHERE

*-p*, *--pid* _list_
	Counts every thread of running processes, and the children that they start from
	now on. The list has IDs, names and patterns, between commas, as in *812,php\**.
	Each item must match something. The options that take lists may be repeated.

*--children*
	With *-p*, also counts the descendants that the processes already have. Without
	it, a warning names those.

*-t*, *--tid* _list_
	Counts running threads, by their IDs, and what they start from now on.

*-a*, *--all-cpus*; *-C*, *--cpus* _cpus_
	Counts whatever runs on any CPU, or on those of a list such as 0-3,8.

*-G*, *--cgroup* _list_
	Counts the tasks of control groups, named as in _/proc/PID/cgroup_ or by patterns
	such as *system.slice/\*.service*. Several have a row each, and those that appear
	during the run are counted from when they are found.

*--unit* _list_
	The same for the control groups of systemd's units. A name without a type is a
	service.

*--per* thread|process|cgroup
	Gives each its own counts and metrics, with its name. What cannot be given to one
	task is in the row *(others)*, and a warning says why. _docs/services.md_ has the
	limits for each kind of target.

*--per* cpu|core|die|socket|node|box, *-A*
	Breaks the counts down; *-A* is *--per cpu*. A box is one unit of the uncore, the
	counters outside the cores. A program's own counts follow it from CPU to CPU and
	cannot be broken down, so this needs *-a*, *-C*, *-G* or uncore events.

*--pin* _cpus_
	Runs the command on these CPUs only.

*--pin-threads* _cpus_
	The same, and gives each thread one of them. OpenMP's threads are pinned through
	OMP_PLACES and OMP_PROC_BIND. Other threads are pinned soon after they start,
	except for each process's first.

# HOW

*--backend* perf|msr|kmod
	Chooses the way of counting. The default, perf, counts tasks or CPUs through the
	kernel's driver. The other two write the counters' registers themselves, msr
	through Linux's MSR device and kmod through *hwtally-kmod*(4). They count only
	whole CPUs.

*--force*
	With the msr backend, takes counters that others have enabled.

*--estimate*
	Runs the command in a simulator, for machines without hardware counters. It gives
	the instructions, branches, cache misses and TLB misses of user mode, also by region,
	thread or process. The model has no time and no prefetcher. _docs/estimate.md_
	describes it.

*--cache* _list_
	Simulates these caches in place of the machine's, as in *L1D=48K:12,L2=2M:16,LLC=32M:16*.
	Each item is _level_=_size_[:_ways_[:_line_]], for the levels L1I, L1D, L2 and LLC.
	*L2=none* leaves that level out. ITLB and DTLB take _entries_[:_ways_[:_page_]].

*--machine* _file_
	Simulates the caches of the machine in a snapshot of *hwtally-doctor*(1), or in the
	output of *cpuid -r*. *--cache* overrides single levels.

*--fixed-environment*
	Gives the command the same few variables on any machine, because their number moves a
	count. They are a PATH of /usr/local/bin:/usr/bin:/bin, OMP_WAIT_POLICY=passive,
	PERL_HASH_SEED=0 and PYTHONHASHSEED=0.

*-r*, *--repeat* _n_
	Runs the command _n_ times, up to 100,000, and gives the mean and the sample
	standard deviation. If a signal to hwtally cuts a run short, that run is left out,
	unless it is the first. So is a run that fails while others succeed, and a warning
	names it. If a run cannot start, the finished ones are reported. A file on standard
	input is rewound for each run or pass; a pipe cannot be, and gets a warning.

*--regions*[=thread]
	Also reports the parts that the program marks with *HWT_BEGIN*(3), as a tree:
	summed over its threads and processes, or by thread (also *--per thread*). It
	needs a command and the perf backend, and works with *-M*. Summed regions also
	work with *-r*. The default events are then *instructions* and *cycles*.

*--passes*
	If there are more events than counters, they normally take turns (multiplexing),
	and their counts are scaled up. This option instead runs the command several
	times, so that each event is counted for a whole run, or pass. Each pass also
	counts *instructions:u*, and the report says how far that differed between them.

*-I*, *--interval* _ms_
	Reports every _ms_ milliseconds, which must be at least 1. JSON becomes JSON
	Lines. The deadlines are measured from the start, so they do not drift. An
	interval that ends late is longer, and is marked *missed-tick*; a table marks it
	*late*, and has one warning for all of them at its end. The last, partial
	interval is included, so counted intervals sum to the total. A pipe or a terminal
	gets each interval at once; a file gets those of up to 20 ms in one write.

# OUTPUT

*-o*, *--output* _file_
	Reports to _file_, or with *-* to standard output. The file is checked before
	the command starts, and replaced only by a whole report; a series grows by whole
	lines. If a write fails, the command still finishes. The file may not be an input
	of the command, unless it is an earlier report. Only JSON may replace a saved
	result whose name ends in .json or .jsonl. In the file's name, *%h*
	is the host, *%r* the process's rank (its number in the job) under Open MPI,
	MPICH or Slurm, *%p* the PID, and *%%* a percent sign. Of a host's ranks, only
	the first counts the whole machine.

*--format* table|csv|json, *--catalog* _folder_
	See *hwtally*(1). *hwtally-report*(1) reads JSON and CSV.

# PERF'S OPTIONS

These options mean what they do in *perf-stat*(1). So do its
names *--event*, *--cpu*, *--interval-print* and *--no-aggr*. Its
options *-B*, *--scale* and *--hybrid-merge* ask for what is done anyway. Any other option of perf's is
answered with its equivalent, or with the word that there is none.

With *-I*, *--timeout* or a breakdown, and neither a command nor a target, *stat*
counts every CPU. A time is in milliseconds, unless it has a unit, as in 1.5s.

*-G* applies to every event, wherever it stands. perf pairs the events with the
cgroups of the list; here each cgroup has each event, without repeats.

## What to count

*-d*, *--detailed*
	Also counts the loads and misses of the L1 data cache and the last level. Given
	twice, it adds the L1 instruction cache and the TLBs, and three times, prefetches.
	It is no failure if the machine lacks any of them.

*--topdown*, *--td-level* _n_
	The same as *-M topdown --metric-only*, or with level 1 *-M topdown-l1*.
	Add *--no-metric-only* to see the counts too.

*-g*, *--group*
	Counts the events of *-e* as one group.

*-n*, *--null*
	Leaves out the default events, and only takes the time.

*--all-user*, *--all-kernel*
	Adds *:u* or *:k* to each event and metric that has neither. Clocks, context
	switches, migrations, tracepoints and uncore events stay whole, since they have
	no part in user mode to tell from the rest.

*-i*, *--no-inherit*
	Leaves out the threads and children that the target starts.

*--per-thread*, *--per-core*, *--per-die*, *--per-socket*, *--per-node*
	The same as *--per* with that word.

*--for-each-cgroup* _list_
	The same as *-G* with *--per cgroup*. A simple regular expression, such as
	*^system.slice/.\**, is turned into the pattern of *-G* that comes nearest, in
	which a wildcard stays within one level of the hierarchy.

## When to count

*-D*, *--delay* _ms_
	Starts counting this long after the command, or with -1 when *--control* says
	so. If the run ends before that, the counts are missing and the status is 125.

*--control* fifo:_in_[,_out_] | fd:_in_[,_out_]
	Reads the commands *enable* and *disable*, one on each line, from a FIFO or a
	descriptor, and answers each on _out_ with *ack*. The counts and the elapsed time
	leave out the pauses, and a series leaves out the intervals that lie within one.

*--timeout* _ms_
	Stops counting after this long, sends the command SIGTERM, and waits for its end.
	That is no failure, so the status is 0.

*--interval-count* _n_
	Stops counting after _n_ intervals of *-I*. A command runs on to its own end.

*--pre* _command_, *--post* _command_, *-S*, *--sync*
	Runs a shell command, uncounted, before or after each run or pass; *-S* runs
	*sync*(1) before each. If *--pre* fails, the measurement ends. If *--post* fails,
	the report says so. In both cases the status is 125.

## The report

*-x*, *--field-separator* _separator_; *-j*, *--json-output*
	Reports in the columns or with the keys of perf 6.1, for programs that already
	read those. The default events are then perf's. An event that the machine lacks
	is *<not supported>*, and as in perf that is no failure. Any other count that is
	missing is *<not counted>*. Each metric of *-M* has a line of its own, in which
	only the metric's value and unit are filled.

	These formats have no place for a status. So any doubt about a count is added to
	its last field, the metric's unit, as in *suspect: not-advancing* or *warning:
	children-running*. The findings themselves go to standard error if the report goes
	elsewhere, or with *-v*. *--format* gives all of a result in one place.

*--append*
	Adds the report to the file of *-o*. Several runs may do so at once.

*--log-fd* _n_
	Reports to this descriptor.

*--metric-only*
	Reports only the metrics of *-M*, or without those the ratios that stand beside
	the counts. With *-x* or *-j*, each place has one line.

*--summary*, *--interval-clear*
	With *-I*, reports the total after the last interval, or clears the terminal
	before each. With *-x* the total's first column is *summary*, unless you add
	*--no-csv-summary*.

*--table*
	With *-r*, also lists the elapsed time of each run.

*--no-big-num*
	Writes large numbers without commas.

*-v*, *--verbose*; *--quiet*
	Shows every missing count and every finding, or no report at all.

# SIGNALS

A signal that would end hwtally is passed on to the command, and the report
follows when that ends. If it does not end, another signal at least a second
later stops the count and kills it. Ctrl-C reaches the command from the
terminal, and is left to it. SIGUSR1, SIGUSR2 and the real-time signals are only
passed on.

# EXIT STATUS

The exit status is the command's. It is 128+_n_ for signal _n_, 126 if it cannot
be run, 127 if it is not found. hwtally's own failures, bad options included,
are 125. If an event or metric that you named ends up missing or suspect
(probably wrong), a status of 0 becomes 125, after the report. A zero that could
not be checked (_zero-unproven_) is only a warning.

# EXAMPLES

```
hwtally stat -M llc -- ./app
hwtally stat -r 10 -e instructions:u,cycles:u -- ./app
hwtally stat -x, -D 2s --timeout 10s -e cycles,instructions -- ./server
hwtally stat -a --per socket -I 1000 -M llc-uncore
mpirun hwtally stat --format json -o 'job.%r.json' -- ./app
```

# SEE ALSO

*hwtally*(1) for the terms and statuses, *hwtally-doctor*(1),
*hwtally-report*(1), *hwt_measurement_open*(3)
