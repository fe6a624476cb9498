#!/bin/sh
# hwtally's own gate: its start-up and its read path, against those of an earlier commit.
#
# That commit is built here, with this build's compiler and optimisation, and its baseline is saved
# in the same run. So the machine, the compiler and the C library are the same on both sides, and
# only our code differs. To accept a rise, name a later commit.
# packages: git
# seconds: 60
. "$TESTS/lib.sh"
. "$TESTS/helpers/software.sh"

base=1e757dc609c79d9464713a6a7fa18d270a386f6f
limit=instructions=5%
reads=200000

need git meson ninja
can_count --estimate -e instructions || skip "$refusal"
git -C "$SOURCE" cat-file -e "$base^{commit}" 2>/dev/null || skip "this copy lacks the commit $base"

option() {
	jq -r --arg name "$1" '.[] | select(.name == $name) | .value' \
		"$BUILD/meson-info/intro-buildoptions.json"
}
[ "$(option b_coverage) $(option b_sanitize)" = 'false none' ] || skip "this build is instrumented"
[ "$(option c_args)" = '[]' ] || skip "this build has flags of its own"
CC=$(jq -r 'map(select(.file | endswith(".c")))[0].command | split(" -")[0]' "$BUILD/compile_commands.json")
export CC

mkdir source old new
git -C "$SOURCE" archive "$base" | tar -x -C source
meson setup -Doptimization="$(option optimization)" -Ddebug=false -Dtests=false built source >log
ninja -C built hwtally "$(readlink built/libhwtally.so.0)" >>log

# The paths have one length, since the loader works through them.
for side in "old $tmp/built $tmp/source" "new $BUILD $SOURCE"; do
	# shellcheck disable=SC2086
	set -- $side
	cp -L "$2/hwtally" "$2/libhwtally.so.0" "$1"
	$CC -O2 -I"$3/include" -o "$1/read-loop" "$TESTS/programs/read-loop.c" "$1/libhwtally.so.0" \
		-Wl,-rpath,"$tmp/$1"
done

# gate OLD-COMMAND NEW-COMMAND
gate() {
	hwtally compare --estimate -e instructions --fixed-environment --save baseline.json "$1" >/dev/null
	run hwtally compare --fail-above $limit baseline.json "$2"
	echo "$out"
}

# The start ends where the command is run. Waiting for one would vary, since a program in the
# simulator has to poll for its child.
test_case "starting to count costs no more than it did"
# shellcheck disable=SC2016 # It is for compare's shell.
words='stat -e page-faults:u -- ./absent 2>&1; [ $? = 127 ]'
gate "old/hwtally $words" "new/hwtally $words"
expect_status 0

test_case "a read costs no more than it did"
gate "old/read-loop $reads" "new/read-loop $reads"
expect_status 0

test_case "the gate fails on a tenth more reads, and names our function"
run hwtally compare --fail-above $limit baseline.json "old/read-loop $((reads * 11 / 10))"
expect_status 1
expect_match "$out" '^hwt_[a-z_]+ .* \+[0-9,]+ '
