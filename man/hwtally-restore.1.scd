hwtally-restore(1)

# NAME

hwtally-restore - undo what hwtally program or a killed run has left in the registers

# SYNOPSIS

*hwtally restore* [*--format* *table*|*csv*|*json*]

# DESCRIPTION

Undoes the journals in _/run/hwtally_, the newest first, and lists the writes.
A run that is still alive is left alone. Any later run on the msr backend cleans
up after a killed one too, but only this command ends the counters of
*hwtally-program*(1).

A field is restored only while it still holds hwtally's value, and a shared one
only while no enabled counter depends on it. So whoever has taken a counter
since is not disturbed.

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
