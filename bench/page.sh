#!/bin/sh
# report --html: how long a page of 100,000 intervals takes to write and to open, beside an empty one.
set -eu
folder=$(mktemp -d)
TEST_RECORD=$folder/record
. "$TESTS/lib.sh"
. "$TESTS/helpers/browser.sh"
defer "rm -r '$folder'"
tmp=$folder
cd "$tmp"

# series EVENTS: 100,000 intervals of about 1 ms, with values that vary.
series() {
	awk -v events="$1" 'BEGIN { for (i = 0; i < 100000; i++) {
		time += elapsed = 990000 + i * 7919 % 20000
		printf "{\"schema\": 1, \"backend\": \"perf\", \"time_ns\": %.0f, \"elapsed_ns\": %d, \"counts\": [", time, elapsed
		for (n = 0; n < events; n++)
			printf "%s{\"event\": \"e%d\", \"status\": \"counted\", \"value\": %d}", n ? ", " : "", n, rand() * 1e6
		print "]}" } }'
}

# The CPU time so far of the browser's processes, which all descend from its driver.
browser_cpu_ms() {
	cat /proc/[0-9]*/stat 2>/dev/null | sed 's/(.*)/-/' | awk -v driver="$driver" -v hz="$(getconf CLK_TCK)" '
		{ parent[$1] = $4; ticks[$1] = $14 + $15 + $16 + $17 }
		END { for (pid in ticks) {
			for (up = pid; up != driver && up in parent;) up = parent[up]
			if (up == driver) sum += ticks[pid] }
			print sum * 1000 / hz }'
}

# time_opening PAGE CHARTS: a page is open once it has been drawn. Its clock starts with the navigation.
time_opening() {
	for _ in 1 2 3 4 5; do
		before=$(browser_cpu_ms)
		browser_open "$1"
		browser_eval "all('path.level').length == $2 && Math.round(performance.now())"
		[ "$seen" != false ] || { echo "$1 lacks its charts" >&2 && exit 1; }
		echo "$seen $(($(browser_cpu_ms) - before))"
	done >runs
	printf 'opens in %4d ms, with %4d ms of CPU time' \
		"$(cut -d' ' -f1 runs | sort -n | sed -n 3p)" "$(cut -d' ' -f2 runs | sort -n | sed -n 3p)"
}

browser_start
driver=$!
echo '<!DOCTYPE html><link rel="icon" href="data:,">' >empty.html
printf 'empty:     ' && time_opening empty.html 0 && echo
for events in 4 20; do
	series $events >intervals
	cost 1 hwtally report --html page.html intervals >written
	printf '%2d events: ' $events && time_opening page.html $events
	awk -v bytes="$(wc -c <page.html)" '{
		printf "; %4.1f MB, written in %.1f s of CPU time and %d MiB\n", bytes / 1e6, $2 / 1e6, $3 / 1024 }' written
done
echo "goal: 2000 ms"
