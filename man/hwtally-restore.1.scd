hwtally-restore(1)

# NAME

hwtally-restore - undo what hwtally program or a killed run has left in the registers

# SYNOPSIS

*hwtally restore* [*--format* *table*|*csv*|*json*]

# DESCRIPTION

Before hwtally writes a counter register through Linux's MSR device, it records the
old value in a _journal_, a file in _/run/hwtally_. This command undoes the changes in
those journals, the newest first, and lists its writes. It leaves alone a run that is
still alive. Any later run with *--backend msr* also cleans up after a killed one, but
only this command stops the counters of *hwtally-program*(1).

A register's field is restored only if it still holds the value that hwtally
wrote, and a field that counters share only if no enabled counter depends on it.
So whoever has taken a counter since is not disturbed.

What cannot be restored now, as on an offline CPU, stays in its journal
(*restore-incomplete*). A journal that cannot be read, or asks for a write that
hwtally would never have made, is reported as *journal-damaged* and renamed to
_\*.damaged_. *hwtally program --show* lists what still runs.

JSON has *writes* and *findings*, as in *hwtally-program*(1).

# EXIT STATUS

0, also if there was nothing to do; 1 if a journal could not be undone whole;
2 for a mistake in the arguments.

# SEE ALSO

*hwtally-program*(1), *hwt_restore*(3)
