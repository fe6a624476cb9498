hwt_binding_begin(3)

# NAME

hwt_binding_begin, hwt_binding_end, hwt_binding_calibrate,
hwt_binding_suspended - mark regions from an interpreter

# SYNOPSIS

```
#include <hwtally/binding.h>

void hwt_binding_begin(const char *name);
void hwt_binding_end(const char *name);
int hwt_binding_calibrate(void (*pattern)(const char *outer, const char *inner));
void hwt_binding_suspended(const char *name);
```

# DESCRIPTION

These calls are for a binding to another language, such as our Python package.
*hwt_binding_begin*() and *hwt_binding_end*() mark a region as
*hwt_region_begin*(3) and *hwt_region_end*(3) do.

An interpreter spends thousands of instructions on the way to a mark and back.
*hwt_binding_calibrate*() measures that, so that it is subtracted. Call it once
in a process, outside any region. It calls _pattern_ a few dozen times, which must
run an empty region _inner_ inside a region _outer_, just as a program would. It
returns 1 if regions are being recorded, and otherwise 0.

Call *hwt_binding_suspended*() when an event loop has run other tasks while the
region _name_ was open. The thread's regions then become suspect, with the cause
*region-await*.

# SEE ALSO

*HWT_BEGIN*(3), *libhwtally*(3)
