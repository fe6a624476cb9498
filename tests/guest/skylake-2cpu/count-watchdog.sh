#!/bin/sh
# The NMI watchdog holds the fixed counter for cycles, so one event fewer fits.
. "$TESTS/lib.sh"

events=r3c,branches,branches,branches,branches

test_case "a full group is refused, and the fix names the watchdog"
run hwtally stat -e "{$events}" -- true
expect_status 125
expect_match "$err" 'not-scheduled'
expect_match "$err" 'nmi_watchdog'

test_case "the same events without braces get the counters that are left"
run hwtally stat --format csv -e $events -- true
expect_between "$(echo "$err" | grep -cE '^count,.*,(counted|scaled),')" 4 5 "events that ran"
