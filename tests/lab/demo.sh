#!/bin/sh
# Counts one walk's LLC misses in every way that hwtally has. ./dev demo x86 runs it in the skylake guest.
# needs: perf module:kmod
set -eu

known=20000 wrong=0
cbo=uncore_cbox/event=0x34,umask=0x88/

modprobe hwtally
modprobe intel-uncore
trap 'rmmod hwtally intel_uncore' EXIT

# row TITLE ALLOWED-EXCESS COUNT
row() {
	if [ "$3" = $known ]; then
		verdict=exact
	elif [ "$3" -gt $known ] && [ "$3" -le $((known + $2)) ]; then
		verdict="$(($3 - known)) more"
	else
		verdict=WRONG wrong=1
	fi
	printf '  %-46s %8s  %s\n' "$1" "$3" "$verdict"
}

# by_stat REGION ARGUMENT...: the count of that region, or with '' of the whole run, if it is counted.
by_stat() {
	region=$1
	shift
	hwtally stat --format csv -e llc-misses:u "$@" 2>&1 |
		awk -F , -v region="$region" '$1 == "count" && $6 == "counted" && $19 == region { print $4 }'
}

cat <<END
This is an emulated Skylake, not hardware. Linux's own drivers run on a PMU and on caches that
are simulated. A program flushes $known lines from the caches and then reads them five times, so
it misses the last-level cache (LLC) $known times.

The program's own misses, through perf_event:
END
row "Debian's perf stat" 0 "$(perf stat -x , -e cache-misses:u known-walk 2>&1 | cut -d , -f 1)"
row 'hwtally stat' 0 "$(by_stat '' -- known-walk)"
row 'hwt_read() around the walk, by RDPMC' 0 "$(walk-self perf llc-misses:u)"
row 'A region around the walk' 0 "$(by_stat walk --regions -- walk-self)"

printf "\nThe whole CPU's misses in user mode, on a counter that hwtally programs itself:\n"
row 'hwt_read() around the walk, by the MSR device' 0 "$(walk-self msr llc-misses:u 0)"
row 'hwt_read() around the walk, by the module' 0 "$(walk-self kmod llc-misses:u 0)"
row 'hwtally stat --backend msr' 1000 "$(by_stat '' --backend msr -- known-walk)"
row 'hwtally stat --backend kmod' 1000 "$(by_stat '' --backend kmod -- known-walk)"

printf "\nThe misses that the cache's own boxes (CBo) see, summed, around the walk:\n"
row 'Through perf_event' 200 "$(walk-self perf $cbo 0)"
row 'By the MSR device' 200 "$(walk-self msr $cbo 0)"
row 'By the module' 200 "$(walk-self kmod $cbo 0)"

cat <<END

Two kinds of row may be higher. With a direct backend, stat also counts hwtally's own work of
starting the program; 5% is allowed for that. The boxes cannot leave out the kernel, which takes
interrupts and reads the counters; 1% is allowed for that.
END
exit $wrong
