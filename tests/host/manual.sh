#!/bin/sh
# Runs the manual's commands. They run on the model, so those that write registers write its own.
# seconds: 25
. "$TESTS/lib.sh"
. "$TESTS/helpers/software.sh"
. "$TESTS/helpers/model.sh"

need mpirun valgrind
need_whole_machine
need_shared_data perfmon
[ "$(nproc)" -ge 2 ] || skip "the examples pin to CPU 1"

mkdir base head
for program in app old new base/app head/app; do
	ln -s "$(command -v scope)" $program
done
ln -s "$SHARED_DATA/perfmon" perfmon
for saved in old new; do
	hwtally stat -r 2 -e page-faults --format json -o $saved.json -- ./app >/dev/null
done
jq '.counts = [.counts[0] | .event = ("cycles", "instructions")]' old.json >run.json
hwtally doctor --snapshot metal.json >/dev/null || true

# The model has no perf_event, and nothing happens on it. A mistake in a command is none of these.
machine_limits='no-pmu|unsupported-event|not-advancing|division-by-zero'

# Servers and the live view never end by themselves, and have their own tests.
commands_in() {
	awk '/^```sh/ { on = 1; next } /^```/ { on = 0 } on' "$1" | sed 's/^sudo //' |
		grep -E '^(hwtally |mpirun |HWTALLY_)' | grep -v '^hwtally watch' |
		sed 's/mpirun /&--allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo --mca plm isolated /'
}

for page in "$SOURCE"/docs/*.md; do
	commands_in "$page" >commands
	[ -s commands ] || continue
	test_case "the commands of ${page##*/}"
	rm -f job.*.json
	while IFS= read -r line; do
		case $line in
		*mpirun* | *--estimate* | *" -I "*) run sh -c "$line" </dev/null ;;
		*) run pmu-model skylake-sp -- sh -c "$line" </dev/null ;;
		esac
		expect_no_match "$err" "^See 'hwtally|bad-input|bad-file|io-error|unknown-"
		[ "$status" = 0 ] || expect_match "$out$err" "$machine_limits"
	done <commands
done

test_case "the manual's links lead somewhere"
for page in "$SOURCE/README.md" "$SOURCE"/docs/*.md; do
	grep -o ']([^)]*)' "$page" | sed 's/^](//; s/[#)].*//' >links
	while read -r link; do
		expect test -e "${page%/*}/$link"
	done <links
done
