#!/bin/sh
# watch follows cgroups that come and go. Its terminal is a virtual console, which can be read back.
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"

jobs=/sys/fs/cgroup/jobs
enable_controller pids
mkdir -p $jobs/first
defer "find $jobs -depth -type d -exec rmdir {} ';'"

shows() {
	fold -w 80 /dev/vcs2 2>/dev/null | grep -Eq -- "$1"
}

lacks() {
	! shows "$1"
}

# appear: makes the second cgroup, with a process that keeps causing page faults.
appear() {
	mkdir $jobs/second
	sh -c "echo \$\$ >$jobs/second/cgroup.procs; while [ ! -e stop ]; do sleep 0.1; done" &
	worker=$!
}

vanish() {
	: >stop
	wait $worker
	rm stop
	wait_until rmdir $jobs/second
}

TERM=linux hwtally watch -I 300 -e page-faults -G 'jobs/*' <>/dev/tty2 >&0 &
watch=$!

test_case "a cgroup that appears gets a row with its counts"
wait_until shows '^jobs/first +0'
expect lacks second
appear
wait_until shows '^jobs/second +[1-9]'
expect shows '^jobs/first +0'

test_case "one that is removed and made again is counted again"
vanish
wait_until lacks '^jobs/second +[1-9]'
appear
wait_until shows '^jobs/second +[1-9]'
vanish
kill $watch
run wait $watch
expect_status 143
