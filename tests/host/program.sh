#!/bin/sh
# hwtally program and restore, against the model and dumps.
# shellcheck disable=SC2016,SC2317
. "$TESTS/lib.sh"
. "$TESTS/helpers/direct.sh"

rdpmc=/sys/bus/event_source/devices/cpu/rdpmc

kept() {
	run hwtally program --format json -C 0,1 -e llc-misses:u@pmc2,instructions
	expect_status 0
	expect_json "$out" '[.counters[] | [.event, .counter, .rdpmc, .cpus]] ==
		[["llc-misses:u@pmc2", "pmc2", "0x2", "0-1"], ["instructions", "fixed0", "0x40000000", "0-1"]]'
	expect_cause "$out" rdpmc-off
	pmu-do 'work llc-misses 9'
	expect_eq "$(rdmsr -p1 0xc3) $(rdmsr -p2 0xc3)" "9 0"
	count -e branches@pmc2 -- true
	expect_refusal counter-busy
	expect_match "$err" 'hwtally restore'
	run hwtally program -e branches
	expect_status 0
	printf '%s\n' "$out" | sed -n '/^#include/,$p' >snippet.c
	expect cc -Werror -Wall -c snippet.c
	run hwtally restore --format json
	expect_status 0
	expect_json "$out" 'any(.writes[]; . == {cpu: 1, register: "0x188", value: "0x0", purpose: "selector"})'
	expect_restored
	run hwtally restore
	expect_status 0
	expect_eq "$out" "No register was restored."
	run sh -c 'hwtally program -e branches >/dev/full'
	expect_status 1
	expect_match "$err" 'counters run all the same'
	run hwtally restore
	expect_restored
}

with_command() {
	run hwtally program --allow-rdpmc -e llc-misses -- sh -c "rdmsr 0x189 >seen; cat $rdpmc >>seen; exit 3"
	expect_status 3
	expect_match "$err" rdpmc-host-wide
	expect_eq "$(xargs <seen) $(cat $rdpmc)" "43412e 2 1"
	run hwtally program -e llc-misses -- sh -c 'kill -TERM $PPID; exec sleep 60'
	expect_status 143
	run hwtally program -e llc-misses -- ./absent
	expect_status 127
	run hwtally program -e llc-misses -C 0 --pin 0 -- grep Cpus_allowed_list /proc/self/status
	expect_match "$out" 'list:.0$'
	expect_no_match "$err" wrong-cpu
	run hwtally program -e llc-misses -C 1 -- ls -l /proc/self/fd/
	expect_no_match "$out" '/dev/cpu|/run/hwtally|signalfd'
	expect_match "$err" wrong-cpu
	expect_restored
	run hwtally program -e llc-misses@pmc0 -- pmu-do 'steal pmc0'
	expect_status 1
	expect_match "$err" counter-stolen
}

forced() {
	pmu-do 'steal pmc0'
	remember
	run hwtally program -e llc-misses@pmc0 -- true
	expect_match "$err" counter-busy
	run hwtally program --force --events llc-misses@pmc0 --cpus 0 -- rdmsr 0x186
	expect_match "$out" '^43412e$'
	expect_restored
}

insistent() {
	run hwtally program -e llc-misses -- sh -c 'trap "" TERM; while kill $PPID; do sleep 0.3; done'
	expect_status 137
	expect_restored
}

rdpmc_switch() {
	hwtally program --allow-rdpmc -e llc-misses >/dev/null 2>&1
	hwtally program --allow-rdpmc -e branches -- true >/dev/null 2>&1
	expect_eq "$(cat $rdpmc)" 2
	hwtally program --allow-rdpmc -e branches -- hwtally restore >/dev/null 2>&1
	expect_eq "$(cat $rdpmc)" 1
	run hwtally program --allow-rdpmc -e branches -- sh -c 'kill -KILL $PPID'
	expect_eq "$(cat $rdpmc)" 2
	hwtally restore >/dev/null 2>&1
	expect_eq "$(cat $rdpmc)" 1
	expect_restored
}

show() {
	run hwtally program --show
	expect_eq "$out" "No counter is enabled."
	pmu-do 'watchdog; steal pmc1 cpu=3; set 0x188 0x40412e cpu=0'
	hwtally program -e llc-references:k@pmc0,uncore_cbox_1/event=0x34,umask=0x88/ >/dev/null 2>&1
	pmu-do 'set 0x189 0x4100c4 cpu=2; set 0x38f 0x200000001 cpu=2; clear-log'
	run hwtally program --show --format json
	expect_status 0
	expect_json "$out" '[.counters[] | [.counter, .cpus, .owner, .cause]] == [
		["pmc0", "0-3", "hwtally program", null], ["pmc1", "3", "perf", null],
		["pmc2", "0", "another program", "no-ring"],
		["pmc3", "2", "another program", "global-enable-off"],
		["fixed1", "0-3", "the NMI watchdog", null],
		["uncore_cbox/1/pmc1", "0", "hwtally program", null]]'
	expect_json "$out" '.counters[0] | (.event | test("llc-references")) and .rings == "kernel"'
	run hwtally program --show -C 1 --format csv
	expect_match "$out" '^cycles,fixed1,1,0x40000001,0x30a,'
	expect_no_match "$err" counter-stolen
	pmu-do 'steal pmc0 cpu=1'
	run hwtally program --show --format json
	expect_cause "$out" counter-stolen
	expect_eq "$(cat /run/pmu-model/log)" "" "the writes"
}

dry_run() {
	pmu-do watchdog
	run hwtally program --dry-run -e "$1"
	expect_status 0
	expect_eq "$(cat /run/pmu-model/log) $(journals)" " 0" "the writes and journals"
	cp "$out_file" script
	hwtally program -e "$1" -- cp /run/pmu-model/controls expected >/dev/null 2>&1
	sh -e script
	expect_eq "$(controls | diff expected - || :)" "" "what the script did differently"
}

paired() {
	run hwtally program --format json -C 0 -e r0f03,branches
	expect_json "$out" '[.writes[] | select(.value == "0xf004000ff") | .register] == ["0xc001020a"]
		and [.counters[].counter] == ["pmc4", "pmc3"]'
	hwtally restore >/dev/null
	expect_restored
}

play "$@"

test_case "mistakes in the arguments"
for arguments in '' '--show -e cycles' '-e cycles --backend perf' '-e cycles --machine x' \
	'-e cycles --pin 0'; do
	# shellcheck disable=SC2086
	run hwtally program $arguments
	expect_status 2
done
run hwtally restore now
expect_status 2

test_case "a dry run answers for every dump that has counters"
if [ -d "$SHARED_DATA/cpuid" ]; then
	for dump in "$SHARED_DATA"/cpuid/*.txt; do
		run hwtally program --dry-run --format json --machine "$dump" -e instructions,branch-misses
		case $dump in
		*/vmware-* | */xen-*) expect_cause "$out" no-pmu-hypervisor ;;
		*) expect_json "$out" '(.writes | length) >= 4 and (.script | test("\nwrmsr -p 0 0x"))' ;;
		esac
	done
	run hwtally program --dry-run --format csv --machine "$SHARED_DATA/cpuid/skylake-sp.txt" \
		-C 0 -e llc-misses@pmc2,instructions:u
	expect_eq "$(echo "$out" | cut -d, -f1-3 | xargs)" "cpu,register,value 0,0x188,0x43412e \
0,0x38d,0x2 0,0xc3,0x0 0,0x309,0x0 0,0x38f,0x10000000f"
else
	skip_case "the dumps are not there"
fi

test_case "counters stay until restore"
. "$TESTS/helpers/model.sh"
scene skylake -- kept

test_case "with a command they end with it"
scene skylake -- with_command

test_case "--force takes a busy counter, and gives it back"
scene skylake -- forced

test_case "a command that ignores a repeated request to end is killed"
scene skylake -- insistent

test_case "the RDPMC switch goes back when its last user has ended"
scene skylake -- rdpmc_switch

test_case "--show decodes what runs, whoever set it"
scene skylake -- show

test_case "a dry run's script does what the real run does"
scene skylake -- dry_run llc-misses,instructions,ref-cycles:u,uncore_cbox/event=0x34,umask=0x88/
scene alderlake -- dry_run llc-misses,instructions
scene zen4 -- dry_run instructions,amd_l3/event=0x04,umask=0x01/

test_case "an AMD event with large increments gets the Merge event beside it"
scene zen2 -- paired

test_case "on a narrow terminal, --show folds an event's names between words"
pmu-model skylake -c 'set 0x186 0x434f2e; set 0x38f 0x1' -- hwtally program --show --format json >show.json
run pmu-model skylake -c 'set 0x186 0x434f2e; set 0x38f 0x1' -- \
	script -qec 'stty cols 80; hwtally program --show' /dev/null
for word in $(jq -r '.counters[0].event' show.json); do expect grep -qF "$word" "$out_file"; done
