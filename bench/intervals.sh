#!/bin/sh
# stat -I: its CPU time at 1 ms, and its drift at 10 ms.
set -eu
tmp=$(mktemp -d)
trap 'rm -r "$tmp"' EXIT
events=task-clock,context-switches,cpu-migrations,page-faults

echo "CPU time for three seconds at 1 ms, four events, to a file; medians of five runs"
for pair in table:--no-csv-summary 'csv:-x,' json:-j; do
	cost 5 perf stat -I 1 -e $events -o "$tmp/perf" "${pair#*:}" -- sleep 3 \
		';' hwtally stat -I 1 -e $events -o "$tmp/ours" --format "${pair%:*}" -- sleep 3 \
		';' ticker 3000 | awk -v format="${pair%:*}" '
		{ cpu[NR] = $2 / 1000 }
		END { printf "%-6s perf %6.1f ms   hwtally %6.1f ms (%.2f)   the timer alone %6.1f ms (%.2f)\n",
			format, cpu[1], cpu[2], cpu[2] / cpu[1], cpu[3], cpu[3] / cpu[1]; exit NR != 3 }'
done
echo "intervals in the last runs: perf $(grep -c page-faults "$tmp/perf"), hwtally $(wc -l <"$tmp/ours")"
echo "goal: at most 0.75"

echo
echo "A minute at 10 ms: how long after its place on the grid does an interval end?"
perf stat -I 10 -x, -e page-faults -o "$tmp/perf" -- sleep 60 &
hwtally stat -I 10 -e page-faults --format json -o "$tmp/json" -- sleep 60
wait $!
echo "perf stat: $(grep -c page-faults "$tmp/perf") intervals of 6000"
jq -rs 'def late: map(.time_ns % 10000000) | sort | .[length / 2 | floor] / 1000 | round;
	"hwtally: \(length) intervals of 6000; late by \(.[:500] | late) us in the first five " +
	"seconds and \(.[-501:-1] | late) us in the last (medians)"' "$tmp/json"
