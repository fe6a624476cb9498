#!/bin/sh
# What only a real PMU can show. Interrupts add a little to user-mode counts on most of them.
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"

count --allow-missing -e instructions:u -- known-loop
cause=$(echo "$err" | jq -r '.counts[0] | select(.status == "missing").cause')
[ -z "$cause" ] || skip "this machine cannot count instructions: $cause"

test_case "a program of known length"
expect_count 0 counted 2000000 2002000

test_case "the library, from the opening thread and from others"
run count-self instructions:u,cycles:u 1000000 elsewhere
expect_json "$out" '.doubt == 0 and all(.events[0] | .read, .delta; . - 2000000 | fabs < 2000)'

test_case "a count survives migration, also between core types"
count-self instructions:u 1000000000 >moved &
cpus=$(lscpu --online --parse=CPU | grep -v '^#' | sed -n '1p; $p')
while [ ! -s moved ] && [ -e /proc/$!/exe ]; do
	for cpu in $cpus; do
		taskset -pc "$cpu" $! >/dev/null 2>&1 || true
		sleep 0.02
	done
done
wait
expect_json "$(cat moved)" '.doubt == 0 and (.events[0].read / 2000000000 - 1 | fabs) < 0.001'

test_case "more events than counters are scaled"
count -e "$(repeat 40 instructions:u)" -- count-work spin 2000000000
expect_json "$err" '.counts | all(.status == "scaled" and (.value / 4000000000 - 1 | fabs) < 0.25)'

test_case "hwt_read makes no system call"
if { [ "$(uname -m)" = aarch64 ] && ! grep -sqx 1 /proc/sys/kernel/perf_user_access; } ||
	grep -sqx 0 /sys/bus/event_source/devices/cpu*/rdpmc; then
	skip_case "user-space reads are switched off"
else
	run count-self instructions:u 1000000 no-read
	expect_json "$out" '.doubt == 0'
fi
