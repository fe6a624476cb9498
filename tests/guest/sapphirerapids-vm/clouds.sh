#!/bin/sh
# The built-in metric groups under the event filters of real cloud instances.
# also: graniterapids-vm
# needs: clouds
# seconds: 30
. "$TESTS/lib.sh"
. "$TESTS/helpers/lab-pmu.sh"

groups=llc:u,llc-loads:u,ipc:u,branch:u,l1:u,l2:u,tlb:u,flops:u,topdown:u

# measure NAME: every group, with a pass for each set of events and then multiplexed.
measure() {
	hwtally stat --allow-missing --passes -M $groups --format json -o "$1.passes" -- mixed-work
	hwtally stat --allow-missing -M $groups --format json -o "$1.turns" -- mixed-work
}

# The names of the counts and metrics that are given as good, and differ from the healthy machine's.
# Counts that took turns are estimates, so only a false zero is held against them. Metrics with a
# time in them are left to their counts.
# shellcheck disable=SC2016 # jq's variables
wrong='def good: .status == "counted" or .status == "scaled";
	def far($right): (. - $right | fabs) > ($right | fabs) / 2 + 0.02;
	($healthy[0] | [(.counts[] | {(.event): .value}), (.metrics[] | {(.name): .value})] | add) as $right |
	($passes[0], $turns[0] | .counts[] | select(good and .value == 0 and $right[.event] > 1000 and
		.running_ns == .enabled_ns) | .event),
	($turns[0].counts[] | select(good) | .event as $event |
		select(any($passes[0].counts[]; .event == $event and .cause == "event-filtered")) | .event),
	($passes[0].metrics[] | select(good and (.formula | test("duration_time|task-clock") | not)) |
		.name as $name | select(.value | far($right[$name])) | .name)'
# shellcheck disable=SC2016
statuses='($passes[0].metrics[] | select(.name | test("^(ipc|llc-miss-ratio)")) | .status)'

test_case "on the healthy machine every group is counted, and true zeros stay counted"
[ -d /opt/clouds ] || skip "there are no cloud files in \$SHARED_DATA"
measure healthy
expect_json "$(cat healthy.passes)" '(.metrics | length) > 25 and
	all(.counts[], .metrics[]; .status == "counted") and any(.counts[]; .value == 0)'

case $PROFILE in
graniterapids-vm) clouds='*-m8i* *-gnr*' ;;
*) clouds='*-m7i* *-emr*' ;;
esac
# shellcheck disable=SC2086 # patterns
for cloud in $(cd /opt/clouds && echo $clouds); do
	test_case "under the filter of $cloud, no wrong number is counted or scaled"
	set_pmu healthy "$(cat "/opt/clouds/$cloud")"
	measure "$cloud"
	case $cloud in
	*.24xlarge | *.enha) llc=counted ;;
	*) llc=missing ;;
	esac
	expect_eq "$(jq -nr --slurpfile healthy healthy.passes --slurpfile passes "$cloud.passes" \
		--slurpfile turns "$cloud.turns" "$wrong, $statuses" 2>&1 | xargs)" "$llc counted" \
		"what is wrong, and then the statuses of llc-miss-ratio and ipc"
done
