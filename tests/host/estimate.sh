#!/bin/sh
# Estimates of whole commands, and all that can go wrong with one.
# seconds: 4
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"
need hwtally-sim

mkdir 'scratch 100%p'
export TMPDIR="$tmp/scratch 100%p"

test_case "a program of known length, marked as an estimate"
count --estimate -e instructions,branches -- known-loop
expect_status 0
expect_count 0 estimated 2000000 2000005
expect_count 1 estimated 1000000
expect_json "$err" '.backend == "estimate" and .counts[0].rings == "user"'

test_case "children are included, and a forked one does not count its parent again"
count --estimate -e instructions -- count-work spin 5000000 fork spin 1000000
expect_count 0 estimated 12000000 12400000
count --estimate -e instructions -- sh -c 'cd /; known-loop; known-loop; true'
expect_count 0 estimated 4000000 5000000

test_case "every first touch of a page misses, and the model's limits are told"
count --estimate -e llc-misses,llc-references,L1-dcache-stores -- count-work pages 20000
expect_count 0 estimated 20000 25000
expect_json "$err" '.counts[1].value >= .counts[0].value and .counts[2].value >= 20000 and
	any(.findings[]; .message | test("LLC=.*no prefetcher"))'

test_case "an event that a metric's group holds is not counted again"
count --estimate -e instructions,llc-misses -M llc -- known-loop
expect_json "$err" '[.counts[].event] | sort == ["instructions", "llc-misses", "llc-references"]'

test_case "the streams and the exit status are the command's alone"
echo '--verbose --log-fd=2 --no-such-option' >.valgrindrc
run env VALGRIND_OPTS=--verbose hwtally stat --estimate -o report -e llc-misses -- \
	sh -c 'echo one; echo two >&2; exit 3'
expect_status 3
expect_eq "$out/$err" one/two

test_case "a command that crashes is estimated up to there"
count --estimate -e instructions -- sh -c 'kill -SEGV $$'
expect_status 139
expect_count 0 estimated 10000 1000000

test_case "what the simulator lacks is refused"
for event in cycles page-faults instructions:k r412e; do
	count --estimate -e $event -- true
	expect_refusal unsupported-event
done

test_case "a command that cannot run gives a shell's status, and no word from Valgrind"
printf '#!/no/such/shell\n' >orphan
chmod +x orphan
for program in ./absent ./orphan; do
	count --estimate -e instructions -- $program
	expect_status 127
	expect_json "$err" 'any(.findings[]; .cause == "exec-failed")'
done

test_case "what Valgrind cannot load is missing, and its complaint is inside the report"
head -c 200 /bin/true >truncated
LC_ALL=C sed 's/ld-linux/ld-lunix/' /bin/true >loaderless
chmod +x truncated loaderless
for program in ./truncated ./loaderless; do
	count --estimate -e instructions -- $program
	expect_flawed 0 missing valgrind-failed
	expect_json "$err" 'any(.findings[]; .evidence // "" | test("valgrind: "))'
done

test_case "an instruction that Valgrind does not know is named"
count --estimate -e instructions -- count-work unknown
if [ "$status" = 0 ]; then
	skip_case "this Valgrind knows the instruction"
else
	expect_flawed 0 missing valgrind-failed
	expect_match "$err" AVX-512
fi

test_case "a child that is killed makes the sum suspect"
mkfifo never
count --estimate -e instructions -- sh -c \
	'count-work mark started await never & until [ -e started ]; do :; done; kill -9 $!; wait'
expect_status 125
expect_flawed 0 suspect valgrind-failed

test_case "a command that is killed has the figures up to there, as suspect"
# shellcheck disable=SC2016 # The command's shell expands it.
count --estimate -e instructions -- sh -c 'sh -c "kill -9 $$"; true'
expect_status 137
expect_flawed 0 suspect valgrind-failed
expect_count 0 suspect 10000 1000000

test_case "a child that outlives the command makes the sum suspect"
count --estimate -e instructions -- sh -c \
	'count-work mark waiting await never mark ended >&- 2>&- & until [ -e waiting ]; do :; done'
expect_flawed 0 suspect children-running
: >never
wait_until test -e ended

test_case "a folder that cannot take the figures is named"
run env TMPDIR=/nowhere hwtally stat --format json --estimate -e instructions -- true
expect_refusal io-error TMPDIR

test_case "without the simulator, what to install is named"
cp "$BUILD/hwtally" alone
run env PATH=/nowhere ./alone stat --format json --estimate -- /bin/true
if [ "$status" = 0 ]; then
	skip_case "a simulator is installed on this machine"
else
	expect_refusal valgrind-missing 'package hwtally-sim.*package valgrind'
fi

test_case "the count is the same wherever hwtally is installed, and whatever the environment"
mkdir -p a/much/longer/prefix/bin a/much/longer/prefix/libexec/hwtally
cp "$BUILD/hwtally" a/much/longer/prefix/bin
cp "$BUILD/hwtally-sim" a/much/longer/prefix/libexec/hwtally
count --estimate --fixed-environment -M llc -- true
here=$(printf '%s' "$err" | jq -c '[.simulation, .counts[].value]')
run env PATH="${PATH#*"$BUILD":}" MORE=1 TMPDIR="$tmp" a/much/longer/prefix/bin/hwtally stat \
	--format json --estimate --fixed-environment -M llc -- true
expect_json "$err" "[.simulation, .counts[].value] == $here"

test_case "the variable in which a shell names hwtally names the command instead"
run env _=/where/hwtally/is hwtally stat --estimate -e instructions -- printenv _
expect_eq "$out" "$(command -v printenv)"

test_case "the command's environment is the caller's, or else the fixed one"
run env -i PATH="$PATH" ONE=1 hwtally stat --estimate -e instructions --format json -- env
expect_eq "$out" "$(env -i PATH="$PATH" ONE=1 env)"
expect_json "$err" ".environment_bytes == $(wc -c <"$out_file")"
for backend in estimate perf; do
	run hwtally stat --backend $backend --allow-missing -e instructions --fixed-environment -- env
	expect_match "$out" '^PATH=/usr/local/bin:/usr/bin:/bin$'
	expect_no_match "$out" '^(TMPDIR|SOURCE)='
done
count --estimate --fixed-environment -e instructions -- known-loop
expect_count 0 estimated 2000000 2000005

test_case "threads and processes have their own rows, which add up"
count --estimate -e instructions --per thread -- estimate-work tasks 1000000
expect_json "$err" '[.counts[] | [.comm, (.value / 1e6 | floor), .status]] | sort ==
	[["estimate-work", 2, "estimated"], ["worker", 6, "estimated"]]'
expect_json "$err" '.simulation | .threads == 2 and .processes == 1'
count --estimate -e instructions --per process -- sh -c 'known-loop; exec estimate-work tasks 500000'
expect_json "$err" '[.counts[] | [.comm, (.value / 1e6 | floor)]] | sort ==
	[["estimate-work", 4], ["known-loop", 2]]'

test_case "a long run shows its progress on a terminal, and wipes it"
if command -v script >/dev/null; then
	script -qec 'TERM=xterm hwtally stat --estimate -e instructions -- count-work spin 2000000 await never' \
		/dev/null >screen </dev/null &
	wait_until grep -q 'simulated 4 million instructions' screen
	: >never
	expect wait $!
	expect_match "$(tr '\r\033' '^E' <screen)" 'million instructions\^E\[K[^s]'
else
	skip_case "script is not installed"
fi

test_case "no file is left behind"
expect_eq "$(ls -A "$TMPDIR")" ''

test_case "the report says once, in one line, that it is simulated"
run hwtally stat --estimate -- true
expect_eq "$(grep -c simulated "$err_file")" 1
expect_match "$err" '^note: simulated: these are estimates'
