#!/bin/sh
# compare on saved results: several operands, folders, signs of noise, profiles and files.
# shellcheck disable=SC2016 # The filters are jq's.
. "$TESTS/lib.sh"
. "$TESTS/helpers/compare.sh"
. "$TESTS/helpers/profile.sh"

runs_file base.json '[1000, 1001, 999]'
runs_file more.json '[1100, 1101, 1099]'
runs_file less.json '[900, 901, 899]'
runs_file crash.json '[9, 9, 9]' '. + {exit_status: 139, signal: 11}'

test_case "each further operand is compared with A, and any of them can fail a gate"
compare_json --fail-above instructions=1% base.json less.json more.json
expect_status 1
expect_json "$out" '[.changes[] | select(.kind == "count") | [.operand, .change, .outcome]] ==
	[["B", -0.1, "passed"], ["C", 0.1, "failed"]] and .passed == false and .b == "less.json"'
expect_finding "$out" above-limit '^A to C: '
run hwtally compare base.json less.json more.json
expect_match "$out" '^NAME +A +C '

mkdir -p before/text after/text
for name in parse text/wrap gone; do cp base.json "before/$name.json"; done
for name in parse.json text/wrap.JSON new.json; do cp base.json "after/$name"; done

test_case "a suite names its added and vanished cases, and a vanished one fails a gate"
compare_json before after/
expect_status 0
expect_json "$out" '([.changes[].case] | unique) == ["parse", "text/wrap"] and
	[.added[].case] == ["new"] and [.vanished[].case] == ["gone"]'
compare_json --fail-above instructions=1% before after
expect_status 1
expect_finding "$out" case-vanished 'gone is in before, but not in after'
compare_json --fail-above instructions=1% --allow-missing before after
expect_status 0
rm before/gone.json

test_case "one case fails a suite's gate: by rising, crashing, or lacking the count"
runs_file other.json '[5, 5]' '.counts[0].event = "branches:u"'
runs_file missing.json '[5, 5]' '.counts[0] += {status: "missing", value: null, cause: "no-pmu"}'
runs_file stopped.json '[5, 5]' '.findings = [{cause: "interrupted", severity: "warning", message: "x"}]'
jq '.counts[0].event = "branches:u" | .counts[0].runs = [1000, 1000]' base.json >branches.json
for trial in 'more parse above-limit' 'crash parse command-failed' 'crash new command-failed' \
	'stopped parse command-failed' 'other parse not-comparable' 'missing parse no-pmu'; do
	# shellcheck disable=SC2086
	set -- $trial
	cp "$1.json" "after/$2.json"
	compare_json --fail-above instructions=1% before after
	expect_status 1
	expect_json "$out" 'any(.findings[]; .cause == $cause and .severity == "error" and
		(.message | test($name))) and any(.changes[]; .case == "text/wrap")' --arg cause "$3" --arg name "$2"
	cp base.json "after/$2.json"
done
cp branches.json before/parse.json && cp branches.json after/parse.json
compare_json --fail-above instructions=1% before after
expect_status 1
expect_finding "$out" event-not-counted '^parse: '
cp base.json before/parse.json && cp base.json after/parse.json
compare_json --fail-above instructions=1% before after
expect_status 0

test_case "a limit on a region holds for the cases that have it"
region='.regions = [{name: "solve", depth: 0, calls: 1, time_ns: 5, counts}]'
jq "$region" base.json >before/solver.json
for trial in '0 base' '1 more'; do
	jq "$region" "${trial#* }.json" >after/solver.json
	compare_json --fail-above instructions@solve=1% before after
	expect_status "${trial% *}"
done
cp base.json after/solver.json
compare_json --fail-above instructions@solve=1% before after
expect_status 1
compare_json --fail-above instructions@slove=1% before after
expect_status 1

test_case "a folder that is empty, absent, unrelated or damaged never passes"
mkdir empty unrelated damaged
echo notes >empty/README
cp base.json unrelated/else.json
head -c 50 base.json >damaged/parse.json
for folder in empty absent unrelated damaged; do
	for pair in "before $folder" "$folder before"; do
		# shellcheck disable=SC2086
		run hwtally compare --allow-missing --format markdown -o report.md $pair
		expect_status 1
		expect_match "$err" "$folder"
		expect_no_match "$err" exec-failed
		expect_match "$(cat report.md)" '^### Failed'
		rm report.md
	done
done

test_case "a folder may have the name of a program"
cp -r before head
compare_json before head
expect_json "$out" '[.operands[].kind] == ["folder", "folder"]'

test_case "one result stands for every case of a folder"
compare_json less.json before
expect_json "$out" '[.changes[] | select(.kind == "count" and .region == null) | .verdict] ==
	["higher", "higher", "higher"]'

test_case "outliers, a cold first run and drift are each pointed out, and plain noise is not"
runs_file plain.json '[1000, 1012, 991, 1005, 986, 1009, 994, 1003, 1015, 989]'
for trial in 'outliers|in run 4, instructions:u was 100% above|.[3] = 2000' \
	'cold-start|first run of B.* 199% above|.[0] = 3000' \
	'drift|runs of B, instructions:u rose|[to_entries[] | .value + 30 * .key]'; do
	jq ".counts[0].runs |= (${trial#*|*|})" plain.json >noisy.json
	compare_json plain.json noisy.json
	trial=${trial#*|}:${trial%%|*}
	expect_finding "$out" "${trial##*:}" "${trial%%|*}"
	expect_json "$out" '[.findings[] | select(.severity == "warning")] | length == 1'
done

test_case "a fall that looks like skipped work is pointed out"
runs_file tiny.json '[10, 10, 10]'
compare_json --fail-above instructions=1% base.json tiny.json
expect_status 0
expect_finding "$out" large-fall '99.00%'

test_case "a result without an elapsed time has no such row, and no limit on it passes"
jq '.elapsed_ns = 0' base.json >untimed.json
compare_json --fail-above elapsed=5% base.json untimed.json
expect_status 1

planted_profile >old.json
# Line 12 of solve() gets 200,000 more misses, and main() 3,000, which 3 samples cannot show. The
# program has another name, and the compiler has made a copy of walk().
planted_profile '.counts[0].value += 203000 | .profile.data |= (.names[5] = "/bin/new" |
	.names[2] = "walk.isra.0" | .costs[0][3:] = [650000, 650] | .costs[10][3:] = [13000, 13])' >new.json

test_case "two profiles give the functions that changed beyond sampling error"
compare_json old.json new.json
expect_json "$out" '[.profiles[] | [.event, .sampled, [.functions[] | [.function, .module, .a, .b]]]] ==
	[["llc-misses", true, [["solve", "new", 600000, 800000]]], ["llc-references", true, []]]'
run hwtally compare --fail-above llc-misses=5% old.json new.json
expect_status 1
expect_match "$out" '^solve +600,000 +800,000 +\+200,000 +\+19.80% +app.c$'
expect_no_match "$out" 'in which llc-references'
run hwtally compare --format csv old.json new.json
expect_match "$out" '^function,,solve,,600000,800000,0.33.*,B,,,llc-misses,new$'
compare_json --fail-above llc-misses=50% old.json new.json
expect_json "$out" '.passed and .profiles == []'
compare_json --fail-above instructions=1% base.json more.json
expect_finding "$out" no-profile base.json

test_case "-o takes the report, and the log still gets the errors"
for _ in 1 2; do
	run hwtally compare -o report.json --format json --fail-above instructions=1% base.json more.json
	expect_status 1
	expect_eq "$out" ""
	expect_match "$err" 'instructions:u rose by 10.00%'
	expect_json "$(cat report.json)" '.gates[0].passed == false'
done

test_case "no saved result is overwritten by a report"
cat base.json less.json before/parse.json >kept
for words in '-o base.json --format json' '-o less.json --format json' '--html before/parse.json'; do
	# shellcheck disable=SC2086
	run hwtally compare $words base.json before
	expect_status 1
done
expect_eq "$(cat base.json less.json before/parse.json)" "$(cat kept)"
