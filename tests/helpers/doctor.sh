# shellcheck shell=sh disable=SC2154 # lib.sh sets $out and $status
# For the doctor's tests.

# doctor [OPTION...]: runs it with JSON, through the words in $through, if any.
doctor() {
	# shellcheck disable=SC2086
	run ${through:-} hwtally doctor --format json "$@"
}

# A line for each finding of the last run: cause, severity, message, evidence, fix. These helpers do
# without jq, which takes seconds to start in a guest.
findings() {
	printf '%s\n' "$out" | awk -F '": ' '
		{ key = $1; sub(/^ *"/, "", key); text = substr($0, length($1) + 5); sub(/",?$/, "", text) }
		NF > 1 { field[key] = text }
		/^ *}/ {
			if ("severity" in field)
				print field["cause"], field["severity"], field["message"], field["evidence"], "FIX", field["fix"]
			split("", field)
		}'
}

# expect_finding CAUSE SEVERITY [PATTERN]: the pattern is sought in its message, evidence and fix.
expect_finding() {
	expect_match "$(findings | sed -n "s/^$1 $2 //p")" "${3:-.}"
}

# causes [SEVERITY-PATTERN]: the sorted words of the last run.
causes() {
	findings | awk -v severity="${1:-.}" '$2 ~ severity { print $1 }' | LC_ALL=C sort -u | xargs
}

# expect_answers VERDICT...: from the first question on.
expect_answers() {
	expect_eq "$(printf '%s\n' "$out" | sed -n 's/.*"verdict": "\(.*\)".*/\1/p' | head -n $# | xargs)" \
		"$*" answers
}

# reasons QUESTION: the causes of that answer.
reasons() {
	printf '%s\n' "$out" | sed -n "/^    \"$1\": {/,/]/p" | sed '1,3d; $d' | tr -d , | xargs
}

# fix_of CAUSE: the first command that its fix quotes, or else the whole fix.
fix_of() {
	findings | sed -n "s/^$1 .* FIX //p" | head -n 1 | cut -d '`' -f 2 | sed 's/ (.*//; s/sudo //'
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
