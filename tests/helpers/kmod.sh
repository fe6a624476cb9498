# shellcheck shell=sh disable=SC2154 # lib.sh sets $out.
# For guest scripts that test the module. Loads it until the script ends.

# Debian's rdmsr and wrmsr share no code with what is tested.
PATH=$DEBIAN:$PATH

dmesg -c >/dev/null
modprobe hwtally
defer '[ ! -d /sys/module/hwtally ] || rmmod hwtally'

# steps EXPECTED STEP...: runs kmod-do, and checks the words that it prints.
steps() {
	expected=$1
	shift
	run kmod-do "$@"
	expect_status 0
	expect_eq "$(echo "$out" | xargs)" "$expected" "the outcome"
}

# The control registers of every CPU, as the MSR device has them.
controls() {
	for register in 0x186 0x187 0x188 0x189 0x1a6 0x1a7 0x38d 0x38f 0x3f7 0x700 0x701 0x710 \
		0x711 0xe01; do
		echo "$register $(rdmsr -a $register | xargs)"
	done
}

expect_clean_log() {
	expect_no_match "$(dmesg)" 'WARNING|BUG|Oops|Call Trace|unchecked MSR|NMI received|stall'
}

# random_rounds ROUNDS CALLS: in each round, four processes make that many calls each while the last
# CPU comes and goes, and then the module is reloaded. Leaves the sums of the outcomes in $out.
random_rounds() {
	kmod-tables >allowlist
	switch=/sys/devices/system/cpu/cpu$(($(nproc) - 1))/online
	for round in $(seq "$1"); do
		callers=
		for caller in 1 2 3 4; do
			kmod-random "$round$caller" "$2" <allowlist >>outcomes &
			callers="$callers $!"
		done
		echo 0 >"$switch"
		echo 1 >"$switch"
		for caller in $callers; do expect wait "$caller"; done
		rmmod hwtally
		modprobe hwtally
	done
	run awk '{ sum[$1] += $2; sum["all"] += $2 } END { for (k in sum) print k, sum[k] }' outcomes
	echo "$out" | sort | xargs
}
