hwtally-msr(1)

# NAME

hwtally-msr - read, write or list model-specific registers

# SYNOPSIS

*hwtally msr read* [_OPTIONS_] _REGISTER_...

*hwtally msr write* [_OPTIONS_] _REGISTER_ _VALUE_

*hwtally msr dump* [_OPTIONS_]

# DESCRIPTION

Model-specific registers (MSRs) control an x86 processor's performance counters,
among much else. A _REGISTER_ is a number as C spells it, or a counter
register's name in any letter case, with or without prefixes such as *IA32\_*.
The command uses LLNL's msr-safe driver if that is installed and allows the
access, and otherwise _/dev/cpu/N/msr_.

*read* prints each register on each CPU, and what a counter register's value
means. A register that cannot be read has no value, and an error says why.

*write* checks the value for every chosen CPU before the first write, and
refuses reserved bits and counters that do not exist. It prints a counter
register's old value, and reads a control register back to check the write. If a
write fails after some CPUs have been changed, a counter's control register gets
its old value back. For any other register, the changed CPUs are listed.

What is written stays, and replaces whatever perf or the NMI watchdog had there.
*hwtally-program*(1) is safer: it takes only free counters and can be undone.

Linux marks itself as tainted at every write to _/dev/cpu/N/msr_, even with
_msr.allow_writes=on_. The mark stays until the next boot, and shows in crash reports.

*dump* reads all the counter registers of each CPU.

# OPTIONS

*-C*, *--cpus* _LIST_
	Use these CPUs, such as *0-3,8*.

*-a*, *--all-cpus*
	Use every online CPU. This is the default, for *write* too.

*--force*
	With *write*, try even bits and registers that this CPU should lack. It is
	refused if the command has its privilege from a file capability.

*--uncore*
	With *dump*, add the registers of the last-level cache's own counters, on one
	CPU of each package or cache.

*--format* *table*|*csv*|*json*
	JSON has *registers*, or for *write* *writes*, each with *cpu*, *register*,
	*name*, *value* and *meaning*, and for *write* *before*; and *findings*
	(errors, warnings and notes). With CSV, findings go to standard error.

*--catalog* _DIR_
	Name events from this folder of vendor files too.

# EXIT STATUS

0 for success; 1 for a refusal, a register that *read* could not read, a write
that did not take effect, or a counter register on a machine without counters; 2 for a
mistake of usage.

# EXAMPLES

```
hwtally msr read fixed_ctr_ctrl global_ctrl
hwtally msr write -C 2 IA32_PERFEVTSEL0 0x43412e
hwtally msr dump -C 0 --uncore
```

# SEE ALSO

*hwtally*(1), *hwtally-explain*(1), *hwtally-program*(1), *rdmsr*(1),
*hwt_msr_read*(3)
