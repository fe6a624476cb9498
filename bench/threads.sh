#!/bin/sh
# The CPU time of a breakdown by thread, on a process with 2,000 threads: medians of 11 interleaved
# runs, each of which counts four events for a second.
set -eu

events=task-clock,context-switches,cpu-migrations,page-faults
if [ "$(prlimit --nofile --output HARD --noheadings)" -lt 11000 ]; then
	echo "skipped: the hard limit on descriptors is below 11,000"
	exit 77
fi
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
mkfifo "$folder/in" "$folder/out"
sleepers 2000 <"$folder/in" >"$folder/out" &
exec 3>"$folder/in"
read -r _ <"$folder/out"

cost 11 perf stat -e $events --per-thread -p $! -- sleep 1 ';' \
	hwtally stat -e $events --per thread -p $! -- sleep 1 ';' \
	hwtally stat -e $events -p $! -- sleep 1 | awk '
	BEGIN { split("perf --per-thread,hwtally --per thread,hwtally in total", names, ",") }
	NR == 1 { cpu = $2; memory = $3 }
	{ printf "%-21s %6.1f ms of CPU  %.2f of perf   %6d KiB  %.2f of perf\n",
		names[NR], $2 / 1000, $2 / cpu, $3, $3 / memory }
	END { print "goal: less CPU time than perf"; exit NR != 3 }'
