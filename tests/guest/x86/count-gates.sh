#!/bin/sh
# Each obstacle to perf_event gets its own cause, from the command and from the library.
# also: x86-6.12
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"

paranoid=/proc/sys/kernel/perf_event_paranoid
through=as_user

test_case "paranoid 3 closes everything"
set_kernel $paranoid 3
count -e page-faults:u -- true
expect_refusal paranoid 'perf_event_paranoid=2'
run as_user count-self page-faults:u 1
expect_match "$err" 'paranoid: .*3'

test_case "paranoid 2 closes the kernel's side, and nothing is narrowed in silence"
set_kernel $paranoid 2
count -e page-faults:k -- true
expect_refusal paranoid 'perf_event_paranoid=1'
count -e page-faults -- true
expect_status 0
expect_json "$err" '.counts[0].rings == "user" and any(.findings[]; .cause == "paranoid")'
count -e page-faults:u,task-clock -- true
expect_json "$err" '.findings == [] and all(.counts[]; .value > 0)'
count --allow-missing -e context-switches -- sleep 0.01
expect_flawed 0 missing paranoid

test_case "paranoid 1 closes whole CPUs"
set_kernel $paranoid 1
count -e context-switches -- sleep 0.01
expect_count 0 counted 1 1000
count -a -e page-faults -- true
expect_refusal paranoid 'perf_event_paranoid=0'

test_case "paranoid 0 leaves only other users' processes closed"
set_kernel $paranoid 0
count -a -e page-faults -- true
expect_count 0 counted 1 100000
count -p 1 -e page-faults -- true
expect_refusal process-permission

test_case "another user's process is not blamed on paranoid 2, where lowering that would not help"
set_kernel $paranoid 2
count -p 1 -e page-faults -- true
expect_refusal process-permission
set_kernel $paranoid 0

test_case "a seccomp filter is named, whichever errno it gives"
for errno in 1 38; do
	through="count-obstacle no-perf $errno"
	count -e page-faults -- true
	expect_refusal seccomp
	run count-obstacle no-perf $errno count-self page-faults 1
	expect_match "$err" 'seccomp: '
done

test_case "the missing PMU is named, with what there is instead"
through=
count -e instructions -- touch ran
expect_refusal emulated-cpu estimate
expect_not test -e ran
run count-self llc-misses 1
expect_match "$err" 'emulated-cpu: '

test_case "a program that gains privilege is refused, because the kernel would stop counting it"
through=as_user
chmod 755 .
for name in setuid setgid capable secret; do
	cp "$(command -v count-work)" $name
done
chmod u+s setuid
chmod g+s setgid
setcap cap_net_raw+ep capable
chmod 711 secret
for name in setuid setgid capable secret; do
	count -e page-faults -- ./$name pages 1000
	expect_refusal privileged-exec 'count CPUs'
done

test_case "it is counted where it gains nothing, and on whole CPUs"
count -a -e page-faults -- ./setuid pages 1000
expect_count 0 counted 1000 100000
through='as_user count-obstacle no-pidfd 38' # which also sets no_new_privs
count -e page-faults -- ./setuid pages 1000
expect_count 0 counted 1000 1200
through=
count -e page-faults -- ./setuid pages 1000
expect_count 0 counted 1000 1200

test_case "one that the command goes on to run makes the counts suspect"
through=as_user
count -e page-faults -- env ./setuid pages 1000
expect_status 125
expect_flawed 0 suspect privileged-exec
count -e page-faults -- sh -c './setuid spin 300000000; true'
expect_flawed 0 suspect privileged-exec

test_case "the command does not inherit a file capability"
cp "$(command -v hwtally)" privileged
setcap cap_perfmon+ep privileged
set_kernel $paranoid 2
run as_user ./privileged stat --format json -e context-switches -- grep ^Cap /proc/self/status
expect_json "$err" '.counts[0].status == "counted"'
expect_no_match "$out" 'Cap(Inh|Prm|Eff|Amb):.*[1-9a-f]'
