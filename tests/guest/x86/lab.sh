#!/bin/sh
# The guest has what the other tests rely on.
# also: x86-lockdown x86-4cpu x86-6.12 arm64 arm64-nopmu
. "$TESTS/lib.sh"

test_case "the user has no privilege until a file gives it"
run as_user cat /proc/self/status
expect_match "$out" '^Uid:.1000'
expect_match "$out" '^CapEff:.0{16}$'
cp /bin/jq .
setcap cap_sys_rawio=ep jq
run as_user "$tmp/jq" -Rr . /proc/self/status
expect_match "$out" '^CapEff:.0{11}20000$'

test_case "cgroups can be made"
expect mkdir /sys/fs/cgroup/lab
rmdir /sys/fs/cgroup/lab

test_case "the machine is what its profile says"
case $PROFILE in
arm64) expect_match "$(ls /sys/bus/event_source/devices)" ^armv8 ;;
arm64-nopmu) expect_no_match "$(ls /sys/bus/event_source/devices)" ^armv8 ;;
x86-lockdown) expect_match "$(cat /sys/kernel/security/lockdown)" '\[integrity]' ;;
x86-4cpu) expect_eq "$(cat /sys/devices/system/cpu/cpu3/topology/package_cpus_list)" 2-3 ;;
x86-6.12) expect_match "$(uname -r)" '^6\.12\.' ;;
*) expect test -c /dev/cpu/1/msr ;;
esac
