#!/bin/sh
# The Python package, from the source tree.
# packages: python3-pandas
# seconds: 10
. "$TESTS/lib.sh"
. "$TESTS/helpers/languages.sh"

python=/usr/bin/python3
work=$TESTS/programs/python-work.py
need "$python" touch-pages cpp-work
can_count -e page-faults:u || skip "$refusal"
export PYTHONPATH="$SOURCE/bindings/python" HWTALLY_LIBRARY="$BUILD/libhwtally.so.0" PYTHONDONTWRITEBYTECODE=1

test_case "count, run, read and doctor"
run "$python" "$TESTS/python/test_hwtally.py"
expect_status 0
expect_match "$err" '^Ran [1-9][0-9] tests'

test_case "it counts 5,000 pages, in a region and by itself"
expect_pages "$python" "$work"

test_case "the simulator gives both as estimates"
expect_estimated_misses "$python" "$work"

test_case "the interpreter's work for a mark is subtracted"
regions --estimate -e instructions -- "$python" "$work" empty
expect_result 'tree == [["empty", 0, 1000]] and region("empty").counts[0].value < 100 * 1000'

test_case "regions keep their whole names, and end on an exception and after a fork"
regions -e page-faults:u -- "$python" "$work" nest
expect_result '(tree | sort) == [["child", 1, 1], ["größe", 1, 1], ["load", 0, 1], ["parent", 1, 1]] and
	never("region-open") and region("child").counts[0].value >= 1000'

test_case "a region that spans an await is suspect, and one between awaits is not"
regions -e page-faults:u -- "$python" "$work" await inside
expect_result 'said("region-await"; "request") and region("request").counts[0].status == "suspect"'
regions -e page-faults:u -- "$python" "$work" await outside
expect_result 'never("region-await") and (region("request") | .calls == 2 and .counts[0].status == "counted")'

test_case "marks in a task that never waits do not pile up in memory"
regions -e page-faults:u -- "$python" "$work" busy
expect_result 'never("region-await") and region("task").counts[0].value < 200'

test_case "without the library, the import says what to install"
run env HWTALLY_LIBRARY="$tmp/absent.so" "$python" -c 'import hwtally'
expect_match "$err" 'ImportError: .*libhwtally0'

test_case "the package has the library's version"
expect grep -qx "version = \"$(hwtally --version | sed 's/.* //')\"" "$SOURCE/bindings/python/pyproject.toml"
