# shellcheck shell=sh
# Snapshots of machines that no guest can be. They also hold version 1 of the format in place.

# snapshot FILE [JQ-FILTER]: a bare Skylake on which an ordinary user can count everything, with its
# facts changed by the filter. The filter may use the functions that are defined here.
snapshot() {
	jq '
	def pmus: "/sys/bus/event_source/devices";
	def guest($signature): .["cpuid 1.0"] = "000506e3 00000000 80000000 00000000" |
		.["cpuid 40000000.0"] = "40000001 " + $signature;
	def kvm: guest("4b4d564b 564b4d56 0000004d");
	def vmware: guest("61774d56 4d566572 65726177");
	def hyperv: guest("7263694d 666f736f 76482074");
	def xen: guest("566e6558 65584d4d 4d4d566e");
	def no_driver: del(.[pmus + "/cpu/type"]) | .["list " + pmus] = "software";
	def no_pmu: no_driver | .["cpuid a.0"] = "00000000 00000000 00000000 00000000";
	def dmi($name; $text): .["/sys/class/dmi/id/" + $name] = $text;
	def events($user; $both; $cpu): .["probe perf event 1:9 in user mode"] = $user |
		.["probe perf event 1:9 in both modes"] = $both | .["probe perf event 1:9 on a CPU"] = $cpu;
	def blocked($errno): .["probe perf call"] = $errno | events($errno; $errno; $errno);
	def paranoid($level): .["/proc/sys/kernel/perf_event_paranoid"] = $level;
	{hwtally_snapshot: 1, facts: ('"${2:-.}"')}' >"$1" <<'END'
{
	"cpuid 0.0": "0000000a 756e6547 6c65746e 49656e69",
	"cpuid 1.0": "000506e3 00000000 00000000 00000000",
	"cpuid a.0": "07300404 00000000 00000000 00000603",
	"/sys/devices/system/cpu/online": "0-3",
	"list /sys/bus/event_source/devices": "cpu\nsoftware\nuncore_cbox_0\nuncore_cbox_1",
	"/sys/bus/event_source/devices/cpu/type": "4",
	"/sys/bus/event_source/devices/cpu/rdpmc": 13,
	"/sys/bus/event_source/devices/software/type": "1",
	"/sys/bus/event_source/devices/uncore_cbox_0/type": "12",
	"/sys/bus/event_source/devices/uncore_cbox_0/cpumask": "0",
	"/sys/bus/event_source/devices/uncore_cbox_1/type": "13",
	"/sys/bus/event_source/devices/uncore_cbox_1/cpumask": "0",
	"/proc/sys/kernel/perf_event_paranoid": "0",
	"/proc/sys/kernel/nmi_watchdog": "0",
	"probe capabilities": "0000000000000000",
	"probe user namespace": "initial",
	"probe container": "none",
	"probe seccomp": "none",
	"probe perf call": "",
	"probe perf event 1:9 in user mode": "",
	"probe perf event 1:9 in both modes": "",
	"probe perf event 1:9 on a CPU": ""
}
END
}
