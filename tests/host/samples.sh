#!/bin/sh
# Files that released versions have written still open, and mean the same.
. "$TESTS/lib.sh"

samples=$TESTS/interface/samples
export XDG_DATA_HOME="$tmp/data"

# as_json COMMAND ARGUMENT...
as_json() {
	run hwtally "$@" --format json
	expect_status 0
}

for file in "$samples"/result-*; do
	test_case "${file##*/} is read without loss"
	as_json report "$file"
	# A deviation is worked out again, so its last digits may differ.
	# shellcheck disable=SC2016
	expect_json "$out" '[., inputs] as $now | [$stored | paths(scalars) as $path |
		[getpath($path), ($now | getpath($path))] |
		first == last or ((first | type) == "number" and (first / last - 1 | fabs) < 1e-9)] | all' \
		--slurpfile stored "$file"
done

test_case "recipes"
as_json report --metrics-file "$samples/recipes-1.recipes" -M paging "$samples/result-regions-1.json"
expect_json "$out" '.metrics[0] | .value == 178 and .unit == "faults"'

test_case "a snapshot"
as_json info --machine "$samples/snapshot-1.json"
expect_json "$out" '.model == 94 and .threads == 4 and .core_types[0].general_counters == 4'

test_case "a catalog's index, without its folder"
mkdir -p data/hwtally/catalogs
cp "$samples/catalog-1.index" data/hwtally/catalogs
as_json encode --machine "$samples/snapshot-1.json" widgets.made
expect_json "$out" '.events[0] | .config == "0xcab" and .counters == ["pmc1", "pmc2"]'

test_case "a journal"
. "$TESTS/helpers/model.sh"
on_model skylake -c 'set 0x186 0x43412e cpu=0' <<END
mkdir -p /run/hwtally
install -m 640 "$samples/journal-1.json" /run/hwtally/1-1.json
hwtally restore >/dev/null
cat /run/pmu-model/log
END
expect_status 0
expect_eq "$out" "0 0x186 0x0 ok"
