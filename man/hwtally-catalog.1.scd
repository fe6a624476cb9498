hwtally-catalog(1)

# NAME

hwtally-catalog - add vendors' event files

# SYNOPSIS

*hwtally catalog add* [*--system*] _DIR_

*hwtally catalog remove* [*--system*] _DIR_

*hwtally catalog* [*list*]

# DESCRIPTION

Vendors' names come from libpfm4 with no set-up. A catalog adds newer
processors, more uncore events, errata and the vendor's metrics. _DIR_ is a
checkout of intel/perfmon, or Linux's source or its _tools/perf/pmu-events_.

*add* indexes the events of every processor in _DIR_, so that a look-up reads a few
pages. Add it again after updating it. Metrics are read from _DIR_ itself, so keep
it if you use them. A file that is cut short, malformed or above 64 MiB is
refused, and the old index stays.

A name is looked for in your catalogs, newest first, then in the system's, and
then in libpfm4. *--catalog* _DIR_ on another command replaces the added ones for
that call, and reads the files without an index. Portable names never touch a
catalog.

Every action ends with the list of catalogs, and how many events each has for
this machine.

# OPTIONS

*--system*
	For every user. *sudo hwtally* sees these, and not yours.

*--machine* _FILE_, *--format* table|csv|json
	See *hwtally*(1). JSON has *catalogs*, each with *folder*, *scope*, *index* and
	*events*.

# FILES

_$XDG_DATA_HOME/hwtally/catalogs_, or _~/.local/share/hwtally/catalogs_
	Your indexes.

_/var/lib/hwtally/catalogs_
	The system's.

# NOTES

Intel's files do not say what Linux calls a free-running counter, so those
events are missing; Linux's own files have them. On an Arm machine with several
core types, a catalog serves only the first.

# SEE ALSO

*hwtally-list*(1), *hwtally-events*(7), *hwt_catalog_add*(3)
