#!/bin/sh
# perf stat's command lines work as they do with Debian's perf, where there is a PMU.
# The lines run known-loop and known-writes.
# needs: perf own-boot source:tests/helpers/perf-lines
# seconds: 110
. "$TESTS/lib.sh"
. "$TESTS/helpers/beside-perf.sh"

mount -t tracefs none /sys/kernel/tracing
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
group=lines
mkdir /sys/fs/cgroup/$group
echo $$ >/sys/fs/cgroup/$group/cgroup.procs
compare_lines breakpoints cpus cgroup pmu tracepoints
