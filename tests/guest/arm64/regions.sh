#!/bin/sh
# shellcheck disable=SC2016 # The filters are jq's.
# seconds: 20
. "$TESTS/lib.sh"
. "$TESTS/helpers/regions.sh"

test_case "nested regions are exact in four threads, through read()"
set_kernel /proc/sys/kernel/perf_user_access 0
expect_exact_regions instructions:u,cycles:u

test_case "and through reads in user space, with one, two and three events"
echo 1 >/proc/sys/kernel/perf_user_access
expect_exact_regions instructions:u
expect_exact_regions instructions:u,cycles:u
expect_result '[region("outer").counts[1].value] == [169000, 169000, 169000, 169000]'
expect_result 'any(.findings[]; .cause == "region-cost" and
	(.evidence | split(", ")[1] | split(" ")[0] | tonumber | . > 50 and . <= 300))'
expect_exact_regions instructions:u,cycles:u,instructions:u

test_case "looking up a name is no part of any count"
regions -e instructions:u -- region-work exact-by-name
expect_result '[.regions[].counts[0].exclusive] | (.[0] - 100 | fabs) <= 4 and (.[1] - 50 | fabs) <= 2'

test_case "after the first region there is no system call, even for new names"
regions -e instructions:u,cycles:u -- region-work sealed 20
expect_status 0
expect_result 'region("outer").calls == 20 and region("step 19").calls == 1'

test_case "where the counters cannot serve both, the totals are those of the regions"
five=instructions:u,instructions:u,instructions:u,instructions:u,instructions:u
regions -e $five -- region-work exact 50
expect_status 0
expect_result '.target == "regions" and said("region-totals"; "too few") and
	all(.counts[]; .value == 4 * 84500 and .status == "counted")'

test_case "a region whose counters were off the PMU is not counted"
regions -e $five,$five -- region-work lasting 30000000
expect_status 125
expect_result 'all(.regions[0].counts[]; .status != "counted" and .cause == "not-scheduled")'
rm result.json
run hwtally stat -e "{$five}" -- hwtally stat --regions --format json -o result.json \
	-e instructions:u,instructions:u -- region-work lasting 30000000
result=$(cat result.json)
expect_result 'all(.regions[0].counts[]; .status != "counted") and said("not-scheduled"; "lasting")'

test_case "nor is one whose cost of measuring was calibrated off the PMU"
rm result.json
run hwtally stat -e "{$five}" -- hwtally stat --regions --format json -o result.json \
	-e instructions:u,instructions:u -- region-work late 30000000
result=$(cat result.json)
# The regions are empty. Now and then the calibration does fall within a turn on the PMU.
expect_result '(.regions | length) == 100 and if said("not-scheduled"; "calibrated") then
	all(.regions[].counts[]; .status != "counted") else
	all(.regions[].counts[]; .status != "counted" or .value < 40) end'

test_case "a microbenchmark of N instructions reports N"
for calls in 1 10; do
	run micro-work instructions:u $calls
	expect_json "$out" 'length == 4 and
		all(.status == "counted" and .min == .length and .median == .length and .spread == 0)' -s
done

test_case "compare finds a change of 0.1% in instructions"
run hwtally compare --format json -r 4 -e instructions:u --fail-above instructions=0.05% \
	'region-work lasting 5000000' 'region-work lasting 5005100'
expect_status 1
expect_json "$out" '.changes[0] | .verdict == "higher" and .low > 0.0009 and .high < 0.0011'
run hwtally compare --format json -r 2 --regions -e instructions:u \
	'region-work lasting 1000000' 'region-work lasting 1001000'
expect_json "$out" '.changes[] | select(.region == "lasting" and .kind == "count") |
	.verdict == "higher" and .b.mean - .a.mean == 2000'

test_case "the container example needs no privilege"
set_kernel /proc/sys/kernel/perf_event_paranoid 2
run as_user rdpmc-container
expect_match "$out" '^2000[01][0-9][0-9] instructions'
