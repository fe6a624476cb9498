#!/bin/sh
# Real output against the released keys and the results' schema. region-work gives the regions.
# packages: python3-jsonschema
# seconds: 8
. "$TESTS/lib.sh"

validator=/usr/bin/jsonschema
need $validator

# The shipped schema lets later releases add keys. Today's output must have none that it lacks.
jq 'walk(if type == "object" and .type == "object" then .additionalProperties = false else . end)' \
	"$SOURCE/docs/result.schema.json" >schema

# validate FILE...: each object in the files, of which a series has several.
validate() {
	jq -c . "$@" | split -l 1 -a 4 - object.
	# shellcheck disable=SC2046
	run $validator $(printf -- '-i %s ' object.*) "$tmp/schema"
	rm object.*
}

check_outputs() {
	mkdir "$tmp/$1"
	cd "$tmp/$1"
	"$TESTS/interface/outputs" "$1"
	run "$TESTS/interface/keys" check "$1"
	expect_status 0
	validate result-*.json
	expect_status 0
}

test_case "the schema takes the stored results, and refuses a silent zero or a lost key"
validate "$TESTS"/interface/samples/result-*
expect_status 0
for fault in '.counts[0].status = "missing"' '.counts[0].value = null' 'del(.counts[0].rings)'; do
	jq "$fault" "$TESTS/interface/samples/result-1.json" >faulty
	validate faulty
	expect_status 1
done

test_case "results counted through perf keep their keys, and fit the schema"
if can_count -e page-faults:u; then
	check_outputs perf
else
	skip_case "$refusal"
fi

test_case "every other command keeps its keys"
. "$TESTS/helpers/model.sh"
check_outputs model

test_case "a key that is gone is noticed"
jq 'del(.core_types[].width)' info.json >changed
mv changed info.json
run "$TESTS/interface/keys" check model
expect_status 1
expect_eq "$out" "this key is gone: info .core_types[].width"
