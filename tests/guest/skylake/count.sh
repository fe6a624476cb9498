#!/bin/sh
# What Linux's Intel driver programs and counts for us.
# needs: msr-tools
# shellcheck disable=SC2016 # The dollars in quotes are jq's, or another shell's.
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"
. "$TESTS/helpers/lab-pmu.sh"

test_case "-M llc makes Linux program 0x412e and 0x4f2e"
count -C 0 -M llc -- sh -c 'for n in 6 7 8 9; do "$DEBIAN/rdmsr" 0x18$n; done'
expect_status 0
expect_match "$out" '^53412e$'
expect_match "$out" '^534f2e$'
expect_json "$err" '(.counts | map({(.event): .value}) | add) as $count |
	.metrics[] | select(.name == "llc-miss-ratio") | .status == "counted" and
	(.value - $count["llc-misses"] / $count["llc-references"] | fabs) < 1e-5'

test_case "a walk whose first lap in five misses has a ratio of a fifth"
set_kernel /proc/sys/kernel/perf_event_paranoid 2
through=as_user
count -M llc -- known-walk
through=
expect_json "$err" '.metrics[] | select(.name == "llc-miss-ratio") |
	.value == 0.2 and .status == "counted"'

test_case "instructions that stand still on a running counter are suspect"
set_pmu zero=0100,00c0,0200,003c
count -e instructions -- true
expect_status 125
expect_flawed 0 suspect not-advancing

test_case "hwt_read doubts them too"
run count-self instructions:u,cycles:u 1000
expect_match "$out" '"doubt": 1,.*"suspect".*"suspect"'
