#!/bin/sh
# Multiplexed counts of one ring, where nearly all the time is spent in the other.
# seconds: 10
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"

many=$(repeat 12 instructions:u)
zeros='dd if=/dev/zero of=/dev/null bs=1M count=300 status=none'
suspect='length > 0 and all(.status == "suspect" and .cause == "rare-ring")'

test_case "user-mode counts of a program that works in the kernel are suspect, for each target"
mkdir /sys/fs/cgroup/zeros
defer rmdir /sys/fs/cgroup/zeros
enable_controller pids
for target in '' '-C 0' '-G zeros'; do
	# shellcheck disable=SC2086 # options
	count -e "$many" $target -- sh -c "echo \$\$ >/sys/fs/cgroup/zeros/cgroup.procs; exec $zeros"
	expect_json "$err" ".counts | $suspect"
	expect_flawed 0 suspect rare-ring
done

test_case "so are those of a running process, whatever it did before"
mkfifo go
sh -c "count-work spin 100000000 mark waiting await go; $zeros; :" 2>/dev/null &
wait_until test -e waiting
count -e "$many" -p $! -- sh -c ": >go; while [ -e /proc/$!/exe ]; do sleep 0.05; done"
wait
expect_json "$err" ".counts | $suspect"

test_case "its counts of the kernel and of both modes are scaled, and rightly"
# shellcheck disable=SC2086 # a command with its arguments
hwtally stat --format json -o alone -e instructions:k -- $zeros 2>/dev/null
count -e "$(repeat 6 instructions:k,instructions)" -- sh -c "exec $zeros 2>/dev/null"
expect_json "$err" ".counts | all(.status == \"scaled\" and
	(.value / $(jq '.counts[0].value' alone) - 1 | fabs) < 0.1)"

test_case "kernel counts of a program that works in user mode are suspect, and its others not"
count -e "$(repeat 6 instructions:k,instructions:u)" -- count-work spin 100000000
expect_flawed 0 suspect rare-ring
expect_count 1 scaled 190000000 210000000

test_case "each interval has its own verdict, also while the work is a running child's"
run hwtally stat -I 100 -e "$many" --format json -o series -- \
	sh -c "count-work spin 150000000; $zeros; $zeros; :"
expect_json "$(cat series)" "(.[1].counts | all(.status == \"scaled\")) and (.[-2].counts | $suspect)" -s

test_case "hwt_delta says the same"
run count-self "$many" 300 in-kernel
expect_json "$out" '.doubt > 0 and all(.events[]; .status == "suspect")'
run count-self "$many" 50000000
expect_json "$out" 'all(.events[]; .status == "scaled")'
