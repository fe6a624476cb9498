#!/bin/sh
# The module on two packages: shared boxes, hotplug and sleep.
# needs: module:kmod debian:strace own-boot
. "$TESTS/lib.sh"
. "$TESTS/helpers/kmod.sh"

cpu=/sys/devices/system/cpu

test_case "eight counters on each of four CPUs are read in one system call"
set --
for n in 0 1 2 3; do
	for count in 0xe08 0xe09 0xe0a 0xe0b 0xe18 0xe19 0xe1a 0xe1b; do set -- "$@" "read $n $count"; done
done
run strace -y -o trace msr-do module "$@"
expect_eq "$(echo "$out" | grep -cx 0)" 32 "values"
expect_eq "$(grep '</dev/hwtally>' trace | cut -d '(' -f 1 | xargs)" "openat ioctl close"

test_case "the CPUs of a package share its boxes, and other packages have their own"
steps "ok EBUSY ok" 'write 0 0xe01 0x400035' 'file 1' 'write 1 0xe01 0x400035' 'write 2 0xe01 0x400035'

test_case "a box outlives one of its CPUs, but not all"
steps "ok 0 ESTALE 0" 'write 2 0xe01 0x400035' \
	"! echo 0 >$cpu/cpu2/online; echo 1 >$cpu/cpu2/online" 'read 2 0xe08' \
	"! for state in 0 1; do echo \$state >$cpu/cpu2/online; echo \$state >$cpu/cpu3/online; done" \
	'read 2 0xe08' 'read 0 0xe08'

# Opening this device announces a hibernation to the drivers, and needs nothing to wake us.
test_case "sleep is reported to those who own counters"
steps "ok ESTALE 0" 'write 0 0xe01 0x400035' '! true </dev/snapshot' 'read 0 0xe08' \
	'file 1' 'read 0 0xe08'
expect_clean_log
