hwtally-explain(1)

# NAME

hwtally-explain - decode and check a register's value, or a script of wrmsr lines

# SYNOPSIS

*hwtally explain* [_OPTIONS_] _REGISTER_ _VALUE_

*hwtally explain* [_OPTIONS_] *--script* _FILE_

# DESCRIPTION

*explain* finds out why counters that are programmed by hand read zero, or count
something else. It touches no register, runs nothing and needs no privilege.

Given a counter register, by name or number, it prints the value field by field,
with the name of the event that it selects. It then checks the value against the
machine, and finds:

- reserved bits, and counters that do not exist or cannot count the event;
- a missing enable bit, or neither user mode nor the kernel selected;
- the AnyThread bit, which also counts the core's other thread;
- a unit mask (the event's variant) that the vendor does not list;
- a filter register that the event needs, and known faults of the processor.

A machine without counters is an error, and the value is then decoded for a
processor that has them all.

# SCRIPTS

With *--script*, it follows a shell script of *wrmsr* and *rdmsr* commands, says
what each read will give, and judges the state that the script leaves. Besides the
checks on each value, it finds:

- a counter that is not fully enabled while the work runs, because it lacks its own
  enable bit, its bit in the global control, a privilege level or its filter;
- a counter that is programmed on one CPU, and read, used or stopped on another;
- as warnings: a count whose starting value is unknown, a write that overwrites the
  bits of perf and the NMI watchdog, and last-level cache events that do not make a
  meaningful ratio.

It follows variables, *$((...))*, *$(rdmsr ...)*, *for* loops over known words,
*seq*, *nproc*, *sudo*, *taskset* and *sh -c*. It assumes that commands succeed,
and that any other program is the work that is to be counted. CRLF and capitals
do not matter.

What a subshell, a pipeline or a background job assigns is gone when it ends, as in
*bash*(1). A variable that a function, a branch or any other syntax may have changed
is unknown.

If a register access cannot be known without running the script, that is the
error *not-followed*. This applies to an access in a function, under a
condition, with an unknown value, or in a background job that the script does
not wait for before it goes on. Other errors about the counters' state are then
warnings, since that line may have put them right.

A script may be at most 256 KiB long. It may run at most 20,000 commands, make
100,000 register accesses and select 200 different event codes.

# OPTIONS

*--script* _FILE_
	Follow this script; *-* is standard input.

*-C*, *--cpus* _LIST_
	Check a value for these CPUs only. By default it must suit every kind of
	core.

*--machine* _FILE_
	Check for the machine in a snapshot from *hwtally-doctor*(1), or in the output
	of *cpuid -r*.

*--catalog* _DIR_
	Name events from this folder of vendor files too.

*--format* *table*|*csv*|*json*
	JSON has *findings* (errors, warnings and notes); for a value also *register*,
	*name*, *value*, *meaning*, *event* and *fields*; for a script also *reads*,
	each with *line*, *cpus*, *register*, *name* and *gives*. In CSV, findings are
	rows whose *kind* is their severity.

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
