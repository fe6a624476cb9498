# shellcheck shell=sh disable=SC2154 # lib.sh sets $err
# For tests of what "hwtally stat" counts.

# count ARGUMENT... runs it, behind $through if that is set, and leaves the result in $err.
count() {
	# shellcheck disable=SC2086 # a command with its arguments
	run ${through:-} hwtally stat --format json "$@"
}

# expect_count INDEX STATUS LOW [HIGH]
expect_count() {
	expect_json "$err" ".counts[$1] | .status == \"$2\" and .value >= $3 and .value <= ${4:-$3}"
}

# expect_flawed INDEX STATUS CAUSE: the count has this cause, and a finding explains it.
expect_flawed() {
	expect_json "$err" "(.counts[$1] | .status == \"$2\" and .cause == \"$3\" and
		(.value == null) == (.status == \"missing\")) and any(.findings[]; .cause == \"$3\")"
}

# expect_refusal CAUSE [FIX-ERE]: nothing was counted, and the first error has this cause.
expect_refusal() {
	expect_status 125
	expect_json "$err" "(.counts // []) == [] and (first(.findings[] | select(.severity == \"error\"))
		| .cause == \"$1\" and (.fix // \"\" | test(\$fix)))" --arg fix "${2:-}"
}

# In guests. The first controller to be enabled brings that of perf_event to every cgroup.
enable_controller() {
	: "${PROFILE:?controllers may be enabled only in a guest}"
	echo "+$1" >/sys/fs/cgroup/cgroup.subtree_control
	defer "echo -$1 >/sys/fs/cgroup/cgroup.subtree_control"
}

# repeat N TEXT prints the text N times, between commas.
repeat() {
	yes "$2" | head -n "$1" | paste -s -d ,
}
