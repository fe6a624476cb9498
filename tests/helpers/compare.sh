# shellcheck shell=sh
# Saved results for compare.

# runs_file FILE RUNS [JQ-FILTER]: a result with these runs of instructions:u.
runs_file() {
	case $1 in */*) mkdir -p "${1%/*}" ;; esac
	jq -n --argjson runs "$2" '{schema: 1, backend: "perf", command: ["app"], elapsed_ns: 1000,
		exit_status: 0, counts: [{event: "instructions:u", value: ($runs | add / length | floor),
			rings: "user", status: "counted", runs: $runs}]} | '"${3:-.}" >"$1"
}

# expect_finding JSON CAUSE [PATTERN]
# shellcheck disable=SC2016 # The filter is jq's.
expect_finding() {
	expect_json "$1" 'any(.findings[]; .cause == $cause and (.message | test($text)))' \
		--arg cause "$2" --arg text "${3:-.}"
}

compare_json() {
	run hwtally compare --format json "$@"
}
