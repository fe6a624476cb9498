hwt_privilege_drop(3)

# NAME

hwt_privilege_drop, hwt_privilege_limited - give up a file capability

# SYNOPSIS

```
#include <hwtally/privilege.h>

int hwt_privilege_drop(unsigned int keep);
bool hwt_privilege_limited(void);
```

# DESCRIPTION

These are for a program that an administrator may give CAP_SYS_RAWIO as a file
capability, so that ordinary users can program the counters' model-specific
registers (MSRs) with it.

*hwt_privilege_drop*() gives up every capability and ID that came from the
program's file. It does nothing unless CAP_SYS_RAWIO is among them, and so
nothing for root. Call it before starting a thread, and before opening any file
that the user names. _keep_ may hold these, and a later call can keep less:

*HWT_KEEP_DEVICES*
	Open the MSR devices first, and keep them open. While they are kept, the
	process cannot be traced, so perf_event cannot count a child that it forks.

*HWT_KEEP_PERFMON*
	Keep CAP_PERFMON, if the file has that too.

*hwt_privilege_limited*() tells whether there was something to give up. If so,
the library touches only counter registers, sets only the bits that control
counting (even when it restores them), and refuses *HWT_FORCE*.

# RETURN VALUE

*hwt_privilege_drop*() returns 0 or a negative errno. After a failure, exit.

# SEE ALSO

*hwtally-program*(1), *hwt_msr_read*(3), *capabilities*(7)
