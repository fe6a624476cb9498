#!/bin/sh
# What a profile of xz costs, beside perf record and perf report at the same rate, and xz alone.
# A profiler's own CPU time is that of the whole command, less the program's. Medians of RUNS runs.
set -eu

runs=${RUNS:-11}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# perf would otherwise copy each program into the user's home, and might ask a server for names.
export HOME="$work" DEBUGINFOD_URLS=
head -c 1500000 "$(command -v perf)" >input
for _ in 1 2 3 4 5 6 7 8 9 10; do cat input; done >long
echo 'exec cost 1 xz -c input >>"$1.program"' >program

median() { sort -n | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'; }
program_us() { cut -d ' ' -f 2 "$1.program" | median; }
own_us() { paste -d ' ' "$1.all" "$1.program" | awk '{ print $2 - $5 }' | median; }

take() {
	name=$1
	shift
	cost 1 "$@" sh program "$name" >>"$name.all"
}

# shellcheck disable=SC2016 # The dollars are the inner shell's.
perf_then='report=$1; shift; perf record -q -e cpu-clock -o "$0" "$@" &&
	perf report -i "$0" --stdio $report'

for _ in $(seq "$runs"); do
	take alone
	take ours hwtally profile -e cpu-clock -F 4000 --by line --
	take perf sh -c "$perf_then" flat.data '--sort sym,srcline' -F 4000 --
	take ours-g hwtally profile -e cpu-clock -F 4000 -g -o stacks.json --
	take perf-g perf record -q -e cpu-clock -F 4000 --call-graph dwarf -o stacks.data --
done

row() { awk -v title="$1" -v a="$2" -v b="$3" -v unit="$4" -v by="$5" -v goal="$6" 'BEGIN {
	printf "%-40s %9.1f %-3s %9.1f %-3s %6.3f (goal: %s)\n", title, a / by, unit, b / by, unit, a / b, goal }'
}

printf '%-40s %13s %13s %6s\n' "xz alone: $(($(program_us alone) / 1000)) ms" hwtally perf ratio
row "xz's CPU time" "$(program_us ours)" "$(program_us perf)" ms 1000 1
row "xz's CPU time, with stacks" "$(program_us ours-g)" "$(program_us perf-g)" ms 1000 1
row "own CPU time to a report by line" "$(own_us ours)" "$(own_us perf)" ms 1000 0.333
row "own CPU time to a file with stacks" "$(own_us ours-g)" "$(own_us perf-g)" ms 1000 none
row "that file" "$(wc -c <stacks.json)" "$(wc -c <stacks.data)" KiB 1024 0.05

# At this level xz needs less memory than hwtally, whose peak it would otherwise hide.
for stacks in '' -g; do
	# shellcheck disable=SC2086 # an option, or none
	cost 3 hwtally profile -e cpu-clock $stacks -- xz -0 -c input ';' \
		hwtally profile -e cpu-clock $stacks -- xz -0 -c long |
		awk -v stacks="$stacks" '{ peak[NR] = $3 / 1024 } END {
			printf "peak memory%s: %.1f MiB, and %.1f MiB for ten times the run\n",
				stacks ? " with stacks" : "", peak[1], peak[2]; exit NR != 2 }'
done
