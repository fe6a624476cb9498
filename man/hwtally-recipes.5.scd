hwtally-recipes(5)

# NAME

hwtally-recipes - formulas for metrics, and files of them

# DESCRIPTION

A _metric_ is the result of a formula over the counts of events. A _recipe_ gives a
metric's formula, and the events that it uses on each kind of processor. You can give
a formula to the option *-M*, or keep recipes in a file.

# FORMULAS

```
mpki = 1000 * llc-misses / instructions
```

A name in a formula means the first of these that exists: your own definition, a
built-in metric, an event, or a metric from a vendor's files (see
*hwtally-catalog*(1)). Letter case does not matter. A *-* between two name
characters is part of the name. Any event may stand in brackets, as in
*[cpu/event=0x2e,umask=0x41/]* or *[0x43412e]*. Numbers are decimal.
*duration_time* is the seconds that the run, interval or region took. The events
*task-clock*, *user_time* and *system_time* are in nanoseconds.

The operators, from the loosest to the tightest:

```
A if CONDITION else B
|
^
&
<  >  <=  >=  ==
+  -
*  /  %
-A
```

*|*, *^* and *&* are logical, and 0 is false. A division by zero makes the metric
missing, unless it is in a branch that is not taken. Where a condition is
constant, the other branch's events are not counted.

*min*(_a_, _b_, ...), *max*(_a_, _b_, ...), *d_ratio*(_a_, _b_)
	The least, the greatest, and _a_ / _b_.

*has_event*(_event_), *source_count*(_event_)
	Whether the machine has the event, and how many copies (boxes) of its unit count it.

*strcmp_cpuid_str*(_midr_)
	Whether this processor is the Arm core with that MIDR (its ID register), in
	that version or a later one.

The constants are *#smt_on* (or *#hyperthreading_on*), *#threads_per_core*,
*#core_wide* (1 without SMT), *#num_cpus* and *#num_cpus_online* (both the online
CPUs), *#num_cores*, *#num_dies*, *#num_packages* (or *#socket_count*),
*#cores_per_socket*, *#chas_per_socket*, *#system_tsc_freq* (in Hz),
*#has_tsc_freq*, *#slots* (Arm's issue width), *#has_pmem* and *#simulated* (1 in an
estimate). A metric is missing
if it needs one that is not known, as in a saved result.

# FILES

A file is read with *--metrics-file* _file_, or with *-M @*_file_, which also
selects all its metrics. A line that ends in a backslash goes on in the next. A
comment fills a line that begins with *#*, or follows a *#* between blanks.

*format 1*
	The file's version. It may be left out.

_name_ *=* _formula_
	A metric. It hides a built-in one of that name.

*let* _name_ *=* _formula_
	A formula for use in other formulas. It is not listed or reported.

*event* _name_ *=* _pmu_/_terms_/
	An event, spelt as in *hwtally-events*(7), whose counts get this name. On a
	processor with several types of core, *cpu* stands for each type in turn.

*group* _name_ *=* _names_
	Metrics and groups that *-M* selects together. Those that the processor lacks
	are left out. More lines add more members.

*extras* _group_ *=* _names_
	Optional members of the group. They are also left out where they cannot be
	counted, or if the group is selected with *:u* or *:k*.

*meaning* _name_ *=* _text_, *unit* _name_ *=* _text_
	The metric's description and its unit. The unit *ratio* has the range 0 to 1,
	and *percent* 0 to 100.

*range* _name_ *=* _low_ _high_
	A value outside this range is reported as suspect. Either end may be *inf*.

*caveat* _name_ *=* _text_, *erratum* _name_ *=* _text_
	A note or a warning for each metric that uses the name.

*sense* _group_ *=* _patterns_
	The events that belong to one meaning of the last-level cache's miss ratio. A
	formula that mixes meanings gets a warning. Only built-in recipes use it.

*cpus* _name_ *=* _processors_
	A name for some processors.

*[*_processors_*]*
	The lines up to the next such line apply only to these processors. Of several
	definitions that fit, the last is taken.

A processor is _vendor_[-_family_[-_model_]][:_core_]. The vendor is *intel*, *amd*,
*arm* or *any*. The numbers are in hex, or ranges such as *10..1f*; on Arm they are
the implementer and the part. The core is *performance* or *efficient*. Built-in
names include *sandybridge*, *ivybridge*, *haswell*, *broadwell*, *skylake*,
*icelake*, *rapids*, *coves*, *gracemont*, *crestmont*, *zen2* to *zen5*, *zen* and
*neoverse*.

# LIKWID'S GROUPS

A file that has a line *EVENTSET* is read as one of LIKWID's performance groups.
*--metrics-file* _dir_/*L3CACHE.txt* defines the group *L3CACHE*, and selects it
if there is no *-M*. The metric "L3 miss ratio" gets the name *l3-miss-ratio*.

As in LIKWID, the cores' events count user mode unless they have the option
*KERNEL*. Energy and the memory channels' reads and writes come from Linux's
counters. A metric that needs another event outside the cores, or an event whose
name LIKWID has made up, is left out with a warning.

Without a file, *-M* takes these names for our nearest metric or group:
*FLOPS_DP*, *FLOPS_SP*, *MEM*, *CACHE*, *L2CACHE*, *L3CACHE*, *ICACHE*,
*TLB_DATA*, *TLB_INSTR*, *TMA*, *CLOCK*, *BRANCH* and *ENERGY*. The formulas are
then ours. LIKWID's *L2* measures bandwidth, while our *l2* measures misses.

# LIMITS

Brackets and choices may nest 100 deep, and metrics or groups 32 deep. A metric
has at most 50,000 terms and 500 events, with those of the metrics that it uses.
A file may be at most 1 MiB long, all files together may have 10,000
definitions, and *-M* may select 2,000 metrics. A cycle of metrics or groups is
refused.

# EXAMPLE

```
group walks = walk-rate
walk-rate = 1000 * load-walks / instructions
meaning walk-rate = Page walks for loads per thousand instructions

[skylake icelake]
event load-walks = cpu/event=0x08,umask=0x0e/

[intel-6-8f]
event load-walks = cpu/event=0x12,umask=0x0e/
```

# SEE ALSO

*hwtally-stat*(1), *hwtally-list*(1), *hwt_metrics_new*(3)
