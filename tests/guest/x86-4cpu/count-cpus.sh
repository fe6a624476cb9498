#!/bin/sh
# Counting by CPU, core and socket, while CPUs come and go.
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"

cpus=/sys/devices/system/cpu
busiest='.counts | max_by(.value)'

test_case "the work shows on the CPU, core and socket that it was pinned to"
count -a -A --pin 3 -e page-faults -- count-work pages 5000
expect_json "$err" "[.counts[].cpu] == [0, 1, 2, 3] and ($busiest | .cpu == 3 and .value >= 5000)"
count -a --per core --pin 1 -e page-faults -- count-work pages 5000
expect_json "$err" "(.counts | length) == 2 and ($busiest | .socket == 0 and .value >= 5000)"
count -a --per socket --pin 2 -e page-faults -- count-work pages 5000
expect_json "$err" "(.counts | length) == 2 and ($busiest | .socket == 1 and .value >= 5000)"
count -C 0-1 --pin 2 -e page-faults -- count-work pages 5000
expect_count 0 counted 0 1000

test_case "a cgroup that the kernel cannot count yet is not blamed on the event"
mkdir /sys/fs/cgroup/counted
defer rmdir /sys/fs/cgroup/counted
count -G counted -e page-faults -- true
if [ "$status" = 0 ]; then
	skip_case "a controller has already been enabled in this guest"
else
	expect_refusal no-cgroup subtree_control
fi

test_case "a cgroup is counted on every CPU, by name or by path"
enable_controller cpuset
for name in counted /counted /sys/fs/cgroup/counted; do
	count -G $name -e page-faults -- sh -c 'count-work pages 9000
		echo $$ >/sys/fs/cgroup/counted/cgroup.procs; count-work threads 4 pages 500'
	# Linux 6.1 now and then misses some of a new thread's 500 faults, for perf too.
	expect_count 0 counted 1000 3000
done
count -G counted -e page-faults -- true
expect_count 0 counted 0

test_case "a cpuset limits where the command can be pinned, but not what is counted"
echo 0-1 >/sys/fs/cgroup/counted/cpuset.cpus
echo 'echo $$ >/sys/fs/cgroup/counted/cgroup.procs; exec "$@"' >confined
through='sh confined'
count --pin 2 -e page-faults -- true
expect_refusal cpuset
count --pin 1-2 -e page-faults -- true
expect_json "$err" 'any(.findings[]; .cause == "cpuset" and .severity == "warning")'
count -a --per socket -e cpu-clock -- true
expect_json "$err" '.counts | length == 2 and all(.value > 0)'
through=

defer "echo 1 >$cpus/cpu2/online"

test_case "a CPU that goes offline keeps what it had counted"
count -C 2 -e cpu-clock,page-faults -- sh -c "taskset 4 count-work pages 5000; echo 0 >$cpus/cpu2/online"
expect_status 0
expect_count 1 counted 5000 6000
expect_json "$err" 'any(.findings[]; .cause == "cpu-offline")'

test_case "an offline CPU leaves a gap, and is refused by name"
count -a -A -e page-faults -- true
expect_json "$err" '[.counts[].cpu] == [0, 1, 3]'
count -C 2 -e page-faults -- true
expect_refusal bad-cpu

test_case "a CPU that comes online is counted from then on"
work="echo 1 >$cpus/cpu2/online; sleep 0.5; taskset 4 count-work pages 5000"
count -a -A -I 20 -e page-faults -- sh -c "$work"
expect_json "$err" '[.[].counts[] | select(.cpu == 2)] | (map(.value) | add) >= 5000 and
	.[0].cause == "cpu-offline" and .[-1].status == "counted"' --slurp

test_case "so is one that comes back, and meanwhile it is missing"
count -C 2 -I 20 -e page-faults -- sh -c "echo 0 >$cpus/cpu2/online; sleep 0.5; $work"
expect_json "$err" '[.[].counts[]] | (map(.value) | add) >= 5000 and .[-1].status == "counted" and
	any(.status == "missing" and .cause == "cpu-offline")' --slurp

test_case "a total is suspect if a CPU came back unseen"
count -a -e page-faults -- sh -c "echo 0 >$cpus/cpu2/online; $work"
expect_flawed 0 suspect cpu-offline
