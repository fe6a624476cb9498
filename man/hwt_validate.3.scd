hwt_validate(3)

# NAME

hwt_validate, hwt_validate_work - check counters against known answers

# SYNOPSIS

```
#include <hwtally/validate.h>

int hwt_validate(const char *events, const struct hwt_options *options,
        int (*take)(const struct hwt_check *check, void *context),
        void *context, struct hwt_findings *findings);
int hwt_validate_work(struct hwt_machine *machine, const char *workload);
```

# DESCRIPTION

*hwt_validate*() runs the workloads of *hwtally-validate*(1) on the calling
thread, which it pins to a CPU meanwhile, and checks their counts against the
known answers. It calls _take_ with each check, which is valid during that call,
and stops at its first error. _events_ narrows the checks to a list, or is NULL.
Why a check failed or is missing is added to _findings_.

The _options_ must have a _machine_. _cpus_ are the CPUs to check, by default
one of each core type. The backend "estimate" can only simulate a command, so
_command_ must then be a program with at most 15 arguments. The library adds one
more argument, which that program must pass to *hwt_validate_work*().

*hwt_validate_work*() runs "_workload_" or "_workload_:_turns_", where _turns_
is the number of iterations, and counts nothing.

# RETURN VALUE

0 or a negative errno; see *hwt_last_error*(3). A check that fails is not an
error of the call.

# SEE ALSO

*hwtally-validate*(1), *hwt_open*(3)
