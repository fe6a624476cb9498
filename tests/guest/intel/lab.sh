#!/bin/sh
# Linux's Intel driver runs in Bochs, and reads what a test puts in a counter.
# needs: perf msr-tools
. "$TESTS/lib.sh"

test_case "perf reports what is added to a general and to a fixed counter"
cat >add <<'END'
for register in 0xc1 0x309; do
	"$DEBIAN/wrmsr" $register $(($("$DEBIAN/rdmsr" -c $register) + 1000))
done
END
run perf stat -x , -a -e r412e,instructions sh add
expect_match "$err" '^1000,,r412e'
expect_match "$err" '^1000,,instructions'
