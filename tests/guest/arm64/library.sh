#!/bin/sh
# Real counts by Linux's PMU driver, through the library.
# seconds: 10
. "$TESTS/lib.sh"
. "$TESTS/helpers/count-self.sh"

set_kernel /proc/sys/kernel/perf_event_paranoid 2
set_kernel /proc/sys/kernel/perf_user_access 0

test_case "where user-space reads are off, a system call gives the exact count"
run count-self instructions:u,cycles:u 1000000 elsewhere
expect_counted 2000000,4000000
run count-self instructions:u,cycles:u 1000000 no-read
expect_match "$err" 'cannot read the counters'

set_kernel /proc/sys/kernel/perf_user_access 1

test_case "where they are on, hwt_read gives it with no system call"
run as_user count-self instructions,cycles 1000000 no-read
expect_counted 2000000,4000000
run count-self instructions:u,r8:u,r8:u,r8:u,r8:u,r8:u,cycles:u 1000000 no-read
expect_counted 2000000,2000000,2000000,2000000,2000000,2000000,4000000

test_case "another thread and a forked child read the opener's counts, and do not crash"
run count-self instructions:u,cycles:u 1000000 elsewhere no-read
expect_counted 2000000,4000000

test_case "the count stays exact when a 32-bit counter wraps"
run count-self cycles:u,cycles:u 600000000 no-read
expect_counted 2400000000,2400000000

test_case "a long event, which this core chains, is read by a system call"
run count-self armv8_pmuv3/event=8,long/u,cycles:u 1000000
expect_counted 2000000,4000000

test_case "children are counted on request"
run count-self instructions:u 1000000 inherit
expect_counted 2000000

test_case "software and core events go together"
run count-self page-faults:u,instructions:u 1000000
expect_json "$out" '.doubt == 0 and .events[1].read == 2000000'

test_case "without locked memory for the pages, read() takes over"
run as_user count-obstacle lock 0 count-self instructions:u 1000000
expect_counted 2000000
run as_user count-obstacle lock 0 count-self instructions:u 1000000 no-read
expect_match "$err" 'cannot read the counters'

test_case "a partial count is never taken for a whole one"
run count-self r8:u,r8:u,r8:u,r8:u 100000000 crowded
expect_json "$out" '.doubt > 0 and all(.events[];
	.read < 150000000 and .status == "scaled" and (.delta / 200000000 - 1 | fabs) < 0.02)'
run count-obstacle hold 6 count-self instructions:u 1000
expect_json "$out" '.doubt > 0 and .events[0].status == "missing"'
