hwt_doctor(3)

# NAME

hwt_doctor, hwt_diagnosis_free, hwt_verdict_name, hwt_outcome_name,
hwt_machine_save, hwt_machine_check_pmu, hwt_machine_usage, hwt_usage_free,
hwt_cause - say what can be counted, and why the rest cannot

# SYNOPSIS

```
#include <hwtally/doctor.h>

int hwt_doctor(struct hwt_diagnosis **diagnosis, struct hwt_machine *machine,
		unsigned int flags);
void hwt_diagnosis_free(struct hwt_diagnosis *diagnosis);
const char *hwt_verdict_name(enum hwt_verdict verdict);
const char *hwt_outcome_name(enum hwt_outcome outcome);

int hwt_machine_save(struct hwt_machine *machine, const char *file);
int hwt_machine_check_pmu(struct hwt_machine *machine);
int hwt_machine_usage(struct hwt_usage **usage, struct hwt_machine *machine,
		const struct hwt_core_type *type);
void hwt_usage_free(struct hwt_usage *usage);

const struct hwt_cause *hwt_cause(size_t index);
```

# DESCRIPTION

*hwt_doctor*() makes the report of *hwtally-doctor*(1): its answers, the
kernel's settings, and findings (errors, warnings and notes). _flags_ may hold
*HWT_PROBE_PERF* and *HWT_PROBE_DIRECT*, which test the counters as *--probe*
does, and add the outcome and the groups of metrics that work. Without them
nothing is changed.

A _machine_ that was opened from a snapshot gives the tests that the file holds,
whatever the flags. A live machine keeps its answers from then on, so open
another to ask again.

Whatever might end in a signal is tried in a child, which raises no SIGCHLD. A
probe moves the thread between CPUs, and puts its affinity back.

*hwt_machine_save*() writes a snapshot, which is a file of the machine's facts,
with whatever *hwt_doctor*() has learned of that machine. An existing file
survives a failure.

*hwt_machine_check_pmu*() fails if the machine has no PMU (no hardware
counters). The error names the platform, and the setting that would provide one.
*hwt_machine_usage*() tells how many counters of a core type are free, and who
holds the rest.

*hwt_cause*() gives the cause with that _index_, or NULL past the last. A cause
is the word that identifies a kind of finding.

# RETURN VALUE

0 or a negative errno, with the cause in *hwt_last_error*(3). *hwt_doctor*()
returns 0 whatever it finds.

# SEE ALSO

*hwtally-doctor*(1), *hwt_machine_open*(3), *hwt_findings_add*(3)
