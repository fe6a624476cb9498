hwtally-explain(1)

# NAME

hwtally-explain - decode and check a register's value, or a script of wrmsr lines

# SYNOPSIS

*hwtally explain* [_OPTIONS_] _REGISTER_ _VALUE_

*hwtally explain* [_OPTIONS_] *--script* _FILE_

# DESCRIPTION

*explain* finds out why counters that are programmed by hand read zero, or count
something else. It touches no register, runs nothing and needs no privilege.

Given a counter register, by name or number, it prints the value field by field
with the event's name, and checks it against the machine: reserved bits, counters
that do not exist or cannot take the event, a missing enable or ring, AnyThread,
an unlisted unit mask, a filter that the event needs, and errata. A machine
without counters is an error, and the value is then decoded for a processor that
has them all.

# SCRIPTS

With *--script*, it follows a shell script of *wrmsr* and *rdmsr* commands, says
what each read will give, and judges the state that the script leaves. Besides the
checks on each value, it finds:

- a counter that lacks its local enable, a ring, its global enable or its filter
  while the work runs;
- a counter that is programmed on one CPU, and read, used or stopped on another;
- as warnings, a count with no baseline, a write that overwrites the bits of perf
  and the watchdog, and LLC events that do not make a ratio.

It follows variables, *$((...))*, *$(rdmsr ...)*, *for* loops over known words,
*seq*, *nproc*, *sudo*, *taskset* and *sh -c*. It takes commands to succeed, and any
other program for the work that is to be counted. CRLF and capitals do not matter.

What a subshell, a pipeline or a background job assigns is gone when it ends, as in
*bash*(1). A variable that a function, a branch or any other syntax may have changed
is unknown.

An access that depends on the run is the error *not-followed*: one in a function,
under a condition, with an unknown value, or in a background job that the script does
not wait for before it goes on. Other errors about the counters' state are then
warnings, since that line may have put them right.

A script may have 256 KiB, and run 20,000 commands that make 100,000 accesses
with 200 different selectors.

# OPTIONS

*--script* _FILE_
	Follow this script; *-* is standard input.

*-C*, *--cpus* _LIST_
	Check a value for these CPUs only. By default it must suit every kind of
	core.

*--machine* _FILE_
	Check for the machine in a snapshot, or in the output of *cpuid -r*.

*--catalog* _DIR_
	Name events from this folder of vendor files too.

*--format* *table*|*csv*|*json*
	JSON has *findings*; for a value also *register*, *name*, *value*, *meaning*,
	*event* and *fields*; for a script also *reads*, each with *line*, *cpus*,
	*register*, *name* and *gives*. In CSV, findings are rows whose *kind* is
	their severity.

# EXIT STATUS

0 if there are at most warnings; 1 for an error; 2 for a mistake of usage.

# EXAMPLES

```
hwtally explain 0x186 0x63412e
hwtally explain --machine server.txt fixed_ctr_ctrl 0x707
hwtally explain --script count-misses.sh
```

# SEE ALSO

*hwtally*(1), *hwtally-program*(1), *hwtally-doctor*(1), *hwtally-msr*(1), *rdmsr*(1)
