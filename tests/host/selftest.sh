#!/bin/sh
# The self-test. It may run known-loop, count-self and count-work.
. "$TESTS/lib.sh"

selftest="$SOURCE/tools/selftest --no-benchmarks"

test_case "it writes one file, which holds a snapshot and names nobody"
cp "$(command -v hwtally)" private-program
mkfifo gate
./private-program stat -e page-faults:u -o /dev/null -- sh -c 'touch ready; cat gate' &
defer 'echo 1<>gate'
! can_count -e page-faults:u || wait_until test -e ready
# shellcheck disable=SC2086
run $selftest
report=$(cat hwtally-selftest.json)
expect_json "$report" '.steps[0].report.core_types[0].cpus != null and .write_msrs == false'
expect_json "$report" '.steps[] | select(.name == "validate-msr") | .outcome == "skipped"'
expect_no_match "$report" "private-program|$SOURCE|\"(command|host)\""
jq .snapshot hwtally-selftest.json >snapshot
run hwtally info --machine snapshot
expect_status 0

test_case "a host's or a user's name that a message quotes is replaced"
mkdir names
printf '#!/bin/sh\necho "node.7"\n' >names/uname
printf '#!/bin/sh\necho "a+b"\n' >names/id
printf '#!/bin/sh\n[ $# = 1 ] || echo "a+b at node.7, not nodeX7" >&2; exit 1\n' >names/hwtally
chmod +x names/*
# shellcheck disable=SC2086
run env PATH="$tmp/names:$PATH" $selftest -o named.json
expect_status 1
expect_json "$(cat named.json)" '.steps[0].errors[0] == "USER at HOST, not nodeX7"'

test_case "it writes no register unless it is asked to"
. "$TESTS/helpers/model.sh"
on_model skylake <<END
$selftest -o quiet.json || true
cat /run/pmu-model/log
END
expect_status 0
expect_eq "$out" ""
expect_json "$(cat quiet.json)" '.steps[0].report.core_types[0].general_counters == 4'

test_case "asked to, it checks each counter and restores the registers"
on_model core2 <<END
cp /run/pmu-model/controls before
$selftest --write-msrs -o direct.json || true
grep -q ok /run/pmu-model/log
diff before /run/pmu-model/controls
END
expect_status 0
expect_json "$(cat direct.json)" '.steps[] | select(.name == "validate-msr") | .report.checks != []'
