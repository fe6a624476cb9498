#!/bin/sh
# shellcheck disable=SC2016 # The filters are jq's.
. "$TESTS/lib.sh"

# saved FILE BACKEND STATUS RUNS: a result with one event.
saved() {
	jq -n --arg backend "$2" --arg status "$3" --argjson runs "$4" '{
		schema: 1, backend: $backend, command: ["app"], machine: {}, elapsed_ns: 1000,
		counts: [{event: "instructions:u", value: ($runs | add / length | floor), rings: "user",
			status: $status} + (if ($runs | length) > 1 then {runs: $runs} else {} end)],
		metrics: [], regions: [], findings: []}' >"$1"
}

saved a.json perf counted '[1000, 1010, 990, 1005, 995]'
saved same.json perf counted '[1002, 1012, 992, 1007, 997]'
saved b.json perf counted '[1100, 1110, 1090, 1105, 1095]'
saved noisy.json perf counted '[500, 1700, 1100]'

test_case "saved results give a change with its interval"
run hwtally compare --format json a.json b.json
expect_status 0
# Each mean's standard error is 3.536, and Student's bound is 2.3. Fieller's interval is then 8.79%
# to 11.22%.
expect_json "$out" '.changes[0] | .verdict == "higher" and .change == 0.1 and
	(.low - 0.0879 | fabs) < 1e-4 and (.high - 0.1122 | fabs) < 1e-4'
run hwtally compare b.json a.json
expect_match "$out" 'instructions:u +1,100 +1,000 +-9.09% +-10.09% to -8.08% +lower'
run hwtally compare a.json same.json
expect_match "$out" 'instructions:u.*no detectable change'
run hwtally compare --format csv b.json a.json
expect_match "$out" '^count,,instructions:u,,1100,1000,-0.0909'
run hwtally compare --confidence 99% --format json a.json b.json
expect_json "$out" '(.changes[0].low - 0.0824 | fabs) < 1e-4'

test_case "a gate fails on a rise that is above its limit and beyond noise"
for trial in '1 b instructions=1%' '0 b instructions:u=10%' '0 same instructions=0%' \
	'1 b elapsed=5%,INSTRUCTIONS=9.9%' '0 noisy instructions=1%'; do
	# shellcheck disable=SC2086
	set -- $trial
	run hwtally compare a.json "$2.json" --fail-above "$3"
	expect_status "$1"
done
expect_match "$out" 'warning: inconclusive'
run hwtally compare b.json a.json --fail-above instructions=0%
expect_status 0

test_case "a run that is very slow does not make a rise in every run pass for noise"
saved calm.json perf counted '[1000, 1010, 990]'
for trial in '1 [2000,2000,90000]' '0 [1015,2000,90000]' '0 [2000,90000]'; do
	saved wild.json perf counted "${trial#* }"
	run hwtally compare --fail-above instructions=1% calm.json wild.json
	expect_status "${trial% *}"
	expect_match "$out" 'no detectable change'
done

test_case "the headline of a gate that passes mentions what puts it in doubt"
jq '.machine = {vendor: "A", model: 1}' calm.json >one.json
jq '.machine.model = 2' one.json >other.json
run hwtally compare --fail-above instructions=1% one.json other.json
expect_match "$out" '^Passed, but .* different conditions'
saved tenth.json perf counted '[100, 101, 99]'
run hwtally compare --fail-above instructions=1% calm.json tenth.json
expect_match "$out" '^Passed, but .* fell by more than half'

test_case "a gate that cannot be checked fails"
saved suspect.json perf suspect '[1000, 1000]'
run hwtally compare --format json a.json suspect.json --fail-above instructions=1%
expect_status 1
expect_json "$out" '.changes[0].change == null and .gates[0].passed == false'
run hwtally compare a.json b.json --fail-above instructoins=1%
expect_status 1
expect_match "$err" 'did you mean.*instructions'

test_case "a single run has no interval"
saved one.json perf counted '[1100]'
run hwtally compare --format json a.json one.json
expect_json "$out" '.changes[0] | .verdict == "one-run" and .change == 0.1 and .low == null'

test_case "a count is not held against an estimate, or against other rings"
saved estimate.json estimate estimated '[1000, 1000]'
run hwtally compare a.json estimate.json
expect_status 1
expect_match "$err" 'estimate.json is an estimate'
jq '.counts[0].rings = "user+kernel"' b.json >rings.json
run hwtally compare --format json a.json rings.json
expect_json "$out" '.changes[0] | .change == null and .cause == "not-comparable"'

test_case "places add up, and an event that is named twice counts once"
jq '.per = "cpu" | .counts |= [.[0] + {cpu: (0, 0, 1, 1)}]' a.json >places.json
run hwtally compare --format json places.json b.json
expect_json "$out" '.changes[0] | .a.mean == 2000 and .a.runs == 5 and .b.mean == 1100'

test_case "a rise from zero has no percentage, and fails any gate"
saved zero.json perf counted '[0, 0]'
run hwtally compare zero.json a.json --fail-above instructions=1000%
expect_status 1
expect_match "$out" 'instructions:u +0 +1,000 +from zero'
expect_match "$out" 'instructions:u rose from zero'
run hwtally compare --format csv zero.json a.json --fail-above instructions=1%
expect_match "$out" '^count,,instructions:u,,0,1000,,,,higher,'
expect_match "$out" '^finding,{10}error,above-limit,'

test_case "results that are unlike are said to be"
jq '.machine = {vendor: "A", name: "a", family: 1, model: 1, cpus: 1}' a.json >here.json
jq '.machine.model = 2 | .exit_status = 3 | .counts += [.counts[0] | .event = "more"]' here.json >there.json
run hwtally compare here.json there.json
expect_match "$out" 'different processors'
expect_match "$out" 'command of there.json had failed'
expect_match "$out" 'more +- +1,000 +only in B'
for edit in '.counts[0].event = "other"|no event in common' '.target = "regions"|regions only' \
	'.time_ns = 5|holds a series'; do
	jq -c "${edit%|*}" b.json >unlike.json
	run hwtally compare a.json unlike.json
	expect_status 1
	expect_match "$err" "${edit#*|}"
done

test_case "results that were appended to one file are repeated runs"
for run in 990 1000 1010; do
	printf '# started on Mon\n\n%s,,instructions:u,1000,100.00,,\n' $run >>old.csv
	printf '%s,,instructions:u,1000,100.00,,\n' $((2 * run)) >>new.csv
	jq -c ".target = \"command\" | .counts[0] |= (.value = $((2 * run)) | del(.runs))" a.json >>new.jsonl
done
for new in new.csv new.jsonl; do
	run hwtally compare --format json -M 'half=instructions:u / 2' old.csv $new
	expect_status 0
	expect_json "$out" '[.changes[:2][] | [.a.runs, .b.runs, .a.mean, .change, .verdict]] ==
		[[3, 3, 1000, 1, "higher"], [3, 3, 500, 1, "higher"]] and
		all(.findings[]; .cause != "results-differ")'
done
for edit in '.command = ["other"]|different commands' '.counts[0].event = "other"|different events' \
	'.counts[0].runs = [1, 2]|means of repeated runs' '.backend = "estimate"|only some are estimates' \
	'.exit_status = 139|had failed'; do
	jq -cs ".[0], (.[1] | ${edit%|*}), .[2]" new.jsonl >mixed.json
	run hwtally compare --fail-above instructions=1% new.jsonl mixed.json
	expect_status 1
	expect_match "$out$err" "${edit#*|}"
done

test_case "a metric whose events were not saved is a failure"
run hwtally compare -M 'half=instructions:u / 2' a.json b.json
expect_status 0
run hwtally compare -M 'half=cycles:u / 2' a.json b.json
expect_status 1
expect_match "$out" 'half needs cycles:u'

test_case "bad input is named"
for arguments in a.json true 'a.json b.json -r 3' 'a.json b.json --confidence 0.95' \
	'a.json b.json --fail-above instructions=1' 'a.json b.json --fail-above =1%' \
	'a.json b.json --prepare true' 'true a.json --save x' 'true --save x --fail-above a=1%' \
	'true true true --prepare a --prepare b' 'true true -o x --html x' 'true true --format folded'; do
	# shellcheck disable=SC2086
	run hwtally compare $arguments
	expect_status 2
done
head -c 60 a.json >cut.json
for file in cut.json absent.json; do
	run hwtally compare a.json $file
	expect_status 1
	expect_match "$err" $file
done

can_count -e page-faults:u || skip "$refusal"

test_case "commands take turns, and their output stays out of the report"
run hwtally compare --format json -r 3 -e page-faults:u 'echo A | tee -a log' 'echo B | tee -a log'
expect_eq "$(tr -d '\n' <log)" ABBAABBA
expect_json "$out" '.changes[0].a.runs == 3 and .changes[0].b.runs == 3'
expect_eq "$err" ""

test_case "--show-output sends it to standard error"
run hwtally compare --show-output -r 1 --warmup 0 -e page-faults:u 'echo first' 'echo second'
expect_eq "$(echo "$err" | xargs)" "first second"

test_case "regions and metrics are compared, and can be gated"
run hwtally compare --format json -r 5 --regions -M 'twice=2 * page-faults:u' \
	--fail-above page-faults@outer/inner=50% 'region-work nested 50' 'region-work nested 100'
expect_status 1
expect_json "$out" '[.changes[] | select(.region == "outer/inner" and .kind != "time") |
	[.name, .verdict, (.change * 10 | round)]] == [["page-faults:u", "higher", 10],
	["twice", "higher", 10], ["calls", "no-detectable-change", 0]]'
for pages in 50 100; do
	hwtally stat -r 5 --regions -e page-faults:u --format json -o $pages.json -- \
		region-work nested $pages
done
run hwtally compare 50.json 100.json
expect_match "$out" '^outer/inner +page-faults:u .* higher'

test_case "a command that fails ends the comparison"
run hwtally compare true false
expect_status 1
expect_match "$err" "'false' ended with status 1"
run hwtally compare true no-such-program
expect_status 1
expect_match "$err" "no-such-program"

test_case "a signal ends it with the whole runs so far"
counting='echo >>turns; [ $(wc -l <turns) -ne 5 ] || kill -TERM $PPID'
run hwtally compare --format json --warmup 0 -e page-faults:u "$counting" "$counting"
expect_status 143
expect_json "$out" '.changes[0].a.runs == 2 and any(.findings[]; .message == "stopped after 2 of 10 runs")'

test_case "a figure that was named must be compared"
run hwtally compare -r 2 -M 'void=page-faults:u / 0' true true
expect_status 1
expect_match "$out" 'void .*not compared'

test_case "progress shows on a terminal"
if command -v script >/dev/null; then
	run env TERM=xterm script -qec 'hwtally compare -r 2 -e page-faults:u true true' /dev/null
	expect_match "$out" 'run 2 of 2: B'
else
	skip_case "script is not installed"
fi

test_case "an estimate gates where there is no PMU"
need hwtally-sim
run hwtally compare --estimate -r 2 -e instructions --format json --fail-above instructions=1% \
	'region-work lasting 1000000' 'region-work lasting 1020000'
expect_status 1
expect_json "$out" '.changes[0] | .verdict == "higher" and .b.status == "estimated" and
	(.b.mean - .a.mean - 40000 | fabs) < 100'
