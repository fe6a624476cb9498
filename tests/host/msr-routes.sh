#!/bin/sh
# Batches and their refusals on the model: the MSR device, and msr-safe.
. "$TESTS/lib.sh"
. "$TESTS/helpers/model.sh"

# batch COMMANDS ARGUMENT...: runs msr-do on a Skylake that the commands have prepared.
batch() {
	commands=$1
	shift
	run pmu-model skylake -c "$commands" -- msr-do "$@"
	words=$(echo "$out" | cut -d : -f 1 | xargs)
}

for driver in msr msr-safe; do
	ready="driver $driver; allow all"

	test_case "$driver: operations keep their order and their CPU, and updates their mask"
	batch "$ready; set 0x38d 0xb0" any 'write 1 0x186 0x43412e' 'update 1 0x186 0x4f00 0xff00' \
		'update 2 0x38d 0xf03 0xf' 'check 2 0x38d 0 0xf' 'read 1 0x186' 'read 0 0x186' 'read 2 0x38d'
	expect_eq "$words" "ok ok ok ok 0x434f2e 0 0xb3"

	test_case "$driver: nothing follows a failed write on its CPU, unless that is asked for"
	batch "$ready" any 'write 0 0x38f 0x700000ff' 'write 0 0x186 0x43412e'
	expect_eq "$words" "reserved-bits skipped"
	expect_match "$out" 'IA32_PERF_GLOBAL_CTRL \(0x38f\) on CPU 0 refused the reserved bits 0x700000f0'
	batch "$ready; allow 0x18d; offline 3" keep-going any 'write 0 0x18d 1' 'write 0 0x38e 1' 'read 3 0x186' \
		'read 9 0x186' 'read -1 0x186' 'write 0 0x186 0x43412e' 'read 0 0x186'
	expect_eq "$words" "absent-register read-only-register bad-cpu bad-cpu bad-cpu ok 0x43412e"
	expect_match "$out" 'CPU 3 is offline'
	expect_match "$out" 'there is no CPU 9'
done

test_case "a missing driver, lockdown and allow_writes are named, beforehand too"
for gate in 'driver none:msr-driver-missing' 'writes lockdown:lockdown' 'writes off:msr-writes-off'; do
	batch "${gate%:*}" any 'write 0 0x186 0'
	expect_eq "$words" "${gate#*:}"
	batch "${gate%:*}" access any
	expect_eq "$words" "${gate#*:}"
	batch "${gate%:*}" gates
	expect_match "$out" "^${gate#*:}$"
done

test_case "msr-safe's empty allowlist is named, with the lines that it needs"
batch 'driver msr-safe' any 'read 0 0x186'
expect_match "$out" '^msr-safe-allowlist: .* is empty'
batch 'driver msr-safe' access any
expect_match "$out" '^msr-safe-allowlist: .* is empty.*0x0000038F 0x000000070000000F'
batch 'driver msr-safe; allow all' access any
expect_eq "$out" ok

test_case "a write that msr-safe would cut short is refused, and changes nothing"
batch 'driver msr-safe; allow 0x186 0xffff; allow 0x187 0' keep-going any 'write 0 0x186 0x43412e' \
	'read 0 0x186' 'write 0 0x186 0x412e' 'write 0 0x187 0' 'read 0 0x188'
expect_eq "$words" "msr-safe-allowlist 0 ok msr-safe-allowlist msr-safe-allowlist"
expect_match "$out" 'too narrow a write mask for IA32_PERFEVTSEL0'
expect_match "$out" 'lacks IA32_PERFEVTSEL2'

test_case "whoever has the MSR device too is not held up by msr-safe's allowlist"
batch 'driver both; allow 0x186' any 'write 0 0x186 1' 'write 0 0x187 2' 'read 0 0x186' 'read 0 0x187'
expect_eq "$words" "ok ok 0x1 0x2"
batch 'driver both' safe 'read 0 0x187'
expect_eq "$words" msr-safe-allowlist
