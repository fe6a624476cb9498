#!/bin/sh
# report --html, in a real browser.
# packages: chromium chromium-driver curl
# seconds: 15
# shellcheck disable=SC2016
. "$TESTS/lib.sh"
. "$TESTS/helpers/results.sh"
. "$TESTS/helpers/browser.sh"

# show NAME REPORT-ARGUMENTS...
show() {
	page=$1.html
	shift
	run hwtally report --html "$page" "$@"
	expect_status 0
	browser_open "$page"
}

expect_tip() {
	expect_page 'one("#tip").hidden ? "none" : texts("#tip div").join("|")' 'test($tip)' --arg tip "$1"
}

# expect_view FROM TO: in seconds, give or take a few pixels.
expect_view() {
	expect_page 'text("#shown")' 'split(" ") | [(.[0] | tonumber) - $from, (.[2] | tonumber) - $to] |
		all(fabs <= ($to - $from) / 30)' --argjson from "$1" --argjson to "$2"
}

rows() {
	echo "all('$1 tbody tr').map((row) => Array.from(row.cells, (cell) => cell.innerText.trim()))"
}

chart='.chart .plot' map='.heat .plot'
browser_start

test_case "the check of a page sees an error, and what is cut"
echo '<body><script>nonsense()</script>' >broken.html
echo '<body><div style="width: 1em; overflow: hidden">153,603</div>' >cut.html
for page in broken.html cut.html; do
	browser_open $page
	(TEST_RECORD=$tmp/$page.record && expect_sound_page 2>/dev/null)
	expect grep -q fail $page.record
done

test_case "a series has its charts and its heat map, and needs no network"
eventful_series >series
show series -M 'kilo=instructions / 1000' series
expect_sound_page
expect_page 'texts("h2")' '. == ["Totals", "Over time", "By CPU", "Findings", "Machine"]'
expect_page "all('$chart').map((chart) => chart.ariaLabel)" '. == ["instructions", "task-clock", "kilo"]'
expect_page "$(rows '#by-cpu')[1]" '.[:2] == ["cpu 1", "52.6%"] and (.[2] | test("^200,133,603\\s+suspect"))'

test_case "scaled, suspect and offline times are marked, each with its cause"
expect_page 'texts(".chart:first-child .key")' '. == ["scaled", "suspect: counter-stolen", "suspect: cpu-offline"]'
expect_page '["inexact", "doubt"].map((mark) => one(`.chart path.${mark}`).getBBox().x / one(".plot").clientWidth)' \
	'map(. * 100 | round) == [10, 30]'
browser_point "$map" 0.15 0.25 && expect_tip 'cpu 0.*\|scaled$'
browser_point "$map" 0.35 0.75 && expect_tip 'cpu 1.*\|suspect: counter-stolen$'
browser_point "$map" 0.75 0.25 && expect_tip 'cpu 0\|[^|]*\|missing: cpu-offline$'
browser_point "$chart" 0.75 && expect_tip '10,000,000/s.*suspect: cpu-offline$'

test_case "1,809 late intervals have one warning, and marks on the chart"
expect_page 'texts(".finding p")' 'length == 1 and (.[0] | test("^1,809 intervals ended late"))'
expect_page '((box) => [box.x, box.x + box.width].map((x) => x / one(".plot").clientWidth))(one("path.late").getBBox())' \
	'map(. * 100 | round) == [80, 98]'
browser_point "$chart" 0.9 && expect_tip 'ended late$'

test_case "dragging zooms all plots together, down to the one interval of a burst"
browser_drag mouse "$chart" 0.5 0.6 && expect_view 10 12
browser_drag mouse "$map" 0.7 0.72
expect_page 'all(".times").map((axis) => parseFloat(axis.firstChild.innerText))' 'length == 4 and all(. > 11.3 and . < 11.45)'
browser_point "$map" 0.5 0.75 && browser_keys Escape
browser_click '#whole' && expect_view 0 20
browser_click "$chart" 0.569
browser_keys + + + + + + + + + + + +
expect_tip '^instructions\|11.4200 to 11.4220 s\|86,801,500/s\|173,603 in this time\|counted$'
expect_page 'texts(".reading")' '. == ["86,801,500/s", "0.75 CPUs", "173.6"]'

test_case "Tab and the arrow keys read values, with enough digits and with units"
browser_keys Right && expect_tip '^instructions\|11.4220 to 11.4240 s\|20,000,000/s\|40,000 in'
browser_keys Left Tab && expect_tip '^task-clock\|11.4200 to 11.4220 s\|0.75 CPUs\|1.5 ms in this time'
browser_keys Tab Tab Tab Down && expect_tip '^instructions, cpu 1\|11.4200 to .*\|153,603 in'
browser_keys End && expect_tip '19.9980 to 20.0000 s' && expect_view 19.992 20
browser_keys PageUp && expect_view 19.9856 19.9936
browser_keys Home && expect_tip '\|0.0000 to 0.0020 s\|0/s'
browser_keys Escape && expect_tip '^none$'
browser_keys 0 && expect_view 0 20
browser_open series.html
browser_click '#whole' && browser_keys Tab && expect_tip '^instructions\|0.00'

test_case "after Back, the menu and the heat map agree, and the zoom is as it was"
browser_keys Home + && browser_click '#later' && expect_view 5 15
browser_eval 'one("#map").focus()' && browser_keys Down
browser_eval 'new Promise(function wait(done) { location.hash.includes(`time=${+view.from.toFixed(9)}-`) ? done() : setTimeout(wait, 20, done) })'
browser_open cut.html && browser_back
expect_page "[one('#map').value, one('$map').ariaLabel]" '. == ["task-clock", "task-clock, as a heat map"]'
expect_view 5 15

test_case "in the dark, an idle cell is dark and a busy one is light"
browser_open series.html
brightness='[0.02, 0.5712].map((at) => {
	const cells = all(".band canvas")[1], pen = document.createElement("canvas").getContext("2d");
	pen.fillStyle = getComputedStyle(document.body).backgroundColor;
	pen.fillRect(0, 0, 1, 1);
	pen.drawImage(cells, Math.floor(at * cells.width), 0, 1, 1, 0, 0, 1, 1);
	return pen.getImageData(0, 0, 1, 1).data[1];
})'
expect_page "$brightness" '.[0] > 230 and .[1] < 100'
light=$seen
has_redrawn() {
	browser_eval "$brightness"
	[ "${seen#*,}" != "${light#*,}" ]
}
browser_media dark
wait_until has_redrawn
expect_page "$brightness" '.[0] < 50 and .[1] > 150'
browser_media light

test_case "on a phone, a tap reads a value, two fingers zoom and one moves the view"
browser_size 390 800
browser_tap "$chart" 0.25 && expect_tip '\|mean 20,000,000/s\|'
browser_tap "$map" 0.75 0.25 && expect_tip 'missing: cpu-offline'
expect_sound_page
browser_pinch "$chart" && expect_view 7.5 12.5
browser_drag touch "$chart" 0.7 0.3 && expect_view 9.5 14.5
smallest_text='Math.min(...all("body *").filter((node) => node.checkVisibility() && node.textContent)
	.map((node) => parseFloat(getComputedStyle(node).fontSize)))'
expect_page "[$smallest_text, all('svg text').length]" '.[0] >= 12 and .[1] == 0'

test_case "the slow rank is named, with each rank's values and command, and nothing is cut at 390 px"
slow_job '.counts[1] += {event: "task-clock", unit: "ns"} | .metrics[0].formula = "instructions / 1000"'
show job ./?.json
expect_sound_page
expect_page "$smallest_text" '. >= 12'
expect_page 'text("#totals")' 'test("153,603") and test("0.4 ms") and test("counted, user only")'
expect_page 'text("#ranks p")' 'test("elapsed time.*rank 2 on node2 has 6.00 times")'
expect_page "$(rows '#ranks')" '.[2] == ["rank 2", "node2", "6 s", "100.0%", "sleep 6", "./2.json"] and
	.[3][4] == "sleep 1" and .[7] == ["rank 3", "153,606", "0.1 ms", "153.6"]'
expect_page 'texts(".outlier .name")' 'unique == ["rank 2"]'
browser_size 1200 900

test_case "ranks' series are drawn side by side, or the page says why not"
# rank_series RANK INTERVALS
rank_series() {
	series_of "$2" 2 "{value: ($1 + 1)}" | jq -c "if .command then .job = {rank: $1} else . end"
}
rank_series 1 60 >long && rank_series 0 10 >short
show ranks long short
expect_page '[texts(".stroke").length, all("path.level").length, texts(".heat .label")]' '. == [2, 2, ["rank 0", "rank 1"]]'
browser_point "$map" 0.9 0.75 && expect_tip '^instructions, rank 1\|.*\|4,000/s\|'
browser_click "$chart" 0.1 0.5 && expect_tip 'rank 0\|.*\|2,000/s\|'
browser_keys Down && expect_tip 'rank 1\|.*\|4,000/s\|'
expect_sound_page
head -n 1 short | jq -c '.counts = [range(100) as $n | .counts[0] | .event = "e\($n)"] |
	range(90) as $rank | .job.rank = $rank' | split -l 1 - many.
show many many.??
expect_page 'text("#over-time")' 'test("no charts, because a page has room for 8,192 series")'

test_case "30 regions are sortable, have shares, and print whole"
rank_file 0 1000 1000 '.elapsed_ns = 1e9 | del(.job) | .regions = [range(30) as $i | ($i % 2) as $depth |
	{name: "part\($i)", $depth, calls: 1, time_ns: (($i + 2 - 2 * $depth) * 1e6), exclusive_ns: (($depth * ($i - 2) + 2) * 1e6),
	 counts: [.counts[0] | .value = 30 - $i | .exclusive = 1]}]'
show regions 0.json
expect_page "$(rows '#shares')" 'length == 30 and .[28] == ["part28", "1", "30 ms", "3.0%", "2 ms", "0.2%"]'
browser_click '#shares th:nth-child(4) button'
expect_page 'texts("#shares td.name")' '.[:4] == ["part28", "part29", "part26", "part27"]'
browser_keys Enter
expect_page 'texts("#shares td.name")' '.[:2] == ["part0", "part1"]'
browser_eval 'one("#region-count").focus()' && browser_keys Down Tab Down
expect_page "$(rows '#shares')[1]" '.[:4] == ["part0/part1", "1", "29", "2.9%"]'
browser_size 390 800 && expect_sound_page
browser_size 700 900 && browser_media dark print && expect_sound_page
expect_page '[getComputedStyle(document.body).backgroundColor,
	all("#regions *").filter((node) => getComputedStyle(node).overflowY == "auto").length]' '. == ["rgb(255, 255, 255)", 0]'
browser_size 1200 900 && browser_media light

test_case "threads are listed with the busiest first, and a time without one is no gap"
series_of 10 150 '{pid: 7, tid: (100 + .cpu), comm: "worker", value: (.cpu + 1), cpu: null}' |
	jq -c '.per = "thread" | if .time_ns > 5e6 then del(.counts[0]) else . end' >threads
show threads threads
expect_page 'texts(".heat .label")' 'length == 32 and .[0] == "worker 7/249"'
expect_page "$(rows '#by-thread')" 'length == 100 and .[0] == ["worker 7/249", "1.3%", "1,500"]'
browser_click '#over-time .more'
browser_point '.band:nth-last-child(3)' 0.85 && expect_tip '^instructions, worker 7/100\|.*\|not listed in this time$'
browser_eval 'dispatchEvent(new Event("beforeprint"))'
expect_page 'all("#by-thread tbody tr").length' '. == 150'

test_case "a sum over cgroups that overlap is suspect"
series_of 2 2 '{cgroup: ["a", "a/b"][.cpu], value: 5, cpu: null}' | jq -c '.per = "cgroup" |
	if .command then .findings = [{cause: "cgroups-overlap", severity: "note", message: "-"}] else . end' >nested
show nested nested
expect_page "$(rows '#totals')" '. == [["instructions", "20", "suspect: cgroups-overlap"]]'
browser_point "$chart" 0.9 && expect_tip 'suspect: cgroups-overlap$'

test_case "a series past the page's size keeps its peak, and names the options for a part"
awk 'BEGIN { for (i = 0; i < 600; i++) {
	printf "{\"schema\": 1, \"backend\": \"perf\", \"time_ns\": %d000000, \"elapsed_ns\": 1000000, \"counts\": [", i + 1
	printf "{\"event\": \"e0\", \"status\": \"counted\", \"value\": %d}", i == 301 ? 900 : 1
	for (n = 1; !i && n < 4000; n++)
		printf ", {\"event\": \"e0\", \"cpu\": %d, \"status\": \"counted\", \"value\": 1}", n
	print "]}" } }' >wide
show wide wide
browser_click "$chart" 0.5025 && browser_keys + + + + + + + +
expect_tip '0.3000 to 0.3020 s \(2 intervals\)\|mean 450,500/s\|lowest 1,000/s, highest 900,000/s\|901 in'
browser_eval 'text("#thinned code")'
# shellcheck disable=SC2046
show part $(echo "$seen" | jq -r .) wide
browser_click "$chart" 0.55 && browser_keys Home
expect_page '[all("#thinned").length, text(".facts"), text(".levels :last-child")]' \
	'.[0] == 0 and (.[1] | test("only a part")) and .[2] == "1M"'

test_case "users' text stays text, and a fix's backticks become code"
hostile='</script><img src=//example.invalid/x onerror=alert(1)><!--&amp;"'
series_of 2 1 '{value: 1}' | jq -c --arg name "$hostile" '.per = "cgroup" |
	.counts[0] += {event: $name, cgroup: $name, unit: $name, status: "suspect", cause: $name} |
	if .command then .command = [$name] else . end |
	.findings = [{cause: "x", severity: "note", message: $name, fix: "run `\($name)` as root"}]' >names
show hostile names
browser_point "$map"
expect_page '[text("h1"), text(".finding p"), text(".finding code"), text("#tip b"), text(".label"), text("#by-cgroup .name:is(td)")]' \
	'all(contains($name))' --arg name "$hostile"
expect_page '[all("img, [src], [onerror]").length, text(".finding").includes("`")]' '. == [0, false]'
browser_size 390 800 && expect_sound_page
