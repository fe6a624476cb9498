#!/bin/sh
# hwt_read() and the marks by RDPMC, under Linux's Intel driver. "no-read" forbids the system call.
# seconds: 25
# shellcheck disable=SC2016 # The filters are jq's.
. "$TESTS/lib.sh"
. "$TESTS/helpers/count-self.sh"
. "$TESTS/helpers/regions.sh"

set_kernel /proc/sys/kernel/perf_event_paranoid 2
four=branches:u,branches:u,branches:u,branches:u

test_case "each fixed and general counter gives the exact count, with no system call"
run as_user count-self instructions,cycles 1000000 no-read
expect_counted 2000000,6000000
run count-self instructions:u,cycles:u,ref-cycles:u,$four 1000000 no-read
expect_counted 2000000,6000000,4000000,1000000,1000000,1000000,1000000

test_case "another thread and a forked child read the opener's counts, and do not crash"
run count-self instructions:u,branches:u 1000000 elsewhere no-read
expect_counted 2000000,1000000

test_case "a read is right wherever a context switch moves its events to other counters"
run read-stepped 1
expect_json "$out" '.wrong == 0 and .doubted == 0 and .places > 30 and .longer > 10'

test_case "or takes them off the PMU, and then it has doubts"
run read-stepped 4
expect_json "$out" '.wrong == 0 and .doubted > 10 and .doubted < .places'

test_case "a set that has no counter is never taken for a whole one"
# The first of the five goes to the fixed counter of instructions.
run count-obstacle hold 5 count-self branches:u 1000
expect_json "$out" '.doubt > 0 and .events[0].status == "missing"'

test_case "nested regions are exact in four threads, with one to five events"
events=instructions:u
for more in '' ,cycles:u ,branches:u ,instructions:u ,instructions:u; do
	events=$events$more
	expect_exact_regions $events
done
expect_result '[region("outer").counts | map(.value) | del(.[2])] | unique == [[84500, 253500, 84500, 84500]]'

test_case "after the first region there is no system call, even for new names"
regions -e instructions:u,cycles:u -- region-work sealed 20
expect_status 0
expect_result 'region("outer").calls == 20 and region("step 19").calls == 1'

test_case "another library in the program cannot stop the counters, and is noticed if it takes them"
regions -e branches:u -- region-work rival 4
expect_result 'region("disabled").counts[0] | .status == "counted" and .value >= 100000'
expect_result 'region("displaced").counts[0] | .status != "counted" and .cause == "not-scheduled"'

test_case "the mapped pages go on counting after the program has closed the descriptors"
regions -e instructions:u -- region-work closes-files
expect_eq "$out" intact
expect_result 'region("inner") | .calls == 20 and .counts[0].status == "counted"'
after_closing=$(echo "$result" | jq '.regions[1].counts[0].value')
regions -e instructions:u -- region-work nested
expect_result '2 * .regions[1].counts[0].value - $after | fabs < 200' --argjson after "$after_closing"

test_case "where RDPMC is switched off, a system call gives the exact count"
set_kernel /sys/bus/event_source/devices/cpu/rdpmc 0
run count-self instructions:u,cycles:u 1000000
expect_counted 2000000,6000000
run count-self instructions:u,cycles:u 1000000 no-read
expect_match "$err" 'cannot read the counters'
