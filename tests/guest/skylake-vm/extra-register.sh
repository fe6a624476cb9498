#!/bin/sh
# A guest without the off-core registers, which Linux needs for its generic events of the LLC.
# needs: own-boot
# pmu: extra-registers=off
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"

test_case "each spelling of an event that needs one is refused with that cause"
for event in LLC-loads LLC-store-misses node-loads cpu/event=0xb7,umask=1,offcore_rsp=0x10001/; do
	count -e $event -- true
	expect_refusal no-extra-register
done
