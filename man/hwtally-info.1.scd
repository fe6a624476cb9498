hwtally-info(1)

# NAME

hwtally-info - describe the processor and its counters

# SYNOPSIS

*hwtally info* [*--machine* _FILE_] [*--format* *table*|*csv*|*json*]

# DESCRIPTION

Shows the processor, its hypervisor and its topology; for each core type the
PMU's version, its general and fixed counters with their widths, the
architectural events and the caches; and the uncore units. A processor that
hwtally does not know gets all that CPUID and sysfs say.

The numbers of counters are those of one logical CPU. With SMT (simultaneous
multithreading, or Hyper-Threading), each thread of a core has its own set, as the
line _Sharing_ says. Intel's cores from Sandy Bridge to Cascade Lake have four
general counters for each thread, and eight where the firmware turns SMT off.

_Free now_ counts the counters that are free on every CPU of the type, and names
who holds the rest. On x86 that takes the right to read MSRs; on arm64, the right
to count. Without it the figure is an upper bound. An arm64 kernel then does not
tell the number of counters either, and the usual six are marked as assumed.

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
	Null on bare metal.

_cpus_, _sockets_, _cores_, _threads_, _smt_
	_cpus_ is a list such as "0-3,8".

_core\_types_
	Each has _name_, _design_, _pmu_, _cpus_, _smt_, _pmu\_version_,
	_general\_counters_, _fixed\_counters_, _width_, _fixed\_width_, _assumed_,
	_counters_, _architectural\_events_, _features_, _caches_, and _free_ with
	_general_, _fixed_, _exact_ and _why_.

_uncore_
	Each has _name_, _boxes_ and _source_: *kernel*, with the _cpus_ that read
	it, or *model*, where _boxes_ is the most that the model can have.

_findings_
	Why there is no PMU, if so.

# EXIT STATUS

0, also without a PMU; 1 if the file cannot be read; 2 for a mistake in the
arguments.

# SEE ALSO

*hwtally-doctor*(1), *hwtally-list*(1), *hwt_machine_open*(3)
