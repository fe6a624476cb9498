#!/bin/sh
# What hwtally.sys refuses, what a handle may take, and when the registers are put back.
# packages: @wine osslsigncode:amd64 openssl
# seconds: 15
. "$TESTS/lib.sh"
. "$TESTS/helpers/driver.sh"

test_case "the file is a kernel image that needs only the kernel and the HAL"
run x86_64-w64-mingw32-objdump -p "$driver"
expect_match "$out" '^Subsystem.*NT native'
expect_match "$out" DYNAMIC_BASE
expect_match "$out" NX_COMPAT
expect_eq "$(echo "$out" | sed -n 's/.*DLL Name: //p' | sort | xargs)" "HAL.dll ntoskrnl.exe"

test_case "the INF file has this release's version"
expect_eq "$(sed -n 's/^DriverVer = .*,//p' "$SOURCE/windows/hwtally.inf")" \
	"$(sed -n "s/^  version: '\(.*\)',/\1.0/p" "$SOURCE/meson.build")" "the version"

test_case "the README's commands sign it, and all that follows runs the signed file"
cp "$driver" hwtally.sys
# shellcheck disable=SC2016
sed -n '/^```sh$/,/^```$/ { /^```/!p }' "$SOURCE/windows/README.md" >sign
run sh -e sign
expect_status 0
run osslsigncode verify -CAfile hwtally-test.pem -in hwtally.sys
expect_match "$out" '^Signature verification: ok'
expect test ! -e hwtally-test.key
driver=$tmp/hwtally.sys

# Two sockets, with CPUs 0-1 and 4-5 in the first. The host makes three processor groups of them.
start_machine sandybridge-ep -c 'steal fixed1'
before=$(controls)

test_case "a start that runs out of memory leaves nothing behind"
for allocation in 1 4 7 14 40; do
	run host_do "fail-allocation $allocation" "load Z:$driver"
	expect_eq "$out" "not loaded: 0xc000009a" "with allocation $allocation failing, the events"
done

test_case "only the system and administrators are on the device's access list"
host_do 'cpus 7'
load_driver

test_case "a CPU that is added later is served"
steps "ENXIO 0" 'read 7 0x186' '! host_do "cpus 8"' 'read 7 0x186'

test_case "each operation runs on its own CPU, in any group, and closing restores"
steps "ok ok ok 0x43412e 0x434f2e 0x43412e 0x434f2e 0x0 0xb3" \
	'write 0 0x188 0x43412e; write 7 0x188 0x434f2e; update 4 0x38d 3 0xf' \
	'read 0 0x188; read 7 0x188' \
	'! control cpu0 0x188; control cpu7 0x188; control cpu1 0x188; control cpu4 0x38d'
expect_restored "$before"

test_case "the fixed counters' bits, above the 32 of a long, are written"
steps "ok ok 0x123456789abc 0" 'write 3 0x30b 0x123456789abc; update 3 0x38f 0 0x400000000' \
	'read 3 0x30b' '! echo $(($(control cpu3 0x38f) >> 34))'
expect_restored "$before"

test_case "the CPUs of a socket share its boxes, and the other socket has its own"
steps "ok EBUSY ok 0x400334 0x400137" 'write 0 0xd10 0x400334' 'file 1' 'write 5 0xd10 0x400137' \
	'write 2 0xd10 0x400137' '! control uncore0 0xd10; control uncore1 0xd10'
expect_restored "$before"

test_case "a register, bit, CPU or action that is not allowed stops the whole batch"
in_model pmu-do clear-log
steps "ECANCELED EACCES ECANCELED EACCES EACCES ECANCELED ENXIO ENXIO ECANCELED EINVAL" \
	'write 0 0x188 0x43412e; write 0 0x1d9 0' 'write 0 0x188 0x43412e; write 1 0x188 0x53412e' \
	'read 0 0xc0000082' 'write 0 0x188 0x43412e; read 8 0x188; read 0xffffffff 0x188' \
	'write 0 0x188 0x43412e; nonsense 0 0x188'
expect_eq "$(writes)" "" "the writes"

test_case "a short, oversized or unknown request is refused"
steps "command=ENOTTY unbuffered=ENOTTY any-access=ENOTTY version=EPROTONOSUPPORT reserved=EINVAL \
long=E2BIG wrapping=E2BIG empty=EFAULT half-head=EFAULT short=EFAULT cut-short=EFAULT \
oversized=EFAULT huge=EFAULT no-output=EFAULT more-output=EFAULT short-cpuid=EFAULT \
long-cpuid=EFAULT absent-cpuid=ENXIO" malformed
expect_eq "$(writes)" "" "the writes"

test_case "a counter that Windows or another handle uses cannot be taken"
steps "EBUSY EBUSY ok EBUSY 0xffffffffffffffff ok" 'write 0 0x38d 0x333' 'write 0 0x30a 0' \
	'write 0 0xc3 1' 'file 1' 'write 0 0x188 0x43412e' 'held 0 0x188' 'file 0' close \
	'! wait_until eval "host_do state | grep ^files=1 >/dev/null"' 'file 1' 'write 0 0x188 0x43412e'
expect_restored "$before"

test_case "a fault in reading or in writing is caught, and that CPU changes nothing more"
steps "EIO ok EIO ECANCELED 0 ok" 'read 0 0xd50' '! in_model pmu-do "fail-write 2"' \
	'write 0 0x186 0x43412e; write 0 0x187 0x43412e; write 0 0x188 0x43412e; read 0 0x188' \
	'write 0 0x187 0x43412e'
expect_restored "$before"

test_case "while another driver has the HAL's grant, registers can only be read"
in_model pmu-do clear-log
steps "0 ECANCELED EBUSY EBUSY" '! host_do "taken 1"' 'read 0 0x186' \
	'read 0 0x186; write 0 0x186 0x43412e' 'check 0 0x186 0x43412e 0xffffff' '! host_do "taken 0"'
expect_eq "$(writes)" "" "the writes"

test_case "the grant is held from the first change until the last changer closes"
steps "0 ok files=1 granted=0 ok ok files=1 granted=1" 'read 0 0x186; check 0 0x186 1 1' \
	'! host_do state' 'write 0 0x186 0x43412e' 'file 1' 'write 1 0x186 0x43412e' 'file 0' close \
	'! wait_until eval "host_do state | grep ^files=1"'
expect_restored "$before"

test_case "before sleep the registers are restored, and their owner is told"
steps "ok ok 0x43412e 0x0 0x0 ESTALE ESTALE 0" 'write 0 0x186 0x43412e; write 2 0xd10 0x400334' \
	'! host_do unplug; control cpu0 0x186' \
	'! host_do sleep; control cpu0 0x186; control uncore1 0xd10; host_do wake' \
	'read 0 0xc1' 'read 7 0xd16' 'file 1' 'read 0 0x186'
expect_restored "$before"

test_case "so is an owner that came between that notice and the sleep itself"
steps "ok ESTALE" '! host_do sleep' 'write 0 0x186 0x43412e' '! host_do wake' 'read 0 0xc1'
expect_restored "$before"

test_case "a notice at DISPATCH_LEVEL does not wait, and the next request acts on it"
steps "ok ESTALE 0x0" 'write 0 0x186 0x43412e' '! host_do "sleep 2" "wake 2"' 'read 0 0xc1' \
	'! control cpu0 0x186'
expect_restored "$before"

leave_mask() {
	steps ok 'write 0 0x1a6 0x10001' '! in_model pmu-do "set 0x189 0x4301b7 cpu=0"'
	wait_until all_closed
	in_model pmu-do 'set 0x189 0 cpu=0'
	expect_eq "$(control cpu0 0x1a6)" 0x10001 "the mask"
}

test_case "a mask that someone else depended on at the close is restored at the unload"
leave_mask
unload_driver
expect_eq "$(controls)" "$before" "the controls"

test_case "but not while another driver has the grant"
load_driver
leave_mask
host_do 'taken 1'
unload_driver
expect_eq "$(control cpu0 0x1a6)" 0x10001 "the mask"
