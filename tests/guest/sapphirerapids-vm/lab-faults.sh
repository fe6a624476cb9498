#!/bin/sh
# The lab itself: the counting PMU plays each fault, and recovers from it.
# needs: clouds
. "$TESTS/lib.sh"
. "$TESTS/helpers/lab-pmu.sh"

test_case "a filtered event opens and stays 0"
set_pmu zero=00c4
expect_eq "$(lab-count loop cpu c0 c4)" '30000 0'
set_pmu healthy
expect_eq "$(lab-count loop cpu c0 c4)" '30000 10000'

test_case "a counter is dead in one ring"
for defect in frozen:0 dead-user:0 user-only:0 dead-kernel:90000 kernel-only:90000; do
	set_pmu healthy "fixed1=${defect%:*}"
	expect_eq "$(lab-count loop cpu c0 3c)" "30000 ${defect#*:}" "$defect"
done

test_case "a line with a bad setting changes nothing"
set_pmu healthy
for setting in nonsense zero=xyz pmc8=frozen width=32; do
	expect_not lab-pmu zero=00c4 $setting
done
expect_eq "$(lab-count loop cpu c4)" 10000

test_case "like a cloud's, this PMU lacks the extra registers and the metrics register"
run lab-count flush cpu 012a:10001
expect_match "$err" 'No such device or address'
expect_not test -e /sys/bus/event_source/devices/cpu/events/topdown-retiring

test_case "each cloud filters what its file says"
[ -d /opt/clouds ] || skip "there are no cloud files in \$SHARED_DATA"
play() {
	set_pmu healthy "$(cat "/opt/clouds/$1")"
	lab-count flush cpu c0 81d0 412e | awk '{ print $1, $2, ($3 > 9000 ? "misses" : $3) }'
}
expect_eq "$(play aws-m7i.24xlarge)" '40000 10000 misses'
expect_eq "$(play aws-m7i.2xlarge)" '40000 10000 0'
expect_eq "$(play gcp-c4-emr.arch)" '40000 0 0'
