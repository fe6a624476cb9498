#!/bin/sh
# Input past each stated limit is refused, within a cap on memory and one on CPU time.
# shellcheck disable=SC2016,SC3045
. "$TESTS/lib.sh"
. "$TESTS/helpers/results.sh"

export XDG_DATA_HOME="$tmp/data"
machine=$TESTS/fuzz/seeds/snapshots/skylake-sp
mebibytes=256

capped() (
	ulimit -v $((mebibytes * 1024))
	ulimit -t 5
	exec "$@"
)

# refused MESSAGE ARGUMENT...: hwtally says why, and is not killed.
refused() {
	message=$1
	shift
	run capped hwtally "$@"
	expect_between "$status" 1 125 "exit status"
	expect_match "$out$err" "$message"
}

# lines COUNT FORMAT: the format may use the line's number twice, and then the next one.
lines() {
	awk -v count="$1" -v format="$2" 'BEGIN { for (i = 0; i < count; i++) printf format, i, i, i + 1 }'
}

# endless START REST MESSAGE ARGUMENT...: standard input has no end.
endless() {
	{ printf %s "$1" && yes "$2"; } 2>/dev/null | (shift 2 && refused "$@") || :
}

formula() {
	refused "$1" encode --machine "$machine" -M "x=$2"
}

recipes() {
	refused "$1" encode --machine "$machine" -M @recipes
}

script() {
	refused "$1" explain --machine "$machine" --script script
}

truncate -s 20G huge

test_case "an event has 511 characters, and a list 4,096 events"
refused '511' encode --machine "$machine" "cpu/$(lines 1000 inv,)event=1/"
refused '4096' encode --machine "$machine" "$(lines 4096 r1,)r1"
refused '4096' stat -e "$(lines 4096 cs,)cs" -- true

test_case "CPUs are numbered below 8,192"
refused '819[12]' explain --machine "$machine" -C 0-4000000000 0x186 0
echo 'CPU 4000000000:' >dump
refused '819[12]' info --machine dump

test_case "a dump or a snapshot has 64 MiB"
refused '64 MiB' info --machine huge
endless '{"facts":[' '{},' '64 MiB' info --machine -

test_case "a catalog's file has 64 MiB"
mkdir -p catalog/SKX/events
printf '%s\n' Family-model,Version,Filename,EventType \
	GenuineIntel-6-55,V1,/SKX/events/core.json,core >catalog/mapfile.csv
ln huge catalog/SKX/events/core.json
refused '64 MiB' catalog add catalog
ln -f huge catalog/mapfile.csv
refused '64 MiB' catalog add catalog

test_case "a formula nests 100 deep, and has 50,000 terms and 500 events"
formula '100' "$(lines 50000 '(')1"
formula '100' "$(lines 5000 '1 if 1 else ')1"
formula '50000 terms' "$(lines 30000 1+)1"
formula '500 events' "$(lines 501 'r1%03x+')1"
{ lines 30 '# %d\nlet m%d = 1 + m%d\n' | sed 's/= 1 + \(.*\)/= \1 * \1/' &&
	printf 'let m30 = cycles\nx = m0\n'; } >recipes
recipes '50000 terms'

test_case "metrics and groups nest 32 deep, and never in a cycle"
{ lines 1000 '# %d\nm%d = m%d\n' && echo 'm1000 = cycles'; } >recipes
recipes '32'
{ lines 1000 '# %d\ngroup g%d = g%d\n' && printf 'group g1000 = x\nx = cycles\n'; } >recipes
refused '32' encode --machine "$machine" -M @recipes,g0
printf 'a = b\nb = a\n' >recipes
recipes 'itself|cycle'

test_case "recipes have 1 MiB and 10,000 definitions, and a selection 2,000 metrics"
refused '1 MiB' encode --machine "$machine" -M @huge
lines 10001 'let m%d = 1\n' >recipes
recipes '10000 definitions'
lines 2001 'm%d = cycles\n' >recipes
recipes '2000 (metrics|members)'

test_case "a script has 256 KiB, 20,000 commands, 100,000 accesses and 200 selectors"
refused '256 KiB' explain --machine "$machine" --script huge
endless '' 'rdmsr 0xc1' '256 KiB' explain --machine "$machine" --script -
echo 'for a in {1..999}; do for b in {1..999}; do for c in {1..999}; do rdmsr 0xc1; done; done; done' >script
script 'past a limit'
lines 13000 'wrmsr -a 0xc1 0\n' >script
script 'past a limit'
lines 201 'wrmsr 0x186 0x43%04x\n' >script
script 'past a limit'
{ echo a=xx && lines 60 'a=$a$a\n' && echo 'rdmsr $a'; } >script
script 'past a limit'
{ lines 100 '{ ' && echo 'rdmsr 0xc1' && lines 100 '}\n'; } >script
script 'past a limit'

test_case "a result has 64 MiB, 4,096 events and findings, and 1,024 levels of regions"
count='{"event":"cycles","value":1,"status":"counted"},'
endless '{"schema":1,"counts":[' "$count" '64 MiB' report -
endless '{"schema":1,"backend":"' 'text' '64 MiB' report -
rank_file 0 1 1 '.counts = [range(4097) | count("e\(.)"; 1)]'
refused '4096' report 0.json
rank_file 0 1 1 '.findings = [range(4097) | {cause: "x", severity: "note", message: "\(.)"}]'
refused '4096 findings' report 0.json
rank_file 0 1 1 '.regions = [range(1026) | {name: "r", depth: ., calls: 1, time_ns: 1, exclusive_ns: 1, counts: []}]'
refused '1024 levels' report 0.json

test_case "a page holds 8,192 series"
series_of 1 8192 '{value: 1}' >series.json
refused '8192' report --html page.html series.json
expect_not test -e page.html

test_case "a command is run 100,000 times, and an interval lasts a day"
refused '100,?000' stat -r 100001 -e cs -- touch ran
refused '100,?000' compare -r 100001 -e cs 'touch ran' 'touch ran'
refused '86,?400,?000' stat -I 86400001 -e cs -- touch ran
expect_not test -e ran

test_case "regions count 32 events"
if can_count -e cs:uk; then
	refused '32 events' stat --regions -e "$(lines 32 cs,)cs" -- touch ran
	expect_not test -e ran
else
	skip_case "$refusal"
fi

# past_limit MESSAGE SCENE...: the program runs on, and the result says what was left out.
past_limit() {
	message=$1
	shift
	run capped hwtally stat --regions --format csv -e page-faults:u -- region-work "$@"
	expect_status 0
	expect_match "$err" "$message"
}

test_case "regions nest 1,000 deep, and have 16,384 names of 511 bytes"
if can_count -e page-faults:u; then
	past_limit 'region-limit.*1000 levels' recursive 1001
	past_limit 'region-limit.*more than 16384' many 16385
	past_limit 'region-name.*511 bytes' named "$(lines 512 x)"
else
	skip_case "$refusal"
fi
