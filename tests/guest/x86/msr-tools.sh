#!/bin/sh
# rdmsr, wrmsr and hwtally msr on Linux's own driver.
# needs: msr-tools source:tests/helpers/msr-tools.sh
. "$TESTS/lib.sh"

test_case "the same as msr-tools"
run sh "$SOURCE/tests/helpers/msr-tools.sh" "$DEBIAN" usage
expect_eq "$out" "45 compared"

test_case "a node without a CPU gives 2"
mkdir /dev/cpu/7
defer 'rm -r /dev/cpu/7'
mknod /dev/cpu/7/msr c 202 7
for program in "$DEBIAN/rdmsr" rdmsr; do
	run "$program" -p 7 0x402
	expect_status 2
	expect_eq "$err" "rdmsr: No CPU 7"
done

test_case "a user is told why"
run as_user rdmsr 0x402
expect_status 127
expect_match "$err" '^rdmsr: open: Permission denied'
expect_match "$err" '^rdmsr: msr-permission: '

test_case "with a file capability, a user reaches only counter registers"
cp "$(command -v wrmsr)" "$(command -v hwtally)" .
setcap cap_sys_rawio=ep wrmsr cap_sys_rawio=ep hwtally
chmod 666 /dev/cpu/[01]/msr
defer 'chmod 600 /dev/cpu/[01]/msr'
wrmsr 0x402 1
run as_user ./wrmsr 0x402 2
expect_match "$err" not-allowed
run as_user ./hwtally msr write 0x402 2
expect_match "$err" not-allowed
run as_user ./hwtally msr write --force 0x402 2
expect_match "$err" force-refused
expect_eq "$(rdmsr 0x402)" 1

test_case "zeros from registers that are not there are not passed off as values"
run hwtally msr write --format json 0x186 0x43412e
expect_status 1
expect_json "$out" '.findings[0].cause == "emulated-cpu"'
run hwtally msr read 0xc1
expect_status 1
wrmsr -a 0x402 0
