hwt_findings_add(3)

# NAME

hwt_findings_add, hwt_findings_add_copy, hwt_findings_add_error,
hwt_findings_append, hwt_findings_find, hwt_findings_have, hwt_findings_clear,
hwt_finding_set_fix, hwt_finding_set_evidence, hwt_severity_name,
hwt_last_finding, hwt_set_error, hwt_set_fix, hwt_prefix_error, hwt_raise - what
went wrong, why, and what to do

# SYNOPSIS

```
#include <hwtally/finding.h>

const struct hwt_finding *hwt_last_finding(void);
const char *hwt_severity_name(enum hwt_severity severity);

const struct hwt_finding *hwt_findings_find(const struct hwt_findings *list,
        const char *cause);
bool hwt_findings_have(const struct hwt_findings *list, enum hwt_severity at_least);
void hwt_findings_clear(struct hwt_findings *list);

struct hwt_finding *hwt_findings_add(struct hwt_findings *list,
        enum hwt_severity severity, const char *cause, const char *fix,
        const char *format, ...);
struct hwt_finding *hwt_findings_add_copy(struct hwt_findings *list,
        const struct hwt_finding *finding);
struct hwt_finding *hwt_findings_add_error(struct hwt_findings *list,
        enum hwt_severity severity);
int hwt_findings_append(struct hwt_findings *list, const struct hwt_findings *more);
void hwt_finding_set_fix(struct hwt_finding *finding, const char *format, ...);
void hwt_finding_set_evidence(struct hwt_finding *finding, const char *format, ...);

void hwt_set_error(const char *cause, const char *fix, const char *format, ...);
void hwt_set_fix(const char *format, ...);
void hwt_prefix_error(const char *format, ...);
void hwt_raise(const struct hwt_finding *finding);
```

# DESCRIPTION

A _finding_ is an error, a warning or a note. It has a _cause_, which is a
stable word for programs to test, a _severity_, a _message_, and where there is
one a _fix_ and _evidence_. *hwt_last_finding*() gives this thread's last error
in those parts. It is never NULL, and is valid until the thread's next error.

A zeroed *struct hwt_findings* is an empty list. A list keeps only one finding
for each pair of cause and message. The calls that add one return the list's
copy, or NULL if there is no memory. *hwt_findings_add_error*() adds the last
error. *hwt_finding_set_fix*() and *hwt_finding_set_evidence*() accept NULL, so
you can pass them the result of such a call unchecked.

*hwt_set_error*(), *hwt_set_fix*(), *hwt_prefix_error*() and *hwt_raise*() set
or change this thread's last error, so that your callbacks can fail as the
library does. They leave errno unchanged, and their arguments may point into
that error.

# SEE ALSO

*hwt_last_error*(3), *hwtally-doctor*(1)
