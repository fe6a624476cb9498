#!/bin/sh
# Real counts by Linux's PMU driver, through the command.
# seconds: 10
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"

test_case "a program of known length gives exactly its instructions"
count -e instructions:u,cycles:u -- known-loop
expect_status 0
expect_count 0 counted 2000005
expect_count 1 counted 4000010

test_case "user and kernel mode add up"
count -e instructions:u,instructions:k,instructions -- known-loop
expect_count 0 counted 2000005
expect_json "$err" '[.counts[].value] | .[1] > 0 and (.[0] + .[1] - .[2] | fabs) < 2000'

test_case "children and threads are included"
count -e instructions:u -- sh -c 'known-loop; known-loop; known-loop'
expect_count 0 counted 6000015 6500000
count -e instructions:u -- count-work fork threads 4 spin 1000000
expect_count 0 counted 8000000 8300000

test_case "twelve events on six counters are scaled, within 1%"
count -e "$(repeat 12 instructions:u)" -- count-work spin 300000000
expect_status 0
expect_json "$err" '.counts | length == 12 and all(.status == "scaled" and
	(.value / 600000000 - 1 | fabs) < 0.01 and .raw < 0.6 * .value and .running_ns < .enabled_ns)'

test_case "events that fit are not multiplexed, and a group stays together when they do not"
count -e "$(repeat 6 instructions:u),cycles:u" -- known-loop
expect_json "$err" '.counts | all(.status == "counted")'
count -e "{instructions:u,cycles:u},$(repeat 8 instructions:u)" -- count-work spin 50000000
expect_json "$err" '.counts | .[0].running_ns == .[1].running_ns and .[1].raw == 2 * .[0].raw'

test_case "a run too short for an event's turn leaves it missing"
count -e "{$(repeat 6 instructions:u)},{$(repeat 6 instructions:u)},{$(repeat 6 instructions:u)},\
{$(repeat 6 instructions:u)}" -- known-loop
expect_status 125
expect_json "$err" '[.counts[] | select(.status == "missing")] | length >= 6 and
	all(.value == null and .cause == "not-scheduled")'

test_case "a group that could never run is refused, unless it is weak"
count -e "{$(repeat 7 instructions:u)}" -- touch ran
expect_refusal not-scheduled ':W'
expect_not test -e ran
count -e "{$(repeat 7 instructions:u)}:W" -- count-work spin 100000000
expect_json "$err" '.counts | all(.status == "scaled")'

test_case "counters that others have pinned are worked around, or named"
through='count-obstacle hold 4'
count -e "$(repeat 3 instructions:u)" -- count-work spin 100000000
expect_count 2 scaled 190000000 210000000
count -e "{$(repeat 3 instructions:u)}" -- true
expect_refusal not-scheduled doctor
through='count-obstacle hold 6'
count -e instructions:u,page-faults -- known-loop
expect_status 125
expect_flawed 0 missing not-scheduled
expect_count 1 counted 1 100
through=

test_case "a cache event that the core lacks is never a counted 0"
for event in llc-misses cache-misses L1-dcache-load-misses LLC-loads r03 armv8_pmuv3/event=0x17/; do
	count -e $event -- known-loop
	expect_refusal unsupported-event
done
count --allow-missing -e llc-misses,instructions:u -- known-loop
expect_status 0
expect_flawed 0 missing unsupported-event
expect_count 1 counted 2000005

test_case "a running process is counted in every thread"
mkfifo go
count-work threads 3 mark waiting await go spin 1000000 &
wait_until test -e waiting
sleep 0.1
count -e instructions:u -p $! -- sh -c "sleep 0.1 >go; while [ -e /proc/$!/exe ]; do sleep 0.05; done"
wait
expect_count 0 counted 6000000 6100000

test_case "a cgroup is counted, and nothing outside it"
mkdir /sys/fs/cgroup/counted
defer rmdir /sys/fs/cgroup/counted
enable_controller pids
count -e instructions:u -G counted -- sh -c \
	'count-work spin 9000000; echo $$ >/sys/fs/cgroup/counted/cgroup.procs; exec known-loop'
expect_count 0 counted 2000005 2100000

test_case "a CPU is counted, whatever runs there"
count -e instructions:u -C 0 -- known-loop
expect_count 0 counted 2000005 2300000

test_case "without the right to the kernel's side, the count says that it is narrowed"
set_kernel /proc/sys/kernel/perf_event_paranoid 2
through=as_user
count -e instructions -- known-loop
expect_status 0
expect_count 0 counted 2000005
expect_json "$err" 'any(.findings[]; .cause == "paranoid" and (.message | test("only user mode")))'
