rdmsr(1)

# NAME

rdmsr, wrmsr - read and write a model-specific register

# SYNOPSIS

*rdmsr* [_OPTIONS_] _REGISTER_

*wrmsr* [_OPTIONS_] _REGISTER_ _VALUE_...

# DESCRIPTION

These read and write an x86 processor's model-specific registers (MSRs). They
replace the programs of msr-tools 1.3, with the same options, output and exit
statuses. They use _/dev/cpu/N/msr_, so they need the *msr* driver and root.

Numbers follow C: *0x186*, *390* or *0606*. _REGISTER_ may also be the name of a
counter register, such as *IA32_PERFEVTSEL0* or *perfevtsel0*. *wrmsr* writes
each _VALUE_ in turn.

Linux marks itself as tainted at every write to _/dev/cpu/N/msr_, even with
_msr.allow_writes=on_. The mark stays until the next boot, and shows in crash reports.

To count events, *hwtally-program*(1) is safer: it finds free counters and can be
undone. *hwtally-explain*(1) checks a script of these commands.

# OPTIONS

*-p*, *--processor*, *--cpu* _N_
	Use this CPU. The default is 0, wherever the program runs.

*-a*, *--all*
	Use every online CPU, in ascending order. Of *-p* and *-a*, the last wins.

*-h*, *--help*, *-V*, *--version*
	Print help or the version on standard error.

The rest are for *rdmsr*. Of the first six, the last wins.

*-x*, *--hexadecimal*, *-X*, *--capital-hex*
	Print in hexadecimal, without *0x*. *-x* is the default.

*-d*, *--decimal*, *-u*, *--unsigned*, *-o*, *--octal*
	Print in signed decimal, unsigned decimal or octal.

*-r*, *--raw*
	Write eight bytes, the lowest first.

*-c*, *--c-language*
	Print a C constant: *0x* before hexadecimal, *0* before octal, *U* after
	unsigned, and raw bytes as a list in braces.

*-0*, *--zero-pad*, *--zero-fill*
	Pad with zeros to the field's width, except for decimal with *-c*.

*-f*, *--bitfield* _H_:_L_
	Print only bits _H_ to _L_, shifted down.

# EXIT STATUS

*0*
	Success.

*2*
	There is no such CPU.

*3*
	The CPU has no MSRs.

*4*
	The register cannot be read or set.

*127*
	A mistake of usage, or any other error.

# DIFFERENCES FROM MSR-TOOLS

- A refusal names its cause and fix. Scripts may match the messages of statuses 2
  to 4 word for word, so there the cause and fix are added only on a terminal.
- A value that is not a number or overflows, such as *43412e*, is refused, and
  nothing is written.
- Registers have names, and an unknown name is refused on standard error.
- When a write fails part-way, a counter's control register gets its old value
  back. Any other register is left, because writing it twice may do harm, and the
  changed CPUs are listed.
- *-d* prints two's complement, not sign and magnitude.
- *-p* goes beyond 255.
- Output that cannot be written is an error.
- With CAP_SYS_RAWIO as a file capability, they reach only counter registers, and
  set only the bits that control counting.
- The texts of *--help* and *--version* differ.

# EXAMPLES

Print fixed counter 1's four control bits on every CPU:

	rdmsr -a -f 7:4 IA32_FIXED_CTR_CTRL

Enable general counter 0 of CPU 2, leaving the others as they are:

	wrmsr -p 2 0x38f $(($(rdmsr -p 2 -c 0x38f) | 1))

# SEE ALSO

*hwtally-msr*(1), *hwtally-explain*(1), *hwtally-program*(1), *msr*(4)
