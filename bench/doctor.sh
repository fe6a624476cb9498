#!/bin/sh
# How long `doctor` takes, beside one start of perf, which can try one gate, and the floor: medians
# of 51 interleaved runs. The model shows the probe with registers to go through, and FUSE's delays.
set -eu

report() {
	awk -v titles="$1" 'BEGIN { count = split(titles, names, ",") }
		{ printf "%-40s %8.1f ms\n", names[NR], $1 / 1000 }
		END { exit NR != count }'
}

# The status is 1 where the doctor finds an error, so each command runs through a shell. Only the
# model gets the whole probe, which writes registers.
through_shell='"$@" || [ $? = 1 ]'
cost 51 sh -c "$through_shell" - hwtally doctor ';' \
	sh -c "$through_shell" - hwtally doctor --probe=perf ';' \
	sh -c "$through_shell" - perf stat -e instructions true ';' \
	sh -c "$through_shell" - /bin/true |
	report "doctor,doctor --probe=perf,perf stat of one event,true alone"

if pmu-model icelake --follow -- true; then
	cost 11 pmu-model icelake --follow -- hwtally doctor ';' \
		pmu-model icelake --follow -- hwtally doctor --probe=direct ';' \
		pmu-model icelake --follow -- true |
		report "model of Ice Lake: doctor,model of Ice Lake: probe of 12 counters,the model alone"
else
	[ $? = 77 ] # It has said why it cannot run here.
fi
echo "goal: doctor within 100 ms, and --probe within 2,000 ms"
