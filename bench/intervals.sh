#!/bin/sh
# stat -I: its CPU time at 1 ms, and its drift at 10 ms.
set -eu
tmp=$(mktemp -d)
trap 'rm -r "$tmp"' EXIT
events=task-clock,context-switches,cpu-migrations,page-faults

echo "CPU time for three seconds at 1 ms, four events, to a file; medians of five runs"
cost 5 perf stat -I 1 -e $events -o "$tmp/perf" -- sleep 3 \
	';' hwtally stat -I 1 -e $events -o "$tmp/table" -- sleep 3 \
	';' hwtally stat -I 1 -e $events -o "$tmp/csv" --format csv -- sleep 3 \
	';' hwtally stat -I 1 -e $events -o "$tmp/json" --format json -- sleep 3 \
	';' ticker 3000 | awk '
	BEGIN { split("perf stat,hwtally table,hwtally csv,hwtally json,the timer alone", names, ",") }
	NR == 1 { cpu = $2 }
	{ printf "%-16s %6.1f ms  %.2f of perf\n", names[NR], $2 / 1000, $2 / cpu }
	END { print "goal: at most 0.75"; exit NR != 5 }'
echo "intervals: perf $(grep -c page-faults "$tmp/perf"), hwtally $(wc -l <"$tmp/json")"

echo
echo "A minute at 10 ms: how long after its place on the grid does an interval end?"
perf stat -I 10 -x, -e page-faults -o "$tmp/perf" -- sleep 60 &
hwtally stat -I 10 -e page-faults --format json -o "$tmp/json" -- sleep 60
wait
echo "perf stat: $(grep -c page-faults "$tmp/perf") intervals of 6000"
jq -rs 'def late: map(.time_ns % 10000000) | sort | .[length / 2 | floor] / 1000 | round;
	"hwtally: \(length) intervals of 6000; late by \(.[:500] | late) us in the first five " +
	"seconds and \(.[-501:-1] | late) us in the last (medians)"' "$tmp/json"
