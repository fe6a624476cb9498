#!/bin/sh
# report: a part of a series, and like warnings as one.
. "$TESTS/lib.sh"
. "$TESTS/helpers/results.sh"

late='{cause: "missed-tick", severity: "warning", message: "\(.time_ns) ticks were missed"}'
series_of 10 1 '{value: .i}' | jq -c '.more = .time_ns < 10e6 | .findings = [
	if .time_ns == 1e6 then {cause: "paranoid", severity: "warning", message: "said once"}
	elif .time_ns % 2e6 == 0 then '"$late"' else empty end] |
	if .more then . else .exit_status = 3 end' >series

test_case "a part is a whole series, with the command, the run's findings and its end"
run hwtally report --format json --from 2ms --to 0.005 series
expect_status 0
cp "$out_file" part
expect_json "$out" 'map(.counts[0].value) == [2, 3, 4] and .[0].command == ["./app"] and
	map(.more) == [true, true, null] and .[2].exit_status == 3' -s
expect_json "$out" 'map([.findings[].cause]) == [["paranoid"], ["missed-tick"], ["part-of-series"]]' -s
run hwtally report --total part
expect_match "$out" 'only 0.002 to 0.005 s of 0.010 s: 3 of 10 intervals'
expect_no_match "$out" file-cut

test_case "every format takes it"
run hwtally report --from 8ms series
expect_eq "$(awk '/instructions/ { print $4 }' "$out_file" | xargs)" '8 9'
run hwtally report --format csv --to 2ms series
expect_eq "$(awk -F, '$1 == "count" { print $4 }' "$out_file" | xargs)" '0 1'
run hwtally report --html page --from 8ms series
expect grep -q '"intervals":2,' page

test_case "parts that meet at any time add up to the whole"
for time in 1ms 1.5ms 4400us 9.5MS '0.007 s' 0.00005min; do
	hwtally report --total --format json --to "$time" series >sums
	hwtally report --total --format json --from "$time" series >>sums
	expect_json "$(cat sums)" 'length == 2 and (map(.counts[0].value) | add) == 45' -s
done

test_case "a wrong time, an empty part and a file without intervals are refused"
for time in '' -1 1,5 1x nan 1e3 0x10 1..2 1:2ms 99999999999h; do
	run hwtally report --from "$time" series
	expect_status 2
done
run hwtally report --from 2 --to 1 series
expect_status 2
run hwtally report --from 1 series
expect_status 1
expect_match "$err" 'no interval .* ends at 0.010 s'
rank_file 0 1 1
run hwtally report --to 1 0.json
expect_status 1
expect_match "$err" 'need intervals'

test_case "a merge takes the part of each file, and says which have none"
series_of 3 1 '{value: 100}' >short
run hwtally report --format json --from 2ms --to 4ms series short
expect_json "$out" '.counts[0].value == 105'
run hwtally report --format json --from 8ms series short
expect_json "$out" '.counts[0].value == 17 and any(.findings[]; .message | test("1 of 2 files have no"))'

test_case "late intervals have one warning, with their number"
jq -c 'del(.more)' series >older
for words in series older '--total series'; do
	# shellcheck disable=SC2086
	run hwtally report $words
	expect_eq "$(grep -c missed-tick "$out_file")" 1
	expect_match "$out" '^  5 intervals ended late'
done
run hwtally report series
expect_eq "$(grep -c 'counted, late$' "$out_file")" 5
hwtally report --total --format json series >total
run hwtally report --format json total series
expect_json "$out" '.late_intervals == 10 and
	(.findings | map(select(.cause == "missed-tick").message[:12])) == ["10 intervals"]'

test_case "findings that differ only in their numbers are shown as one"
rank_file 0 1 1 '.findings = [(range(17) | "CPU \(.) went offline"), "all went offline" |
	{cause: "cpu-offline", severity: "warning", message: .}]'
run hwtally report 0.json
expect_eq "$(grep -c 'went offline' "$out_file")" 2
expect_match "$out" 'and 16 more like it'
