#!/bin/sh
# Samples and stacks on arm64.
# shellcheck disable=SC2016 # The dollars in quotes are jq's.
. "$TESTS/lib.sh"
. "$TESTS/helpers/sampling.sh"

test_case "interrupts that come late leave a remainder, and a finding"
# QEMU notices an overflow only at the next tick.
never_throttle
sample -e instructions:u -c 50021 -- profile-work time 500000
expect_json "$err" "$rows"'value("sixty") > 0 and found("not-sampled") and found("skid")'
expect_balance

test_case "time goes to the functions that took it"
# The guest's clock follows its instructions.
sample -e cpu-clock -F 1000 -- profile-work time 5000000
expect_json "$err" "$rows"'[row("sixty", "thirty", "ten").counts[0].share] |
	(.[0] - 0.6 | fabs) < 0.03 and (.[1] - 0.3 | fabs) < 0.03 and (.[2] - 0.1 | fabs) < 0.03'
expect_balance

test_case "stacks are whole, from a function that has no frame"
run hwtally profile --format folded -g -e page-faults:u -c 1 -- profile-work deep 2 3
expect_match "$err" '^_start;.*;main;deep;(descend;){4}run_all;run_part;sixty 12$'
