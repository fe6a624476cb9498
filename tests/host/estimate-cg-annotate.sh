#!/bin/sh
# The functions of Debian's programs under --estimate, beside the rows of cg_annotate.
# packages: python3 sqlite3 valgrind
# seconds: 6
. "$TESTS/lib.sh"
need hwtally-sim jq

# agree COMMAND...: cg_annotate's five largest functions with a name have the same instructions.
# It lumps together all that are stripped, and chooses other aliases for those of the C library.
agree() {
	hwtally profile --estimate -e instructions --no-source -o ours.json -- "$@" >/dev/null
	jq -r '.profile.rows[] | "\(.function) \(.counts[0].value)"' ours.json >ours
	valgrind -q --tool=cachegrind --cache-sim=no --cachegrind-out-file=theirs.out "$@" >/dev/null 2>&1
	cg_annotate --auto=no theirs.out | tr -d , |
		sed -n 's/^[ >]*\([0-9]*\) (.*) *\(???:\)\{0,1\}\(\(sqlite3\|_*Py\)[A-Za-z_0-9]*\)\(:.*\)\{0,1\}$/\3 \1/p' |
		awk '!seen[$1]++' | head -n 5 >theirs
	# shellcheck disable=SC2016 # awk's fields
	run awk 'FILENAME == "ours" { ours[$1] += $2; next }
		{ print $1, ours[$1], $2; rows++; bad += (ours[$1] - $2) ^ 2 > ($2 / 100) ^ 2 }
		END { exit bad || rows < 5 }' ours theirs
	echo "$out"
	expect_status 0
}

test_case "sqlite3"
echo 'create table t(a, b);
	with recursive n(i) as (select 1 union all select i + 1 from n where i < 5000)
	insert into t select i * 7919 % 100003, hex(i) from n; create index by_a on t(a);' >work.sql
agree sqlite3 :memory: '.read work.sql'

test_case "python3"
export PYTHONHASHSEED=0
agree /usr/bin/python3 -S -c 'for i in range(30000): str(i)'
