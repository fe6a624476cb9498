#!/bin/sh
# stat -I on the msr backend, against the model.
. "$TESTS/lib.sh"
. "$TESTS/helpers/model.sh"

cat >checked <<-'END'
	cat /run/pmu-model/controls >before
	sh -c "$1"
	cat /run/pmu-model/controls >after
END
stat='hwtally stat --backend msr -I 2 -e instructions'

test_case "intervals sum to what was planted"
run pmu-model zen4 -- sh checked "$stat -C 0-1 --format json -o series -- \
	sh -c 'for i in 1 2 3; do pmu-do \"work instructions 1000\"; sleep 0.02; done'"
expect_json "$(cat series)" 'length > 3 and (map(.counts[0].value) | add) == 6000' -s
expect cmp before after

test_case "after a full disk or a closed pipe, the registers are restored"
run pmu-model skylake -- sh checked "$stat -o /dev/full -- sleep 0.1"
expect_match "$err" 'No space left'
expect cmp before after
run pmu-model skylake -- sh checked "$stat -o - | head -n 1"
expect_match "$err" 'Broken pipe'
expect cmp before after

test_case "what cannot be restored is reported"
run pmu-model skylake -- hwtally stat --backend msr -e instructions --format json -- \
	pmu-do 'work instructions 5; offline 3'
expect_status 125
expect_json "$err" 'any(.findings[]; .cause == "restore-incomplete")'
