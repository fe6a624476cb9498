hwtally-info(1)

# NAME

hwtally-info - describe the processor and its counters

# SYNOPSIS

*hwtally info* [*--machine* _FILE_] [*--format* *table*|*csv*|*json*]

# DESCRIPTION

Shows the processor, its hypervisor and its topology. For each type of core, it
shows the caches and the PMU (performance monitoring unit): its version, its
general-purpose and fixed (single-event) counters with their widths, and the
architectural events, which CPUID promises. Last come the units of the uncore,
outside the cores. For a processor that hwtally does not know, it shows all that
CPUID and sysfs say.

The numbers of counters are those of one logical CPU. With SMT (simultaneous
multithreading, or Hyper-Threading), each thread of a core has its own set, as the
line _Sharing_ says. Intel's cores from Sandy Bridge to Cascade Lake have four
general counters for each thread, and eight where the firmware turns SMT off.

The line _Free now_ gives the number of counters that are free on every CPU of the
type, and says who holds the rest. On x86, finding that out takes the right to read
model-specific registers; on arm64, it takes the right to count. Without that right,
the number is an upper bound. An arm64 kernel then does not tell how many counters
there are either, so the usual six are shown and marked as assumed.

# OPTIONS

*--machine* _FILE_
	Describe another machine. _FILE_ is a snapshot from *hwtally-doctor*(1), or
	the output of *cpuid -r* or *cpuid -r -1*; *-* is standard input. Line ends,
	blank lines, letter case and a pasted prompt do not matter. The topology is
	that of the CPUs in the file. A file that is cut or malformed is refused
	with its line, as is one above 64 MiB.

*--format* _FORMAT_
	CSV has the columns _section_, _item_ and _value_.

# JSON

_vendor_, _name_, _codename_, _family_, _model_, _stepping_
	On arm64, the family is the implementer and the model is the part number.

_tsc\_hz_
	The time-stamp counter's frequency.

_hypervisor_, _hypervisor\_signature_
	Both are null on bare metal.

_cpus_, _sockets_, _cores_, _threads_, _smt_
	_cpus_ is a list such as "0-3,8".

_core\_types_
	Each has _name_, _design_, _pmu_, _cpus_, _smt_, _pmu\_version_,
	_general\_counters_, _fixed\_counters_, _width_, _fixed\_width_, _assumed_,
	_counters_, _architectural\_events_, _features_, _caches_, and _free_ with
	_general_, _fixed_, _exact_ and _why_.

_uncore_
	Each unit has a _name_, a number of copies (_boxes_) and a _source_. The source is
	*kernel* if the kernel's driver lists the unit, and _cpus_ are then the CPUs that
	read it. It is *model* if hwtally's tables do, and _boxes_ is then the most that
	this model of processor can have.

_findings_
	If there is no PMU, the reason.

# EXIT STATUS

0, also without a PMU; 1 if the file cannot be read; 2 for a mistake in the
arguments.

# SEE ALSO

*hwtally-doctor*(1), *hwtally-list*(1), *hwt_machine_open*(3)
