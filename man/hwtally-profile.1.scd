hwtally-profile(1)

# NAME

hwtally-profile - find the functions and lines that cause the events

# SYNOPSIS

*hwtally profile* [_options_] [*--*] _command_ [_argument_...]

*hwtally profile* [_options_] *-p* _pid_ | *-a* | *-C* _cpus_ | *-G* _cgroup_

# DESCRIPTION

Runs a command, and reports on standard error where its events happened: in which
functions, lines, files, modules or threads. A _module_ is a program, a library or the kernel.
Without a command, it runs until the process ends, or until Ctrl-C.

After every so many events, the kernel takes a _sample_, which records where the program is.
Each event is also counted, as by *hwtally-stat*(1). The rows and a _remainder_ add up to that
count, and each part of the remainder names its cause. With *--estimate* the command runs in a
simulator, which assigns every event to its line and takes no samples.

Without *-e* or *-M*, the event is *cycles*, or *cpu-clock* on a machine that has no PMU. Lines
need a program that was built with *-g*, or its debug package.

A profile that is saved as JSON holds its names and the source lines near its largest counts.
*hwtally-report*(1) shows every view of it, on any machine.

# THE TABLE

*SHARE*
	The row's part of the first event. A function has the events of the code that was inlined
	into it. A line is the innermost one, and its row names both functions.

*+-*
	Half the width of the share's 95% confidence interval, in percentage points. It is absent
	when every event was recorded.

*TOTAL*
	With *-g*: the share together with all that the row calls. The main callers stand under
	the largest functions, and a second table has the largest totals, without the functions
	that hand all their work to one other.

*~*
	Marks a count that rests on fewer than 30 samples, and a metric that is made from one or
	is suspect for another reason.

*WHERE*
	The function's line with the most events, where code from the system's headers counts for
	the line that uses it. Without lines it is the module, and without a
	name it is the cause of that.

Each row also has the metrics of *-M*, except those that divide by the elapsed time. On a
terminal, columns that do not fit are left out, and long names lose their template arguments and
parameters. The other formats have every row, and whole names.

# OPTIONS

*-e*, *--events* _list_; *-M*, *--metrics* _list_; *--metrics-file* _file_; *--allow-missing*
	What to sample, as in *hwtally-stat*(1).

*-p*, *--pid* _list_; *--children*; *-t*, *--tid* _list_; *-a*, *--all-cpus*; *-C*, *--cpus* _cpus_; *-G*, *--cgroup* _list_; *--unit* _list_; *--pin* _cpus_; *--pin-threads* _cpus_
	Where to sample, as in *hwtally-stat*(1).

*--estimate*; *--cache* _list_; *--machine* _file_; *--fixed-environment*
	Simulates the command, as in *hwtally-stat*(1).

*-g*, *--stacks*
	Also records the calls that led to each sample. The program needs no frame pointers.

*-c*, *--period* _n_
	Takes a sample after every _n_ events. With *-c 1*, the rows of a software event such as
	*page-faults* are exact.

*-F*, *--frequency* _hz_
	Takes about _hz_ samples of each event in a second.

*--ring-size* _size_
	The size of each CPU's buffer for samples, such as *4M*. Raise it if samples are lost.

*--no-source*
	Keeps no source lines in the profile, for one that is to be shared.

*--by* function|line|file|module|thread
	What a row stands for. The default is *function*.

*--sort* _event_
	The event that orders the rows and gives the shares. The default is the first of *-e*. With
	only *-M*, it is the first that counts misses, or else the first that counts time.

*--top* _n_|all
	How many rows a table has. The default is 15, without those under 0.1%. One more row
	has the sum of the others.

*--annotate* _function_
	Shows the function's source with the counts beside it, in place of the rows. A C++ or Rust
	name may lack its scope, template arguments and parameters.

*-o*, *--output* _file_
	Reports to _file_, as in *hwtally-stat*(1). If its name ends in *.json*, the default format is JSON.
	For a page, give that file to *hwtally report --html*.

*--format* table|csv|json|folded|callgrind
	*folded* has a line for each stack, for flame-graph tools. *callgrind* is for KCachegrind.
	With these two, findings go to standard error as text. See also *hwtally*(1).

*--catalog* _folder_
	See *hwtally*(1).

# EXIT STATUS

As for *hwtally-stat*(1): the command's own status, or 125 if hwtally fails, 126 if the command
cannot be run, and 127 if it is not found. If *--annotate* or *--sort* names something that the
profile lacks, the ordinary rows are reported, and the status is 125.

# EXAMPLES

```
hwtally profile -M llc -- ./app
hwtally profile -g -o app.json -- ./app
hwtally report app.json --annotate solve
hwtally report app.json --html app.html
```

# SEE ALSO

*hwtally*(1), *hwtally-stat*(1), *hwtally-report*(1), *hwtally-compare*(1)
