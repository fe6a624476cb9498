#!/bin/sh
# Instructions for a read and for a region with two events, beside PAPI and the floor, in the guests
# that count. They are exact there, and include the kernel's.
set -eu

# PAPI gives up at Debian's paranoid level, even for root. Only arm64 has a switch for user access.
measure() {
	tests/lab/guest "$1" -c '
		set -e
		cd /proc/sys/kernel
		[ ! -e perf_user_access ] || echo 1 >perf_user_access
		echo 2 >perf_event_paranoid
		cd /tmp
		for way in rdpmc read hwt_read papi_read papi_pair; do
			read-cost instructions hardware $way
		done
		HWTALLY_OUTPUT=regions HWTALLY_EVENTS=instructions:u,cycles:u read-cost instructions hardware hwt_pair
		jq -c "[.regions[].counts[].status]" regions | grep -qxF "[\"counted\",\"counted\"]"
		off=$(read-cost instructions hardware hwt_pair)
		echo "hwt_pair_off ${off#* }"
	'
}

echo "x86-64 (goals: hwt_read at most 60, hwt_pair at most 220, hwt_pair_off at most 10)"
measure skylake
echo
echo "arm64, where PAPI makes a system call (goals: 80, 278 and 10)"
measure arm64
