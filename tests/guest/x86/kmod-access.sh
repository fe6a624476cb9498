#!/bin/sh
# Who may open /dev/hwtally. Lockdown cannot be lifted again.
# also: x86-6.12
# needs: module:kmod own-boot
. "$TESTS/lib.sh"
. "$TESTS/helpers/kmod.sh"

test_case "the device is there for all, and refuses a user without the capability or the group"
expect_eq "$(stat -c %a /dev/hwtally)" 666
run as_user kmod-do 'read 0 0xe01'
expect_status 1
expect_match "$err" 'Permission denied'
run as_user msr-do module 'read 0 0xe01'
expect_match "$out" '^module-permission: .*CAP_PERFMON'

test_case "CAP_PERFMON opens it; CAP_SYS_RAWIO does not"
cp "$(command -v kmod-do)" /bin/capable
setcap cap_perfmon=ep /bin/capable
run as_user capable 'write 0 0xe01 0x400035'
expect_eq "$out" ok
setcap cap_sys_rawio=ep /bin/capable
run as_user capable 'read 0 0xe01'
expect_status 1

test_case "the group in the gid parameter opens it, and no other"
rmmod hwtally
run msr-do module 'read 0 0xe01'
expect_match "$out" '^module-missing: .*modprobe hwtally'
modprobe hwtally gid=1000
run as_user kmod-do 'write 0 0xe01 0x400035'
expect_eq "$out" ok
echo 1001 >/sys/module/hwtally/parameters/gid
run as_user kmod-do 'read 0 0xe01'
expect_status 1

test_case "under integrity lockdown it writes, where the MSR device does not"
echo integrity >/sys/kernel/security/lockdown
steps ok 'write 0 0xe01 0x400035'
run msr-do device 'write 0 0xe01 0x400035'
expect_match "$out" '^lockdown: '

test_case "under confidentiality lockdown it refuses, also a file that is open already"
steps "0 EPERM" 'read 0 0xe01' '! echo confidentiality >/sys/kernel/security/lockdown' 'read 0 0xe01'
run msr-do module 'read 0 0xe01'
expect_match "$out" '^lockdown: .*confidentiality'
expect_clean_log
