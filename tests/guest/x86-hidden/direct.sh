#!/bin/sh
# A guest that passes for a bare AMD machine, but whose counter registers take writes and read zero.
. "$TESTS/lib.sh"
. "$TESTS/helpers/direct.sh"

test_case "the read-back stops a count and a program before the command runs"
count -e instructions -- touch ran
expect_refusal no-pmu
expect_match "$err" "took 0x4300c0 and reads 0x0"
run hwtally program -e instructions -- touch ran
expect_status 1
expect_match "$err" '^hwtally: no-pmu: '
expect_not test -e ran
expect_eq "$(journals)" 0

test_case "a counter that does not exist"
count -e instructions@pmc5 -- true
expect_refusal wrong-counter

test_case "an absent register"
run hwtally msr write --format json 0xc001020a 0x4300c0
expect_status 1
expect_cause "$out" absent-register

test_case "reserved bits, foreseen"
run hwtally msr write --format json 0xc0010000 0x80000000004300c0
expect_status 1
expect_cause "$out" reserved-bits
