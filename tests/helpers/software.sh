# shellcheck shell=sh disable=SC2154 # lib.sh sets $refusal
# For scripts that count software events on this machine.

can_count -e page-faults:u || skip "$refusal"

need_whole_machine() {
	can_count -a -e cpu-clock || skip "$refusal"
}

# finish PID: waits for a background job, and sets $status.
# shellcheck disable=SC2034
finish() {
	status=0
	wait "$1" || status=$?
}
