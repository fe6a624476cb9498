#!/bin/sh
# The library leaves a program and its files as they are, and says which regions it lacks.
# seconds: 4
# shellcheck disable=SC2016 # The filters are jq's.
. "$TESTS/lib.sh"
. "$TESTS/helpers/regions.sh"

can_count -e page-faults:u || skip "$refusal"
make_plugins
export HWTALLY_EVENTS=page-faults:u

# by_stat COMMAND..., by_itself COMMAND...: the two ways to get $result.
by_stat() { regions -e page-faults:u -- "$@"; }
by_itself() {
	rm -f own.json
	run env HWTALLY_OUTPUT=own.json "$@"
	result=$(cat own.json)
}

test_case "the marks leave reused descriptors alone, and keep what was counted before"
for way in by_stat by_itself; do
	$way region-work closes-files
	expect_eq "$out" intact
	expect_result 'region("inner") | .calls == 20 and
		(.counts[0] | .status == "suspect" and .cause == "counter-closed" and (.value | near(500)))'
	expect_result 'said("counter-closed"; "descriptors") and never("io-error")'
done

test_case "so do hwt_read, hwt_stop, hwt_start, hwt_sample and hwt_close"
for how in leader process member reopened; do
	run count-closed $how
	expect_eq "$status $out$err" "0 1 suspect counter-closed 0" $how
done

test_case "prctl() cannot stop a thread's counters"
for how in disabled disabled-inherit; do
	run count-closed $how
	expect_eq "$status $out$err" "0 0 counted - 1" $how
done

test_case "200 rounds of dlopen and dlclose are all counted, and nothing grows"
for plugin in shared static; do
	for way in by_stat by_itself; do
		$way region-loader ./$plugin.so 200
		expect_status 0
		expect_eq "${out% *}" 0 "more descriptors, $plugin, $way"
		expect_between "${out#* }" 0 512 "more KiB, $plugin, $way"
		expect_result 'region("plug-in") | .calls == 200 and .counts[0].value == 4000'
		expect_result 'never("regions-left-out")'
	done
done

test_case "a child of system() and the program after an exec add to the same result"
mkdir elsewhere
for scene in runs becomes; do
	for way in by_stat by_itself; do
		$way region-work $scene 'cd elsewhere && exec region-work nested'
		expect_eq "$status $err" "0 "
		expect_result 'tree == [["outer", 0, 2], ["inner", 1, 20]] and never("regions-left-out")'
		expect_result 'region("inner").counts[0] | (.value | near(1000)) and .status == "counted"'
	done
done
expect_eq "$(ls elsewhere)" ""

test_case "a child with a file of its own keeps its regions apart"
by_itself region-work runs 'HWTALLY_OUTPUT=other.json region-work nested'
for result in "$result" "$(cat other.json)"; do
	expect_result 'region("inner").calls == 10 and never("regions-left-out")'
done

test_case "a result that lacks a part of the family says so"
by_itself region-work runs 'HWTALLY_EVENTS=task-clock:u region-work nested'
expect_result 'region("inner").calls == 10 and said("regions-left-out"; "another program wrote")'
by_itself region-work runs 'region-work nested; kill -9 $PPID'
expect_result 'region("inner").calls == 20 and said("regions-left-out"; "still running")'
by_itself region-work outlives-plugin ./static.so
expect_result 'region("plug-in").calls == 1 and said("regions-left-out"; "still running")'

test_case "a result that cannot be written whole leaves the old one, and raises no signal"
for blocks in 0 1; do
	echo old >own.json
	run sh -c '(ulimit -f $0; HWTALLY_OUTPUT=own.json region-work nested; echo "status $?") 2>&1 | cat' $blocks
	expect_match "$out" 'cannot write .*own.json: File too large'
	expect_match "$out" '^status 0'
	expect_eq "$(cat own.json .hwtally-* 2>/dev/null)" old
done
by_itself sh -c 'ulimit -f 1000; exec region-work forks'
expect_result 'region("member").calls == 2'

test_case "a result for /dev/stdout comes after what is in that file"
{ echo first && HWTALLY_OUTPUT=/dev/stdout region-work nested && echo last; } >log
expect_eq "$(sed -n '1p; $p' log | xargs)" "first last"
expect_json "$(sed '1d; $d' log)" '.regions[1].calls == 10'

test_case "its complaint does not go to a file that has taken the place of standard error"
run env HWTALLY_OUTPUT=absent/own.json region-work reuses-stderr data
expect_eq "$status $(wc -c <data)" "0 0"

test_case "a marked process that cannot attach is named, and no other"
by_stat sh -c 'region-work nested; ulimit -v 60000; region-work nested; region-work many 0'
expect_status 0
expect_result 'region("inner").calls == 10 and ([.findings[] | select(.cause == "regions-left-out")] |
	length == 1 and (.[0] | (.message | contains("(region-work)")) and (.fix | contains("ulimit -v"))))'

test_case "so is one of another user"
if [ "$(id -u)" = 0 ] && setpriv --reuid 65534 region-work nested 2>/dev/null; then
	by_stat setpriv --reuid 65534 region-work nested
	expect_result 'said("regions-left-out"; "Permission denied")'
else
	skip_case "only root can change its user, and that user must be able to run the build"
fi

test_case "a parent that does nothing itself is never less than its children"
regions -e task-clock:u -- region-work hollow 200
expect_result '.regions | length == 200 and ([range(0; 200; 2) as $i | .[$i:$i + 2]] |
	all(.[0].time_ns >= .[1].time_ns and .[0].counts[0].value >= .[1].counts[0].value))'
