#!/bin/sh
# What a vendor's name adds to the start of `stat`, and how a catalog's cost grows with its size.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_DATA_HOME="$work/data"

# Intel's largest set, Ice Lake-SP's, has 4,350 events in 3 MB. These have the same shape.
make_catalog() {
	mkdir "$work/$1"
	{
		echo '.*,V1,/core.json,core'
		echo "$(cat /sys/devices/system/cpu/cpu0/regs/identification/midr_el1 2>/dev/null ||
			echo 0x0),V1,/core.json,core"
	} >"$work/$1/mapfile.csv"
	awk -v count="$2" 'BEGIN {
		words = "Counts the things that this event counts, in as many words as a vendor takes. "
		split("CounterMask Invert EdgeDetect MSRIndex MSRValue TakenAlone Deprecated Offcore", zero)
		print "{ \"Events\": ["
		for (i = 0; i < count; i++) {
			printf "%s{ \"EventName\": \"UNIT_%d.EVENT_%d\", \"EventCode\": \"0x11\",\n",
				i ? "," : "", i * 7919 % 997, i
			for (field in zero)
				printf "    \"%s\": \"0\",\n", zero[field]
			printf "    \"Counter\": \"0,1,2,3\", \"BriefDescription\": \"%s\",\n", words
			printf "    \"PublicDescription\": \"%s\" }\n", words words words words
		}
		print "] }"
	}' >"$work/$1/core.json"
}

# show NAME,...: cost's lines, with the time that each adds to the first.
show() {
	awk -v names="$1" 'BEGIN { wanted = split(names, name, ",") }
		NR == 1 { wall = $1; cpu = $2 }
		{ printf "%-30s %6.2f ms (%+.2f)   CPU %6.2f ms (%+.2f)  %6d KiB\n", name[NR],
			$1 / 1000, ($1 - wall) / 1000, $2 / 1000, ($2 - cpu) / 1000, $3 }
		END { exit NR != wanted }'
}

make_catalog largest 4350
make_catalog tenfold 43500
stat="hwtally stat --allow-missing -o /dev/null -e"
hwtally list --format json >"$work/events"
vendor=$(jq -r '[.events[] | select(.source == "libpfm4")][0].event // ""' "$work/events")

echo "stat's start, medians of 201 interleaved runs"
if [ -n "$vendor" ]; then
	# shellcheck disable=SC2086 # the command is words
	cost 201 $stat task-clock,cycles -- true ';' $stat "task-clock,$vendor" -- true ';' \
		perf stat -e task-clock,cycles -- true | show "a portable name,a name from libpfm4,perf stat"
else
	echo "skipped: libpfm4 does not know this processor"
fi
for size in largest tenfold; do
	hwtally catalog add "$work/$size" >/dev/null
	# shellcheck disable=SC2086
	cost 201 $stat task-clock,cycles -- true ';' $stat task-clock,UNIT_0.EVENT_0 -- true |
		show "a portable name,a name from the $size index"
	hwtally catalog remove "$work/$size" >/dev/null
done
echo "goal: a vendor's name adds at most 5 ms"

echo
echo "catalog add, beside jq reading the same file, medians of 5"
cost 5 hwtally catalog add "$work/largest" ';' hwtally catalog add "$work/tenfold" ';' \
	jq length "$work/largest/core.json" ';' jq length "$work/tenfold/core.json" | awk '
	{ name = (NR <= 2 ? "hwtally" : "jq") (NR % 2 ? ", 4,350 events" : ", 43,500 events")
	  printf "%-32s %7.0f ms  %7d KiB", name, $1 / 1000, $3 }
	NR % 2 { time = $1; memory = $3; print "" }
	!(NR % 2) { printf "  %.1f times the time, %.1f times the memory\n", $1 / time, $3 / memory }
	END { print "goal: about ten times, or less"; exit NR != 4 }'
