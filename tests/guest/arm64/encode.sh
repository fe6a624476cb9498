#!/bin/sh
# On Arm the kernel lists the events that the core implements, and any other would stay 0.
. "$TESTS/lib.sh"

test_case "portable names, sysfs's names and numbers agree"
run hwtally encode --format json instructions INST_RETIRED r8 cpu/event=0x8/ cycles
expect_status 0
expect_json "$out" '[.events[].config] == ["0x8", "0x8", "0x8", "0x8", "0x11"]'
expect_json "$out" '.events[4].counters | length == 7 and .[6] == "fixed0"'
expect_json "$out" '.events[2].names | index("instructions") != null'

test_case "an event that the core lacks is missing, however it is spelt"
for event in llc-misses cache-misses L1-dcache-load-misses r3 cpu/event=0x37/; do
	run hwtally encode --format json $event
	expect_status 1
	expect_json "$out" '.findings[0].cause == "unsupported-event"'
done

test_case "a catalog's ArchStdEvent takes its code from the standard events"
mkdir -p arm64/core
echo '0x00000000410fd070,v1,core,core' >arm64/mapfile.csv
echo '[{ "EventName": "STANDARD", "EventCode": "0x08", "BriefDescription": "Shared" }]' >arm64/common.json
echo '[{ "ArchStdEvent": "standard" }]' >arm64/core/all.json
run hwtally list --format json --catalog . STANDARD
expect_json "$out" '.events | any(.event == "STANDARD" and .config == "0x8" and .description == "Shared")'
