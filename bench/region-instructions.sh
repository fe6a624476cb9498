#!/bin/sh
# Instructions for a read and for a region with two events, beside PAPI and the floor, in the arm64
# guest. They are exact there, and include the kernel's.
set -eu

# shellcheck disable=SC2016 # The guest expands it.
./dev guest arm64 -c '
	echo 1 >/proc/sys/kernel/perf_user_access
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	cd /tmp
	for way in rdpmc read hwt_read papi_read papi_pair; do
		region-cost instructions hardware $way | grep . || echo "$way cannot count here"
	done
	HWTALLY_OUTPUT=/dev/null HWTALLY_EVENTS=instructions:u,cycles:u \
		region-cost instructions hardware hwt_pair
	region-cost instructions hardware hwt_pair | sed "s/ /_off /"
'
echo "goals: hwt_pair at most 300, hwt_pair_off at most 10"
