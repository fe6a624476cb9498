#!/bin/sh
# A count that covers only a part of the work says what it lacks.
# shellcheck disable=SC2016
. "$TESTS/lib.sh"
. "$TESTS/helpers/software.sh"
. "$TESTS/helpers/results.sh"

json() {
	run hwtally stat --format json -e page-faults:u "$@"
}

# expect_finding JSON CAUSE [PATTERN]
expect_finding() {
	expect_json "$1" 'any(.findings[]; .cause == $cause and ("\(.message); \(.fix)" | test($text)))' \
		--arg cause "$2" --arg text "${3:-.}"
}

test_case "the workers that a process had started are named, with the option that counts them"
sh -c 'sh -c "sleep 600 & echo \$\$ \$! >workers; wait" & wait' &
server=$!
wait_until test -s workers
read -r worker helper <workers
defer "kill $helper"
json -p $server -- true
expect_finding "$err" children-not-counted ": $worker, $helper; .*-G /"
json -p "$helper" -- true
expect_json "$err" '.findings == []'

test_case "children that outlive the command get a warning"
for options in '' '-r 2' '-I 1000' --regions; do
	# shellcheck disable=SC2086
	json $options -- setsid -f sh -c 'while [ -e workers ]; do sleep 0.1; done'
	expect_json "$err" 'any(.[].findings[]; .cause == "children-running")' -s
done
rm workers
json -r 20 -- sh -c 'touch-pages 1 & true | cat; wait'
expect_json "$err" '.findings == []'

test_case "each run finds a file on standard input where the first one did"
printf 'skipped\nwanted\n' >input
{ read -r _ && json -r 3 -- cat; } <input
expect_eq "$(echo "$out" | xargs)" 'wanted wanted wanted'
expect_json "$err" '.findings == []'
run hwtally compare -e page-faults:u -r 2 --show-output cat 'cat -' <input
expect_eq "$(grep -c wanted "$err_file")" 6

test_case "a pipe gets a warning, unless it brings nothing"
expect_finding "$(seq 300000 | hwtally stat -e page-faults:u --format json -r 2 -o - -- sort -o /dev/null)" \
	input-not-repeated
expect_finding "$(yes | hwtally compare -e page-faults:u --format json -r 2 cat 'sleep 0.05')" \
	input-not-repeated
expect_finding "$(seq 3 | { sleep 0.2 && json -r 2 -- cat && echo "$err"; })" input-not-repeated
mkfifo unread
seq 3 >unread &
{ wait $! && json -r 2 -- true; } <unread
expect_json "$err" '.findings == []'
mkfifo idle
json -r 2 -- true <>idle
expect_json "$err" '.findings == []'

test_case "a run that fails early is named and left out"
for failing in 1 4; do
	rm -f runs
	json -r 6 -- sh -c 'echo >>runs; [ $(wc -l <runs) -ne $0 ] || exit 3; touch-pages 5000' $failing
	expect_status 3
	expect_json "$err" '.counts[0] | (.runs | length == 5 and min > 5000) and .value > 5000'
	expect_finding "$err" run-failed "1 of 6 .*run $failing \\(status 3\\)"
done
json -r 3 -- false
expect_json "$err" '(.counts[0].runs | length) == 3 and .findings == []'

test_case "the finished runs are reported when the program has gone"
rm runs
printf '#!/bin/sh\necho >>runs; [ $(wc -l <runs) -lt 4 ] || rm app\n' >app
chmod +x app
json -r 6 -- ./app
expect_status 127
expect_json "$err" '.counts[0].runs | length == 4'
expect_finding "$err" exec-failed
expect_finding "$err" run-failed 'run 5 of 6'

test_case "no limit passes on a saved run that crashed"
rank_file 0 3000 1500
rank_file 1 30 15 '. + {exit_status: 139, signal: 11}'
for files in '0.json 1.json' '1.json 1.json'; do
	# shellcheck disable=SC2086
	run hwtally compare --format json --fail-above instructions=1% $files
	expect_status 1
	expect_finding "$out" command-failed 1.json
done

test_case "the total of a series whose writer was killed says so"
sleep 600 &
defer "kill $!"
hwtally stat -p $! -I 10 -e page-faults:u --format json -o killed &
wait_until test -s killed
kill -KILL $!
finish $!
run hwtally report --total --format json killed
expect_finding "$out" file-cut
json -I 10 -o whole -- sleep 0.1
cat killed whole >joined
run hwtally report --total --format json joined
expect_json "$out" 'map(any(.findings[]; .cause == "file-cut")) == [true, false]' -s
series_of 5 1 '{value: 1}' >released
run hwtally report --total --format json released
expect_json "$out" '.findings == []'

test_case "a report that runs out of memory says that"
jq '.regions = [range(4000) as $i | {name: "r\($i)", depth: 0, counts}]' 0.json >large
for mib in $(seq 8 2 40); do
	prlimit --as=$((mib << 20)) hwtally report large >/dev/null || true
done 2>said
expect grep -q no-memory said
expect_eq "$(grep -v -e no-memory -e 'shared libraries' said)" ''

test_case "a second target is refused, and any other value that replaces one is named"
for words in 'stat -C 0 -C 1' 'watch -C 0 --cpus 1' 'msr -a -C 1' \
	'explain -C 0 -C 1' 'program -C 0 -C 1' 'validate -C 0 -C 1'; do
	# shellcheck disable=SC2086
	run hwtally $words
	expect test "$status" -eq 2 -o "$status" -eq 125
	expect_match "$err" 'takes one value, but was given both'
done
for words in 'stat -o a -o b' 'stat -A --per core' 'watch -I 10 -I 20' 'compare -r 2 -r 3' \
	'report --html a --html b' 'info --machine a --machine b' 'list --catalog a --catalog b' \
	'doctor --snapshot a --snapshot b' 'encode --format csv --format json' 'program --pin 0 --pin 1'; do
	# shellcheck disable=SC2086
	run hwtally $words --help
	expect_match "$err" "takes one value, so '${words##* }' replaces"
done
json -r 2 -r 2 -e task-clock:u -- true
expect_json "$err" '.counts | length == 2'

test_case "a rate uses its count's own time"
series_of 2 1 '{value: 6000, enabled_ns: 6000000, running_ns: 6000000, time_ns: 6000000}' >late
run hwtally report --format json -M 'rate=instructions / duration_time' late
expect_json "$out" 'all(.[].metrics[0].value; . == 1e6)' -s
need_whole_machine
hwtally stat -a -A -I 1 --format json -M 'cpus=[cpu-clock] / duration_time / 1e9' -o busy -- sleep 0.5
expect_json "$(cat busy)" '[.[] | select(.elapsed_ns > 4e5).metrics[].value] | length > 2 and max < 1.5' -s
