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

# calls FILE CPU: the cross-calls that the CPU had got when the file was saved.
calls() {
	awk -v cpu="$2" '$1 == "CAL:" { print $(cpu + 2) }' "$1"
}

# This machine's boxes read as zero, whatever was written.
test_case "a long batch runs to its end, with interrupts on after each 64 operations"
reads=$(for _ in $(seq 1000); do printf 'read 3 0xe01;'; done)
run taskset 1 kmod-do '! cat /proc/interrupts >before' "${reads}write 3 0xe01 0x400035;read 3 0xe01" \
	'! cat /proc/interrupts >after'
expect_eq "$(echo "$out" | uniq -c | xargs)" '1000 0 1 ok 1 0'
expect_between $(($(calls after 3) - $(calls before 3))) 16 100 "the cross-calls"
run kmod-do 'write 3 0xe01 0x400035' 'file 1' "write 3 0xe01 0x400036;${reads}write 3 0xe02 0x400035"
expect_eq "$(echo "$out" | uniq | xargs)" 'ok EBUSY 0 ECANCELED'

test_case "closing interrupts only the CPUs that were changed"
set --
for _ in $(seq 100); do set -- "$@" 'file 0' 'write 1 0xe01 0x400035' close; done
run taskset 1 kmod-do '! cat /proc/interrupts >before' "$@" '! cat /proc/interrupts >after'
expect_between $(($(calls after 1) - $(calls before 1))) 200 300 "the cross-calls of CPU 1"
expect_between $(($(calls after 3) - $(calls before 3))) 0 50 "the cross-calls of CPU 3"

# Opening this device announces a hibernation to the drivers, and needs nothing to wake us.
test_case "sleep is reported to those who own counters"
steps "ok ESTALE 0" 'write 0 0xe01 0x400035' '! true </dev/snapshot' 'read 0 0xe08' \
	'file 1' 'read 0 0xe08'
expect_clean_log
