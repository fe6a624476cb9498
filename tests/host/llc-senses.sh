#!/bin/sh
# The three LLC ratios on the model of the PMU, from counts that the test plants.
. "$TESTS/lib.sh"
. "$TESTS/helpers/model.sh"

ratios='[.metrics[] | select(.name | endswith("ratio")) | .value]'

# count MACHINE METRICS WORK [OPTION...]
count() {
	machine=$1 metrics=$2 work=$3
	shift 3
	run pmu-model "$machine" -- hwtally stat --backend msr --format json -M "$metrics" "$@" -- \
		pmu-do "work instructions 100000; $work"
}

demand_reads=filter0=0xc1000000
sandybridge="work llc-references 1000; work llc-misses 250; work 0x20d1 50; work 0x0fd2 450
	uncore 0x0135 800 $demand_reads
	uncore 0x0335 200 socket=0 $demand_reads; uncore 0x0335 600 socket=1 $demand_reads"
sandybridge=$(echo "$sandybridge" | paste -sd';')

test_case "Sandy Bridge-EP: the three senses stand side by side, with the errata's warnings"
count sandybridge-ep llc,llc-loads,llc-uncore "$sandybridge" -C 0-3
expect_status 0
expect_json "$err" "$ratios == [0.25, 0.1, 0.5]"
expect_json "$err" '[.metrics[] | select(.name | endswith("mpki")) | .value] == [2.5, 0.5]'
expect_json "$err" 'all(.metrics[]; .status == "counted")'
expect_json "$err" '[.findings[] | select(.cause == "erratum" and .severity == "warning").message] |
	any(test("BJ122")) and any(test("Sandy Bridge-EP"))'
expect_json "$err" 'any(.findings[]; .cause == "llc-senses" and (.message | test("llc .*llc-loads .*llc-uncore ")))'

test_case "Sandy Bridge-EP: with both threads of a core, the retired loads may have leaked"
count sandybridge-ep llc,llc-loads,llc-uncore "$sandybridge"
expect_json "$err" "$ratios == [0.25, 0.1, 0.5]"
expect_json "$err" '[.metrics[] | select(.status == "suspect") | [.name, .cause]] ==
	[["llc-load-miss-ratio", "smt-leak"], ["llc-load-mpki", "smt-leak"]]'

test_case "Sandy Bridge-EP: each socket has its own ratio"
count sandybridge-ep llc-uncore "$sandybridge" --per socket
expect_json "$err" '[.metrics[] | [.socket, .value]] == [[0, 0.25], [1, 0.75]]'
expect_json "$err" 'all(.findings[]; .cause != "llc-senses")'

test_case "Sandy Bridge-EP: the formula of three events is worked out, with a warning"
count sandybridge-ep 'mixed=[0x63412E] / ([0x63412E] + [0x6308D2] + [0x6304D2])' \
	'work llc-misses 100; work 0x08d2 200; work 0x04d2 100'
expect_json "$err" '.metrics[0].value == 0.25'
expect_json "$err" 'any(.findings[]; .cause == "mixed-senses" and .severity == "warning")'

test_case "a formula that mixes rings or threads gets a warning, and a sound one gets none"
for pair in 'llc-misses:u / llc-references,mixed-rings' 'r63412e / r434f2e,mixed-threads' \
	'llc-misses / [uncore_cbox/event=0x35/],mixed-senses' 'r43412e / llc-references,'; do
	run pmu-model sandybridge-ep -- hwtally encode --format json -M "x=${pair%,*}"
	expect_eq "$(printf '%s' "$out" | jq -r '.findings[].cause | select(startswith("mixed"))')" \
		"${pair##*,}"
done

# senses MACHINE MISS-LOADS HIT-LOADS UNCORE-MISSES UNCORE-REQUESTS [FILTER]
senses() {
	test_case "$1: the three senses"
	count "$1" llc,llc-loads,llc-uncore "work llc-references 1000; work llc-misses 250;
		work $2 50; work $3 450; uncore $4 400 ${6:-}; uncore $5 800 ${6:-}"
	expect_json "$err" "$ratios == [0.25, 0.1, 0.5]"
}

senses sandybridge 0x02d4 0x0fd2 0x8834 0x8f34
senses haswell 0x20d1 0x0fd2 0x8834 0x8f34
senses haswell-ep 0x20d1 0x0fd2 0x0335 0x0135 filter1=0x18200000
senses skylake 0x20d1 0x04d1 0x8834 0x8f34
senses skylake-sp 0x20d1 0x04d1 0x2135 0x3135 filter1=0x3b
for server in icelake-sp sapphirerapids emeraldrapids graniterapids; do
	senses $server 0x20d1 0x04d1 0xc001fe00000135 0xc001ff00000135
done

test_case "alderlake: each core type has its own events for retired loads"
count alderlake llc-loads "work 0x20d1 50 cpu=0-1,4-5; work 0x04d1 450; work 0x80d1 150 cpu=2-3"
expect_json "$err" '[.metrics[] | select(.name | test("ratio")) | [.name, .value]] ==
	[["llc-load-miss-ratio@performance", 0.1], ["llc-load-miss-ratio@efficient", 0.25]]'

for zen in zen2 zen3 zen4 zen5; do
	test_case "$zen: the L3's own ratio, and no look-alike for retired loads"
	count $zen llc-uncore,llc-loads "uncore 0x0104 400; uncore 0xff04 800" --allow-missing
	expect_json "$err" "$ratios == [0.5, null]"
	expect_json "$err" '.metrics[1].cause == "unsupported-metric"'
done

test_case "a metric that the processor lacks stops stat before the command"
run pmu-model zen4 -- hwtally stat --backend msr -M llc-loads -- touch ran
expect_status 125
expect_match "$err" 'llc-load-miss-ratio: there is no recipe for this processor \(amd-19-'
expect_not test -e ran

test_case "more misses than references is suspect, and is not clamped"
count skylake llc-miss-ratio "work llc-references 100; work llc-misses 150"
expect_status 125
expect_json "$err" '.metrics[0] | .value == 1.5 and .status == "suspect" and .cause == "out-of-range"'
count skylake llc-miss-ratio "work llc-references 1000000; work llc-misses 1000001"
expect_json "$err" '.metrics[0] | .value > 1 and .status == "counted"'

test_case "ipc has the frequency and the kernel's share"
count icelake ipc "work cycles 150000; work cycles 50000 ring=kernel; work ref-cycles 100000"
expect_json "$err" '[.metrics[] | select(.name != "frequency") | [.name, .value]] ==
	[["ipc", 0.5], ["kernel-share", 0.25]]'
