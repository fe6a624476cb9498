#!/bin/sh
# Several cgroups, by list, pattern and unit, while they come and go.
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"

groups=/sys/fs/cgroup
rows='[.counts[] | [.cgroup, (.value / 1000 | floor)]]'
enable_controller pids
mkdir -p $groups/system.slice/web.service/worker "$groups/system.slice/a\\x2db.service" $groups/odd,name
defer "find $groups -mindepth 1 -depth -type d -exec rmdir {} ';'"
cat >work_in <<'END'
echo $$ >"/sys/fs/cgroup/$1/cgroup.procs"
exec count-work pages "$2"
END
both="sh work_in system.slice/web.service/worker 2000; sh work_in 'system.slice/a\\x2db.service' 5000"

test_case "a pattern has a row for each cgroup, and a unit is found at any depth"
count -G 'system.slice/*.service' -e page-faults -- sh -c "$both"
expect_json "$err" ".per == \"cgroup\" and
	$rows == [[\"system.slice/a\\\\x2db.service\", 5], [\"system.slice/web.service\", 2]]"
count --unit web -e page-faults -- sh -c "$both"
expect_json "$err" ".target == \"cgroup system.slice/web.service\" and $rows == [[null, 2]]"
count --unit web,'a*' -A --pin 3 -e page-faults -- sh -c "$both"
expect_json "$err" '[.counts[] | select(.value > 1000) | .cpu] == [3, 3] and (.counts | length) == 8'

test_case "a name with a comma is one name, two names of a cgroup are one row, and nesting is told"
count -G odd,name -e page-faults -- sh work_in odd,name 1000
expect_json "$err" "$rows == [[null, 1]]"
count -G system.slice -G $groups/system.slice,system.slice/web.service -e page-faults -- sh -c "$both"
expect_json "$err" "$rows == [[\"system.slice\", 7], [\"system.slice/web.service\", 2]] and
	any(.findings[]; .cause == \"cgroups-overlap\")"

test_case "perf's lists, which repeat events and cgroups, give no count twice"
count -e page-faults,page-faults -G system.slice/web.service,"system.slice/a\\x2db.service" -- sh -c "$both"
expect_json "$err" '[.counts[].value / 1000 | floor] | sort == [2, 5]'
run hwtally stat -x ';' -e page-faults,cs -G system.slice,system.slice -- true
expect_eq "$(cut -d ';' -f 3,4 "$err_file" | xargs)" 'page-faults;system.slice cs;system.slice'

# It waits until hwtally, which is its parent, has opened the new cgroup on all four CPUs.
cat >make_group <<'END'
fds() { ls -l /proc/$1/fd | grep -c perf_event; }
until [ "$(fds $1)" = "$3" ]; do sleep 0.05; done
mkdir "/sys/fs/cgroup/$2"
until [ "$(fds $1)" -gt $(($3 + 7)) ]; do sleep 0.05; done
sleep 0.3
END
job=system.slice/job.scope

test_case "a cgroup that appears is counted, and goes on after it is made again"
count -G 'system.slice/*' -e page-faults -- sh -c "for pages in 3000 1000; do
	sh make_group \$PPID $job 16; sh work_in $job \$pages; until rmdir $groups/$job; do :; done; done 2>/dev/null"
expect_json "$err" "any(${rows}[]; . == [\"$job\", 4]) and any(.findings[]; .cause == \"cgroup-appeared\")"

test_case "so are its processes"
count -G 'system.slice/*' --per process -e page-faults -- sh -c "
	sh make_group \$PPID $job 24; sh work_in $job 3000; $both"
expect_json "$err" "[.counts[] | select(.comm == \"count-work\") | [.cgroup[13:], (.value / 1000 | floor)]] ==
	[[\"a\\\\x2db.service\", 5], [\"job.scope\", 3], [\"web.service\", 2]]"
wait_until rmdir $groups/$job

test_case "a process keeps its counts when its CPU goes offline"
cpu=/sys/devices/system/cpu/cpu2/online
defer "echo 1 >$cpu"
count -a --per process -e page-faults -- sh -c "taskset 4 count-work pages 5000; echo 0 >$cpu"
echo 1 >$cpu
expect_json "$err" 'any(.counts[]; .comm == "count-work" and .value >= 5000 and .value < 5500) and
	any(.counts[]; .comm == "(idle)") and any(.findings[]; .cause == "cpu-offline")'

ip link set lo up
defer 'ip link set lo down'

serve() {
	rm -f log
	hwtally-exporter "$@" -e page-faults --listen 0 2>log &
	exporter=$!
	wait_until grep -qs listening log
	url=$(sed -n 's/.*listening on //p' log)
}

scrape() {
	run wget -q -O - "$url"
	value=$(grep "^hwtally_events_total.*${1:-}" "$out_file" | cut -d ' ' -f 2)
}

test_case "the exporter follows a pattern, and drops a cgroup after giving its last total"
serve --follow -G 'system.slice/*'
mkdir $groups/$job
scrape job.scope
expect_eq "$value" 0
sh work_in $job 3000
wait_until rmdir $groups/$job
scrape job.scope
expect_between "$value" 2000 3500
scrape
expect_no_match "$out" job.scope
expect_match "$out" 'cgroup="system.slice/web.service"'
kill $exporter
expect wait $exporter

test_case "without privilege it says that a unit is new, and under a supervisor it exits"
serve --supervised --unit '*.service'
mkdir $groups/system.slice/new.service
scrape
expect grep -q "cgroup 'system.slice/new.service' is new" log
run wait $exporter
expect_status 1

test_case "it counts processes by name, and exits when they have ended"
mkfifo go hold
count-work mark ready await go pages 2000 mark touched await hold &
wait_until test -e ready
serve -p count-work
: >go
wait_until test -e touched
scrape
expect_between "$value" 2000 2100
: >hold
run wait $exporter
expect_status 1
expect grep -q 'has ended' log
