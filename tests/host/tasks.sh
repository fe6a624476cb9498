#!/bin/sh
# Counts by thread and by process, and the ways to name running ones.
# seconds: 4
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"
. "$TESTS/helpers/software.sh"

faults=page-faults:u
near='def near(n): . >= n and . <= n + 20;'
mkfifo go hold

# Only then does the kernel tell of every thread of a command, however short its life.
count --per thread -e $faults -- count-work threads 20 spin 1
if printf '%s' "$err" | grep -q tasks-unseen; then
	skip "this kernel does not report exits, and this user may not count CPUs"
fi

test_case "a command's threads and children each have a row, with their names"
count --per thread -e $faults -- sh -c 'count-work threads 3 pages 500; count-work pages 900; :'
expect_status 0
expect_json "$err" "$near"'.per == "thread" and .findings == [] and all(.counts[]; .status == "counted")
	and ([.counts[].comm] | sort) == ["count-work", "count-work", "count-work", "count-work", "count-work", "sh"]
	and [.counts[] | select(.tid != .pid) | .value | near(500)] == [true, true, true]'

test_case "a process has the sum of its threads, and a metric of its own"
count --per process -e $faults -M "twice=2*$faults" -- sh -c 'count-work threads 3 pages 500; :'
expect_json "$err" '(.counts | length == 2 and all(has("tid") | not)) and
	(.counts | max_by(.value) | .comm == "count-work" and .value > 1500 and .value < 1800) and
	[.metrics[] | [.pid, .value]] == [.counts[] | [.pid, 2 * .value]]'

test_case "hundreds of short threads keep their own counts of each event"
count --per thread -e task-clock,$faults,minor-faults:u -- count-work threads 10 threads 30 pages 100
expect_json "$err" "$near"'all(.counts[]; .status == "counted") and (.counts | group_by(.tid) | length == 311 and
	all(.[0].value > 1000 and .[1].value == .[2].value) and
	(map(select(.[1].value | near(100))) | length) >= 300)'

test_case "the rows add up to the command's total, with and without a breakdown"
work='count-work threads 4 fork pages 700'
# shellcheck disable=SC2086
count -e $faults -- $work
total=$(printf '%s' "$err" | jq '.counts[0].value')
# shellcheck disable=SC2086
count --per process -e $faults -- $work
expect_json "$err" "(.counts | length) == 5 and ([.counts[].value] | add - $total | fabs) < 100"

test_case "what is still running at the end keeps its counts, if need be in a row that says so"
count --per process -e $faults -- sh -c 'count-work pages 800 mark touched await go &
	until [ -e touched ]; do :; done'
: >go
expect_json "$err" '.counts | max_by(.value) | .value > 800 and
	(.comm == "count-work" or (.comm == "(others)" and (has("pid") | not)))'
expect_json "$err" 'any(.findings[]; .cause == "tasks-mixed") == any(.counts[]; .comm == "(others)")'

test_case "a time limit leaves each task its own row"
count --per process --timeout 500 -e $faults -- sh -c 'exec sleep 600'
expect_json "$err" 'any(.counts[]; .pid > 0) and all(.findings[]; .cause != "tasks-mixed")'

test_case "repeated runs are matched by name, and a task that a run lacks has a zero there"
count --per process -r 3 -e $faults -- sh -c 'count-work pages 600; [ -e once ] || touch once; :'
expect_json "$err" '(.counts | map(.comm) | sort) == ["count-work", "sh", "touch"] and
	(.counts[] | select(.comm == "count-work") | .runs | length == 3 and all(. > 600)) and
	(.counts[] | select(.comm == "touch") | .runs | .[0] > 0 and .[1:] == [0, 0])'

test_case "a saved breakdown is read back whole, as a table and as CSV"
hwtally stat --per thread -e $faults --format json -o saved.json -- count-work threads 2 pages 300
run hwtally report --format json saved.json
expect_json "$out" '.counts == $saved[0].counts' --slurpfile saved saved.json
run hwtally report saved.json
expect_eq "$(grep -Ec '^ *[0-9]+ +[0-9]+ +count-work +3[01][0-9] +counted' "$out_file")" 2
expect_match "$out" "^ +$(jq '[.counts[].value] | add' saved.json) +$faults"
run hwtally report --format csv saved.json
expect_eq "$(awk -F , 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
	{ print $at["pid"], $at["tid"], $at["comm"] }' "$out_file")" \
	"$(jq -r '.counts[] | "\(.pid) \(.tid) \(.comm)"' saved.json)"

test_case "a thread's name stays text"
name=$(printf '=a,"\033[31m')
run hwtally stat --per thread -e $faults -- sh -c "printf '%s' '$name' >/proc/self/comm"
expect_match "$err" '=a,"\\x1b\[31m'
run hwtally stat --per thread -e $faults -I 1000 -- sh -c "printf '%s' '$name' >/proc/self/comm; sleep 0.1"
expect_no_match "$err" "$(printf '\033')"

# A parent with two children, under a name that nothing else has. Each waits for the pipe "go".
server=srv-$$-long-name-of-a-server
cp "$(command -v count-work)" "$server"
start_server() {
	rm -f ready*
	sh -c "./$server mark ready1 await go pages 1000 & ./$server mark ready2 await go pages 2000 & wait" &
	parent=$!
	wait_until test -e ready1 -a -e ready2
	wait_until has_blocked
}

has_blocked() {
	children=$(cat "/proc/$parent/task/$parent/children")
	for child in $children; do
		grep -q '^State:.S' "/proc/$child/status" || return 1
	done
}

release() {
	echo ": >go; while [ -e /proc/$parent/fd/0 ]; do sleep 0.01; done"
}

test_case "a process is counted with the children that it already has"
start_server
count -p "$parent" --children --per process -e $faults -- sh -c "$(release)"
expect_json "$err" "$near"'.findings == [] and (.target | test("^process [0-9]+ with children$")) and
	([.counts[].value] | sort | length == 3 and (.[1] | near(1000)) and (.[2] | near(2000)))'
start_server
count -p "$parent" -e $faults -- sh -c "$(release)"
expect_json "$err" '.counts[0].value < 100 and (.findings[0].fix | test("--children"))'
start_server
count -p "$parent" --per process -e $faults -- sh -c "$(release)"
expect_json "$err" '(.counts | length) == 1 and .counts[0].value < 100'

test_case "processes are chosen by name, by pattern and by list, and each is counted once"
for list in "$server" "srv-$$-*" ids "srv-$$-*,$server"; do
	start_server
	# shellcheck disable=SC2086
	[ "$list" != ids ] || list=$(printf '%s,' $children $children | sed 's/,$//')
	count -p "$list" -e $faults -- sh -c "$(release)"
	expect_count 0 counted 3000 3040
done

test_case "CPU times are the target's alone, and are not added up over a parent and its child"
count -p $$ -e $faults -- true
expect_json "$err" 'has("user_ns") | not'
count -p $$,$PPID -e user_time -- touch ran
expect_refusal unsupported-event
expect_not test -e ran

test_case "without a command, counting ends when the last process has"
sleep 0.1 &
first=$!
sh -c "while [ -e /proc/$first/fd/0 ]; do sleep 0.05; done; sleep 0.1; : >last" &
count -p "$first" -p $! -e $faults
expect test -e last

test_case "-t counts the named threads alone"
sleepers 3 pool <hold >started &
pool=$!
exec 3>hold
wait_until grep -q ready started
# shellcheck disable=SC2046
set -- $(cd /proc/$pool/task && printf '%s\n' * | grep -vx $pool)
count -t "$1,$2" --per thread -e task-clock -- true
expect_json "$err" "[.counts[] | [.pid, .tid, .comm]] == ([[$pool, $1, \"pool\"], [$pool, $2, \"pool\"]] | sort)"

test_case "the children of a process with many threads are found too"
mkfifo crowd
sh -c 'count-work await go & echo $! >child; exec sleepers 1500' <crowd >crowded 3>&- &
exec 4>crowd
wait_until grep -q ready crowded
count -p $! --children --per process -e task-clock -- true
expect_json "$err" "[.counts[].pid] == ([$!, $(cat child)] | sort)"
exec 4>&-
: >go

test_case "too few descriptors for the threads stop it before the command starts"
through='prlimit --nofile=24'
count -p $pool --per thread -e task-clock,cpu-clock,$faults,minor-faults:u,major-faults:u -- touch ran
through=
expect_refusal fd-limit
expect_not test -e ran
exec 3>&-

test_case "a child that starts later gets a row, and the time before it was found is told"
sh -c 'count-work await go; for i in 1 2 3 4 5 6 7 8 9; do count-work spin 100000; done
	count-work mark late await hold pages 1500 mark touched2 await go; :' &
parent=$!
count -p "$parent" --children --per process -e task-clock,$faults -- sh -c "
	: >go; until [ -e late ]; do sleep 0.01; done
	sleep 2.5; : >hold; until [ -e touched2 ]; do sleep 0.01; done"
: >go
expect_status 0
expect_json "$err" 'any(.counts[]; .comm == "count-work" and .event != "task-clock" and .value >= 1500 and
		.status == "suspect" and .cause == "tasks-unseen")
	and all(.counts[] | select(.pid == '"$parent"'); .status == "counted")
	and any(.findings[]; .cause == "tasks-unseen") and
	[.counts[] | select(.comm == "(others)") | .status] == ["counted", "missing"]'

test_case "intervals have the threads that live, and add up by thread"
hwtally stat --per thread -I 50 -e $faults --format json -o series.jsonl -- \
	sh -c 'count-work await go pages 400 & sleep 1; : >go; wait; sleep 0.2'
expect_json "$(jq -s . series.jsonl)" '(.[-1].counts | all(.comm != "count-work")) and
	([.[].counts[] | select(.comm == "count-work") | .value] | add >= 400) and
	([.[].counts[] | select(.pid > 0)] | group_by(.tid) | map(map(.status)) |
		all(.[1:] | all(. == "counted")) and any(.[0] == "suspect"))'
run hwtally report --html page.html series.jsonl
expect_status 0

test_case "the machine's processes have their own counts, and their times fill the CPUs'"
if can_count -a -e cpu-clock; then
	count -a --per thread -e cpu-clock,$faults -- "./$server" threads 2 pages 3000
	expect_json "$err" "$near"'any(.findings[]; .cause == "tasks-mixed") or
		[.counts[] | select(.comm == $name[:15] and .tid != .pid and .unit == "") | .value | near(3000)]
		== [true, true]' --arg name "$server"
	expect_json "$err" '.machine.cpus * .elapsed_ns * 0.99 <= ([.counts[] | select(.unit == "ns").value] | add)'
else
	skip_case "$refusal"
fi

test_case "a target that matches nothing, or options that conflict, stop before the command"
while read -r cause options; do
	set -f
	# shellcheck disable=SC2086
	run hwtally stat -e $faults $options -- touch ran
	set +f
	expect_status 125
	expect_match "$err" "$cause"
	expect_not test -e ran
done <<END
no.process.is.named -p no-such-$$
no.process.is.named -p $$,no-such-$$*
no.process.4194305 -p 4194305
empty.item -p $$,
no.thread.4194305 -t 4194305
chosen.by.its.ID -t sh
no-cgroup -G no-such-$$*
no-cgroup -G /,no-such-$$
no-such-$$.service --unit no-such-$$
has.children --children
together.with -p $$ -G /
together.with -t $$ -a
by.cgroup --per cgroup
passes --per process --passes
regions --per process --regions
cannot.tell.threads --per thread --backend msr
END
