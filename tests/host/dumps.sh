#!/bin/sh
# Dumps of real machines, against what an independent decoder made of them.
. "$TESTS/lib.sh"
. "$TESTS/helpers/doctor.sh"
need_shared_data cpuid/expected.tsv
dumps=$SHARED_DATA/cpuid

# Prints a row's file and CPU, then what `info` must say. The decoder reads each leaf by itself, so
# here leaf 0x23 overrides leaf 0xA, and Alder Lake's big cores get their two and one more.
expectations() {
	awk -F '\t' '
	function ones(hex, count, i) {
		for (i = 3; i <= length(hex); i++)
			count += substr("0112122312232334", index("0123456789abcdef", substr(hex, i, 1)), 1)
		return count
	}
	NR > 1 {
		version = $9; general = $10; width = $11; fixed = $12
		if ($15 != "-") { general = ones($15); fixed = ones($16) }
		if ($1 == "alderlake" && $7 == "Intel Core") { general += 2; fixed++ }
		if ($17 == "true") {
			version = $18 == "true" ? 2 : 1; general = $19 == "-" ? 6 : $19; width = 48; fixed = 0
		}
		print $1, $2, $3, $4, $5, $6, version, general, width, fixed
	}' "$dumps/expected.tsv"
}

test_case "every core type of every dump has the right counters"
expectations >rows
expect_eq "$(cut -d ' ' -f 1 rows | sort -u | wc -l)" "$(find "$dumps" -maxdepth 1 -name '*.txt' | wc -l)"
while read -r file cpu expected; do
	run hwtally info --format json --machine "$dumps/$file.txt"
	# shellcheck disable=SC2016
	expect_eq "$(printf '%s\n' "$out" | jq -r --argjson cpu "$cpu" '
		[.vendor, .family, .model, .hypervisor_signature // "none", (.core_types[] |
			select(any(.cpus | split(",")[] | split("-") | map(tonumber); .[0] <= $cpu and $cpu <= .[-1])) |
			.pmu_version, .general_counters, .width, .fixed_counters)] | join(" ")')" \
		"$expected" "CPU $cpu of $file"
done <rows

test_case "designs, SMT and caches"
while read -r file filter; do
	run hwtally info --format json --machine "$dumps/$file.txt"
	expect_json "$out" "$filter"
done <<'END'
arrowlake-h [.core_types[].design] == ["lioncove", "skymont", "crestmont"]
meteorlake [.core_types[] | .pmu, .smt] == ["cpu_core", true, "cpu_atom", false]
haswell-ep-ht-off .smt == false
kabylake-ht-on .smt and [.core_types[0].caches[].size / 1024] == [32, 32, 256, 8192]
westmere-ep .core_types[0].architectural_events | length == 6
zen1 .core_types[0].design == "zen1" and .uncore[0].name == "amd_l3"
zen5-strixpoint .core_types[0].design == "zen5"
END

test_case "one CPU of a hybrid processor is not passed off as the whole"
sed '/^CPU 16/,$d; s/^CPU 0/CPU/' "$dumps/alderlake.txt" >one
run hwtally info --format json --machine one
expect_finding partial-dump warning

test_case "no bare-metal dump raises an alarm, and guests without a PMU are named"
cut -d ' ' -f 1,6 rows | sort -u | while read -r file hypervisor; do
	doctor --machine "$dumps/$file.txt"
	case $file in
	vmware-*) expect_finding no-pmu-hypervisor error vpmc.enable ;;
	xen-*) expect_finding no-pmu-hypervisor error vpmu ;;
	*)
		expect_status 0
		expect_eq "$(causes 'error|warning')" "" "the findings for $file on $hypervisor"
		expect_answers unknown unknown unknown
		;;
	esac
done

test_case "every command gives the same answer on whether there is a PMU"
for file in vmware-haswell-ep xen-aws-haswell kvm-vpmu-skylake kvm-firecracker-genoa zen2; do
	case $file in
	vmware-* | xen-*) cause='["no-pmu-hypervisor"]' ;;
	*) cause='[]' ;;
	esac
	for command in doctor info list 'list --metrics' 'explain 0x186 0x4300c4' \
		'program --dry-run -e branches'; do
		# shellcheck disable=SC2086 # a command with its arguments
		run hwtally $command --format json --machine "$dumps/$file.txt"
		expect_json "$out" "[.findings[]?.cause | select(test(\"no-pmu\"))] | unique == $cause"
	done
done
