hwtally-catalog(1)

# NAME

hwtally-catalog - add vendors' event files

# SYNOPSIS

*hwtally catalog add* [*--system*] _DIR_

*hwtally catalog remove* [*--system*] _DIR_

*hwtally catalog* [*list*]

# DESCRIPTION

hwtally knows the vendors' names for events through the library libpfm4, which
needs no set-up. A _catalog_ is a folder of a vendor's event files. It adds newer
processors, more events of the uncore (the units outside the cores), known faults
of the processor (errata) and the vendor's metrics. _DIR_ is a checkout of
intel/perfmon, or Linux's source or its _tools/perf/pmu-events_.

*add* indexes the events of every processor in _DIR_, so that a look-up reads
only a few pages of the index. Add the folder again after you update it. Metrics
are read from _DIR_ itself, so keep it if you use them. A file that is cut
short, malformed or above 64 MiB is refused, and the old index stays.

A name is looked for in your catalogs, newest first, then in the system's, and
then in libpfm4. *--catalog* _DIR_ on another command replaces the added ones
for that call, and reads the files without an index. Portable names, such as
*llc-misses*, are never looked up in a catalog.

Every action ends with the list of catalogs, and how many events each has for
this machine.

# OPTIONS

*--system*
	Add or remove the catalog for every user. *sudo hwtally* sees the system's
	catalogs, and not yours.

*--machine* _FILE_, *--format* table|csv|json
	See *hwtally*(1). JSON has *catalogs*, each with *folder*, *scope*, *index* and
	*events*.

# FILES

_$XDG_DATA_HOME/hwtally/catalogs_, or _~/.local/share/hwtally/catalogs_
	Your indexes.

_/var/lib/hwtally/catalogs_
	The system's indexes.

# NOTES

Intel's files do not say what name Linux gives to each free-running counter (one
that always counts a single event), so those events are missing. Linux's own
files have them. On an Arm machine with several core types, a catalog serves
only the first.

# SEE ALSO

*hwtally-list*(1), *hwtally-events*(7), *hwt_catalog_add*(3)
