hwtally-program(1)

# NAME

hwtally-program - leave counters running for your own RDPMC, or show those that run

# SYNOPSIS

*hwtally program* *-e* _EVENTS_ [_OPTION_...] [*--* _COMMAND_ [_ARGUMENT_...]]

*hwtally program* *--show* [*-C* _CPUS_]

# DESCRIPTION

RDPMC is the x86 instruction that reads a counter without a system call. This
command prepares counters for code that issues that instruction itself. It starts the
events from zero on free counters, by writing their model-specific registers (MSRs).
For each event it prints the counter, its index for RDPMC and its register, and a C
function that reads it.

All CPUs of one type of core use the same counters. Each CPU counts all that runs on
it, so a thread that reads the counters must stay on one CPU.

With _COMMAND_, the counters run until it ends, and are then restored. Without
it, they run until you call *hwtally-restore*(1).

It needs root, or the setup under FILES, or the module *hwtally-kmod*(4). Before the
first write it records every old value in a file, the _journal_, and a failure undoes
the earlier writes. perf can take a counter at any time. With _COMMAND_, that is
reported at the end as *counter-stolen*.

General-purpose counters are taken from the highest number down, because perf
starts at counter 0. Each write to _/dev/cpu/N/msr_ marks the kernel as tainted
until the next boot.

# OPTIONS

*-e*, *--events* _EVENTS_
	A comma-separated list, such as *instructions:u,llc-misses@pmc2*.

*-C*, *--cpus* _CPUS_
	The CPUs to program, such as *0-3,8*. The default is all online CPUs.

*--pin* _CPUS_
	Run _COMMAND_ only on these CPUs.

*--allow-rdpmc*
	Set the kernel's *rdpmc* setting to 2, which lets every process use RDPMC,
	until the counters are restored. Without it, RDPMC raises SIGSEGV in a process
	that has mapped no perf event. It needs root, and applies to every process on
	the host, even when it is set from a container.

*--backend* *msr*|*kmod*
	Write through Linux's MSR device, which is the default, or through the module.
	The module restores the counters when hwtally ends, so it needs _COMMAND_.

*--force*
	Take counters that others have enabled, if there is no other way, and give them
	back at the end. The kernel's NMI watchdog cannot detect a hung CPU while its
	counter is taken. This option is refused with the module or a file capability.

*--dry-run*
	Write nothing, and print the writes as a shell script for *wrmsr*(1). Where the
	registers cannot be read, it assumes their state after boot. A real run also
	tests each counter first by counting cycles on it, and those writes are not
	listed.

*--machine* _FILE_
	With *--dry-run*: plan for another machine's core counters. _FILE_ is a
	snapshot from *hwtally-doctor*(1), or the output of *cpuid -r*.

*--show*
	Decode every enabled counter, with who seems to have set it, and why it
	does not count if it cannot. It writes nothing.

*--catalog* _DIR_
	A folder of vendor event files.

*--format* *table*|*csv*|*json*
	JSON has *counters* (*event*, *counter*, *rdpmc*, *cpus*, *register*, *width*,
	*rings*, *control*; with *--show* also *owner* and *cause*), *writes* in order
	(*cpu*, *register*, *value*, *purpose*), *findings*, and *snippet* or *script*.
	CSV lists the counters, or for a dry run the writes. Except in JSON, the
	findings (errors, warnings and notes) go to standard error.

# EXIT STATUS

0, or 1 for a failure and 2 for a mistake in the arguments. With _COMMAND_, its
status as a shell gives it; a 0 becomes 1 if a counter was stolen or could not
be restored.

# FILES

_/run/hwtally_
	The journals. The group *hwtally* may write there. Its members can use a copy
	of hwtally that has CAP_SYS_RAWIO as a file capability, if they may open
	_/dev/cpu/\*/msr_. That copy touches only counter registers, and sets only the
	bits that control counting.

# EXAMPLES

```
hwtally program --allow-rdpmc -e instructions:u -C 3 --pin 3 -- ./app
hwtally program --dry-run --machine cpuid.txt -C 0 -e llc-misses@pmc2
```

# SEE ALSO

*hwtally-restore*(1), *hwtally-stat*(1), *hwtally-explain*(1), *hwt_program_open*(3)
