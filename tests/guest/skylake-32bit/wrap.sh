#!/bin/sh
# Counters of 32 bits wrap during a run of stat. The guest's clock jumps over a sleep.
# needs: msr-tools
# seconds: 20
. "$TESTS/lib.sh"
. "$TESTS/helpers/csv.sh"
. "$TESTS/helpers/lab-pmu.sh"

# The program's start, and with the msr backend stat's own reads, come on top of the loop's cycles.
for backend in perf msr; do
	test_case "$backend: a fixed and a general counter count beyond 2^32"
	stat_csv --backend $backend -e cycles:u,r3c:u -- count-work spin 750000000
	expect_status 0
	expect_between "$(values_of cycles:u)" 4500000000 4510000000
	expect_between "$(values_of r3c:u)" 4500000000 4510000000
done

test_case "a counter that went unread for long enough to wrap is suspect"
# shellcheck disable=SC2016 # The command's shell expands it.
stat_csv --backend msr -e cycles:u -- sh -c 'kill -STOP $PPID; sleep 1; kill -CONT $PPID'
expect_status 125
expect_eq "$(values_of cycles:u)" suspect:may-have-wrapped

modprobe rapl
defer rmmod rapl

test_case "energy is right across the wrap of its counter"
set_pmu watts=100 energy=ffe00000
stat_csv -a -M energy -- sleep 10
expect_status 0
expect_near "$(values_of package-energy)" 1000 5
expect_between "$(values_of package-power)" 99.9 100.1
expect_between "$(values_of dram-power)" 24.9 25.1
expect_between "$("$DEBIAN/rdmsr" -u 0x611)" 0 $((0x2000000)) "the counter"

test_case "and in each interval of a series"
set_pmu energy=ffe00000
stat_csv -a -M energy -I 1000 -- sleep 4.5
expect_eq "$(values_of package-power | awk '{ print ($1 > 99 && $1 < 101 ? "right" : $1) }' | sort -u)" right
expect_between "$(values_of package-power | wc -l)" 5 6 "the number of values"

test_case "and over twice the 262,144 J that it holds, at more power than Linux allows for"
set_pmu watts=300
stat_csv -a -M energy -- sleep 2000
expect_near "$(values_of package-energy)" 600000 100
expect_between "$(values_of package-power)" 299.9 300.1

test_case "a total that Linux spoilt while nobody read it is suspect"
# shellcheck disable=SC2016 # The command's shell expands it.
stat_csv -a -M energy -- sh -c 'kill -STOP $PPID; sleep 700; kill -CONT $PPID'
expect_status 125
expect_eq "$(values_of power/energy-pkg/)" suspect:may-have-wrapped
