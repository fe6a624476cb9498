# shellcheck shell=sh
# For the doctor's tests.

# doctor [OPTION...]: runs it with JSON, through the words in $through, if any.
doctor() {
	# shellcheck disable=SC2086
	run ${through:-} hwtally doctor --format json "$@"
}

# expect_finding CAUSE SEVERITY [PATTERN]: the pattern is sought in its message, evidence and fix.
expect_finding() {
	# shellcheck disable=SC2016
	expect_json "$out" 'any(.findings[]; .cause == $cause and .severity == $severity and
		("\(.message) \(.evidence) \(.fix)" | test($pattern)))' \
		--arg cause "$1" --arg severity "$2" --arg pattern "${3:-}"
}

# causes [SEVERITY-PATTERN]: the sorted words of the last run.
causes() {
	printf '%s\n' "$out" | jq -r --arg severity "${1:-}" \
		'[.findings[] | select(.severity | test($severity)) | .cause] | unique | join(" ")'
}

# expect_answers VERDICT...: from the first question on.
expect_answers() {
	expect_eq "$(printf '%s\n' "$out" | jq -r "[.answers[].verdict][:$#] | join(\" \")")" "$*" answers
}

# fix_of CAUSE: the first command that its fix quotes, or else the whole fix.
fix_of() {
	# shellcheck disable=SC2016
	printf '%s\n' "$out" | jq -r --arg cause "$1" 'first(.findings[] | select(.cause == $cause)).fix |
		(split("`") | .[1] // .[0]) | sub(" \\(.*"; "") | gsub("sudo "; "")'
}

# expect_same_from_snapshot [OPTION...]: leaves the snapshot in snapshot.json.
expect_same_from_snapshot() {
	chmod 777 .
	rm -f snapshot.json
	doctor --snapshot snapshot.json "$@"
	live=$out live_status=$status
	run hwtally doctor --format json --machine snapshot.json
	expect_eq "$out" "$live" "the report from the snapshot"
	expect_status "$live_status"
}
