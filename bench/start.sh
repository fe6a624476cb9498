#!/bin/sh
# What it costs to count a command that does nothing: medians of 501 interleaved runs.
set -eu

cost 501 perf stat -e page-faults -- true ';' hwtally stat -e page-faults -- true ';' true | awk '
	BEGIN { split("perf stat,hwtally stat,true alone", names, ",") }
	NR == 1 { wall = $1; memory = $3 }
	{ printf "%-13s %6.2f ms  %.2f of perf   %6d KiB  %.2f of perf\n",
		names[NR], $1 / 1000, $1 / wall, $3, $3 / memory }
	END { print "goal: at most 0.20 of the time and 0.25 of the memory"; exit NR != 3 }'
