#!/bin/sh
# Tracepoint patterns, the modifiers H, G and D, and counting a part of a run, where there is a PMU.
# needs: own-boot
. "$TESTS/lib.sh"

# values OPTION...: the counts, on one line.
values() {
	run hwtally stat -x, "$@"
	values=$(echo "$err" | cut -d , -f 1 | xargs)
}

test_case "a tracepoint that is not found is blamed on the right thing"
run hwtally stat -e 'sched:*' true
expect_match "$err" 'tracefs.* is not mounted'
mount -t tracefs none /sys/kernel/tracing
run hwtally stat -e 'shed:*' true
expect_status 125
expect_match "$err" 'no tracepoint matches'
run hwtally stat -e sched:sched_swich true
expect_match "$err" 'did you mean sched:sched_switch'
run as_user hwtally stat -e 'sched:*' true
expect_match "$err" 'may not read the tracepoints'

test_case "a pattern gives each tracepoint that it matches, with its modifiers"
run hwtally stat -x, -e 'sched:*' true
expect_eq "$(echo "$err" | cut -d , -f 3 | sort)" \
	"$(grep '^sched:' /sys/kernel/tracing/available_events | sort)"
values -e '{SYSCALLS:sys_e[nx]*_getppid:k,page-faults}' known-writes 100
expect_match "$values" '^100 100 [0-9]+$'
expect_match "$err" ',syscalls:sys_exit_getppid:k,'

test_case "the host has all of the count, and a guest none"
values -e instructions:uH,instructions:uG,instructions:uHG known-loop
expect_status 0
expect_eq "$values" '2000005 0 2000005'
run hwtally stat --backend msr -e instructions:H true
expect_match "$err" 'wrong-backend'

# This takes the raw count, as a pause of the emulator can make Linux 6.1's clocks disagree.
test_case "a pinned event is exact while the others take turns"
run hwtally stat --format json -e branches:uD,r1,r2,r3,r4,r5,r6,r7,r8 --allow-missing \
	sh -c 'known-loop; known-loop'
expect_json "$err" '(.counts[0] | .event == "branches:uD" and .raw >= 2000000 and .raw < 3000000) and
	any(.counts[1:][]; .running_ns < .enabled_ns)'

test_case "pinned events that do not fit are no zeros"
run hwtally stat -x, -e r4f2e:uD,r412e:uD,r00c4:uD,r00c5:uD,r81d0:uD known-loop
expect_status 125
expect_match "$err" '^<not counted>,,r81d0:uD,.*not-scheduled'

test_case "--all-user reaches the metrics and the direct backends"
run hwtally stat -x, --all-user -M ipc known-loop
expect_match "$err" '^2000005,,instructions:u,'
expect_match "$err" '^,,,,,0.333333,ipc:u$'
expect_no_match "$err" kernel-share
values --all-user --backend msr -e instructions known-loop
expect_between "$values" 2000005 2400000

test_case "only the part between enable and disable is counted, with any backend"
mkfifo commands answers
exec 8<>commands 9<>answers
for backend in perf msr; do
	values --backend $backend -D -1 --control fd:8,9 -e instructions:u sh -c \
		'known-loop; echo enable >&8; read -r _ <&9; known-loop; echo disable >&8; read -r _ <&9; known-loop'
	expect_status 0
	expect_between "$values" 2000005 2400000
done

test_case "an event of -d that this CPU lacks is no failure"
run hwtally stat -ddd -e instructions:D known-loop
expect_status 0
expect_match "$err" 'L1-dcache-prefetches +missing'
