#!/bin/sh
# `encode` and `list`: every spelling of an event, on processors that dumps describe.
. "$TESTS/lib.sh"
. "$TESTS/helpers/dump.sh"

export XDG_DATA_HOME="$tmp/data"
intel_dump skylake 0x00050654
intel_dump sandybridge 0x000206d7
intel_dump icelake 0x000606a6
intel_dump future 0x000f06f0
intel_dump no-llc 0x00050654 0x00000018 0x80000000
intel_dump no-events 0x00050654 0x0000007f 0x80000000
amd_dump zen1 0x00800f11
amd_dump zen2 0x00830f10
amd_dump zen4 0x00a10f11

encode() {
	machine=$1
	shift
	run hwtally encode --format json --machine "$machine" "$@"
}

# gives MACHINE EVENT 'PMU CONFIG CONFIG1 SELECTOR COUNTERS'
gives() {
	encode "$1" "$2"
	expect_status 0
	expect_eq "$(echo "$out" | jq -r '[.events[] |
		"\(.pmu) \(.config) \(.config1) \(.selector) \(.counters | join(","))"] | join("; ")')" "$3" "$2"
}

# refuses MACHINE EVENT CAUSE ERE
refuses() {
	encode "$1" "$2"
	expect_status 1
	expect_match "$(echo "$out" | jq -r '.findings[] | select(.severity == "error") |
		"\(.cause): \(.message); \(.fix)"')" "^$3: .*$4"
}

four=pmc0,pmc1,pmc2,pmc3
six=$four,pmc4,pmc5

test_case "portable names, in any letter case"
gives skylake llc-misses "cpu 0x412e 0x0 0x43412e $four"
gives skylake Instructions:u "cpu 0xc0 0x0 0x4100c0 $four,fixed0"
gives skylake cpu-cycles:k "cpu 0x3c 0x0 0x42003c $four,fixed1"
gives skylake ref-cycles "cpu 0x300 0x0 null fixed2"
gives skylake faults "software 0x2 0x0 null "
gives skylake LLC-load-misses "cpu 0x10002 0x0 null $four"
gives future llc-references "cpu 0x4f2e 0x0 0x434f2e $four"

test_case "llc-misses is the last level, or missing; perf's cache-misses says what it is"
gives zen2 llc-misses "cpu 0x5843 0x0 0x435843 $six"
gives zen4 llc-misses "cpu 0xdc44 0x0 0x43dc44 $six"
refuses zen1 llc-misses unsupported-event "no such event"
gives zen4 cache-misses "cpu 0x964 0x0 0x430964 $six"
expect_json "$out" '.findings[0].message | test("L2")'

test_case "an event that the hypervisor hides is missing, as a name and as a code"
refuses no-llc llc-misses unsupported-event unavailable
refuses no-llc r412e unsupported-event unavailable
gives no-llc branches "cpu 0xc4 0x0 0x4300c4 $four"
refuses no-events branches no-pmu-hypervisor ""

test_case "raw codes and whole selectors"
for event in r412e R412E r0x412e 0x43412E r53412e cpu/r412e/ 'cpu/ event=0x2e , umask=65 /'; do
	gives skylake "$event" "cpu 0x412e 0x0 0x43412e $four"
done
expect_json "$out" '.events[0].names | index("llc-misses") and index("LONGEST_LAT_CACHE.MISS")'
gives skylake r41412e "cpu 0x412e 0x0 0x41412e $four"
gives skylake 0x63412E "cpu 0x20412e 0x0 0x63412e $four"
expect_json "$out" '.findings[0].cause == "anythread" and .events[0].names[0] == "llc-misses:t=1"'
refuses skylake r40412e no-ring "neither user mode nor the kernel"
refuses skylake r41412e:k no-ring "leaves out"
refuses skylake r100000000412e reserved-bits 0x1000000000000

test_case "terms, without sysfs"
gives skylake cpu/event=0xe,umask=1,cmask=1,inv,edge=1/u "cpu 0x184010e 0x0 0x1c5010e $four"
gives skylake cpu/event=0xb7,umask=1,offcore_rsp=0x3fffc00001/ "cpu 0x1b7 0x3fffc00001 0x4301b7 $four"
gives skylake cpu/branches,cmask=2/k "cpu 0x20000c4 0x0 0x24200c4 $four"
gives skylake branches:c=09 "cpu 0x90000c4 0x0 0x94300c4 $four"
gives skylake branches:c=2:k "cpu 0x20000c4 0x0 0x24200c4 $four"
gives zen4 cpu/event=0x1c0,umask=1/ "cpu 0x1000001c0 0x0 0x1004301c0 $six"
encode skylake cpu/event=0x3c,name=mine/
expect_json "$out" '.events[0].event == "mine"'

test_case "an AMD event above 0xFF that is written as a flat code is pointed out"
while read -r machine event severity; do
	encode "$machine" "$event"
	expect_status 0
	expect_eq "$(echo "$out" | jq -r '.findings[] | select(.cause == "flat-code").severity')" \
		"$severity" "$event on $machine"
done <<'END'
zen4 r28f warning
zen4 0x43018e warning
zen4 cpu/config=0x1a0/u warning
zen4 r164 note
zen4 r964
zen4 r1000001c1
zen4 cpu/event=0xc0,umask=1/
skylake r1c0
zen2 r1c0:u warning
END
expect_match "$out" 'cpu/event=0x1c0/'

test_case "uncore events, without sysfs"
gives skylake uncore_cha/event=0x35,umask=0x21,config1=0x3b00000000/ \
	"uncore_cha 0x2135 0x3b00000000 0x402135 $four"
gives icelake uncore_cha_3/event=0x35,umask=0xc001fe01/ \
	"uncore_cha 0xc001fe00000135 0x0 0xc001fe00400135 $four"
expect_json "$out" '.events[0].perf == "uncore_cha_3/config=0xc001fe00000135/"'
gives sandybridge uncore_cbox/event=0x35,umask=3,filter_opc=0x182/ \
	"uncore_cbox 0x335 0xc1000000 0x400335 pmc0,pmc1"
gives zen2 amd_l3/event=4,umask=1/ "amd_l3 0x104 0x0 0xff0f000000400104 $six"
gives zen4 amd_l3/event=4,umask=0xff/ "amd_l3 0xff04 0x0 0x300c0000040ff04 $six"
refuses skylake amd_l3/event=4/ unsupported-event "no PMU named amd_l3"
refuses skylake power/energy-pkg/ unsupported-event "no PMU named power"

test_case "a filter that selects nothing is reported"
for event in cpu/event=0xb7,umask=1/ uncore_cha/event=0x34,umask=3/; do
	encode skylake "$event"
	expect_json "$out" '.findings[0].cause == "empty-filter"'
done

test_case "limits and errata follow the code, whatever its spelling"
gives sandybridge r148 "cpu 0x148 0x0 0x430148 pmc2"
gives zen4 rff03 "cpu 0xff03 0x0 0x43ff03 pmc0,pmc2,pmc4"
encode sandybridge r20d1
expect_json "$out" '.findings[0].cause == "erratum"'

test_case "an event with a threshold does not go to a fixed counter, which would ignore it"
gives skylake CPU_CLK_UNHALTED.THREAD:t=1 "cpu 0x20003c 0x0 0x63003c fixed1"
gives skylake CPU_CLK_UNHALTED.THREAD:c1:e1 "cpu 0x104003c 0x0 0x147003c $four"
refuses skylake INST_RETIRED.ANY:c=2@fixed0 wrong-counter "choose from pmc0-3"
refuses skylake CPU_CLK_UNHALTED.REF_TSC:c=1 unsupported-event "none of its counters"

test_case "a counter after @"
gives skylake llc-misses:u@pmc2 "cpu 0x412e 0x0 0x41412e pmc2"
gives skylake instructions@FIXED0:u "cpu 0xc0 0x0 0x4100c0 fixed0"
refuses skylake llc-misses@pmc4 wrong-counter "choose from pmc0-3"
refuses skylake cycles@fixed0 wrong-counter "pmc0-3, fixed1"
refuses skylake task-clock@pmc0 wrong-counter "needs no counter"
refuses skylake cycles@2 bad-input "not a counter"

test_case "events that collide are named, and split into passes"
encode sandybridge cycles r148 branches r2a3
expect_status 0
expect_json "$out" '.passes == 2 and (.findings[0].message | test("^r148 and r2a3 .*pmc2"))'
refuses sandybridge '{r148,r2a3}' counter-conflict "r148 and r2a3"
encode sandybridge '{r148,r2a3}:uW'
expect_json "$out" '.passes == 2 and .events[1].selector == "0x4102a3"'
offcore=cpu/event=0xb7,umask=1,offcore_rsp
encode skylake $offcore=1/ $offcore=2/ $offcore=1/
expect_json "$out" '.passes == 1'
encode skylake $offcore=1/ $offcore=2/ $offcore=3/
expect_json "$out" '.passes == 2 and (.findings[0].message | test("0x1a6"))'

test_case "mistakes are named"
refuses skylake cylces unknown-event "did you mean cycles"
refuses skylake cycles:Q bad-input "unknown modifier 'Q'"
refuses skylake r412e:x bad-input "unknown modifier 'x'"
refuses skylake cpu/evnt=1/ unknown-event "no term 'evnt'.*event, umask"
refuses skylake cpu/event=0x100/ bad-input "too large for 'event'"
refuses skylake cpu/event=zz/ bad-input "not a number"
refuses skylake cpu/event=1 bad-input "two slashes"
refuses skylake cpu// bad-input "names no event"
refuses skylake '{cycles,{branches}}' bad-input braces
refuses skylake 'cycles}' bad-input braces
refuses skylake '{}' bad-input "no events"
refuses skylake , bad-input "no event"
refuses future SOME.EVENT unknown-event "catalog add"
run hwtally encode
expect_status 2

test_case "a metric's events"
encode skylake -M llc
expect_json "$out" '[.events[].config] | index("0x412e") and index("0x4f2e")'

test_case "the table and CSV"
run hwtally encode --machine skylake llc-misses:u
expect_match "$out" '^llc-misses:u +cpu +0x412e +0x41412e +pmc0-3 +r412e:u *$'
run hwtally encode --machine skylake --format csv 0x63412e
expect_eq "$(echo "$out" | wc -l)" 2
expect_match "$err" anythread
run hwtally encode --machine skylake $offcore=5/ r412e r1 r2 r3
expect_match "$out" '^EVENT +PMU +CONFIG +CONFIG1 +SELECTOR +COUNTERS +PASS +PERF +NAMES'
expect_match "$out" ' 0x1b7 +0x5 +0x4301b7 +pmc0-3 +[12] '

test_case "list searches names and descriptions"
run hwtally list --format json --machine skylake LAST-LEVEL miss
expect_json "$out" '.events | any(.event == "llc-misses" and .config == "0x412e") and
	all(.event != "cycles")'
run hwtally list --format csv --machine zen1 'llc-*es'
expect_no_match "$out" '^llc-misses'
run hwtally list --machine skylake cylces
expect_status 1
expect_match "$out" "did you mean cycles"
run hwtally list --format json --machine skylake --metrics llc
expect_json "$out" '.metrics | any(.name == "llc-miss-ratio" and (.formula | test("llc-misses")))'

test_case "list shows metrics and groups in a table and as CSV"
run hwtally list --machine skylake -M llc
expect_match "$out" '^llc-miss-ratio .*\[= llc-misses / llc-references\]'
expect_match "$out" '^llc .*\[group: .*llc-miss-ratio'
run hwtally list --machine skylake -M --format csv llc-miss-ratio
expect_match "$out" '^llc-miss-ratio,built-in,ratio,,llc-misses / llc-references,'
run hwtally list --machine skylake -M llc-mis-ratio
expect_status 1
expect_match "$out" 'did you mean llc-miss-ratio'

test_case "vendors' names come from libpfm4, which nothing else loads"
LD_DEBUG=files hwtally encode --machine skylake cycles faults INST_RETIRED.ANY >/dev/null 2>loaded
expect_no_match "$(cat loaded)" libpfm
run hwtally list --format json --machine skylake MEM_LOAD_RETIRED
if [ "$status" = 0 ]; then
	for event in MEM_LOAD_RETIRED.L3_MISS mem_load_retired:l3_miss skx::MEM_LOAD_RETIRED:L3_MISS; do
		gives skylake $event "cpu 0x20d1 0x0 0x4320d1 $four"
	done
	gives skylake UOPS_ISSUED:ANY:c=1:i=1:u "cpu 0x180010e 0x0 0x1c1010e $four"
	gives zen4 RETIRED_INSTRUCTIONS "cpu 0xc0 0x0 0x4300c0 $six"
	gives icelake TOPDOWN.BACKEND_BOUND_SLOTS "cpu 0x2a4 0x0 0x4302a4 $four"
	gives sandybridge UNC_C_LLC_LOOKUP.DATA_READ "uncore_cbox 0x334 0x7c0000 0x400334 pmc0,pmc1"
	refuses skylake MEM_LOAD_RETIRED.L3_MIS unknown-event "did you mean MEM_LOAD_RETIRED.L3_MISS"
else
	skip_case "libpfm4 is not installed, or has no tables for x86"
fi

test_case "a hybrid part has one encoding for each core type"
hybrid=$SHARED_DATA/cpuid/alderlake.txt
if [ -f "$hybrid" ]; then
	gives "$hybrid" r20d1 "cpu_core 0x20d1 0x0 0x4320d1 $four; cpu_atom 0x20d1 0x0 0x4320d1 $six"
	gives "$hybrid" cpu_atom/branches/ "cpu_atom 0xc4 0x0 0x4300c4 $six"
	gives "$hybrid" slots "cpu_core 0x400 0x0 null fixed3"
	expect_json "$out" '.findings[0].cause == "wrong-core-type"'
else
	skip_case "../shared/data is not there"
fi
