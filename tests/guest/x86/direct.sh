#!/bin/sh
# Each refusal of the direct backends by a real kernel, whose PMU takes writes and reads zero.
# needs: own-boot
. "$TESTS/lib.sh"
. "$TESTS/helpers/direct.sh"

# refused CAUSE [as_user]: stat and program both name that cause, and run nothing.
refused() {
	run ${2:-} hwtally stat --backend "${backend:-msr}" --format json -e llc-misses -- touch ran
	expect_refusal "$1"
	run ${2:-} hwtally program --backend "${backend:-msr}" -e r412e -- touch ran
	expect_status 1
	expect_match "$err" "^hwtally: $1: "
	expect_not test -e ran
	expect_eq "$(journals)" 0
}

test_case "no event is counted as zero"
refused emulated-cpu
count --allow-missing -e llc-misses@pmc0,instructions,0x43412e -- true
expect_json "$err" '(.counts | length) == 3 and all(.counts[]; .status == "missing" and .value == null)'
run hwtally program --show
expect_status 1
expect_match "$err" emulated-cpu

test_case "an offline CPU"
echo 0 >/sys/devices/system/cpu/cpu1/online
count -C 1 -e instructions -- true
expect_refusal bad-cpu
expect_match "$err" "CPU 1 is offline"
echo 1 >/sys/devices/system/cpu/cpu1/online

test_case "the device's permissions, then the capability; the missing PMU is named too"
refused msr-permission as_user
expect_match "$err" emulated-cpu
chmod 666 /dev/cpu/*/msr
refused msr-capability as_user

test_case "no driver, and one that refuses writes"
rmmod msr
refused msr-driver-missing
backend=kmod
refused module-missing
backend=msr
modprobe msr allow_writes=off
refused msr-writes-off
echo on >/sys/module/msr/parameters/allow_writes

test_case "lockdown"
echo integrity >/sys/kernel/security/lockdown
refused lockdown
