# shellcheck shell=bash disable=SC2154 # Part of ./guest, which sets the variables.
# Starting QEMU, which writes the guest's serial line to $work/console.

# The two calls that are left out only tidy ftrace's tables, which costs seconds under emulation.
kernel_command_line() {
	echo "console=$1 loglevel=1 panic=-1 oops=panic mitigations=off cryptomgr.notests" \
		"no_timer_check initcall_blacklist=ftrace_check_for_weak_functions,trace_eval_init" \
		"$kernel_arguments"
}

# CPU time is the limit, so that a busy machine fails no test. The clock only ends an idle guest.
limited() {
	local seconds=${LAB_CPU_SECONDS:-$((60 + 6 * $(expected_seconds)))}
	[[ ! ${COVERAGE:-} ]] || seconds=$((4 * seconds))
	ulimit -t "$seconds" -c 0
	timeout --foreground -s KILL $((8 * seconds)) "$@"
}

# boot_qemu [ACCELERATOR-OPTIONS [OPTION...]]
boot_qemu() {
	local machine=("${@:2}") console=ttyS0
	if [[ $arch == arm64 ]]; then
		# The PMU counts instructions only under -icount; with shift=1 each takes two cycles.
		machine=(-machine virt -icount 'shift=1,sleep=off') console=ttyAMA0
	fi
	limited "${qemu:-qemu-system-${triplet%%-*}}" "${machine[@]}" -accel "tcg${1:-}" -cpu "$cpu" -smp "$cpus" -m 1G \
		-nodefaults -nic none -display none -no-reboot -serial "file:$work/console" \
		-kernel "$root/boot/vmlinuz-$release" -initrd "$work/initrd" \
		-append "$(kernel_command_line $console)"
}

# The CPUs take turns on one thread, so a cross-call never waits for a busy machine's scheduler.
# With a thread each, the guest's kernel has also been seen to lock up.
boot_turns() {
	boot_qemu ,thread=single
}

# Our own QEMU, whose PMU counts. The clock is QEMU's setting, and the others are the PMU's.
boot_pmu() {
	local options=(-machine pc -L /usr/share/qemu -L /usr/share/seabios) setting
	local -x LAB_PMU=''
	for setting in $pmu_settings; do
		case $setting in
		clock=instructions) options+=(-icount 'shift=1,sleep=off') ;;
		*) LAB_PMU+=" $setting" ;;
		esac
	done
	# On a busy host Linux would give the TSC up, and with it the times for reads in user space.
	kernel_arguments="tsc=reliable $kernel_arguments" cpu+=,check=off \
		boot_qemu ,thread=single "${options[@]}"
}

# An emulator's exit status says nothing of the guest; the marks that init prints do.
boot() {
	touch "$work/console"
	("boot_$emulator") </dev/null >"$work/emulator.log" 2>&1 || true
}
