#!/bin/sh
# stat --passes, on a model with four general counters.
# shellcheck disable=SC2016
. "$TESTS/lib.sh"
. "$TESTS/helpers/model.sh"

nine=r1,r2,r3,r4,r5,r6,r7,r8,r9

# in_passes CODE OPTION...: each run has 10 * N of the event rN, and then the code, with its $run.
in_passes() {
	code=$1
	shift
	: >runs
	work=$(for n in 1 2 3 4 5 6 7 8 9; do printf 'work %d %d0;' $n $n; done)
	run pmu-model skylake -- hwtally stat --backend msr --passes --format json "$@" -- \
		sh -c "echo >>runs; run=\$(wc -l <runs); pmu-do '$work work instructions 100'; $code"
}

test_case "a weak group that is too large is split, and each place keeps the order"
in_passes : -C 0-1 -A -e '{r1,r2,r3,r4,r5}:W,instructions:u'
expect_status 0
expect_json "$err" '[.counts[] | [.cpu, .value]] ==
	[(0, 1) as $cpu | (10, 20, 30, 40, 50, 100) | [$cpu, .]]'
expect_json "$err" '[.counts[:5][].pass] == [1, 1, 1, 1, 2]'

test_case "any other group stays whole, or is refused before the first run"
in_passes : -C 0 -e 'r1,r2,{r3,r4,r5}'
expect_json "$err" '[.counts[].pass] == [1, 1, 2, 2, 2]'
in_passes : -C 0 -e 'r9,{r1,r2,r3,r4,r5}'
expect_status 125
expect_json "$err" '.findings[0].cause == "counter-conflict"'
expect_not test -s runs

test_case "how far the runs differed is said once, for all the repeats"
in_passes 'pmu-do "work instructions $((run * 100))"' -C 0 -e $nine -r 2
expect_json "$err" '[.findings[] | select(.cause == "passes")] | length == 1 and
	.[0].severity == "warning" and (.[0].message | test("6 times.*200 to 700"))'

test_case "a group that leaves no room for the common event runs without it"
run pmu-model k10 -- hwtally stat --backend msr --passes --format json -C 0 -e '{r1,r2,r3,r4},r5' -- \
	pmu-do 'work 1 1; work 2 2; work 3 3; work 4 4; work 5 5; work instructions 9'
expect_json "$err" '[.counts[] | [.value, .pass]] == [[1, 1], [2, 1], [3, 1], [4, 1], [5, 2]]'
expect_json "$err" 'any(.findings[]; .cause == "passes" and (.message | test("no common event")))'

test_case "the status of a later pass is not lost"
in_passes '[ $run -ne 2 ] || exit 9' -C 0 -e $nine
expect_status 9
expect_json "$err" '[.counts[] | select(.status == "suspect" and .cause == "run-failed").pass] == [2, 2, 2, 2]'

test_case "each pass reads a file on standard input from the start"
echo line >input
in_passes cat -C 0 -e $nine <input
expect_eq "$(grep -c line "$out_file")" 3

test_case "the finished passes are reported when the program has gone"
printf '#!/bin/sh\npmu-do "work 1 10; work 2 1; work 3 1; work 4 1"; rm app\n' >app
chmod +x app
run pmu-model skylake -- hwtally stat --backend msr --passes --format json -C 0 -e $nine -- ./app
expect_status 127
expect_json "$err" '[.counts[] | .value // .cause] == [10, 1, 1, 1] + [range(5) | "run-failed"]'

test_case "after a signal, the events of the other passes are missing"
in_passes '[ $run -ne 2 ] || kill $PPID' -C 0 -e $nine
expect_status 143
expect_json "$err" '[.counts[] | .value // .cause] == [10, 20, 30, 40] + [range(5) | "interrupted"]'
expect_json "$err" '[.findings[] | select(.cause | IN("passes", "interrupted")).message] ==
	["stopped after 1 of 3 passes"]'
