hwtally(1)

# NAME

hwtally - count what the CPU does, and say why when it cannot

# SYNOPSIS

*hwtally* _command_ [_options_]

*hwtally* *--help* | *--version*

# DESCRIPTION

hwtally counts cache misses, instructions, cycles and other CPU events through
perf_event, the MSR device or its own kernel module. Every number says how it
was obtained. A number that could not be obtained is absent, with its cause and
the fix.

[[ *Status*
:[ *Meaning*
|  counted
:  Counted for the whole time
|  scaled
:  Multiplexed and extrapolated; the running share is given
|  estimated
:  From a simulation, and only ever with *--estimate*
|  suspect
:  A value was read, and there is evidence that it is wrong
|  missing
:  No value

A metric takes the worst status of its inputs.

# COMMANDS

*hwtally-stat*(1)
	Count a command, a process, CPUs or a control group.

*hwtally-compare*(1)
	Tell whether one command differs from another, beyond noise.

*hwtally-watch*(1), *hwtally-report*(1)
	A live view; tables and a page from saved results.

*hwtally-doctor*(1)
	What works here, why not the rest, and the fix.

*hwtally-info*(1), *hwtally-list*(1), *hwtally-encode*(1), *hwtally-catalog*(1)
	The machine and its events.

*hwtally-program*(1), *hwtally-restore*(1)
	Leave counters running for your own RDPMC; undo that.

*hwtally-explain*(1), *hwtally-msr*(1)
	Check hand-written register values; read and write registers.

*hwtally-validate*(1)
	Hold the counters against workloads with known answers.

# COMMON OPTIONS

Options may follow operands, but end at *--* or where a measured command begins.

*--format* table|csv|json
	The locale never changes CSV or JSON. With either, nothing else of ours
	appears on the report's stream: warnings are findings.

*--machine* _file_
	Answer for another machine, from a snapshot or the output of *cpuid -r*.
	For commands that do not count.

*--catalog* _folder_
	Use these vendor event files for this call.

*-h*, *--help*
	The command's options.

# ENVIRONMENT

*NO_COLOR*
	If set and not empty, a terminal gets no colour. Files and pipes never do.

# EXIT STATUS

0 if all is well, 1 for a failure or a problem found, 2 for a mistake in the
options. *stat*, and *program* with a command, give that command's status instead.

# SEE ALSO

*hwtally-events*(7), *hwtally-recipes*(5), *hwtally-kmod*(4), *hwtally-exporter*(1),
*rdmsr*(1), *wrmsr*(1), *hwt_open*(3)
