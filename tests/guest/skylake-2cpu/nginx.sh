#!/bin/sh
# A real prefork server under load: its processes' rows against its cgroup's count.
# needs: debian:nginx
# seconds: 20
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"

group=/sys/fs/cgroup/nginx.service
events=instructions:u,context-switches
enable_controller pids
mkdir $group
defer "wait_until rmdir $group 2>/dev/null"
ip link set lo up
defer 'ip link set lo down'

echo hello >index.html
cat >nginx.conf <<END
user root root;
worker_processes 3;
daemon off;
pid $tmp/nginx.pid;
events {}
http {
	access_log off;
	client_body_temp_path $tmp; proxy_temp_path $tmp; fastcgi_temp_path $tmp;
	uwsgi_temp_path $tmp; scgi_temp_path $tmp;
	server { listen 127.0.0.1:8080 reuseport; root $tmp; }
}
END
sh -c "echo \$\$ >$group/cgroup.procs; exec nginx -e stderr -c $tmp/nginx.conf" &
master=$!
defer "kill $master"

# The counts begin and end while the server sleeps, so they all cover the same work.
cat >rest <<END
asleep() {
	for pid in \$(cat $group/cgroup.procs); do grep -q '^State:.S' /proc/\$pid/status || return; done
	[ "\$(wc -l <$group/cgroup.procs)" = 4 ]
}
until asleep && sleep 0.3 && asleep; do sleep 0.1; done
END
cat >load <<'END'
for client in 1 2 3; do
	for request in 1 2 3 4 5 6 7 8 9 10; do wget -q -O - http://127.0.0.1:8080/; done &
done
wait
END

# stat_to FILE OPTION...
cat >stat_to <<END
file=\$1
shift
exec hwtally stat --format json -o \$file -e $events "\$@"
END

# Linux 6.1 gives a cgroup's software events a little less running than enabled time, so this takes
# the counts before scaling.
sums() {
	jq -c '.counts | group_by(.event) | map(map(.raw) | add)' "$1"
}

test_case "the rows of the cgroup, and those of the master with its children, sum to the cgroup's count"
sh rest
run sh stat_to whole.json --unit nginx -- \
	sh stat_to rows.json --unit nginx --per process -- \
	sh stat_to family.json -p $master --children --per process -- sh -c 'sh load; sh rest'
expect_status 0
expect_eq "$(grep -c hello "$out_file")" 30
expect_json "$(sums whole.json)" '.[0] >= 10 and .[1] > 100000'
expect_json "$(cat family.json)" '.findings == []'
expect_eq "$(sums rows.json)" "$(sums whole.json)"
expect_eq "$(sums family.json)" "$(sums whole.json)"
echo "whole $(sums whole.json), rows $(sums rows.json), family $(sums family.json)"

test_case "each worker has the same count both ways"
busy='[.counts[] | select(.value > 0) | [.pid, .comm, .event, .raw]]'
expect_eq "$(jq -c "$busy" rows.json)" "$(jq -c "$busy" family.json)"
expect_json "$(cat rows.json)" '[.counts[] | select(.comm == "nginx").pid] | unique | length >= 2'

test_case "the rows still add up when a reload replaces the workers"
run sh stat_to whole.json --unit nginx -- sh stat_to rows.json --unit nginx --per process -- \
	sh -c "sh load; kill -HUP $master; sleep 1; sh rest; sh load; sh rest"
expect_status 0
expect_eq "$(sums rows.json)" "$(sums whole.json)"
expect_json "$(cat rows.json)" '[.counts[] | select(.comm == "nginx").pid] | unique | length == 7'
