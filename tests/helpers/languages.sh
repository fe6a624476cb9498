# shellcheck shell=sh disable=SC2154 # tests/lib.sh sets the variables.
# For the tests of the bindings. Each language has a program that touches 5,000 pages in the regions
# "first" and "second", counts each lap itself too, and prints "EVENT VALUE STATUS CAUSE" for it.
. "$TESTS/helpers/regions.sh"

# expect_lap LINE EVENT LOW HIGH STATUS: what the program printed and its region both say so.
expect_lap() {
	printed=$(echo "$out" | sed -n "$1{s/ 0 *\$/ counted/; s/ 2 *\$/ estimated/; p}")
	expect_match "$printed" "^$2 [0-9]+ $5"
	expect_between "$(echo "$printed" | cut -d ' ' -f 2)" "$3" "$4" "the program's own count"
	expect_result "[.regions[].name] == [\"first\", \"second\"] and
		(.regions[$1 - 1].counts[0] | .value >= $3 and .value <= $4 and .status == \"$5\")"
}

# expect_pages PROGRAM...
expect_pages() {
	regions -e page-faults:u -- "$@" pages page-faults:u
	expect_status 0
	expect_lap 1 page-faults:u 5000 5100 counted
	expect_lap 2 page-faults:u 0 100 counted
}

# expect_estimated_misses PROGRAM...
expect_estimated_misses() {
	regions --estimate --cache L2=256K:4,LLC=8M:16 -e llc-misses:u -- "$@" pages llc-misses:u
	expect_status 0
	expect_lap 2 llc-misses:u 4900 5600 estimated
}
