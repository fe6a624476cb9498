# shellcheck shell=sh
# Checks for test scripts, on the host and in guests alike. tests/README.md describes them.
#
# Each check adds a line to $TEST_RECORD, from which run-script takes the verdict. As that is a
# file, checks count in subshells and pipelines too.

set -eu

: "${TEST_RECORD:?run this script with ./dev test}"
tmp=$PWD
status='' out='' err=''
out_file=$TEST_RECORD.out err_file=$TEST_RECORD.err
_command='' _deferred=''

_finish() {
	_exit_status=$?
	set +eu
	eval "$_deferred"
	exit "$_exit_status"
}
trap _finish EXIT
trap 'exit 143' TERM

_record() {
	printf '%s\n' "$*" >>"$TEST_RECORD"
}

test_case() {
	_command=''
	_record case "$*"
	echo "--- $*"
}

# Ends the script: the case in hand and all after it cannot run here.
skip() {
	_record skip "${*:?a skip says why}"
	exit 0
}

# The case in hand cannot run here; the script goes on.
skip_case() {
	_record skip "${*:?a skip says why}"
}

need() {
	for _program; do
		command -v "$_program" >/dev/null || skip "$_program is not available"
	done
}

need_shared_data() {
	[ -e "$SHARED_DATA/${1:-}" ] || skip "../shared/data/${1:-} is not there"
}

# can_count STAT-OPTION...: whether perf_event lets this user count that; if not, $refusal says why.
# Any failure but a closed gate is hwtally's own, and ends the script as failed.
can_count() {
	refusal=$(hwtally stat -o /dev/null "$@" -- true 2>&1) && return
	refusal=$(printf '%s\n' "$refusal" | head -n 1)
	case ${refusal#hwtally: } in
	paranoid:* | seccomp:* | selinux:* | security-policy:* | no-perf-event:* | gvisor:*) return 1 ;;
	esac
	fail "hwtally stat $*: $refusal"
	exit 1
}

# Runs shell code when the script ends, however it ends; the latest first.
defer() {
	_deferred="$*
$_deferred"
}

run() {
	_command=$*
	status=0
	"$@" >"$out_file" 2>"$err_file" || status=$?
	out=$(cat "$out_file")
	err=$(cat "$err_file")
}

_quote() {
	[ -z "$2" ] || printf '%s\n' "$2" | sed "s/^/    $1| /; 60q"
}

fail() {
	_record fail
	printf 'FAILED: %s\n' "$*"
	[ -n "$_command" ] || return 0
	printf '  after: %s (status %s)\n' "$_command" "$status"
	_quote out "$out"
	_quote err "$err"
} >&2

expect() {
	if "$@"; then _record pass; else fail "not true: $*"; fi
}

# Only 1 is false: a crash, a missing program and grep's missing file have other statuses.
expect_not() {
	_not=0
	"$@" || _not=$?
	expect_eq $_not 1 "the status of '$*'"
}

expect_status() {
	expect_eq "$status" "$1" "exit status"
}

expect_eq() {
	if [ "$1" = "$2" ]; then _record pass; else fail "${3:-value} is '$1', not '$2'"; fi
}

expect_between() {
	if awk -v x="$1" -v low="$2" -v high="$3" 'BEGIN {
		exit !(x ~ /^-?[0-9.]+(e[-+]?[0-9]+)?$/ && x + 0 >= low + 0 && x + 0 <= high + 0) }'; then
		_record pass
	else
		fail "${4:-value} is '$1', not from $2 to $3"
	fi
}

# Prints grep's status, so that a bad pattern is not taken for one that does not match.
_grep_status() {
	printf '%s\n' "$1" | grep -Ee "$2" >/dev/null && echo 0 || echo $?
}

expect_match() {
	if [ "$(_grep_status "$1" "$2")" = 0 ]; then _record pass; else fail "no /$2/ in: $1"; fi
}

expect_no_match() {
	if [ "$(_grep_status "$1" "$2")" = 1 ]; then _record pass; else fail "/$2/ in: $1"; fi
}

# Passes if the filter yields something and all of it is true. jq -e would pass on empty input.
expect_json() {
	_json=$1 _filter=$2
	shift 2
	if _results=$(printf '%s\n' "$_json" | jq -c "$@" "$_filter") &&
		[ "$(printf '%s\n' "$_results" | sort -u)" = true ]; then
		_record pass
	else
		fail "$_filter gives '$_results' for: $(printf '%s' "$_json" | tr -s ' \t\n' ' ')"
	fi
}

# Ends the script if the command has not succeeded after a minute of tries.
wait_until() {
	_tries=1200
	until "$@"; do
		[ $((_tries -= 1)) -gt 0 ] || { fail "never true: $*" && exit 1; }
		sleep 0.05
	done
}

# Writes a kernel setting, and puts back the old value at the end. In guests only.
set_kernel() {
	: "${PROFILE:?kernel settings may be changed only in a guest}"
	defer "echo '$(cat "$1")' >'$1'"
	echo "$2" >"$1"
}

# Runs a program as "user" (1000), with no capabilities. In guests only.
as_user() {
	su user -c 'exec "$0" "$@"' -- "$@"
}

export tmp

# Most scripts need jq, and so do most helpers.
! grep -qE 'jq |expect_json|helpers/' "$0" || need jq
