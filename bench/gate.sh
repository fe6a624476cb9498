#!/bin/sh
# The CPU time of a gate on instructions, beside one run of Cachegrind for each side.
set -eu
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

seq 200000 >input
a='gzip -4 -c input' b='gzip -6 -c input'
hwtally compare --estimate -e instructions --save baseline.json "$a" >/dev/null
gate='hwtally compare --estimate --fail-above instructions=1%'
cachegrind='valgrind --tool=cachegrind --cachegrind-out-file=out'
each() {
	echo "$1 $a | cat && $1 $b | cat"
}

cost 3 sh -c "$(each "$cachegrind --cache-sim=no")" ';' sh -c "$(each "$cachegrind --cache-sim=yes")" ';' \
	sh -c "$gate '$b' '$a'" ';' sh -c "! $gate '$a' '$b'" ';' sh -c "! $gate baseline.json '$b'" | awk '
	BEGIN { split("Cachegrind without caches,Cachegrind with caches,a gate that passes," \
		"a gate that fails,the same with a baseline", names, ",") }
	NR == 1 { peer = $2 }
	{ printf "%-26s %6.2f s  %.2f\n", names[NR], $2 / 1e6, $2 / peer }
	END { print "goal: at most 1"; exit NR != 5 }'
