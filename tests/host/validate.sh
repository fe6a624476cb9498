#!/bin/sh
# validate on this machine, and in the simulator.
# seconds: 10
. "$TESTS/lib.sh"

test_case "bad input is refused"
run hwtally validate -e task-clock
expect_status 1
expect_match "$err" 'no workload has a known answer for task-clock'
run hwtally validate -e instrctions
expect_match "$err" 'did you mean instructions'
run hwtally validate -e instructions:k
expect_match "$err" 'user mode'
run hwtally validate -C 8000
expect_match "$err" 'CPU 8000'
run hwtally validate --run lop
expect_match "$err" 'choose from loop,'
run hwtally validate --run pages:0
expect_match "$err" 'takes 1 to'
run hwtally validate instructions
expect_status 2

test_case "each touched page is a fault"
run hwtally validate -e page-faults:u --format json
if ! can_count -e page-faults:u; then
	skip_case "$refusal"
else
	expect_status 0
	expect_json "$out" '.checks[0] | .verdict == "pass" and .expected == 2000'
	run hwtally validate -e page-faults:u --format csv
	expect_match "$out" '^[0-9]+,pages,page-faults:u,2000,1990,2010,[0-9]+,counted,pass,'
fi

need hwtally-sim

test_case "all that the simulator has passes"
run hwtally validate --estimate --format json
expect_status 0
expect_json "$out" '[.checks[] | select(.verdict == "missing").event] | unique ==
	["cycles:u", "page-faults:u", "ref-cycles:u"]'
expect_json "$out" 'all(.checks[] | select(.verdict == "pass"); .status == "estimated")'
expect_json "$out" '[.checks[] | select(.workload == "loop").measured][:2] | unique == [1000000, 4000000]'
expect_json "$out" '[.checks[] | select(.verdict == "pass" or .verdict == "skipped").workload] |
	unique | length == 7'
