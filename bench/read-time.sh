#!/bin/sh
# The time of a read and of a region with two events, beside PAPI and the floor.
set -eu

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
export PAPI_OUTPUT_DIRECTORY="$work"

# measure KIND FLOOR WAY: one way at a time beside the floor, so that four counters are enough.
measure() {
	figures=$(read-cost time "$@") || { [ $? = 77 ] && return || exit 1; }
	echo "$figures" | awk '
		NR == 1 { name = $1; floor = $2 }
		NR == 2 { printf "  %-10s %8.1f ns  %5.2f times the bare %s (%.1f ns)\n", $1, $2, $2 / floor, name, floor }'
}

# all_ways KIND FLOOR EVENTS
all_ways() {
	for way in hwt_read papi_read papi_pair; do
		measure "$1" "$2" $way
	done
	(export HWTALLY_OUTPUT="$work/regions" HWTALLY_EVENTS="$3" && measure "$1" "$2" hwt_pair)
	# Regions never fail, and one that counts nothing would look cheap.
	[ "$(jq -c '[.regions[].counts[].status]' "$work/regions")" = '["counted","counted"]' ] ||
		{ echo "the regions were not counted: $(jq -c .findings "$work/regions")" >&2 && exit 1; }
}

echo "Software events (goals: hwt_read 1.03, hwt_pair 2.2)"
read-cost time software read >/dev/null
all_ways software read page-faults:u,minor-faults:u

echo "Hardware events (goal: hwt_read 1.2)"
if read-cost time hardware rdpmc >/dev/null; then
	all_ways hardware rdpmc instructions:u,cycles:u
else
	[ $? = 77 ]
fi
