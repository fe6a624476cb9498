#!/bin/sh
# Exactly the allowlist passes. The expected lists are written out apart from the tables.
# also: x86-6.12 x86-amd skylake
# needs: module:kmod msr-tools
# seconds: 10
. "$TESTS/lib.sh"
. "$TESTS/helpers/kmod.sh"
. "$TESTS/helpers/allowlists.sh"

expected() {
	case $PROFILE in
	skylake) skylake_core && client_uncore ;;
	x86-amd) registers 0xc0010000 4 0x30fffc7ffff && registers 0xc0010004 4 0xffffffffffff ;;
	*) skylake_uncore ;;
	esac
}

test_case "a walk over the MSR ranges and over each bit finds the expected list"
before=$(controls)
kmod-walk >walked
expected >wanted
expect diff wanted walked
expect_eq "$(controls)" "$before" "the controls after the walk"
expect_clean_log

# The library doubts AMD's old counters in a guest, as no CPUID bit announces them.
if [ "$PROFILE" != x86-amd ]; then
	test_case "the library has the same list"
	kmod-tables >listed
	expect diff listed walked
fi
