#!/bin/sh
# A cache event that Linux offers only on the performance cores. CPU 0 is one, and CPU 1 is not.
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"

events=L1-dcache-load-misses,instructions

test_case "on a performance core it is counted, with a warning"
through='taskset -c 0'
count -e $events -- known-loop
expect_status 0
expect_count 0 counted 1 1000000
expect_json "$err" 'any(.findings[]; .cause == "wrong-core-type" and .severity == "warning")'

test_case "work that also runs on an efficient core makes it suspect, and no other event"
count -e $events -- taskset -c 1 known-loop
expect_flawed 0 suspect wrong-core-type
expect_count 1 counted 2000000 1000000000

test_case "of all CPUs the performance cores count it, and the efficient ones alone refuse it"
count -e L1-dcache-load-misses -a --per cpu -- known-loop
expect_json "$err" '[.counts[].cpu] == [0] and .counts[0].value > 0'
count -e L1-dcache-load-misses -C 1 -- true
expect_refusal unsupported-event
