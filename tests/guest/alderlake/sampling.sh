#!/bin/sh
# A profile of a program that runs on both types of core.
. "$TESTS/lib.sh"
. "$TESTS/helpers/sampling.sh"

test_case "the samples of both core types go to one event, and add up to its count"
never_throttle
run hwtally profile --format csv --no-source -e branches:u -c 10000 -- \
	sh -c 'taskset 1 profile-work time 100000; taskset 2 profile-work time 200000'
expect_status 0
expect_match "$err" '^count,branches:u,.*,counted,'
# Each turn of the loop has one branch.
expect_between "$(awk -F , '/^row,.*,sixty,/ { print $4 }' "$err_file")" 1780000 1820000
