# shellcheck shell=sh disable=SC2154 # lib.sh sets $err.
# Checks of stat's results without jq, which takes seconds to start in a counting guest.

# stat_csv ARGUMENT...: runs stat, behind $through if that is set.
stat_csv() {
	# shellcheck disable=SC2086 # a command with its arguments
	run ${through:-} hwtally stat --format csv "$@"
}

# values_of NAME [REGION]: that event's or metric's values in the last run. Each that is not counted
# is replaced by its status and cause.
values_of() {
	printf '%s\n' "$err" | awk -F , -v name="$1" -v region="${2:-}" '
		$1 != "finding" && $2 $3 == name && $19 == region { print $6 == "counted" ? $4 : $6 ":" $7 }'
}

# expect_near VALUE KNOWN TOLERANCE [WHAT]
expect_near() {
	expect_between "$1" $(($2 - $3)) $(($2 + $3)) "${4:-}"
}

# self_counts read|delta|status: that of each event, after "run count-self".
self_counts() {
	printf '%s\n' "$out" | grep -oE "\"$1\": \"?[-a-z0-9]+" | sed 's/.*[ "]//' | xargs
}
