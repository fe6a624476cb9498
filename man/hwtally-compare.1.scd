hwtally-compare(1)

# NAME

hwtally-compare - tell whether commands or results differ beyond noise

# SYNOPSIS

*hwtally compare* [_options_] _A_ _B_ [_C_...]

*hwtally compare* [_options_] *--save* _file_ '_command_'

# DESCRIPTION

Gives the change from A to each other operand, for each count, metric (a formula
over counts) and time. Each change has a confidence interval, which is that of the
ratio of the two means. If it includes zero, there is "no detectable change". A real
count is never compared with a simulated one, nor with one of other privilege
levels (user mode and the kernel).

There may be up to 26 operands, of these kinds in any mix:

A saved result
	A file that is not executable, or whose name ends in .json. It comes from
	*--save*, *hwtally-stat*(1) with *-r*, or *hwtally-profile*(1). Results that were
	appended to one file are repeated runs, and must be of one command.

A folder
	Each \*.json file in it or below it is a _case_, and is compared with the case
	of that name in the other folder. An operand that is no folder stands for every
	case. Beside a command, write ./test for a folder that has a program's name.

A command
	Anything else, in quotes. The commands run by turns. Those beside a saved result
	take over from it what the options leave open: events, metrics, regions, the
	simulator with its caches, and the fixed environment.

Quotes and backslashes in a command need no shell. If any command has other shell
syntax, all run in *sh -c*, and the report says so. Their standard output is a pipe.
A file on standard input is rewound for each run, and any other input is empty.
A command that fails ends the comparison. Progress shows when standard error is a
terminal, and Ctrl-C reports the runs so far.

With *--fail-above*, *--save* or a saved result, a command also fails if a part of it
does: the shell has the option *-e*, and a pipeline runs in Bash with *-o pipefail*.
Write a part that may fail as (_part_ || true). If the command is a single pipeline, a
part may end by SIGPIPE, as in *yes | head*.

# OPTIONS

*-e*, *-M*, *--metrics-file*, *--backend*, *--force*, *--estimate*, *--cache*, *--machine*, *--fixed-environment*, *--pin*, *--pin-threads*
	As for *hwtally-stat*(1). *-M* also works on saved results.

*--allow-missing*
	Goes on without what cannot be counted, and lets a case vanish. A limit on a
	missing count still fails.

*--regions*
	Also compares the parts that the programs mark with *HWT_BEGIN*(3), summed
	over threads. The regions of saved results are always compared.

*--profile*
	Names the functions that changed, even if no limit fails, and has *--save* keep
	them. Without *--estimate*, they come from up to five more runs, which are sampled.

*-r*, *--repeat* _n_
	How often to run each command, up to 100,000 times. The default is 10. An
	estimate runs twice, and a third time if those runs differ. With *--fail-above*
	it runs only once, unless it can vary or its change is near a limit.

*--warmup* _n_
	How often to run each command first, without counting those runs. The default
	is 1, or 0 with *--estimate*.

*--setup* _command_, *--prepare* _command_, *--cleanup* _command_
	Shell commands that are not counted. They run before all runs, before each run,
	and after all runs, even if one failed. Give each once, or once for each command.
	If one fails, so does the comparison.

*--input* _file_
	Gives each run this file as its standard input.

*--show-output*
	Copies the commands' standard output to standard error, in place of dropping it.

*--confidence* _percent_
	The confidence of each interval, from 50 to 99.99. The default is 95.

*--fail-above* _name_[@_region_]=_percent_%[,...]
	Fails if the named row rises by more than _percent_, unless the rise cannot be
	told from noise, and lists the functions behind the rise. A rise is no noise if
	its interval is above zero, or if the lowest run exceeds the highest of A by more than
	the limit and there are enough runs (three a side, at 95%). It also fails if the
	row's value is missing or suspect (probably wrong). Without *-e* and *-M*, only
	what the limits name is counted.

	A name is an event, a metric or *elapsed*; in a region such
	as outer/inner, also *time* or *calls*. *instructions* also matches
	*instructions:u*. An event that is counted separately in the kernel and in user
	mode, as in *{a,b}:k,{a,b}:u*, has the rows *a:k* and *a:u*, and a limit on *a*
	holds for both. A limit on a region holds for the cases that have that region.

*--save* _file_
	Keeps the result of the last operand, which must be a command, as a baseline for
	later comparisons. It makes the folders that _file_ needs. The result is saved
	even if a limit fails, but not if a run fails or is interrupted.

*-o*, *--output* _file_
	Writes the report to _file_, and only its errors to standard error. If the
	comparison cannot be made, the report says why.

*--html* _page_
	Also writes a page that needs no network, with a plot of each interval and run.

*--format* table|csv|json|markdown, *--catalog* _folder_
	See *hwtally*(1). Markdown is for a pull request or a job's summary. Of a large
	suite it shows the first hundred rows that need attention, and folds the others.

# JSON AND CSV

JSON has these keys:

*a*, *b*, *operands*
	The first two operands, and the *name*, *kind* (command, result or folder) and
	*runs* or *cases* of each.

*passed*, *confidence*, *shell*
	Whether the exit status is 0, the confidence as a fraction, and whether the
	commands ran in a shell.

*changes*
	A change has *case*, *operand* (the letter of the one that A is compared with),
	*kind* (count, metric, time or calls), *region*, *name*, *unit*, the sides *a* and
	*b* (*mean*, *stddev*, *runs*, *status*), then *change*, *low* and *high* as
	fractions. A change from zero is null, and so is an end without a bound. Its
	*verdict* is higher, lower, no-detectable-change, one-run, or not-compared with a
	*cause*. With a *limit*, its *outcome* is passed, inconclusive or failed.

*profiles*
	For each *case*, *operand* and *event*: whether it was *sampled*, and up to 100
	*functions*, the largest change first. Each has *function*, *module*, *file*, the
	counts *a* and *b*, and its change as a *share* of A's total.

*added*, *vanished*
	The *case* and *operand* of each case that only one side has.

*gates*, *findings*
	The *name*, *limit* and *passed* of each *--fail-above*, and the errors, warnings
	and notes.

CSV has a row for each change, function and finding.

# EXIT STATUS

0 whether or not there is a change. 1 if a limit or a command failed, if a limit
is set on a saved run that had failed or on a suite that has lost a case, if a
folder is empty, or if an event or metric that you named could not be compared.
2 for bad options, and 128+_n_ after signal _n_.

# NOISE

Other work on the machine and the CPU's frequency move times, cycles and misses.
Instructions in user mode hardly move, and those of *--estimate* repeat exactly unless
threads, random numbers or the clock steer the program. The environment moves every
count a little; *--fixed-environment* removes that. Another compiler, C library or
processor can move them a lot, so a baseline holds only where it was made.

The warnings *outliers*, *cold-start* and *drift* say that one side's runs are not
alike, and *results-differ* names a condition that differs between the sides.

# EXAMPLES

```
hwtally compare -M llc './matmul naive' './matmul blocked'
hwtally compare --input lines sort 'sort -n' 'sort -g'
hwtally compare --estimate --fail-above instructions=1% ./old ./new
```

A gate in CI stores a baseline for each commit of the main branch, in the cache of
GitHub Actions or GitLab, and holds each proposed change against it:

```
hwtally compare --estimate -e instructions --fixed-environment \\
	--save baseline.json './app input'
hwtally compare --fail-above instructions=0.5% --format markdown \\
	-o report.md baseline.json './app input'
```

The guide compare.md has the whole workflow for both systems.

# SEE ALSO

*hwtally*(1), *hwtally-stat*(1), *hwtally-profile*(1)
