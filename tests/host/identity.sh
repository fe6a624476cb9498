#!/bin/sh
# Counts are matched by what they count, not by their names.
# shellcheck disable=SC2016 # The filters are jq's.
. "$TESTS/lib.sh"

can_count -e page-faults:k -- true || skip "$refusal"

# save FILE STAT-ARGUMENT...: saves a result, and puts it in $json.
save() {
	run hwtally stat --format json -o "$@"
	expect_status 0
	json=$(cat "$1")
}

# As a release without ids saved it.
without_ids() {
	jq 'del(.. | .id?)' "$1" >"$2"
}

test_case "a formula takes the count of its own rings, wherever the rings are written"
save rings.json -e '{task-clock,page-faults}:k' -M 'x=page-faults,y=page-faults:k' -- touch-pages 2000
expect_json "$json" '[.counts[] | .event + " " + .rings][1:] ==
	["page-faults kernel", "page-faults user+kernel"]'
expect_json "$json" '[.metrics[].value] == [.counts[2].value, .counts[1].value] and
	.metrics[0].value >= 2000 and .metrics[1].value < 500'

test_case "so does a formula over a saved result, with or without ids"
save three.json -e '{page-faults}:u,{page-faults}:k,page-faults' -- touch-pages 2000
without_ids three.json three-old.json
for file in three.json three-old.json; do
	run hwtally report --format json -M 'u=page-faults:u,k=page-faults:k,all=page-faults' $file
	expect_json "$out" '[.metrics[].value] == [.counts[].value]'
done
save kernel.json -e '{page-faults}:k' -- true
without_ids kernel.json kernel-old.json
for file in kernel.json kernel-old.json; do
	run hwtally report --format json -M x=page-faults $file
	expect_json "$out" '.metrics[0] | .value == null and .cause == "event-not-counted"'
	expect_match "$out" 'the nearest count is page-faults:k'
done

test_case "a label does not make one event pass for another"
save label.json -e 'software/config=3,name=page-faults/' -M x=page-faults -- touch-pages 2000
expect_json "$json" '(.counts | length) == 2 and .metrics[0].value >= 2000'

test_case "a formula can use a label, which stands for its event in that event's rings"
for list in software/config=2,name=X/k '{cs,software/config=2,name=X/}:k'; do
	save label.json -e "page-faults,$list" -M 'y=X,z=page-faults - x' -- touch-pages 2000
	expect_json "$json" '[.metrics[].value] == [.counts[0].value - .metrics[1].value,
		.counts[0].value - (.counts | map(select(.event == "X")))[0].value] and
		.metrics[1].value >= 2000'
done
save label.json -e software/config=2,name=X/ -M y=X -- true
expect_json "$json" '[.counts[].value] == [.metrics[].value]'
run hwtally stat -e software/config=2,name=X/,software/config=3,name=X/ -M y=X -- true
expect_status 125
expect_match "$err" "several events have the label 'X'"

test_case "an event is opened once, however it is spelt"
for list in 'task-clock:u, page-faults:u' '{task-clock,page-faults}:u' 'TASK-CLOCK:u,faults:u' \
	'task-clock:u,software/config=2/u'; do
	save once.json -e "$list" -M 'x=page-faults:u' -- true
	expect_json "$json" '(.counts | length) == 2 and .metrics[0].value == .counts[1].value'
	# Merging works the saved formula out again.
	run hwtally report --format json once.json once.json
	expect_json "$out" '.metrics[0].value == .counts[1].value'
done

test_case "an event that is named twice is counted twice, and its counts stay apart"
save twice.json -e page-faults,faults -r 2 -- true
expect_json "$json" '[.counts[].id] == ["software/0x2:uk", "software/0x2:uk#2"]'
run hwtally report --format json twice.json twice.json
expect_json "$out" '[.counts[].ranks] == [2, 2]'

test_case "compare has a row for each ring of an event, and a gate holds for both"
groups='{page-faults,minor-faults}:k,{page-faults,minor-faults}:u'
rows='[.changes[] | select(.kind == "count") | .name] ==
	["page-faults:k", "minor-faults:k", "page-faults:u", "minor-faults:u"]'
run hwtally compare --format json -r 3 -e "$groups" --fail-above page-faults=50% \
	'touch-pages 10' 'touch-pages 4000'
expect_status 1
expect_json "$out" "$rows"
expect_json "$out" '.changes[2].change > 10'
expect_json "$out" 'any(.findings[].message; test("^page-faults:u rose by [0-9.]+%"))'
save few.json -r 3 -e "$groups" -- touch-pages 10
save many.json -r 3 -e "$groups" -- touch-pages 4000
without_ids few.json few-old.json
without_ids many.json many-old.json
for pair in 'few.json many.json' 'few-old.json many.json' 'few-old.json many-old.json'; do
	# shellcheck disable=SC2086
	run hwtally compare --format json --fail-above page-faults:u=50% $pair
	expect_status 1
	expect_json "$out" "$rows and .changes[2].change > 10"
done

test_case "compare and merging pair two spellings of one event, in any order"
save a.json -e '{page-faults}:u,cs' -- true
save b.json -e context-switches,faults:u -- true
run hwtally compare --format json a.json b.json
expect_json "$out" '[.changes[] | select(.kind == "count") | .verdict] == ["one-run", "one-run"]'
run hwtally report --format json a.json b.json
expect_json "$out" '[.counts[].ranks] == [2, 2]'

# on MODEL EVENT ID FILE: a result of an AMD processor.
on() {
	jq --argjson model "$1" --arg event "$2" --arg id "$3" '
		.machine += {vendor: "AuthenticAMD", family: 25, model: $model} |
		.counts = [.counts[1] + {event: $event, id: $id, value: 100}]' a.json >"$4"
}

test_case "a portable name is one event on two models, though its encodings differ"
on 1 llc-misses cpu/0x5c44:uk zen3.json
on 17 llc-misses cpu/0xdc44:uk zen4.json
without_ids zen3.json zen3-old.json
for file in zen3.json zen3-old.json; do
	run hwtally report --format json $file zen4.json
	expect_json "$out" '[.counts[].value] == [200]'
	run hwtally compare --format json $file zen4.json
	expect_json "$out" '.changes[0] | .name == "llc-misses" and .change == 0'
done

test_case "one name for two encodings of a model, or one encoding on two models, is two events"
on 1 llc-misses cpu/0x1:uk relabelled.json
on 17 r5c44 cpu/0x5c44:uk raw.json
for file in relabelled.json raw.json; do
	run hwtally report zen3.json $file
	expect_match "$err" 'no event is counted alike'
	run hwtally compare zen3.json $file
	expect_match "$err" 'no event in common'
done

test_case "quotes only delimit a label"
for label in "'MY.FAULTS'" '"MY.FAULTS"' " 'MY.FAULTS' " MY.FAULTS; do
	save quoted.json -e "software/config=2,name=$label/" -- true
	expect_json "$json" '.counts[0].event == "MY.FAULTS"'
	run hwtally report --format json -M "x=MY.FAULTS,y=[software/config=2,name=$label/]" quoted.json
	expect_json "$out" '[.metrics[].value] == [.counts[0].value, .counts[0].value]'
done
save comma.json -e "software/name='a,config=3:k',config=2/u" -- true
expect_json "$json" '.counts[0] | .event == "a,config=3:k" and .id == "software/0x2:u"'
for label in "'open" "''" "" "'a'b"; do
	run hwtally stat -e "software/config=2,name=$label/" -- true
	expect_status 125
	expect_match "$err" 'its label is empty, or the quotes do not enclose it'
done
