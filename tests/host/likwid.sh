#!/bin/sh
# LIKWID's spellings of events, groups and CPUs, and its group files.
. "$TESTS/lib.sh"

need_shared_data cpuid
skylake=$SHARED_DATA/cpuid/skylake-sp.txt

encode() {
	run hwtally encode --machine "$skylake" --catalog "$SHARED_DATA/perfmon" --format json "$@"
}

test_case "an underscore stands for a dot, and LIKWID's counters and options are understood"
encode MEM_LOAD_RETIRED_L3_HIT l2_rqsts_all_demand_miss:PMC1 INSTR_RETIRED_ANY:FIXC0 \
	UOPS_ISSUED_ANY:PMC0:THRESHOLD=0x2:INVERT:EDGEDETECT
expect_json "$out" '[.events[].config] == ["0x4d1", "0x2724", "0xc0", "0x284010e"]'
encode MEM_LOAD_RETIRED_L9_HIT
expect_match "$out$err" unknown-event

test_case "LIKWID's usual groups select ours"
encode -M FLOPS_DP
expect_json "$out" '[.events[].config] == ["0x1c7", "0x4c7", "0x10c7", "0x40c7"]'
encode -M l2
ours=$out
encode -M L2CACHE
expect_eq "$out" "$ours"

cat >LOADS.txt <<'END'
SHORT Loads that reach the last level

EVENTSET
FIXC0 INSTR_RETIRED_ANY
PMC0  MEM_LOAD_RETIRED_L3_HIT
PMC1:EDGEDETECT:KERNEL  MEM_LOAD_RETIRED_L3_MISS
TMP0  TEMP_CORE

METRICS
Runtime (RDTSC) [s] time
Hits [MBytes/s]  1.E-06*PMC0*64.0/time
Hits [%]  100*PMC0/(FIXC0-PMC1:EDGEDETECT)
Temperature [C] TMP0

LONG
Anything may stand here: PMC9 = 3
END

test_case "a group's file counts user mode, as LIKWID does, and says which metrics it leaves out"
encode --metrics-file LOADS.txt -M loads
expect_json "$out" '[.events[] | [.config, .selector]] ==
	[["0x4d1", "0x4104d1"], ["0xc0", "0x4100c0"], ["0x420d1", "0x4720d1"]]'
expect_json "$out" 'any(.findings[]; .severity == "warning" and (.message | test("TEMP_CORE.*Temperature")))'

test_case "its formulas give LIKWID's values"
cat >counts.csv <<'END'
2000000000,ns,duration_time,1,100.00,,
1000000,,MEM_LOAD_RETIRED_L3_HIT:u,1,100.00,,
5000000,,INSTR_RETIRED_ANY:u,1,100.00,,
1000000,,MEM_LOAD_RETIRED_L3_MISS:EDGEDETECT,1,100.00,,
END
sed 's/Hits \[%\]/Share [%]/; s/$/\r/' LOADS.txt >DOS.txt
run hwtally report --format json --metrics-file DOS.txt counts.csv
expect_json "$out" '[.metrics[] | [.name, .unit, (.value * 1000 | round)]] | sort ==
	[["hits", "MBytes/s", 32000], ["runtime-rdtsc", "s", 2000], ["share", "%", 25000]]'

test_case "a mistake in the file is named with its line"
for edit in 's/PMC0\*64/PMC7*64/' 's/^PMC0 .*/PMC0/' 's/^TMP0/PMC0/' 's/64.0\/time/64.0 \/ time/'; do
	sed "$edit" LOADS.txt >BAD.txt
	encode -M @BAD.txt
	expect_match "$out$err" 'BAD.txt:[0-9]+: '
done

. "$TESTS/helpers/model.sh"

# The first socket has CPUs 0, 1, 4 and 5, of which 0 and 4 share a core.
test_case "a domain's CPUs are numbered with each core's first thread first"
for pair in S0=0,1,4,5 S1:0-1=2,3 s1:2=6 L:S0:1@S1:0=1,2 N:3-4=3,4 L:0=0 C1:0=2 E:S0:2=0,4 E:N:4:1:2=0,1,2,3; do
	run pmu-model skylake-sp -- hwtally msr read --format json -C "${pair%=*}" 0x38f
	expect_json "$out" "[.. | .cpu? // empty] == [${pair#*=}]"
done

test_case "a domain or an index that does not exist is refused"
for pair in 'S2:0=no domain S2' 'S0:0-4=S0 has only 4' 'E:N:5:1:2=N has only 8' 'E:N:2:1=a stride' 'E:N:2:x=a stride' 'Sx=neither'; do
	run pmu-model skylake-sp -- hwtally msr read -C "${pair%=*}" 0x38f
	expect_match "$err" "${pair#*=}"
done

test_case "a formula with a blank in it does not lose its first half to the title"
for formula in 'PMC0 + PMC1' 'PMC0 +PMC1' 'PMC0 -PMC1' 'PMC0- PMC1'; do
	printf 'EVENTSET\nPMC0 page-faults\nPMC1 minor-faults\nMETRICS\nBoth %s\n' "$formula" >BLANK.txt
	run hwtally stat --metrics-file BLANK.txt true
	expect_match "$err" 'BLANK.txt:5: .*without blanks'
done
