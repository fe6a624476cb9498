# shellcheck shell=sh
# For tests of the direct backends. On the model, such a script runs itself once for each machine.

# expect_counts VALUE...: the last run's JSON report has exactly these counts, all of them counted.
expect_counts() {
	expect_json "$err" "[.counts[] | if .status == \"counted\" then .value else .cause end] ==
		[$(echo "$*" | tr ' ' ,)]"
}

# expect_cause TEXT CAUSE: that JSON has a finding with this cause.
expect_cause() {
	expect_json "$1" "any(.findings[]; .cause == \"$2\")"
}

# expect_suspect CAUSE: the last run's first count is suspect for this reason, and the run failed.
expect_suspect() {
	expect_status 125
	expect_json "$err" ".counts[0] | .status == \"suspect\" and .cause == \"$1\""
	expect_cause "$err" "$1"
}

# expect_refusal CAUSE: the last run of stat was refused for this reason, with a fix.
expect_refusal() {
	expect_status 125
	expect_json "$err" "any(.findings[]; .cause == \"$1\" and .fix != null)"
}

# count ARGUMENT...: runs stat with $backend, by default msr, and JSON in $err.
count() {
	run hwtally stat --backend "${backend:-msr}" --format json "$@"
}

journals() {
	find /run/hwtally -name '*.json' 2>/dev/null | wc -l
}

# hold NAME ARGUMENT...: starts a run of stat that counts until `release NAME`. Sets $held to its PID.
hold() {
	held_name=$1
	shift
	rm -f "$held_name.fifo" "$held_name.up"
	mkfifo "$held_name.fifo" "$held_name.up"
	# shellcheck disable=SC2016
	hwtally stat --backend "${backend:-msr}" --format json "$@" -- \
		sh -c 'exec 3<>"$0.fifo"; echo; read -r _ <&3' "$held_name" \
		>"$held_name.up" 2>"$held_name.json" &
	held=$!
	echo "$held" >"$held_name.pid"
	read -r _ <"$held_name.up" || { cat "$held_name.json" >&2 && exit 1; }
}

# release NAME [SIGNAL]: ends that run or signals it, and sets $status and $err as `run` does.
# shellcheck disable=SC2034
release() {
	status=0
	if [ $# -gt 1 ]; then
		kill -s "$2" "$(cat "$1.pid")"
	else
		echo >"$1.fifo"
	fi
	wait "$(cat "$1.pid")" 2>/dev/null || status=$?
	# A command that has outlived hwtally ends here.
	echo 1<>"$1.fifo"
	err=$(cat "$1.json")
}

# Notes every control register. A guest's script defines its own controls().
remember() {
	controls >controls.before
}

controls() {
	cat /run/pmu-model/controls
}

expect_restored() {
	expect_eq "$(controls | diff controls.before - 2>&1 || :)" "" "the change in the control registers"
	expect_eq "$(journals)" 0 "the number of journals"
}

# scene MACHINE [OPTION...] -- FUNCTION [ARGUMENT...]: calls a function of this script on the model.
scene() {
	scene_options=
	while [ "$1" != -- ]; do
		scene_options="$scene_options $1"
		shift
	done
	shift
	# shellcheck disable=SC2086
	expect pmu-model $scene_options -- sh "$0" "$@"
}

# A script calls this after its functions: inside a scene it plays that one, and exits.
play() {
	[ $# -gt 0 ] || return 0
	remember
	"$@"
	exit 0
}
