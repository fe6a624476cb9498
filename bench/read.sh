#!/bin/sh
# One read of two events: hwt_read beside read() on a group, PAPI, and the bare registers.
set -eu

# show UNIT FLOOR GOAL
show() {
	awk -v unit="$1" -v floor="$2" -v goal="$3" '
		$2 == "not" { print "  " $0; next }
		{ cost[$1] = $2; printf "  %-10s %7.1f %s\n", $1, $2, unit }
		END {
			if (cost[floor])
				printf "  hwt_read takes %.2f times %s\n", cost["hwt_read"] / cost[floor], floor
			print "  goal: " goal
			exit !("hwt_read" in cost)
		}'
}

echo "Software events on this machine"
read-cost software time | show ns 'read()' 'at most 1.03 times read()'

echo "Core events on this machine"
if figures=$(read-cost core time); then
	echo "$figures" | show ns registers 'at most 1.2 times the registers'
else
	echo "  skipped: it cannot count them"
fi

echo "Core events in the emulated arm64 machine"
status=0
# PAPI gives up at Debian's paranoid level, even for root.
figures=$(./dev guest arm64 -c 'echo 2 >/proc/sys/kernel/perf_event_paranoid
	echo 1 >/proc/sys/kernel/perf_user_access; read-cost core instructions') || status=$?
case $status in
0) echo "$figures" | show instructions registers 'at most 90 instructions' ;;
77) echo "  skipped: the guest cannot run here" ;;
*) exit $status ;;
esac
