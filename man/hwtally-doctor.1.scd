hwtally-doctor(1)

# NAME

hwtally-doctor - say what can be counted, why not the rest, and the fix

# SYNOPSIS

*hwtally doctor* [*--probe*[=*perf*|*direct*]] [*--snapshot* _FILE_]

*hwtally doctor* *--machine* _FILE_ [*--machine* _FILE_]...

*hwtally doctor* *--causes*

# DESCRIPTION

First answers seven questions with yes, no or unknown: can this user count their
own program, the kernel, the whole machine and the uncore; use RDPMC; read MSRs;
write MSRs? Then come the findings, each with its evidence and the fix for this
container, hypervisor or cloud. Every closed gate is named, also one that
another hides. The fix that needs the least privilege comes first, and one that
affects the whole host says so.

An _error_ means that your own program cannot be counted, or that a counter
counts wrongly. A _warning_ closes one way of counting. A _note_ is normal, and
worth knowing.

Without *--probe* it changes nothing, needs no privilege and uses no network.
Run it as the user, and in the container, where counting fails. What it cannot
see from there is unknown.

Where it may read MSRs, it decodes each enabled counter and names the holder:
hwtally by its journal, the NMI watchdog, perf or another program. On arm64 it
finds how many counters pinned events hold. Processes with perf descriptors are
listed as possible holders.

# OPTIONS

*--probe*[=*perf*|*direct*]
	Run a loop of known length on the common events through perf, and on each
	free counter where registers may be written; these are restored afterwards.
	It uses one CPU of each core type, the first that the affinity allows. It
	also tries RDPMC, in a child, and never where CPUID shows no PMU.

	A write to _/dev/cpu/N/msr_ marks the kernel as tainted until the next boot.
	*--probe=perf* makes none.

	perf overwrites counters that were enabled by hand, so it is left out where
	any are seen. Seeing them takes the right to read MSRs.

*--snapshot* _FILE_
	Save the facts, and with *--probe* the grid. The file is JSON. It has no
	host name, asset tag, user name or command line. Of each process that has
	perf descriptors it keeps the number and the program's short name
	(15 bytes at most), and no path or argument.

*--machine* _FILE_
	Examine a snapshot, which gives the same report as on its machine, or the
	output of *cpuid -r*, which gives what CPUID can tell. Repeat it to see
	machines side by side, with a star at each difference.

*--causes*
	List every cause that hwtally can name.

*--format* *table*|*csv*|*json*
	JSON has _answers_, _settings_, _grid_, _groups_ and _findings_; for several machines,
	_machines_, _differences_ and _findings_.

# THE GRID

Each row is counted in user mode, in the kernel and in both. The kernel's column
runs system calls, and is judged only as advancing or not.

*ok*
	The known count, within 5%.
*advancing*
	It moves, and no exact count is known.
*quiet*
	In a snapshot from an earlier release: zero, which may be right.
*filtered*
	The hypervisor lets the event open, and does not count it.
*absent*
	The event or the counter does not exist here.
*denied*, *untried*
	A gate is closed, or there was another reason; a finding gives it.
*busy*
	Others hold the counter. It is not broken.
*frozen*
	It stays at zero in every column.
*dead*
	It stays at zero in this column, and counts in another.
*wrong*
	It is off by the factor shown.

# METRIC GROUPS

After the grid, the probe lists each built-in metric group that this processor
has, and whether it works. A group works if each of its events advances in a
short workload that causes it. The answer is _unknown_ if an event stayed at
zero and no such workload is known for it.

# EXIT STATUS

0 without an error among the findings; 1 with one, or if a file cannot be read
or written; 2 for a mistake in the arguments.

# EXAMPLE

It works on bare metal and not in a guest. Take a snapshot on each:

```
sudo hwtally doctor --probe --snapshot metal.json
sudo hwtally doctor --probe --snapshot guest.json
hwtally doctor --machine metal.json --machine guest.json
```

# SEE ALSO

*hwtally-info*(1), *hwtally-validate*(1), *hwtally-explain*(1), *hwt_doctor*(3)
