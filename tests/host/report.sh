#!/bin/sh
# report: saved results, one at a time.
. "$TESTS/lib.sh"
. "$TESTS/helpers/results.sh"

rank_file 0 3000 1500
series_of 5 2 '{value: (.i * 10 + .cpu)}' >series
hwtally report --format json 0.json >clean.json
hwtally report --format json series >clean.jsonl

test_case "a result is shown in each format"
run hwtally report 0.json
expect_status 0
expect_match "$out" '3,000 +instructions +counted'
run hwtally report 0.json --format csv
expect_match "$out" '^count,cycles,,1500,'
run hwtally report --format json - <clean.json
expect_eq "$out" "$(cat clean.json)"

test_case "CSV has a count's place, its deviation, and its value in its unit"
jq '.counts[0] += {socket: 1, value: 1.5, raw: 6, scale: 0.25, runs: [1, 1.5, 2]}' 0.json >scaled
run hwtally report --format csv scaled
expect_match "$out" '^count,instructions,,1\.5,,counted,,user,6,0,0,0\.5,,,1,,'

test_case "all 64 bits of a count survive"
sed 's/: 3000/: 18446744073709551615/' 0.json >wide
run hwtally report --format csv wide
expect_match "$out" ',18446744073709551615,'

test_case "new metrics are worked out from saved counts"
run hwtally report --format json -M 'cpi=cycles / instructions' 0.json
expect_json "$out" '.metrics | map([.name, .value]) == [["rate", 2], ["cpi", 0.5]]'
run hwtally report --format json -M 'twice=2 * instructions' series
expect_json "$out" '.[3].metrics | map([.cpu, .value]) == [[0, 60], [1, 62]]' -s
run hwtally report --format json -M 'other=branches / cycles' 0.json
expect_status 1
expect_json "$out" '.metrics[1] | .status == "missing" and .value == null'

test_case "a series' total is the sum of its intervals"
run hwtally report --total --format json series
expect_json "$out" '.elapsed_ns == 5e6 and (.counts | map(.value)) == [100, 105]'

test_case "a series' total has its own metrics, not those of the file before"
jq -c '.metrics = [{name: "twice", value: 0, status: "counted", formula: "2 * instructions"}]' \
	series >with
tail -n +2 series >headless
run hwtally report --total --each --format json with headless
expect_json "$out" 'map(.metrics | map(.value)) == [[200, 210], []]' -s

test_case "a total with a hole is suspect; one that only waited for a counter is scaled"
series_of 4 1 'if .i == 2 then {status: "missing", cause: "cpu-offline"} else {value: 7} end' >holed
run hwtally report --total --format json holed
expect_json "$out" '.counts[0] | .status == "suspect" and .cause == "cpu-offline"'
series_of 4 1 '{enabled_ns: 100} + if .i % 2 == 0 then {status: "missing", cause: "not-scheduled"}
	else {value: 7, running_ns: 100} end' >shared
run hwtally report --total --format json shared
expect_json "$out" '.counts[0] | .status == "scaled" and .value == 28 and .raw == 14'

test_case "a series that is cut in mid-line opens, with a warning"
head -c -20 series >short
run hwtally report --format json short
expect_status 0
expect_json "$out" 'length == 4 and .[3].findings[0].cause == "file-cut"' -s

test_case "a byte-order mark, CRLF and blank lines change nothing"
for file in clean.json clean.jsonl; do
	{ printf '\357\273\277\r\n' && sed 's/$/\r\n\r/' $file; } >saved
	run hwtally report --format json saved
	expect_eq "$out" "$(cat $file)"
done

test_case "what is not a result is named, with the reason"
refused() {
	run hwtally report bad
	expect_status 1
	expect_match "$err" "bad.*$1"
}
: >bad && refused 'is empty'
head -c 100 0.json >bad && refused 'cut short'
hwtally report 0.json >bad && refused 'does not start here'
iconv -t UTF-16 0.json >bad && refused 'UTF-16'
sed '3s/{/{{/' series >bad && refused ':3: not valid JSON'
echo '{"findings": []}' >bad && refused 'not a result'
jq '.schema = 2' 0.json >bad && refused 'schema 2'
jq '.counts[0].value = null' 0.json >bad && refused '"value" must be'
jq '.counts[0].value = -1' 0.json >bad && refused '"value" must be'
jq '.counts[0].status = "fine"' 0.json >bad && refused '"status" must be'
jq '.counts[0].scale = 0' 0.json >bad && refused '"scale" must be'
jq '.counts[0].outliers = ["two"]' 0.json >bad && refused '"outliers" must be'
jq '.command = [1]' 0.json >bad && refused '"command" must be'
jq '.counts[0].cpu = 2147483647' 0.json >bad && refused '"cpu" must be'
jq '.counts = [3]' 0.json >bad && refused '"counts" must be'
jq '.regions = [{name: "deep", depth: 5}]' 0.json >bad && refused '"depth" must be'
jq '.counts = [.counts[0] | limit(5000; repeat(.))]' 0.json >bad && refused 'more than 4096'
{ printf '{"a": "' && head -c 70M /dev/zero | tr '\0' a; } >bad && refused 'larger than 64 MiB'
rm bad && refused 'No such file'

test_case "on a terminal, a finding is folded between words"
jq '.findings = [{cause: "x", severity: "note", message: ("seven77 " * 5 + "x" * 50 + " end")}]' \
	0.json >long
run script -qec 'stty cols 40; NO_COLOR=1 hwtally report long' /dev/null </dev/null
expect_eq "$(tr -d '\r' <"$out_file" | tail -n 4 | awk '{ print length }' | xargs)" '33 9 52 5'

test_case "a table's last column is folded between words, and goes below its row where it is narrow"
jq '.metrics = [{name: "m", value: 1, status: "counted", formula: ("seven77 + " * 5 + "1")}]' 0.json >long
# on_terminal COLUMNS: the metric's lines, each as its indent and the number of its words.
on_terminal() {
	TERM=xterm script -qec "stty cols $1; hwtally report long" /dev/null </dev/null |
		sed 's/\x1b\[[0-9;]*m//g; s/\r//' | awk '/ m |\+/ { print match($0, /[^ ]/) ":" NF }' | xargs
}
expect_eq "$(on_terminal 200)" '11:14'
expect_eq "$(on_terminal 80)" '11:9 52:5'
expect_eq "$(on_terminal 50)" '11:3 3:9 3:2'

test_case "a failure in JSON has a schema, like every report"
run hwtally report --format json absent
expect_json "$out" '.schema == 1 and .findings[0].cause == "io-error"'

test_case "names stay text in a spreadsheet and on a terminal"
jq '.counts[0].event = "=cmd|\"x\",y" | .counts[1].event = "\u001b[2J"' 0.json >hostile
run hwtally report --format csv hostile
expect_match "$out" "^count,\"'=cmd\\|\"\"x\"\",y\","
run hwtally report hostile
expect_no_match "$out" "$(printf '\033')"
jq '.counts[0].event = "\u009b2J\u00b5"' 0.json >hostile
for format in table csv json; do
	run hwtally report --format $format hostile
	expect_not grep -q "$(printf '\302\233')" "$out_file"
	expect grep -q "2J$(printf '\302\265')" "$out_file"
done
LC_ALL=C sed "s/\"cycles\"/\"$(printf '\233')2J\"/" 0.json >hostile
for format in table csv; do
	run hwtally report --format $format hostile
	expect_match "$out" '\\x9b2J'
done

test_case "a failure leaves the page's file as it was, and a page never replaces its result"
echo precious >page
run hwtally report --html page absent
expect_eq "$(cat page)" precious
run hwtally report --html 0.json 0.json
expect_status 1
expect_json "$(cat 0.json)" '.schema == 1'

test_case "a full disk is an error"
expect_not sh -c 'hwtally report 0.json >/dev/full'
expect_not hwtally report --html /dev/full 0.json
