#!/bin/sh
# seconds: 6
# shellcheck disable=SC2016 # The filters are jq's.
. "$TESTS/lib.sh"
. "$TESTS/helpers/regions.sh"

can_count -e page-faults:u || skip "$refusal"
faults="-e page-faults:u"
with_faults() { regions -e page-faults:u "$@"; }

test_case "nested regions have calls, time, and inclusive and exclusive counts"
with_faults -- region-work nested
expect_status 0
expect_result 'tree == [["outer", 0, 1], ["inner", 1, 10]]'
expect_result 'region("outer").counts[0] | (.value | near(600)) and (.exclusive | near(100))'
expect_result 'region("inner").counts[0] | (.value | near(500)) and .status == "counted"'
expect_result '.regions[0].time_ns > .regions[1].time_ns and .regions[1].time_ns > 0 and
	.regions[0].time_ns < .elapsed_ns and .counts[0].value > 600'
expect_result 'any(.findings[]; .cause == "region-cost" and (.evidence | test("costs [0-9]+ ns")))'

test_case "the table is a tree"
run hwtally stat --regions -- region-work nested
expect_status 0
expect_match "$err" '^outer +1 '
expect_match "$err" '^  inner +10 '

test_case "threads that end early are summed, or shown one by one"
with_faults -- region-work threads
expect_result 'tree == [["outer", 0, 4], ["inner", 1, 40]] and (.regions[1].counts[0].value | near(2000))'
with_faults --regions=thread -- region-work threads
expect_result '[region("inner")] | (map(.tid) | unique | length) == 4 and all(.counts[0].value | near(500))'
with_faults --per thread -- region-work threads
expect_result '.regions | length == 8'

test_case "recursion is counted once"
with_faults -- region-work recursive 500
expect_result 'region("descend") | .calls == 500 and (.counts[0].value | near(500))'
with_faults -- region-work mutual
expect_result 'tree == [["ping", 0, 3], ["pong", 1, 3]]'
expect_result '[.regions[].counts[0] | .value, .exclusive | . / 100 | floor] == [6, 3, 5, 3]'

test_case "a forked child counts its own regions, inside those that were open"
with_faults -- region-work forks
expect_result 'tree == [["family", 0, 1], ["member", 1, 2]] and (.regions[1].counts[0].value | near(4000))'
expect_result 'never("region-open") and never("region-unmatched")'

test_case "a child that has closed what it inherited keeps its own files"
with_faults -- region-work daemonises
expect_status 0
expect_result 'region("inner") | .calls == 20 and (.counts[0].value | near(1000))'

test_case "the programs of a script are summed"
with_faults -- sh -c 'region-work nested & region-work nested; wait'
expect_result 'tree == [["outer", 0, 2], ["inner", 1, 20]]'

test_case "completed regions survive a crash and SIGKILL"
for signal in 9 11; do
	with_faults -- region-work dies $signal
	expect_status $((128 + signal))
	expect_result 'region("inner").counts[0].value | near(500)'
	expect_result 'region("doomed").counts[0] | .value == null and .cause == "region-open"'
	expect_result 'said("region-open"; "doomed")'
done

test_case "mistakes are named, and the program goes on"
with_faults -- region-work mistakes
expect_status 0
expect_result 'said("region-unmatched"; "never begun") and said("region-unmatched"; "slove")'
expect_result 'said("region-open"; "solve") and said("region-open"; "forgotten")'
expect_result 'said("region-name"; "without a name") and region("outer").depth == 0'

test_case "too deep and too many regions are named"
with_faults -- region-work recursive 5000
expect_status 0
expect_result 'said("region-limit"; "descend") and region("descend").calls == 1000'
expect_result 'region("descend").counts[0].value >= 5000 and region("inner").calls == 10'
run hwtally stat --regions -e page-faults:u --format csv -- region-work many 17000
expect_status 0
expect_match "$err" "region-limit.*step 16[0-9]{3}.*too many"
with_faults -- region-work named "$(printf '%0600d' 0)" fine
expect_result 'said("region-name"; "00000") and tree == [["fine", 0, 1]]'

test_case "a region that is too short gets a warning"
# One preemption can make a mean long, but hardly in each of so many regions.
with_faults -- region-work many 10
expect_result 'said("region-short"; "step")'
with_faults -- region-work nested 2000
expect_result 'never("region-short")'

test_case "names stay text in every format"
odd=$(printf 'a "b", c\nd \033[31m 行列 \377')
with_faults -- region-work named "$odd" '=1+1'
expect_result '.regions[0].name | startswith("a \"b\", c\nd \u001b[31m 行列")'
run hwtally report --format csv result.json
expect_match "$out" '"a ""b"", c'
expect_no_match "$out" '(^|,)"?=1'
run hwtally stat --regions -- region-work named "$odd"
expect_no_match "$err" "$(printf '\033')"
expect_match "$err" '行列'

test_case "metrics, repeats, groups and labels"
regions -r 3 -M 'twice=2 * page-faults:u' -- region-work nested
expect_result 'region("inner") | (.counts[0].runs | length) == 3 and (.metrics[0].value / 2 | near(500))'
regions -e '{page-faults,software/config=2,name=mine/}:u' -- region-work nested
expect_result 'region("inner").counts | map(.event) == ["page-faults", "mine"] and
	all(.rings == "user" and (.value | near(500)))'

test_case "a program without regions is told so"
with_faults -- true
expect_status 0
expect_result '.regions == [] and said("no-regions"; "no regions")'

test_case "a program that closes the counters has suspect counts"
with_faults -- region-work closes-files
expect_status 125
expect_result 'region("outer") | .calls == 2 and .counts[0].status == "suspect"'

test_case "a file that the program overwrites is reported, and cannot be cut"
with_faults -- sh -c 'region-work nested; true >"$HWTALLY_REGIONS"; true'
expect_result 'region("inner").calls == 10'
with_faults -- sh -c 'region-work nested; yes | head -c 100000 1<>"$HWTALLY_REGIONS"; region-work nested'
expect_result 'said("bad-file"; "overwritten") and .exit_status == 0'
echo precious >other
run env HWTALLY_REGIONS=other region-work nested
expect_status 0
expect_eq "$(cat other)" precious

test_case "what regions cannot do is refused before the command starts"
for options in '--backend msr' '-I 100' --passes -a '--regions=thread -r 2' --regions=x; do
	# shellcheck disable=SC2086
	run hwtally stat --regions $faults $options -- touch ran
	expect_status 125
	expect_match "$err" -.regions
done
expect_not test -e ran

test_case "a program writes its own result"
run env HWTALLY_OUTPUT=own.%r.json SLURM_PROCID=3 SLURM_NTASKS=4 SLURM_LOCALID=0 SLURM_STEP_ID=0 \
	HWTALLY_METRICS='twice=2 * page-faults:u' region-work forks
expect_eq "$status$out$err" 0
result=$(cat own.3.json)
expect_result 'tree == [["family", 0, 1], ["member", 1, 2]] and .job.rank == 3 and .target == "regions"'
expect_result '.command == ["region-work", "forks"] and .metrics[0].value >= 8000'
run hwtally report own.3.json
expect_match "$out" '^  member +2 '
run env HWTALLY_OUTPUT=own.json HWTALLY_EVENTS=cylces HWTALLY_PER=thread region-work threads
expect_status 0
result=$(cat own.json)
expect_result 'said("unknown-event"; "HWTALLY_EVENTS") and ([region("outer").calls] == [1, 1, 1, 1])'

test_case "an event of both HWTALLY_EVENTS and HWTALLY_METRICS is counted once"
HWTALLY_OUTPUT=once.json HWTALLY_EVENTS='task-clock:u, page-faults:u' \
	HWTALLY_METRICS='twice=2 * page-faults:u' region-work nested
result=$(cat once.json)
expect_result '[.counts[].event] == ["task-clock:u", "page-faults:u"]'
expect_result 'region("inner") | .metrics[0].value == 2 * .counts[1].value'

test_case "the example of a measurement gives means, metrics and regions"
run env METRICS='twice=2 * page-faults:u' measure region-work nested
expect_status 0
result=$out
expect_result 'tree == [["outer", 0, 1], ["inner", 1, 10]] and .command == ["region-work", "nested"]'
expect_result 'region("inner") | (.counts[0].runs | length == 3) and (.metrics[0].value | near(1000))'
expect_between "$(wc -l <"$SOURCE/examples/measure.c")" 1 40 "the example's lines"
run env METRICS=nonsense measure touch ran
expect_status 1
expect_match "$err" '^measure: .*nonsense'
expect_not test -e ran

test_case "a mistake in each of its variables is a finding, and the regions are still there"
env -u SLURM_PROCID HWTALLY_OUTPUT=lone.%r HWTALLY_METRICS=nonsense HWTALLY_PER=core region-work nested
result=$(cat lone.%r.*)
expect_result 'region("inner").calls == 10 and ([.findings[].message] as $said |
	all("OUTPUT", "METRICS", "PER"; . as $name | any($said[]; contains("HWTALLY_" + $name))))'

test_case "a thread that gets no counters still has its calls, and no zeros"
with_faults -- count-obstacle no-perf 1 region-work nested
expect_status 125
expect_result 'region("inner") | .calls == 10 and .counts[0].value == null and .counts[0].cause == "seccomp"'

test_case "a result that cannot be written is named, and the program's status stays"
for trial in 'absent/own.json: No such file' '/dev/full: No space'; do
	run env HWTALLY_OUTPUT="${trial%%:*}" region-work nested
	expect_status 0
	expect_match "$err" "^hwtally: HWTALLY_OUTPUT: cannot write .*$trial"
done

test_case "a leak checker in the program finds nothing of ours"
printf '#include <hwtally.h>\nint main(void) { HWT_BEGIN("a"); HWT_END("a"); }\n' >checked.c
if cc -fsanitize=address -I"$SOURCE/include" checked.c -o checked -L"$BUILD" -lhwtally \
	-Wl,-rpath,"$BUILD" 2>/dev/null && ./checked; then
	with_faults -- ./checked
	expect_status 0
	expect_result 'region("a").calls == 1'
else
	skip_case "AddressSanitizer does not work here"
fi

test_case "memory does not grow with the number of calls"
with_faults -- region-work calls 1000
few=$out
with_faults -- region-work calls 500000
expect_result 'region("tiny").calls == 500000'
expect_between "$out" 1 $((few + 1024)) "KiB after 500,000 calls"

test_case "HWT_NO_REGIONS compiles them out, and the macros refuse a name that varies"
printf '#include <hwtally.h>\nint main(int c, char **v) { HWT_BEGIN(NAME); hwt_region_end(v[0]); }\n' >off.c
expect cc -I"$SOURCE/include" -DHWT_NO_REGIONS -DNAME='"a"' off.c -o off
for language in c c++; do
	expect cc -I"$SOURCE/include" -x $language -Wall -Wpedantic -Werror -DNAME='"a"' -c off.c
	run cc -I"$SOURCE/include" -x $language -DNAME='v[0]' -c off.c
	expect_status 1
done

test_case "the OpenMP example counts each thread"
export OMP_NUM_THREADS=3
regions -- matmul both 100
expect_result 'tree == [["naive", 0, 3], ["blocked", 0, 3]]'
expect_eq "$(echo "$out" | cut -d: -f2 | uniq | wc -l)" 1 "different products"

test_case "the C++ example's guard ends a region that throws"
regions -- scope
expect_result 'tree == [["main", 0, 1], ["make", 1, 2], ["median", 1, 2]] and never("region-open")'

test_case "the container example counts, or says why not"
run rdpmc-container
expect_match "$status $out$err" '^0 [0-9]{7} instructions|^1 .*(no-pmu|emulated-cpu|paranoid|seccomp)'
