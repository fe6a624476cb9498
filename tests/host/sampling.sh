#!/bin/sh
# Sampling on this machine's kernel. Each page fault is a sample, so the right answers are exact.
# seconds: 8
# shellcheck disable=SC2016 # The dollars in quotes are jq's, or another shell's.
. "$TESTS/lib.sh"
. "$TESTS/helpers/sampling.sh"

can_count -e page-faults:u || skip "$refusal"
cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)

expect_shares() {
	expect_status 0
	expect_json "$err" "$rows"'[value("sixty", "thirty", "ten")] == [6 * $n, 3 * $n, $n]' \
		--argjson n "$1"
	expect_balance
}

# stacks ARGUMENT...: the folded stack of each fault, in $err. They all fit into the ring.
stacks() {
	run hwtally profile --format folded -g -e page-faults:u -c 1 "$@"
}

test_case "three functions get exactly their page faults, on the right lines"
sample -e page-faults -c 1 --by line -- profile-work faults 1000
expect_shares 1000
expect_json "$err" "$rows"'[row("sixty", "thirty", "ten").line] == $lines and
	(row("ten").file | test("^/.*/tests/programs/profile-work.c$")) and
	.counts[0].status == "counted"' \
	--argjson lines "[$(line_of sixty), $(line_of thirty), $(line_of ten)]"

test_case "a period gives a sample for that many events, of each event"
sample -e page-faults:u,minor-faults:u -c 100 --pin "$cpu" -- profile-work faults 1000
expect_json "$err" "$rows"'[row("sixty").counts[] | [.value, .samples]] == [[6000, 60], [6000, 60]]'
expect_balance

test_case "threads are followed, and named"
sample -e page-faults:u -- profile-work threads 500
expect_shares 500
sample -e page-faults:u --by thread -- profile-work threads 500
expect_json "$err" '[.profile.rows[:3][] | .thread] == ["first", "second", "third"]'

test_case "children are followed across fork and exec"
sample -e page-faults:u -- sh -c 'profile-work fork 300; exec profile-work faults 200'
expect_shares 500

test_case "a library that takes the place of another gets its own costs"
for name in one two; do
	echo "void work(volatile char *at, long step, long n) { while (n--) at[n * step] = 1; }" >$name.c
	cc -g -O1 -shared -fPIC -o $name.so $name.c
done
sample -e page-faults:u -- profile-work load 100 ./one.so ./two.so ./one.so
expect_json "$err" '[.profile.rows[] | select(.function == "work") | [.module, .counts[0].value]] ==
	[["one.so", 200], ["two.so", 100]]'

# attach THEN COMMAND...: profiles the work of a "profile-work wait" that is already running.
attach() {
	rm -f to from
	mkfifo to from
	first=$1
	shift
	"$@" <to >from &
	exec 3>to 4<from
	read -r _ <&4
	$first
	sample -e page-faults:u -p $! -- sh -c 'echo >&3; read -r _ <&4'
	exec 3>&- 4<&-
	wait $!
}

test_case "a running process is named from what it has mapped, even if its file is gone"
cp "$(command -v profile-work)" doomed
attach 'rm doomed' ./doomed wait 100
expect_shares 100

test_case "a program in another mount namespace is found through its process"
mkdir inside
if unshare -m mount -t tmpfs none inside 2>/dev/null; then
	attach true unshare -m sh -c 'mount -t tmpfs none inside
		cp "$(command -v profile-work)" inside; exec inside/profile-work wait 100'
	expect_shares 100
else
	skip_case "this user cannot make a mount namespace"
fi

test_case "an inlined function has its own line, and its holder the line of the call"
sample -e page-faults:u --by line -- profile-work inlined 300
expect_json "$err" "$rows"'row("inner") | .line == $line and .inlined_in == "outer" and
	.counts[0].value == 300' --argjson line "$(line_of inner)"
sample -e page-faults:u -- profile-work inlined 300
expect_json "$err" "$rows"'value("outer") == 300'

test_case "generated code is named by its perf map, and a finding says when there is none"
sample -e page-faults:u -- profile-work generated 300 map
defer "rm -f '$out'"
expect_json "$err" "$rows"'value("JS:*made at run time") == 300'
sample -e page-faults:u -- profile-work generated 300
expect_json "$err" "$rows"'found("generated-code") and
	(.profile.rows[0] | .function == "[unknown]" and .counts[0].value == 300)'

test_case "stacks are whole without frame pointers, in a thread and through a signal"
stacks -- profile-work deep 2 3
expect_match "$err" '^_start;.*;main;deep;(descend;){4}run_all;run_part;sixty 12$'
stacks -- profile-work threads 2
expect_match "$err" '^[^[;]*;[^;]*;run_thread;run_part;thirty 6$'
stacks -- profile-work signal 2
expect_match "$err" '^_start;.*;main;in_handler;.*;on_signal;run_all;run_part;ten 2$'

test_case "stacks need no privilege"
# Root without these two capabilities is like any user to perf_event.
[ "$(id -u)" != 0 ] || through='setpriv --bounding-set -perfmon,-sys_admin'
if ${through:-} hwtally stat -e page-faults:u -- true 2>/dev/null; then
	for event in page-faults page-faults:u; do
		sample -g -e $event -c 1 -- profile-work faults 2
		expect_json "$err" "$rows"'row("run_all").counts[0].inclusive >= 20'
	done
	sample -g -- true
	expect_status 0
else
	skip_case "only a privileged user may count here"
fi
through=

test_case "a stack that is too deep keeps its inner frames, and says that it is cut"
sample -g -e page-faults:u -c 7 -- profile-work deep 20 1000
expect_json "$err" "$rows"'found("stack-cut") and row("run_all").counts[0].inclusive >= 150 and
	(row("deep").counts[0].inclusive // 0) < 50'
expect_balance

test_case "with a ring that is too small, the loss is reported and the total is still right"
# The program stops hwtally while it works, so nothing depends on who is faster.
sample -e page-faults:u -c 1 --ring-size 4K -- profile-work flood 1000
expect_json "$err" "$rows"'found("samples-lost") and
	(.counts[0] | .status == "counted" and .value >= 10000 and .value < 10200) and
	(.profile.remainder | length == 1 and .[0].cause == "samples-lost" and
	 .[0].value > 5000)'
expect_balance

test_case "a run that is too short to sample says so"
sample -e page-faults:u -c 1000000 -- true
expect_json "$err" "$rows"'found("no-samples") and .profile.rows == [] and .counts[0].value > 0'
expect_balance

test_case "a profile in which nothing happened says so"
sample -e emulation-faults:u -- true
expect_json "$err" "$rows"'found("no-samples") and .counts[0].value == 0'

test_case "the default is cycles or the clock, and the time goes to the busy functions"
sample -- profile-work time 30000000
expect_json "$err" "$rows"'(.counts | length == 1 and (.[0].event | test("^(cycles|cpu-clock)$"))) and
	([value("sixty", "thirty", "ten")] | add) > .profile.events[0].attributed / 2'
expect_balance

test_case "a metric is worked out for each row"
sample -M 'both=page-faults:u + minor-faults:u' -- profile-work faults 100
expect_json "$err" "$rows"'row("thirty").metrics[0].value == 600'

test_case "an event that cannot be sampled keeps its total, and is refused by itself"
sample -e page-faults:u,duration_time -- true
expect_json "$err" "$rows"'found("cannot-sample") and (.profile.events | length) == 1 and
	.counts[1].value > 0'
sample -e duration_time -- true
expect_status 125
expect_json "$err" "$rows"'found("cannot-sample")'

test_case "a period and a frequency do not go together"
run hwtally profile -c 1 -F 100 -- true
expect_status 125
expect_match "$err" 'not both'
