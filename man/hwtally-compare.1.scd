hwtally-compare(1)

# NAME

hwtally-compare - tell whether two commands or results differ beyond noise

# SYNOPSIS

*hwtally compare* [_options_] '_command A_' '_command B_'

*hwtally compare* [_options_] _A.json_ _B.json_

# DESCRIPTION

Runs two commands in alternation, or reads two saved results of *hwtally-stat*(1).
For each count, metric (a formula over counts) and time, it gives the change from A
to B with a confidence interval (Welch's), or says "no detectable change". It never
compares a real count with a simulated one, or counts that cover different
privilege levels (user mode and the kernel).

An operand is a saved result if it is a file that is not executable, or its name
ends in .json. Save results with *-r*: a single run gives no interval.

If either command has shell syntax, both run in *sh -c*; otherwise neither does.
A file on standard input is rewound for each run, and any other input is empty.
A command that fails ends the comparison. Progress shows
when standard error is a terminal, and Ctrl-C reports the runs so far.

# OPTIONS

*-e*, *-M*, *--metrics-file*, *--allow-missing*, *--backend*, *--force*, *--estimate*, *--cache*, *--machine*, *--fixed-environment*, *--pin*, *--pin-threads*
	As for *hwtally-stat*(1). *-M* also works on saved results.

*--regions*
	Also compares the parts that the programs mark with *HWT_BEGIN*(3), summed
	over threads. The regions of saved results are always compared.

*-r*, *--repeat* _n_
	How often to run each command, up to 100,000 times. The default is 10, or 3
	with *--estimate*.

*--warmup* _n_
	How often to run each command first, without counting those runs. The default
	is 1, or 0 with *--estimate*.

*--confidence* _percent_
	The confidence of each interval, from 50 to 99.99. The default is 95.

*--fail-above* _name_[@_region_]=_percent_%[,...]
	Fails if the named row rises by more than _percent_, unless the rise cannot be
	told from noise. It also fails if the row's value is missing or suspect
	(probably wrong). A name is an event, a metric or *elapsed*; in a region such
	as outer/inner, also *time* or *calls*. *instructions* also matches
	*instructions:u*. An event that is counted separately in the kernel and in user
	mode, as in *{a,b}:k,{a,b}:u*, has the rows *a:k* and *a:u*, and a limit on *a*
	holds for both.

*--show-output*
	Sends the commands' standard output to standard error, in place of dropping it.

*--format* table|csv|json, *--catalog* _folder_
	See *hwtally*(1).

# JSON AND CSV

JSON has *a* and *b* (what was compared), *confidence*, *changes*, *gates* (the
*name*, *limit* and *passed* of each *--fail-above*) and *findings* (errors,
warnings and notes). CSV has a row for each change and finding.

A change has *kind* (count, metric, time or calls), *region*, *name*, *unit*, the
sides *a* and *b* (*mean*, *stddev*, *runs*, *status*), then *change*, *low* and
*high* as fractions. A change from zero is null. Its *verdict* is higher, lower,
no-detectable-change, one-run, or not-compared with a *cause*.

# EXIT STATUS

0 whether or not there is a change. 1 if a limit or a command failed, if a limit
is set on a saved run that had failed, or if an
event or metric that you named could not be compared. 2 for bad options, and
128+_n_ after signal _n_.

# EXAMPLES

```
hwtally compare -M llc './matmul naive' './matmul blocked'
hwtally compare --estimate --fail-above instructions=1% ./old ./new
```

# SEE ALSO

*hwtally*(1), *hwtally-stat*(1)
