#!/bin/sh
# The time of a read and of a region with two events, beside PAPI and the floor.
set -eu

PAPI_OUTPUT_DIRECTORY=$(mktemp -d)
export PAPI_OUTPUT_DIRECTORY
trap 'rm -r "$PAPI_OUTPUT_DIRECTORY"' EXIT

# measure KIND EVENTS WAY...: the first way is the floor.
measure() {
	HWTALLY_OUTPUT=/dev/null HWTALLY_EVENTS=$2 region-cost time "$1" "$3" "$4" "$5" | awk -v base="$3" '
		$1 == base { floor = $2 }
		floor { printf "%-10s %8.1f ns  %5.2f times the bare %s\n", $1, $2, $2 / floor, base }
		$1 ~ /^papi/ { peer = 1 }
		END { if (!floor) print "no bare " base " here"; else if (papi && !peer) print "PAPI cannot count here" }
	' papi="$(echo "$4" | grep -c papi)"
}

software=page-faults:u,minor-faults:u
echo "Software events (goals: hwt_read 1.03, hwt_pair 2.2)"
measure software $software read hwt_read hwt_pair
measure software $software read papi_read -
measure software $software read papi_pair -

# One way at a time beside the floor, so that four counters are enough.
echo "Hardware events (goal: hwt_read 1.2)"
if [ "$(region-cost time hardware rdpmc)" ]; then
	for way in hwt_read hwt_pair papi_read papi_pair; do
		measure hardware instructions:u,cycles:u rdpmc $way -
	done
else
	echo "skipped: this machine has no counters that user space can read"
fi
