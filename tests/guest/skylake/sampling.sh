#!/bin/sh
# Profiles from the overflow interrupts of Linux's own drivers.
# also: zen2
# needs: source:tests/programs/profile-work.c
# seconds: 30
# shellcheck disable=SC2016 # The dollars in quotes are awk's.
. "$TESTS/lib.sh"
. "$TESTS/helpers/sampling.sh"

never_throttle

# jq is slow here, so this reads the CSV, whose columns it finds by their names.
profile() {
	# shellcheck disable=SC2086 # a command with its arguments
	run ${through:-} hwtally profile --format csv --no-source "$@"
}

# field COLUMN AWK-CONDITION: of the first line that fits; v("NAME") is a column's value.
field() {
	awk -F , 'function v(name) { return $column[name] }
		NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
		'"$2"' { print v("'"$1"'"); exit }' "$err_file"
}

# expect_part EVENT FUNCTION PERCENT
expect_part() {
	_row="v(\"event\") == \"$1\" && v(\"function\") == \"$2\""
	_share=$(field share "$_row" | awk '{ printf "%.2f", 100 * $1 }')
	echo "$1 in $2: $_share%"
	expect_between "$_share" $(($3 - 3)) $(($3 + 3)) "the share of $2"
	expect_eq "$(field line "$_row")" "$(line_of "$2")" "the line of $2"
}

expect_parts() {
	expect_status 0
	expect_part "$1" sixty 60
	expect_part "$1" thirty 30
	expect_part "$1" ten 10
	expect_eq "$(field status "v(\"event\") == \"$1\"")" counted
}

test_case "the default is cycles, with a note on skid and the kernel's names"
profile -- profile-work faults 300
expect_match "$err" '^row,cycles,.*,clear_page[a-z_]*,.*\[kernel\]'
expect_match "$err" ',skid,'

# AMD's cores have no event for the last level of cache.
misses=llc-misses:u
[ "$PROFILE" = skylake ] || misses=L1-dcache-load-misses:u

test_case "a user without privilege finds the misses of three functions, on their lines"
set_kernel /proc/sys/kernel/perf_event_paranoid 2
through=as_user
profile -e $misses -c 997 --by line -- profile-work misses 78000
expect_parts $misses

test_case "the kernel's share of a clock is a remainder, if it may not be sampled"
profile -e cpu-clock -F 500 -- profile-work faults 500
expect_match "$err" '^remainder,cpu-clock,.*kernel-hidden'
expect_no_match "$err" '\[kernel\]'
through=

if [ "$PROFILE" = skylake ]; then
	test_case "-M llc gives each function a miss ratio, at the default frequency"
	through=as_user
	profile -M llc --by line -- profile-work misses 390000
	through=
	expect_parts llc-misses
	expect_between "$(field value 'v("name") == "llc-miss-ratio" && v("function") == "sixty"')" 0.9 1.1

	test_case "events that take turns on the counters have rows that are scaled as their totals are"
	profile -e "$(seq 6 | sed 's/.*/branches:u/' | paste -s -d ,)" -c 100003 -- profile-work time 5000000
	expect_match "$err" '^count,branches:u,.*,scaled,'
	expect_between "$(field share 'v("kind") == "row"')" 0.4 0.8 "the largest share"
	expect_no_match "$err" '^remainder,([^,]*,){6}0\.[1-9]'
fi

test_case "throttling is reported, and puts the total in doubt"
set_kernel /proc/sys/kernel/perf_cpu_time_max_percent 25
set_kernel /proc/sys/kernel/perf_event_max_sample_rate 500
profile -e instructions:u -c 10000 -- profile-work time 1000000
expect_match "$err" '^count,instructions:u,.*,suspect,throttled'

test_case "a frequency above the kernel's limit, which may fall at any time, is lowered with a note"
profile -e instructions:u -F 4000 -- profile-work time 1000000
expect_match "$err" '^row,instructions:u,'
expect_match "$err" 'the kernel allows only [0-9]+ samples'
expect_no_match "$err" cannot-sample
