#!/bin/sh
# A profile's page, in a real browser.
# packages: chromium chromium-driver curl
# seconds: 10
. "$TESTS/lib.sh"
. "$TESTS/helpers/profile.sh"
. "$TESTS/helpers/browser.sh"

names='texts("#profile td.name")'
boxes='Object.fromEntries(all(".flame > div").reverse().map((box) =>
	[box.textContent, Math.round(100 * box.offsetWidth / box.parentNode.offsetWidth)]))'
box() { printf '.flame > [aria-label^="%s,"]' "$1"; }

planted_profile >p.json
hwtally report p.json --html p.html
browser_start
browser_open p.html

test_case "the table has the rows and the remainder, and sorts"
expect_sound_page
expect_page "$names" '. == ["solve", "walk", "libz.so.1+0x1000", "main", "(samples-lost)", "worker"]'
expect_page 'texts("#profile tbody tr:first-child td")' \
	'.[:7] == ["solve", "59.4%", "3.0", "65.3%", "0.6", "600,000", "1,000,000"]'
browser_click '#profile th:nth-child(4) button'
expect_page "$names" '.[:2] == ["main", "solve"]'

test_case "a box is as wide as its share, and a click zooms"
expect_page "$boxes" '.main == 90 and .solve == 65 and .at == 15'
browser_click "$(box solve)"
expect_page "$boxes" '.solve == 100 and .at == 23 and has("worker") == false'
browser_click '#zoom-out'
expect_page "$boxes" '.solve == 65'

test_case "a search marks its matches, and counts nested ones once"
browser_click '#search'
browser_keys W a l
expect_page '[texts(".flame .match"), text("#flame-graph [role=status]")]' \
	'. == [["walk", "walk", "walk", "walk"], "29.7% matches"]'

test_case "the keys move through the graph, and zoom"
browser_keys Tab Down Down Right Enter
expect_page "[$boxes, text('.flame-detail'), document.activeElement.textContent]" \
	'.[0].walk == 100 and (.[1] | test("^walk 23.8% \\(240,000\\)")) and .[2] == "walk"'
browser_keys Escape
expect_page "$boxes" '.solve == 65'

test_case "a line leads to its source, with the counts beside it"
browser_click 'select#by'
browser_keys l Enter
expect_page "$names" '.[2] == "at in solve"'
browser_click '#profile td.name a'
expect_page 'texts(".listing .chosen td")' '. == ["44.6%", "3.0", "44.6%", "0.9", "450,000", "12", "\tsum += grid[column][row];"]'
browser_click '#profile tbody tr:nth-child(2) a'
expect_page 'text("#source")' 'test("lacks lines") and test("29.7%")'

test_case "another event changes every section"
browser_click 'select#event'
browser_keys Down Enter
expect_page "[$names, $boxes, text('.listing')]" '.[0][0] == "walk" and .[1].main == 80 and (.[2] | test("60.0%"))'
expect_sound_page

test_case "hostile and long names stay text, and fit a dark phone"
hostile='</script><img src=//example.invalid/x onerror=alert(1)><!--'
# shellcheck disable=SC2016
planted_profile '.profile.data.names |= map($bad + .) | .profile.data.names[2] = "x<" + "y<int>, " * 500 + "int>::z" |
	.profile.sources[0] |= (.file = $bad + .file | .lines[][1] = $bad * 5)' --arg bad "$hostile" >bad.json
hwtally report bad.json --html bad.html
browser_size 390 800
browser_media dark
browser_open bad.html
expect_sound_page
# shellcheck disable=SC2016
expect_page "[all('img').length, $names, text('.listing .code')]" \
	'.[0] == 0 and .[1][:2] == [$bad + "solve", "x<…>::z"] and .[2] == $bad * 5' --arg bad "$hostile"
browser_tap '.flame > [aria-level="3"]'
expect_page 'one("#zoom-out").disabled' '. == false'

test_case "a narrow box keeps the function's name, and not that of a lambda among its arguments"
planted_profile '.profile.data.names[1] = "sort<std::vector<int>, " + "long, " * 20 + "main()::<lambda(int)> >"' >lambda.json
hwtally report lambda.json --html lambda.html
browser_open lambda.html
expect_page "$boxes" '.["sort<…>"] == 65'

test_case "a profile without stacks, lines or samples still draws"
planted_profile '.profile.stacks = false | .profile.data.frames[][2] = -1' >flat.json
planted_profile '.profile.data |= (.costs = [] | .remainders = []) | .counts[].value = 0' >empty.json
for name in empty flat; do
	hwtally report $name.json --html $name.html
	browser_open $name.html
	expect_sound_page
done
expect_page "[$boxes, text('body')]" '.[0].app == 99 and (.[1] | test("no call stacks") and test("no line numbers"))'
