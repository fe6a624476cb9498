#!/bin/sh
# hwtally-exporter with control groups, with capabilities alone, and while CPUs come and go.
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"

cpu=/sys/devices/system/cpu/cpu2/online
groups=/sys/fs/cgroup
ip link set lo up
defer "ip link set lo down; echo 1 >$cpu"

# serve COMMAND...: starts an exporter, and sets $url and $pid.
serve() {
	rm -f log
	"$@" -e page-faults --listen 0 2>log &
	job=$!
	wait_until grep -qs listening log
	url=$(sed -n 's/.*listening on //p' log)
	pid=$(pidof hwtally-exporter)
}

stop() {
	kill "$pid"
	expect wait "$job"
}

expect_restart() {
	wait_until grep -q exiting log
	status=0
	wait "$job" || status=$?
	expect_status 1
}

# The exporter looks for changes to the machine at most every 20 ms.
scrape() {
	sleep 0.05
	run wget -q -O - "$url"
}

value_of() {
	grep "^hwtally_events_total.*$1" "$out_file" | cut -d ' ' -f 2
}

work_in() {
	sh -c "echo \$\$ >$groups/$1/cgroup.procs; exec count-work pages $2"
}

test_case "each control group has its own count"
enable_controller pids
mkdir $groups/one $groups/two
defer rmdir $groups/one $groups/two
serve hwtally-exporter -G one -G two
work_in one 2000
work_in two 5000
scrape
# The lower bounds allow for faults that Linux 6.1 now and then misses in a cgroup.
expect_between "$(value_of 'cgroup="one"')" 1000 2500
expect_between "$(value_of 'cgroup="two"')" 3000 5500

test_case "a group that is made again does not pass for an idle one"
wait_until rmdir $groups/one
scrape
expect_no_match "$out" '^hwtally_event_suspect'
mkdir $groups/one
scrape
expect_match "$out" '^hwtally_event_suspect.*cgroup="one",cause="cgroup-replaced"'
expect_no_match "$out" '^hwtally_event_suspect.*cgroup="two"'
stop

test_case "under a supervisor, it answers the scrape that finds the new group, and then exits"
serve hwtally-exporter --supervised -G one
rmdir $groups/one
mkdir $groups/one
scrape
expect_match "$out" '^hwtally_event_suspect.*cause="cgroup-replaced"'
expect_restart

test_case "a user with the unit's ambient capabilities counts, and keeps none"
cp /bin/busybox setpriv
setcap cap_perfmon,cap_sys_admin+ep setpriv
serve as_user "$tmp/setpriv" --inh-caps +cap_21,+cap_38 --ambient-caps +cap_21,+cap_38 \
	hwtally-exporter
taskset 4 count-work pages 3000
scrape
expect_between "$(value_of 'cpu="2"')" 3000 9000
expect_eq "$(grep -Ec '^(Cap(Inh|Prm|Eff|Amb):\s0+$|Uid:\s1000\s)' "/proc/$pid/status")" 5

test_case "a CPU that comes back is missing, and the log says why"
echo 0 >$cpu
scrape
echo 1 >$cpu
scrape
expect_match "$out" '^hwtally_event_missing.*cpu="2",cause="cpu-offline"'
expect grep -q 'CPU 2 came online, but its counters cannot be opened' log
stop

test_case "a new CPU that cannot be counted makes its socket suspect, for good"
echo 0 >$cpu
serve hwtally-exporter --per socket
echo 1 >$cpu
scrape
scrape
expect_match "$out" '^hwtally_event_suspect.*socket="1",cause="cpu-offline"'
expect_no_match "$out" '^hwtally_event_suspect.*socket="0"'
stop

test_case "under a supervisor, it stays when a CPU leaves, and exits when that comes back"
serve hwtally-exporter --supervised
echo 0 >$cpu
scrape
sleep 1.2
scrape
expect_status 0
echo 1 >$cpu
scrape
expect_restart

# following COMMAND...: as serve, but $pid is the process that counts, and $server its child.
following() {
	serve "$@" --follow
	pid=$job
	server=$(pidof hwtally-exporter | tr ' ' '\n' | grep -vx "$job")
}

test_case "with --follow, a CPU that comes back is counted, and the server has no privilege"
following hwtally-exporter
expect_eq "$(grep -Ec '^(Cap(Prm|Eff):\s0+$|Uid:\s[1-9])' "/proc/$server/status")" 3
echo 0 >$cpu
scrape
echo 1 >$cpu
scrape
before=$(value_of 'cpu="2"')
taskset 4 count-work pages 3000
scrape
expect_between $(($(value_of 'cpu="2"') - before)) 3000 9000
expect_no_match "$out" '^hwtally_event_(missing|suspect)'
stop
wait_until sh -c "! grep -qs '^State:.[RS]' /proc/$server/status"

test_case "so is a control group, and a pipe of recipes serves every group"
mkfifo recipes
echo 'faults = page-faults' >recipes &
following hwtally-exporter -G one -G two --metrics-file recipes -M faults
work_in one 2000
wait_until rmdir $groups/one
mkdir $groups/one
scrape
expect_match "$out" '^hwtally_event_suspect.*cgroup="one",cause="cgroup-replaced"'
work_in one 5000
scrape
expect_between "$(value_of 'cgroup="one"')" 5500 8000
expect_no_match "$out" '^hwtally_event_suspect'
stop
