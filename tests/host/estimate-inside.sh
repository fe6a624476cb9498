#!/bin/sh
# A simulated program that counts itself: regions, hwt_open() and HWTALLY_OUTPUT.
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"
need hwtally-sim
jq -e '.[] | select(.name == "optimization") | .value | IN("0", "plain") | not' \
	"$BUILD/meson-info/intro-buildoptions.json" >/dev/null ||
	skip "an unoptimised library does not measure what the marks of an optimised program cost"

# The marks are passed four times.
exact='[.regions[] | [.name, .calls, (.counts[] | .value, .exclusive)]] == [
	["outer", 4, 16008, 8004, 8000, 4000], ["inner", 4, 8004, 8004, 4000, 4000],
	["empty", 4, 0, 0, 0, 0], ["named", 4, 8004, 8004, 4000, 4000]] and
	all(.regions[].counts[]; .status == "estimated")'

test_case "a region of known length has its exact count, whatever ran before it"
for turns in 1 3000000; do
	count --estimate --regions -e instructions,branches -- estimate-work regions $turns
	expect_status 0
	expect_json "$err" "$exact"
	expect_json "$err" 'all(.findings[]; .severity == "note")'
done

test_case "the recorder's own work is no part of the totals"
with=$(printf '%s' "$err" | jq '.counts[0].value')
count --estimate -e instructions -- estimate-work regions 3000000
expect_count 0 estimated $((with - 20000)) $((with + 20000))

test_case "each thread has its own regions"
count --estimate --regions=thread -e instructions -- estimate-work regions 1
expect_json "$err" '[.regions[] | select(.name == "inner") | .counts[0].value] | sort == [2001, 2001, 4002]'

test_case "the marks leave the caches as they were"
count --estimate --regions --cache L1D=32K:8 -e L1-dcache-load-misses -- estimate-work cold 320
expect_json "$err" '[.regions[].counts[0].value] | .[0] >= 320 and .[0] <= 324 and .[1] <= 4'

test_case "regions have the default events and metrics, and repeat exactly"
count --estimate --regions -r 2 -- estimate-work cold 1000
expect_json "$err" '.regions[0] | (.counts | length) == 5 and all(.counts[]; .stddev == 0) and
	any(.metrics[]; .name == "llc-miss-ratio" and .status == "estimated")'

test_case "hwt_read() gives estimates, says so, and gives them to any thread"
run hwtally stat --estimate -e instructions -- estimate-work inside 100000 instructions
expect_json "$out" '. == {more: 200000, answer: 1, status: "estimated", other: .other} and .other < 5000'

test_case "a microbenchmark gives estimates too"
run hwtally stat --estimate -e instructions -- estimate-work bench 0
expect_eq "$out" '2001 estimated'

test_case "an event that is not being simulated is refused, with the remedy"
run hwtally stat --estimate -e instructions -- estimate-work inside 1 llc-misses
expect_status 1
expect_match "$err" 'not asked for llc-misses.*name it with -e'

test_case "the kernel's own events are still counted"
if can_count -e page-faults:u; then
	run hwtally stat --estimate -e instructions -- estimate-work inside 1 page-faults:u
	expect_json "$out" '.status == "counted" and .answer == 0'
else
	skip_case "$refusal"
fi

test_case "a program that writes its own result marks it as an estimate"
run env HWTALLY_OUTPUT=own.json HWTALLY_EVENTS=instructions,branches \
	hwtally stat --estimate -- estimate-work regions 1
expect_json "$(cat own.json)" "$exact"
expect_json "$(cat own.json)" '.backend == "estimate" and (.simulation.caches | test("LLC="))'

test_case "estimates do not pass for counts in the regions of an outer hwtally"
count --regions --allow-missing -e instructions:u,task-clock:u -- \
	hwtally stat --estimate -o inner -e instructions -- estimate-work regions 1
expect_json "$err" '(.regions | length) == 4 and all(.regions[].counts[0]; .status == "missing")'
