#!/bin/sh
# The default events and passes, where the NMI watchdog leaves four general and two fixed counters.
. "$TESTS/lib.sh"

hardware='[.counts[4:][] | [.event, .status]]'

test_case "plain stat leaves out the branches, and counts the rest for the whole time"
run hwtally stat --format json -- true
expect_status 0
expect_json "$err" "$hardware"' ==
	[("cycles", "instructions", "llc-references", "llc-misses") | [., "counted"]]'
expect_json "$err" '[.metrics[] | [.name, .status]] == [("ipc", "llc-miss-ratio") | [., "counted"]]'
expect_json "$err" '[.findings[] | select(.severity == "error" or .cause == "events-left-out").message] ==
	["too few counters are free, so branches and branch-misses are left out"]'

test_case "a series has the note once"
run hwtally stat -a -I 20 --format json -- sleep 0.2
expect_json "$err" 'length > 1 and ([.[].findings[] | select(.cause == "events-left-out")] | length == 1)' -s

test_case "with --passes, all six events are counted for the whole time"
run hwtally stat --passes --format json -e cycles,instructions,branches,branch-misses \
	-M llc-miss-ratio -- true
expect_status 0
expect_json "$err" '[.counts[] | select(.status == "counted").pass] == [1, 1, 1, 1, 2, 2]'

test_case "the example of a measurement gives the LLC metrics of each region"
run measure region-work nested
expect_status 0
expect_json "$out" '.regions | map(.name) == ["outer", "inner"] and
	all(.[].counts[]; .status == "counted" and (.runs | length == 3))'
# Whether the pages miss depends on what ran before, but they are too many for the L2.
# shellcheck disable=SC2016
expect_json "$out" '.regions | all(INDEX(.counts[]; .event) as $counts | ($counts["llc-references"].runs | add) as $references |
	$references > 1000 and any(.metrics[]; .name == "llc-miss-ratio" and
		(.value - ($counts["llc-misses"].runs | add) / $references | fabs) < 1e-9))'

test_case "without the watchdog, nothing is left out"
set_kernel /proc/sys/kernel/nmi_watchdog 0
run hwtally stat --format json -- true
expect_json "$err" "$hardware"' | length == 6 and all(.[1] == "counted")'
expect_json "$err" 'all(.findings[]; .cause != "events-left-out")'
