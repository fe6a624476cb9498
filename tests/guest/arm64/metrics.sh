#!/bin/sh
# Metrics, passes and validate on a PMU that counts. This emulator takes two cycles an instruction.
. "$TESTS/lib.sh"

test_case "ipc is exactly 0.5"
run hwtally stat --format json -M ipc:u -- known-loop
expect_status 0
expect_json "$err" '[.metrics[] | [.name, .value, .status]] == [["ipc:u", 0.5, "counted"]]'
run hwtally stat --format json -M ipc -- known-loop
expect_status 0
expect_json "$err" '[.metrics[].name] == ["ipc", "frequency", "kernel-share"]'
expect_json "$err" '.metrics[0].value == 0.5'
expect_json "$err" '.metrics[2].value | . > 0 and . < 1'

test_case "a user who may not count the kernel gets ipc, and is told what is left out"
set_kernel /proc/sys/kernel/perf_event_paranoid 2
run as_user hwtally stat --format json -M ipc -- known-loop
expect_status 0
expect_json "$err" '.metrics[0].value == 0.5 and all(.metrics[]; .name != "kernel-share")'
expect_json "$err" 'any(.findings[]; .cause == "paranoid" and (.message | test("kernel-share")))'

test_case "twelve events with --passes are all exact, and so is a ratio among them"
ten=$(yes instructions:u | head -n 10 | paste -sd,)
run hwtally stat --format json --passes -e "$ten,instructions:u" -M ipc:u -- known-loop
expect_status 0
expect_json "$err" '(.counts | length) == 12 and all(.counts[]; .status == "counted")'
expect_json "$err" 'all(.counts[]; .value == if .event == "cycles:u" then 4000010 else 2000005 end)'
expect_json "$err" '.metrics[0].value == 0.5'

test_case "a ratio's events take their turns together, so multiplexing does not bend it"
run hwtally stat --format json -e "$ten" -M ipc:u -- hwtally validate --run loop:50000000
expect_json "$err" '.metrics[0] | .status == "scaled" and (.value - 0.5 | fabs) < 0.0001'

test_case "metrics of caches that this core does not count are missing"
run hwtally stat --format json --allow-missing -M llc,l1,l2,topdown -- known-loop
expect_json "$err" '(.metrics | length) > 0 and all(.metrics[]; .status == "missing")'
run hwtally list --metrics --format json
expect_json "$out" '[.metrics[].name] == ["ipc", "ipc", "cycles-per-instruction", "frequency", "kernel-share"]'

test_case "validate passes what this guest counts"
run hwtally validate --format json
expect_status 0
expect_json "$out" '[.checks[] | select(.verdict == "pass") | [.event, .measured]] ==
	[["instructions:u", 4000000], ["cycles:u", 8000000], ["page-faults:u", 2000]]'
expect_json "$out" 'all(.checks[]; .verdict != "fail")'
run hwtally validate -e instructions,llc-misses
expect_status 1

test_case "the events of -e keep their order, and a ratio opens none of them again"
for pair in 'instructions:u,cycles:u/instructions:u,cycles:u' 'cycles:u,instructions:u/cycles:u,instructions:u' \
	'page-faults,cycles:u/page-faults,cycles:u,instructions:u' \
	'instructions:u,page-faults/instructions:u,page-faults,cycles:u'; do
	run hwtally stat --format csv -e "${pair%/*}" -M 'x=cycles:u / instructions:u' -- known-loop
	expect_eq "$(echo "$err" | grep ^count | cut -d, -f2 | paste -sd,)" "${pair#*/}"
	expect_match "$err" '^metric,,x,2,'
done
