#!/bin/sh
# Top-down through the metrics register. Each instruction here takes 15 slots, and retires in one.
# A share is a byte, so it is right to a 255th of the slots, and Linux rounds it at each read.
# needs: perf
# seconds: 8
. "$TESTS/lib.sh"
. "$TESTS/helpers/csv.sh"

shares=topdown-retiring:u,topdown-bad-spec:u,topdown-fe-bound:u,topdown-be-bound:u
step=$((30000075 / 255))

test_case "slots are exact, and each share is perf's"
run perf stat -x , -e "{slots:u,$shares}" known-loop
theirs=$err
stat_csv -e slots:u,$shares -- known-loop
expect_status 0
expect_eq "$(values_of slots:u)" 30000075
expect_match "$theirs" '^30000075,,slots'
expect_near "$(values_of topdown-retiring:u)" 2000005 $step
for event in $(echo $shares | tr , ' '); do
	expect_near "$(values_of "$event")" "$(echo "$theirs" | sed -n "s/,,$event.*//p")" $step "$event"
done

test_case "a share needs no slots in the list, nor in first place"
for events in topdown-retiring:u instructions:u,topdown-retiring:u,slots:u \
	'{topdown-retiring:u,branches:u}' page-faults,topdown-fe-bound:u,topdown-retiring:u; do
	stat_csv -e "$events" -- known-loop
	expect_status 0
	expect_near "$(values_of topdown-retiring:u)" 2000005 $step "$events"
done

test_case "a share keeps its own rings, whatever those of the other events are"
stat_csv -e instructions:k,topdown-retiring:u -- known-loop
expect_near "$(values_of topdown-retiring:u)" 2000005 $step

test_case "top-down events with different rings, or named twice, take turns"
for events in slots:k,topdown-retiring:u topdown-be-bound:k,topdown-retiring:u \
	topdown-retiring:u,topdown-retiring:u; do
	# The kernel runs so little here that its scaled counts may be suspect, which fails a strict run.
	stat_csv --allow-missing -e "$events" -- count-work spin 30000000
	expect_status 0
	expect_no_match "$err" ',missing,'
	expect_eq "$(values_of topdown-retiring:u | sort -u)" scaled: "$events"
done

test_case "and are refused as a group"
stat_csv -e '{slots,topdown-retiring:u}' -- known-loop
expect_status 125
expect_match "$err" 'not-scheduled.*in the same rings'

test_case "hwt_read and hwt_delta give slots, not the register's bytes"
for events in topdown-retiring:u,slots:u,instructions:u topdown-retiring:u; do
	run count-self $events 1000000
	expect_match "$out" '"doubt": 0'
	for way in read delta; do
		# shellcheck disable=SC2046
		set -- $(self_counts $way)
		expect_near "$1" 2000000 $step "$way"
		[ $events = topdown-retiring:u ] || expect_eq "$2 $3" "30000000 2000000" "$way"
	done
done

test_case "slots alone are read by RDPMC, and by the msr backend"
run count-self slots:u 1000000 no-read
expect_eq "$(self_counts read)" 30000000
run walk-self msr slots:u,instructions:u 0
expect_near "${out% *}" $((15 * ${out#* })) 15000

test_case "a region has its shares"
stat_csv --regions -e slots:u,topdown-retiring:u -- region-work lasting 1000000
expect_near "$(values_of slots:u lasting)" 30000000 15000
expect_near "$(values_of topdown-retiring:u lasting)" 2000000 $step

test_case "the metrics of level 1 add up to 1"
set_kernel /proc/sys/kernel/perf_event_paranoid 2
through=as_user stat_csv -M topdown-l1 -- known-loop
expect_status 0
expect_between "$(values_of retiring)" 0.062 0.071
expect_between "$(for name in retiring bad-speculation frontend-bound backend-bound; do
	values_of $name
done | awk '{ sum += $1 } END { print NR == 4 ? sum : "incomplete" }')" 0.99 1.01
