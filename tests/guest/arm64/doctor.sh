#!/bin/sh
# `info` and the doctor on a PMU that really counts.
. "$TESTS/lib.sh"
. "$TESTS/helpers/doctor.sh"

set_kernel /proc/sys/kernel/perf_event_paranoid 3
set_kernel /proc/sys/kernel/perf_user_access 0

test_case "info counts the counters, and says where it must assume"
run hwtally info --format json
expect_json "$out" '.vendor == "ARM" and .core_types[0].design == "cortex-a57" and (.core_types[0] |
	.general_counters == 6 and .fixed_counters == 1 and .width == 32 and .assumed == false and
	.free == {general: 6, fixed: 1, exact: true, why: null})'
run as_user hwtally info --format json
expect_json "$out" '.core_types[0] | .assumed and .free.exact == false'

test_case "reads from user mode are off, and the fix turns them on"
doctor
expect_eq "$(causes 'error|warning')" rdpmc-off
sh -c "$(fix_of rdpmc-off)"

test_case "then there is no false alarm, with or without the probe"
doctor
expect_status 0
expect_eq "$(causes 'error|warning')" ""
expect_answers yes yes yes no yes no no
expect_same_from_snapshot --probe
expect_status 0
expect_eq "$(causes 'error|warning')" ""
expect_json "$out" '.grid[0] | .event == "instructions" and .user.outcome == "ok" and
	.user.count - .user.expected < 2000 and .kernel.outcome == "advancing" and .both.outcome == "ok"'
expect_json "$out" '.answers.rdpmc.detail | startswith("tried")'

test_case "an event that the core lacks is absent, not a zero"
expect_json "$out" '.grid[] | select(.event == "llc-misses") | .user.outcome == "absent"'
expect_finding unsupported-event note llc-misses

test_case "at paranoid 2 a user's probe is denied the kernel, and that is no error"
echo 2 >/proc/sys/kernel/perf_event_paranoid
through=as_user
doctor --probe
expect_status 0
expect_json "$out" '.grid[0] | [.user, .kernel, .both | .outcome] == ["ok", "denied", "denied"]'

test_case "counters that pinned events hold are busy, not broken"
through='count-obstacle hold 2'
doctor
expect_status 0
expect_finding counter-busy warning 'hold 2 of the 6'
run count-obstacle hold 2 hwtally info --format json
expect_json "$out" '.core_types[0].free | .general == 4 and (.why | test("pinned"))'
through='count-obstacle hold 6'
doctor --probe
expect_eq "$(causes error)" counter-busy
expect_finding possible-holder note 'count-obstacle \(process [0-9]+, 6 open'
expect_json "$out" '.grid[0].user.outcome == "busy" and .answers.program.causes == ["counter-busy"]'
