#!/bin/sh
# hwtally-exporter: addresses, repeated options, and its unit.
# packages: curl iproute2
. "$TESTS/lib.sh"
. "$TESTS/helpers/software.sh"

need curl ip
need_whole_machine

# start COMMAND...: sets $pid and $url.
start() {
	rm -f log
	"$@" 2>log &
	pid=$!
	defer "kill $pid 2>/dev/null"
	wait_until test -s log
	url=$(sed -n 's/.*listening on //p' log)
}

test_case "a second target is refused, and any other value that replaces one is named"
run timeout 10 hwtally-exporter -C 0 -C 1
expect_status 2
expect_match "$err" 'takes one value'
for options in '--listen 0 --listen 127.0.0.1:0' '-A --per core'; do
	# shellcheck disable=SC2086
	run hwtally-exporter $options --help
	expect_status 0
	expect_match "$err" "takes one value, so '${options##* }' counts"
done

test_case "a pipe of recipes serves every control group"
if can_count -G / -e page-faults; then
	mkfifo recipes
	echo 'faults = page-faults' >recipes &
	start hwtally-exporter --listen 0 -G / -G /. --metrics-file recipes -M faults
	run curl -sS --noproxy '*' "$url"
	expect_eq "$(grep -c '^hwtally_events_total{event="page-faults"' "$out_file")" 2
else
	skip_case "$refusal"
fi

test_case "a port after a colon is served over IPv4 and IPv6, in a network with only loopback"
if unshare -n sh -c 'ip link set lo up && ip address show lo' 2>/dev/null | grep -q ::1; then
	start unshare -n sh -c 'ip link set lo up && exec hwtally-exporter -e cpu-clock --listen :9754'
	for host in 127.0.0.1 '[::1]'; do
		run nsenter -t "$pid" -n curl -gsS --noproxy '*' "http://$host:9754/metrics"
		expect_match "$out" '^hwtally_clock_seconds_total'
	done
else
	skip_case "a network namespace with IPv6 cannot be made here"
fi
