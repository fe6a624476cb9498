#!/bin/sh
# The simulator against a PMU that counts, on the same static programs.
# also: arm64
# seconds: 15
. "$TESTS/lib.sh"
. "$TESTS/helpers/sim.sh"

need hwtally-sim sim-read

# Arm's emulated PMU counts no branches.
events=instructions:u
[ "$PROFILE" = arm64 ] || events=$events,branches:u

for program in known-loop sim-bare; do
	test_case "$program has the counts that the PMU gives"
	run hwtally stat --format csv -o counted.csv -e $events -- $program
	expect_status 0
	simulate --costs=3 -- $program
	for event in $(echo $events | sed 's/:u//g; s/,/ /'); do
		expect_eq "$(echo "$images" | jq ".[0].threads[0].$event")" \
			"$(awk -F, -v event="$event:u" '$1 == "count" && $2 == event { print $4 }' counted.csv)" "$event"
	done
done
