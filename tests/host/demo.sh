#!/bin/sh
# The demo, which runs the example "walk".
# seconds: 5
. "$TESTS/lib.sh"

need hwtally-sim

ratio() {
	printf '%s\n' "$out" | awk -v size="$1" '$1 == size && $2 == "walk:" { print $4 }'
}

test_case "the walk that fits the cache hits it, and the one that does not misses"
run sh "$SOURCE/examples/demo.sh"
expect_status 0
case $out in
*'counts are estimated'*)
	expect_match "$out" '^hwtally: [a-z-]+: '
	expect_between "$(ratio small)" 0 0.05
	expect_between "$(ratio large)" 0.8 1
	;;
*)
	expect_match "$out" 'these are real counts'
	expect_between "$(ratio large)" "$(ratio small)" 1.1
	;;
esac
