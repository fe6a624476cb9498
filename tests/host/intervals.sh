#!/bin/sh
# stat -I, with software events.
. "$TESTS/lib.sh"
. "$TESTS/helpers/software.sh"

lines_in() {
	[ -e "$1" ] && [ "$(wc -l <"$1")" -ge "$2" ]
}

test_case "intervals are JSON Lines that tile the run"
run hwtally stat -I 5 --format json -e page-faults:u -o series -- touch-pages 500 6 40
expect_status 0
series=$(cat series)
expect_json "$series" 'length > 2 and (.[0] | has("machine") and has("command"))' -s
expect_json "$series" 'all(.[1:][]; has("machine") or has("command") | not)' -s
expect_json "$series" '(map(.elapsed_ns) | add) == .[-1].time_ns and .[-1].exit_status == 0' -s
expect_json "$series" 'map(.counts[0].value) | add | . > 3000 and . < 3200' -s

test_case "a task that slept counted a true zero"
expect_json "$series" 'all(.[].counts[0]; .status == "counted") and any(.[].counts[0]; .value == 0)' -s

test_case "CSV has one header, and rows of one width"
run hwtally stat -I 1 --format csv -e page-faults:u,task-clock:u -- sleep 0.05
expect_eq "$(grep -c ^kind "$err_file")" 1
expect_eq "$(sed 's/"[^"]*"//g' "$err_file" | awk -F, '{ print NF }' | sort -u | wc -l)" 1

test_case "intervals are flushed as they end, and a missed tick is reported"
hwtally stat -I 10 --format json -e page-faults:u -o live -- sleep 600 &
wait_until lines_in live 2
kill -STOP $!
sleep 0.2
seen=$(wc -l <live)
kill -CONT $!
wait_until lines_in live $((seen + 3))
kill -TERM $!
finish $!
expect_status 143
expect_json "$(cat live)" 'any(.[]; .elapsed_ns > 150e6 and any(.findings[]; .cause == "missed-tick"))' -s

test_case "a table and perf's layout have one warning for all late intervals"
for layout in --format=table '-x,'; do
	rm -f live
	hwtally stat -I 10 "$layout" -e page-faults:u -o live -- sleep 600 2>aside &
	wait_until lines_in live 5
	for pause in 0.1 0.2; do
		kill -STOP $!
		sleep $pause
		seen=$(wc -l <live)
		kill -CONT $!
		wait_until lines_in live $((seen + 5))
	done
	kill -TERM $!
	finish $!
	expect_eq "$(cat live aside | grep -c missed-tick)" 1
	expect_match "$(cat live aside)" '^  [0-9]+ intervals ended late'
done

test_case "a finding is explained once"
run hwtally stat -I 5 --format json -M 'bad=page-faults:u / 0' --allow-missing -- sleep 0.1
expect_json "$err" '[.[].findings[] | select(.cause != "missed-tick") | .message] | length == (unique | length)' -s
expect_json "$err" 'all(.[].metrics[0]; .status == "missing" and .cause != null)' -s

test_case "a closed pipe and a full disk are errors, once the command has finished"
{
	hwtally stat -I 1 -e page-faults:u -o - -- sh -c \
		'until [ -e closed ]; do sleep 0.01; done; sleep 0.1; touch finished' 2>said || echo $? >ended
} | { head -n 1 >/dev/null && exec <&- && touch closed; }
expect_eq "$(cat ended)" 125
expect grep -q 'Broken pipe' said
expect rm finished
run hwtally stat -I 1 -e page-faults:u -o /dev/full -- sh -c 'sleep 0.2; touch finished'
expect_status 125
expect_match "$err" 'write-failed.*No space left'
expect rm finished

test_case "without a command, Ctrl-C ends the series"
need_whole_machine
hwtally stat -a -A -I 10 --format json -e cpu-clock -o machine &
wait_until lines_in machine 3
kill -INT $!
finish $!
expect_status 0
expect_json "$(cat machine)" ".counts | map(.cpu) | length == $(getconf _NPROCESSORS_ONLN)"
