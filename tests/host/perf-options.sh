#!/bin/sh
# The options and events that stat has from perf: what they count, and what they refuse.
# shellcheck disable=SC2016
. "$TESTS/lib.sh"
. "$TESTS/helpers/software.sh"

json() {
	run hwtally stat --format json "$@"
}

faults() {
	json -e page-faults:u "$@"
}

test_case "mistakes stop before the command starts, with the reason"
mkfifo commands answers
: >plain
while IFS='|' read -r options reason; do
	eval "run hwtally stat $options -- touch ran" </dev/null
	expect_status 125
	expect_match "$err" "$reason"
	expect_not test -e ran
done <<'END'
-x, -j|choose one of -x, -j and --format
-j --format csv|choose one of
-x ''|needs a separator
-x, --regions|no place for regions
-o a --log-fd 2|choose one of -o and --log-fd
--log-fd 77|descriptor 77 is not open
--log-fd 3 3<plain|descriptor 3 is not open for writing
--table|needs -r
--interval-count 2|needs -I
-I 10 --summary --format json|hwtally report sums
-D -1|needs --control
-D -2|-D takes
-D 5x|-D takes
-D 10 --estimate|do not go with --estimate
--timeout 0|--timeout takes
--timeout 1e3|--timeout takes
-I 500us|-I takes from 1
--all-user --all-kernel|choose --all-user or --all-kernel
--td-level 1|needs --topdown
-g -e '{cs},faults'|groups of their own
-r 0|while hwtally stat
--control commands|write --control fifo:
--control fifo:absent|make it with mkfifo
--control fifo:plain|is not a FIFO
--control fifo:commands,commands|come back as commands
--control fd:77|not open for reading
--control fd:5 5<plain|not a pipe
--control fifo:commands --regions|does not go with
--pre 'exit 3'|--pre ended with status 3
--per-node -e cs:k|cannot be broken down by node
-a -A -e user_time|cannot be broken down by cpu
-i -e user_time|some of a process's threads
--for-each-cgroup '^(a)'|a shell's patterns
-e page-faults:G|tell a guest from its host
-e mem:nowhere|address must be a number
-e mem:0x1000/3|length must be
-e mem:0x1000:q|access must be
-e 'no_such_system:*'|unknown event
-T|use -e tx-start
--filter=x|no equivalent
END

test_case "the command's user and system time are its events' too, and are saved"
json -e duration_time,user_time,system_time -o times.json -- touch-pages 5000
expect_json "$(cat times.json)" '[.counts[].value] == [.elapsed_ns, .user_ns, .system_ns] and
	.user_ns + .system_ns > 0'
run hwtally report times.json
expect_match "$out" '^ +[0-9.]+  s system$'
json -e duration_time,user_time -I 5 -- sleep 0.03
expect_json "$err" 'all(.[]; .counts[0].value == .elapsed_ns and (has("user_ns") | not))' -s

test_case "the default report has rates, and one line for an absent PMU"
run hwtally stat true
expect_match "$err" 'task-clock .* [0-9.]+ CPUs used$'
expect_match "$err" 'page-faults .* [0-9.]+ [KM]?/sec$'
if hwtally stat -e cycles:u true 2>&1 | grep -q no-pmu; then
	expect_eq "$(grep -c 'no-pmu' "$err_file")" 1
	run hwtally stat -v true
	expect_match "$err" 'cycles +missing: no-pmu'
	run hwtally stat -x, -e cycles true
	expect_status 0
	expect_eq "$err" '<not supported>,,cycles,0,100.00,,'
fi

test_case "-i leaves the children out, and says so"
faults -i -- sh -c 'touch-pages 5000; true'
expect_json "$err" '.counts[0] | .value < 1000 and .status == "counted"'
expect_json "$err" '[.findings[].cause] == ["no-inherit"]'

exec 8<>commands 9<>answers
say='say() { echo "$1" >&8; read -r _ <&9; };'

test_case "only what happens while counting is enabled is counted"
for channel in fd:8,9 fifo:commands,answers; do
	faults -D -1 --control $channel -- sh -c "$say touch-pages 9000; say enable; touch-pages 1000
		say disable; touch-pages 9000; say ' ENABLE'; touch-pages 1000; say disable; touch-pages 9000"
	expect_status 0
	expect_json "$err" '(.counts[0].value | . > 2000 and . < 3000) and (has("user_ns") | not) and
		[.findings[].cause] == ["paused"]'
done

test_case "a series leaves out the intervals of a pause, and still sums to the total"
faults -I 5 -o series --control fd:8,9 -- sh -c "$say touch-pages 1000; say disable
	touch-pages 9000; sleep 0.1; say enable; touch-pages 1000"
expect_json "$(cat series)" 'all(.[]; .elapsed_ns > 0) and
	.[-1].time_ns > ([.[].elapsed_ns] | add) + 90e6' -s
run hwtally report --format json series
expect_json "$out" '[.[].counts[0].value] | add | . > 2000 and . < 3000' -s

test_case "an unknown command is answered and named, and a channel may end"
faults --control fd:8,9 -- sh -c "$say say start"
expect_json "$err" 'any(.findings[]; .message | test("sent .start."))'
expect_json "$(true | hwtally stat -e page-faults:u --format json --control fd:0 -o - sleep 0.05)" \
	'.counts[0].status == "counted" and .findings == []'

test_case "a run that was never counted has no count, and fails"
for options in '-D 1h' '-D -1 --control fd:8' '-D 1h -I 1000'; do
	# shellcheck disable=SC2086
	json $options -- true
	expect_status 125
	expect_json "$err" '.counts[0] | .value == null and .cause == "not-started"'
done
run hwtally stat -x, -D 1h -e page-faults:u true
expect_eq "$err" '<not counted>,,page-faults:u,0,100.00,,missing: not-started'

test_case "a delay ends by itself"
faults -D 20ms -I 10 -o delayed -- sh -c 'until [ -s delayed ]; do sleep 0.01; done; touch-pages 1000'
expect_json "$(cat delayed)" '[.[].counts[0].value] | add > 1000' -s

test_case "the time limit ends the command with SIGTERM, which is no failure"
faults --timeout 0.05s -r 2 -- sleep 600
expect_status 0
expect_json "$err" '.elapsed_ns >= 50e6 and [.findings[].cause] == ["timed-out"]'
faults --timeout 1h -- sh -c 'exit 3'
expect_status 3

test_case "after the last interval the command runs on, and its status is kept"
faults -I 10 --interval-count 2 -o counted -- sh -c \
	'until [ "$(wc -l <counted)" = 2 ]; do sleep 0.01; done; exit 4'
expect_status 4
expect_json "$(cat counted)" '[.[].more] == [true, null]' -s

test_case "--pre and --post surround each run, uncounted"
faults -r 2 --pre 'touch-pages 5000; echo pre' --post 'echo post' -- echo run
expect_eq "$(echo "$out" | xargs)" 'pre run post pre run post'
expect_json "$err" '.counts[0].value < 1000'
faults --post false -- true
expect_status 125
expect_json "$err" '.counts[0].value > 0 and .findings[0].cause == "step-failed"'

test_case "--append keeps what the file holds, with one header for CSV"
for _ in 1 2; do
	hwtally stat -e page-faults:u --format csv -o rows --append true
	hwtally stat -e page-faults:u -x, -o perf-rows --append true
done
expect_eq "$(cut -d , -f 1 rows | xargs)" 'kind count count'
expect_eq "$(grep -c -e '^# started on' -e ',page-faults:u,' perf-rows)" 4

test_case "a doubt stands in the last column, and findings stay off the parsers' stream"
: >waiting
linger='while [ -e waiting ]; do sleep 0.1; done'
run hwtally stat -x, -e page-faults:u setsid -f sh -c "$linger"
expect_eq "$(echo "$err" | cut -d , -f 3,7-)" 'page-faults:u,warning: children-running'
run hwtally stat -j -o perf.json -e page-faults:u setsid -f sh -c "$linger"
expect_match "$err" '^warning: children-running'
expect_json "$(tail -n +3 perf.json)" '."metric-unit" == "warning: children-running"'
rm waiting
run hwtally stat -x, -M 'void=[page-faults:u]/0' true
expect_status 125
expect_match "$err" '^,,,,,,void \(missing: division-by-zero\)$'

test_case "a cgroup that perf's list repeats is one cgroup, and its row has each event once"
if can_count -G / -e cs; then
	run hwtally stat -x ';' -e cs,faults -G /,/ true
	expect_eq "$(cut -d ';' -f 3,4 "$err_file" | xargs)" 'cs;/ faults;/'
	json -e cs,faults,cs -G / --per cgroup true
	expect_json "$err" '[.counts[].event] == ["cs", "faults"]'
else
	skip_case "$refusal"
fi

test_case "--metric-only gives a column to each metric"
run hwtally stat -x';' --metric-only -M 'one=[page-faults:u]/[page-faults:u],two=2*one' true
expect_eq "$(echo "$err" | xargs)" 'one;two 1.000000;2.000000'

test_case "--no-big-num, --table, -n and --quiet"
run hwtally stat --no-big-num -e page-faults:u touch-pages 2000
expect_match "$err" ' 2[0-9]{3} +page-faults'
run hwtally stat -n -r 3 --table true
expect_eq "$(grep -cE '^ +[123] +[0-9.]+ +[-+][0-9.]+$' "$err_file")" 3
expect_no_match "$err" counted
run hwtally stat --quiet sh -c 'exit 5'
expect_status 5
expect_eq "$err" ''

test_case "perf's names of metrics work in any letter case"
. "$TESTS/helpers/dump.sh"
intel_dump skylake 0x000506e3
for pair in IPC=ipc TopdownL1=topdown-l1 tma_frontend_bound=frontend-bound Retiring=retiring \
	CPI:u=cycles-per-instruction:u; do
	run hwtally encode --machine skylake -M "${pair%=*}"
	expect_status 0
	expect_eq "$out" "$(hwtally encode --machine skylake -M "${pair#*=}")"
done

test_case "a breakpoint counts the writes to its address"
address=$(known-writes)
if can_count -e "mem:$address:w:u"; then
	json -e "{mem:$address/8:w:u,page-faults:u},mem:$address/4:rw:u" -- known-writes 100
	expect_json "$err" '[.counts[0, 2].value] == [100, 100]'
else
	skip_case "$refusal"
fi

test_case "dies and nodes are saved by those names"
if can_count -a -e cpu-clock; then
	for per in die node; do
		json -a --per-$per -e cpu-clock -o $per.json true
		expect_json "$(cat $per.json)" '.per == $per and all(.counts[]; has($per))' --arg per $per
		expect_match "$(hwtally report $per.json)" "$per [0-9]+ .* cpu-clock"
	done
else
	skip_case "$refusal"
fi
