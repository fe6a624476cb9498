#!/bin/sh
# Commands and processes on this kernel, with software events.
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"

can_count -e page-faults:u || skip "$refusal"

test_case "none of our own work is in the count"
count -e page-faults:u -- known-loop
expect_count 0 counted 1 3

test_case "threads and children are included"
count -e page-faults:u -- count-work pages 1000 fork threads 4 pages 1000
expect_count 0 counted 5000 5300

test_case "the command inherits the user's descriptors, limits and signals, and none of ours"
# A shell blocks every signal while it forks, so grep takes its place.
inherited='ls /proc/$$/fd; ulimit -n; exec grep -E "^Sig(Blk|Ign)" /proc/self/status'
echo 'ulimit -S -n 32; trap "" HUP; exec "$@" 7</dev/null' >confined
run sh confined sh -c "$inherited"
expected=$out
run sh confined hwtally stat -r 2 -o report -e "$(repeat 100 page-faults:u)" -- sh -c "$inherited"
expect_status 0
expect_eq "$out" "$expected
$expected"

test_case "a hard limit on descriptors is named"
echo 'ulimit -n 40; exec "$@"' >confined
through='sh confined'
count -e "$(repeat 100 page-faults:u)" -- true
expect_refusal fd-limit
count --allow-missing -e "$(repeat 50 page-faults:u)" -- true
expect_json "$err" '.counts | .[0].status == "counted" and .[-1].cause == "fd-limit"'
through=

test_case "--pin holds from the first instruction"
cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)
count --pin "$cpu" -e page-faults:u -- grep Cpus_allowed_list /proc/self/status
expect_match "$out" ":.$cpu\$"

test_case "a command that cannot run gives a shell's status"
touch plain
count -e page-faults:u -- ./absent
expect_status 127
count -e page-faults:u -- ./plain
expect_status 126

test_case "a kernel without process descriptors will do"
through='count-obstacle no-pidfd 38'
count -e page-faults:u -- sh -c 'count-work pages 1000; exit 3'
expect_status 3
expect_count 0 counted 1000 1500
through=

test_case "every thread of a process is counted, and those that it starts later"
mkfifo go
count-work threads 4 await go threads 2 pages 1000 &
worker=$!
has_threads() { [ "$(find "/proc/$worker/task" -mindepth 1 -maxdepth 1 | wc -l)" = 5 ]; }
wait_until has_threads
exec 8>go
hwtally stat --format json -I 10 -o series -e page-faults:u -p $worker 8>&- &
wait_until test -s series
wait_until grep -q '"value": *0,' series
exec 8>&-
wait
expect_json "$(cat series)" '[.[].counts[0].value] | add | . >= 8000 and . < 8300' --slurp

test_case "while it slept, it counted a true zero"
expect_json "$(cat series)" '[.[].counts[0]] | all(.status == "counted") and any(.value == 0)' --slurp

test_case "a group can be read while children come and go"
count -I 1 -e page-faults:u,task-clock,minor-faults:u -- count-work threads 16 fork fork fork fork pages 100
expect_status 0
expect_json "$err" 'all(.[].counts[]; .status == "counted") and
	([.[].counts[0].value] | add) >= 1600' --slurp

test_case "an event that happens only in the kernel is not a silent 0 in user mode"
count -e context-switches:u -- true
expect_refusal no-ring ':u'

test_case "a clock says that it ignores the rings"
count -e task-clock:u -- true
expect_json "$err" '.findings[0].cause == "both-rings"'

test_case "choosing a counter is refused, with the backend that can"
count --allow-missing -e instructions@fixed0 -- true
expect_refusal wrong-backend 'msr'

test_case "the example counts its own work"
run env count page-faults:u
expect_match "$out" '^hwt_read: +[1-9][0-9]* page-faults:u$'
expect_match "$out" '^hwt_delta: +[1-9][0-9]* page-faults:u \(counted\)$'
