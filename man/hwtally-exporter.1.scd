hwtally-exporter(1)

# NAME

hwtally-exporter - CPU performance counters for Prometheus

# SYNOPSIS

*hwtally-exporter* [_options_]

# DESCRIPTION

Counts all the time, and serves the totals at _/metrics_: for each CPU, or for
each control group named with *-G*. An event that cannot be counted has no
sample, but a series that gives its cause; the fix goes to standard error.

Once the port and the counters are open, it gives up every capability, and root
becomes another user. It then cannot open counters on a CPU that comes online
later: that CPU is missing and its socket suspect, with the cause *cpu-offline*.
A control group that is removed and made again is suspect, with the cause
*cgroup-replaced*. Restart the exporter to count them, or see *--supervised*.

It has no TLS and no authentication, and its counts show machine-wide activity.
It keeps 64 connections, closing the oldest for a new one, and refuses requests
above 16 KiB.

# OPTIONS

*--listen* [_host_:]_port_
	The default is 127.0.0.1:9754. *:*_port_ is every IPv4 interface. Port 0
	takes a free one; the address is printed on standard error.

*--user* _name_
	Whom root becomes. The default is nobody.

*--supervised*
	Exits with status 1, a second after a scrape has found such a CPU or control
	group. Use it where systemd or Kubernetes starts the exporter again;
	Prometheus's rates allow for that. A start needs every group of *-G* to exist.

*-G*, *--cgroup* _name_
	Counts this control group. It may be repeated.

*-e*, *-M*, *--metrics-file*, *-a*, *-C*, *--per*, *-A*, *--backend*, *--force*, *--catalog*
	As in *hwtally-stat*(1). *-M* selects a metric's events; ratios are for
	Prometheus to take, over the time that a query asks for. *--allow-missing*
	is always in effect.

# SERIES

Each has the label *event*, and as they apply *cpu*, *core*, *socket*, *box* and
*cgroup*.

*hwtally_events_total*
	The count, with the label *rings*. A multiplexed event is scaled from one
	scrape to the next, so it never falls. Scrapes less than 100 ms apart then
	get the same totals.

*hwtally_clock_seconds_total*, *hwtally_energy_joules_total*, *hwtally_transferred_bytes_total*
	The same for events that have those units.

*hwtally_event_enabled_seconds_total*, *hwtally_event_running_seconds_total*
	For how long the event was wanted, and for how long it had a counter.

*hwtally_event_missing*, *hwtally_event_suspect*
	1, with the label *cause*, while the event has no value or a doubtful one.

*hwtally_build_info* has the labels *version* and *backend* alone.

# FILES

_hwtally-exporter.service_ reads OPTIONS from _/etc/default/hwtally-exporter_.
Recording rules and a Kubernetes DaemonSet are in _packaging/exporter_ of the
source, and in the package's documentation folder.

# SEE ALSO

*hwtally*(1), *hwtally-doctor*(1)
