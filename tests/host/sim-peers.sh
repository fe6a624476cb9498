#!/bin/sh
# The simulator on real programs, beside Cachegrind.
# seconds: 20
# packages: clang python3 time valgrind xz-utils
# shellcheck disable=SC2086 # Commands and options are words.
. "$TESTS/lib.sh"
. "$TESTS/helpers/sim.sh"
. "$TESTS/helpers/sim-peers.sh"

need hwtally-sim sim-read valgrind

# The program gets the environment that Valgrind would give it, so that it does the same work.
environment=$(env -i PYTHONHASHSEED=0 valgrind -q --tool=none /usr/bin/env)

# expect_near COST CACHEGRIND'S: within half a percent.
expect_near() {
	ours=$(echo "$images" | jq ".[0].threads[0] | $1")
	theirs=$(($(tail -1 theirs | awk "{ print $2 }")))
	echo "$1: $ours, and Cachegrind has $theirs"
	expect_between "$ours" $((theirs - theirs / 200)) $((theirs + theirs / 200)) "$1"
}

make_work 1 >commands
while read -r command; do
	test_case "$command misses as in Cachegrind, where the model has no L2 either"
	env -i PYTHONHASHSEED=0 valgrind -q --tool=cachegrind --cache-sim=yes $valgrind_caches \
		--cachegrind-out-file=theirs $command >expected 2>/dev/null
	rm -rf ours
	mkdir ours
	env -i $environment "$BUILD/hwtally-sim" --folder="$tmp/ours" --costs=16352 $sim_caches -- $command >output
	expect cmp expected output
	images=$(sim-read ours)
	# The summary has three columns each for fetches, loads and stores: all, L1 misses and LLC misses.
	expect_near .l1_load '$6'
	expect_near .l1_store '$9'
	expect_near '.l1_fetch + .l1_load + .l1_store' '$3 + $6 + $9'
	expect_near '.llc_fetch + .llc_load + .llc_store' '$4 + $7 + $10'
done <commands

test_case "debug information that Valgrind cannot read does no harm"
echo 'int f(void); int main(void) { return f(); }' >a.c
echo 'int f(void) { return 7; }' >b.c
clang -g a.c b.c
simulate -- ./a.out
expect_status 7

test_case "memory does not grow with the length of a run, even for a profile"
peak() {
	/usr/bin/time -f %M -o peak hwtally-sim --folder="$tmp/ours" --costs=$all_costs $sim_caches \
		--profile=stacks -- sim-known calls "$1" >/dev/null
	cat peak
}
short=$(peak 1000)
expect_between "$(peak 1000000)" 1 $((short + 1024))
