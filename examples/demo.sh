#!/bin/sh
# The LLC miss ratio of a walk that fits the cache, and of one that does not.
# It needs hwtally and the example "walk" on PATH: ./dev demo sees to that.
set -eu

results=$(mktemp -d)
trap 'rm -r "$results"' EXIT

if why=$(hwtally stat -M llc -- true 2>&1); then
	echo "This machine has counters for its last-level cache, so these are real counts."
	set --
else
	printf '%s\n\n%s\n\n' "The last-level cache cannot be counted here:" "$why"
	echo "So the counts are estimated, by a simulation of this machine's caches."
	set -- --estimate
fi

for size in small large; do
	printf '\n$ hwtally stat -M llc %s-- walk %s\n' "${1:+$1 }" $size
	# On hardware a ratio near 1 can pass it. That is suspect, and the report is to show it.
	hwtally stat -M llc "$@" --allow-missing --format json -o "$results/$size" -- walk $size
	hwtally report "$results/$size"
done

echo
for size in small large; do
	hwtally report --format csv "$results/$size" | awk -F, -v size=$size '
		$3 == "llc-miss-ratio" {
			print size " walk:", $3, ($4 == "" ? "-" : sprintf("%.4f", $4)), "(" $6 ")"
		}'
done
