#!/bin/sh
# What hwtally.exe does around a count, with its driver under Wine: commands, files and intervals.
# packages: @wine
# seconds: 4
. "$TESTS/lib.sh"
. "$TESTS/helpers/driver.sh"

cp "$programs/host-do.exe" 'mesuré 測定.exe'
planted='model work instructions 4000; work llc-references 1000; work llc-misses 250'

# count [OPTION...]
count() {
	run wine_hwtally stat -M llc "$@" -- './mesuré 測定.exe' "$planted"
}

test_case "doctor says yes once the driver runs"
start_machine skylake
load_driver
before=$(controls)
run wine_hwtally doctor --format json
expect_status 0
expect_json "$out" '[.answers | .machine, .uncore, .["msr-read"] | .verdict] == ["yes", "yes", "yes"] and
	any(.findings[]; .cause == "experimental")'

test_case "a result is saved under any name, replaces an old one, and is read on Linux"
for turn in new replaced; do
	count -a --per cpu --format json -o 'итог 😀.json'
	expect_eq "$status" 0 "the status for a $turn file"
	expect_json "$(hwtally report --format json 'итог 😀.json')" '.backend == "kmod" and
		.command[0] == "./mesuré 測定.exe" and
		[.counts[] | select(.event == "llc-misses") | [.cpu, .value]] == [range(4) | [., 250]]'
done
count -C 1 -r 3 --format json -o repeated.json
expect_json "$(cat repeated.json)" '.counts[] | select(.event == "llc-misses") | .runs == [250, 250, 250]'
run hwtally compare repeated.json repeated.json
expect_status 0

test_case "intervals add up to what was planted, in a file or on standard error"
count -a -I 10 --format json -o series.jsonl
expect_status 0
misses='[.[].counts[] | select(.event == "llc-misses") | .value] | add == 1000'
expect_json "$(hwtally report --total --format json series.jsonl)" "[.] | $misses"
run wine_hwtally stat -a -M llc -I 10 --interval-count 3 --format json
expect_json "$err" 'map(.more) == [true, true, null]' --slurp

test_case "no request has waited its turn on a busy CPU"
expect_eq "$(host_do priority)" 15 "the lowest priority"

test_case "the command gets its words, its output and its status"
run wine_hwtally stat -a -M llc -o report.txt -- cmd /c echo 'a b' 'c"d' "e f\\" '' 'g\h'
expect_eq "$(printf %s "$out" | tr -d '\r')" '"a b" "c\"d" "e f\\" "" g\h'
for pair in 3:3 256:255; do
	run wine_hwtally stat -a -M llc -- cmd /c exit "${pair%:*}"
	expect_status "${pair#*:}"
done
run wine_hwtally stat -a -M llc -- absent.exe
expect_status 127
expect_match "$err" "cannot run 'absent.exe'"

test_case "--pin confines the command"
run wine_hwtally stat -C 0 --pin 0 -M llc -- './mesuré 測定.exe' affinity "$planted"
expect_eq "$out" 0x1 "the command's affinity"
expect_no_match "$err" wrong-cpu

test_case "a batch file's word does not become a second command"
printf '@echo [%%1]\r\n' >show.BAT
run wine_hwtally stat -a -M llc -o report.txt -- show.BAT 'a&cd'
expect_eq "$(printf %s "$out" | tr -d '\r')" '["a&cd"]'

test_case "a time limit ends the count, with or without a command"
run wine_hwtally stat -a -M llc --timeout 20 --format json
expect_json "$err" '.elapsed_ns >= 20e6'
run wine_hwtally stat -a -M llc --timeout 20 --format json -- cmd /c 'for /l %i in (1,0,2) do @rem'
expect_json "$err" '.elapsed_ns >= 20e6'

test_case "msr reads, refuses what is not a counter's, and says that a write does not last"
run wine_hwtally msr write --format json -C 1 IA32_PERFEVTSEL0 0x3c
expect_json "$out" '.writes[0].value == "0x3c" and any(.findings[]; .cause == "write-undone")'
expect_restored "$before"
run wine_hwtally msr dump --uncore --format json
expect_json "$out" '[.registers[].cpu] | unique == [0, 1, 2, 3]'
run wine_hwtally msr read 0xc0000082
expect_status 1
expect_match "$err" not-allowed

test_case "where a trace has the counters, the fix is to end it"
host_do 'taken 1'
count -a
expect_match "$err" 'wpr -cancel'

test_case "an event of the Linux kernel says that it needs Linux"
run wine_hwtally stat -a -e page-faults --timeout 10
expect_status 125
expect_match "$err" 'page-faults needs Linux'
unload_driver

test_case "each of an AMD socket's caches is counted"
start_machine zen2
load_driver
run wine_hwtally stat -a -M llc-uncore --per box --format json --timeout 10
expect_json "$err" '[.counts[] | select(.event == "l3_misses") | .socket] == [0, 0, 1, 1]'
unload_driver
