#!/bin/sh
# A zero needs evidence: events that a hypervisor filters, dead rings, and zeros that are true.
# seconds: 15
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"
. "$TESTS/helpers/lab-pmu.sh"
. "$TESTS/helpers/regions.sh"

float=fp_arith_inst_retired.scalar_double:u

test_case "an event that did not happen is a counted 0, through perf and the MSRs"
for backend in perf msr; do
	count --backend $backend -e "$float,r04c7:u,r20c7:u" -- known-loop
	expect_status 0
	expect_json "$err" '[.counts[] | [.status, .value]] | unique == [["counted", 0]]'
done
regions -e "instructions:u,$float" -- region-work exact 2
expect_result '[.regions[].counts[1] | [.status, .value]] | unique == [["counted", 0]]'

test_case "the check of a zero adds no workload to the caller's own counts"
run zero-delta r20c7:u
expect_eq "$(head -n 1 "$out_file")" "counted - 0"
# The three floating-point triggers have at least 5,000 instructions each.
expect_between "$(tail -n 1 "$out_file")" 1 20000

test_case "a zero of an event with no known workload is suspect, with a warning that fails no run"
count -e instructions:u,rtm_retired.aborted:u -- known-loop
expect_status 0
expect_flawed 1 suspect zero-unproven
expect_json "$err" '[.findings[] | .severity] == ["warning"]'

test_case "a user who may count only user mode is told that every group works"
set_kernel /proc/sys/kernel/perf_event_paranoid 2
run as_user hwtally doctor --probe=perf --format json
expect_json "$out" '[.groups[].verdict] | length > 8 and unique == ["yes"]'

set_pmu zero=4f2e,412e,02c2

test_case "a filtered event has no value, and neither has what is worked out from it"
count -e instructions,uops_retired.retire_slots -M llc -- known-loop
expect_status 125
expect_flawed 1 missing event-filtered
expect_json "$err" '.counts[0].status == "counted" and
	all(.metrics[]; .status == "missing" and .cause == "event-filtered") and
	([.findings[] | select(.cause == "event-filtered")] | length) == 1'
count --passes -M topdown -- known-loop
expect_json "$err" '[.metrics[] | select(.name == "bad-speculation" or .name == "retiring") | .cause]
	== ["event-filtered", "event-filtered"]'

test_case "so it is for a raw code, the kernel alone, whole CPUs, and the MSRs"
for how in '-e r412e' '-e llc-misses:k' '-a -e llc-misses' '--backend msr -e llc-misses:u'; do
	# shellcheck disable=SC2086 # several options
	count $how -- known-loop
	expect_flawed 0 missing event-filtered
done

test_case "so it is in every interval, in regions, and for hwt_delta"
count -I 20 -e llc-misses -a -- sleep 0.1
expect_json "$err" '[.[].counts[].cause] | length > 1 and unique == ["event-filtered"]' --slurp
regions -e instructions:u,llc-misses:u -- region-work exact 2
expect_result '([.regions[].counts[1] | [.value, .cause]] | unique) == [[null, "event-filtered"]] and
	all(.regions[].counts[0]; .status == "counted") and said("event-filtered"; "filters")'
run zero-delta llc-misses:u
expect_eq "$(head -n 1 "$out_file")" "missing event-filtered 0"

test_case "the exporter gives no total for it"
hwtally-exporter -e instructions,llc-misses --listen 0 2>log &
job=$!
wait_until grep -qs listening log
run wget -q -O - "$(sed -n 's/.*listening on //p' log)"
kill $job
wait $job || :
expect_match "$out" '^hwtally_events_total.*"instructions"'
expect_no_match "$out" '^hwtally_events_total.*"llc-misses"'
expect_match "$out" 'llc-misses.*event-filtered'

test_case "the probe names the filter, and lists the groups that work"
run hwtally doctor --probe=perf --format json --snapshot cloud.json
expect_json "$out" '[.grid[] | select(.event == "llc-misses") | .user.outcome] == ["filtered"] and
	([.groups[] | select(.verdict != "yes") | [.group, .cause]] | sort) ==
	[["llc", "event-filtered"], ["topdown", "event-filtered"], ["topdown-l1", "event-filtered"]] and
	([.groups[] | select(.verdict == "yes") | .group] | sort) ==
	["branch", "flops", "ipc", "l1", "l2", "llc-loads", "tlb"]'
live=$(echo "$out" | jq -c .groups)
run hwtally doctor --machine cloud.json --format json
expect_json "$out" ".groups == $live"

test_case "a counter that is dead in one ring is named, and another counter counts"
set_pmu healthy fixed1=user-only
for backend in perf msr; do
	count --backend $backend -e cycles:u -- known-loop
	expect_flawed 0 missing dead-ring
	expect_json "$err" 'all(.findings[]; .cause != "not-advancing")'
done
count --backend msr -e cycles:u@pmc1 -- known-loop
expect_count 0 counted 6000000 7000000

test_case "a zero is checked on the counter that the kernel gave the event, not on the first"
set_pmu healthy pmc1=frozen
count -e branches:u,branch-misses:u -- known-loop
expect_count 0 counted 1000000 1000100
expect_flawed 1 missing not-advancing
count -I 100 -a -e branches,branch-misses -- sleep 0.4
expect_json "$err" '[.[].counts[1].cause] | length > 1 and unique == ["not-advancing"]' --slurp
