#!/bin/sh
# Linux's own refusals of the MSR device, each with its cause. For lockdown, see kmod-access.sh.
. "$TESTS/lib.sh"

causes() {
	echo "$out" | cut -d : -f 1 | xargs
}

test_case "the file's mode comes before the capability, and both are foreseen"
run as_user msr-do device 'read 0 0x402'
expect_eq "$(causes)" msr-permission
run as_user msr-do gates
expect_eq "$(causes)" "msr-permission msr-capability"
chmod 666 /dev/cpu/0/msr
run as_user msr-do device 'read 0 0x402'
expect_match "$out" '^msr-capability: .*setcap'
chmod 600 /dev/cpu/0/msr

test_case "root of a user namespace is told that its capability does not count"
run unshare -r msr-do device 'read 0 0x402'
expect_match "$out" '^msr-capability: .*user namespace'

test_case "a check meets allow_writes=off, and writes nothing where writes are on"
run msr-do device 'write 1 0x402 5' 'check 1 0x402 6 0xf' 'read 1 0x402' 'write 1 0x402 0'
expect_eq "$(causes)" "ok ok 0x5 ok"
set_kernel /sys/module/msr/parameters/allow_writes off
run msr-do device 'read 1 0x402' 'check 1 0x402 6 0xf'
expect_eq "$(causes)" "0 msr-writes-off"

test_case "a driver that is loaded but hidden is told from one that is missing"
run unshare -m sh -c "mount -t tmpfs none /dev/cpu; msr-do any 'read 0 0x402'"
expect_eq "$(causes)" msr-device-hidden
rmmod msr
run msr-do any 'read 0 0x402'
modprobe msr
expect_match "$out" '^msr-driver-missing: .*modprobe msr'

test_case "a reserved bit that faults is named"
run hwtally msr write --format json 0x6e1 0x100000000
expect_status 1
expect_json "$out" '.findings[0].cause == "reserved-bits"'
