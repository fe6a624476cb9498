hwt_regions_new(3)

# NAME

hwt_regions_new, hwt_regions_free, hwt_regions_path, hwt_regions_collect,
hwt_regions_default_events - collect the regions of other programs

# SYNOPSIS

```
#include <hwtally/region.h>

int hwt_regions_new(struct hwt_regions **regions, const char *events,
                    const struct hwt_options *options);
void hwt_regions_free(struct hwt_regions *regions);
const char *hwt_regions_path(const struct hwt_regions *regions);
int hwt_regions_collect(const struct hwt_regions *regions, unsigned int flags,
                        struct hwt_result *result);
const char *hwt_regions_default_events(void);
```

# DESCRIPTION

A _region_ is a part of a program that is marked with *HWT_BEGIN*(3). These
calls are for tools that start such programs themselves;
*hwt_measurement_open*(3) does all this for you.

*hwt_regions_new* makes a file in memory for programs to record their regions in.
It takes at most 32 _events_; NULL means *hwt_regions_default_events*. Of the
_options_, which may be NULL, *HWT_ALLOW_MISSING*, _catalog_ and _machine_ apply.

Run the programs with the variable *HWT_REGIONS_VARIABLE* set to
*hwt_regions_path*. The path is under /proc, so they need the caller's user and
PID namespace.

*hwt_regions_collect* adds the regions and their findings (errors, warnings and
notes) to _result_. It trusts nothing in the file, and reports any damage as a
finding. The _flags_ are:

*HWT_REGIONS_BY_THREAD*
	Keeps the threads apart.

*HWT_REGIONS_TOTALS*
	Replaces the result's counts with the sums over all regions.

# RETURN VALUE

0, or a negative errno; *hwt_last_error*(3) then gives the cause and the fix.

# SEE ALSO

*HWT_BEGIN*(3), *hwt_result_new*(3)
