#!/bin/sh
# RDPMC over long stretches: the counters are narrow, and the clock follows the instructions.
# seconds: 20
. "$TESTS/lib.sh"
. "$TESTS/helpers/count-self.sh"
. "$TESTS/helpers/regions.sh"

test_case "the count stays exact when a fixed and a general counter wrap"
run count-self cycles:u,cycles:u 400000000 no-read
expect_counted 2400000000,2400000000

test_case "a multiplexed count is never taken for a whole one"
run count-self branches:u,branches:u,branches:u 30000000 crowded
expect_json "$out" '.doubt > 0 and all(.events[];
	.read < 22500000 and .status == "scaled" and (.delta / 30000000 - 1 | fabs) < 0.05)'

test_case "nor is a region whose counters were off the PMU"
run hwtally stat -e '{branches:u,branches:u,branches:u}' -- hwtally stat --regions --format json \
	-o result.json -e branches:u,branches:u -- region-work lasting 30000000
result=$(cat result.json)
expect_result 'all(.regions[0].counts[]; .status != "counted") and said("not-scheduled"; "lasting")'
