#!/bin/sh
# report --html, in a real browser.
# packages: chromium
# seconds: 10
. "$TESTS/lib.sh"
. "$TESTS/helpers/results.sh"

need chromium

# browse PAGE SCRIPT: loads a copy of the page that ends with SCRIPT, and sets $seen to its JSON.
browse() {
	cp "$1" probed.html
	printf '<script>document.body.dataset.seen = encodeURIComponent(JSON.stringify(%s))</script>' \
		"$2" >>probed.html
	sandbox=--enable-sandbox
	[ "$(id -u)" != 0 ] || sandbox=--no-sandbox
	chromium --headless $sandbox --disable-gpu --disable-quic --no-first-run --disable-sync \
		--disable-background-networking --disable-component-update --user-data-dir="$tmp/profile" \
		--host-resolver-rules='MAP * ~NOTFOUND' --window-size=1200,900 --enable-logging=stderr \
		--dump-dom "file://$tmp/probed.html" >dom 2>console
	seen=$(/usr/bin/printf %b "$(sed -n 's/.*data-seen="\([^"]*\)".*/\1/p' dom | sed 's/%/\\x/g')")
}

# The text that appears with the pointer on an element, at fractions of its width and height.
hover='(selector, x, y) => {
	const area = document.querySelector(selector), box = area.getBoundingClientRect();
	area.dispatchEvent(new PointerEvent("pointermove",
		{clientX: box.left + x * box.width, clientY: box.top + y * box.height}));
	return document.getElementById("tip").textContent;
}'

test_case "the check for console errors can fail"
echo '<body><script>nonsense()</script>' >broken.html
browse broken.html 0
expect grep -q CONSOLE console

hostile='</script><img src=//example.invalid/x onerror=alert(1)><!--&amp;"'
series_of 5000 2 'if .i == 1250 and .cpu == 1 then {value: 900000}
	elif .i >= 3000 and .i < 4000 and .cpu == 0 then {status: "missing", cause: "cpu-offline"}
	else {value: 1000} end' |
	jq -c --arg name "$hostile" 'if .command then .command = [$name] |
		.findings = [{cause: "x", severity: "note", message: $name}] else . end' >series

test_case "the page loads with no console error and no request"
run hwtally report --html page.html -M 'kilo=instructions / 1000' series
expect_status 0
browse page.html "{
	requests: performance.getEntriesByType('resource').length,
	foreign: document.querySelectorAll('img, [src], [onerror]').length,
	title: document.querySelector('h1').textContent,
	finding: document.querySelector('.finding p').textContent,
	sections: Array.from(document.querySelectorAll('h2'), (heading) => heading.textContent),
	charts: Array.from(document.querySelectorAll('svg'), (chart) => chart.ariaLabel),
	slots: time.edges_ns.length - 1,
	peak: ($hover)('canvas', 0.251, 0.75),
	gap: ($hover)('canvas', 0.7, 0.25),
	level: ($hover)('svg .hover', 0.1, 0.5),
	partial: ($hover)('svg .hover', 0.7, 0.5)}"
expect_not grep CONSOLE console
expect_json "$seen" '.requests == 0 and .foreign == 0 and .charts == ["instructions", "kilo"]'
expect_json "$seen" '.sections == ["Over time", "By cpu", "Totals", "Findings", "Machine"]'

test_case "hostile names appear as text"
# shellcheck disable=SC2016
expect_json "$seen" '.title == $name and .finding == $name' --arg name "$hostile"

test_case "a long series is thinned, and keeps its peak"
expect_json "$seen" '.slots <= 512 and (.peak | test("cpu 1") and test("highest 900,000,000"))'
expect_json "$seen" '.level | test("2,000,000 /s")'

test_case "missing data is a gap with its cause"
expect_json "$seen" '.gap | test("missing: cpu-offline") and (test("/s") | not)'
expect_json "$seen" '.partial | test("suspect: cpu-offline")'

test_case "a merged job's page has its regions and shares"
for rank in 0 1; do
	rank_file $rank $((1000 + rank * 500)) 10 '.regions = [{name: "<b>solve", calls: 2, counts}]'
done
hwtally report --html job.html 0.json 1.json
browse job.html 'document.body.innerText'
expect_not grep CONSOLE console
expect_json "$seen" 'test("<b>solve") and test("2,500\\s+1,000\\s+1,250\\s+1,500")'
