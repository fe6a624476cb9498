#!/bin/sh
# What Linux's driver writes for an encoding is the selector that `encode` gives.
# needs: perf msr-tools
# shellcheck disable=SC2016 # the dollars in quotes are awk's
. "$TESTS/lib.sh"

mkdir -p catalog
echo 'GenuineIntel-6-5E,V1,/core.json,core' >catalog/mapfile.csv
cat >catalog/core.json <<'END'
[{ "EventName": "STALLS", "EventCode": "0x0E", "UMask": "0x01", "CounterMask": "1", "Invert": "1" },
 { "EventName": "CLEARS", "EventCode": "0xC3", "UMask": "0x01", "CounterMask": "1", "EdgeDetect": "1" },
 { "EventName": "BOTH_THREADS", "EventCode": "0x0D", "UMask": "0x01", "AnyThread": "1" },
 { "EventName": "OFFCORE", "EventCode": "0xB7, 0xBB", "UMask": "0x01", "MSRIndex": "0x1a6,0x1a7",
   "MSRValue": "0x3FBC000001" },
 { "EventName": "FRONTEND", "EventCode": "0xC6", "UMask": "0x01", "MSRIndex": "0x3F7",
   "MSRValue": "0x400406" }]
END

# Prints each enabled selector without its interrupt bit, and then the extra registers.
cat >registers <<'END'
for register in 0x186 0x187 0x188 0x189; do
	value=$("$DEBIAN/rdmsr" -c $register)
	[ $((value >> 22 & 1)) = 0 ] || printf 'selector 0x%x\n' $((value & ~(1 << 20)))
done
for register in 0x1a6 0x1a7 0x3f7; do
	echo "$register $("$DEBIAN/rdmsr" -c $register)"
done
END

# encode EVENTS AWK-PROGRAM: a key is field 2, and its value field 4.
encode() {
	hwtally encode --format json --catalog catalog "$1" | awk -F '"' "$2"
}

# agrees EVENTS COUNTING-COMMAND...: the events' selectors, and no others, are in the registers.
agrees() {
	encode "$1" '$2 == "config1" { value = $4 } $2 == "selector" { print $2, $4 }
		$2 == "extra_register" && $4 { print $4, value }' >wanted
	expect_eq "$(grep -c selector wanted)" 4
	shift
	run "$@" -a -- sh registers
	expect_status 0
	expect_eq "$(echo "$out" | grep selector | sort)" "$(grep selector wanted | sort)"
	expect_eq "$(echo "$out" | grep -cxFf wanted)" "$(wc -l <wanted)" "registers as encoded"
}

first=llc-misses:u,STALLS:k,CLEARS,OFFCORE
second=FRONTEND,BOTH_THREADS,cpu/event=0xa3,umask=0x14,cmask=20/u,r4108d1

test_case "Linux writes encode's selectors and extra registers for hwtally stat"
agrees $first hwtally stat --allow-missing --catalog catalog -e $first
agrees $second hwtally stat --allow-missing --catalog catalog -e $second

test_case "and for perf, given encode's spelling"
both=llc-misses:u,STALLS:k,OFFCORE,FRONTEND
agrees $both perf stat -e "$(encode $both '$2 == "perf" { printf "%s%s", n++ ? "," : "", $4 }')"

test_case "two off-core events share the counters through the twin register"
run hwtally stat --allow-missing --catalog catalog -a \
	-e '{OFFCORE,cpu/event=0xb7,umask=1,offcore_rsp=0x10002/}' -- sh registers
expect_match "$out" '^selector 0x4301bb$'
expect_match "$out" '^0x1a7 0x10002$'
