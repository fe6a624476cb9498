# shellcheck shell=sh disable=SC2154,SC2034 # lib.sh sets $status; the lines use the variables
# Runs the lines of perf-lines with Debian's perf and with hwtally, and compares the reports.

# report_of PROGRAM ARGUMENTS: prints the report, wherever it went, and sets $status.
report_of() {
	rm -f report
	status=0
	eval "LC_ALL=C $1 stat $2" </dev/null >/dev/null 2>said 3>log || status=$?
	cat said log
	[ ! -e report ] || cat report
}

# Each row with its numbers and its rate's prefix masked. hwtally gives 0 for a task that slept.
columns() {
	sed -E '/^#|^$/d; s/<not counted>/0/; s/\b[0-9]+(\.[0-9]+)?\b/N/g; s/^ +//
		s#(N|)(.)([KMG]?/sec|CPUs utilized)$#\2#' "$1" | sort -u
}

keys() {
	sed -nE 's/ : ("[^"]*"|[^,}]*)//gp' "$1" | sort -u
}

# The events that a report has a number for.
events() {
	sed -nE 's/^ *([0-9]+\.[0-9]{9} +)?(CPU[0-9]+ +|S[0-9]+ +[0-9]+ +)?[0-9][0-9.]* +(msec +|ns +)?([a-zA-Z{][^ ]*).*/\4/p' "$1" |
		grep -vxE 'seconds|cpu-cycles|stalled-cycles-.*' | sort -u
}

# count_of EVENT FILE: the first number in its row.
count_of() {
	grep -E "[ ,\"]$1([ ,\"]|0x|\$)" "$2" | sed -E '/^#|stats for|\(perf/d; s/([0-9]),([0-9]{3})/\1\2/g
		s/([0-9]),([0-9]{3})/\1\2/g; s/^[^0-9]*([0-9]+).*/\1/'
}

# expect_alike FUNCTION WHAT: it prints something for our report, and the same for perf's.
expect_alike() {
	found=$($1 ours)
	expect test -n "$found"
	expect_eq "$found" "$($1 theirs)" "$2"
}

compare_line() {
	report_of perf "$2" >theirs
	expect_eq "$status" 0 "perf's status"
	report_of hwtally "$2" >ours
	if [ "$1" = refused ]; then
		expect test "$status" -ge 125
		expect_match "$(cat ours)" 'use |there is no equivalent'
		return
	fi
	[ "$status" = 0 ] || cat ours
	expect_eq "$status" 0 "the status"
	case " $2" in
	*' -x'* | *' --field'*) expect_alike columns "the columns" ;;
	*' -j'* | *' --json'*) expect_alike keys "the keys" ;;
	*' -e '* | *' --event'*)
		for event in $(events theirs); do expect grep -qF -e "${event%%:*}" ours; done
		;;
	esac
	for event in $1; do
		found=$(count_of "$event" ours)
		expect_match "$found" '^[0-9]+$'
		expect_eq "$found" "$(count_of "$event" theirs)" "the count of $event"
	done
}

# compare_lines NEEDS...: runs the lines that need nothing, or one of these. $group is the caller's.
compare_lines() {
	sleep 86400 &
	pid=$!
	defer "kill $pid"
	address=$(known-writes)
	mkfifo commands answers
	exec 8<>commands 9<>answers
	grep -v '^#' "$SOURCE/tests/helpers/perf-lines" >lines
	while IFS='|' read -r needs exact arguments; do
		case " - $* " in *" $needs "*) ;; *) continue ;; esac
		test_case "$arguments"
		compare_line "$exact" "$arguments"
	done <lines
}
