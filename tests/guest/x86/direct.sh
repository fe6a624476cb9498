#!/bin/sh
# A guest whose CPUID shows no PMU, though its registers take writes.
. "$TESTS/lib.sh"
. "$TESTS/helpers/direct.sh"

test_case "no event is counted as zero"
for event in llc-misses@pmc0 instructions r412e 0x43412e; do
	count -e $event -- true
	expect_refusal emulated-cpu
done
count --allow-missing -e llc-misses,r412e -- true
expect_json "$err" '[.counts[] | [.status, .value]] == [["missing", null], ["missing", null]]'

test_case "nor programmed or shown"
for arguments in '-e r412e' '-e cycles' --show; do
	# shellcheck disable=SC2086
	run hwtally program --format json $arguments
	expect_status 1
	expect_cause "$out" emulated-cpu
done
expect_eq "$(journals)" 0
