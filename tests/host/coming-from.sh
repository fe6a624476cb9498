#!/bin/sh
# Every translation in the tables of docs/coming-from.md, on the model of a Skylake server.
# shellcheck disable=SC2016 # The backticks are Markdown's.
. "$TESTS/lib.sh"
. "$TESTS/helpers/software.sh"
. "$TESTS/helpers/model.sh"

need_whole_machine
[ "$(nproc)" -ge 2 ] || skip "the lines pin to CPU 1"

for program in app old new; do ln -s "$(command -v scope)" $program; done
echo '50,,page-faults,1000,100.00,,' >perf.csv
printf 'EVENTSET\nPMC0 MEM_LOAD_RETIRED_L3_HIT\nMETRICS\nHits PMC0\n' >LOADS.txt
printf '%s\n' 'wrmsr 0x38f 1' 'wrmsr 0xc1 0' 'wrmsr 0x186 0x43412e' 'rdmsr 0xc1' 'wrmsr 0x186 0' >counters.sh
grep '^|' "$SOURCE/docs/coming-from.md" | cut -d '|' -f 3 | grep -o '`[^`]*`' | tr -d '`' >ours

# The model has registers but no perf_event of its own, so this machine may lack the events.
machine_limits='no-pmu|no-uncore|unsupported-event|not-advancing|zero-unproven|division-by-zero|not-scheduled|paranoid'

while IFS= read -r line; do
	test_case "$line"
	case $line in
	# A profile opens events on every CPU, and the model has CPUs that this machine lacks.
	hwtally*profile*)
		run sh -c "$line" </dev/null
		expect_status 0
		;;
	hwtally*)
		run pmu-model skylake-sp -- sh -c "$line" </dev/null
		expect_no_match "$out$err" "^See 'hwtally|bad-[a-z]+|io-error|unknown-|wrong-backend|wrong-counter"
		[ "$status" = 0 ] || expect_match "$out$err" "$machine_limits"
		;;
	hwt_* | HWT_*) expect grep -q "[ *]$line(" "$SOURCE/include/hwtally.h" ;;
	*) expect pmu-model skylake-sp -- hwtally encode "$line" </dev/null ;;
	esac
done <ours
