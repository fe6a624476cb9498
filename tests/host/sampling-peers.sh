#!/bin/sh
# Debian's programs, sampled by hwtally and by perf in the same run, so only chance sets them apart.
# packages: linux-perf python3 sqlite3 xz-utils
# seconds: 12
. "$TESTS/lib.sh"

can_count -e cpu-clock:u || skip "$refusal"

# perf gives each address of a stripped function by itself, as an offset in the file. This prints
# "START END" of each function of a file, in those offsets, and START as hwtally names it.
function_ranges() {
	shift=$(($(readelf -lW "$1" | awk '$1 == "LOAD" && / E / { print $3 " - " $2; exit }')))
	readelf --debug-dump=frames "$1" | sed -n 's/.* FDE .*pc=\(.*\)\.\.\(.*\)/\1 \2/p' |
		awk -v shift="$shift" "$hex"'{ start = hex($1); print start - shift, hex($2) - shift, start }'
}

hex='function hex(text, i, n) {
	sub(/^0x/, "", text)
	for (i = 1; i <= length(text); i++) n = n * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
	return n
}'

# agree MODULE COMMAND...: the module's top ten functions have the same shares of its samples.
agree() {
	module=$(readlink -f "$1")
	shift
	perf record -q -N -B -e cpu-clock:u -F 3001 -o perf.data -- \
		hwtally profile --no-source -e cpu-clock:u -o ours.json -- "$@" >/dev/null
	jq -r --arg name "${module##*/}" '.profile.rows[] | select(.module == $name) |
		"\(.counts[0].samples) \(.address // .function)"' ours.json >ours
	perf report -i perf.data --stdio -q --dsos "${module##*/}" -F sample,sym 2>/dev/null >theirs
	function_ranges "$module" >ranges
	run awk "$hex"'
		FILENAME == "ranges" { start[++ranges] = $1; end[ranges] = $2; name[ranges] = $3; next }
		FILENAME == "ours" { own[++rows] = $2; ours[$2] = $1; our_total += $1; next }
		NF == 3 && $3 ~ /^0x/ {
			address = hex($3); low = 0
			for (i = 1; i <= ranges && !low; i++) if (address >= start[i] && address < end[i]) low = i
			if (low) $3 = sprintf("0x%x", name[low])
		}
		NF == 3 { theirs[$3] += $1; their_total += $1 }
		END {
			for (i = 1; i <= 10 && i <= rows; i++) {
				a = ours[own[i]] / our_total; b = theirs[own[i]] / their_total
				error = sqrt(a * (1 - a) / our_total + b * (1 - b) / their_total)
				printf "%-28s %5.1f%% %5.1f%% %4.1f errors\n", own[i], 100 * a, 100 * b, (a - b) / error
				bad += (a - b) ^ 2 > 36 * error ^ 2
			}
			exit bad || our_total < 100 || their_total < 100
		}' ranges ours theirs
	echo "$out"
	expect_status 0
}

library_of() { ldd "$(command -v "$1")" | awk -v name="$2" 'index($1, name) == 1 { print $3 }'; }

test_case "xz"
head -c 1500000 /usr/bin/python3 >input
agree "$(library_of xz liblzma)" xz -c input

test_case "sqlite3"
agree "$(library_of sqlite3 libsqlite3)" sqlite3 :memory: 'create table t(a, b);
	with recursive n(i) as (select 1 union all select i + 1 from n where i < 300000)
	insert into t select i * 7919 % 100003, hex(i) from n;
	create index by_a on t(a); select count(distinct b) from t where a % 3 = 0'

test_case "python3"
agree /usr/bin/python3 /usr/bin/python3 -c 'seen = {}
for i in range(1500000): seen[str(i % 5003)] = [i * i, i / 3]'
