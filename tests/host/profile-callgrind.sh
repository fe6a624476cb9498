#!/bin/sh
# A profile in Callgrind's format, as Valgrind's own reader sees it.
# packages: valgrind perl
. "$TESTS/lib.sh"
. "$TESTS/helpers/profile.sh"

need callgrind_annotate

mkdir src
seq -f 'line %g;' 50 | tee src/grid.h >src/app.c
planted_profile '.profile.data.names[6, 7] |= "." + . | .profile.data.names[4] = "(1) odd\nname"' >p.json
hwtally report p.json --format callgrind >callgrind.out

test_case "functions and lines have their own costs, and the totals agree"
run callgrind_annotate --threshold=100 callgrind.out
expect_status 0
expect_eq "$err" ''
expect_match "$out" '^1,010,000 .* 5,000,000 .* PROGRAM TOTALS$'
expect_match "$out" '^450,000 .* 500,000 .*/app\.c:solve \[/bin/app\]'
expect_match "$out" '^150,000 .*/grid\.h:solve'
expect_match "$out" '^ *10,000 .*:\[samples-lost\]'
expect_match "$out" '^300,000 .* line 20;$'

test_case "calls give the totals, and recursion counts once"
run callgrind_annotate --inclusive=yes --auto=no --threshold=100 callgrind.out
expect_match "$out" '^910,000 .*:main '
expect_match "$out" '^300,000 .*:walk '
expect_match "$out" '^ *90,000 .*:\(1\) odd\\x0aname '
