hwtally-doctor(1)

# NAME

hwtally-doctor - say what can be counted, why the rest cannot, and how to fix that

# SYNOPSIS

*hwtally doctor* [*--probe*[=*perf*|*direct*]] [*--snapshot* _FILE_]

*hwtally doctor* *--machine* _FILE_ [*--machine* _FILE_]...

*hwtally doctor* *--causes*

# DESCRIPTION

The report first answers seven questions with yes, no or unknown. Can this user
count their own program, the kernel, the whole machine, and the uncore (the units
outside the cores)? Can they read counters with the RDPMC instruction? Can they read
the model-specific registers (MSRs) that control the counters, and write them?

Then come the _findings_, each with its evidence and the fix for this container,
hypervisor or cloud. Every obstacle is named, even one that you would meet only
after removing another. The fix that needs the least privilege comes first, and one
that affects the whole host says so.

An _error_ means that your own program cannot be counted, or that a counter
counts wrongly. A _warning_ means that one way of counting is unavailable. A
_note_ is about something that is normal, but worth knowing.

Without *--probe* it changes nothing, needs no privilege and uses no network.
Run it as the user, and in the container, where counting fails. What it cannot
see from there is unknown.

If it may read MSRs, it decodes each enabled counter and says who holds it: another
run of hwtally, the kernel's NMI watchdog, perf or another program. On arm64 it
finds how many counters are held permanently, by pinned events. It lists the
processes that have perf events open as possible holders.

# OPTIONS

*--probe*[=*perf*|*direct*]
	Test the counters by counting a loop of known length. *perf* tests the common
	events through the kernel's driver. *direct* tests each free counter by writing
	its registers, if that is allowed, and restores them afterwards. The default is
	both. It uses the first allowed CPU of each type of core. It also tries RDPMC in a
	child process, unless CPUID shows that there are no counters.

	A write to _/dev/cpu/N/msr_ marks the kernel as tainted until the next boot.
	*--probe=perf* makes no such write.

	perf overwrites counters that were enabled by hand, so the test through perf is
	left out if there are any. hwtally can see them only if it may read MSRs.

*--snapshot* _FILE_
	Save the facts about this machine, and with *--probe* the outcome of the tests.
	The file is JSON. It has no host name, asset tag, user name or command line. Of
	each process that has perf descriptors it keeps the process ID and the
	program's short name (15 bytes at most), and no path or argument.

*--machine* _FILE_
	Examine a snapshot, which gives the same report as on its machine, or the
	output of *cpuid -r*, which gives what CPUID can tell. Repeat it to see
	machines side by side, with a star at each difference.

*--causes*
	List every cause, which is the word that identifies a kind of finding.

*--format* *table*|*csv*|*json*
	JSON has _answers_, _settings_, _grid_, _groups_ and _findings_; for several
	machines, _machines_, _differences_ and _findings_.

# THE GRID

The probe's outcome is a table, called the grid, with a row for each event or
counter. Its three columns are for counting in user mode, in the kernel and in
both. The kernel's column runs system calls, whose length is not known, so it shows
only whether the counter advances. Each cell has one of these words:

*ok*
	The count is within 5% of the known answer.
*advancing*
	The counter advances, but no exact answer is known.
*quiet*
	The count was zero, which may be right. Only snapshots from earlier releases have this.
*filtered*
	The hypervisor lets the event open, and does not count it.
*absent*
	The event or the counter does not exist here.
*denied*, *untried*
	Permission was refused, or the test was left out for another reason. A finding
	says why.
*busy*
	Others hold the counter. It is not broken.
*frozen*
	It stays at zero in every column.
*dead*
	It stays at zero in this column, and counts in another.
*wrong*
	It is off by the factor shown.

# METRIC GROUPS

After the grid, the probe lists each built-in group of metrics (such as *llc*,
for *-M*) that this processor has, and whether it works. A group works if each
of its events advances in a short workload that causes it. The answer is
_unknown_ if an event stayed at zero and no such workload is known for it.

# EXIT STATUS

0 without an error among the findings; 1 with one, or if a file cannot be read
or written; 2 for a mistake in the arguments.

# EXAMPLE

Suppose that counting works on bare metal and not in a guest. Take a snapshot on
each, and compare them:

```
sudo hwtally doctor --probe --snapshot metal.json
sudo hwtally doctor --probe --snapshot guest.json
hwtally doctor --machine metal.json --machine guest.json
```

# SEE ALSO

*hwtally-info*(1), *hwtally-validate*(1), *hwtally-explain*(1), *hwt_doctor*(3)
