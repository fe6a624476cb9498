#!/bin/sh
# The model itself, driven by Debian's msr-tools so that none of our code is involved.
# shellcheck disable=SC2016
. "$TESTS/lib.sh"
. "$TESTS/helpers/model.sh"

PATH=/usr/sbin:$PATH
need /usr/sbin/rdmsr

# expect_lines WORD...: the last script succeeded, and printed these.
expect_lines() {
	expect_status 0
	expect_eq "$(printf '%s' "$out" | tr '\n' ' ')" "$*" output
}

test_case "every machine starts, with a device for each CPU"
for machine in $(pmu-model --list); do
	expect pmu-model "$machine" -- sh -c \
		'[ "$(rdmsr -a 0x402 | wc -l)" = "$(grep -c ^processor /proc/cpuinfo)" ]'
done

test_case "counting takes the local enable, a ring and the global enable"
on_model skylake <<'EOF'
try() { wrmsr 0xc1 0; pmu-do 'work llc-misses 5; work llc-misses 2 ring=kernel'; rdmsr 0xc1; }
for select in 0x43412e 0x41412e 0x42412e 0x40412e 0x03412e 0x434f2e; do
	wrmsr 0x186 $select; try
done
wrmsr 0x186 0x43412e; wrmsr 0x38f 0xe; try
wrmsr 0x38f 1; wrmsr 0x186 0x63412e; try
rdmsr -p1 0xc1
EOF
expect_lines 7 5 2 0 0 0 0 e 0

test_case "counts wrap, and short writes extend their sign"
on_model skylake <<'EOF'
wrmsr 0xc1 0x1fffffffe; rdmsr 0xc1
wrmsr 0x186 0x4300c0; pmu-do 'work instructions 5'; rdmsr 0xc1; rdmsr 0x38e
wrmsr 0x4c1 0x1fffffffe; rdmsr 0xc1
EOF
expect_lines fffffffffffe 3 1 1fffffffe

test_case "reserved bits and absent registers fault"
for write in '0x38f 0x10' '0x38d 0x700000ff' '0x18a 0' '0x4c1 0x1000000000000' '0x700 0x438834'; do
	run pmu-model skylake -- sh -c "wrmsr $write"
	expect_status 4
done

test_case "a box counts through its filter, unless it is frozen"
on_model sandybridge-ep <<'EOF'
try() { pmu-do 'uncore 0x0335 3 socket=1 filter0=0xc1000000/0xff800000'; rdmsr -p2 0xd36; }
wrmsr -p6 0xd30 0x400335; try
wrmsr -p2 0xd34 0xc1000000; try
wrmsr -p2 0xd24 0x10100; try
wrmsr -p2 0xd24 2; try
rdmsr -p0 0xd36
EOF
expect_lines 0 3 3 3 0

test_case "PerfMonV2 starts disabled, and an L3 needs its slices and threads"
on_model zen4 <<'EOF'
try() { pmu-do 'work cycles 4; uncore 0x0104 6 box=0'; rdmsr 0xc0010004; rdmsr 0xc0010231; }
wrmsr 0xc0010200 0x430076; wrmsr 0xc0010230 0x400104; try
wrmsr 0xc0000301 1; wrmsr 0xc0010230 0x0300c00000400104; try
EOF
expect_lines 0 0 4 6

test_case "faults, rivals and defects"
on_model skylake -c 'watchdog; defect fixed0 user-only; defect pmc0 factor=2' <<'EOF'
rdmsr 0x38d; cat /proc/sys/kernel/nmi_watchdog
wrmsr 0x38d 0xb2; wrmsr 0x186 0x4300c0; pmu-do 'work instructions 3'; rdmsr 0x309; rdmsr 0xc1
pmu-do 'steal pmc0; clear-log; fail-write 2'; rdmsr 0x186
wrmsr 0x402 1 2 || cat /run/pmu-model/log
pmu-do 'offline 1-2; pmu zero'; cat /sys/devices/system/cpu/online; rdmsr -a 0x186
EOF
expect_lines b0 1 0 6 53003c 0 0x402 0x1 ok 0 0x402 0x2 failed 0,3 0 0

test_case "a bad command is refused"
run pmu-model skylake -c 'work nothing 1' -- true
expect_status 99
run pmu-model skylake -- pmu-do 'steal pmc4'
expect_match "$err" 'bad command: steal pmc4'

test_case "a followed loop is counted"
on_model skylake --follow <<'EOF'
wrmsr -a 0x186 0x4100c0; wrmsr -a 0x187 0x4100c4
model-loop 1000000; model-loop 500000
grep -c . /run/pmu-model/log
echo $(($(rdmsr -a -u 0xc1 | paste -sd+))) $(($(rdmsr -a -u 0xc2 | paste -sd+)))
EOF
[ "$status" != 77 ] || skip "$err"
expect_lines 8 9000080 3000032
