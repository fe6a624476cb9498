#!/bin/sh
# hwtally stat --estimate: its CPU time and memory on real programs, beside Valgrind's own tools.
# shellcheck disable=SC2086 # Commands and options are words.
set -eu
. "$TESTS/helpers/sim-peers.sh"

command -v hwtally-sim >/dev/null || { echo "skipped: the simulator is not built" && exit 77; }
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

sim='hwtally stat --estimate -o /dev/null -e instructions'
llc='hwtally stat --estimate -o /dev/null -M llc --cache L1I=32K:8,L1D=48K:12,L2=1M:16,LLC=8M:16'
cachegrind='valgrind --tool=cachegrind --cachegrind-out-file=/dev/null'
callgrind='valgrind --tool=callgrind --callgrind-out-file=/dev/null'
cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)

# All run at once on one CPU, so that whatever else the machine does slows them alike.
measure() {
	number=0
	for tool in "$sim" "$cachegrind --cache-sim=no" "$llc" "$cachegrind --cache-sim=yes $valgrind_caches" \
		"$callgrind --cache-sim=yes $valgrind_caches" 'valgrind --tool=none'; do
		number=$((number + 1))
		taskset -c "$cpu" cost "$1" $tool -- $2 >"cost.$number" &
	done
	wait
	cat cost.? | awk -v name="${2%% *}" '
		{ time[NR] = $2 / 1e6; memory[NR] = $3 }
		END {
			if (NR != 6) exit 1
			sub(".*/", "", name)
			printf "%-8s %6.2f %6.2f %6.2f   %6.2f %6.2f %6.2f %6.2f   %9.2f %6.2f\n", name,
				time[1], time[2], time[1] / time[2], time[3], time[4], time[3] / time[4],
				memory[3] / memory[4], time[5], time[6]
		}'
}

echo 'CPU seconds   instructions        LLC misses'
echo '           ours Cacheg.  ratio     ours Cacheg. ratio memory   Callgrind   none'
make_work 10 | while read -r command; do
	measure 1 "$command"
done
measure 5 true
echo "goals: at most 0.6 of Cachegrind's time for instructions, 0.5 for misses, and 1.2 of its memory"
