#!/bin/sh
# What Linux's Intel driver programs for us. Nothing counts here, so the test adds to the counters.
# The results are CSV, because jq takes seconds to start.
# needs: msr-tools
. "$TESTS/lib.sh"

# add MISSES REFERENCES, to whichever counters Linux has chosen, and some instructions.
cat >add <<'END'
add() {
	"$DEBIAN/wrmsr" "$1" $(($("$DEBIAN/rdmsr" -c "$1") + $2))
}
for n in 0 1 2 3; do
	selector=$("$DEBIAN/rdmsr" $((0x186 + n)))
	echo "$selector"
	case $selector in
	53412e) add $((0xc1 + n)) "$1" ;;
	534f2e) add $((0xc1 + n)) "$2" ;;
	esac
done
add 0x309 1000000
END

test_case "-M llc makes Linux program 0x412e and 0x4f2e, and the ratio follows the counters"
run hwtally stat --format csv -C 0 -M llc -- sh add 250 1000
expect_status 0
expect_match "$out" '^53412e$'
expect_match "$out" '^534f2e$'
expect_match "$err" '^metric,,llc-miss-ratio,0\.25,ratio,counted,'
run hwtally stat --format csv -M llc -- sh add 900 1200
expect_match "$err" '^metric,,llc-miss-ratio,0\.75,ratio,counted,'

test_case "instructions that stand still on a running counter are suspect"
run hwtally stat --format csv -e instructions -- true
expect_status 125
expect_match "$err" '^count,instructions,,0,,suspect,not-advancing,'

test_case "hwt_read doubts them too"
run count-self instructions:u,cycles:u 1000
expect_match "$out" '"doubt": 1,.*"suspect".*"suspect"'
