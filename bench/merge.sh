#!/bin/sh
# report: CPU time and memory for a job of 1,000 and of 10,000 ranks, beside jq and reading alone.
set -eu
tmp=$(mktemp -d)
trap 'rm -r "$tmp"' EXIT
cd "$tmp"

hwtally stat --format json -o one -- true
for ranks in 1000 10000; do
	mkdir $ranks
	jq -c --argjson ranks $ranks 'range($ranks) as $rank |
		.job = {host: "node\($rank / 64 | floor)", rank: $rank, ranks: $ranks} |
		.counts[] += {status: "counted", cause: null, value: (1e9 + $rank * 7919 % 1000)}' one |
		split -l 1 -a 4 - $ranks/
	cost 5 hwtally report $ranks/* ';' jq -n '[inputs.counts[0].value] | add' $ranks/* \
		';' cat $ranks/* | awk -v ranks=$ranks '
		BEGIN { split("hwtally report,jq: one sum,cat", names, ",") }
		{ printf "%5d ranks  %-15s %7.1f ms  %5.1f us a rank  %6d KiB\n",
			ranks, names[NR], $2 / 1000, $2 / ranks, $3 }
		END { exit NR != 3 }'
done
echo "goal: the same time a rank, and under 262144 KiB"
