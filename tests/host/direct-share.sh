#!/bin/sh
# Sharing the PMU with perf, the watchdog and other runs, against the model.
# shellcheck disable=SC2016,SC2317
. "$TESTS/lib.sh"
. "$TESTS/helpers/direct.sh"

watchdog() {
	pmu-do watchdog
	remember
	count -e cycles,instructions -- pmu-do 'work cycles 3; work instructions 2'
	expect_counts $((3 * $1)) $((2 * $1))
	expect_restored
	pmu-do clear-log
	count -e "cycles@$2" -- true
	expect_refusal counter-busy
	expect_match "$err" 'the NMI watchdog holds'
	expect_eq "$(cat /run/pmu-model/log)" "" "the writes"
}

force() {
	pmu-do 'steal pmc1; work cycles 77'
	remember
	before=$(rdmsr -a 0xc2)
	count --force -e llc-misses,llc-references -- pmu-do 'work llc-misses 1; work llc-references 1'
	expect_no_match "$(cat /run/pmu-model/log)" ' 0x187 '
	count --force -e llc-misses@pmc1 -- pmu-do 'work llc-misses 5'
	expect_counts 20
	expect_restored
	expect_eq "$(rdmsr -a 0xc2)" "$before" "perf's count"
}

theft() {
	count -e "$1@$2,branches@pmc3" -- sh -c "pmu-do 'work branches 1; steal $2'
		cp /run/pmu-model/controls stolen"
	expect_suspect counter-stolen
	expect_json "$err" '.counts[1].status == "counted"'
	expect_match "$err" 'lower bound'
	expect_eq "$(controls | grep " $3 ")" "$(grep " $3 " stolen)" "perf's control"
	expect_eq "$(journals)" 0
	before=$(rdmsr -u "$4")
	pmu-do 'work cycles 9'
	expect_eq "$(rdmsr -u "$4")" $((before + 9)) "perf's count"
}

idle_counters() {
	count -e llc-misses,llc-references -- pmu-do \
		'work llc-misses 1; work llc-references 1; steal pmc0; steal pmc1'
	expect_json "$err" '[.counts[] | .counter, .status] == ["pmc3", "counted", "pmc2", "counted"]'
}

late_theft() {
	hold a -C 0 -e llc-misses@pmc0
	pmu-do 'work llc-misses 7'
	# Each look reads the count and its two controls.
	wait_until has_read $(($(cat /run/pmu-model/reads) + 3))
	pmu-do 'steal pmc0'
	release a
	expect_suspect counter-stolen
	expect_json "$err" '.counts[0].value == 7 and any(.findings[].evidence; . // "" | test("covers the first [1-9]"))'
}

late_start() {
	hold a -C 0 -e uncore_cbox_0/event=0x34,umask=0x88/
	wait_until has_read $(($(cat /run/pmu-model/reads) + 3))
	pmu-do 'uncore 0x8834 2'
	release a
	expect_counts 2
	expect_json "$err" 'all(.findings[]; .severity != "error")'
}

has_read() {
	[ "$(cat /run/pmu-model/reads)" -ge "$1" ]
}

meddling() {
	count -e llc-misses@pmc0 -- pmu-do 'work llc-misses 1; set 0xc1 0 cpu=1'
	expect_suspect counter-stolen
	count -e llc-misses@pmc0 -- pmu-do 'work llc-misses 1; set 0x38f 0 cpu=1'
	expect_suspect counter-stolen
	count -e cpu/event=0xb7,umask=1,offcore_rsp=0x10001/ -- pmu-do 'set 0x1a6 0x10002'
	expect_suspect counter-stolen
	expect_eq "$(rdmsr 0x1a6)" 10002
}

# two_runs EVENT WORK TOTAL
two_runs() {
	for order in 'a b' 'b a'; do
		hold a -e "$1"
		hold b -e "$1"
		pmu-do "$2"
		release "${order% *}"
		expect_counts "$3"
		pmu-do "$2"
		release "${order#* }"
		expect_counts $((2 * $3))
		expect_restored
	done
}

qualifiers() {
	hold a -e uncore_cha/event=0x35,umask=0x21,config1=0x3b00000000/,cpu/event=0xb7,umask=1,offcore_rsp=0x10001/
	count -e uncore_cha/event=0x35,umask=0x21,config1=0x4043300000000/ -- true
	expect_refusal counter-busy
	count -C 0 -e cpu/event=0xb7,umask=1,offcore_rsp=0x10002/ -- \
		pmu-do 'work 0x01b7 4 offcore=0x10002'
	expect_counts 4
	pmu-do 'uncore 0x2135 1 filter1=0x3b; work 0x01b7 1 offcore=0x10001'
	release a
	expect_counts 6 8
	expect_restored
}

no_offcore_left() {
	offcore=cpu/event=0xb7,umask=1,offcore_rsp
	hold a -C 0 -e "$offcore=0x10001/,$offcore=0x10002/"
	count -C 0 -e "$offcore=0x10004/" -- true
	expect_refusal counter-busy
	pmu-do 'work 0x01b7 1 offcore=0x10001; work 0x01b7 2 offcore=0x10002'
	release a
	expect_counts 1 2
	expect_restored
}

forced_runs() {
	for order in 'a b' 'b a'; do
		hold a -e llc-misses@pmc0
		count -e llc-references@pmc0 -- true
		expect_match "$err" "hwtally \\(process $held\\) holds"
		hold b --force -e llc-references@pmc0
		release "${order% *}"
		release "${order#* }"
		expect_restored
	done
}

crowd() {
	for name in a b c d; do
		hwtally stat --backend msr --format json -e llc-misses -- \
			sh -c ": >$name.in; until [ -e go ]; do sleep 0.02; done" 2>"$name.json" &
	done
	wait_until test -e a.in -a -e b.in -a -e c.in -a -e d.in
	pmu-do 'work llc-misses 1'
	: >go
	wait
	expect_json "$(cat a.json b.json c.json d.json)" '[.[].counts[0]] |
		all(.value == 4) and (map(.counter) | sort) == ["pmc0", "pmc1", "pmc2", "pmc3"]' --slurp
	expect_restored
}

signals() {
	for signal in TERM HUP INT; do
		hold a -e llc-misses,instructions
		release a $signal
		expect_restored
	done
	hold a -e llc-misses@pmc2
	run hwtally restore --format json
	expect_json "$out" '.writes == [] and .findings[0].cause == "counter-busy"'
	release a KILL
	expect_eq "$(rdmsr 0x188)" 43412e
	count -e llc-references@pmc2 -- pmu-do 'work llc-references 1'
	expect_counts 4
	expect_cause "$err" journal-restored
	expect_restored
}

# Linux starts these counters by writing the event alone.
without_enable_bit() {
	misses=uncore_cha/event=0x35,umask=0xc001fe01/
	pmu-do 'set 0x2005 0x1'
	remember
	count -e "$misses@pmc3" -- true
	expect_refusal counter-busy
	count -e $misses -- sh -c "rdmsr 0x2004 >selector; pmu-do 'uncore 0xc001fe00000135 1'"
	expect_counts 10
	expect_eq "$(cat selector)" c001fe00000135
	expect_no_match "$(cat /run/pmu-model/log)" ' 0x200[5b] '
	expect_restored
	run hwtally program --show --format json
	expect_json "$out" '[.counters[].counter] == ["uncore_cha/0/pmc3"]'
}

play "$@"
. "$TESTS/helpers/model.sh"

test_case "the watchdog's counter is left alone"
scene skylake -- watchdog 4 fixed1
scene zen4 -- watchdog 16 pmc0

test_case "--force takes a counter only if it must, and gives it back with its count"
scene skylake -- force

test_case "a stolen counter is suspect, and stays the thief's"
scene skylake -- theft llc-misses pmc2 0x188 0xc3
scene skylake -- theft cycles fixed1 0x38d 0x30a
scene zen4 -- theft instructions pmc2 0xc0010204 0xc0010205

test_case "it keeps what it had counted at the last look, also without -I"
scene skylake -- late_theft

test_case "suspect too is one whose count, global enable or off-core mask is changed"
scene skylake -- meddling

test_case "a look in mid-run does not take an event that has yet to happen for a dead one"
scene skylake -- late_start

test_case "two runs share the PMU, whichever ends first"
scene skylake -- two_runs instructions 'work instructions 1' 4
scene zen4 -- two_runs instructions 'work instructions 1' 16
scene skylake -- two_runs cpu/event=0xb7,umask=1,offcore_rsp=0x10001/ \
	'work 0x01b7 1 offcore=0x10001' 4
scene skylake -- two_runs uncore_cbox/event=0x34,umask=0x88/ 'uncore 0x8834 1' 2
scene skylake-sp -- two_runs uncore_cha/event=0x35,umask=0x21,config1=0x3b00000000/ \
	'uncore 0x2135 1 filter1=0x3b' 6

test_case "another run's filter is refused, and its off-core register avoided"
scene skylake-sp -- qualifiers

test_case "an off-core event is refused where another run has both registers"
scene skylake -- no_offcore_left

test_case "perf's first events find the low counters idle, and take none of ours"
scene skylake -- idle_counters

test_case "from Sapphire Rapids on, a box's counter with an event is busy"
scene sapphirerapids -- without_enable_bit
scene graniterapids -- without_enable_bit

test_case "a counter that one run forces from another is free when both have ended"
scene skylake -- forced_runs

test_case "runs that start at once get different counters"
scene skylake -- crowd

test_case "signals restore; after SIGKILL the next run does"
scene skylake -- signals
