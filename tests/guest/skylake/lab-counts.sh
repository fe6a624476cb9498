#!/bin/sh
# The lab itself: each CPU model runs under Linux's own driver, and counts known answers.
# also: sandybridge icelake alderlake sapphirerapids graniterapids-vm zen2 zen4
# seconds: 5
. "$TESTS/lib.sh"
. "$TESTS/helpers/sampling.sh"
. "$TESTS/helpers/lab-pmu.sh"

devices=/sys/bus/event_source/devices
pmu=cpu uncore=uncore_cbox shares=''
basic='c0 3c c4' mispredicts=c5 llc='4f2e 412e' offcore=01b7 walks=e08 flops='01c7 04c7 20c7' known_flops='10000 10000 10000'
case $PROFILE in
skylake) driver='Skylake events' general=4 ;;
sandybridge) driver='SandyBridge events' general=8 walks=208 flops='8010 1010 0111' ;;
icelake) driver='Icelake events' general=8 shares='8000 8100 8200 8300' ;;
alderlake) driver='Alderlake Hybrid events' general=8 pmu=cpu_core ;;
sapphirerapids) driver='Sapphire Rapids events' general=8 uncore='' ;;
graniterapids-vm) driver='Granite Rapids events' general=8 uncore='' ;;
zen2) llc='5a43 5843' ;;
zen4) llc='de44 dc44' ;;
esac
case $PROFILE in
alderlake | sapphirerapids) offcore=012a walks=e12 shares='8000 8100 8200 8300' ;;
graniterapids-vm) offcore='' walks=e12 ;;
zen*)
	driver='Fam17h\+ core perfctr, AMD PMU driver' general=6 uncore=amd_l3 offcore=''
	basic='c0 76 c2' mispredicts=c3 walks=f045 flops=0f03 known_flops=110000
	;;
esac

# count WORKLOAD 'CODE...': for 10,000 turns, on the first CPU.
count() {
	# shellcheck disable=SC2086 # The codes are words.
	taskset 1 lab-count "$1" $pmu $2
}

test_case "Linux's driver knows the model"
run cat /run/boot.log
expect_match "$out" "Performance Events: .*$driver"
expect_match "$out" "generic registers: +$general$"
expect_no_match "$out" 'unchecked MSR access|Broken PMU'

test_case "instructions, cycles, branches and arithmetic are exact"
expect_eq "$(count loop "$basic")" '30000 90000 10000'
expect_eq "$(count flops "$flops")" "$known_flops"
expect_match "$(count loop "$flops")" '^0( 0)*$'

# An interrupt may take a line, a page or a branch's history from the workload.
test_case "flushed lines, new pages and uneven branches miss"
for misses in $(count flush "$llc") $(count pages $walks); do expect_between "$misses" 9950 10050; done
for misses in $(count loop "$llc $mispredicts $walks"); do expect_between "$misses" -50 50; done
expect_between "$(count branch $mispredicts)" 2450 2550
[ -z "$offcore" ] || expect_between "$(count flush $offcore:10001)" 9950 10050

if [ "$shares" ]; then
	test_case "the shares of the metrics register add up to the slots"
	# shellcheck disable=SC2046 # The counts are words.
	set -- $(count loop "400 $shares")
	expect_between $((100 * ($2 + $3 + $4 + $5) / $1)) 97 102
	expect_between "$2" 24000 36000 "retiring slots of 30,000 instructions, in 255ths of the whole"
fi

if [ "$PROFILE" = alderlake ]; then
	test_case "the efficient core has a PMU and events of its own"
	expect_eq "$(cat $devices/cpu_core/cpus $devices/cpu_atom/cpus | xargs)" '0 1'
	expect_eq "$(taskset 2 lab-count loop cpu_atom c0 c2 81d0)" '30000 30000 0'
	expect_eq "$(taskset 2 lab-count loop cpu_core c0)" 0
fi

if [ "$uncore" ]; then
	test_case "the uncore sees the misses, and those of the kernel"
	if [ $uncore = amd_l3 ]; then
		expect_between "$(taskset 1 lab-count flush amd_l3 0104)" 9000 11000
	else
		modprobe intel-uncore
		sum=0
		for box in "$devices"/uncore_cbox*; do
			sum=$((sum + $(taskset 1 lab-count flush "${box##*/}" 8834)))
		done
		rmmod intel-uncore
		expect_between $sum 9000 11000
	fi
fi

interrupts() {
	awk '$1 == "PMI:" { print $2 }' /proc/interrupts
}

test_case "each overflow interrupts"
# Emulated interrupts are so slow that Linux would throttle them.
never_throttle
before=$(interrupts)
expect_eq "$(PERIOD=7000 count loop c0)" 30000
expect_eq $(($(interrupts) - before)) 21 "overflows in 150,000 instructions"

if [ "$PROFILE" != graniterapids-vm ]; then
	test_case "Linux finds the energy counter, which wraps at 32 bits"
	modprobe rapl
	expect test -e $devices/power/events/energy-pkg
	rmmod rapl
	case $PROFILE in zen*) register=0xc001029b ;; *) register=0x611 ;; esac
	set_pmu watts=0 energy=fffffff0
	expect_eq "$(rdmsr $register)" fffffff0
	set_pmu watts=20
	expect_between "$(rdmsr -u $register)" 1 100000000
fi
