#!/bin/sh
# stat -I and --passes, on a PMU that counts exactly.
. "$TESTS/lib.sh"

test_case "intervals sum exactly to the total, to a file and to a pipe"
hwtally stat -I 1 -e instructions:u --format json -o series -- known-loop
hwtally stat -I 1 -e instructions:u --format json -- known-loop 2>&1 | cat >piped
for file in series piped; do
	expect_json "$(cat $file)" 'map(.counts[0]) | (map(select(.value > 0)) | length) > 1 and
		all(.status == "counted") and (map(.value) | add) == 2000005' -s
done
run hwtally report --total --format json series
expect_json "$out" '.counts[0].value == 2000005'

test_case "repeats of a known program have no spread"
run hwtally stat -r 3 -e instructions:u --format json -- known-loop
expect_json "$err" '.counts[0] | .value == 2000005 and .stddev == 0 and (.runs | length) == 3'

test_case "passes keep the order and the groups, and say how far the runs differed"
four=instructions:u,instructions:u,instructions:u,instructions:u
run hwtally stat --passes -e "$four,{cycles:u,$four},page-faults,$four" --format json -- known-loop
expect_status 0
expect_json "$err" '.counts | length == 14 and .[4].event == "cycles:u" and .[9].event == "page-faults"'
expect_json "$err" '.counts | all(.status == "counted") and (.[4:9] | map(.pass) | unique | length) == 1'
expect_json "$err" 'any(.findings[]; .cause == "passes" and (.message | test("3 times.* 0.00%")))'

test_case "a group's rings and an event's label survive the split"
run hwtally stat --passes -e "$four,$four,{instructions,armv8_pmuv3/event=8,name=mine/}:u" \
	--format json -- known-loop
expect_json "$err" '.counts[8:] | map([.event, .value]) == [["instructions", 2000005], ["mine", 2000005]]'

test_case "a pass that cannot be counted stops it before the first"
run hwtally stat --passes -e "$four,$four,llc-misses" -- touch ran
expect_status 125
expect_not test -e ran
