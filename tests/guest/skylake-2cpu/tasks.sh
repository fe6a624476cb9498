#!/bin/sh
# Hardware events by thread, against known answers.
# also: alderlake
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"

workers='[.counts[] | select(.comm == "count-work" and .tid != .pid and .event == "instructions:u")]'
exact='length == 3 and all(.status == "counted" and .value >= 4000000 and .value < 4005000)'

test_case "each thread of a command has its own instructions, and no other program has a row"
count-work spin 100000000 &
count --per thread -e instructions:u,page-faults:u -- sh -c 'count-work threads 3 spin 2000000; :'
kill $! || true
expect_json "$err" "($workers | $exact) and (.counts | length) == 10 and .findings == []"

test_case "a user has them too, or is told how much time was not seen"
set_kernel /proc/sys/kernel/perf_event_paranoid 2
through=as_user
count --per thread -e instructions:u -- count-work threads 3 spin 2000000
through=
expect_status 0
expect_json "$err" "($workers | $exact) or (any(.findings[]; .cause == \"tasks-unseen\") and
	any(.counts[]; .comm == \"(others)\" and .status == \"missing\"))"

test_case "a thread has its own among all the machine's"
count -a --per thread -e instructions:u,page-faults -- count-work threads 3 spin 2000000
expect_json "$err" "$workers | $exact"

test_case "and in a process that was running"
mkfifo go
count-work threads 3 mark ready await go spin 2000000 &
all_wait() { [ "$(cat /proc/$!/task/*/status | grep -c '^State:.S')" = 4 ]; }
wait_until all_wait
count -p $! --per thread -e instructions:u,page-faults -- sh -c "
	: >go; while [ -e /proc/$!/fd/0 ]; do sleep 0.05; done"
expect_json "$err" "$workers | $exact"

test_case "events that take turns are refused where that would mix the tasks, but not for a command"
many=instructions:u,$(repeat 11 branches:u)
count -a --per process -e "$many" -- true
expect_refusal tasks-mixed fewer
count --per process -e "$many" -- count-work spin 10000000
expect_json "$err" '.counts[0] | .comm == "count-work" and .status != "counted" and .raw < 2.1e7'
