#!/bin/sh
# Failed writes, SIGKILL at every write, and bad journals, against the model.
# seconds: 13
# shellcheck disable=SC2016,SC2317
. "$TESTS/lib.sh"
. "$TESTS/helpers/direct.sh"

expect_no_write() {
	expect_eq "$(cat /run/pmu-model/log)" "" "the writes"
}

# each_write SETUP ARGUMENT...: the writes of the restoration are among them.
each_write() {
	pmu-do "$1"
	shift
	remember
	hwtally stat --backend msr "$@" -- true 2>/dev/null || :
	writes=$(wc -l </run/pmu-model/log)
	expect_between "$writes" 8 200 "the number of writes"
	for n in $(seq "$writes"); do
		pmu-do "clear-log; fail-write $n"
		hwtally stat --backend msr "$@" -- true 2>/dev/null || :
		expect grep -q failed /run/pmu-model/log
		expect_restored

		pmu-do "signal-write $n"
		run hwtally stat --backend msr "$@" -- true
		expect_status 137
		run hwtally restore
		expect_status 0
		expect_restored
	done
}

lasting_fault() {
	pmu-do 'set 0x38f 0'
	remember
	count -e llc-misses -- pmu-do 'work llc-misses 1; fail-write 2 onward'
	expect_cause "$err" restore-incomplete
	expect_eq "$(journals)" 1
	pmu-do 'fail-write 0'
	run hwtally restore
	expect_status 0
	expect_restored
}

refusals() {
	for row in 'llc-misses@pmc4 counter' 'llc-misses@fixed0 fixed0' \
		'cpu/event=0xb7,umask=1,offcore_rsp=0x7000/ reserved-bits' \
		'r412e,r4f2e,r00c4,r00c5,r01c2 r01c2' 'task-clock unsupported-event' \
		'cpu/event=0x2e,config1=1/ extra.register' 'cpu/event=0x2e,config2=1/ config2'; do
		count -e "instructions,${row% *}" -- touch ran
		expect_status 125
		expect_match "$err" "${row#* }"
	done
	for row in 'writes off/msr-writes-off' 'writes lockdown/lockdown' \
		'driver none/msr-driver-missing'; do
		pmu-do "${row%/*}"
		count -e llc-misses -- touch ran
		expect_refusal "${row#*/}"
	done
	expect_no_write
	expect_not test -e ran
	expect_restored
}

no_journal() {
	mkdir elsewhere
	ln -s "$PWD/elsewhere" /run/hwtally
	count -e llc-misses -- true
	expect_refusal journal-unwritable
	expect_eq "$(ls -A elsewhere)" ""
	rm /run/hwtally
	mkdir /run/hwtally
	for options in ro size=4k; do
		mount -t tmpfs -o $options none /run/hwtally
		head -c 4096 /dev/zero 2>/dev/null >/run/hwtally/filler || :
		count -e llc-misses -- true
		expect_refusal journal-unwritable
		umount /run/hwtally
	done
	expect_no_write
	rmdir /run/hwtally
	count -e llc-misses -- pmu-do 'work llc-misses 1'
	expect_eq "$(stat -c %a /run/hwtally)" 2770
}

container() {
	contained='unshare --pid --fork --mount-proc hwtally program -e llc-misses -- true'
	run sh -c "$contained"
	expect_match "$err" journal-private
	mount --bind /run/hwtally /run/hwtally
	run sh -c "$contained"
	expect_status 0
	expect_no_match "$err" journal-private
	expect_restored
}

# forge MODE CPU REGISTER MASK OLD NEW: a journal that a member of the group could have left.
forge() {
	mkdir -p /run/hwtally
	printf '{"journal": 1, "pid": 1, "changes": [{"cpu": %s, "register": "%s", "mask": "%s",
		"old": "%s", "new": "%s"}]}' "$2" "$3" "$4" "$5" "$6" >/run/hwtally/1-1.json
	chmod "$1" /run/hwtally/1-1.json
}

expect_set_aside() {
	run hwtally restore --format json
	expect_status 1
	expect_cause "$out" journal-damaged
	expect_no_write
	run hwtally restore
	expect_status 0
	rm -r /run/hwtally/1-1.json.damaged
}

forgeries() {
	all=0xffffffffffffffff
	pmu-do 'steal pmc1; watchdog; set 0x186 0x43412e'
	perf=0x$(rdmsr 0x187)
	# Not even root's journal reaches beyond counter registers, or perf's counters.
	for change in "0 0x402 $all 0x1 0x0" "0 0x1d9 $all 0x1 0x0" "0 0x3f1 $all 0x1 0x0" \
		"0 0x600 $all 0x1 0x0" "0 0x390 $all 0x1 0x0" "0 0x100000186 $all 0x0 0x43412e" \
		"0 0x187 $all 0x0 $perf" '0 0x187 0x400000 0x0 0x400000' '0 0x38d 0xf0 0x0 0xb0' \
		'0 0x38d 0x30 0x0 0x30' '0 0x38f 0xf 0x0 0xf' "9 0x186 $all 0x0 0x43412e" \
		"-1 0x186 $all 0x0 0x43412e" '0 0x38d 0xf 0xff 0x0'; do
		# shellcheck disable=SC2086
		forge 640 $change
		expect_set_aside
	done
	# Anyone else's starts no event and sets no count.
	for change in "0 0x186 $all 0x53003c 0x43412e" "0 0xc1 $all 0x5 0x0"; do
		# shellcheck disable=SC2086
		forge 660 $change
		expect_set_aside
	done
	forge 660 0 0x38f 0x2 0x0 0x2
	run hwtally restore
	expect_no_write
	forge 660 0 0x186 $all 0x18003c 0x43412e
	run hwtally restore
	expect_eq "$(cat /run/pmu-model/log)" "0 0x186 0x3c ok" "the write, without INT and PC"

	pmu-do clear-log
	rdpmc=/sys/bus/event_source/devices/cpu/rdpmc
	echo 2 >$rdpmc
	echo '{"journal": 1, "pid": 1, "rdpmc": 0, "changes": []}' >/run/hwtally/1-1.json
	chmod 660 /run/hwtally/1-1.json
	expect_set_aside
	expect_eq "$(cat $rdpmc)" 2
}

damage() {
	hwtally program -e llc-misses >/dev/null 2>&1
	mv /run/hwtally/*.json whole
	pmu-do clear-log
	for make in ': >$0' 'head -c 90 whole >$0' 'echo "[1]" >$0' 'mkfifo $0' 'mkdir $0' \
		'ln -s $PWD/whole $0' 'truncate -s 1G $0' 'sed "s/\"journal\":1/\"journal\":2/" whole >$0' \
		'sed s/0x189/nonsense/ whole >$0' 'yes [ | head -c 99999 >$0'; do
		sh -c "$make" /run/hwtally/1-1.json
		expect_set_aside
	done
	: >/run/hwtally/1-1.json
	count -e instructions -- pmu-do 'work instructions 1'
	expect_counts 4
	expect_cause "$err" journal-damaged
}

# checked STATUS ARGUMENT...
checked() {
	expected=$1
	shift
	run valgrind -q --error-exitcode=99 --leak-check=full --errors-for-leak-kinds=definite hwtally "$@"
	expect_status "$expected"
}

memory() {
	checked 0 program -e llc-misses,instructions,uncore_cbox/event=0x34,umask=0x88/
	checked 0 program --show
	checked 1 program -e llc-misses@pmc3
	checked 0 stat --backend msr --allow-missing -e r20d1,page-faults -- pmu-do 'work 0x20d1 1'
	echo '{"journal": 1, "pid": 1, "changes": [{"cpu": 0}]}' >/run/hwtally/1-1.json
	checked 1 restore
	expect_restored
}

play "$@"
. "$TESTS/helpers/model.sh"

test_case "a fault or SIGKILL at each write in turn leaves no control register changed"
scene skylake -- each_write 'watchdog; set 0x38f 0x200000000; set 0x186 0x13003c' -C 0,1 \
	-e llc-misses,instructions:u,cpu/event=0xb7,umask=1,offcore_rsp=0x10001/
scene skylake -- each_write 'steal pmc0' -C 0 --force -e llc-misses@pmc0,uncore_cbox/event=0x34,umask=0x88/
scene sandybridge-ep -- each_write 'set 0xd04 0x10100' -C 0 -e uncore_cbox/event=0x35,umask=3,filter_opc=0x182/
scene zen4 -- each_write watchdog -C 0,1 -e branch-misses,amd_l3/event=0x04,umask=0x01/

test_case "what cannot be restored now stays in the journal"
scene skylake -- lasting_fault

test_case "refusals come before the first write"
scene skylake -- refusals

test_case "no journal, no write"
scene skylake -- no_journal

test_case "a container without the host's folder gets a warning"
scene skylake -- container

test_case "a forged journal is not obeyed"
scene skylake -- forgeries

test_case "a damaged journal is reported and set aside"
scene skylake -- damage

test_case "Valgrind finds no fault and no leak"
if command -v valgrind >/dev/null; then
	scene haswell -- memory
else
	skip_case "valgrind is not available"
fi
