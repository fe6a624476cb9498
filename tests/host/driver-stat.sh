#!/bin/sh
# hwtally.exe counts through hwtally.sys, and leaves the controls as they were however it ends.
# packages: @wine
# seconds: 15
. "$TESTS/lib.sh"
. "$TESTS/helpers/driver.sh"

cp "$programs/host-do.exe" .

# count WORK [OPTION...]: the command plants the work.
count() {
	work=$1
	shift
	run wine_hwtally stat -a -M llc,llc-uncore --format json "$@" -- host-do.exe "model $work"
}

# expect_values TEXT VALUES: the instructions, then the misses and requests of the cores and boxes.
expect_values() {
	expect_json "$1" "([.counts[].value] | sort) == ($2 | sort) and all(.counts[]; .status == \"counted\")"
	expect_json "$1" '[.metrics[] | select(.name | endswith("ratio")) | .value] == [0.25, 0.5]'
}

# try MACHINE CPUS BOXES UNCORE-WORK
try() {
	planted="work instructions 5000000000; work llc-references 1000; work llc-misses 250; $4"
	values="[5000000000 * $2, 250 * $2, 1000 * $2, 400 * $3, 800 * $3]"

	test_case "$1: the counts are the planted ones, and an exit restores the controls"
	start_machine "$1" -c 'set 0x186 0x3c; set 0x187 0x1300c0'
	load_driver
	before=$(controls)
	count "$planted"
	expect_status 0
	expect_values "$err" "$values"
	expect_restored "$before"

	test_case "$1: Ctrl-C gives the counts so far, and restores"
	rm -f result.json
	run host_do "console Z:$WINDOWS_BUILD/hwtally.exe stat -a -M llc,llc-uncore --format json \
		-o result.json -- host-do.exe \"model $planted\" interrupt"
	expect_status 130
	expect_values "$(cat result.json)" "$values"
	expect_restored "$before"

	test_case "$1: after TerminateProcess the driver restores by itself"
	run wine_hwtally stat -a -M llc,llc-uncore -- host-do.exe controls terminate-parent
	expect_status 9
	expect_match "$out" '^cpu3 0x18. 0x43412e$'
	expect_match "$out" '^uncore0 .* 0x40....$'
	expect_restored "$before"
}

try skylake 4 2 'uncore 0x8834 400; uncore 0x8f34 800'

demand_reads=filter0=0xc1000000
try sandybridge-ep 8 4 "uncore 0x0135 800 $demand_reads; uncore 0x0335 200 socket=0 $demand_reads; \
uncore 0x0335 600 socket=1 $demand_reads"

test_case "each socket has its own ratio"
count "$planted" --per socket
expect_json "$err" '[.metrics[] | select(.name | test("uncore.*ratio")) | [.socket, .value]] ==
	[[0, 0.25], [1, 0.75]]'

test_case "counts that a sleep has cut short are not given as counted"
run wine_hwtally stat -a -M llc,llc-uncore --format json -- host-do.exe "model $planted" sleep wake
expect_status 125
expect_json "$err" 'all(.counts[]; .status != "counted")'
expect_restored "$before"

test_case "while another driver has the HAL's grant, stat says that the counters are busy"
host_do 'taken 1'
count "$planted"
expect_status 125
expect_json "$err" 'any(.findings[]; .cause == "counter-busy")'
expect_restored "$before"
unload_driver
