#!/bin/sh
# The doctor at each gate of a real kernel, and on two sockets.
. "$TESTS/lib.sh"
. "$TESTS/helpers/doctor.sh"

paranoid=/proc/sys/kernel/perf_event_paranoid

test_case "an emulated CPU is the only error, and RDPMC is never tried on it"
expect_same_from_snapshot --probe
expect_status 1
expect_eq "$(causes 'error|warning')" emulated-cpu
expect_json "$out" 'all(.grid[]; .user.outcome == "absent") and .answers["msr-write"].verdict == "yes"'
expect_no_match "$(cat snapshot.json)" 'RDPMC without|mapped counter'

test_case "info sees the sockets and threads, and the gap of an offline CPU"
run hwtally info --format json
expect_json "$out" '.sockets == 2 and .cores == 2 and .threads == 4 and .smt and .hypervisor == "QEMU TCG"'
set_kernel /sys/devices/system/cpu/cpu1/online 0
run hwtally info --format json
expect_json "$out" '.cpus == "0,2-3" and .cores == 2'
echo 1 >/sys/devices/system/cpu/cpu1/online

test_case "each paranoid level closes its scopes, and its fix opens the next"
set_kernel $paranoid 3
through=as_user
for step in program:2 kernel:1 machine:0; do
	doctor
	expect_eq "$(reasons "${step%:*}")" "paranoid emulated-cpu"
	expect_eq "$(reasons program)" "$([ "$step" != program:2 ] || printf 'paranoid ')emulated-cpu"
	expect_finding paranoid '[a-z]*' "paranoid=${step#*:}"
	sh -c "$(printf '%s\n' "$out" | grep -o 'sysctl -w kernel.perf_event_paranoid=[0-9]')"
done
doctor
expect_no_match "$(causes)" paranoid

test_case "CAP_PERFMON lifts level 2, and not level 3"
chmod 777 .
cp "$(command -v hwtally)" .
echo 2 >$paranoid
doctor
expect_finding paranoid note 'setcap cap_perfmon\+ep PROGRAM'
setcap cap_perfmon+ep hwtally
run as_user ./hwtally doctor --format json
expect_no_match "$(causes)" paranoid
echo 3 >$paranoid
run as_user ./hwtally doctor --format json
expect_finding paranoid error 'has CAP_PERFMON.*not enough'
echo 0 >$paranoid

test_case "a seccomp filter is named whatever it answers, even if it kills"
# 2147483648 sets the bit that makes the filter kill.
for action in 1:EPERM 13:EACCES 38:ENOSYS 2147483648:killed; do
	through="count-obstacle no-perf ${action%:*}"
	doctor --probe
	expect_finding seccomp error "${action#*:}"
	expect_eq "$(causes error)" "emulated-cpu seccomp"
done

test_case "a readable MSR device still needs CAP_SYS_RAWIO, and the fix gives it"
through=as_user
doctor
expect_eq "$(reasons msr-read)" "msr-permission msr-capability"
defer 'chmod 600 /dev/cpu/*/msr'
chmod 666 /dev/cpu/*/msr
doctor
expect_eq "$(reasons msr-read)" "msr-capability"
expect_finding msr-capability note 'setcap cap_sys_rawio=ep'
setcap cap_sys_rawio=ep hwtally
run as_user ./hwtally doctor --format json
expect_json "$out" '.answers["msr-read"].verdict == "yes"'
expect_no_match "$(causes)" msr-

test_case "a missing msr driver is not taken for a permission, and the fix loads it"
through=
defer 'modprobe msr'
rmmod msr
doctor
expect_eq "$(reasons msr-read)" "msr-driver-missing"
sh -c "$(fix_of msr-driver-missing)"
doctor
expect_no_match "$(causes)" msr-

test_case "low limits on descriptors and locked memory are named"
run sh -c 'ulimit -n 20; exec hwtally doctor --format json'
expect_finding fd-limit warning 'needs 64 .* 20 '
through='as_user count-obstacle lock 0'
doctor
expect_finding locked-memory warning 'EPERM'

test_case "a socket that the affinity leaves out is named"
through='taskset -c 0-1'
doctor
expect_finding cpuset note 'socket 1'

test_case "a process with perf descriptors is a possible holder, and its name is harmless"
through=
evil=$(printf 'e\033[2Jvil')
cp "$(command -v hwtally)" "$evil"
run "./$evil" stat -o /dev/null -e page-faults -- hwtally doctor --snapshot snapshot.json
# One is the event, and the other tells whether a child outlives the command.
expect_match "$out" 'perf descriptors.*e.\[2Jvil \(process [0-9]+, 2 open\)'
expect_eq "$(tr -cd '\033' <"$out_file" | wc -c)" 0 "escape bytes"

test_case "a snapshot holds no host name, user name or command line"
set_kernel /proc/sys/kernel/hostname secret-host
run as_user env USER=secret-user HOME=/home/secret-user sh -c \
	'hwtally stat -e page-faults -- hwtally doctor --probe --snapshot private.json' secret-argument
expect_match "$(cat private.json)" 'perf users.*hwtally'
expect_no_match "$(cat private.json)" 'secret|private|page-faults --|Uid|/proc/self|[^0-9]1000[^0-9]'

test_case "with /proc and /sys hidden there is still an answer"
run unshare -m sh -c 'mount -t tmpfs none /sys; mount -t tmpfs none /proc; hwtally doctor --format json'
expect_eq "$(causes error)" emulated-cpu
