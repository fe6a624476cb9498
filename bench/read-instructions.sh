#!/bin/sh
# Instructions for a read and for a region with two events, beside PAPI and the floor, in the arm64
# guest. They are exact there, and include the kernel's.
set -eu

# PAPI gives up at Debian's paranoid level, even for root.
tests/lab/guest arm64 -c '
	set -e
	echo 1 >/proc/sys/kernel/perf_user_access
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	for way in rdpmc read hwt_read papi_read papi_pair; do
		read-cost instructions hardware $way
	done
	HWTALLY_OUTPUT=regions HWTALLY_EVENTS=instructions:u,cycles:u read-cost instructions hardware hwt_pair
	jq -c "[.regions[].counts[].status]" regions | grep -qxF "[\"counted\",\"counted\"]"
	off=$(read-cost instructions hardware hwt_pair)
	echo "hwt_pair_off ${off#* }"
'
echo "goals: hwt_read at most 90, hwt_pair at most 300, hwt_pair_off at most 10"
