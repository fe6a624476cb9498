#!/bin/sh
# Catalogs in both layouts: found, indexed, saved in other ways, and broken.
. "$TESTS/lib.sh"
. "$TESTS/helpers/dump.sh"

export XDG_DATA_HOME="$tmp/data"
intel_dump future 0x000f06f2
intel_dump other 0x000f06e0
amd_dump zen1 0x00800f11
amd_dump zen2 0x00830f10

mkdir -p clean/NEW linux/arch/x86/old linux/arch/x86/new
cat >clean/mapfile.csv <<'END'
Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name
GenuineIntel-6-FF-[01],V1,/NEW/early.json,core,,,
GenuineIntel-6-FF-[23],V1,/NEW/core.json,core,,,
GenuineIntel-6-FF-[23],V1,/NEW/uncore.json,uncore,,,
GenuineIntel-6-F,V1,/NEW/early.json,core,,,
END
cat >clean/NEW/core.json <<'END'
{ "Header": {},
  "Events": [
    { "EventName": "WIDGETS.MADE", "EventCode": "0xab", "UMask": "0x0c", "CounterMask": "10",
      "Counter": "1,2", "Errata": "XYZ001", "BriefDescription": "Widgets\tthat were\nmade" },
    { "EventName": "ALONE", "EventCode": "0x11", "UMask": "0x01", "TakenAlone": "1" },
    { "EventName": "ODD.REGISTER", "EventCode": "0x12", "MSRIndex": "0x999", "MSRValue": "0x1" }
  ]
}
END
echo '[{ "EventName": "WIDGETS.MADE", "EventCode": "0x01" }]' >clean/NEW/early.json
echo '[{ "EventName": "UNC_W.ALL", "Unit": "CHA", "EventCode": "0x35", "UMask": "0x01",
	"UMaskExt": "0xC001FE", "Counter": "0,1" }, { "EventName": "UNC_W.PORT", "Unit": "IIO",
	"EventCode": "0xc2", "UMask": "0x7001004", "PortMask": "0x1", "FCMask": "0x7" }]' >clean/NEW/uncore.json
cat >linux/arch/x86/mapfile.csv <<'END'
Family-model,Version,Filename,EventType
AuthenticAMD-23-([12][0-9A-F]|[0-9A-F]),v1,old,core
AuthenticAMD-23-[[:xdigit:]]+,v1,new,core
END
echo '[{ "EventName": "gadgets", "EventCode": "0x41" }]' >linux/arch/x86/old/a.json
echo '[{ "EventName": "gadgets", "EventCode": "0x142" }, { "EventName": "only_new", "EventCode": "1" }]' \
	>linux/arch/x86/new/a.json

encode() {
	run hwtally encode --format json --machine future "$@"
}

fresh_copy() {
	rm -rf copy
	cp -r clean copy
}

test_case "core and uncore events, with their limits and errata"
encode --catalog clean widgets:made UNC_W.ALL
expect_json "$out" '[.events[] | [.pmu, .config, .counters]] ==
	[["cpu", "0xa000cab", ["pmc1", "pmc2"]], ["uncore_cha", "0xc001fe00000135", ["pmc0", "pmc1"]]]'
expect_json "$out" '.findings[0].message | test("XYZ001")'
reference=$out
encode --catalog clean UNC_W.PORT
expect_json "$out" '.events[0].config == "0x70010000004c2"'
encode --catalog clean ALONE branches cycles
expect_json "$out" '.passes == 2 and (.findings[0].message | test("ALONE must be counted alone"))'
encode --catalog clean ra000cab
expect_json "$out" '.events[0].names == ["WIDGETS.MADE"]'
run hwtally list --machine future --catalog clean 'that were made'
expect_match "$out" '^WIDGETS.MADE +cpu +0xa000cab +pmc1-2 .*errata: XYZ001'

test_case "an event with a register that hwtally does not know is missing"
encode --catalog clean ODD.REGISTER
expect_status 1
expect_json "$out" '.events == [] and .findings[0].cause == "unsupported-event"'

test_case "a name that a catalog has twice is counted once"
fresh_copy
sed -i /ALONE/p copy/NEW/core.json
encode --catalog copy ALONE cpu/ALONE/
expect_json "$out" '[.events[].event] == ["ALONE", "cpu/ALONE/"]'

test_case "of Linux's rows, the first that fits is taken"
for folder in linux linux/arch linux/arch/x86; do
	encode --catalog $folder --machine zen1 gadgets
	expect_json "$out" '.events[0].config == "0x41"'
done
encode --catalog linux --machine zen1 only_new
expect_status 1
encode --catalog linux --machine zen2 gadgets
expect_json "$out" '.events[0].config == "0x100000042"'

test_case "each core type of an Arm machine has its own files"
mkdir -p arm/big arm/little
printf '0x00000000410fd0%s0,v1,%s,core\n' 5 little b big >arm/mapfile.csv
echo '[{ "EventName": "GEARS", "EventCode": "0xc1" }]' >arm/little/a.json
echo '[{ "EventName": "GEARS", "EventCode": "0xd2" }]' >arm/big/a.json
jq -n '"/sys/devices/system/cpu" as $cpus | "/sys/bus/event_source/devices" as $pmus |
	{hwtally_snapshot: 1, facts: {"\($cpus)/online": "0-1", "list \($pmus)": "armv8_a\narmv8_b",
	"\($cpus)/cpu0/regs/identification/midr_el1": "0x412fd050",
	"\($cpus)/cpu1/regs/identification/midr_el1": "0x414fd0b0",
	"\($pmus)/armv8_a/type": "8", "\($pmus)/armv8_a/cpus": "0",
	"\($pmus)/armv8_b/type": "9", "\($pmus)/armv8_b/cpus": "1"}}' >two-types
encode --catalog arm --machine two-types gears
expect_json "$out" '[.events[] | [.pmu, .config]] == [["armv8_a", "0xc1"], ["armv8_b", "0xd2"]]'

test_case "files as people save them give the same result"
# shellcheck disable=SC2016 # the dollars are sed's, and a prompt's
for change in 's/$/\r/' G 's/0xab/0XAB/; s/-FF-/-ff-/' '1s/^/\xef\xbb\xbf/' \
	'1i[me@host perfmon]$ cat file' '1i$ cat file' '/^[FG]/s/,/;/g' '/^[FG]/s/[^,]*/"&"/g' \
	'/^[FG]/s/\([^,]*\),\([^,]*\),\([^,]*\),\(.*\)/note,\3,\4,\1/'; do
	fresh_copy
	sed -i "$change" copy/mapfile.csv copy/NEW/*.json
	encode --catalog copy widgets:made UNC_W.ALL
	expect_eq "$out" "$reference" "$change"
done

# broken FILE SED-SCRIPT ERE
broken() {
	fresh_copy
	sed -i "$2" "copy/$1"
	run hwtally encode --machine future --catalog copy WIDGETS.MADE
	expect_status 1
	expect_match "$(echo "$err" | tr -s ' \n' ' ')" "$3"
	run hwtally catalog add copy
	expect_status 1
}

test_case "a cut or malformed file is named, with the line"
broken NEW/core.json 5q 'core.json:[56]: .*cut short'
broken NEW/core.json '5s/: /= /' 'core.json:5: not valid JSON'
broken NEW/core.json 's/0x11/eleven/' "core.json:5: ALONE: its EventCode, 'eleven'"
broken NEW/core.json 's/"1,2"/"1,99"/' 'core.json:3: WIDGETS.MADE: its Counter'
broken NEW/core.json 's/"Events"/"Other"/' 'core.json:1: it has no list'
broken mapfile.csv '3s/.json.*//' 'mapfile.csv:3: the row is cut short'
broken mapfile.csv d 'mapfile.csv:1: it has no rows'
broken mapfile.csv '1s/Filename/File/' 'mapfile.csv:1: no column has the heading Filename'
expect_not test -e data/hwtally/catalogs

test_case "a file above 64 MiB is refused"
fresh_copy
truncate -s 65M copy/NEW/core.json
encode --catalog copy WIDGETS.MADE
expect_json "$out" '.findings[0] | .cause == "too-large" and (.message | test("core.json.*64 MiB"))'

test_case "portable names never touch a catalog"
encode --catalog /nowhere llc-misses task-clock L1-dcache-loads
expect_status 0

test_case "a folder that is no catalog, or lacks this CPU, says so"
encode --catalog /nowhere A.B
expect_match "$err" "cannot open the catalog /nowhere"
encode --catalog clean/NEW A.B
expect_match "$err" "no mapfile.csv"
encode --catalog clean --machine other WIDGETS.MADE
expect_json "$out" '.findings[0] | .cause == "catalog-lacks-cpu" and (.message | test("GenuineIntel-6-FE"))'
fresh_copy
rm copy/NEW/*core.json
encode --catalog copy WIDGETS.MADE
expect_json "$out" '.findings[0].fix | test("NEW/core.json")'

test_case "an added catalog serves every processor in it, without its files"
fresh_copy
run hwtally catalog add --format json --machine other copy
expect_status 0
expect_json "$out" '.findings[0].cause == "catalog-lacks-cpu"'
run hwtally catalog add linux
mv copy away
encode widgets:made UNC_W.ALL
expect_eq "$out" "$reference"
encode --machine zen1 gadgets
expect_json "$out" '.events[0].config == "0x41"'
mv away copy

test_case "adding it again replaces the index, but a failure keeps it"
sed -i s/0xab/0xcd/ copy/NEW/core.json
run hwtally catalog add copy/
echo '[' >copy/NEW/core.json
run hwtally catalog add copy
expect_status 1
encode WIDGETS.MADE
expect_json "$out" '.events[0].config == "0xa000ccd"'
run hwtally catalog list --format json --machine future
expect_json "$out" '[.catalogs[] | select(.scope == "user") | .events] | sort == [0, 5]'

test_case "a damaged index is named, and can be removed"
index=$(echo "$out" | jq -r '.catalogs[] | select(.folder | endswith("/copy")) | .index')
truncate -s -9 "$index"
encode WIDGETS.MADE
expect_json "$out" '.findings[0].message | test("index .* is damaged")'
run hwtally catalog list
expect_status 1
rm -r copy
run hwtally catalog remove copy
expect_status 0
run hwtally catalog remove copy
expect_status 1
encode WIDGETS.MADE
expect_json "$out" '.findings[0].cause == "unknown-event"'

test_case "the system's catalogs can be read by all, whatever the umask"
if unshare -rm mount -t tmpfs none /var/lib 2>/dev/null; then
	run unshare -rm sh -c 'mount -t tmpfs none /var/lib && umask 077 &&
		hwtally catalog add --system clean >/dev/null && find /var/lib/hwtally -printf "%m "'
	expect_eq "$out" "755 755 644 "
else
	skip_case "no folder can be mounted in a user namespace"
fi

test_case "the vendors' uncore events encode as their files say"
if [ -d "$SHARED_DATA/perfmon" ]; then
	encode --machine "$SHARED_DATA/cpuid/skylake-sp.txt" --catalog "$SHARED_DATA/perfmon" \
		UNC_CHA_TOR_INSERTS.IA_MISS_DRD
	expect_json "$out" '.events[0] | .config == "0x2135" and .config1 == "0x4043300000000"'
	encode --machine "$SHARED_DATA/cpuid/sapphirerapids.txt" --catalog "$SHARED_DATA/perfmon" \
		UNC_CHA_TOR_INSERTS.IA_MISS_DRD UNC_IIO_TXN_REQ_OF_CPU.MEM_READ.PART4
	expect_json "$out" '[.events[].config] == ["0xc817fe00000135", "0x7010000000484"]'
	encode --machine "$SHARED_DATA/cpuid/zen4.txt" --catalog "$SHARED_DATA/linux-pmu-events" \
		l3_xi_sampled_latency.ext_near local_processor_write_data_beats_cs10
	expect_json "$out" '[.events[].config] == ["0x303c000000010ac", "0x20700ff9f"]'
	encode --machine "$SHARED_DATA/cpuid/sandybridge-ep.txt" --catalog "$SHARED_DATA/perfmon" \
		UNC_C_TOR_INSERTS.MISS_OPCODE uncore_cbox/UNC_C_TOR_INSERTS.OPCODE,filter_opc=0x182/
	expect_json "$out" '[.findings[].cause] == ["empty-filter"] and .events[1].config1 == "0xc1000000"'
else
	skip_case "../shared/data is not there"
fi
