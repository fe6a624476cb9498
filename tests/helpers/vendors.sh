# shellcheck shell=sh
# Snapshots of the processors that vendors' files describe. Each has eight CPUs in two sockets, and
# the watchdog on.

need_shared_data cpuid
need_shared_data perfmon
need_shared_data linux-pmu-events

# snapshot FILE THREADS JQ-FILTER [JQ-OPTION...]: the filter gives more facts.
snapshot() {
	_file=$1 _threads=$2 _filter=$3
	shift 3
	jq -n --argjson threads "$_threads" "$@" '
		def cpu(n): "/sys/devices/system/cpu/cpu\(n)";
		def pmus: "/sys/bus/event_source/devices";
		def folder(path): with_entries(.key |= "\(path)/\(.)") +
			{"list \(path)": (keys | join("\n"))};
		def pmu($name; $files; $formats; $events): ($files | folder("\(pmus)/\($name)")) +
			($formats | folder("\(pmus)/\($name)/format")) +
			($events | folder("\(pmus)/\($name)/events"));
		{"/sys/devices/system/cpu/online": "0-7", "/proc/sys/kernel/nmi_watchdog": "1"} +
		([range(8) | (. / $threads | floor) as $core | {
			"\(cpu(.))/topology/physical_package_id": "\(. / 4 | floor)",
			"\(cpu(.))/topology/core_id": "\($core)",
			"\(cpu(.))/topology/thread_siblings_list":
				"\($core * $threads)-\(($core + 1) * $threads - 1)"}] | add) +
		('"$_filter"') |
		.["list \(pmus)"] = ([keys[] | capture("devices/(?<name>[^/]*)/type").name] | join("\n")) |
		{hwtally_snapshot: 1, facts: .}' >"$_file"
}

# x86_snapshot FILE THREADS DUMP [JQ-FILTER]: CPUs 4-7 are the dump's second CPU.
x86_snapshot() {
	snapshot "$1" "$2" '
		[$dump | split("CPU ")[1:3][] | [scan("0x0*(\\w+) 0x0*(\\w+): eax=0x(\\w+) " +
			"ebx=0x(\\w+) ecx=0x(\\w+) edx=0x(\\w+)")]] as $cpus |
		([range(-1; 8) as $cpu | $cpus[if $cpu < 4 then 0 else 1 end][] |
			{("cpuid \(.[0]).\(.[1])" + if $cpu < 0 then "" else " on \($cpu)" end):
			 (.[2:] | join(" "))}] | add) |
		{event: (if $dump | test("ebx=0x68747541") then "config:0-7,32-35" else "config:0-7" end),
		 umask: "config:8-15", edge: "config:18", any: "config:21", inv: "config:23",
		 cmask: "config:24-31", offcore_rsp: "config1:0-63", ldlat: "config1:0-15",
		 frontend: "config1:0-23"} as $terms | . +
		if $dump | test("0x0000001a 0x00: eax=0x20") then
			pmu("cpu_core"; {type: "4", cpus: "0-3"}; $terms; {}) +
			pmu("cpu_atom"; {type: "8", cpus: "4-7"}; $terms; {})
		else pmu("cpu"; {type: "4"}; $terms; {}) end +
		pmu("msr"; {type: "9"}; {event: "config:0-63"}; {tsc: "event=0x00"}) +
		pmu("power"; {type: "10", cpumask: "0,4"}; {event: "config:0-7"};
		    {"energy-pkg": "event=0x02", "energy-ram": "event=0x03"}) +
		('"${4:-{\}}"')' --rawfile dump "$3"
}

# arm_snapshot FILE MIDR SLOTS FOLDER: its PMU lists the common events of that vendor's folder.
arm_snapshot() {
	cat "$SHARED_DATA/linux-pmu-events/arm64/arm/$4"/*.json >arm-events.json
	snapshot "$1" 1 '
		[$own[][].ArchStdEvent] as $names |
		([range(8) | {"\(cpu(.))/regs/identification/midr_el1": $midr}] | add) +
		pmu("armv8_pmuv3_0"; {type: "8", cpus: "0-7", "caps/slots": $slots};
		    {event: "config:0-15"};
		    [$common[0][] | select(.EventName | IN($names[])) |
			{(.EventName | ascii_downcase): "event=\(.EventCode)"}] | add)' \
		--arg midr "$2" --arg slots "$3" --slurpfile own arm-events.json \
		--slurpfile common "$SHARED_DATA/linux-pmu-events/arm64/common-and-microarch.json"
}

# vendor_machine NAME [THREADS]: writes NAME.json. NAME is the folder of the vendor's files.
vendor_machine() {
	_dumps=$SHARED_DATA/cpuid
	_boxes='[range(3) | pmu("uncore_cha_\(.)"; {type: "2\(.)", cpumask: "0,4"};
		{event: "config:0-7", umask: "config:8-15,32-63", edge: "config:18", inv: "config:23",
		 thresh: "config:24-31"}; {})] | add'
	case $1 in
	WSM-EP-DP) x86_snapshot "$1.json" "${2:-2}" "$_dumps/westmere-ep.txt" ;;
	JKT) x86_snapshot "$1.json" "${2:-2}" "$_dumps/sandybridge-ep.txt" ;;
	IVB) x86_snapshot "$1.json" "${2:-2}" "$_dumps/ivybridge.txt" ;;
	SKL) x86_snapshot "$1.json" "${2:-2}" "$_dumps/kabylake-ht-on.txt" ;;
	SKX) x86_snapshot "$1.json" "${2:-2}" "$_dumps/skylake-sp.txt" "$_boxes" ;;
	ICX) x86_snapshot "$1.json" "${2:-2}" "$_dumps/icelake-sp.txt" "$_boxes" ;;
	SPR) x86_snapshot "$1.json" "${2:-2}" "$_dumps/sapphirerapids.txt" "$_boxes" ;;
	ADL) x86_snapshot "$1.json" "${2:-2}" "$_dumps/alderlake.txt" ;;
	MTL) x86_snapshot "$1.json" "${2:-2}" "$_dumps/meteorlake.txt" ;;
	amdzen2) x86_snapshot "$1.json" "${2:-2}" "$_dumps/zen2.txt" ;;
	amdzen3)
		sed 's/eax=0x00870f10/eax=0x00a00f11/' "$_dumps/zen2.txt" >zen3.txt
		x86_snapshot "$1.json" "${2:-2}" zen3.txt
		;;
	amdzen4) x86_snapshot "$1.json" "${2:-2}" "$_dumps/zen4.txt" ;;
	amdzen5) x86_snapshot "$1.json" "${2:-2}" "$_dumps/zen5-strixpoint.txt" ;;
	cortex-a57-a72) arm_snapshot "$1.json" 0x411fd070 0x0 "$1" ;;
	neoverse-n1) arm_snapshot "$1.json" 0x413fd0c1 0x0 "$1" ;;
	neoverse-n2-v2) arm_snapshot "$1.json" "${MIDR:-0x410fd493}" 0x5 "$1" ;;
	esac
}

# vendor_files NAME: the folder of its files.
vendor_files() {
	case $1 in
	amd*) echo "$SHARED_DATA/linux-pmu-events/x86/$1" ;;
	cortex* | neoverse*) echo "$SHARED_DATA/linux-pmu-events/arm64/arm/$1" ;;
	*) echo "$SHARED_DATA/perfmon/$1" ;;
	esac
}
