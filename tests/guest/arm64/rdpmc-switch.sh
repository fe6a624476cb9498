#!/bin/sh
# What the manual says of the kernel's switch for user-space reads, and of changing it meanwhile.
# also: skylake
. "$TESTS/lib.sh"

switch=/proc/sys/kernel/perf_user_access
if [ "$(uname -m)" = x86_64 ]; then
	switch=/sys/bus/event_source/devices/cpu/rdpmc
fi

# across BEFORE AFTER: the switch changes once the set is open.
across() {
	set_kernel $switch "$1"
	count-self instructions:u 1000 stop >counts 2>errors &
	wait_until grep -q '^State:.T' /proc/$!/status
	set_kernel $switch "$2"
	kill -CONT $!
	status=0
	wait $! || status=$?
}

test_case "a set that is opened while it is off keeps to system calls"
for later in 0 1; do
	across 0 $later
	expect_eq $status 0
	expect_json "$(cat counts)" '.doubt == 0 and .events[0].read == 2000'
done

test_case "turned off under an open set, it leaves hwt_sample working and on x86 kills hwt_read"
across 1 0
expect_match "$(cat errors)" 'the samples are done'
if [ "$(uname -m)" = x86_64 ]; then
	expect_eq "$(kill -l $status)" SEGV
else
	# The program has slept, and Arm's driver withdraws the counter's index when it wakes.
	expect_json "$(cat counts)" '.doubt == 0 and .events[0].read == 2000'
fi
