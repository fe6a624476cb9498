#!/bin/sh
# report --html: how long a page of 100,000 intervals takes to write and to open, beside an empty one.
# shellcheck disable=SC2016
set -eu
folder=$(mktemp -d)
cd "$folder"
TEST_RECORD=$folder/record
. "$TESTS/lib.sh"
. "$TESTS/helpers/browser.sh"
defer "rm -r '$folder'"

# series EVENTS: 100,000 intervals of about 1 ms, with values that vary.
series() {
	awk -v events="$1" 'BEGIN { for (i = 0; i < 100000; i++) {
		time += elapsed = 990000 + i * 7919 % 20000
		printf "{\"schema\": 1, \"backend\": \"perf\", \"time_ns\": %.0f, \"elapsed_ns\": %d, \"counts\": [", time, elapsed
		for (n = 0; n < events; n++)
			printf "%s{\"event\": \"e%d\", \"status\": \"counted\", \"value\": %d}", n ? ", " : "", n, rand() * 1e6
		print "]}" } }'
}

# The page is open once it has been drawn. Its clock starts with the navigation.
opening_ms() {
	for _ in 1 2 3 4 5; do
		browser_open "$1"
		browser_eval "document.querySelectorAll('path.level').length == $2 && Math.round(performance.now())"
		[ "$seen" != false ] || { echo "$1 lacks its charts" >&2 && exit 1; }
		echo "$seen"
	done >times
	sort -n times | sed -n 3p
}

browser_start
echo '<!DOCTYPE html><link rel="icon" href="data:,">' >empty.html
floor=$(opening_ms empty.html 0)
echo "an empty page opens in $floor ms"
for events in 4 20; do
	series $events >series
	written=$(cost 1 hwtally report --html page.html series)
	opened=$(opening_ms page.html $events)
	echo "$written" | awk -v events=$events -v opened="$opened" -v bytes="$(wc -c <page.html)" '{
		printf "%2d events: opens in %4d ms; %4.1f MB, written in %.1f s of CPU time and %d MiB\n",
			events, opened, bytes / 1e6, $2 / 1e6, $3 / 1024 }'
done
echo "goal: 2000 ms"
