#!/bin/sh
# Samples and stacks on arm64.
# shellcheck disable=SC2016 # The dollars in quotes are jq's.
. "$TESTS/lib.sh"
. "$TESTS/helpers/sampling.sh"

test_case "instructions go to the functions that ran them"
set_kernel /proc/sys/kernel/perf_cpu_time_max_percent 0
sample -e instructions:u -c 50021 -- profile-work time 500000
expect_json "$err" "$rows"'[row("sixty", "thirty", "ten").counts[0].share] |
	(.[0] - 0.6 | fabs) < 0.03 and (.[1] - 0.3 | fabs) < 0.03 and (.[2] - 0.1 | fabs) < 0.03'
expect_balance

test_case "stacks are whole, from a function that has no frame"
run hwtally profile --format folded -g -e page-faults:u -c 1 -- profile-work deep 2 3
expect_match "$err" '^_start;.*;main;deep;(descend;){4}run_all;run_part;sixty 12$'
