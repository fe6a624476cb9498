#!/bin/sh
# The msr backend's counts, against the model.
# seconds: 7
# shellcheck disable=SC2016,SC2317
. "$TESTS/lib.sh"
. "$TESTS/helpers/direct.sh"

cpus() {
	grep -c ^processor /proc/cpuinfo
}

core_events() {
	count -e instructions,branches:u -- pmu-do \
		'work instructions 1000; work instructions 7 ring=kernel' \
		'work branches 30; work branches 5 ring=kernel; work branches 2 cpu=1'
	expect_status 0
	expect_counts $((1007 * $(cpus))) $((30 * $(cpus) + 2))
	expect_cause "$err" cpu-wide
	expect_restored
}

# laps EVENT WIDTH WORK: three eighths of the counter's range between reads, six times.
laps() {
	step=$((3 << ($2 - 3)))
	run direct-steps "$1" 6 "pmu-do '$(echo "$3" | sed "s/COUNT/$step/")'"
	expect_status 0
	expect_eq "$out" "$((6 * step * $4)) counted"
	expect_restored
}

# boxes EVENT CODE WIDTH BOXES [FILTERS]: BOXES in the whole machine.
boxes() {
	count -e "$1" --per box -- pmu-do "uncore $2 10 ${5:-}; uncore $2 5 box=1 ${5:-}"
	expect_status 0
	expect_json "$err" "(.counts | length) == $4 and
		all(.counts[]; .status == \"counted\" and .value == if .box == 1 then 15 else 10 end)"
	expect_json "$err" 'all(.counts[]; .uncore)'
	laps "$1" "$3" "uncore $2 COUNT ${5:-}" "$4"
}

sockets() {
	count -e uncore_cha/event=0x35,umask=0xc001fe01/ --per socket -- \
		pmu-do 'uncore 0xc001fe00000135 1 socket=0; uncore 0xc001fe00000135 2 socket=1'
	expect_counts 40 80
	count -e uncore_cha/event=0x35,umask=0xc001fe01/ -A -- pmu-do 'uncore 0xc001fe00000135 1'
	expect_json "$err" '[.counts[] | [.cpu, .socket, .value]] == [[null, 0, 40], [null, 1, 40]]'
	pmu-do clear-log
	count -e uncore_cha_3/event=0x35,umask=0xc001fe01/ -C 6,7 -- \
		pmu-do 'uncore 0xc001fe00000135 9'
	expect_counts 9
	expect_eq "$(cut -d' ' -f1 /run/pmu-model/log | sort -u)" 6 "the CPU that was written"
	expect_restored
}

frozen_box() {
	pmu-do 'set 0xe00 0x10100'
	remember
	count -e uncore_cha/event=0x35,umask=0x21,config1=0x3b00000000/ -- \
		pmu-do 'uncore 0x2135 1 filter1=0x3b'
	expect_counts 6
	expect_restored
	count -e uncore_cha/event=0x35,umask=0x21,config1=0x3b00000000/ -- true
	expect_suspect not-advancing
}

unknown_uncore() {
	count -e uncore_cha/event=0x35,umask=0x01/ -- true
	expect_status 125
	expect_eq "$(cat /run/pmu-model/log)" "" "the writes"
}

hybrid() {
	count -A -e instructions,cpu_atom/event=0xd1,umask=0x80/ -- \
		pmu-do 'work instructions 5; work 0x80d1 3'
	expect_json "$err" '[.counts[] | select(.value == 5) | .cpu] == [0, 1, 2, 3, 4, 5] and
		[.counts[] | select(.value == 3) | .cpu] == [2, 3]'
	count -C 0,1 -e cpu_atom/event=0xd1,umask=0x80/ -- true
	expect_refusal wrong-core-type
	count -C 0 -e cpu_core/event=0x2e,umask=0x41/@pmc7 -- pmu-do 'work llc-misses 2'
	expect_counts 2
	expect_restored
}

offcore() {
	count -e cpu/event=0xb7,umask=1,offcore_rsp=0x10001/,cpu/event=0xb7,umask=1,offcore_rsp=0x10002/ \
		-C 0 -- pmu-do 'work 0x01b7 3 offcore=0x10001; work 0x01b7 4 offcore=0x10002'
	expect_counts 3 4
	expect_restored
}

siblings() {
	count -A -C 0,2 -e r20d1 -- pmu-do 'work 0x20d1 3'
	expect_counts 3 3
	expect_json "$err" '.counts[0].counter != .counts[1].counter'
	count -C 0,2 -e r20d1@pmc0 -- pmu-do 'work 0x20d1 3'
	expect_suspect smt-leak
	expect_restored
}

chosen_cpus() {
	count -C 1 -e instructions -- pmu-do 'work instructions 4'
	expect_counts 4
	expect_json "$err" 'any(.findings[]; .cause == "wrong-cpu" and .fix == "add --pin 1")'
	count -C 0 --pin 0 -e instructions -- pmu-do 'work instructions 4'
	expect_json "$err" 'all(.findings[]; .cause != "wrong-cpu")'
	count -p $$ -e instructions -- true
	expect_refusal bad-input
}

dead_counters() {
	# The model has no caches, so its counter counts cycles and never this event.
	count -e llc-misses,instructions -- true
	expect_json "$err" '.counts[0] | .value == null and .cause == "not-advancing"'
	count -A -e llc-misses -- pmu-do 'work llc-misses 5 cpu=0'
	expect_counts 5 0 0 0
	pmu-do 'defect pmc0 frozen; defect fixed1 frozen cpu=1'
	count -e llc-misses@pmc0 -- pmu-do 'work llc-misses 5'
	expect_suspect not-advancing
	count -e cycles@fixed1 -- pmu-do 'work cycles 5'
	expect_suspect not-advancing
	pmu-do 'hypervisor; pmu zero'
	count -e llc-misses -- touch ran
	expect_refusal no-pmu-hypervisor
	expect_not test -e ran
	expect_eq "$(journals)" 0
}

dead_ring() {
	pmu-do 'hypervisor VMwareVMware; defect fixed1 user-only'
	count -e cycles:u -- true
	expect_json "$err" '.counts[0] | .value == null and .cause == "dead-ring"'
	expect_refusal dead-ring
	expect_restored
}

contradictions() {
	count -C 0 -e llc-misses,r4f2e -- pmu-do 'work llc-misses 9000; work llc-references 5000'
	expect_suspect impossible-count
	expect_json "$err" '[.counts[] | [.value, .status]] == [[9000, "suspect"], [5000, "suspect"]]'
	count -C 0 -e llc-misses,llc-references:u -- pmu-do 'work llc-misses 9000; work llc-references 5000'
	expect_counts 9000 5000
	count -A -C 0,1 -e r02c2,instructions -- pmu-do 'work instructions 9000; work 0x02c2 7 cpu=0'
	expect_json "$err" '[.counts[].cause] == [null, null, "impossible-count", null]'
}

seldom_read() {
	run direct-steps llc-misses 1 "sleep 0.1; pmu-do 'work llc-misses 5'"
	expect_eq "$out" "20 suspect may-have-wrapped"
}

hotplug() {
	run direct-steps -e instructions "pmu-do 'work instructions 1'" \
		"pmu-do 'offline 3; work instructions 1 cpu=0-2'" "pmu-do 'work instructions 1 cpu=0-2'"
	expect_eq "$out" "4 counted
3 suspect cpu-offline
3 counted"
	expect_eq "$(journals)" 1
	run hwtally restore
	expect_status 1
	expect_match "$err" restore-incomplete
	pmu-do 'online 3'
	run hwtally restore
	expect_status 0
	expect_restored

	pmu-do 'offline 3'
	count -e instructions -- pmu-do 'online 3; work instructions 1'
	expect_suspect cpu-offline
	expect_restored
}

intervals() {
	count -I 10 -e instructions -- sh -c 'for i in 1 2 3; do
		pmu-do "work instructions 100"; sleep 0.03; done'
	expect_json "$err" 'length > 2 and ([.[].counts[0].value] | add) == 1200' --slurp
	expect_restored
}

msr_safe() {
	pmu-do 'driver msr-safe'
	count -e llc-misses -- true
	expect_refusal msr-safe-allowlist
	pmu-do 'allow all'
	count -e llc-misses,instructions -- pmu-do 'work llc-misses 2; work instructions 3'
	expect_counts 8 12
	expect_restored
}

some_missing() {
	count --allow-missing -e page-faults,r412e,r4f2e,r00c5 -- pmu-do 'work llc-misses 1' \
		'work llc-references 2'
	expect_status 0
	expect_json "$err" '[.counts[] | .value] == [null, 2, 4, null] and
		.counts[0].cause == "unsupported-event"'
	expect_restored
}

passes() {
	pmu-do 'steal pmc0; steal pmc1 cpu=3'
	remember
	count --passes -e r412e,r4f2e,r00c4,r00c5,r01c2 -- pmu-do \
		'work 0x412e 1; work 0x4f2e 2; work 0x00c4 3; work 0x00c5 4; work 0x01c2 5'
	expect_counts 4 8 12 16 20
	expect_json "$err" '([.counts[].pass] | max) == 3 and all(.counts[]; .counter | test("pmc[23]"))'
	expect_restored
}

filters() {
	tor=uncore_cha/event=0x35,umask=0x21
	count -e "$tor,config1=0x3b00000000/,$tor,config1=0x4043300000000/" -- true
	expect_refusal counter-busy
	expect_match "$err" 'different filters'
	expect_eq "$(cat /run/pmu-model/log)" "" "the writes"
}

play "$@"
. "$TESTS/helpers/model.sh"

test_case "every kind of core PMU counts, and is restored"
for machine in yonah core2 westmere sandybridge broadwell skylake skylake-tsx icelake alderlake \
	lunarlake sapphirerapids unknown k10 zen2 zen3 zen4 zen5; do
	scene "$machine" -- core_events
done

test_case "core counts survive wrapping around"
scene core2 -- laps llc-misses 40 'work llc-misses COUNT' 2
scene skylake -- laps instructions 48 'work instructions COUNT' 4
scene lunarlake -- laps branches 48 'work branches COUNT' 4
scene k10 -- laps instructions 48 'work instructions COUNT' 2
scene zen2 -- laps instructions 48 'work instructions COUNT' 16
scene zen4 -- laps instructions 48 'work instructions COUNT' 16

test_case "every uncore row counts in each box, across wrapping around"
for row in 'sandybridge 2' 'haswell 2' 'broadwell 2' 'skylake 2' 'icelake 3' 'alderlake 3'; do
	scene "${row% *}" -- boxes uncore_cbox/event=0x34,umask=0x88/ 0x8834 44 "${row#* }"
done
tor=uncore_cbox/event=0x35,umask=3,filter_opc=0x182/
scene sandybridge-ep -- boxes $tor 0x0335 44 4 filter0=0xc1000000
scene haswell-ep -- boxes $tor 0x0335 48 4 filter1=0x18200000
scene skylake-sp -- boxes uncore_cha/event=0x35,umask=0x21,config1=0x4043300000000/ 0x2135 48 6 \
	filter1=0x40433
for row in 'icelake-sp 80' 'sapphirerapids 10' 'emeraldrapids 10' 'graniterapids 10'; do
	scene "${row% *}" -- boxes uncore_cha/event=0x35,umask=0xc001fe01/ 0xc001fe00000135 48 \
		"${row#* }"
done
for row in 'zen2 4' 'zen3 4' 'zen4 4' 'zen5 2'; do
	scene "${row% *}" -- boxes amd_l3/event=0x04,umask=0x01/ 0x0104 48 "${row#* }"
done

test_case "the uncore is counted by socket, from one CPU of each"
scene icelake-sp -- sockets

test_case "a frozen box is thawed and frozen again; an uncore that stays at zero is suspect"
scene skylake-sp -- frozen_box

test_case "events that need different filters in one box are refused"
scene skylake-sp -- filters

test_case "an unknown model gets no uncore write"
scene unknown -- unknown_uncore

test_case "each core type gets its own counters"
scene alderlake -- hybrid

test_case "two off-core events get a register each"
scene skylake -- offcore

test_case "events that leak to the sibling thread are kept apart, or are suspect"
scene haswell -- siblings

test_case "-C warns of a command that may run elsewhere"
scene skylake -- chosen_cpus

test_case "a zero is counted only on a counter that was seen to advance"
scene skylake --follow -- dead_counters

test_case "a counter that is dead in one ring gives no count for it"
scene sandybridge-ep --follow -- dead_ring

test_case "counts that contradict each other are suspect"
scene skylake -- contradictions

test_case "a count that may have wrapped unseen is suspect"
scene skylake --width 32 -- seldom_read

test_case "CPUs that come and go are noticed, and restored when they are back"
scene skylake -- hotplug

test_case "intervals add up"
scene skylake -- intervals

test_case "msr-safe serves in place of the device"
scene skylake -- msr_safe

test_case "with --allow-missing, what fits is counted"
scene yonah -- some_missing

test_case "passes are planned around the counters that others hold on any CPU"
scene skylake -- passes

test_case "a package of several dies is refused, as its sum would be short"
on_model skylake-sp <<-'END'
	echo 0,4 >/sys/devices/system/cpu/cpu0/topology/die_cpus_list
	echo 0-1,4-5 >/sys/devices/system/cpu/cpu0/topology/package_cpus_list
	hwtally stat --backend msr -M llc-uncore -- true
END
expect_status 125
expect_match "$err" 'several dies'
