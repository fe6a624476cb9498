#!/bin/sh
# The direct backends beside Linux's own driver, on two CPUs; the module on Skylake only.
# also: intel-sandybridge intel-icelake intel-tigerlake
# needs: msr-tools module:kmod
# seconds: 30
. "$TESTS/lib.sh"
. "$TESTS/helpers/direct.sh"
. "$TESTS/helpers/bochs.sh"

fixed=0 global=0 backends=msr
test_case "the watchdog runs on Skylake alone"
[ "$PROFILE" != intel-skylake ] || fixed=0xb0 global=0x200000000 backends='msr kmod'
expect_eq "$(peek 0x38d)" "$(printf '%x %x' $fixed $fixed)"

set_register 0x38f $global
remember

for backend in $backends; do
	[ "$backend" = msr ] || { modprobe hwtally && defer rmmod hwtally; }

	test_case "$backend: events land on their counters on each CPU, and add up"
	hold run -e llc-misses@pmc2,instructions:u
	expect_eq "$(peek 0x188)" "43412e 43412e"
	expect_eq "$(peek 0x38d)" "$(printf '%x %x' $((fixed | 2)) $((fixed | 2)))"
	expect_eq "$(peek 0x38f)" "$(printf '%x %x' $((global | 0x100000004)) $((global | 0x100000004)))"
	add 0 0xc3 1000
	add 1 0xc3 234
	add 1 0x309 5000000000
	release run
	expect_status 0
	expect_counts 1234 5000000000
	expect_restored

	test_case "$backend: SIGTERM restores"
	hold run -e llc-misses@pmc2,instructions:u
	release run TERM
	expect_status 143
	expect_restored

	test_case "$backend: so does SIGKILL, with restore where there is no module"
	hold run -e llc-misses@pmc2,instructions:u
	release run KILL
	if [ "$backend" = msr ]; then
		expect_eq "$(peek 0x188)" "43412e 43412e"
		run hwtally restore
		expect_status 0
	fi
	expect_restored
done
