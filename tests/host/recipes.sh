#!/bin/sh
# The built-in recipes against the vendors' own files, for every processor that has them.
# seconds: 5
. "$TESTS/lib.sh"
. "$TESTS/helpers/dump.sh"
. "$TESTS/helpers/vendors.sh"

# vendor_events NAME: the rows for recipe-codes.awk.
vendor_events() {
	find "$(vendor_files "$1")" -name '*.json' ! -name '*metrics*' ! -name '*experimental*' \
		! -name '*matrix*' -exec jq -r --arg model "$1" \
		--slurpfile common "$SHARED_DATA/linux-pmu-events/arm64/common-and-microarch.json" '
		def core: if $model | test("^(cortex|neoverse)") then "armv8_pmuv3_0"
			elif input_filename | test("mont_core") then "cpu_atom"
			elif input_filename | test("cove_core") then "cpu_core" else "cpu" end;
		(.Events? // .)[]? | objects |
		if .ArchStdEvent then .ArchStdEvent as $name | $common[0][] | select(.EventName == $name)
		else . end | select(.EventName) |
		[if .Unit then {L3PMC: "amd_l3", DFPMC: "amd_df", UMCPMC: "amd_umc", CBO: "uncore_cbox",
				CHA: "uncore_cha"}[.Unit] else core end,
		 .EventName, .EventCode, .UMask // .RdWrMask, .UMaskExt, .CounterMask, .EdgeDetect,
		 .Counter] | @tsv' {} +
}

# check NAME WATCHDOG-MASK GROUP...: the machine has these groups and no others.
check() {
	model=$1 watchdog=$2
	shift 2
	test_case "$model: the recipes' events are the vendor's, and each group gets its counters"
	vendor_machine "$model"
	vendor_events "$model" >events.tsv
	run hwtally list --metrics --machine "$model.json" --format json
	expect_eq "$(printf '%s' "$out" | jq -r '[.metrics[] | select(.members).name] | join(" ")')" "$*"
	for group; do
		run metric-tool plan "$model.json" "$group" "$watchdog"
		expect_status 0
		[ "$group" = energy ] ||
			expect_eq "$(awk -f "$TESTS/helpers/recipe-codes.awk" events.tsv "$out_file")" ""
	done
}

fixed0=0x100000000 fixed1=0x200000000 pmc0=0x1
set -- ipc branch l1 l2 tlb flops

check WSM-EP-DP $fixed1 llc ipc branch energy
for intel in JKT IVB SKL SKX ICX; do
	check $intel $fixed1 llc llc-loads llc-uncore "$@" topdown topdown-l1 energy
done
check SPR $fixed1 llc llc-loads llc-uncore "$@" topdown topdown-l1 topdown-l2 energy
check ADL $fixed1 llc llc-loads "$@" topdown topdown-l1 topdown-l2 energy
check MTL $fixed1 llc llc-loads "$@" topdown topdown-l1 topdown-l2 energy
for zen in amdzen2 amdzen3; do
	check $zen $pmc0 llc llc-uncore llc-fills "$@" memory energy
done
for zen in amdzen4 amdzen5; do
	check $zen $pmc0 llc llc-uncore llc-fills "$@" topdown topdown-l1 topdown-l2 memory energy
done
check cortex-a57-a72 $fixed0 ipc branch l1 l2
check neoverse-n1 $fixed0 llc ipc branch l1 l2 tlb
check neoverse-n2-v2 $fixed0 llc "$@" topdown topdown-l1

test_case "the check finds a wrong code, a unit mask that is not listed, and a wrong counter"
vendor_events SKX >events.tsv
printf '0\tcpu\t%s\t%016x\t%d\n' MEM_LOAD_RETIRED.L3_MISS 0x10d1 0 other 0x80d2 1 \
	MEM_LOAD_RETIRED.L3_HIT 0x04d1 5 >wrong.tsv
run awk -f "$TESTS/helpers/recipe-codes.awk" events.tsv wrong.tsv
expect_eq "$(grep -c . "$out_file")" 3

test_case "a sense that a processor lacks is missing, with no look-alike"
for pair in amdzen4:llc-loads neoverse-n1:llc-loads neoverse-n1:llc-uncore ADL:llc-uncore; do
	run hwtally encode --machine "${pair%:*}.json" -M "${pair#*:}" --format json
	expect_json "$out" '(.events | length) == 0 and all(.findings[]; .cause == "unsupported-metric")'
	expect_status 1
done

test_case "a Zen has the recipes of its own generation, and a later one has none"
for pair in 00850f00:null 00a30f00:'"0x5c43"' 00a10f10:'"0xdc43"' 00b50f00:null; do
	amd_dump zen "0x${pair%:*}"
	run hwtally encode --machine zen -M llc-fills --format json
	expect_json "$out" ".events[0].config == ${pair#*:}"
done

test_case "Hygon counts as AMD does, but has no Zen's recipes"
write_dump hygon "ebx=0x6f677948 ecx=0x656e6975 edx=0x6e65476e" 0x00900f01
run hwtally encode --machine hygon -M branch-miss-ratio --format json
expect_json "$out" '[.events[].config] | sort == ["0xc2", "0xc3"]'
run hwtally encode --machine hygon -M llc-fills --format json
expect_json "$out" '(.events | length) == 0 and .findings[0].cause == "unsupported-metric"'

test_case "a ratio's events are in one group, also where the selection needs several"
run metric-tool plan SKX.json llc,llc-loads,l1,l2,branch $fixed1
for pair in llc-misses,llc-references branches,branch-misses \
	MEM_LOAD_RETIRED.L3_MISS,MEM_LOAD_RETIRED.L3_HIT MEM_LOAD_RETIRED.L3_MISS,instructions; do
	expect awk -v pair="$pair" 'BEGIN { split(pair, names, ",") }
		($3 == names[1] || $3 == names[2]) && ++seen[$1] == 2 { found = 1 }
		END { exit !found }' "$out_file"
done
expect_between "$(cut -f1 "$out_file" | sort -u | wc -l)" 3 4 "groups"

test_case "a hybrid processor has a metric for each core type where their events differ"
run hwtally list --metrics --machine ADL.json --format json
expect_json "$out" '[.metrics[].name | select(test("^(llc.*ratio|memory-bound)"))] ==
	["llc-miss-ratio", "llc-load-miss-ratio@performance", "llc-load-miss-ratio@efficient",
	 "memory-bound@performance"]'
run metric-tool plan ADL.json llc-load-mpki@efficient:u 0
expect_eq "$(cut -f2,3 "$out_file" | tr '\t\n' '  ')" \
	"cpu_atom MEM_LOAD_UOPS_RETIRED.DRAM_HIT@efficient:u cpu_atom cpu_atom/instructions/u "

test_case "the shares of top-down level 1 add up to 1, and those of level 2 to their parents"
for model in JKT SKX ICX SPR; do
	run metric-tool values $model.json topdown "" 1
	expect awk 'function near(a, b) { return a - b < 1e-6 && b - a < 1e-6 }
		$1 == "value" { v[$2] = $3 }
		END {
			ok = near(v["frontend-bound"] + v["bad-speculation"] + v["backend-bound"] + v["retiring"], 1)
			if ("core-bound" in v)
				ok = ok && near(v["core-bound"] + v["memory-bound"], v["backend-bound"]) &&
				     near(v["fetch-latency"] + v["fetch-bandwidth"], v["frontend-bound"])
			exit !ok
		}' "$out_file"
done

test_case "top-down on Neoverse N2 is Arm's, before and after the core's erratum was mended"
for MIDR in 0x410fd490 0x410fd493; do
	vendor_machine neoverse-n2-v2
	run metric-tool values neoverse-n2-v2.json topdown,TopdownL1 "$SHARED_DATA/linux-pmu-events" 2
	expect awk '$1 == "value" {
			gsub(/_|^catalog\./, "-", $2)
			sub(/^-/, "", $2)
			if ($2 in ours)
				same += ($3 / ours[$2] - 100) ^ 2 < 1e-12
			ours[$2] = $3
		}
		END { exit same != 4 }' "$out_file"
done

test_case "the branch group on Neoverse is Arm's"
for model in neoverse-n1 neoverse-n2-v2; do
	vendor_machine $model
	run metric-tool values $model.json branch,catalog.branch_misprediction_ratio,catalog.branch_mpki \
		"$SHARED_DATA/linux-pmu-events" 2
	expect awk 'function near(a, b) { return a > 0 && (a / b - 1) ^ 2 < 1e-18 }
		$1 == "value" { sub(/^catalog\./, "", $2); v[$2] = $3 }
		END { exit !(near(v["branch-miss-ratio"], v["branch_misprediction_ratio"]) &&
			near(v["branch-mpki"], v["branch_mpki"])) }' "$out_file"
done

test_case "memory takes the events that this kernel has for the memory controller"
for names in uncore_imc_0:cas_count_read:cas_count_write uncore_imc:data_reads:data_writes \
	uncore_imc_free_running_0:data_read:data_write; do
	IFS=: read -r pmu reads writes <<-EOT
		$names
	EOT
	x86_snapshot imc.json 2 "$SHARED_DATA/cpuid/skylake-sp.txt" "pmu(\"$pmu\";
		{type: \"20\", cpumask: \"0\"}; {event: \"config:0-7\"};
		{$reads: \"event=1\", $writes: \"event=2\"})"
	run metric-tool values imc.json memory "" 3
	expect_match "$out" "^count.${pmu%_0}/$reads/"
	expect awk '$1 == "count" { mib += $3 } $2 == "memory-bandwidth" { rate = $3 }
		END { error = rate / (mib * 1048576 / 1e9 / 2.5) - 1; exit error > 1e-9 || error < -1e-9 }' \
		"$out_file"
done
