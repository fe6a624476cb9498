#!/bin/sh
# hwtally.exe without its driver, under Wine, beside the program for Linux.
# packages: @wine
# seconds: 20
. "$TESTS/lib.sh"
. "$TESTS/helpers/wine.sh"
need_shared_data cpuid
start_wine
samples=$TESTS/interface/samples
skylake=$SHARED_DATA/cpuid/skylake-sp.txt

# same ARGUMENT...: both programs print the same bytes, and end with the same status.
same() {
	_linux=0 _windows=0
	hwtally "$@" >linux.out 2>linux.err || _linux=$?
	wine_hwtally "$@" >windows.out 2>windows.err || _windows=$?
	sed -i 's,Z:/,/,g' windows.out windows.err # Wine's drive for the whole file system
	expect_eq "$_windows" "$_linux" "the status of $*"
	expect_eq "$(diff linux.out windows.out | head -n 8)" "" "the difference in $*"
	expect_eq "$(diff linux.err windows.err | head -n 8)" "" "the difference in the errors of $*"
}

# works ARGUMENT...: the same, where failing alike would prove nothing.
works() {
	same "$@"
	expect_eq "$_windows" 0 "the status of $*"
	expect test -s windows.out
}

test_case "every dump gives the same JSON as on Linux"
for dump in "$SHARED_DATA"/cpuid/*.txt; do
	works info --format json --machine "$dump"
	works list --format json --machine "$dump" '*'
	works list --metrics --format json --machine "$dump"
	same encode --format json --machine "$dump" -M llc,llc-uncore
	same encode --format json --machine "$dump" -e cycles:u,llc-misses,mem:0x7fff00001000:x
	same explain --format json --machine "$dump" 0x38f 0x70000000f
	same doctor --format json --machine "$dump"
done

test_case "tables, CSV, help and patterns are the same"
works --version
works list --help
works info --machine "$skylake"
works list --machine "$skylake" 'MEM_LOAD*.L[12]_?IT'
works encode --format csv --machine "$skylake" -M llc,llc-uncore
works explain --machine "$skylake" 0x186 0x43412e
works doctor --causes
same doctor --format json --machine "$samples/snapshot-1.json"
same info --machine absent.txt

test_case "a vendor's map selects the same files"
cp -r "$samples/catalog" vendor
statuses=
for pattern in 'GenuineIntel-6-(4E|5[5E])' 'GenuineIntel-6-55-[0-4]' 'GenuineIntel-6-55-[5-9A-F]' \
	'GenuineIntel-6-[[:xdigit:]]+' 'AuthenticAMD-2[35]-.*' 'GenuineIntel-6-(5|4)?'; do
	sed "2,\$s/^[^,]*/$pattern/" "$samples/catalog/mapfile.csv" >vendor/mapfile.csv
	same list --format json --machine "$skylake" --catalog vendor '*'
	statuses=$statuses$_windows
done
expect_eq "$statuses" 001011 "which patterns miss the processor"

test_case "results from Linux are reported and compared alike"
for result in "$samples"/result-*; do
	for format in table json csv; do
		works report --format $format "$result"
	done
	hwtally report --html linux.html "$result" >/dev/null 2>&1
	wine_hwtally report --html windows.html "$result" >/dev/null 2>&1
	expect cmp linux.html windows.html
done
for name in before after; do
	hwtally stat -r 5 -e task-clock:u,page-faults:u --format json -o $name.json -- true ||
		cp "$samples/result-1.json" $name.json
done
works compare before.json after.json
works compare --format markdown before.json after.json
# The two systems' functions of mathematics may differ in the last of 17 digits.
hwtally compare --format json before.json after.json >linux.out
# shellcheck disable=SC2016 # jq's variables
expect_json "$(wine_hwtally compare --format json before.json after.json)" '
	. as $ours | $linux[0] as $theirs | [paths] == [$theirs | paths] and
	all(paths(scalars); . as $path | [$ours, $theirs | getpath($path)] as [$a, $b] |
		$a == $b or (($a - $b) | fabs) < 1e-9 * (1 + ($a | fabs)))' --slurpfile linux linux.out

test_case "paths and names beyond ASCII work"
mkdir 'mesuré 測定'
jq '.command = ["./größe", "測定 😀"] | .counts[0].event = "größe 測定"' "$samples/result-1.json" \
	>'mesuré 測定/вход 😀.json'
works report 'mesuré 測定/вход 😀.json'
expect grep -q 'größe 測定' windows.out
hwtally report --html linux.html 'mesuré 測定/вход 😀.json' >/dev/null
for turn in new replaced; do
	run wine_hwtally report --html 'mesuré 測定\выход.html' 'mesuré 測定/вход 😀.json'
	expect_eq "$status" 0 "the status for a $turn file"
	expect cmp linux.html 'mesuré 測定/выход.html'
	echo old >'mesuré 測定/выход.html'
done
works report --format json 'mesuré 測定/вход 😀.json'
run wine_hwtally report --format json 'mesuré 測定\вход 😀.json'
expect_eq "$out" "$(cat linux.out)"
expect_eq "$(find 'mesuré 測定' -type f | wc -l)" 2 "the number of files"
works compare 'mesuré 測定' 'mesuré 測定'

test_case "a console shows them too, in tables, in CSV and in errors"
# on_console ARGUMENTS: without the sequences by which Wine moves the terminal's cursor.
on_console() {
	NO_COLOR=1 script -qc "stty cols 200; wine '$WINDOWS_BUILD/hwtally.exe' $1" /dev/null </dev/null |
		sed -E 's/\x1b\[[0-9]*C/ /g; s/\x1b\[[?0-9;]*[A-Za-z]//g'
}
run on_console "report 'mesuré 測定/вход 😀.json'"
expect_match "$out" 'during ./größe'
expect_match "$out" '10 +größe 測定'
expect_match "$(on_console "report --format csv 'mesuré 測定/вход 😀.json'")" 'größe 測定'
expect_match "$(on_console 'report нет.json')" 'cannot open нет.json'

test_case "an input is never overwritten, under whichever name"
cp before.json kept.json
run wine_hwtally report --html '.\KEPT.json' kept.json
expect_match "$err" 'would overwrite'
expect cmp before.json kept.json

test_case "doctor says that this is untested, and that the driver is absent"
run wine_hwtally doctor --format json --snapshot here.json
expect_status 1
expect_json "$out" '.answers.machine.causes | index("driver-missing") != null'
expect_json "$out" '.findings[] | select(.cause == "experimental") | .message + .fix |
	test("never run on Windows or on a real PMU.*signing, access control, affinity, IRQL and sleep.*test machine")'
expect_eq "$(hwtally doctor --format json --machine here.json)" "$out" "what Linux makes of the snapshot"
for command in 'stat -a -e instructions --timeout 10' 'msr read 0x38f'; do
	# shellcheck disable=SC2086 # a command with its arguments
	run wine_hwtally $command
	expect_match "$err" 'driver-missing'
done

test_case "doctor names a missing right, test signing, Hyper-V and virtualization-based security"
# causes_with DRIVER ELEVATED TEST-SIGNING VBS HYPERVISOR: the driver is an errno, or "" if it opens.
causes_with() {
	jq --argjson driver "$1" --arg elevated "$2" --arg signing "$3" --arg vbs "$4" --arg id "$5" '
		.facts += {"probe writing /dev/hwtally": $driver, "/sys/windows/elevated": $elevated,
			"/sys/windows/test-signing": $signing, "cpuid 40000000.0": ("40000005 " + $id),
			"/sys/windows/virtualization-based-security": $vbs, "cpuid 40000100.0": "0 0 0 0"} |
		.facts["cpuid 1.0"] |= .[:18] + "8" + .[19:]' here.json >changed.json
	wine_hwtally doctor --format json --machine changed.json | jq -r '[.findings[].cause |
		select(test("driver|signing|hyper-v|security"))] | sort | join(" ")'
}
hyper_v='7263694d 666f736f 76482074'
expect_eq "$(causes_with '""' on on off '0 0 0')" ""
expect_eq "$(causes_with 2 on on off '0 0 0')" driver-missing
expect_eq "$(causes_with 13 off on off '0 0 0')" driver-permission
expect_eq "$(causes_with 2 off off off '0 0 0')" "driver-missing driver-permission test-signing-off"
expect_eq "$(causes_with '""' on on on "$hyper_v")" "hyper-v virtualization-based-security"

test_case "anything else says that it needs Linux"
while read -r command; do
	# shellcheck disable=SC2086 # a command with its arguments
	run wine_hwtally $command </dev/null
	expect_match "$err" 'needs Linux'
	expect test "$status" -ne 0
done <<'END'
catalog list
profile -- cmd
program -e cycles
restore
validate
watch
compare cmd cmd.exe
stat -p 8
stat -G web -- cmd
stat --per thread -- cmd
stat -a --per node -- cmd
stat --regions -- cmd
stat --estimate -- cmd
stat --backend perf -- cmd
stat --backend msr -a -- cmd
END

test_case "nothing is read from /sys, /proc or /dev, which Wine would find"
# Wine's trace names each file that the program asks for, whether or not it exists.
linux_files() {
	WINEDEBUG=-all,trace+file wine_hwtally "$@" 2>&1 >/dev/null </dev/null |
		grep -iE ':(NtCreateFile|lookup_unix_name|nt_to_unix_file_name[a-z_]*|CreateFileW|FindFirstFileExW) .*[\\/"](sys|proc|dev|run)[\\/]' || true
}
expect_match "$(linux_files info --machine 'Z:\proc\version')" 'proc' # The trace does show such a file.
for command in info list 'list --metrics' doctor 'doctor --probe' 'encode -e cycles,sched:sched_switch' \
	'explain 0x186 0x43412e' 'msr dump' 'stat -a -M llc -- cmd /c exit' 'report before.json' \
	'compare before.json after.json'; do
	# shellcheck disable=SC2086 # a command with its arguments
	expect_eq "$(linux_files $command)" "" "what $command opens"
done
expect_json "$(cat here.json)" '[.facts | to_entries[] | select(.value | type == "string" and . != "") | .key |
	select(test("/(sys|proc|dev)/") and (test("^/sys/windows/") | not))] == ["/sys/devices/system/cpu/online"]'
