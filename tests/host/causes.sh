#!/bin/sh
# The table of causes against the sources, the manual and the known ways in which counters fail.
. "$TESTS/lib.sh"

hwtally doctor --causes --format json | jq -r '.causes[].cause' | sort >listed
find "$SOURCE/include" "$SOURCE/lib" "$SOURCE/cli" "$SOURCE/exporter" -name '*.[ch]' ! -name causes.c -exec cat {} + |
	tr '\n\t' '  ' >sources

test_case "the page of causes is the one that the table makes"
"$SOURCE/tools/causes" >page
expect diff "$SOURCE/docs/causes.md" page

test_case "every cause in the sources is in the table, once"
before='hwt_fail\([^,"]*,|hwt_set_error\(|HWT_(NOTE|WARNING|ERROR|SUSPECT|MISSING),|cause ='
before="$before|(doubt|distrust|hwt_deny)\\([^,\"]*,([^,\")]*,)?"
grep -oE "($before) *\"[a-z0-9-]+\"" sources | sed 's/.*"\(.*\)"/\1/' | sort -u >used
expect_between "$(wc -l <used)" 100 1000 "the number of causes found"
expect_eq "$(comm -23 used listed | xargs)" "" "what lib/diagnose/causes.c lacks"
expect_eq "$(uniq -d listed | xargs)" "" "what it has twice"

test_case "every cause in the table is in the sources"
grep -oE '"[a-z0-9-]+"' sources | tr -d '"' | sort -u >quoted
expect_eq "$(comm -23 listed quoted | xargs)" "" "what nothing reports"

test_case "each known failure still has its test"
grep -v '^#' "$TESTS/known-failures" | while IFS='|' read -r _ file title; do
	expect grep -qF "$title" "$TESTS/$file"
done
