#!/bin/sh
# What an open file of the module may take, and what closing it puts back. The watchdog is on.
# needs: module:kmod msr-tools module:examples/kmod
# seconds: 10
. "$TESTS/lib.sh"
. "$TESTS/helpers/kmod.sh"

switch=/sys/devices/system/cpu/cpu1/online
global=$(rdmsr -c -p 1 0x38f)
# perf leaves its event codes in stopped counters, on whichever CPU an earlier script ran.
wrmsr -a 0x188 0
before=$(controls)

test_case "each operation runs on its own CPU, and closing restores"
steps "ok ok ok 0x43412e 0x434f2e b3" 'write 0 0x188 0x43412e; write 1 0x188 0x434f2e; update 1 0x38d 3 0xf' \
	'read 0 0x188; read 1 0x188' '! rdmsr -p 1 0x38d'
expect_eq "$(controls)" "$before"

test_case "after SIGKILL the registers come back by themselves"
# shellcheck disable=SC2016 # The step's shell expands it.
run kmod-do 'write 0 0x188 0x43412e; write 1 0x1a6 0x10001; update 1 0x38f 0 4' \
	'! rdmsr -p 0 0x188; kill -KILL $PPID'
expect_status 137
expect_match "$out" '^43412e$'
expect_eq "$(controls)" "$before"

test_case "bad input gives an errno and changes nothing"
steps "ECANCELED EACCES ECANCELED EACCES ECANCELED ENXIO ECANCELED EINVAL 0" \
	'write 0 0x188 0x43412e; write 0 0x1d9 0' 'write 0 0x188 0x43412e; write 1 0x188 0x53412e' \
	'write 0 0x188 0x43412e; read 2 0x188' 'write 0 0x188 0x43412e; nonsense 0 0x188' 'read 0 0x188'
steps "command=ENOTTY version=EPROTONOSUPPORT reserved=EINVAL long=E2BIG no-batch=EFAULT \
no-ops=EFAULT cut-short=EFAULT read-only=EFAULT $(rdmsr 0x186)" malformed '! rdmsr 0x186'

test_case "the watchdog's counter cannot be taken, stopped or set"
steps "EBUSY EBUSY EBUSY EBUSY ECANCELED 0xb0" 'write 0 0x38d 0x333' 'check 0 0x38d 0 0xf0' \
	'update 0 0x38f 0 0x200000000' 'write 0 0x30a 0; write 0 0x188 0x43412e; read 0 0x38d'

test_case "a counter belongs to the first file, even before it is enabled"
steps "ok EBUSY EBUSY 0xffffffffffffffff 0x4 ok ok" 'write 0 0xc3 1' 'file 1' 'write 0 0x188 0x43412e' \
	'write 0 0xc3 0' 'held 0 0x188; held 0 0x38f' 'write 1 0x188 0x43412e' 'file 0' close \
	'file 1' 'write 0 0x188 0x43412e'

test_case "a leftover INT bit is cleared while the counter is ours, and comes back"
left=$(rdmsr -c -p 0 0x188)
wrmsr -p 0 0x188 0x13003c
steps "ok 0x43003c" 'update 0 0x188 0x400000 0x400000' 'read 0 0x188'
expect_eq "$(rdmsr -p 0 0x188)" 13003c
wrmsr -p 0 0x188 "$left"

test_case "a stolen counter is left to the thief, with its global enable"
left=$(rdmsr -c -p 1 0x188)
wrmsr -p 1 0x38f $((global & ~4))
steps "ok ok EBUSY" 'write 1 0x188 0x43412e; update 1 0x38f 4 4' '! wrmsr -p 1 0x188 0x53003c' \
	'write 1 0x188 0'
expect_eq "$(rdmsr -p 1 0x188) $(rdmsr -p 1 -f 2:2 0x38f)" "53003c 1"
wrmsr -p 1 0x188 "$left"
wrmsr -p 1 0x38f "$global"

test_case "an off-core mask that someone counts with cannot be changed"
left=$(rdmsr -c -p 0 0x189)
wrmsr -p 0 0x189 0x4301b7
steps "EBUSY ok" 'write 0 0x1a6 0x10001' 'write 0 0x1a7 0x10001'
wrmsr -p 0 0x189 "$left"

test_case "an off-core mask that two files use goes back when the last one closes"
steps "ok ok ok ok EBUSY 10001 0" 'write 0 0x1a6 0x10001; write 0 0x188 0x4301b7' 'file 1' \
	'write 0 0x1a6 0x10001; write 0 0x189 0x4301b7' 'write 0 0x1a6 0x10002' 'file 0' close \
	'! rdmsr 0x1a6' 'file 1' close '! rdmsr 0x1a6'
expect_eq "$(controls)" "$before"

test_case "so does the uncore's global enable"
steps "ok ok ok ok EBUSY 20000000 0" 'write 0 0xe01 0x20000000; write 0 0x700 0x408f34' 'file 1' \
	'write 0 0xe01 0x20000000; write 0 0x701 0x408834' 'write 0 0xe01 0' 'file 0' close \
	'! rdmsr 0xe01' 'file 1' close '! rdmsr 0xe01'
expect_eq "$(controls)" "$before"

test_case "the example prints the misses of both CPUs, across wrap-around"
wrmsr -p 1 0xc4 0xffffff00
modprobe llc_misses
expect_eq "$(rdmsr -a 0x189 | xargs) $(rdmsr -a -f 3:3 0x38f | xargs)" "43412e 43412e 1 1"
taskset -c 0 known-walk
taskset -c 1 known-walk
rmmod llc_misses
last=$(rdmsr -u -p 1 0xc4)
expect_between "$last" 19744 200000 "the counter that wrapped"
expect_match "$(dmesg)" "llc_misses: CPU 1: $((last + 256))\$"
first=$(dmesg | sed -n 's/.*llc_misses: CPU 0: //p')
expect_between "$first" 20000 200000 "the misses of a walk and of the kernel"
expect_match "$(dmesg)" "llc_misses: $((first + last + 256)) LLC misses\$"
expect_eq "$(controls)" "$before"

test_case "a CPU that goes offline is restored first, and its owner is told"
steps "ok ENXIO ESTALE 0 0" 'write 1 0x188 0x43412e' "! echo 0 >$switch" 'read 1 0xc3' \
	"! echo 1 >$switch" 'read 1 0xc3' 'read 0 0x188' 'file 1' 'read 1 0x188'

test_case "random calls, with hotplug and reloads, leave the controls as before"
before=$(controls)
random_rounds 1 1000
expect_match "$out" '^ok '
expect_match "$out" '^EBUSY '
expect_eq "$(controls)" "$before"
expect_clean_log
