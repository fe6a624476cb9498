#!/bin/sh
# A thread that moves between the core types. For each turn, it runs two instructions on the
# performance core and four on the efficient one. A few hundred more make the moves.
# seconds: 8
. "$TESTS/lib.sh"
. "$TESTS/helpers/csv.sh"

each_type=cpu_core/instructions/u,cpu_atom/instructions/u

test_case "stat sums the core types exactly, and scales nothing"
stat_csv -e instructions:u,branches:u -- migrate 1000000
instructions=$(values_of instructions:u) branches=$(values_of branches:u)
stat_csv -e instructions:u,branches:u -- migrate 2000000
expect_status 0
expect_eq "$(values_of instructions:u)" $((instructions + 6000000))
expect_eq "$(values_of branches:u)" $((branches + 3000000))

test_case "an event that names its PMU has that core type's part, and the parts make the whole"
through='taskset -c 0' stat_csv -e instructions:u,$each_type -- migrate 1000000
expect_status 0
performance=$(values_of cpu_core/instructions/u) efficient=$(values_of cpu_atom/instructions/u)
expect_between "$performance" 2000000 2500000
expect_between "$efficient" 4000000 4050000
expect_eq "$(values_of instructions:u)" $((performance + efficient))

test_case "an event that only one type has is not taken for the whole"
stat_csv -e slots:u -- migrate 1000000
expect_status 125
expect_eq "$(values_of slots:u)" suspect:wrong-core-type

test_case "hwt_read follows the thread, with no system call"
run count-self instructions:u,branches:u 1000000 migrate no-read
expect_match "$out" '"doubt": 0'
expect_eq "$(self_counts read) $(self_counts delta)" "6000000 3000000 6000000 3000000"
expect_eq "$(self_counts status)" "counted counted"

test_case "and gives each type's part"
run count-self $each_type 1000000 migrate
# These reads compare the core types' times, so their own length varies by a few instructions.
for way in read delta; do
	expect_near "$(self_counts $way | cut -d ' ' -f 1)" 2000000 50 "$way"
	expect_near "$(self_counts $way | cut -d ' ' -f 2)" 4000000 50 "$way"
done
expect_eq "$(self_counts status)" "counted counted"

test_case "a region that begins on one type and ends on the other has both parts"
through='taskset -c 0' stat_csv --regions -e instructions:u,branches:u -- migrate 1000000
expect_status 0
expect_between "$(values_of instructions:u both)" 6000000 6005000
expect_between "$(values_of branches:u both)" 3000000 3001000

test_case "each type's part of a region is right to within the marks' cost, and a note says so"
through='taskset -c 0' stat_csv --regions -e $each_type -- migrate 1000000
# An emulated interrupt between the reads of two core types is so long that it may pass for lost time.
status_and_cause='(counted,|suspect,not-scheduled)'
expect_match "$err" "^count,cpu_core/instructions/u,,(1999|2000)[0-9]{3},,$status_and_cause,.*,both,"
expect_match "$err" "^count,cpu_atom/instructions/u,,(3999|4000)[0-9]{3},,$status_and_cause,.*,both,"
expect_match "$err" ',region-cost,.*one type of core'
expect_no_match "$err" 'never got a counter'

test_case "each type has its own top-down shares, and one note says where events counted"
set_kernel /proc/sys/kernel/perf_event_paranoid 2
through=as_user stat_csv -M topdown-l1 -- migrate 1000000
expect_status 0
expect_between "$(values_of retiring@performance)" 0.051 0.060
expect_between "$(values_of retiring@efficient)" 0.062 0.071
expect_between "$(echo "$err" | grep -c '^finding,.*wrong-core-type')" 0 2 "the number of notes"
