# shellcheck shell=sh
# For tests of explain, after "run hwtally explain --format json".

# expect_findings FILTER [SEVERITY:CAUSE...]: these are all the findings that the jq filter selects.
expect_findings() {
	found=$(jq -r ".findings[] | select($1) | .severity + \":\" + .cause" "${out_file:?}" | sort -u | xargs)
	shift
	expect_eq "$found" "$(printf '%s\n' "$@" | sort | xargs)" findings
	case $* in *error:*) expect_status 1 ;; *) expect_status 0 ;; esac
}

says() {
	expect_match "${out:-}" "$1"
}
