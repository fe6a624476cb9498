#!/bin/sh
# Profiles of whole CPUs and of a cgroup, and of a kernel that hides its symbols.
# shellcheck disable=SC2016 # The dollars in quotes are jq's, or another shell's.
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"
. "$TESTS/helpers/sampling.sh"

test_case "hwtally profile -a has the work of every CPU, and -C only of its own"
sample -a -e page-faults:u -- sh -c 'taskset 1 profile-work faults 100; taskset 2 profile-work faults 10'
expect_json "$err" "$rows"'[value("sixty", "thirty", "ten")] == [660, 330, 110]'
expect_balance
sample -C 1 -e page-faults:u -- sh -c 'taskset 1 profile-work faults 100; taskset 2 profile-work faults 10'
expect_json "$err" "$rows"'value("sixty") == 60'

test_case "a cgroup's profile has only its tasks"
enable_controller pids
mkdir /sys/fs/cgroup/profiled
defer "rmdir /sys/fs/cgroup/profiled"
sample -G profiled -e page-faults:u -- sh -c 'profile-work faults 100
	echo $$ >/sys/fs/cgroup/profiled/cgroup.procs; sleep 0.1; profile-work faults 10'
expect_json "$err" "$rows"'value("sixty") == 60'
expect_balance

test_case "a kernel that hides its addresses gives a finding, and no names"
set_kernel /proc/sys/kernel/kptr_restrict 2
sample -F 500 -- profile-work faults 500
expect_json "$err" "$rows"'.counts[0].event == "cpu-clock" and found("kernel-symbols-hidden") and
	all(.profile.rows[]; .module != "[kernel]" or .function == "[unknown]")'

test_case "a user's buffers shrink to fit the memory that may be locked"
set_kernel /proc/sys/kernel/perf_event_paranoid 2
run as_user sh -c 'ulimit -l 0; hwtally profile --format json -e page-faults:u -- profile-work faults 100'
expect_json "$err" "$rows"'value("sixty") == 600'
run as_user sh -c 'ulimit -l 0; hwtally profile --ring-size 64M -- true'
expect_status 125
expect_match "$err" 'locked-memory'

test_case "where perf_event is closed, the refusal names the gate"
set_kernel /proc/sys/kernel/perf_event_paranoid 3
run as_user hwtally profile -- true
expect_status 125
expect_match "$err" 'paranoid'
