#!/bin/sh
# stat as a command: exit statuses, refusals, signals, files and repeats.
. "$TESTS/lib.sh"
. "$TESTS/helpers/software.sh"

json() {
	run hwtally stat --format json -e page-faults:u "$@"
}

test_case "a count follows the work, and leaves standard output to the command"
json -- touch-pages 0
none=$(printf '%s' "$err" | jq '.counts[0].value')
json -- sh -c 'echo hello; exec touch-pages 0'
expect_eq "$out" hello
json touch-pages 3000
expect_status 0
expect_json "$err" ".counts[0].value - $none | . > 2980 and . < 3020"
expect_json "$err" '.schema == 1 and .backend == "perf" and .command == ["touch-pages", "3000"]'
expect_json "$err" '.counts[0] | .event == "page-faults:u" and .status == "counted"'

test_case "options end where the command begins"
run hwtally stat -e page-faults:u echo -e --format
expect_status 0
expect_match "$out" 'format'

test_case "the exit status is the command's"
json -- sh -c 'exit 42'
expect_status 42
json -- sh -c 'kill -KILL $$'
expect_status 137
expect_json "$err" '.signal == 9 and .counts[0].value > 0'
run hwtally stat -e page-faults:u -- sh -c 'ulimit -c 0; kill -SEGV $$'
expect_status 139
expect_match "$err" 'killed by signal 11'
json -- ./absent
expect_status 127
touch plain
json -- ./plain
expect_status 126
expect_json "$err" '.findings[0].cause == "exec-failed"'

test_case "bad input is refused before the command, and the output file survives"
for options in '-e cylces' '-C 0-' '-C 8191' '-p 2147483646' '-p no-such-name' '-G no/such/group' \
	'--pin 8191' '-M nonsense' '-r 0' '-I 0' '-I 10 -r 2' '--per nowhere' -A '--backend what' \
	'--format xml' '--per cgroup' '--passes -A' '--estimate --backend msr'; do
	echo precious >kept
	# shellcheck disable=SC2086
	run hwtally stat -e page-faults:u $options -o kept -- touch ran
	expect_status 125
	expect_eq "$(cat kept)" precious "the file after $options"
	expect_not test -e ran
done
run hwtally stat -e page-faults:u -o kept -- ./absent
expect_eq "$(cat kept)" precious
run hwtally stat -e page-faults:u -o new -- ./absent
expect_not test -e new
for file in no/folder/file . ''; do
	run hwtally stat -e page-faults:u -o "$file" -- touch ran
	expect_status 125
	expect_not test -e ran
done

test_case "an unknown event gets the nearest names, in the format asked for"
json -e cylces -- true
expect_json "$err" '.findings[0] | .cause == "unknown-event" and (.fix | test("cycles"))'
run hwtally stat --format csv -e cylces -- true
expect_match "$err" '^finding,.*unknown-event'

test_case "a report replaces a longer file, and shares a stream with the command"
seq 10000 >long
json -o long -- true
expect_eq "$err" ''
expect_json "$(cat long)" '.counts | length == 1'
hwtally stat -e page-faults:u -o /dev/stdout -- echo first >both
expect_eq "$(head -n 1 both)" first
expect grep -q page-faults both

test_case "a full disk is an error"
run hwtally stat -e page-faults:u -o /dev/full -- true
expect_status 125
expect_match "$err" 'No space left'

test_case "two runs cannot write one file"
run hwtally stat -e page-faults:u -o same -- hwtally stat -e page-faults:u -o same -- true
expect_status 125
expect_match "$err" 'another run'
expect grep -q 'exit status 125' same

test_case "the command inherits no descriptor and no blocked signal"
inherited='ls /proc/$$/fd; exec grep SigBlk /proc/self/status'
run hwtally stat -e page-faults:u -o file -- sh -c "$inherited"
expect_eq "$out" "$(sh -c "$inherited")"

test_case "a signal reaches the command, and there is still a report"
for signal in INT:130 TERM:143; do
	rm -f ready
	hwtally stat --format json -e page-faults:u -o signalled -- \
		sh -c 'touch ready; exec sleep 600' &
	wait_until test -e ready
	kill "-${signal%:*}" $!
	finish $!
	expect_status "${signal#*:}"
	expect_json "$(cat signalled)" '.counts[0].value > 0'
done

test_case "repeats give each run, the mean and the spread"
echo 0 >size
# shellcheck disable=SC2016
json -r 3 -- sh -c 'read n <size; echo $((n + 4000)) >size; exec touch-pages $n'
expect_json "$err" '.counts[0] | (.runs | length) == 3 and (.stddev - 4000 | fabs) < 50'
expect_json "$err" '.counts[0] | (.value - (.runs | add) / 3 | fabs) <= 0.5'
run hwtally stat -e page-faults:u -r 2 -- true
expect_match "$err" '\+-[0-9.]+%'

test_case "a run that a signal cuts short stays out of the mean"
rm -f ready runs
# shellcheck disable=SC2016
hwtally stat --format json -e page-faults:u -r 9 -o cut -- sh -c \
	'echo >>runs; [ $(wc -l <runs) -lt 3 ] || { touch ready; exec sleep 600; }' &
wait_until test -e ready
kill -TERM $!
finish $!
expect_status 143
expect_json "$(cat cut)" '(.counts[0].runs | length) == 2 and any(.findings[]; .cause == "interrupted")'

test_case "that holds if the signal and the command's end are seen together"
rm -f runs
# shellcheck disable=SC2016
json -r 9 -- sh -c 'echo >>runs; [ $(wc -l <runs) -eq 3 ] || exit 0
	kill -STOP $PPID; kill -TERM $PPID
	(until grep -q "^State:.Z" /proc/$$/status; do sleep 0.01; done; kill -CONT $PPID) &'
expect_status 143
expect_json "$err" '(.counts[0].runs | length) == 2'

test_case "repeats that end in the first run say so"
# shellcheck disable=SC2016
json -r 9 -- sh -c 'trap "" TERM; kill -TERM $PPID'
expect_status 143
expect_json "$err" 'any(.findings[]; .cause == "interrupted" and (.message | test("1 of 9")))'

test_case "the rarer signals reach the command too"
for signal in USR1 VTALRM IO RTMIN; do
	json -- sh -c "trap 'exit 7' $signal; kill -s $signal \$PPID; while :; do sleep 0.01; done"
	expect_status 7
	expect_json "$err" '.counts[0].value > 0'
done

test_case "a message that comes as the command ends is no request to stop"
# shellcheck disable=SC2016
json -r 20 -- sh -c 'trap "" USR1; kill -s USR1 $PPID'
expect_status 0
expect_json "$err" '.counts[0].runs | length == 20'

test_case "the default set counts what it can, and explains the rest"
run hwtally stat --format json -- true
expect_status 0
expect_json "$err" 'any(.counts[]; .event == "page-faults" and .value > 0)'
# shellcheck disable=SC2016
expect_json "$err" '[.findings[].cause] as $explained | all(.counts[] | select(.status == "missing");
	.value == null and (.cause | IN($explained[])))'

test_case "the events of -e keep their order, and are shared with -M where that allows"
listed() {
	run hwtally stat --format json -e "$1" -M "x=$2" -- true
	expect_json "$err" "[.counts[].event] == (\"$3\" / \" \") and .metrics[0].value != null"
}
a=page-faults:u b=minor-faults:u c=major-faults:u
listed $a,$b,$c "$b + $a" "$a $b $c"
listed $c,$a "$b + $a" "$c $a $b"
listed $a,$c "$b + $a" "$a $c $b"
listed $a,$a "2 * $a" "$a $a"
json -e 'task-clock}' -M 'x=page-faults:u' -- true
expect_status 125

test_case "a metric that ends missing fails the run, unless that is allowed"
run hwtally stat --format json -M 'bad=page-faults:u / 0' -- true
expect_status 125
expect_json "$err" '.metrics[0].status == "missing"'
run hwtally stat -M 'bad=page-faults:u / 0' -- sh -c 'exit 3'
expect_status 3
run hwtally stat --allow-missing -M 'bad=page-faults:u / 0' -- true
expect_status 0

test_case "a table groups digits, and has colour only on a terminal"
run hwtally stat -e page-faults:u,task-clock:u -- touch-pages 2000
expect_match "$err" '2,[0-9]{3} +page-faults:u +counted'
expect_match "$err" ' ms +task-clock:u'
escape=$(printf '\033')
expect_no_match "$err" "$escape"
on_terminal() {
	run env TERM=xterm "$1" script -qec 'hwtally stat -e page-faults:u true' /dev/null </dev/null
}
on_terminal NO_COLOR=
expect_match "$out" "$escape"
on_terminal NO_COLOR=1
expect_no_match "$out" "$escape"

test_case "a command's words stay text"
run hwtally stat -e page-faults:u -- true "${escape}[2J"
expect_no_match "$err" "$escape"
json -- true "$(printf 'a"\\\n\377')"
expect_json "$err" '.command[1] == "a\"\\\n\ufffd"'

test_case "the locale changes neither CSV nor JSON"
localedef -i de_DE -f UTF-8 "$tmp/de_DE.UTF-8"
in_german() {
	run env LOCPATH="$tmp" LC_ALL=de_DE.UTF-8 "$@"
}
in_german printf %.1f 1
expect_eq "$out" 1,0 "the test's locale"
in_german hwtally stat --format csv -M 'half=0.5 + 0 * page-faults:u' -- true
expect_match "$err" '^metric,,half,0\.5,'
in_german hwtally stat --format json -M 'half=0.5 + 0 * page-faults:u' -- true
expect_json "$err" '.metrics[0].value == 0.5'
