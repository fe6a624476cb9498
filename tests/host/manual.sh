#!/bin/sh
# Holds the manual against the product: its links, options, prototypes and commands.
# packages: openmpi-bin
# seconds: 25
. "$TESTS/lib.sh"

# anchors PAGE: its headings, as a link spells them.
anchors() {
	sed -n 's/^##* //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

test_case "the links lead somewhere"
for page in "$SOURCE/README.md" "$SOURCE"/docs/*.md "$TESTS/README.md" "$TESTS"/*/README.md; do
	grep -o ']([^)]*)' "$page" | sed 's/^](//; s/)$//' >links
	while IFS='#' read -r file anchor; do
		expect test -e "${page%/*}/$file"
		[ -z "$anchor" ] || expect_match "$(anchors "${page%/*}/${file:-${page##*/}}")" "^$anchor\$"
	done <links
done

test_case "a page has each option of its command's --help, and no other"
for command in $(hwtally --help | sed -n 's/^  \([a-z]*\)  .*/\1/p'); do
	page=$SOURCE/man/hwtally-$command.1.scd
	hwtally "$command" --help >help
	# An option that a page takes over from another command's is named by its letter alone.
	sed -En 's/^ +((-., )?--[a-z-]+).*/\1/p' help | grep -v -e --help | sed 's/, /|/' >options
	expect test -s options
	while read -r option; do
		expect grep -qE "[*]($option)[*]" "$page"
	done <options
	for option in $(grep '^[*]-.*[^.]$' "$page" | grep -oE '[*]--[a-z-]+[*]' | tr -d '*'); do
		expect grep -qwe "$option" help
	done
done

test_case "the prototypes are those of the headers"
for page in "$SOURCE"/man/*.3.scd; do
	sed '1,/^# SYNOPSIS/d' "$page" | awk '/^```/ { fences++; next } fences == 1' |
		grep -v '^HWT_' >"$(basename "$page" .3.scd).c"
done
expect cc -I"$SOURCE/include" -Werror -fsyntax-only ./*.c

# The commands run on the model, so those that write registers write its own.
test_case "the examples' files can be made"
. "$TESTS/helpers/software.sh"
. "$TESTS/helpers/model.sh"

need mpirun hwtally-sim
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
expect test -s metal.json

# The tutorial builds this with the library. A smaller table keeps its simulations short.
sed 's/DEFAULT_MIB 128/DEFAULT_MIB 2/' "$SOURCE/examples/columns.c" >columns.c
expect_not cmp -s columns.c "$SOURCE/examples/columns.c"
export PKG_CONFIG_PATH="$BUILD/meson-uninstalled" LD_LIBRARY_PATH="$BUILD"

# Nothing happens on the model, and its perf_event is this machine's, whose events may be others,
# and which ignores root in a user namespace. A mistake in a command is none of these.
machine_limits='no-pmu|unsupported-event|not-advancing|division-by-zero|out-of-range|not-scheduled|paranoid'

# Servers and the live view never end by themselves, and have their own tests.
commands_in() {
	awk '/^```sh/ { on = 1; next } /^```/ { on = 0 } on' "$1" | sed 's/^sudo //' |
		grep -E '^(hwtally |mpirun |HWTALLY_|cc )' | grep -v '^hwtally watch' |
		sed 's/mpirun /&--allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo --mca plm isolated /'
}

for page in "$SOURCE"/docs/*.md; do
	commands_in "$page" >commands
	[ -s commands ] || continue
	test_case "the commands of ${page##*/}"
	rm -f job.*.json
	while IFS= read -r line; do
		case $line in
		cc* | *mpirun* | *--estimate* | *" -I "* | *" profile "*) run sh -c "$line" </dev/null ;;
		*) run pmu-model skylake-sp -- sh -c "$line" </dev/null ;;
		esac
		expect_no_match "$err" "^See 'hwtally|bad-input|bad-file|io-error|unknown-"
		[ "$status" = 0 ] || expect_match "$out$err" "$machine_limits"
	done <commands
done

# The table is too small to overflow the last level here, but what reaches that level shows the fix:
# 33 passes over the table become 2.
test_case "the tutorial's fix keeps the answer, and removes nine in ten requests to the cache"
expect_eq "$(./fast)" "$(./slow)"
run hwtally compare -r 1 --estimate -e llc-references --format json ./slow ./fast
expect_json "$out" '.changes[0] | .name == "llc-references" and .change < -0.9'
