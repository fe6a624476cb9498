#!/bin/sh
# A user's file is replaced only by a whole new one, and only when asked.
. "$TESTS/lib.sh"
. "$TESTS/helpers/software.sh"
. "$TESTS/helpers/results.sh"

for rank in 0 1 2; do rank_file $rank 3000 1500; done
hwtally doctor --snapshot snapshot >/dev/null || true
echo 'x = page-faults:u' >recipes
printf '#!/bin/sh\n' >app
chmod +x app
count='hwtally stat -e page-faults:u'

# refused FILE COMMAND...
refused() {
	cp "$1" before
	file=$1
	shift
	run "$@"
	expect_match "$err" "bad-input.*$file"
	expect test "$status" -ne 0
	expect cmp before "$file"
}

test_case "another kind of file does not replace a saved result or a snapshot"
refused 0.json hwtally report --html ./*.json
refused 0.json hwtally stat -o 0.json -- true
refused 0.json hwtally stat --format csv -o 0.json -- true
refused 0.json hwtally doctor --snapshot 0.json
refused snapshot hwtally stat --format json -o snapshot -- true

test_case "no output replaces an input"
refused app hwtally stat -o app -- ./app
refused app hwtally stat -o app -- wc app
refused app sh -c 'hwtally stat -o app -- wc <app'
refused recipes hwtally stat --metrics-file recipes -M x -o recipes -- true
refused recipes hwtally report --metrics-file recipes -M x --html recipes 0.json
refused recipes hwtally stat -M 'y=1, @recipes' -o recipes -- true
refused recipes hwtally report -M @recipes --html recipes 0.json

test_case "an earlier report is replaced, even in another format or under a word of the command"
for format in table table csv csv json json table; do
	run $count --format $format -o all -- true all
	expect_status 0
done
expect grep -q elapsed all

test_case "a descriptor's file gets each report"
for word in first second third; do
	$count -o /dev/fd/3 -- true $word
done 3>held
expect grep -q third held

test_case "a report keeps the file's mode and a link to it, and survives the file's removal"
echo old >target
chmod 640 target
ln -s target link
$count -o link -- true
expect test -L link
expect_eq "$(stat -c %a target)" 640
expect grep -q page-faults target
$count -o removed -- rm removed
expect grep -q page-faults removed

# Each of these writes the file "folder/file".
result="$count --format json -o folder/file -- true"
table="$count -o folder/file -- true"
csv="$count --format csv -o folder/file -- true"
page='hwtally report --html folder/file 0.json'
snapshot='hwtally doctor --snapshot folder/file'
series="$count -I 10 --format json -o folder/file -- sleep 0.1"
mkdir folder

is_whole() {
	case $1 in
	"$table") grep -q elapsed folder/file ;;
	"$csv") grep -q '^count,' folder/file && [ -z "$(tail -c 1 folder/file)" ] ;;
	"$page") tail -n 1 folder/file | grep -q '</html>' ;;
	*) [ -z "$(tail -c 1 folder/file)" ] && jq -es 'length > 0' folder/file >/dev/null ;;
	esac
}

expect_old_or_whole() {
	[ "$(cat folder/file)" = old ] || expect is_whole "$1"
	expect_eq "$(ls -A folder)" file "what the folder holds"
}

test_case "a file size limit leaves the old file, or none"
for command in "$result" "$table" "$csv" "$page" "$snapshot" "$series"; do
	for limit in 0 40; do
		echo old >folder/file
		# shellcheck disable=SC2086
		expect_match "$(prlimit --fsize=$limit $command 2>&1)" 'File too large'
		expect_eq "$(cat folder/file)" old
		rm folder/file
		# shellcheck disable=SC2086
		expect_match "$(prlimit --fsize=$limit $command 2>&1)" 'File too large'
		expect_eq "$(ls -A folder)" ''
	done
done

test_case "a series that reaches the limit ends with a whole line"
# shellcheck disable=SC2086
run prlimit --fsize=4000 $count -I 10 --format json -o folder/file -- sh -c \
	'until [ -s folder/file ]; do sleep 0.01; done; for _ in $(seq 60); do sleep 0.01; done'
expect_status 125
expect is_whole "$series"

test_case "a failure at each write leaves the old file or a whole new one"
for command in "$result" "$table" "$csv" "$page" "$snapshot" "$series"; do
	call=0
	while call=$((call + 1)); do
		echo old >folder/file
		# shellcheck disable=SC2086
		run fail-write $call $command
		expect_old_or_whole "$command"
		grep -q '^fail-write: failed' "$err_file" || break
		expect_match "$err" 'No space left'
		expect test "$status" -ne 0
	done
	expect_between $call 4 200 "the runs of $command"
	expect is_whole "$command"
done

test_case "a failure at each write of catalog add leaves the old index"
export XDG_DATA_HOME="$tmp/data"
mkdir catalog
printf 'Family-model,Version,Filename,EventType\nGenuineIntel-6-FF,V1,/a.json,core\n' >catalog/mapfile.csv
echo '[{ "EventName": "OLD", "EventCode": "1" }]' >catalog/a.json
run hwtally catalog add catalog
cp -r data old-data
sed -i s/OLD/NEW/ catalog/a.json
call=0
while call=$((call + 1)); do
	run fail-write $call hwtally catalog add catalog
	grep -q '^fail-write: failed' "$err_file" || break
	expect_match "$err" 'No space left'
	expect_status 1
	expect diff -r old-data data
done
expect_between $call 4 200 "the runs of catalog add"
expect_status 0
expect grep -rq NEW data

test_case "a file in a folder that is closed to us is still written, and only whole"
seq 1000 >folder/file
chmod 555 folder
defer "chmod 755 '$tmp/folder'"
unprivileged=
[ "$(id -u)" -ne 0 ] || unprivileged='setpriv --bounding-set=-dac_override'
# shellcheck disable=SC2086
{
	expect_not $unprivileged touch folder/other 2>/dev/null
	expect_match "$($unprivileged prlimit --fsize=40 $result 2>&1)" 'File too large'
	expect_eq "$(cat folder/file)" "$(seq 1000)"
	expect $unprivileged $result
}
expect_json "$(cat folder/file)" '.schema == 1'
