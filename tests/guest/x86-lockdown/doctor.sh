#!/bin/sh
# Every closed gate is named at once, and each printed fix opens just its own.
. "$TESTS/lib.sh"
. "$TESTS/helpers/doctor.sh"

set_kernel /proc/sys/kernel/perf_event_paranoid 3

test_case "lockdown, paranoid 3 and a seccomp filter are all named"
through='as_user count-obstacle no-perf 1'
expect_same_from_snapshot --probe
expect_status 1
expect_eq "$(causes 'error|warning')" "emulated-cpu lockdown paranoid seccomp"
expect_finding lockdown warning 'integrity.*signed module'
expect_eq "$(reasons program)" "seccomp paranoid emulated-cpu"

test_case "each fix removes just its finding"
sh -c "$(fix_of paranoid)"
doctor
expect_eq "$(causes 'error|warning')" "emulated-cpu lockdown seccomp"
through=as_user
doctor
expect_eq "$(causes 'error|warning')" "emulated-cpu lockdown"

test_case "under lockdown root reads registers, and cannot write them"
through=
doctor
expect_eq "$(reasons msr-read)" ""
expect_eq "$(reasons msr-write)" lockdown

test_case "the driver's own switch is named beside it, and its fix leaves lockdown"
set_kernel /sys/module/msr/parameters/allow_writes off
doctor
expect_eq "$(reasons msr-write)" "lockdown msr-writes-off"
sh -c "$(fix_of msr-writes-off)"
doctor
expect_eq "$(causes 'error|warning')" "emulated-cpu lockdown"
