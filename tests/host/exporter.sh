#!/bin/sh
# hwtally-exporter: its text, its guards, and a real Prometheus on loopback.
# packages: curl prometheus
# seconds: 20
. "$TESTS/lib.sh"
. "$TESTS/helpers/software.sh"

need curl promtool prometheus
need_whole_machine

# serve COMMAND...: starts an exporter on a free port, and sets $url, $port and $pid.
serve() {
	rm -f log
	"$@" --listen 0 2>log &
	pid=$!
	defer "kill $pid 2>/dev/null"
	wait_until grep -qs listening log
	url=$(sed -n 's/.*listening on //p' log)
	port=$(sed -n 's|.*listening on .*:\([0-9]*\)/.*|\1|p' log)
}

get() {
	run curl -sS --noproxy '*' --max-time 50 "$@"
}

code() {
	get -o /dev/null -w '%{http_code}' "$@"
}

test_case "it listens on loopback, and promtool passes its metrics"
serve prlimit --as=$((256 << 20)) hwtally-exporter -e page-faults,cpu-clock,page-faults,instructions
expect_match "$url" '^http://127\.0\.0\.1:'
get "$url"
expect promtool check metrics <"$out_file"
expect_eq "$(grep -c '^hwtally_events_total{event="page-faults",cpu="0",' "$out_file")" 1
expect_match "$out" '^hwtally_clock_seconds_total\{event="cpu-clock",cpu="0",.* [0-9.e-]+$'
expect_match "$out" '^hwtally_event_running_seconds_total\{event="page-faults",cpu="0"\} '

test_case "an event has a value or a cause, never both"
expect_eq "$(grep -Ec '^hwtally_(events_total|event_missing)\{event="instructions",cpu="0",(rings|cause)=' \
	"$out_file")" 1

test_case "it keeps no privilege"
expect_eq "$(grep -Ec '^Cap(Prm|Eff|Amb):\s0+$' "/proc/$pid/status")" 3
expect_not grep -E '^Uid:.*\s0(\s|$)' "/proc/$pid/status"

test_case "other requests are refused"
code "${url%metrics}other" && expect_eq "$out" 404
code -d body "$url" && expect_eq "$out" 405
code -H "Long: $(head -c 16384 /dev/zero | tr '\0' a)" "$url" && expect_match "$out" '^(431|000)$'
code "$url" && expect_eq "$out" 200

test_case "clients that never finish do not hold up a scrape"
cat >stall <<-'END'
	for _ in {1..300}; do
		exec {fd}<>"/dev/tcp/127.0.0.1/$1"
		printf 'GET /metrics HTTP/1.1\r\nHost: ' >&$fd
	done
	touch stalled
	exec sleep 600
END
bash stall "$port" &
defer "kill $!"
wait_until test -e stalled
code "$url" && expect_eq "$out" 200
expect_between "$(grep -c ":$(printf %04X "$port") [0-9A-F:]* 01 " /proc/net/tcp)" 1 64 "connections"

test_case "memory is flat over 10,000 scrapes"
anonymous() {
	awk '/^RssAnon/ { print $2 }' "/proc/$pid/status"
}
curl -sS --noproxy '*' "$url?[1-200]" >/dev/null
before=$(anonymous)
expect_eq "$(curl -sS --noproxy '*' "$url?[1-10000]" | grep -c ^hwtally_build_info)" 10000
expect_between $(($(anonymous) - before)) -9999 64 "growth in KiB"

test_case "a port in use and a bad address are errors"
for address in "$port" 127.0.0.1:70000 127.0.0.1:; do
	run hwtally-exporter -e cpu-clock --listen "$address"
	expect_status 1
	expect_match "$err" "$address"
done

test_case "a mistake in the options is named, and has the status 2"
for options in --lisen '--per thread' '--backend what' '-G twice -G twice' '-C 0 -C 1' \
	'--metrics-file lone' word; do
	# shellcheck disable=SC2086
	run timeout 10 hwtally-exporter --listen 0 $options
	expect_status 2
	expect_match "$err" "'${options##* }'"
done

test_case "SIGTERM ends it cleanly"
kill "$pid"
finish "$pid"
expect_status 0

test_case "promtool passes the rules, and they give the planted ratio"
cp "$SOURCE/packaging/exporter/rules.yml" .
expect promtool check rules rules.yml
cat >rules-test.yml <<-'END'
	rule_files: [rules.yml]
	tests:
	  - interval: 1m
	    input_series:
	      - {series: 'hwtally_events_total{event="llc-misses",cpu="0"}', values: 0+60x10}
	      - {series: 'hwtally_events_total{event="llc-misses",cpu="1"}', values: 0+60x10}
	      - {series: 'hwtally_events_total{event="llc-references",cpu="0"}', values: 0+60x10}
	      - {series: 'hwtally_events_total{event="llc-references",cpu="1"}', values: 0+420x10}
	    promql_expr_test:
	      - expr: sum(instance:hwtally_llc_misses_per_reference:ratio_rate5m)
	        eval_time: 10m
	        exp_samples: [{labels: '{}', value: 0.25}]
END
expect promtool test rules rules-test.yml

test_case "Prometheus scrapes it, and a query gives the planted rate"
. "$TESTS/helpers/model.sh"
# A million instructions a second on CPU 1, by the clock, so that a busy machine plants no fewer.
cat >plant <<-'END'
	last=${EPOCHREALTIME/[.,]/}
	while now=${EPOCHREALTIME/[.,]/} && pmu-do "work instructions $((now - last)) cpu=1"; do
		last=$now
		sleep 0.02
	done &
	echo $$ >exporter-pid
	exec hwtally-exporter --backend msr -e instructions --user root "$@"
END
serve pmu-model skylake -- bash plant
defer "kill $(cat exporter-pid)"
cat >prometheus.yml <<-END
	global: {scrape_interval: 250ms}
	scrape_configs: [{job_name: hwtally, static_configs: [{targets: ["127.0.0.1:$port"]}]}]
END
prometheus --config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address=127.0.0.1:0 \
	2>prometheus.log &
defer "kill $!; wait $!"
wait_until grep -q 'Listening on' prometheus.log
api=http://$(sed -n 's/.*"Listening on" address=//p' prometheus.log)/api/v1/query
query() {
	get "$api" --data-urlencode "query=$1"
	value=$(jq -r '.data.result[0].value[1]' <"$out_file" 2>/dev/null) && [ "${value:-null}" != null ]
}
wait_until query 'min_over_time(up[1m]) == 1 and count_over_time(up[1m]) > 24'
query 'deriv(hwtally_events_total{event="instructions",cpu="1"}[1m])'
expect_between "$value" 900000 1100000 "the rate"
query 'rate(hwtally_events_total{event="instructions",cpu="1"}[5s])'
expect_between "$value" 500000 1500000 "the rate over five seconds"

test_case "each ring of an event is a series of its own"
serve hwtally-exporter -e '{page-faults}:k,{page-faults}:u'
get "$url"
expect promtool check metrics <"$out_file"
expect_match "$out" '^hwtally_events_total\{event="page-faults:k",cpu="0",rings="kernel"\} '
expect_match "$out" '^hwtally_events_total\{event="page-faults:u",cpu="0",rings="user"\} '
