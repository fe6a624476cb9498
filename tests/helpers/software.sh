# shellcheck shell=sh
# For scripts that count software events on this machine.

hwtally stat -e page-faults:u -o /dev/null -- true 2>refusal ||
	skip "perf_event is closed here: $(head -n 1 refusal)"

need_whole_machine() {
	hwtally stat -a -e cpu-clock -o /dev/null -- true 2>refusal ||
		skip "the whole machine cannot be counted here: $(head -n 1 refusal)"
}

# finish PID: waits for a background job, and sets $status.
# shellcheck disable=SC2034
finish() {
	status=0
	wait "$1" || status=$?
}
