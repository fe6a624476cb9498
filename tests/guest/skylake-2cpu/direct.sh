#!/bin/sh
# The direct backends beside Linux's own driver: what they program, count and put back.
# also: sandybridge icelake alderlake zen2 zen4
# needs: module:kmod
# seconds: 8
. "$TESTS/lib.sh"
. "$TESTS/helpers/csv.sh"
. "$TESTS/helpers/direct.sh"
. "$TESTS/helpers/registers.sh"

events=llc-misses:u@pmc2,instructions:u
cpus=$(nproc)

# pmc2's selector and what it must hold; the global control, and the bits that the events need in it.
selector=0x188 misses=0x41412e global=0x38f enables=0x100000004
case $PROFILE in
zen2) selector=0xc0010204 misses=0x415843 global='' events=$events@pmc3 ;;
zen4) selector=0xc0010204 misses=0x41dc44 global=0xc0000301 enables=0xc events=$events@pmc3 ;;
esac

# The misses that the last-level cache itself counts.
boxes=uncore_cbox/event=0x34,umask=0x88/
case $PROFILE in zen*) boxes=amd_l3/event=0x04,umask=0x01/ ;; esac

# The boxes count the kernel's misses too, of which a walk's time has few.
expect_boxes_agree() {
	run taskset -c 0 walk-self "$1" $boxes 0
	expect_between "$out" 20000 20200 "the misses in the boxes"
}

expect_programmed() {
	expect_eq "$(peek $selector)" "$(on_each $misses)"
	[ -z "$global" ] || expect_eq "$(peek $global)" "$(on_each "$watchdog_enable | $enables")"
	[ "$global" != 0x38f ] || expect_eq "$(peek 0x38d)" "$(on_each "$watchdog_control | 2")"
}

watchdog_control=0 watchdog_enable=0
if [ "$PROFILE" = skylake-2cpu ]; then
	test_case "the watchdog runs"
	watchdog_control=0xb0 watchdog_enable=0x200000000
	expect_eq "$(peek 0x38d)" "b0 b0"
fi

[ -z "$global" ] || set_register $global $watchdog_enable
remember

for backend in msr kmod; do
	[ $backend = msr ] || { modprobe hwtally && defer rmmod hwtally; }

	test_case "$backend: events land on their counters on each CPU, and add up"
	hold run -e $events
	expect_programmed
	for cpu in $(seq 0 $((cpus - 1))); do
		walk_on "$cpu"
		taskset -c "$cpu" count-work spin 10000000
	done
	release run
	expect_status 0
	expect_about $((cpus * 20000)) $((cpus * 20000000))
	expect_restored

	test_case "$backend: hwt_read gives exactly the walk's misses, on each CPU"
	for cpu in $(seq 0 $((cpus - 1))); do
		run taskset -c "$cpu" walk-self $backend llc-misses:u "$cpu"
		expect_eq "$out" 20000
	done
	expect_restored

	test_case "$backend: so do the cache's boxes"
	expect_boxes_agree $backend
	expect_restored

	test_case "$backend: SIGTERM restores"
	hold run -e $events
	release run TERM
	expect_status 143
	expect_restored

	test_case "$backend: so does SIGKILL, with restore where there is no module"
	hold run -e $events
	release run KILL
	if [ $backend = msr ]; then
		expect_programmed
		run hwtally restore
		expect_status 0
	fi
	expect_restored

	[ "$PROFILE" = skylake-2cpu ] || continue
	# To run five billion instructions would take too long.
	test_case "$backend: a count keeps its bits beyond the 32nd"
	hold run -e instructions:u
	"$DEBIAN/wrmsr" -p 1 0x309 $(($("$DEBIAN/rdmsr" -p 1 -u 0x309) + 5000000000))
	release run
	expect_about 5000000000
done

case $PROFILE in zen*) exit ;; esac
modprobe intel-uncore
defer rmmod intel_uncore

test_case "Linux's driver of the boxes gives the same"
expect_boxes_agree perf

case $PROFILE in icelake | alderlake) exit ;; esac
test_case "their miss ratio is near the walk's, by each backend"
for backend in perf msr kmod; do
	stat_csv --backend $backend -a -M llc-uncore -- known-walk
	# The walk alone has 0.2. The kernel clears its lines first, which are 20,000 more look-ups.
	expect_between "$(values_of llc-uncore-miss-ratio)" 0.14 0.36 "the ratio by $backend"
done
