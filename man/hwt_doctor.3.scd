hwt_doctor(3)

# NAME

hwt_doctor, hwt_diagnosis_free, hwt_verdict_name, hwt_outcome_name, hwt_machine_save,
hwt_machine_check_pmu, hwt_machine_usage, hwt_usage_free, hwt_cause - what can be
counted, and why not the rest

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

*hwt_doctor*() makes the report of *hwtally-doctor*(1): answers, settings, the
rows of a probe, the metric groups that work, and findings. _flags_ may hold *HWT_PROBE_PERF* and
*HWT_PROBE_DIRECT*; without them nothing is changed. A stored machine gives the
probe that it holds, whatever the flags. A live machine keeps its answers from
then on, so open another to ask again.

Whatever might end in a signal is tried in a child, which raises no SIGCHLD. A
probe moves the thread between CPUs, and puts its affinity back.

*hwt_machine_save*() writes a snapshot, with whatever *hwt_doctor*() has learned
of that machine. An existing file survives a failure.

*hwt_machine_check_pmu*() fails where there is no PMU, and the error names the
platform and its switch. *hwt_machine_usage*() tells how many counters of a core
type are free, and who holds the rest.

*hwt_cause*() lists every cause that the library can name, and returns NULL past
the last.

# RETURN VALUE

0 or a negative errno, with the cause in *hwt_last_error*(3). *hwt_doctor*()
returns 0 whatever it finds.

# SEE ALSO

*hwtally-doctor*(1), *hwt_machine_open*(3), *hwt_findings_add*(3)
