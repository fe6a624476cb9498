hwtally(1)

# NAME

hwtally - count what the CPU does, and say why when it cannot

# SYNOPSIS

*hwtally* _command_ [_options_]

*hwtally* *--help* | *--version*

# DESCRIPTION

hwtally counts cache misses, instructions, cycles and other CPU events. Every
number says how it was obtained. A number that could not be obtained is absent,
and the report gives the cause and the fix. Each number has one of these statuses:

[[ *Status*
:[ *Meaning*
|  counted
:  The event had a counter for the whole time
|  scaled
:  It took turns with other events, and is extrapolated; its share of the time is given
|  estimated
:  It comes from a simulation, which only *--estimate* runs
|  suspect
:  A value was read, and there is evidence that it is wrong
|  missing
:  There is no value

# TERMS

_Event_, _counter_, _count_
	An event is something that can be counted, such as *llc-misses*, the misses of
	the last-level cache (LLC). A counter is the hardware register or kernel object
	that counts it. A count is one event's number in a result, with its status.

_Metric_, _recipe_
	A metric is the result of a formula over counts, and takes the worst of their
	statuses. A recipe gives a metric's formula and events for a processor.

_Finding_, _cause_
	A finding is an error, a warning or a note. Its cause is a stable word, such
	as *no-pmu-hypervisor*, that programs can test.

_PMU_, _uncore_, _box_
	A PMU (performance monitoring unit) is a set of hardware counters. Each core
	has one, with _general_ counters for many events and _fixed_ counters for one
	event each. The uncore is the part of the processor outside the cores. Its
	counters come in boxes, such as one for each slice of the LLC.

_Core type_
	The CPUs that have the same counters. A _hybrid_ processor has more than one
	type.

_Ring_
	A privilege level in which an event is counted: user mode, or the kernel.

_Multiplexing_
	When there are more events than counters, the kernel lets them take turns.

_Backend_
	A way of counting. *perf*, the default, uses the kernel's perf_event
	interface. The _direct_ backends program the counters' model-specific registers
	(MSRs) themselves: *msr* through Linux's MSR device, and *kmod* through
	*hwtally-kmod*(4). *estimate* simulates the processor.

_Catalog_
	A folder of a vendor's event files. See *hwtally-catalog*(1).

_Snapshot_
	A file of facts about a machine, which *hwtally-doctor*(1) saves.

# COMMANDS

*hwtally-stat*(1)
	Count a command, a process, CPUs or a control group.

*hwtally-profile*(1)
	Find the functions and lines that cause the events.

*hwtally-compare*(1)
	Tell whether one command differs from another, beyond noise.

*hwtally-watch*(1), *hwtally-report*(1)
	Show counts live; show saved results as tables or an HTML page.

*hwtally-doctor*(1)
	Say what can be counted here, why the rest cannot, and how to fix that.

*hwtally-info*(1), *hwtally-list*(1), *hwtally-encode*(1), *hwtally-catalog*(1)
	Describe the machine, list its events, show their codes, and add more events.

*hwtally-program*(1), *hwtally-restore*(1)
	Leave counters running for your own RDPMC instructions, and undo that.

*hwtally-explain*(1), *hwtally-msr*(1)
	Check hand-written register values; read and write registers.

*hwtally-validate*(1)
	Check the counters against workloads with known answers.

# COMMON OPTIONS

Options may follow operands, but they end at *--* or where a measured command begins.

*--format* table|csv|json
	The locale never changes CSV or JSON. With either, hwtally prints nothing
	else on the report's stream: warnings become findings inside the report.

*--machine* _file_
	Answer for another machine, from a snapshot or the output of *cpuid -r*.
	Only commands that do not count have this option.

*--catalog* _folder_
	Use these vendor event files for this call.

*-h*, *--help*
	Print the command's options.

# LISTS OF CPUS

A list of CPUs is written as *0-3,8*, or as *all*.

LIKWID's spellings work too. They name a _domain_: the machine (*N*), a socket
(*S0*), a die (*D0*), the CPUs that share a last-level cache (*C0*) or a NUMA
node (*M0*). *S1:0-3* is the first four CPUs of the second socket, where each
core's first thread comes before any core's second. *S0:0@S1:0* joins two lists.
*E:N:4:1:2* takes four CPUs, one out of every two, with each core's threads next
to each other.

# ENVIRONMENT

*NO_COLOR*
	If set and not empty, a terminal gets no colour. Files and pipes never do.

# EXIT STATUS

0 if all is well, 1 for a failure or a problem found, 2 for a mistake in the
options. *stat*, and *program* with a command, give that command's status instead.

# SEE ALSO

*hwtally-events*(7), *hwtally-recipes*(5), *hwtally-kmod*(4), *hwtally-exporter*(1),
*rdmsr*(1), *wrmsr*(1), *libhwtally*(3)
