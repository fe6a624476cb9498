#!/bin/sh
# How compare runs commands: their words, streams and steps, and baselines that are saved from them.
# shellcheck disable=SC2016 # The filters are jq's, and the commands are for compare.
# seconds: 8
. "$TESTS/lib.sh"
. "$TESTS/helpers/software.sh"
. "$TESTS/helpers/compare.sh"

once() {
	compare_json -e page-faults:u -r 1 --warmup 0 --show-output "$@"
}

test_case "quoting gives the words that a shell would give, without one"
while IFS= read -r words; do
	once "printf '<%s>' $words" true
	expect_eq "$err" "$(sh -c "printf '<%s>' $words")" "$words"
	expect_json "$out" '.shell == false'
done <<'END'
'select * from t; -- $x' "a  b" c\ d
'' "" a''b "it's" 'say "x"' "\"\\\$\n" \'
a=b x#y z~ {} ! "~" '#'
END

test_case "other syntax brings in a shell, and the report says so"
for command in 'true | true' 'echo $HOME' 'echo "$HOME"' 'A=1 true' 'echo *' 'echo ~' 'cd "/"' \
	'true # why' 'true
true'; do
	once true "$command"
	expect_status 0
	expect_json "$out" '.shell and any(.findings[]; .cause == "shell")'
done
run hwtally compare -e page-faults:u -r 2 true 'true; true'
expect_match "$out" '^A: true \(2 runs, in a shell\)'

test_case "a crash in any part of a command fails a gate, and makes no baseline"
printf '#!/bin/sh\nkill -SEGV $$\n' >crash && chmod +x crash
for command in './crash | cat' 'true | ./crash | cat | cat' './crash; true' './crash | cat; true' \
	'./crash | cat && true' 'false | cat' './crash
true' 'yes | head -n 1 && ./crash' 'yes | head -n 1; ./crash'; do
	once --fail-above page-faults:u=9999% true "$command"
	expect_status 1
	expect_finding "$out" command-failed 'or a part of it'
	once --save crashed.json "$command"
	expect test ! -e crashed.json
done

test_case "a part may fail where the command says so, where its reader has ended, or outside a gate"
for command in '(./crash || true) | cat' './crash || true' 'yes | head -n 1' 'test "$(echo "a\tb" | wc -c)" = 4'; do
	once --save piped.json "$command"
	once --fail-above page-faults:u=9999% piped.json "$command"
	expect_status 0
	expect_json "$out" 'all(.findings[]; .cause != "results-differ")'
done
once true 'false | cat; false; true'
expect_status 0

test_case "output goes to a pipe, which never fills, and is not waited for"
once 'test -p /dev/stdout' 'test -p /dev/stdout'
expect_status 0
run hwtally compare -e page-faults:u -r 1 'head -c 30000000 /dev/zero' 'seq 3'
expect_status 0
touch linger
defer 'rm -f linger'
once true "setsid -f sh -c 'exec 2>&-; while [ -e linger ]; do sleep 0.1; done'"
rm linger
expect_finding "$out" children-running

test_case "the steps run in order, and each run gets the whole input"
compare_json -e page-faults:u -r 2 --warmup 0 --input made --setup 'echo in >made; echo setup >log' \
	--prepare 'cat >/dev/null; echo a >>log' --prepare 'echo b >>log' --cleanup 'echo end >>log' \
	'tee -a log' 'sed -n "s/in/IN/w /dev/stderr"'
expect_status 0
expect_eq "$(xargs <log)" 'setup a in b b a in end'
expect_match "$err" IN
for input in absent . /dev/zero; do
	once --input $input cat cat
	expect_status 1
	expect_match "$err" $input
done

test_case "the steps are not counted"
compare_json -e page-faults:u -r 3 --prepare true --prepare 'touch-pages 5000' \
	'touch-pages 100' 'touch-pages 100'
expect_json "$out" '.changes[0] | (.b.mean - .a.mean | fabs) < 50'

test_case "a step or a command that fails is a failure, and the cleanup still runs"
for words in '--setup false true' '--prepare false true' false; do
	# shellcheck disable=SC2086
	once --cleanup 'touch cleaned' $words true
	expect_status 1
	expect rm cleaned
done
once --cleanup false true true
expect_status 1
expect_finding "$out" step-failed cleanup

test_case "beside a command, a program is meant even if a folder has its name"
mkdir sort
once true sort
expect_json "$out" '[.operands[].kind] == ["command", "command"]'

test_case "three commands take turns"
compare_json -e page-faults:u -r 2 --warmup 0 --show-output 'printf A' 'printf B' 'printf C'
expect_eq "$err" ABCCBA

test_case "a saved baseline keeps each run's metrics and region times"
run hwtally compare -r 4 --regions -M 'twice=2 * page-faults:u' --save saved/base.json 'region-work nested 50'
expect_status 0
hwtally stat -r 4 --regions -M 'twice=2 * page-faults:u' --format json -o stat.json -- region-work nested 50
for file in saved/base.json stat.json; do
	expect_json "$(cat $file)" '[., .regions[] | .metrics[0].runs == [.counts[0].runs[] * 2]] +
		[.regions[] | (.time_runs_ns | length) == 4 and (.time_runs_ns | add / 4 | round) == .time_ns] | all'
done
run hwtally stat -r 3 -M 'rate=[page-faults:u] / duration_time' --format json -- true
expect_json "$err" '[[.metrics[0].runs, .counts[0].runs, .elapsed_runs_ns] | transpose[] |
	(.[0] * .[2] / 1e9 - .[1] | fabs) < 1e-6] == [true, true, true]'
compare_json stat.json saved/base.json
expect_json "$out" 'all(.changes[]; .a.runs == 4 and .b.runs == 4 and .low != null)'

test_case "a command takes over the baseline's events, metrics and regions"
compare_json -r 3 saved/base.json 'region-work nested 100'
expect_status 0
expect_json "$out" '[.changes[] | select(.region == "outer/inner" and .kind != "time") |
	[.name, (.change * 10 | round)]] == [["page-faults:u", 10], ["twice", 10], ["calls", 0]] and
	all(.findings[]; .cause != "results-differ")'
for gate in twice@outer/inner page-faults@outer/inner; do
	compare_json -r 3 --fail-above $gate=50% saved/base.json 'region-work nested 100'
	expect_status 1
	expect_finding "$out" above-limit "^${gate%@*}"
done

test_case "a changed environment or output is named"
run env EXTRA=1 hwtally compare --format json -r 2 saved/base.json 'region-work nested 50'
expect_finding "$out" results-differ 'environments differ'
hwtally stat -r 2 -e page-faults:u --format json -o null.json -- true >/dev/null
compare_json -r 2 null.json true
expect_finding "$out" results-differ 'A wrote to the null device, and B to a pipe'
hwtally compare -r 2 -e page-faults:u --fixed-environment --save fixed.json env >/dev/null
run env EXTRA=1 hwtally compare -r 2 --show-output fixed.json env
expect_match "$err" '^PATH='
expect_no_match "$out$err" 'EXTRA|results-differ'

test_case "a baseline is kept when the new run fails, and from being its own successor"
cp fixed.json kept
run hwtally compare --save fixed.json false
expect_status 1
run hwtally compare --save fixed.json fixed.json true
expect_status 1
expect cmp fixed.json kept

test_case "a gate counts only what its limits need"
for trial in 'page-faults:u=500%|page-faults:u elapsed' 'elapsed=99999%|task-clock elapsed'; do
	compare_json -r 2 --fail-above "${trial%|*}" true true
	expect_eq "$(echo "$out" | jq -r '.changes[].name' | xargs)" "${trial#*|}"
done
compare_json -r 2 --fail-above page-faults@outer=500% 'region-work nested' 'region-work nested'
expect_status 0
run hwtally compare --fail-above page-fautls=1% 'touch ran' 'touch ran'
expect_status 1
expect_match "$err" 'did you mean page-faults'
expect test ! -e ran

test_case "a failed limit on a real count lists the function behind it"
cat >pages.c <<'END'
#include <stdlib.h>
static char memory[9000][65536];
__attribute__((noinline)) void steady(void) { for (int i = 0; i < 1000; i++) ((volatile char *)memory[i])[0]; }
__attribute__((noinline)) void growing(int n) { while (n--) ((volatile char *)memory[1000 + n])[0]; }
int main(int argc, char **argv) { steady(); growing(atoi(argv[1])); return 0; }
END
cc -O1 -o pages pages.c
compare_json -r 3 --fail-above page-faults:u=10% './pages 0' './pages 8000'
expect_status 1
expect_json "$out" '.profiles[0].functions[0] | .function == "growing" and .a == 0'

can_count --estimate -e instructions || skip "$refusal"

test_case "a gate simulates a command once, unless it can vary or is near the limit"
# runs WANTED OPTION...
runs() {
	wanted=$1
	shift
	compare_json --estimate "$@"
	expect_json "$out" '[.operands[].runs] == $runs' --argjson runs "$wanted"
}
runs '[1, 1]' --fail-above instructions=1% true true
expect_json "$out" '[.changes[] | [.name, .low, .high]] == [["instructions", 0, 0]] and
	all(.findings[]; .cause != "one-run")'
runs '[2, 2]' -e instructions true true
runs '[2, 2]' --fail-above instructions=1% 'region-work lasting 1000000' 'region-work lasting 1012000'
echo 1 >state
runs '[3, 3]' --fail-above instructions=50% --prepare 'seq 500 >>state' 'sort state | cat' 'sort state | cat'
