#!/bin/sh
# The caches of an estimate: the machine's, another's and those typed; and the metrics on them.
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"
. "$TESTS/helpers/dump.sh"
need hwtally-sim

# expect_levels KIB L1 L2 LLC: of sixteen laps over that much memory, so many miss each level.
expect_levels() {
	count --estimate --cache L1D=48K:12,L2=320K:10,LLC=1.5M:12 \
		-e L1-dcache-load-misses,llc-references,llc-misses -- estimate-work laps "$1"
	lines=$(($1 * 16))
	for index in 0 1 2; do
		shift
		expect_count $index estimated $(($1 * lines)) $(($1 * lines + 8000))
	done
}

test_case "a walk misses the levels that it does not fit, and only those"
expect_levels 40 1 1 1
expect_levels 256 16 1 1
expect_levels 1024 16 16 1
expect_levels 2048 16 16 16

test_case "a walk over more pages than the TLB has entries misses it"
count --estimate --cache DTLB=64:4:4K -e dTLB-load-misses -- estimate-work laps 1024
expect_count 0 estimated 4096 4800
expect_json "$err" '.simulation.caches == "DTLB=64:4:4K"'

test_case "every group of metrics that the model has is estimated, and again from the saved result"
hwtally stat --estimate -M l1,l2,tlb,llc,branch --format json -o all.json -- true
expect_json "$(cat all.json)" '(.metrics | length) == 12 and all(.metrics[]; .status == "estimated")'
# shellcheck disable=SC2016 # jq's variable
expect_json "$(cat all.json)" '(.counts | map({(.event): .value}) | add) as $n |
	$n["l2-misses"] == $n["llc-references"] and $n["l2-references"] > $n["l2-misses"]'
run hwtally report --format json -M l2,tlb all.json
expect_json "$out" "(.metrics | sort_by(.name)) == $(jq '.metrics | sort_by(.name)' all.json) and
	.simulation == $(jq .simulation all.json)"

test_case "where the second level is the last, it is both"
count --estimate --cache L2=none,LLC=512K:8 -e l2-references,llc-references,l2-misses,llc-misses \
	-- estimate-work laps 256
expect_json "$err" '[.counts[].value] | .[0] == .[1] and .[2] == .[3] and .[0] > 5 * .[2]'

test_case "the recorded caches can be given again, and spelling makes no difference"
caches=L1I=32K:8:64,L1D=48K:12:64,L2=1280K:10:64,LLC=36M:12:64
for list in $caches ' l3=36MiB:12:64; l2=1.25m:10:64, D1=49152:12:64 i1=32kB:8:64,'; do
	count --estimate --cache "$list" -e llc-misses -- known-loop
	expect_json "$err" ".simulation.caches == \"$caches\""
done

test_case "a list that makes no sense is refused, with the part and the reason"
while IFS='|' read -r list reason; do
	count --estimate --cache "$list" -e llc-misses -- touch ran
	expect_status 125
	expect_match "$err" "$reason"
done <<'END'
|names no cache
32M|--cache 32M: a level and its size
L4=32M|L4=32M: the levels are
L2=1M,l2=2M|l2=2M: that level is given twice
LLC=big|whole numbers above zero
LLC=-8M|whole numbers above zero
LLC=1e9|whole numbers above zero
LLC=8M:0|whole numbers above zero
LLC=32|give the size a unit
LLC=1M:7|no multiple of one set
LLC=8M:16:48|power of two
LLC=8M:16:64:1|power of two
LLC=none|only the L2
LLC=900G|up to 1024 ways
END
expect_not test -e ran
count --cache LLC=8M -- true
expect_match "$err" 'need --estimate'

test_case "a file that describes no caches is refused"
intel_dump bare 0x000506e3
count --estimate --machine bare -e llc-misses -- true
expect_refusal bad-file --cache

test_case "another machine's caches are taken, and --cache overrides a level"
need_shared_data cpuid/skylake-sp.txt
count --estimate --machine "$SHARED_DATA/cpuid/skylake-sp.txt" --cache L2=512K -e llc-misses -- known-loop
expect_json "$err" '.simulation.caches | test("^L1I=32K:8:64,L1D=32K:8:64,L2=512K:16:64,LLC=[0-9]+[KM]:11:64$")'
