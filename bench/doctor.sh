#!/bin/sh
# How long `doctor` takes, beside one start of perf, which can try one gate, and the floor: medians
# of 51 interleaved runs. The model shows the probe with registers to go through, and FUSE's delays.
set -eu

report() {
	awk -v titles="$1" 'BEGIN { count = split(titles, names, ",") }
		{ printf "%-40s %8.1f ms\n", names[NR], $1 / 1000 }
		END { exit NR != count }'
}

# The doctor's status is 1 where it finds an error, so each command runs through a shell.
cost 51 sh -c 'hwtally doctor || true' ';' sh -c 'hwtally doctor --probe || true' ';' \
	sh -c 'perf stat -e instructions true || true' ';' sh -c '/bin/true || true' |
	report "doctor,doctor --probe,perf stat of one event,true alone"

if command -v pmu-model >/dev/null && pmu-model icelake -- true 2>/dev/null; then
	cost 11 pmu-model icelake --follow -- hwtally doctor ';' \
		pmu-model icelake --follow -- hwtally doctor --probe=direct ';' \
		pmu-model icelake --follow -- true |
		report "model of Ice Lake: doctor,model of Ice Lake: probe of 12 counters,the model alone"
fi
echo "goal: doctor within 100 ms, and --probe within 2,000 ms"
