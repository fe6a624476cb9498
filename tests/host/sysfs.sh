#!/bin/sh
# What the kernel describes in sysfs, on machines that no guest can be: core types, places, events.
. "$TESTS/lib.sh"
. "$TESTS/helpers/snapshot.sh"

export XDG_DATA_HOME="$tmp/data"

# describe JQ-FILTER: the snapshot `machine`. pmu(NAME; TYPE; FILES) adds a PMU to it.
describe() {
	# shellcheck disable=SC2016
	snapshot machine '
	def folder($path; $files): .["list " + $path] = ($files | keys | join("\n")) |
		. + ($files | with_entries(.key = $path + "/" + .key));
	def pmu($name; $type; $files): .["list " + pmus] += "\n" + $name |
		. + ($files + {type: $type} | with_entries(.key = pmus + "/" + $name + "/" + .key));
	def cpu($number): "/sys/devices/system/cpu/cpu\($number)";
	'"$1"
}

ask() {
	command=$1
	shift
	run hwtally "$command" --format json --machine machine "$@"
}

test_case "core types that a cpuset hides keep their own PMU, and take no other type's counters"
describe 'no_driver | .["cpuid 0.0"] = "00000023 756e6547 6c65746e 49656e69" |
	.["cpuid 1.0"] = "000c0652 00000000 00000000 00000000" |
	.["cpuid 7.0"] = "00000001 00000000 00000000 00008000" |
	.["cpuid 7.1"] = "00000100 00000000 00000000 00000000" |
	.["cpuid a.0", "cpuid a.0 on 0"] = "07300805 00000000 00000007 00008603" |
	.["cpuid 23.0", "cpuid 23.0 on 0"] = "00000003 00000000 00000000 00000000" |
	.["cpuid 23.1", "cpuid 23.1 on 0"] = "000003ff 0000000f 00000000 00000000" |
	.["cpuid 1a.0 on 0"] = "40000003 00000000 00000000 00000000" |
	pmu("cpu_core"; "4"; {cpus: "0"}) | pmu("cpu_atom"; "8"; {cpus: "1-2"}) |
	pmu("cpu_lowpower"; "9"; {cpus: "3"})'
ask info
expect_json "$out" '[.core_types[] | [.pmu, .cpus, .design, .general_counters, .fixed_counters]] ==
	[["cpu_core", "0", "lioncove", 10, 4], ["cpu_atom", "1-2", "skymont", 8, 3],
	 ["cpu_lowpower", "3", "crestmont", 8, 3]]'

test_case "the cores of two Arm clusters are told apart, though each numbers its own from 0"
# shellcheck disable=SC2016
describe 'no_driver | del(.["cpuid 0.0"]) | reduce range(4) as $n (.;
		.[cpu($n) + "/regs/identification/midr_el1"] = ["0x412fd050", "0x414fd0b0"][$n / 2 | floor] |
		.[cpu($n) + "/topology/physical_package_id"] = "0" |
		.[cpu($n) + "/topology/core_id"] = "\($n % 2)" |
		.[cpu($n) + "/topology/thread_siblings_list"] = "\($n)") |
	pmu("armv8_pmuv3_1"; "8"; {cpus: "0-1"}) | pmu("armv8_pmuv3_10"; "9"; {cpus: "2-3"}) |
	folder(pmus + "/armv8_pmuv3_1/events"; {cpu_cycles: "event=0x0011", l1d_cache: "event=0x0004"}) |
	folder(pmus + "/armv8_pmuv3_10/events"; {cpu_cycles: "event=0x0011"}) |
	pmu("arm_cmn_0"; "12"; {cpumask: "0"}) |
	folder(pmus + "/arm_cmn_0/format";
		{type: "config:0-15", wp_grp: "config:56", wp_val: "config1:0-63", wide: "config3:0"}) |
	folder(pmus + "/arm_cmn_0/events"; {watch: "type=0x7770,wp_grp=?,wp_val=?"})'
ask info
expect_json "$out" '.cores == 4 and .threads == 4 and [.core_types[].name] == ["cortex-a55", "cortex-a76"]'

test_case "an Arm event is counted on the cores that have it, or on the one PMU that is named"
ask encode L1-dcache-loads r4
expect_json "$out" '[.events[] | [.pmu, .config]] ==
	[["armv8_pmuv3_1", "0x800000000"], ["armv8_pmuv3_1", "0x4"]] and .findings[0].cause == "wrong-core-type"'
ask encode armv8_pmuv3_10/cycles/
expect_json "$out" '[.events[].pmu] == ["armv8_pmuv3_10"]'
ask encode r10000
expect_json "$out" '.events == [] and (.findings[0].message | test("end at 0xffff"))'

test_case "a term that sysfs leaves to the user is not silently 0"
ask encode arm_cmn/watch/
expect_json "$out" '.findings[0] | .cause == "empty-filter" and (.message | endswith(": wp_grp wp_val"))'
ask encode arm_cmn/watch,wp_grp=0/
expect_json "$out" '.findings[0].message | endswith(": wp_val")'
ask encode arm_cmn/watch,wp_val=5,WP_GRP=1/
expect_json "$out" '.findings == [] and (.events[0] | .config == "0x100000000007770" and .config1 == "0x5")'

test_case "only the kernel's terms are taken, and none that perf_event_attr cannot hold"
ask encode arm_cmn/event=1/
expect_json "$out" '.findings[0] | .cause == "unknown-event" and (.fix | test("type, wide, wp_grp"))'
ask encode arm_cmn/wide=1/
expect_json "$out" '.events == [] and .findings[0].cause == "unsupported-event"'

test_case "sysfs's names serve every box or one, in any letter case; tracepoints are found by name"
# shellcheck disable=SC2016
describe 'reduce ("0", "1") as $n (.; pmu("uncore_imc_" + $n; "2" + $n; {cpumask: "0"}) |
		folder(pmus + "/uncore_imc_" + $n + "/format"; {event: "config:0-7", umask: "config:8-15"}) |
		folder(pmus + "/uncore_imc_" + $n + "/events"; {cas_count_read: "event=0x04,umask=0x03",
			"cas_count_read.scale": "6.103515625e-5", "cas_count_read.unit": "MiB"})) |
	.["/sys/kernel/tracing/events/sched/sched_switch/id"] = "316"'
ask encode CAS_COUNT_READ UNCORE_IMC_1/cas_count_read/ sched:sched_switch
expect_json "$out" '[.events[].perf] ==
	["uncore_imc/config=0x304/", "uncore_imc_1/config=0x304/", "tracepoint/config=0x13c/"]'
ask list cas_count
expect_json "$out" '[.events[].event] == ["cas_count_read"]'
ask encode uncore_imc/cas_count_write/
expect_json "$out" '.findings[0].message | test("lists no such event")'
ask encode sched:sched_swatch
expect_json "$out" '.findings[0].fix | test("/sys/kernel/tracing")'
