#!/bin/sh
# perf stat's command lines work as they do with Debian's perf, and each of its options has an answer.
# The lines run known-loop and known-writes.
# packages: linux-perf
# seconds: 10
. "$TESTS/lib.sh"
. "$TESTS/helpers/beside-perf.sh"

need perf
can_count -e context-switches || skip "$refusal"

test_case "each option of perf's is taken, or answered with its equivalent"
perf stat -h 2>&1 | sed -nE 's/^ +((-.), )?(--[a-z-]+).*/\2 \3/p' | xargs -n 1 printf '%s\n' >options
expect test "$(wc -l <options)" -gt 60
while read -r option; do
	# Nothing runs: an option that takes a value takes the first word, and the second is a mistake.
	run hwtally stat "$option" --no-such-option --no-such-option
	expect_status 125
	expect_no_match "$err" "there is no option $option(;|\$)|could be"
	case $err in
	*'is not taken here'*) expect_match "$err" '; (use |leave it out|there is no equivalent)' ;;
	esac
done <options

# Tracepoints are left to the guest, since perf would mount tracefs here. So are the PMU's events,
# whose counts are exact only there.
has=host
group=/
! can_count -a -e cpu-clock || has="$has cpus host-cpus"
! can_count -G $group -e cpu-clock || has="$has cgroup"
! can_count -e "mem:$(known-writes):w:u" || has="$has breakpoints"
# shellcheck disable=SC2086
compare_lines $has
