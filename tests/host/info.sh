#!/bin/sh
# `info` for this machine and for models, and dumps as people bring them.
. "$TESTS/lib.sh"
. "$TESTS/helpers/dump.sh"

info() {
	run hwtally info --format json "$@"
}

# refused FILE PATTERN
refused() {
	info --machine "$1"
	expect_status 1
	expect_match "$err" "$2"
}

test_case "this machine's CPUs are those that Linux lists"
info
expect_status 0
expect_json "$out" ".cpus == \"$(cat /sys/devices/system/cpu/online)\""
run hwtally info
expect_match "$out" '^  Topology +[0-9]+ socket'
run hwtally info --format csv
expect_match "$out" '^Processor,Hypervisor,'

intel_dump clean 0x000506e3
sed 's/CPU 0/CPU 1/' clean | cat clean - >two
info --machine two
clean=$out

test_case "a dump gives the same however it was saved or pasted"
expect_json "$clean" '.cpus == "0-1" and .codename == "Skylake" and
	(.core_types[0] | .general_counters == 4 and .fixed_counters == 3 and .width == 48)'
sed 's/$/\r/' two >crlf
sed G two >blank
tr '[:lower:]' '[:upper:]' <two >capitals
printf '\357\273\277' | cat - two >bom
sed 's/^ *//; s/ /\t/g' two >tabbed
{ echo 'me@box:~$ sudo cpuid -r' && cat two && echo 'me@box:~$ '; } >prompted
{ echo '```' && cat two && echo '```'; } >fenced
printf %s "$(cat two)" >unended
for file in crlf blank capitals bom tabbed prompted fenced unended; do
	info --machine $file
	expect_eq "$out" "$clean" "the description from '$file'"
done
run sh -c 'hwtally info --format json --machine - <two'
expect_eq "$out" "$clean" "the description from a pipe"

test_case "a dump of one CPU, with or without its heading"
for edit in 's/CPU 0:/CPU:/' 1d; do
	sed "$edit" clean >one
	info --machine one
	expect_json "$out" '.cpus == "0" and .core_types[0].general_counters == 4'
done

test_case "a dump may lack a leaf that its processor does not define, and no other"
reserved_leaves_left_out() {
	amd_dump whole "$1"
	sed '/^ *0x0000000a/d; s/eax=0x80000001/eax=0x80000023/' whole >sparse
}
reserved_leaves_left_out 0x00a00f11 # Zen 3
info --machine sparse
expect_json "$out" '.codename == "Zen 3" and .core_types[0].general_counters == 6'
reserved_leaves_left_out 0x00a10f11 # Zen 4
refused sparse 'lacks leaf 0x80000022'
sed 's/eax=0x80000001/eax=0x80000023/' clean >sparse
info --machine sparse
expect_json "$out" '.core_types[0].general_counters == 4'

test_case "a cut or malformed dump names the file and the line"
head -c -3 two >bad
refused bad 'bad:12: .*cut short'
head -n 9 two >bad
refused bad 'bad:9: .*CPU 1 lacks leaf 0xa'
head -n 7 two >bad
refused bad 'bad:7: .*CPU 1 lacks leaf 0x0'
sed '4s/eax=0x0/eax=0xg/' two >bad
refused bad 'bad:4: '
sed '4s/.*/[... more lines ...]/' two >bad
refused bad 'bad:4: '
cat clean clean >bad
refused bad 'bad:7: CPU 0 appears a second time'
sed 's/CPU 0/CPU 99999/' clean >bad
refused bad 'bad:1: .*limit'
echo 'vendor_id = "GenuineIntel"' >bad
refused bad 'bad:1: .*neither a snapshot nor'
: >bad
refused bad 'bad:1: '
refused absent 'absent: No such file'
truncate -s 65M bad
refused bad 'too-large: .*64 MiB'

test_case "an unknown processor gets all that CPUID says"
write_dump future "ebx=0x756e6547 ecx=0x6c65746e edx=0x49656e69" 0x00600f10 0x00000000 \
	"eax=0x08340c07 ebx=0x00000004 ecx=0x00000071 edx=0x00008681"
info --machine future
expect_json "$out" '.family == 21 and .codename == null and (.core_types[0] | .design == "unknown" and
	.pmu_version == 7 and .general_counters == 12 and .width == 52 and
	.counters[12:] == ["fixed0", "fixed4", "fixed5", "fixed6"] and
	(.architectural_events | length == 7 and all(. != "bus-cycles")))'

. "$TESTS/helpers/model.sh"

test_case "core types and topology come from the CPUID driver and sysfs"
while read -r machine expected; do
	run pmu-model "$machine" -- hwtally info --format json
	expect_eq "$(printf '%s\n' "$out" | jq -r '"\(.sockets)/\(.cores)/\(.threads) " + ([.core_types[] |
		"\(.pmu):\(.cpus):\(.general_counters)+\(.fixed_counters):\(.smt)"] | join(" "))')" \
		"$expected" "$machine"
done <<'END'
core2 1/2/2 cpu:0-1:2+3:false
broadwell 1/2/2 cpu:0-1:8+3:false
alderlake 1/4/6 cpu_core:0-1,4-5:8+4:true cpu_atom:2-3:6+3:false
lunarlake 1/4/4 cpu_core:0-1:10+4:false cpu_atom:2-3:8+6:false
icelake-sp 2/4/8 cpu:0-7:8+4:true
k10 1/2/2 cpu:0-1:4+0:false
zen4 2/8/16 cpu:0-15:6+0:true
END

test_case "the table has each core type's counters, who holds some, and the uncore"
run pmu-model alderlake -c watchdog -- hwtally info
expect_eq "$(echo "$out" | grep '^[A-Z]' | xargs)" "Processor Cores: performance Cores: efficient Uncore"
expect_match "$out" '^  CPUs +0-1,4-5, SMT on'
expect_match "$out" '^  Sharing +each SMT thread has its own'
expect_match "$out" '^  Sharing +each core has its own'
expect_match "$out" '^  General counters +6 of 48 bits'
expect_match "$out" '^  Free now +8 general and 3 fixed: .*watchdog'
expect_match "$out" '^  Architectural +cycles, instructions, '
expect_match "$out" '^  L3 cache +8 MiB, 16 ways, 64-byte lines, for 6 CPUs'
expect_match "$out" '^  uncore_cbox +up to 15 boxes'
run pmu-model k10 -- hwtally info --format csv
expect_match "$out" '^Cores,Fixed counters,none'

test_case "the kernel's boxes are gathered into units"
jq -n '"/sys/bus/event_source/devices" as $pmus |
	["uncore_cha_0", "uncore_cha_1", "uncore_cha_10", "uncore_imc_0", "uncore_ubox"] as $boxes |
	{hwtally_snapshot: 1, facts: ({"/sys/devices/system/cpu/online": "0-1",
	"/sys/devices/system/cpu/cpu0/regs/identification/midr_el1": "0x414fd0b0",
	"list \($pmus)": ($boxes | join("\n"))} +
	([$boxes[] | {"\($pmus)/\(.)/type": "20", "\($pmus)/\(.)/cpumask": "1"}] | add))}' >boxes
run hwtally info --machine boxes
expect_match "$out" '^  uncore_cha +3 boxes, read on CPU 1'
expect_match "$out" '^  uncore_imc +1 box,'
expect_match "$out" '^  uncore_ubox +1 box,'
