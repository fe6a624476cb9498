hwt_program_open(3)

# NAME

hwt_program_open, hwt_program_show, hwt_program_close, hwt_restore - leave
counters running for RDPMC

# SYNOPSIS

```
#include <hwtally/program.h>

int hwt_program_open(struct hwt_program **program, const char *events,
                     const struct hwt_options *options, unsigned int flags);
int hwt_program_show(struct hwt_program **program,
                     const struct hwt_options *options);
int hwt_restore(struct hwt_program **program, struct hwt_machine *machine);
void hwt_program_close(struct hwt_program *program,
                       struct hwt_findings *findings);
```

# DESCRIPTION

*hwt_program_open*() starts a list of events from zero on free counters, as
*hwtally-program*(1) does, so that your own code can read them with the x86
instruction RDPMC. The *struct hwt_program* that it gives lists the _counters_,
each with its RDPMC index and CPUs, the _writes_ to registers, and _findings_
(errors, warnings and notes). Of _options_, which may be NULL, it uses _backend_
("msr" or "kmod"), _cpus_, _catalog_, _machine_ and *HWT_FORCE*. It runs no
command, but warns if _command_ is set and could run outside _cpus_, given
_pin_. _flags_ may hold:

*HWT_PROGRAM_KEEP*
	The counters outlive the process, until *hwt_restore*(). This is refused with "kmod".

*HWT_PROGRAM_ALLOW_RDPMC*
	Every process on the host may use RDPMC until they are restored.

*HWT_PROGRAM_DRY_RUN*
	Nothing is written, and _machine_ may have been opened from a file.

*hwt_program_show*() lists every enabled counter of the options' CPUs, with its
_owner_, and a _cause_ if it cannot count.

*hwt_restore*() undoes what *HWT_PROGRAM_KEEP* and killed runs have left in the
registers, and lists its writes. _machine_ may be NULL. It finds their changes
in journals, the files that record each register's old value. A journal that
could not be undone completely is an error among the findings, not a failure of
the call.

*hwt_program_close*() frees what any of them gave, and accepts NULL. It restores
the counters unless they are kept, or the caller is a child of the process that
opened them. Counters that another tool took, or that cannot be restored are added to
_findings_, which may be NULL.

# RETURN VALUE

0, or a negative errno with the cause and the fix in *hwt_last_error*(3). After
a failure the program is NULL, and earlier writes have been undone.

# SEE ALSO

*hwtally-program*(1), *hwt_open*(3), *hwt_privilege_drop*(3)
