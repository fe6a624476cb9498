#!/bin/sh
# validate on a model of the PMU whose counters have defects.
. "$TESTS/lib.sh"
. "$TESTS/helpers/model.sh"

[ "$(uname -m)" = x86_64 ] || skip "the model follows only x86-64 programs"
taskset -c 0 true 2>/dev/null || skip "this test may not run on CPU 0"

# validate MACHINE DEFECTS [OPTION...]
validate() {
	machine=$1 defects=$2
	shift 2
	run pmu-model "$machine" -c "$defects" --follow -- \
		hwtally validate --backend msr -C 0 --format json "$@"
}

failed='[.checks[] | select(.workload == "loop" and .verdict == "fail") | [.event, .cause]]'

for machine in skylake zen4; do
	test_case "$machine: sound counters pass"
	validate $machine clear-log -e instructions:u,branches:u,cycles:u
	expect_status 0
	expect_json "$out" '[.checks[].verdict] == ["pass", "pass", "pass"]'
done

test_case "a counter that is off by a factor fails"
for factor in 2 0.9; do
	validate skylake "defect fixed0 factor=$factor" -e instructions:u,branches:u
	expect_status 1
	expect_json "$out" "$failed"' == [["instructions:u", "wrong-count"]]'
	expect_json "$out" "(.checks[0] | .measured / .expected - $factor | fabs) < 0.001"
	expect_json "$out" 'any(.findings[]; .cause == "wrong-count" and .severity == "error")'
done

test_case "a frozen counter fails"
validate skylake "defect pmc1 frozen" -e branches:u@pmc0,branches:u@pmc1
expect_status 1
expect_json "$out" "$failed"' == [["branches:u@pmc1", "not-advancing"]]'

test_case "with CSV, the explanation goes to standard error"
validate skylake "defect pmc1 frozen" -e branches:u@pmc1 --format csv
expect_match "$out" ',fail,not-advancing'
expect_match "$err" '^error: not-advancing'

test_case "by default each counter is tried, so a defect of one that is seldom used is found"
validate skylake "defect pmc0 factor=3"
expect_json "$out" "$failed"' == [["instructions:u@pmc0", "wrong-count"]]'

test_case "the registers are left as they were"
on_model skylake --follow <<'EOT'
cp /run/pmu-model/controls before
hwtally validate --backend msr -C 0 -e branches:u
cmp before /run/pmu-model/controls
EOT
expect_status 0
