#!/bin/sh
# The views of a saved profile, whose costs are planted.
. "$TESTS/lib.sh"
. "$TESTS/helpers/profile.sh"

planted_profile >p.json
misses='[.profile.rows[] | select(.counts[0].value > 0) | [name, .counts[0].value / 1000]]'

# expect_rows BY NAME ROWS: the misses in thousands, for each row's NAME.
expect_rows() {
	run hwtally report p.json --by "$1" --format json
	expect_json "$out" "def name: $2; $misses == $3 and .profile.by == \"$1\""
	expect_json "$out" '[.profile.rows[].counts[0], .profile.remainder[] | .value] | add == 1010000'
}

test_case "code without a name is called after its module, or else after the cause"
for pair in 'kernel:unknown in kernel' 'unknown:stripped'; do
	# shellcheck disable=SC2016 # jq's variable
	planted_profile '.profile.data |= (.names[8] = $name | .frames[10][7] = 0)' \
		--arg name "[${pair%:*}]" >nameless.json
	run hwtally report nameless.json
	expect_match "$out" " \[${pair#*:}\] "
done

test_case "each grouping has its rows, largest first, and adds up with the remainder"
expect_rows function .function '[["solve", 600], ["walk", 300], ["[unknown]", 90], ["main", 10]]'
expect_rows line .line '[[12, 450], [20, 300], [4, 150], [null, 90], [32, 10]]'
expect_rows file .file '[["/src/app.c", 760], ["/src/grid.h", 150], [null, 90]]'
expect_rows module .module '[["app", 910], ["libz.so.1", 90]]'
expect_rows thread '[.thread, .tid]' '[[["app", 70], 910], [["helper", 71], 90]]'

test_case "a row has its share, samples, margin, total and metric"
hwtally report p.json --format json >function.json
expect_json "$(cat function.json)" '.profile.rows[0] | has("line") == false and
	.file == "/src/app.c" and .metrics == [{name: "llc-miss-ratio", value: 0.6, status: "counted"}] and
	(.counts[0] | .samples == 600 and .inclusive == 660000 and (.share - 60 / 101 | fabs) < 1e-8 and
		(.margin - 0.03 | fabs) < 0.0005)'

test_case "a recursive function gets its total once"
expect_json "$(cat function.json)" '.profile.rows[1].counts[0].inclusive == 300000'

test_case "a row with few samples says so, and an unknown one says why"
expect_json "$(cat function.json)" '.profile.rows[3] |
	.counts[0].cause == "few-samples" and .metrics[0].status == "suspect"'
expect_json "$(cat function.json)" '.profile.rows[2] | .cause == "stripped" and .address == "0x1000"'

test_case "an event without any sample gives no row a metric of zero"
planted_profile '.profile.data |= (.costs |= map(select(.[2] == 1)) | .remainders = [[0, 12, 1010000]])' >none.json
run hwtally report none.json --format json
expect_json "$out" '[.profile.rows[].metrics[]] | length > 0 and all(.value == null and .cause == "not-sampled")'

test_case "rows that lack much of an event have suspect metrics"
planted_profile '.counts[0].value += 500000 | .profile.data.remainders[0][2] += 500000' >lost.json
run hwtally report lost.json --format json
expect_json "$out" '.profile.rows[0].metrics[0] | .status == "suspect" and .cause == "samples-lost"'

test_case "writing and reading lose nothing"
hwtally report p.json --by line --format json >line.json
run hwtally report line.json --by function --format json
expect_eq "$out" "$(cat function.json)"

test_case "a profile with only rows opens"
jq 'del(.profile.data) | .profile |= {by, rows}' line.json >rows.json
run hwtally report rows.json --by module --format json
expect_json "$out" "def name: .module; $misses == [[\"app\", 910], [\"libz.so.1\", 90]] and
	.profile.remainder[0].value == 10000"

test_case "the table has callers, totals, the remainder and the top line"
run hwtally report p.json
expect_match "$out" '^59\.4% +3\.0 +65\.3% +600,000 +0\.6000 +1,000,000 +solve +app\.c:12$'
expect_match "$out" '^ +80% from +main$'
expect_match "$out" '^ +20% from +solve$'
expect_match "$out" '^ 1\.0% .* ~10,000 +~1\.000 .* main'
expect_match "$out" '^ 1\.0% +10,000 +0 +\(samples-lost\)$'
expect_match "$out" '^90\.1% +1\.0% +main +app$'
expect_no_match "$out" '% +worker +app$'
expect_match "$out" '^app\.c:12:  sum \+= grid\[column\]\[row\];$'

test_case "a function's top line is the one that uses a system header's code"
planted_profile '.profile.data |= (.names[7] = "/usr/include/grid.h" | .costs[0][3] = 50000 | .costs[2][3] = 550000)' >header.json
run hwtally report header.json
expect_match "$out" ' solve +app\.c:11$'

test_case "--top sums the rest, and --sort takes another event"
run hwtally report p.json --top 1 --sort LLC-References
expect_match "$out" '^60\.0% .* walk '
expect_match "$out" '^40\.0% +2,000,000 +700,000 +\(3 more\)$'

test_case "-M gives rows a new metric, but not a rate"
run hwtally report p.json -M 'hits=llc-references - llc-misses,rate=llc-misses / duration_time' --format json
expect_json "$out" '.profile.rows[0].metrics | map({(.name): .value}) | add == {"llc-miss-ratio": 0.6, hits: 400000}'
expect_json "$out" '.metrics | any(.name == "rate" and .value == 1010000)'

test_case "--annotate puts inlined code on the line of its call"
run hwtally report p.json --annotate solve
expect_match "$out" '^14\.9% .* 150,000 +0\.3000 .* 11 +sum \+= at\(i\);$'
expect_match "$out" '^44\.6% .* 450,000 +0\.9000 .* 12 +sum \+= grid'
expect_match "$out" '^ +5\.9% +13 +walk\(0\);$'
expect_match "$out" 'source-stored'

test_case "--annotate says why there is no source"
for function in walk at libz.so.1+0x1000; do
	run hwtally report p.json --annotate $function
	expect_match "$out" '^warning: no-source'
done
planted_profile '.profile.sources[0].cause = "source-changed"' >changed.json
run hwtally report changed.json --annotate solve
expect_match "$out" '^warning: source-changed'

test_case "a path in a profile is never opened"
yes 'the secret' | head -50 >secret.c
# shellcheck disable=SC2016
planted_profile '.profile.data.names[6] = $path | .profile.sources = [{file: $path, lines: []}]' \
	--arg path "$tmp/secret.c" >path.json
hwtally report path.json --html path.html
hwtally report path.json --annotate solve >path.txt
expect grep -q secret.c path.txt
expect_not grep -q 'the secret' path.html path.txt

test_case "folded stacks add up to the count"
run hwtally report p.json --format folded
expect_eq "$out" 'main;solve 450000
main;solve;at 150000
main;walk;walk;walk 240000
main;solve;walk 60000
worker;libz.so.1+0x1000 90000
main 10000
[samples-lost] 10000'
run hwtally report p.json --format folded --by thread
expect_match "$out" '^helper-71;worker;libz'
run hwtally report p.json --format folded --by line
expect_match "$out" '^main \(app\.c:30\);solve \(app\.c:12\) 450000$'

test_case "CSV has a line for each number"
run hwtally report p.json --by line --format csv
expect_match "$out" '^row,llc-misses,,150000,,counted,,0\.1485[0-9]*,[0-9.]+,150,150000,at,solve,app,/src/grid\.h,4,'
expect_match "$out" '^row-metric,,llc-miss-ratio,0\.9,ratio,counted,,,,,,solve,,app,/src/app\.c,12,'
expect_match "$out" '^remainder,llc-misses,,10000,,counted,samples-lost,'

test_case "a long C++ name loses its arguments, and is found without them"
planted_profile '.profile.data.names[1] = "bool ns::Grid<" + ("std::vector<int, std::allocator<int> >, " * 30) +
	"int>::operator<(ns::Cell const&, int) const"' >long.json
run hwtally report long.json
expect_match "$out" ' bool ns::Grid<\.\.\.>::operator<\(ns::Cell const&, int\) const +app\.c:12$'
expect_between "$(wc -L <"$out_file")" 80 165
run hwtally report long.json --annotate 'Grid::operator<'
expect_match "$out" ' 12 +sum \+= grid'

test_case "a narrow terminal loses columns from the right, and no line is too long"
if command -v script >/dev/null; then
	NO_COLOR=1 script -qc 'stty cols 80; hwtally report long.json; hwtally report p.json --annotate solve' \
		/dev/null </dev/null | tr -d '\r' >narrow
	expect_between "$(wc -L <narrow)" 70 80
	expect_match "$(cat narrow)" '^A wider terminal'
	expect_match "$(cat narrow)" 'Grid.*::operator<.* app\.c:12$'
else
	skip_case "script is not installed"
fi

test_case "names and source stay text"
planted_profile '"=1+1;\u001b[2J\nfn=x\u009b" as $bad | .command = [$bad] |
	.profile.data.names |= map(. as $name | $bad + $name) |
	.profile.sources[0] |= (.file = $bad + .file | .lines[][1] = $bad)' >bad.json
for view in '--by function' '--by line' '--by file' '--by module' '--by thread' \
	'--format csv' '--format folded' '--format callgrind'; do
	# shellcheck disable=SC2086
	hwtally report bad.json $view >>all.txt
done
hwtally report bad.json --annotate "$(jq -r '.profile.data.names[1]' bad.json)" >>all.txt
expect grep -q '1+1' all.txt
expect_not env LC_ALL=C grep -q "$(printf '\033\\|\302\233')" all.txt
run hwtally report bad.json --format csv
expect_no_match "$out" '(^|,)"?=1'
run hwtally report bad.json --format folded
expect_eq "$(awk -F';' '{ n += NF } END { print NR, n }' "$out_file")" '7 16'
run hwtally report bad.json --format callgrind
expect_no_match "$out" '^fn=x'

test_case "a profile that is cut or inconsistent is refused"
for damage in '.costs |= .[1:]' '.costs[0][3] += 1' '.costs[0][0] = 13' '.costs[0][1] = 2' \
	'.costs[0][2] = 2' '.stacks[1][0] = 1' '.stacks[0][1] = -2' '.frames[0][0] = 13' \
	'.frames[0] |= .[:4]' '.names[0] = 1' 'del(.threads)' '.version = 2'; do
	planted_profile ".profile.data |= ($damage)" >damaged.json
	run hwtally report damaged.json
	expect_status 1
	expect_match "$err" 'bad-file: damaged.json:1: the profile'
done
head -c 2000 function.json >cut.json
run hwtally report cut.json
expect_match "$err" 'bad-file: .*cut short'

test_case "a view that the file cannot give names the cause"
run hwtally report p.json --annotate slove
expect_match "$err" 'did you mean solve'
run hwtally report p.json --sort cycles
expect_match "$err" 'choose one of llc-misses, llc-references'
planted_profile 'del(.profile)' >counts.json
run hwtally report counts.json --format folded
expect_status 1
expect_match "$err" 'needs a profile'

test_case "the profiles of a job's ranks merge, and their threads stay apart"
planted_profile '.job = {rank: 0, ranks: 2, host: "a"}' >0.json
planted_profile '.job = {rank: 1, ranks: 2, host: "b"} | .counts |= reverse |
	.profile.events |= reverse | .profile.sources[0].lines += [[20, "step();"]]' >1.json
hwtally report 0.json 1.json --format json >job.json
expect_json "$(cat job.json)" "def name: .function; ${misses}[0] == [\"solve\", 1200] and
	.profile.remainder[0].value == 20000 and .profile.rows[0].metrics[0].value == 0.6 and
	(.profile.sources[0].lines | length == 6)"
run hwtally report job.json --by thread --format json
expect_json "$out" '[.profile.rows[].thread][:2] == ["app (rank 0)", "app (rank 1)"]'
