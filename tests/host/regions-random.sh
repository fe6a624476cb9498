#!/bin/sh
# Random programs behave as they do unmeasured, and each count is exact or says what it lacks.
# SEEDS=2000 tries more of them.
# seconds: 4
# shellcheck disable=SC2016 # The filters are jq's.
. "$TESTS/lib.sh"
. "$TESTS/helpers/regions.sh"

can_count -e page-faults:u || skip "$refusal"
make_plugins

# play WAY SEED COMMAND...: the output and the status go to WAY.SEED.
play() {
	log=$1.$2 seed=$2
	shift 2
	code=0
	# The shell's own word on a killed program is no part of the output.
	{ (exec "$@" region-random "$seed" 2 ./shared.so ./static.so >"$log" 2>&1) || code=$?; } 2>/dev/null
	echo "exit $code" >>"$log"
}

test_case "the output and the status are those of the unmeasured run"
for seed in $(seq "${SEEDS:-40}"); do
	play bare "$seed" env
	play own "$seed" env HWTALLY_OUTPUT="own.$seed.json" HWTALLY_EVENTS=page-faults:u
	play stat "$seed" hwtally stat --regions -e page-faults:u --format json -o "stat.$seed.json" --
	expect cmp "bare.$seed" "own.$seed"
	[ -e "own.$seed.json" ] || echo null >"own.$seed.json"
	# stat has a status and words of its own for suspect counts, so the result gives the program's.
	expect_eq "$(grep -Ev '^(exit|hwtally:) ' "stat.$seed")" "$(grep -v '^exit ' "bare.$seed")" "seed $seed"
	printf '{"seed": %d, "log": "%s", "own": %s, "stat": %s}\n' "$seed" "$(tr '\n' , <"bare.$seed")" \
		"$(cat "own.$seed.json")" "$(cat "stat.$seed.json")" >>runs
done
expect_not grep -q region-random: bare.*

verdicts=$(jq -sc '
	def verdict($log; $name):
		[$log[] | split(" ") | select(.[0] == "call" and .[1] == $name) | .[2] | tonumber] as $known |
		[.regions[] | select(.name == $name)] as $found |
		([$found[].calls] | add // 0) as $calls | ([$found[].counts[0].value] | add // 0) as $value |
		[$found[].counts[0] | select(.status != "counted") | .cause] as $causes |
		if $calls > ($known | length) or $value > ($known | add // 0) then "too much"
		elif $calls < ($known | length) then
			if any(.findings[]; .cause == "regions-left-out") then "left out" else "calls lost" end
		elif $causes != [] then
			if ($causes | unique) == ["counter-closed"] then "closed" else "wrong cause" end
		elif $value == ($known | add // 0) then "exact"
		else "wrong value" end;
	map((.log | split(",")) as $log | ("own", "stat") as $way | {
		seed, way: $way, closed: any($log[]; . == "closed"), abrupt: any($log[]; . == "abrupt"),
		exit: ($log[-2] | ltrimstr("exit ") | tonumber), reported: .stat.exit_status,
		verdict: (.[$way] | if . then verdict($log; "a", "b", "c", "plug-in") else "no file" end)
	})' runs)
[ -z "${VERBOSE:-}" ] || echo "$verdicts" | jq -c 'group_by(.way, .verdict)[] | [.[0].way, .[0].verdict, length]'
expect_json "$verdicts" 'all(.exit == .reported)'

test_case "each count is exact, or says what it lacks where the program gave a reason"
expect_eq "$(echo "$verdicts" | jq -c '.[] | select(.verdict == "exact" or
	(.verdict == "closed" and .closed) or
	(.way == "own" and .verdict == "left out" and (.closed or .abrupt)) or
	(.way == "own" and .verdict == "no file" and (.exit == 4 or .exit == 137)) | not)')" ""

test_case "the programs reach each of those outcomes, and most counts are exact"
expect_json "$verdicts" '(map(.verdict) | unique) == ["closed", "exact", "left out", "no file"] and
	(map(select(.verdict == "exact")) | length) > length / 2'
