#!/bin/sh
# Users' formulas and recipe files, worked out on saved counts.
. "$TESTS/lib.sh"
. "$TESTS/helpers/dump.sh"
. "$TESTS/helpers/snapshot.sh"

# saved FILE MODEL NAME=VALUE...: a result from an Intel processor.
saved() {
	file=$1 model=$2
	shift 2
	jq -n --argjson model "$model" '
		{schema: 1, backend: "perf", command: ["./app"], elapsed_ns: 2000000000,
		 machine: {vendor: "GenuineIntel", family: 6, model: $model},
		 counts: [$ARGS.positional[] | capture("(?<event>.*)=(?<value>.*)") |
			  .value |= tonumber | .status = "counted"]}' --args "$@" >"$file"
}

report() {
	run hwtally report --format json "$@"
}

# refused METRICS PATTERN: with a live machine, so that names are checked.
refused() {
	run hwtally stat -M "$1" -- touch ran
	expect_status 125
	expect_match "$err" "$2"
	expect_not test -e ran
}

saved run.json 85 instructions=8000 cycles=4000 llc-misses=20 llc-references=80 zero=0 \
	cpu/event=0x2e,umask=0x41/=10 MEM_LOAD_RETIRED.L3_MISS=5 MEM_LOAD_RETIRED.L3_HIT=15

test_case "formulas follow the usual rules"
while IFS=';' read -r formula value; do
	report -M "x=$formula" run.json
	expect_json "$out" ".metrics[0].value == $value"
done <<'EOT'
1000 * llc-misses / instructions;2.5
instructions - cycles - 1000;3000
instructions -cycles;4000
2 + 3 * cycles / (1 + 1) / 2;3002
-cycles - -1e3;-3000
[cpu/event=0x2e,umask=0x41/] / [ LLC-Misses ];0.5
min(cycles, instructions, 7) + MAX(.5, zero);7.5
cycles if cycles > instructions else 1 if cycles >= 4000 & zero == 0 else 2;1
instructions / duration_time;4000
cycles % 7;3
cycles / zero if zero else -1;-1
100 * llc-miss-ratio;25
EOT

test_case "a formula may use one that comes later, and its text names only events"
report -M 'a=2 * b, b=cycles + 1' run.json
expect_json "$out" '.metrics[0] | .value == 8002 and .formula == "2 * (cycles + 1)"'

test_case "division by zero is missing, whatever is done with it"
for formula in 'cycles / zero' 'min(1, cycles / zero)' '1 if zero / zero > 0 else cycles' \
	'd_ratio(cycles, zero)' 'cycles % zero' 'cycles / 0'; do
	report -M "x=$formula" run.json
	expect_json "$out" '.metrics[0] | .value == null and .cause == "division-by-zero"'
done

test_case "a metric takes the worst status of its counts, and that count's cause"
for pair in scaled:0.25 estimated:0.25 suspect:0.25 missing:null; do
	jq --arg status "${pair%:*}" '.counts[3] += {$status, cause: "why"} |
		if $status == "missing" then .counts[3].value = null else . end' run.json >worse.json
	report -M llc-miss-ratio worse.json
	expect_json "$out" ".metrics[0] | [.status, .value, .cause] == [\"${pair%:*}\", ${pair#*:}, \"why\"]"
done

test_case "counts that were scaled from different times get a warning, and may not go below zero"
for row in '500;["scaled", 0]' '400;["suspect", 1]'; do
	jq --argjson ns "${row%;*}" '.counts[:2][] += {status: "scaled", enabled_ns: 1000, running_ns: 500} |
		.counts[1].running_ns = $ns' run.json >scaled.json
	report -M 'x=cycles - instructions' scaled.json
	expect_json "$out" '[.metrics[0].status, ([.findings[] | select(.cause == "multiplexed")] | length)] == '"${row#*;}"
done

test_case "a saved result gets the recipes of its own processor"
report -M llc-loads run.json
expect_json "$out" '[.metrics[].value] == [0.25, 0.625]'
saved old.json 45 MEM_LOAD_UOPS_RETIRED.LLC_MISS=1 MEM_LOAD_UOPS_LLC_HIT_RETIRED.ALL=9
report -M llc-loads old.json
expect_json "$out" '[.metrics[] | .value // .cause] == [0.1, "event-not-counted"]'

test_case "a group that the result's processor lacks is an error, not an empty report"
jq 'del(.machine)' run.json >unknown.json
for file in run.json unknown.json; do
	report -M llc-fills $file
	expect_status 1
	expect_match "$err" 'llc-fills has no metrics for this processor'
done

test_case "a hybrid processor's result gets the recipes of both its core types"
saved hybrid.json 151 MEM_LOAD_RETIRED.L3_MISS@performance=1 MEM_LOAD_RETIRED.L3_HIT@performance=3 \
	MEM_LOAD_UOPS_RETIRED.DRAM_HIT@efficient=0 MEM_LOAD_UOPS_RETIRED.L3_HIT@efficient=0
report -M llc-load-miss-ratio hybrid.json
expect_json "$out" '[.metrics[] | [.name, .value // .cause]] ==
	[["llc-load-miss-ratio@performance", 0.25], ["llc-load-miss-ratio@efficient", "core-type-unused"]]'

test_case "a formula whose events are at different places says so"
jq '.per = "cpu" | .counts = [.counts[0] + {cpu: 0}, .counts[1] + {socket: 0}]' run.json >apart.json
report -M 'x=instructions / cycles' apart.json
expect_status 1
expect_json "$out" '.metrics[0].value == null and (.findings[0].message | test("not all counted for the same CPU"))'

test_case "an event that is in two groups is taken from the formula's own"
jq '.counts |= [.[2] + {value: 999, group: 0}, .[0] + {group: 0}, (.[2:4][] + {group: 1})]' \
	run.json >groups.json
report -M llc groups.json
expect_json "$out" '[.metrics[].value] == [0.25, 124.875]'

test_case "each place and each region has its own metrics"
jq '.per = "cpu" | .regions = [{name: "solve", calls: 1, time_ns: 500000000, counts: .counts[:2]}] |
	.counts |= [(.[0] + {cpu: 1}), (.[0] + {cpu: 0}), (.[1] + {cpu: 1, value: 1000}), (.[1] + {cpu: 0})]' \
	run.json >places.json
report -M 'ipc,rate=cycles / duration_time' places.json
expect_json "$out" '[.metrics[] | select(.name == "ipc") | [.cpu, .value]] == [[0, 2], [1, 8]]'
expect_json "$out" '[.regions[0].metrics[].value] == [2, 8000]'

test_case "an error points at the column"
refused 'x=cycles / (instructions' "column 23: expected an operator or '\)'"
refused 'x=cycles * * 2' 'column 10: expected a number'
expect_match "$err" '^ {4}cycles \* \* 2$'
expect_match "$err" '^ {13}\^$'
refused 'x=cycles instructions' 'column 8: expected an operator'
refused 'x=cycles)' "column 7: this '\)' closes nothing"
refused 'x=[cycles' "expected '\]'"
refused 'x=sqrt(cycles)' 'column 1: unknown function'
refused 'x=min(cycles)' 'a second argument'
refused 'x=1 if cycles' "'else'"
refused 'x=' 'column 1'
refused 'x=1e999' 'too large'
refused 'x=0x63412E / cycles' 'brackets, as in \[0x43412e\]'
refused 'x=[cycles,branches]' 'not a single event'
refused 'cycles / instructions' 'NAME=FORMULA'
refused 'a b=cycles' "cannot be a metric's name"
refused 'x=cycles,x=branches' 'two formulas are called x'
refused ' , ' 'empty'

test_case "unknown names get suggestions"
refused 'topdwon' 'did you mean topdown'
refused 'x=1 + instrctions' 'column 5: unknown event'
expect_match "$err" 'did you mean instructions'
refused 'x=llc-miss-ratoi' 'did you mean llc-miss-ratio'
refused 'x=#smt' 'did you mean smt_on'
refused 'x=page-faults-context-switches' "blanks around the '-'"

test_case "cycles between metrics, and nesting past the limits, are refused"
refused 'a=b + 1,b=c,c=2 * a' 'a -> b -> c -> a'
nested() {
	printf 'x=%s%s%s' "$(printf "%$1s" | tr ' ' '(')" cycles "$(printf "%$1s" | tr ' ' ')')"
}
report -M "$(nested 100)" run.json
expect_json "$out" '.metrics[0].value == 4000'
refused "$(nested 101)" 'more than 100 deep'
refused "$(nested 50000)" 'more than 100 deep'
refused "$(seq 40 | awk '{ printf "m%d=m%d,", $1, $1 + 1 }')m41=1" 'more than 32 deep'
refused "$(seq 30 | awk '{ printf "m%d=m%d + m%d,", $1, $1 + 1, $1 + 1 }')m31=cycles" \
	'more than 50000 terms'

cat >mine.recipes <<'EOT'
# A comment.
format 1

group mine = share cost
let total = llc-references + \
	cycles    # and another
share = llc-misses / total
meaning share = Misses per reference or cycle
unit share = ratio
cost = 1

[skylake intel-6-8f]
cost = 50 * llc-misses
range cost = 0 999

[amd]
cost = 2
only-amd = 3
EOT

test_case "a file of recipes has groups, meanings, ranges and sections for processors"
report --metrics-file mine.recipes -M mine run.json
expect_json "$out" '[.metrics[] | [.name, .value, .status]] ==
	[["share", 20 / 4080, "counted"], ["cost", 1000, "suspect"]]'
expect_json "$out" '.metrics[0] | .unit == "ratio" and .description == "Misses per reference or cycle"'
clean=$out
report -M @mine.recipes run.json
expect_eq "$out" "$clean"
report -M @mine.recipes old.json
expect_json "$out" 'any(.metrics[]; .name == "cost" and .value == 1)'

test_case "the file reads the same as people save it"
printf '\357\273\277' | cat - mine.recipes | sed 's/$/\r/' >windows
sed 's/^/  /; s/$/ \t/; s/ = /=/' mine.recipes >blanks
sed 's/^\(group\|let\|unit\|range\|format\|\[.*\)/\U&/; s/share cost/SHARE, Cost/' mine.recipes >capitals
printf '%s' "$(sed '/^format/d' mine.recipes)" >bare
sed "s/ /$(printf '\302\240')/g" mine.recipes >pasted
for file in windows pasted blanks capitals bare; do
	report --metrics-file $file -M mine run.json
	expect_eq "$out" "$clean" $file
done

test_case "list and encode take a file of recipes"
echo 'faults = page-faults / task-clock' >soft
run hwtally list --metrics-file soft --format json
expect_json "$out" '[.metrics[] | select(.source == "file").name] == ["faults"]'
run hwtally encode --metrics-file soft -M faults --format json
expect_json "$out" '[.events[].event] == ["page-faults", "task-clock"]'
run hwtally encode --metrics-file soft cycles
expect_status 1
expect_match "$err" 'name them with -M'
run hwtally list --metrics-file absent
expect_status 1

test_case "a machine without counters lists its recipes, and says that it cannot count them"
write_dump bare "ebx=0x756e6547 ecx=0x6c65746e edx=0x49656e69" 0x000506e3 0x80000000
run hwtally list --metrics --machine bare --format json
expect_status 0
expect_json "$out" '[.findings[].cause] == ["no-pmu-hypervisor"]'
expect_json "$out" '[.metrics[].name] | contains(["llc", "l1d-miss-ratio", "llc-load-mpki"])'
expect_json "$out" 'all(.metrics[]; .caveats | test("no counters"))'

test_case "constants describe the machine: one socket of two dies, each a core with two threads"
# shellcheck disable=SC2016
snapshot machine.json '.["list /sys/firmware/acpi/tables"] = "DSDT\nNFIT" |
	.[pmus + "/uncore_cbox_" + ("0", "1") + "/format/event"] |= "config:0-7" |
	reduce range(4) as $cpu (.; "/sys/devices/system/cpu/cpu\($cpu)/topology/" as $in |
		(if $cpu < 2 then "0-1" else "2-3" end) as $pair |
		.[$in + "physical_package_id"] = "0" | .[$in + "core_id"] = "\($cpu / 2 | floor)" |
		.[$in + ("thread_siblings_list", "core_cpus_list", "die_cpus_list")] = $pair)'
printf '%s\n' '#num_cpus' '#num_cores' '#num_dies' '#num_packages' '#threads_per_core' '#core_wide' \
	'#has_pmem' 'source_count([uncore_cbox/event=0x34/])' '#chas_per_socket' |
	awk '{ print "c" NR " = " $0 }' >constants
run hwtally list --metrics-file constants --machine machine.json --format json
expect_json "$out" '[.metrics[] | select(.source == "file").formula | tonumber] == [4, 2, 2, 1, 2, 0, 1, 2]'

test_case "a catalog's formula that cannot be read is unsupported, and the others stay"
cp -r "$TESTS/interface/samples/catalog" .
echo 'GenuineIntel-6-5E,V1,/SKL/metrics.json,metrics,,,' >>catalog/mapfile.csv
jq -n '[{MetricName: "sound", MetricExpr: "cycles / instructions"},
	{MetricName: "cut", MetricExpr: "cycles /"},
	{MetricName: "slash", MetricExpr: "[cycles\\]"}]' >catalog/SKL/metrics.json
intel_dump skylake 0x000506e3
run hwtally list --metrics --machine skylake --catalog catalog --format json
expect_json "$out" '[.metrics[] | select(.source == "catalog").name] == ["sound"]'
run hwtally encode --machine skylake --catalog catalog -M cut,slash --format json
expect_json "$out" '[.findings[].cause] == ["unsupported-metric", "unsupported-metric"]'

test_case "a mistake in a file names the line"
while IFS=';' read -r line pattern; do
	printf 'good = cycles\n\n%b\n' "$line" >bad
	refused @bad "$pattern"
done <<'EOT'
x = cycles +;bad:3: x: column 13: expected a number
just words;bad:3: expected NAME = FORMULA
meening good = text;did you mean meaning
[skylak];did you mean skylake
[intel;bad:3: expected '\]'
range good = 1 0;bad:3: a range
x =;bad:3: nothing follows
format 2;this release reads format 1
EOT
printf 'group a = b\ngroup b = a\n' >loop
run hwtally stat --metrics-file loop -M a -- true
expect_match "$err" 'a cycle of groups'
seq 30 | awk '{ printf "group g%d = g%d g%d\n", $1, $1 + 1, $1 + 1 }' >wide
printf '[amd-1]\ngroup g31 = ipc\n' >>wide
run hwtally stat --metrics-file wide -M g1 -- true
expect_match "$err" 'more than 2000 members'
refused @absent 'absent'
: >empty
refused @empty 'defines no metric'
head -c 2000000 /dev/zero | tr '\0' '\n' >large
refused @large 'large'

test_case "-M llc gives the same names on every machine, counted or missing with its events' cause"
run hwtally stat --format json --allow-missing -M llc -- true
expect_json "$err" '[.counts[].event] == ["llc-misses", "llc-references", "instructions"]'
expect_json "$err" '[.metrics[] | [.name, .formula]] == [["llc-miss-ratio", "llc-misses / llc-references"],
	["llc-mpki", "1000 * llc-misses / instructions"]]'
expect_json "$err" '.counts[0].status != "missing" or ([.counts[0], .metrics[] | .cause] | unique | length) == 1'

need hwtally-sim

test_case "-M llc under --estimate"
run hwtally stat --format json --estimate -M llc -- true
expect_status 0
expect_json "$err" '.metrics[0].value == .counts[0].value / .counts[1].value'
expect_json "$err" 'all(.metrics[]; .status == "estimated")'
