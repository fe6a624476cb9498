#!/bin/sh
# explain REGISTER VALUE, on modelled machines: the values that people get wrong, and the right ones.
# seconds: 9
. "$TESTS/lib.sh"
. "$TESTS/helpers/model.sh"
. "$TESTS/helpers/explain.sh"

# verdict MACHINE REGISTER VALUE [SEVERITY:CAUSE...]: these are all the findings.
verdict() {
	run pmu-model "$1" -- hwtally explain --format json "$2" "$3"
	shift 3
	expect_findings true "$@"
}

test_case "the right selectors for the LLC miss ratio"
for machine in sandybridge-ep haswell skylake-sp icelake-sp sapphirerapids alderlake; do
	verdict $machine 0x186 0x43412E
	says 'llc-misses.* in user mode and the kernel'
	verdict $machine 0x187 0x434F2E
	says llc-references
done
expect_json "$out" '.schema == 1 and .name == "IA32_PERFEVTSEL1" and .register == "0x187" and
	(.fields | map({(.name): .value}) | add |
	 .EVENT == "0x2e" and .UMASK == "0x4f" and .EN == "0x1" and .INT == "0x0")'

test_case "the three-event formula's values"
verdict sandybridge-ep 0x186 0x63412E warning:anythread
says 'use 0x43412e'
verdict sandybridge-ep 0x187 0x6308D2 warning:anythread warning:erratum note:event-meaning
says XSNP_NONE
verdict sandybridge-ep 0x188 0x6304D2 warning:anythread warning:erratum note:event-meaning
says XSNP_HITM
verdict icelake-sp 0x186 0x63412E error:anythread

test_case "retired loads, their errata and their counters"
verdict sandybridge-ep 0x186 0x430FD2 warning:erratum
verdict haswell-ep 0x186 0x4320D1 warning:erratum
verdict haswell-ep 0x186 0x430FD2 warning:erratum
for machine in skylake-sp icelake-sp sapphirerapids; do
	verdict $machine 0x189 0x4320D1
	says L3_MISS
	verdict $machine 0x189 0x4304D1
	says L3_HIT
done
run pmu-model unknown -- hwtally explain --format json 0x186 0x4320D1
expect_findings true note:unknown-event
verdict icelake-sp 0x18a 0x4320D1 error:counter-conflict
verdict skylake-tsx 0x189 0x43412e warning:erratum

test_case "uncore selectors and filters"
verdict sandybridge-ep 0xd10 0x400335 note:empty-filter
verdict sandybridge-ep 0xd11 0x400135 note:empty-filter
verdict sandybridge-ep 0xd12 0x400335 note:empty-filter error:counter-conflict
verdict sandybridge-ep 0xd14 0xc1000000
says OPC=0x182
verdict haswell-ep 0xe01 0x400334 note:empty-filter
verdict skylake-sp 0xe01 0x402135 note:empty-filter
verdict skylake-sp 0xe02 0x403135 note:empty-filter
verdict skylake-sp 0xe06 0x3b
verdict skylake-sp 0xe06 0x40433
verdict skylake-sp 0xe01 0x432135 error:reserved-bits
says 'no USR and OS bits: use 0x402135'
verdict skylake 0x700 0x408834
verdict haswell 0x701 0x408f34
for umask in C001FE C001FF C817FE C817FF; do
	verdict icelake-sp 0xe01 0x${umask}00400135
	verdict sapphirerapids CHA0_CTL0 0x${umask}00400135
	verdict sapphirerapids CHA0_CTL0 0x${umask}00000135
	says 'counts '
	verdict icelake-sp 0xe01 0x${umask}00000135 error:local-enable-off
done
verdict skylake-sp 0xe01 0xC001FE00400135 error:reserved-bits

test_case "AMD"
verdict zen2 0xc0010230 0xFF0F000000400104
verdict zen3 0xc0010232 0x0300C0000040FF04
verdict zen4 0xc0010230 0x400104 error:empty-filter
verdict zen4 0xc0010230 0xFF0F000000400104 error:reserved-bits
verdict zen3 0xc0010200 0x430964
verdict zen3 0xc0010200 0x430243
verdict zen3 0xc0010202 0x435c43
verdict zen2 0xc0010200 0x435843
verdict zen4 0xc0010200 0x43dc43
verdict zen4 0xc0010200 0x43dc44
verdict zen4 0xc0010200 0x630076 error:reserved-bits
verdict zen4 0x186 0x43412e error:absent-register

test_case "a lost zero, and the wrong register"
for value in 0x700000ff 0x7000000f; do
	verdict icelake 0x38d $value error:reserved-bits
	says "bits .*28-30"
	says "did you mean 0x70${value#0x7} in 0x38f"
	verdict icelake 0x38f $value error:reserved-bits
done
verdict icelake 0x38d 0x70000000f error:reserved-bits
says 'a value for the global control'
verdict skylake 0x38d 0x70000000f error:reserved-bits

test_case "the global control has a bit for each counter that exists"
verdict skylake 0x38f 0x70000000f
verdict skylake 0x38f 0x7000000ff error:reserved-bits
verdict broadwell 0x38f 0x7000000ff
verdict icelake 0x38f 0xf000000ff
verdict icelake 0x38f 0x70000000f note:global-enable-off
says 'pmc4-7, fixed3'
verdict skylake 0x38f 0xf note:global-enable-off
says EDX
verdict icelake 0x38f 0x10007000000ff warning:global-enable-off note:global-enable-off
says 'bit is 35'
verdict skylake 0x38f 0x100070000000f error:reserved-bits
verdict alderlake 0x38f 0xf000000ff error:reserved-bits
says 'on efficient cores'
run pmu-model alderlake -- hwtally explain -C 0-1 0x38f 0xf000000ff
expect_status 0

test_case "the fixed control"
verdict skylake 0x38d 0x707 warning:anythread note:local-enable-off
says 'fixed1 .core cycles. is off'
verdict icelake 0x38d 0x707 error:anythread note:local-enable-off
verdict skylake 0x38d 0x333
verdict skylake 0x38d 0x3333 error:reserved-bits
verdict icelake 0x38d 0x3333
verdict skylake fixed_ctr_ctrl 546
says 'fixed1 counts core cycles in user mode;'
verdict skylake 0x38d 0x80 error:no-ring warning:overflow-interrupt

test_case "an event code and bit 22 are not enough"
verdict sandybridge 0x186 0x400185 error:no-ring
verdict sandybridge 0x186 0x430085 warning:unknown-event
says 'listed umask: 0x01 .ITLB_MISSES'
verdict sandybridge 0x186 0x430185
verdict skylake 0x186 0x03412e error:local-enable-off
verdict skylake 0x186 0x412e error:local-enable-off error:no-ring
verdict skylake 0x186 0x53412e warning:overflow-interrupt
verdict skylake 0x186 0x430300 error:unsupported-event
verdict skylake 0x186 0

test_case "counts, and counters that do not exist"
verdict skylake 0xc1 0x80000000 warning:short-write
verdict skylake 0x4c1 0x80000000
verdict skylake 0x4c1 0x1000000000000 error:reserved-bits
verdict skylake IA32_PERFEVTSEL4 0x43412e error:absent-register
says 'SMT off'

test_case "a machine without counters is named, and the value is still decoded"
run pmu-model skylake -c 'hypervisor; pmu hidden' -- hwtally explain --format json 0x38d 0x333
expect_status 1
expect_json "$out" '[.findings[].cause] == ["no-pmu-hypervisor"] and (.meaning | test("fixed2 counts"))'

test_case "bad input"
refused() {
	run pmu-model skylake -- hwtally explain "$1" "$2"
	expect_status 1
	expect_match "$err" "$3"
}
refused 0x186 43412e 'did you mean 0x43412e'
refused 38DH 0 'did you mean 0x38D'
refused 186 0 'did you mean 0x186'
refused 0x186 0x10000000000000000 '64 bits'
refused 0x186 '' 'not a number'
refused PERFEVSEL0 0 'did you mean PERFEVTSEL0'
refused 0x1b 0 unknown-register
run pmu-model skylake -- hwtally explain --catalog absent 0x186 0x43412e
expect_status 1
expect_match "$err" absent
run hwtally explain 0x186
expect_status 2

test_case "tables, and CSV with rows of one width"
run pmu-model skylake -- hwtally explain 0x186 0x43412e
says '^UMASK +15:8 +0x41 +unit mask'
says 'No mistakes found'
run pmu-model skylake -- hwtally explain --format csv 0x186 0x40412e
says '^field,EN,22,1,local enable,'
says '^error,no-ring,,,'

test_case "a dump stands in for the machine"
need_shared_data cpuid
run hwtally explain --machine "$SHARED_DATA/cpuid/haswell-ep-ht-off.txt" 0x38f 0x7000000ff
expect_status 0
run hwtally explain --machine "$SHARED_DATA/cpuid/sandybridge-ep.txt" 0x38f 0x7000000ff
expect_status 1
says 'reserved bits 4-7'

test_case "a catalog names the uncore's events, and those of newer cores"
need_shared_data perfmon
# named MACHINE NAME ARGUMENT...
named() {
	machine=$1 name=$2
	shift 2
	run pmu-model "$machine" -- hwtally explain --format json --catalog "$SHARED_DATA/perfmon" "$@"
	expect_findings '.severity != "note"'
	says "$name"
}
named sandybridge-ep UNC_C_TOR_INSERTS.MISS_OPCODE 0xd10 0x400335
named icelake-sp UNC_CHA_TOR_INSERTS.IA_MISS 0xe01 0xC001FE00400135
named alderlake MEM_LOAD_RETIRED.L3_MISS -C 0 0x186 0x4320D1
named alderlake DRAM_HIT -C 2 0x186 0x4380D1
