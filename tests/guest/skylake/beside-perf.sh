#!/bin/sh
# Seeded random event lists give the same counts as Debian's perf, or are refused by both.
# $ROUNDS is the number of lists, and $SEED the number of the first.
# also: sandybridge icelake alderlake zen2 zen4
# needs: perf shared:perfmon/mapfile.csv shared:perfmon/ADL/events
# seconds: 20
. "$TESTS/lib.sh"

first=${SEED:-1}
vendor_names=1 catalog=

# libpfm4 has the vendors' names of the other CPUs.
if [ "$PROFILE" = alderlake ]; then
	catalog=$SHARED_DATA/perfmon
	if [ ! -d "$catalog" ]; then
		test_case "the lists have Intel's names"
		skip_case "../shared/data/perfmon is not there"
		vendor_names=0 catalog=
	fi
fi

# outcomes UNITS: a word for each line of input. The kernel's work differs from run to run, and is
# less than the loop's. So a count that includes it only has to show the right rings.
outcomes() {
	awk -v units="$1" 'BEGIN { split(units, unit, ",") } {
		if ($1 !~ /^[0-9]+$/ || !unit[NR])
			print $1
		else if ($1 > 0 && $1 < unit[NR])
			print "kernel"
		else
			print ($1 > unit[NR] && $1 < 2 * unit[NR] ? "both" : "wrong:" $1)
	}' | xargs
}

our_values() {
	echo "$err" | sed 's/"[^"]*"//g' | awk -F , '$1 == "count" {
		print $6 == "counted" ? $4 : $6 == "missing" && $7 ? "refused" : $6 }'
}

their_values() {
	sed -n 's/^<not [a-z]*>,.*/refused/p; s/^\([0-9][0-9]*\),.*/\1/p' theirs
}

awk -v profile="$PROFILE" -v vendor_names=$vendor_names -v first="$first" \
	-v last=$((first + ${ROUNDS:-4} - 1)) -f "$TESTS/helpers/random-lists.awk" >lists

while read -r program cpu our_list their_list units; do
	test_case "$our_list"
	taskset -c "$cpu" perf stat -x , -e "$their_list" "$program" 2>theirs || cat theirs
	run taskset -c "$cpu" hwtally stat --format csv --allow-missing ${catalog:+--catalog "$catalog"} \
		-e "$our_list" -- "$program"
	ours=$(our_values | outcomes "$units")
	echo "$ours"
	expect_eq "$ours" "$(their_values | outcomes "$units")" "beside perf, the outcome"
	expect_eq "$(echo "$ours" | wc -w)" "$(echo "$units" | tr , ' ' | wc -w)" "the number of counts"
	expect_no_match "$ours" wrong
done <lists
