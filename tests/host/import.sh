#!/bin/sh
# report and compare on the CSV and JSON of perf stat, and on our own CSV.
. "$TESTS/lib.sh"

# as_json FILE: sets $out to the file's results.
as_json() {
	run hwtally report --format json "$1"
}

cat >plain.csv <<'END'
# started on Mon Jan  4 10:00:00 2027

12.50,msec,task-clock,12500000,100.00,0.950,CPUs utilized
4000,,page-faults,12500000,100.00,320.000,K/sec
9007199254740993,,cycles:u,6250000,50.00,,
2000,,cpu/event=0x2e,umask=0x41/k,12500000,100.00,,
,,,,,0.25,stalled cycles per insn
0,,cache-misses,12500000,100.00,,
0,,context-switches,12500000,100.00,0.000,/sec
<not counted>,,branches,0,0.00,,
<not supported>,,ref-cycles,0,100.00,,
3.25,Joules,power/energy-pkg/,12500000,100.00,,
END

test_case "perf's CSV keeps every value, with a status that claims no more than perf knew"
as_json plain.csv
expect_json "$out" '[.counts[] | [.event, .status, .rings]] == [
	["task-clock", "counted", "user+kernel"], ["page-faults", "counted", "user+kernel"],
	["cycles:u", "scaled", "user"], ["cpu/event=0x2e,umask=0x41/k", "counted", "kernel"],
	["cache-misses", "suspect", "user+kernel"], ["context-switches", "counted", "user+kernel"],
	["branches", "missing", "user+kernel"], ["ref-cycles", "missing", "user+kernel"],
	["power/energy-pkg/", "counted", "user+kernel"]]'
expect_json "$out" '[.counts[0, 1, 3, 6, 7, 8].value] == [12500000, 4000, 2000, null, null, 3.25]'
expect_match "$out" '"value": 9007199254740993'
expect_json "$out" '[.metrics[].value] == [0.95, 0.25]'
expect_json "$out" 'any(.findings[]; .cause == "imported") and all(.findings[]; .cause != "lines-skipped")'
clean=$out

test_case "the time that perf did not record is not shown as zero, and gives no rate"
run hwtally report -M 'rate=page-faults / duration_time,each=page-faults / task-clock' plain.csv
expect_no_match "$out" 'elapsed$'
expect_match "$out" ' rate +missing'
expect_match "$out" '0\.000320* +each +counted'

test_case "other separators, line ends and a spreadsheet's numbers give the same result"
semicolons() {
	sed 's/,/;/g; s/0x2e;/0x2e,/' plain.csv
}
semicolons | sed 's/msec/MSEC/' >1.csv
semicolons | tr ';' '\t' | sed 's/$/\r/' >2.csv
semicolons | sed 's/\([0-9]\)\.\([0-9]\)/\1,\2/g; s/^4000/4.000/' >3.csv
{ printf '\357\273\277' && sed 's/^4000/"4,000"/; s/^2000/2.000E+03/' plain.csv; } >4.csv
for file in [1-4].csv; do
	as_json "$file"
	expect_eq "$out" "$clean" "$file"
done

test_case "a number that has lost digits, a cut row, or a decimal comma between commas is refused"
sed 's/^4000/1.23E+09/' plain.csv >rounded.csv
head -c 112 plain.csv >cut.csv
echo '12,50,msec,task-clock,12500000,100,00,0,950,CPUs utilized' >comma.csv
printf '5,,cs,100,100.00,,\n7,,cycles,100,10' >digits.csv
echo '7,,cycles,100,4997,,' >percent.csv
for file in rounded.csv cut.csv comma.csv digits.csv percent.csv; do
	run hwtally report "$file"
	expect_status 1
	expect_match "$err" "bad-file: $file:[0-9]+: "
done

test_case "the command's own lines among the rows are left out, and that is said"
{ echo 'warning: 3 files, 2 skipped' && cat plain.csv; } >noisy.csv
as_json noisy.csv
expect_json "$out" '(.counts | length) == 9 and
	any(.findings[]; .cause == "lines-skipped" and (.message | test("line 1$")))'

test_case "intervals, CPUs, threads, cgroups and repeats find their columns"
cat >series.csv <<'END'
     0.100000000,CPU0,5,,page-faults,100,100.00,,
     0.100000000,CPU1,6,,page-faults,100,100.00,,
     0.100000000,CPU0,7,,cs,100,100.00,,
     0.100000000,CPU1,8,,cs,100,100.00,,
     0.250000000,CPU0,9,,page-faults,100,100.00,,
         summary,CPU0,14,,page-faults,200,100.00,,
END
as_json series.csv
expect_json "$out" '[.[] | [.per, .elapsed_ns, [.counts[].value]]] ==
	[["cpu", 100000000, [5, 7, 6, 8]], ["cpu", 150000000, [9]]]' --slurp
echo 'S1-D0-C3,2,70,,page-faults,web,1.50%,100,100.00,,' >core.csv
as_json core.csv
expect_json "$out" '.counts[0] | [.socket, .core, .cgroup, .value] == [1, 3, "web", 70]'
echo 'a,b-c-812,70,,page-faults,100,100.00,,' >thread.csv
as_json thread.csv
expect_json "$out" '.per == "thread" and (.counts[0] | [.comm, .tid, .value] == ["a,b-c", 812, 70])'

test_case "perf's JSON gives the same, and each appended run is a result"
cat >run.json <<'END'
# started on Mon Jan  4 10:00:00 2027

{"cpu" : "1", "counter-value" : "12.500000", "unit" : "msec", "event" : "task-clock", "event-runtime" : 12500000, "pcnt-running" : 100.00, "metric-value" : 0.000000, "metric-unit" : "(null)"}
{"cpu" : "1", "counter-value" : "4000.000000", "unit" : "", "event" : "cycles", "event-runtime" : 100, "pcnt-running" : 25.00}
{"cpu" : "1", "counter-value" : "<not counted>", "unit" : "", "event" : "branches", "event-runtime" : 0, "pcnt-running" : 0.00}
END
cat run.json run.json >twice.json
as_json twice.json
expect_json "$out" 'length == 2 and all(.[]; [.counts[] | [.cpu, .value, .status]] ==
	[[1, 12500000, "counted"], [1, 4000, "scaled"], [1, null, "missing"]])' --slurp

test_case "the command's own lines may also stand before and among perf's JSON"
for before in '' 'app: starting'; do
	{ echo "$before" && sed '1d; 3a app: 50% # done' run.json; } >noisy.json
	as_json noisy.json
	expect_json "$out" '[.counts[].value] == [12500000, 4000, null] and any(.findings[]; .cause == "lines-skipped")'
done

test_case "runs that nothing sets apart are results of their own, but an event in two groups is not"
for n in 1 2 3; do
	printf '%s\n' "$n,,cycles,9,100.00,0.$n,GHz" "$((n - 2 ? 5 : 0)),,branches,9,100.00,," "${n}00,NS,duration_time,9,100.00,,"
done >runs.csv
as_json runs.csv
expect_json "$out" '.[0].counts[2].unit == "ns"' --slurp
expect_json "$out" '[.[] | [[.counts[].value], [.metrics[].value], .elapsed_ns, any(.findings[]; .cause == "zero-unproven")]] ==
	[[[1, 5, 100], [0.1], 100, false], [[2, 0, 200], [0.2], 200, true], [[3, 5, 300], [0.3], 300, false]]' --slurp
printf '1,,%s,9,100.00,,\n' cycles branches cycles instructions >groups.csv
as_json groups.csv
expect_json "$out" 'length == 1 and (.[0].counts | length) == 4' --slurp
printf '%s\n' kind,event,value,status,elapsed_ns count,cs,1,counted,50 count,faults,2,counted,50 count,cs,3,counted,60 >appended.csv
as_json appended.csv
expect_json "$out" '[.[] | [.elapsed_ns, .counts[].value]] == [[50, 1, 2], [60, 3]]' --slurp

test_case "rows without a time after a series are not left out in silence"
{ head -n 1 series.csv && echo 'CPU0,3,,cs,100,100.00,,'; } >after.csv
as_json after.csv
expect_json "$out" 'any(.findings[]; .cause == "lines-skipped")'

test_case "a colon or a blank as the separator also stands inside fields"
printf '%s\n' '3,,cycles:u,9,100.00,1.5,stalled cycles' '4,,sched:sched_switch,9,100.00,,' \
	'<not counted>,,branches,0,0.00,,' '7,,instructions,5,100.00,1.4,K/sec (suspect: counter-stolen)' >words.csv
as_json words.csv
words=$out
for separator in : ' '; do
	tr , "$separator" <words.csv >other.csv
	as_json other.csv
	expect_eq "$out" "$words" "separator '$separator'"
done

test_case "a doubt that our own -x has written stays with its count"
cat >doubts.csv <<'END'
2231,,llc-misses,0,100.00,,estimated
,,,,,0.500000,llc-miss-ratio (estimated)
7,,cycles,5,100.00,1.4,K/sec (suspect: counter-stolen)
9,,page-faults,5,100.00,,warning: children-running
END
as_json doubts.csv
expect_json "$out" '[.counts[], .metrics[] | [.event // .name, .status, .cause]] ==
	[["llc-misses", "estimated", null], ["cycles", "suspect", "counter-stolen"],
	["page-faults", "counted", null], ["llc-miss-ratio", "estimated", null]] and
	any(.findings[]; .cause == "children-running")'

test_case "compare takes perf's files, and a limit on a count that perf lacked does not pass"
sed 's/^4000/4400/' plain.csv >more.csv
run hwtally compare plain.csv more.csv
expect_match "$out" '^page-faults +4,000 +4,400 +\+10\.0'
run hwtally compare --fail-above branches=5% plain.csv plain.csv
expect test "$status" -ne 0

test_case "our CSV reads back as the JSON that it was made from"
kept='def kept: {counts: [.counts[] | {event, value, status, cause, rings, unit, cpu, exclusive}],
	metrics: [.metrics[] | {name, status, formula, value: (.value // 0 | . * 1e6 | round)}]};
	[kept, .time_ns, .elapsed_ns, [.regions[]? | [.name, .depth, .calls, .time_ns, kept]],
	[.findings[] | select(.cause != "imported") | [.severity, .cause, .message, .fix]]]'
for sample in result-1.json result-regions-1.json result-scaled-1.json result-series-1.jsonl; do
	hwtally report --format csv "$TESTS/interface/samples/$sample" >own.csv || true
	as_json own.csv
	back=$(echo "$out" | jq -c "$kept")
	as_json "$TESTS/interface/samples/$sample"
	expect_eq "$back" "$(echo "$out" | jq -c "$kept")" "$sample"
done

test_case "our CSV keeps text that was guarded against spreadsheets, and a region's slash"
cat >own.csv <<'END'
Kind;Event;Value;Status;Region;Calls;Elapsed ns
count;page-faults;1;counted;'=a;1;5
count;page-faults;2;Counted;"'=a/read/
write";1;5
count;page-faults;3;counted;in/out;1;5
END
as_json own.csv
expect_json "$out" '[.regions[] | [.name, .depth]] == [["=a", 0], ["read/\nwrite", 1], ["in/out", 0]]'

test_case "a further metric keeps its CPU, and one with no count before it is left out"
cat >further.csv <<'END'
1.0,CPU1,2000,,instructions,12500000,100.00,0.50,insn per cycle
1.0,CPU1,,,,,0.25,stalled cycles per insn
2.0,CPU1,,,,,0.75,stalled cycles per insn
2.0,CPU1,3000,,instructions,12500000,100.00,,
END
as_json further.csv
expect_status 0
expect_eq "$(echo "$out" | jq -sc '[.[].metrics[] | [.cpu, .value]]')" '[[1,0.5],[1,0.25]]'
