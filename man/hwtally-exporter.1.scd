hwtally-exporter(1)

# NAME

hwtally-exporter - CPU performance counters for Prometheus

# SYNOPSIS

*hwtally-exporter* [_options_]

# DESCRIPTION

Counts CPU events all the time, and serves the totals over HTTP at _/metrics_,
for each CPU, for each control group, or for some processes together. An event that cannot be
counted has no total. Another series gives the cause instead, and the fix goes
to standard error.

Once the port and the counters are open, it gives up every capability, and root
becomes another user. It then cannot open counters on a CPU that comes online
later. That CPU's counts are reported as missing, and its socket's as suspect
(probably wrong), with the cause *cpu-offline*. A control group that is removed
and made again is suspect, with the cause *cgroup-replaced*. A new one that matches a
pattern is named on standard error. Restart the
exporter to count them, or see *--follow* and
*--supervised*.

It has no TLS and no authentication, and its counts show machine-wide activity.
It keeps 64 connections, closing the oldest for a new one, and refuses requests
above 16 KiB.

# OPTIONS

*--listen* [_host_:]_port_
	The default is 127.0.0.1:9754. *:*_port_ is every interface, by IPv4 and
	IPv6. An IPv6 address goes in brackets, as in *[::1]:9754*. Port 0
	takes a free one; the address is printed on standard error.

*--user* _name_
	The user to run as, when it is started by root. The default is nobody.

*--follow*
	Counts such a CPU or control group from the first scrape that finds it, and its
	totals go on. For that, the process that counts keeps its privilege. Requests
	are answered by a child that has none, and that can only ask for the totals.

*--supervised*
	Exits with status 1, a second after a scrape has found a CPU that came online
	or a control group that is new or was made again. Use it where systemd or Kubernetes
	starts the exporter again; Prometheus's rates allow for that. Every item of
	*-G* must match something when the exporter starts.

*-G*, *--cgroup* _list_; *--unit* _list_
	Counts each control group of these names or patterns, or of these units of
	systemd. They may be repeated. A group of a list, a pattern or a unit that has
	vanished is in one more scrape, and then loses its series.

*-p*, *--pid* _list_; *--children*; *-t*, *--tid* _list_
	Counts running processes or threads together, as in *hwtally-stat*(1). The
	exporter exits with status 1 once they have ended. *--per thread* and *--per
	process* are refused, because each new task would be a new series.

*-e*, *-M*, *--metrics-file*, *-a*, *-C*, *--per*, *-A*, *--backend*, *--force*, *--catalog*
	As in *hwtally-stat*(1). *-M* only selects a metric's events. Let Prometheus
	work out the ratios, over the time that a query asks for. *--allow-missing* is
	always in effect.

# SERIES

Each series has the label *event*. Where they apply, it also has *cpu*, *core*,
*socket*, *cgroup* and *box*, which is one unit of counters outside the cores.

*hwtally_events_total*
	The count. The label *rings* says whether it covers user mode, the kernel or
	both. If events have to take turns on the counters, the increase between two
	scrapes is scaled up, so the total never falls. Scrapes less than 100 ms apart
	then get the same totals.

*hwtally_clock_seconds_total*, *hwtally_energy_joules_total*, *hwtally_transferred_bytes_total*
	The same for events that have those units.

*hwtally_event_enabled_seconds_total*, *hwtally_event_running_seconds_total*
	For how long the event was wanted, and for how long it had a counter.

*hwtally_event_missing*, *hwtally_event_suspect*
	1, with the label *cause*, while the event has no value or a doubtful one.

*hwtally_build_info* has the labels *version* and *backend* alone.

# FILES

_hwtally-exporter.service_ reads OPTIONS from _/etc/default/hwtally-exporter_.
It allows all three backends; load the kernel module of msr or kmod yourself.
Recording rules and a Kubernetes DaemonSet are in _packaging/exporter_ of the
source, and in the package's documentation folder.

# SEE ALSO

*hwtally*(1), *hwtally-doctor*(1)
