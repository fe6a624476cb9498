#!/bin/sh
. "$TESTS/lib.sh"
. "$TESTS/helpers/doctor.sh"

test_case "an Arm guest without a PMU is told QEMU's switch"
expect_same_from_snapshot --probe
expect_status 1
expect_eq "$(causes 'error|warning')" no-pmu-hypervisor
expect_finding no-pmu-hypervisor error 'pmu=on'
run hwtally info --format json
expect_json "$out" '.core_types[0].general_counters == 0'
