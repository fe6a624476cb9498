#!/bin/sh
# hwtally msr, and the example that sets 0x38d, on the model.
# shellcheck disable=SC2016
. "$TESTS/lib.sh"
. "$TESTS/helpers/model.sh"

test_case "read takes names, numbers and lists of CPUs"
run pmu-model skylake -c 'watchdog cpu=1; set 0x402 5' -- \
	hwtally msr read fixed_ctr_ctrl 0x402 -C 1,3 --format json
expect_status 0
expect_json "$out" '[.registers[] | [.cpu, .register, .value]] ==
	[[1, "0x38d", "0xb0"], [1, "0x402", "0x5"], [3, "0x38d", "0x0"], [3, "0x402", "0x5"]] and
	(.registers[0].meaning | test("fixed1 counts core cycles"))'

test_case "a register that cannot be read has no value"
run pmu-model alderlake -- hwtally msr read IA32_PMC7 -C 0,2 --format json
expect_status 1
expect_json "$out" '[.registers[].value] == ["0x0", null] and .findings[0].cause == "absent-register"'

for driver in msr 'msr-safe; allow all'; do
	test_case "write reports the old value, through $driver"
	on_model skylake -c "driver $driver; set 0x186 0x3c cpu=2" <<-'EOF'
		hwtally msr write PERFEVTSEL0 0x43412e -C 1-2 --format csv; grep 0x186 /run/pmu-model/controls
	EOF
	expect_status 0
	expect_match "$out" '^2,0x186,IA32_PERFEVTSEL0,0x3c,0x43412e,'
	expect_eq "$(echo "$out" | grep 0x43412e$ | cut -d' ' -f1 | xargs)" 'cpu1 cpu2'
done

# refused MACHINE SETUP CAUSE ARGUMENT...
refused() {
	machine=$1 setup=$2 cause=$3
	shift 3
	run pmu-model "$machine" -c "$setup" -- sh -c 'hwtally msr write "$@" || cat /run/pmu-model/log' - "$@"
	expect_eq "$out" '' "the log of writes"
	expect_match "$err" "^hwtally: $cause: "
}

test_case "what can be checked is checked before the first write"
refused skylake '' reserved-bits 0x38d 0x700000ff
refused alderlake '' reserved-bits 0x38f 0xff
refused alderlake '' absent-register IA32_PERFEVTSEL7 0
refused skylake '' bad-input 0x186 43412e
refused skylake 'offline 2' bad-cpu -C 1-2 0x186 0
refused skylake 'driver none' msr-driver-missing 0x186 0
refused skylake 'writes off' msr-writes-off 0x186 0
refused skylake 'writes lockdown' lockdown 0x186 0

test_case "--force leaves the verdict to the CPU"
on_model skylake <<'EOF'
hwtally msr write --force 0x38f 0xff || cat /run/pmu-model/log
EOF
expect_eq "$out" '0 0x38f 0xff failed'

test_case "a failure part-way leaves no control changed"
for nth in 1 2 3 4; do
	on_model skylake -c "watchdog; fail-write $nth" <<-'EOF'
		cp /run/pmu-model/controls before
		hwtally msr write 0x38d 0x333 || cmp before /run/pmu-model/controls && echo same
	EOF
	expect_eq "$out" same
done

test_case "a write that does not stick is an error"
run pmu-model skylake -c 'hypervisor; pmu zero' -- hwtally msr write 0x186 0x43412e --format json
expect_status 1
expect_json "$out" '[.findings[].cause] == ["no-pmu-hypervisor"]'

test_case "every register of the tables exists on every modelled machine"
for machine in $(pmu-model --list | grep -v unknown); do
	run pmu-model "$machine" -- hwtally msr dump --uncore --format json
	expect_status 0
	expect_json "$out" '(.registers | length > 3) and all(.registers[]; .value != null)'
done

test_case "dump has each socket's boxes once, and only if asked"
run pmu-model icelake-sp -- hwtally msr dump --uncore --format json
expect_json "$out" '[.registers[] | select(.name == "CHA39_CTL3") | .cpu] == [0, 2]'
run pmu-model icelake-sp -- hwtally msr dump -C 1
expect_match "$out" '^ *1 +0x38f +IA32_PERF_GLOBAL_CTRL +0xff +enables pmc0-7'
expect_no_match "$out" CHA
run pmu-model skylake -c 'hypervisor; pmu hidden' -- hwtally msr dump
expect_status 1
expect_match "$err" no-pmu-hypervisor

test_case "mistakes of usage"
for arguments in '' peek read 'write 0x186' 'dump 0x186' 'read --force 0x186'; do
	run pmu-model skylake -- sh -c "hwtally msr $arguments"
	expect_status 2
done

test_case "the example counts beside the watchdog, and restores"
example='cp /run/pmu-model/controls before; taskset -c 0 msr-fixed
cmp before /run/pmu-model/controls'
run pmu-model skylake -c 'hypervisor; pmu zero' -- sh -ec "$example"
expect_match "$err" 'did not advance'
run pmu-model skylake -c 'steal fixed0' -- sh -ec "$example"
expect_match "$err" 'someone else'
run pmu-model skylake --follow -c 'watchdog; set 0x38f 0x200000000' -- sh -ec "$example"
[ "$status" != 77 ] || skip "$err"
expect_status 0
expect_match "$out" '^[1-9][0-9]* instructions on CPU 0'
