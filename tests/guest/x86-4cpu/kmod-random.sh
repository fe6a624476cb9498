#!/bin/sh
# This PMU reads zero: skylake-2cpu/kmod-owners.sh makes fewer calls, and compares the registers.
# needs: module:kmod own-boot
# seconds: 15
. "$TESTS/lib.sh"
. "$TESTS/helpers/kmod.sh"

test_case "100,000 random calls, with hotplug and reloads, leave a clean log"
random_rounds 5 5000
expect_match "$out" '^all 100000$'
for outcome in ok EACCES EBUSY ENXIO EFAULT EINVAL E2BIG EPROTONOSUPPORT; do
	expect_match "$out" "^$outcome "
done
expect_clean_log
