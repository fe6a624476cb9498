#!/bin/sh
# The doctor beside Linux's Intel driver and its watchdog.
# needs: msr-tools
. "$TESTS/lib.sh"
. "$TESTS/helpers/registers.sh"
. "$TESTS/helpers/doctor.sh"
. "$TESTS/helpers/lab-pmu.sh"

rdpmc=/sys/bus/event_source/devices/cpu/rdpmc

test_case "the real watchdog is proven, and the doctor changes no control"
before=$(controls)
doctor
expect_status 0
expect_answers yes yes yes
expect_finding watchdog note "fixed1's control is 0xb0"
expect_finding rdpmc-needs-event note SIGSEGV
expect_eq "$(controls)" "$before" controls

test_case "the switch for RDPMC is unknown to a user; at 0 it is named, and the fix sets it"
through=as_user
doctor
expect_match "$out" 'switch cannot be read'
through=
set_kernel $rdpmc 0
doctor
expect_finding rdpmc-off warning
sh -c "$(fix_of rdpmc-off)"
expect_eq "$(cat $rdpmc)" 1

verdicts() {
	printf '%s\n' "$out" | grep '^probe,.* user,' | cut -d , -f 3 | xargs
}

test_case "the probe finds that the counters count, and leaves the watchdog's alone"
run hwtally doctor --probe=direct --format csv
expect_status 0
expect_eq "$(verdicts)" "ok ok ok ok ok busy advancing"
expect_eq "$(controls)" "$before" controls

test_case "and it finds those that are frozen"
set_pmu pmc0=frozen pmc2=frozen fixed2=frozen
run hwtally doctor --probe=direct --format csv
expect_status 1
expect_eq "$(verdicts)" "frozen ok frozen ok ok busy frozen"
expect_eq "$(controls)" "$before" controls
