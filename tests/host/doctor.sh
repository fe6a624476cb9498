#!/bin/sh
# The doctor on this machine, whatever it is.
. "$TESTS/lib.sh"
. "$TESTS/helpers/doctor.sh"

test_case "it answers seven questions, and each no has its reason"
doctor
expect_json "$out" '(.answers | keys_unsorted) ==
	["program", "kernel", "machine", "uncore", "rdpmc", "msr-read", "msr-write"]'
# shellcheck disable=SC2016
expect_json "$out" '[.findings[].cause] as $found | all(.answers[] | select(.verdict == "no");
	(.causes | length > 0) and .causes - $found - ["no-msr"] == [])'
expect_json "$out" 'all(.findings[]; .fix != null)'
expect_status "$([ -z "$(causes error)" ] && echo 0 || echo 1)"
run hwtally doctor --format csv
expect_match "$out" '^kind,name,result,message,fix,evidence'
expect_match "$out" '^answer,msr-write,'

test_case "a snapshot gives the same report, and serves other commands"
expect_same_from_snapshot --probe=perf
for command in info 'encode instructions' 'list cycles'; do
	# shellcheck disable=SC2086
	{
		run hwtally $command --format json
		live=$(printf '%s\n' "$out" | jq 'del(.core_types[]?.free)')
		run hwtally $command --format json --machine snapshot.json
	}
	expect_eq "$(printf '%s\n' "$out" | jq 'del(.core_types[]?.free)')" "$live" "$command"
done

test_case "RDPMC is never tried where CPUID shows no PMU"
if [ "$(hwtally info --format json | jq '.core_types[0].general_counters')" = 0 ]; then
	expect_no_match "$(cat snapshot.json)" 'RDPMC without|mapped counter'
else
	skip_case "this machine has a PMU"
fi

test_case "a container is known by what its manager sets"
run env KUBERNETES_SERVICE_HOST=set hwtally doctor --format json
expect_json "$out" '.settings.container == "Kubernetes"'

test_case "a snapshot that cannot be written is an error, and a file keeps its mode"
doctor --snapshot nowhere/x
expect_status 1
expect_finding io-error error nowhere/x
doctor --snapshot /dev/full
expect_finding io-error error 'No space'
chmod 600 snapshot.json
doctor --snapshot snapshot.json
expect_eq "$(stat -c %a snapshot.json)" 600
expect_eq "$(echo snapshot.json*)" snapshot.json

test_case "mistakes in the arguments"
for arguments in file --probe=all '--snapshot new --machine snapshot.json'; do
	# shellcheck disable=SC2086
	run hwtally doctor $arguments
	expect_status 2
done
expect_not test -e new
