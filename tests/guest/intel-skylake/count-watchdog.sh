#!/bin/sh
# The NMI watchdog holds the fixed counter for cycles, so one event fewer fits.
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"

test_case "a full group is refused, and the fix names the watchdog"
count -e "{r3c,$(repeat 4 branches)}" -- true
expect_refusal not-scheduled nmi_watchdog

test_case "the same events without braces take turns"
count -C 0 -e "r3c,$(repeat 4 branches)" -- sleep 0.1
expect_json "$err" '.counts | length == 5 and all(.running_ns > 0) and any(.status == "scaled")'
