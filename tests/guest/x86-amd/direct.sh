#!/bin/sh
# Each refusal of the msr backend by a real kernel, on a PMU that takes writes and reads zero.
# needs: own-boot
. "$TESTS/lib.sh"
. "$TESTS/helpers/direct.sh"

# refused CAUSE COMMAND...: that hwtally refuses to count, and leaves nothing behind.
refused() {
	cause=$1
	shift
	run "$@" -- touch ran
	expect_refusal "$cause"
	expect_not test -e ran
	expect_eq "$(journals)" 0
}

stat='stat --backend msr --format json'
chmod 777 .

# shellcheck disable=SC2086
{
	test_case "a PMU that reads zero gives no count"
	for event in instructions cycles:u branch-misses@pmc3; do
		refused emulated-cpu hwtally $stat -e $event
	done
	run hwtally $stat --allow-missing -e instructions -- true
	expect_json "$err" '[.counts[]? | select(.status == "counted")] == []'
	run hwtally program -e instructions
	expect_status 1
	expect_eq "$(journals)" 0

	test_case "a counter that does not exist, and an offline CPU"
	run hwtally $stat -e instructions@pmc9 -- true
	expect_status 125
	expect_match "$err" pmc9
	echo 0 >/sys/devices/system/cpu/cpu1/online
	refused cpu-offline hwtally $stat -C 1 -e instructions
	echo 1 >/sys/devices/system/cpu/cpu1/online

	test_case "the device's permissions, then the capability"
	refused msr-permission as_user hwtally $stat -e instructions
	chmod 666 /dev/cpu/*/msr
	refused msr-capability as_user hwtally $stat -e instructions

	test_case "no driver, and one that refuses writes"
	rmmod msr
	refused msr-driver-missing hwtally $stat -e instructions
	refused module-missing hwtally stat --backend kmod --format json -e instructions
	modprobe msr allow_writes=off
	refused msr-writes-off hwtally $stat -e instructions
	echo on >/sys/module/msr/parameters/allow_writes

	test_case "lockdown"
	echo integrity >/sys/kernel/security/lockdown
	refused lockdown hwtally $stat -e instructions
	run hwtally program --show
	expect_status 0
}
