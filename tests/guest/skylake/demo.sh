#!/bin/sh
# What ./dev demo x86 shows.
# seconds: 5
. "$TESTS/lib.sh"

test_case "a walk's known misses come through perf, hwt_read, regions, both direct backends and the CBo"
run sh "$TESTS/lab/demo.sh"
echo "$out"
expect_status 0
expect_eq "$(echo "$out" | grep -cE ' 20[0-9]{3}  (exact|[0-9]+ more)$')" 11 "the rows that agree"
expect_eq "$(echo "$out" | grep -E 'perf stat|hwtally stat  |^  (hwt_read|A region)' | grep -c ' 20000  exact$')" 6
