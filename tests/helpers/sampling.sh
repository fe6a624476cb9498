# shellcheck shell=sh disable=SC2016,SC2034,SC2154 # Scripts share these variables, and jq has its own.
# For tests of what "hwtally profile" samples. They use the program profile-work.

# sample ARGUMENT... runs it, behind $through if that is set, and leaves the result in $err.
sample() {
	# shellcheck disable=SC2086 # a command with its arguments
	run ${through:-} hwtally profile --format json "$@"
}

# line_of NAME prints the number of the line that profile-work.c marks with that name.
line_of() {
	grep -n "the line of $1 " "$SOURCE/tests/programs/profile-work.c" | cut -d : -f 1
}

# Definitions for a jq filter: a function's first row, its value of the first event, and whether a
# finding has a cause.
rows='def row($name): first(.profile.rows[] | select(.function == $name)) // {};
	def value($name): row($name).counts[0].value;
	def found(cause): any(.findings[]?; .cause == cause);'

# The rows and the remainders of each event add up to its count.
expect_balance() {
	expect_json "$err" '. as $result | .profile.events | length > 0 and all(.[]; . as $event |
		([$result.profile.rows[].counts[] | select(.event == $event.event).value] | add // 0) +
		([$result.profile.remainder[]? | select(.event == $event.event).value] | add // 0) == $result.counts[.count].value)'
}

# Linux lowers its limit on samples when they take long, as in an emulator, and never raises it again.
# The limit can be set only while it is still being adjusted.
never_throttle() {
	set_kernel /proc/sys/kernel/perf_cpu_time_max_percent 25
	set_kernel /proc/sys/kernel/perf_event_max_sample_rate 100000
	set_kernel /proc/sys/kernel/perf_cpu_time_max_percent 0
}
