#!/bin/sh
# A comparison's Markdown, as GitHub's parser reads it, and its page in a browser.
# packages: cmark-gfm chromium chromium-driver curl
# seconds: 3
# shellcheck disable=SC2016 # The filters are jq's.
. "$TESTS/lib.sh"
. "$TESTS/helpers/compare.sh"
. "$TESTS/helpers/profile.sh"
. "$TESTS/helpers/browser.sh"

need cmark-gfm

# This stands for a case, a region, a unit, a function, a file and a finding's message.
odd='<img src=x onerror=alert(1)> a|b `c` **d** [e](f) @team #12 :tada: www.example.com'
mkdir before after
for side in before:0 after:300; do
	planted_profile '.counts[0].value += $more * 1000 | .metrics[0].unit = $odd |
		.counts[1].runs = [4900000, 5000000, 5100000] |
		.regions = [{name: "\($odd)\n# \\| </script>", depth: 0, calls: 1, time_ns: 5, counts}] |
		.findings = [{cause: "caveat", severity: "warning", message: "\($odd)\n\n# x", fix: $odd}] |
		.profile.data |= (.names[1] = $odd | .names[6] = $odd |
			.costs[0][3:] = [(450 + $more) * 1000, 450 + $more])' \
		--arg odd "$odd" --argjson more "${side#*:}" >"${side%:*}/$odd.json"
	runs_file "${side%:*}/plain.json" '[1000, 1010, 990]' '.counts[0].event = "llc-misses"'
done

test_case "in Markdown, a user's text is never markup, a mention, a reference or a link"
run hwtally compare --fail-above llc-misses=1% --format markdown --html page.html before after
expect_status 1
cmark-gfm --unsafe -e table -e autolink -e strikethrough "$out_file" >rendered
expect_eq "$(grep -o '<[a-z0-9]*' rendered | sort -u | tr -d '<' | xargs)" \
	'code em h3 h4 li strong table tbody td th thead tr ul'
expect_eq "$(grep -c '<h[34]>' rendered)" 3
expect_no_match "$(sed 's|<code>[^<]*</code>||g' rendered)" '@team|#12|:tada:|www\.'
expect_eq "$(grep -cF "<code>$(echo "$odd" | sed 's/</\&lt;/g; s/>/\&gt;/g')</code></td>" rendered)" \
	"$(($(grep -c '<tr>' rendered) - 2 - 2 + 1))" "the cells that hold the whole text"

test_case "a large suite fits in a comment, and its failure is not folded away"
mkdir many more
runs_file one.json '[1000, 1001]'
for case in $(seq 600); do cp one.json "many/case-$case.json"; done
cp many/* more
runs_file more/case-555.json '[2000, 2001]'
run hwtally compare --fail-above instructions=1% --format markdown many more
expect_between "$(wc -c <"$out_file")" 1000 65536
expect_match "$(sed '/<details>/,$d' "$out_file")" 'case-555.*failed'

browser_start

test_case "the page shows the verdict, the failed row first, and the function, all as text"
browser_open page.html
expect_page 'text(".headline")' '. == "Failed: a limit is exceeded"'
expect_page 'texts("#from-a-to-b tbody tr:first-child td")' \
	'.[0] == $odd and .[1:5] == ["llc-misses", "1,010,000", "1,310,000", "+29.70%"]' --arg odd "$odd"
expect_page 'texts("#functions td.name")' '. == [$odd]' --arg odd "$odd"
expect_page 'all("img").length' '. == 0'
expect_page 'all("#runs .runs:first-child .dot").length' '. == 6'
expect_sound_page

test_case "it fits a phone, also in dark mode"
browser_size 390 800
browser_media dark
expect_sound_page
expect_page 'getComputedStyle(document.body).backgroundColor' '. == "rgb(20, 24, 31)"'

test_case "an interval that goes beyond its plot, or has no upper end, is shown so"
runs_file calm.json '[1000, 1001, 999]' '.counts += [.counts[0] + {event: "cycles:u", runs: [1, 2, 900]}]'
runs_file wild.json '[1100, 1101, 1099]' '.counts += [.counts[0] + {event: "cycles:u", runs: [600, 601, 599]}]'
hwtally compare --html wide.html calm.json wild.json >/dev/null
browser_open wide.html
expect_page 'all("#from-a-to-b .plot").slice(0, 2).map((plot) =>
	[plot.style.getPropertyValue("--right"), plot.querySelector(".beyond") != null])' '. == [["100%", false], ["75%", true]]'
expect_page 'text("#from-a-to-b tbody tr:nth-child(2)")' 'test("above -[0-9.]+%")'
