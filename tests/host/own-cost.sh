#!/bin/sh
# hwtally's own gate: the instructions of its start-up and of its read path.
#
# tests/own-cost.txt holds what each may cost above an empty program. The machine's share, such as
# starting the C library, is thus left out. The rest depends on the compiler, the C library, the
# architecture and the PMUs that the kernel lists, which the start reads. So the file has a line for
# each combination, and any other is skipped.
#
# To accept a rise, or to add a combination:  RENEW=1 ./dev test host/own-cost
# seconds: 8
# shellcheck disable=SC2016 # The filters are jq's, and the commands are for compare.
. "$TESTS/lib.sh"
. "$TESTS/helpers/software.sh"

costs=$TESTS/own-cost.txt
limit=instructions=5%
reads=200000

can_count --estimate -e instructions || skip "$refusal"

option() {
	jq -r --arg name "$1" '.[] | select(.name == $name) | .value' \
		"$BUILD/meson-info/intro-buildoptions.json"
}
[ "$(option b_coverage) $(option b_sanitize)" = 'false none' ] || skip "this build is instrumented"
[ "$(option c_args)" = '[]' ] || skip "this build has flags of its own"
cc=$(jq -r 'map(select(.file | endswith(".c")))[0].command | split(" -")[0]' "$BUILD/compile_commands.json")
compiler=$(printf '#ifdef __clang__\nclang __clang_major__\n#else\ngcc __GNUC__\n#endif\n' | $cc -E -P - | xargs | tr ' ' -)
libc=$(getconf GNU_LIBC_VERSION | tr ' ' -)
toolchain=$(uname -m),$compiler,$libc,-O$(option optimization)
toolchain=$toolchain,$(find /sys/bus/event_source/devices/ -mindepth 1 -maxdepth 1 | wc -l)-pmus

# The start ends where the command is run. Waiting for one would vary, since a program in the
# simulator has to poll for its child. The floor has the same shell around it.
start="'$BUILD/hwtally' stat -e page-faults:u -- ./absent 2>&1 || [ \$? = 127 ]"
start_floor='/bin/false || [ $? = 1 ]'
read="'$(command -v read-loop)'"
read_floor=/bin/true

# save FILE COMMAND
save() {
	hwtally compare --estimate -e instructions --fixed-environment -r 1 --save "$1" "$2" >/dev/null
}

# above_floor NAME COMMAND
above_floor() {
	save now.json "$2"
	jq -s '.[0].counts[0].value - .[1].counts[0].value' now.json "$1-floor.json"
}

# gate NAME COST COMMAND: the baseline is this machine's floor and the cost above it.
gate() {
	jq --argjson cost "$2" '.counts[0] |= (.value += $cost | .raw = .value) | del(.profile)' \
		"$1-floor.json" >baseline.json
	run hwtally compare --fail-above $limit -r 1 baseline.json "$3"
	echo "$out"
}

[ -n "${RENEW:-}" ] || grep -q "^$toolchain " "$costs" ||
	skip "no costs are recorded for $toolchain; RENEW=1 records them"
save start-floor.json "$start_floor"
save read-floor.json $read_floor
if [ -n "${RENEW:-}" ]; then
	start_cost=$(above_floor start "$start")
	read_cost=$(above_floor read "$read $reads")
	grep -v "^$toolchain " "$costs" >renewed
	echo "$toolchain $start_cost $read_cost" >>renewed
	cp renewed "$costs"
fi
grep "^$toolchain " "$costs" >recorded
read -r _ start_cost read_cost <recorded

test_case "starting to count costs no more than is recorded"
gate start "$start_cost" "$start"
expect_status 0

test_case "a read costs no more than is recorded"
gate read "$read_cost" "$read $reads"
expect_status 0

test_case "a quarter more reads fail the gate, unless the record is out of date"
gate read "$read_cost" "$read $((reads * 5 / 4))"
expect_status 1
expect_match "$out" 'instructions rose by'
