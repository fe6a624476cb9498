#!/bin/sh
# The doctor's rules for machines and platforms that can only be described.
. "$TESTS/lib.sh"
. "$TESTS/helpers/doctor.sh"
. "$TESTS/helpers/snapshot.sh"

examine() {
	snapshot machine.json "$1"
	doctor --machine machine.json
}

test_case "a healthy machine has no finding, and what needs privilege to see is unknown"
examine .
expect_status 0
expect_eq "$(causes)" ""
expect_answers yes yes yes yes unknown unknown unknown

test_case "a guest without a PMU is told its platform's switch"
while IFS='#' read -r facts pattern; do
	examine "no_pmu | $facts"
	expect_status 1
	expect_eq "$(causes error)" no-pmu-hypervisor
	expect_finding no-pmu-hypervisor error "$pattern"
	expect_answers no no no no no
done <<'END'
kvm#^KVM.*-cpu host.*pmu state='on'
vmware#^VMware.*vpmc.enable
hyperv#^Hyper-V.*Set-VMProcessor
xen#^Xen.*vpmu
hyperv | .["cpuid 40000100.0"] = "40000101 4b4d564b 564b4d56 0000004d"#^KVM
hyperv | .["/proc/sys/kernel/osrelease"] = "6.6.87.2-microsoft-standard-WSL2"#^WSL2.*hardwarePerformanceCounters. is on by default
hyperv | dmi("chassis_asset_tag"; "7783-7084-3265-9085-8269-3286-77")#^Azure
kvm | dmi("sys_vendor"; "Amazon EC2")#^Amazon EC2.*whole-socket
xen | dmi("bios_version"; "4.11.amazon")#^Amazon EC2
kvm | dmi("product_name"; "Google Compute Engine")#performanceMonitoringUnit
kvm | dmi("bios_vendor"; "Proxmox distribution of EDK II")#^Proxmox.*--cpu host
kvm | dmi("product_name"; "VirtualBox")#^VirtualBox
guest("64636261 64636261 64636261")#^the hypervisor.*abcdabcdabcd
kvm | .["cpuid 0.0"] = "00000001 68747541 444d4163 69746e65"#^KVM.*0x80000001
END

test_case "pmc3 has the TSX erratum only until the microcode makes every transaction abort"
examine '.["cpuid 7.0"] = "00000000 00000000 00000000 9c002400"'
expect_finding erratum note 'counter 3'
run hwtally program --dry-run --machine machine.json -e branches@pmc3
expect_status 1
examine '.["cpuid 7.0"] = "00000000 00000000 00000000 bc002e00"'
expect_eq "$(causes)" ""
run hwtally program --dry-run --machine machine.json -e branches@pmc3
expect_status 0
run hwtally explain --machine machine.json --format json 0x189 0x43412e
expect_json "$out" 'all(.findings[]?; .cause != "erratum")'

test_case "a guest whose counters have no events has no PMU, though its kernel lists one"
examine 'vmware | .["cpuid a.0"] = "07300401 0000007f 00000000 00000000"'
expect_finding no-pmu-hypervisor error 'every event as unavailable.*vpmc.enable'

test_case "a guest without the cache events is told where they are turned on"
examine 'kvm | dmi("product_name"; "Google Compute Engine") |
	.["cpuid a.0"] = "07300402 00000018 00000000 00000603"'
expect_status 0
expect_finding unsupported-event warning ENHANCED

test_case "bare metal without a driver, and an Arm board whose firmware hides the PMU"
examine no_driver
expect_finding no-pmu error 'CPUID lists counters.*dmesg'
examine 'no_driver | del(.["cpuid 0.0"]) |
	.["/sys/devices/system/cpu/cpu0/regs/identification/midr_el1"] = "0x00000000410fd083"'
expect_finding no-pmu error 'device tree'
expect_json "$out" '.settings.processor == "Cortex-A72"'

test_case "gVisor, and a kernel without perf_event, are not taken for seccomp"
examine 'blocked(19)'
expect_eq "$(causes error)" gvisor
examine 'blocked(38)'
expect_eq "$(causes error)" no-perf-event

test_case "each container is told its own way past seccomp and paranoid"
while IFS='#' read -r container filter capability; do
	examine "blocked(1) | paranoid(\"2\") | .[\"probe seccomp\"] = \"filter\" |
		.[\"probe container\"] = \"$container\""
	expect_finding seccomp error "$filter"
	expect_finding paranoid note ":u.*$capability.*paranoid=1.*host-wide"
done <<'END'
docker#--security-opt seccomp=.*docker run --cap-add PERFMON.*20\.10.*SYS_ADMIN#docker run --cap-add PERFMON
podman#podman run --cap-add PERFMON.*SYS_ADMIN#podman run --cap-add PERFMON
kubernetes#seccompProfile.*CRI-O.*SYS_ADMIN#securityContext.*PERFMON
none#SystemCallFilter#setcap cap_perfmon
END

test_case "a container's user other than root is told that an added capability will not reach it"
closed='paranoid("2") | events(""; 13; 13) | .["probe container"] = "docker"'
examine "$closed"
expect_finding paranoid note 'cap-add PERFMON.*root user'
examine "$closed"' | .["probe capabilities"] = "00000000a80425fb"'
expect_finding paranoid note 'cap-add PERFMON'
expect_no_match "$out" 'root user'

test_case "a filter that lets the call through is no finding"
examine '.["probe seccomp"] = "filter"'
expect_eq "$(causes)" ""

test_case "level 4 closes everything despite CAP_PERFMON; level 3 of an unpatched kernel does not"
examine 'paranoid("4") | events(13; 13; 13) | .["probe capabilities"] = "0000004000000000"'
expect_finding paranoid error 'is 4.*has CAP_PERFMON.*paranoid=2'
examine 'paranoid("3") | events(""; 13; 13)'
expect_status 0
expect_answers yes no no no

test_case "capabilities are not offered in a user namespace"
examine 'paranoid("2") | events(""; 13; 13) | .["probe capabilities"] = "000001ffffffffff" |
	.["probe user namespace"] = "nested" | .["probe container"] = "podman"'
expect_finding paranoid note 'do not count inside a user namespace'
expect_no_match "$out" cap-add

test_case "a refusal that the sysctl does not explain is SELinux's, or another policy's"
examine 'events(13; 13; 13) | .["/sys/fs/selinux/enforce"] = "1"'
expect_eq "$(causes error)" selinux
examine 'events(13; 13; 13)'
expect_eq "$(causes error)" security-policy

test_case "a hidden or masked file is a fact"
examine 'with_entries(if .key | test("/sys|/proc") then .value = 13 else . end) |
	.["probe perf event 0:1 in user mode"] = ""'
expect_status 0
expect_answers yes yes yes unknown unknown
examine 'paranoid("") | events(13; 13; 13)'
expect_finding paranoid error 'cannot be read here'

test_case "a counter that the firmware took is named from the boot log"
examine '.["probe firmware in the boot log"] = "the BIOS has corrupted hw-PMU resources (MSR 38d is 330)"'
expect_finding firmware-counter warning 'MSR 38d is 330'

test_case "a host that has used up the counters gives a wrong count"
examine 'vmware | .["probe grid"] = "perf\tcore\t0\tinstructions\t\t1000000000\t395\t12\t407"'
expect_finding wrong-count error '395 of 1000000000.*on the host'
expect_answers no yes

test_case "a cache event that stays at zero raises no alarm, but cycles do"
examine '.["probe grid"] = "perf\tcore\t0\tllc-misses\t\tany\t0\t3\t5"'
expect_status 0
expect_json "$out" '.grid[0].user.outcome == "quiet"'
examine 'vmware | .["probe grid"] = "msr\tcore\t0\tcycles\tfixed1\t0\t0\t300\t9000"'
expect_finding dead-ring error 'vpmc.freezeMode'

test_case "every absent event is named, also one whose name is part of another's"
examine '.["probe grid"] = (["ref-cycles", "cycles", "cycles"] |
	map("perf\tcore\t0\t\(.)\t\t0" + "\tunsupported-event" * 3) | join("\n"))'
expect_finding unsupported-event note 'here: ref-cycles, cycles +FIX'

test_case "a device that opens is no promise of writes, unless their gates can be seen or were tried"
device='.["probe open /dev/cpu/0/msr to read"] = "" | .["probe open /dev/cpu/0/msr to write"] = "" |
	.["/sys/module/msr/parameters/allow_writes"] = 13'
examine "$device"
expect_answers yes yes yes yes unknown yes unknown
examine "$device"' | .["probe grid"] = "msr\tcore\t0\tcycles\tfixed1\t0\t5\t5\t5"'
expect_answers yes yes yes yes unknown yes yes
examine "$device"' | .["probe grid"] = "msr\tcore\t0\tcycles\tfixed1\t0" + "\tlockdown" * 3'
expect_eq "$(reasons msr-write)" lockdown

test_case "with securityfs hidden, root's writes are unknown too"
writable="$device"' | .["/sys/module/msr/parameters/allow_writes"] = "on" |
	.["/sys/kernel/security/lockdown"] = 2'
examine "$writable"' | .["/sys/kernel/security/lsm"] = 2'
expect_answers yes yes yes yes unknown yes unknown
examine "$writable"' | .["/sys/kernel/security/lsm"] = "capability,yama"'
expect_answers yes yes yes yes unknown yes yes

# closed ERRNO [JQ-FILTER]: the MSR device does not open.
closed() {
	examine ".[\"probe open /dev/cpu/0/msr to read\", \"probe open /dev/cpu/0/msr to write\"] = $1 | ${2:-.}"
}

test_case "the MSR device's fixes put root last, fit the container, and say what is host-wide"
closed 13 '.["/sys/module/msr/parameters/allow_writes"] = "off"'
expect_finding msr-permission note 'FIX give a group.*host-wide.*or run as root$'
expect_finding msr-capability note 'FIX .sudo setcap cap_sys_rawio=ep.*or run as root$'
expect_finding msr-writes-off warning host-wide
closed 2
expect_finding msr-driver-missing note host-wide
closed 2 '.["list /sys/class/msr"] = "msr0" | .["probe container"] = "kubernetes"'
expect_finding msr-device-hidden note securityContext

test_case "one setcap does not undo the other"
closed 1 '.["probe capabilities"] = "0000004000000000"'
expect_finding msr-capability note 'setcap cap_perfmon,cap_sys_rawio=ep'
examine 'paranoid("2") | events(""; 13; 13) | .["probe privilege"] = "limited"'
expect_finding paranoid note 'setcap cap_sys_rawio,cap_perfmon.ep PROGRAM. on hwtally'

test_case "a watchdog that the registers show to hold no counter is not blamed"
watchdog="$device"' | .["/proc/sys/kernel/nmi_watchdog"] = "1"'
examine "$watchdog"
expect_eq "$(causes)" watchdog
examine "$watchdog"' | .["probe enabled counters"] = ""'
expect_eq "$(causes)" ""

test_case "what the trial of RDPMC met is reported"
examine '.["probe reading a mapped counter"] = ""'
expect_answers yes yes yes yes yes
for trial in 1:rdpmc-off 14:rdpmc-off 62:not-advancing; do
	examine ".[\"probe reading a mapped counter\"] = ${trial%:*}"
	expect_answers yes yes yes yes no
	expect_eq "$(causes)" "${trial#*:}"
done

test_case "machines side by side: only what differs is marked"
snapshot metal '.["probe grid"] = "msr\tcore\t0\tcycles\tfixed1\t0\t8000\t300\t9000"'
snapshot vm1 'vmware | .["probe grid"] = "msr\tcore\t0\tcycles\tfixed1\t0\t0\t300\t9000"'
snapshot vm2 'kvm | no_pmu'
doctor --machine metal --machine vm1 --machine vm2
expect_status 1
expect_json "$out" '[.machines[].file] == ["metal", "vm1", "vm2"]'
expect_json "$out" '[.differences[] | select(.kind == "probe")] ==
	[{kind: "probe", name: "cycles@fixed1 user", values: ["advancing", "dead", null]}]'
expect_finding dead-ring error '^vm1: '
run hwtally doctor --machine metal --machine vm1 --machine vm2
expect_match "$out" '^\* +setting +platform +bare metal +VMware +KVM$'
expect_match "$out" '^ +setting +perf_event_paranoid +0 +0 +0$'
run hwtally doctor --format csv --machine metal --machine vm2
expect_match "$out" '^yes,answer,program,yes,no'
doctor --machine metal --machine metal
expect_status 0
expect_json "$out" '.differences == []'

test_case "a snapshot's text cannot reach the terminal"
snapshot evil 'guest("5b1b5b1b 5b1b5b1b 5b1b5b1b") | no_pmu |
	.["/proc/sys/kernel/osrelease"] = "\u001b[2J\u009b" |
	.["probe perf users"] = "7\t1\t\u001b]0;x\u0007" |
	.["probe firmware in the boot log"] = "\u001b[31m" |
	.["list " + pmus] = "software\n\u001bc" | .[pmus + "/\u001bc/type"] = "9" |
	.[pmus + "/\u001bc/cpumask"] = "0" |
	.["probe grid"] = "\u001bc\t\u001bc\t0\t\u001bc\t\u001bc\t5\t0\t\u001bc\t1"'
for command in doctor 'doctor --machine metal' info; do
	for format in table csv json; do
		# shellcheck disable=SC2086
		run hwtally $command --format $format --machine evil
		expect_match "$out" no-pmu-hypervisor
		expect_eq "$(tr -cd '\033\007\233' <"$out_file" | wc -c)" 0 "control bytes of $command $format"
	done
done

test_case "a cut, newer or foreign file gets a clear message"
head -c 500 metal >short
doctor --machine short
expect_status 1
expect_finding bad-file error 'short.*[0-9]'
jq '.hwtally_snapshot = 2' metal >newer
doctor --machine metal --machine newer
expect_finding newer-version error 'newer is a snapshot of version 2'
echo '{"schema": 1}' >result
doctor --machine result
expect_finding bad-file error 'not a snapshot'
jq '.facts.x = [1]' metal >odd
doctor --machine odd
expect_finding bad-file error 'fact ..x.. is neither'

test_case "a snapshot that was pasted into a report still reads"
doctor --machine vm1
plain=$out
{ echo '```json' && cat vm1 && echo '```'; } | sed 's/$/\r/' >pasted
doctor --machine pasted
expect_eq "$out" "$plain"

test_case "asking a file for a probe that it lacks says so"
doctor --machine vm2 --probe
expect_finding not-probed note

test_case "a difference of multiplexed counts that is below zero is not passed off as a count"
cat >result <<'END'
{"schema": 1, "backend": "perf", "elapsed_ns": 1000, "counts": [
 {"event": "branches:u", "value": 900, "status": "scaled", "enabled_ns": 1000, "running_ns": 500},
 {"event": "branch-misses:u", "value": 1000, "status": "scaled", "enabled_ns": 1000, "running_ns": 400}]}
END
run hwtally report --format json -M 'hits=branches:u - branch-misses:u' result
expect_json "$out" '.metrics[0] | .value == -100 and .status == "suspect"'
expect_finding multiplexed warning passes
