#!/bin/sh
# What the commands share: help, and the messages for a mistake in the options.
. "$TESTS/lib.sh"

# mistake PATTERN COMMAND ARGUMENT...
mistake() {
	pattern=$1
	shift
	run hwtally "$@"
	expect_status "$([ "$1" = stat ] && echo 125 || echo 2)"
	expect_match "$err" "$pattern"
}

test_case "every command is listed, and has its help in both spellings"
commands=$(hwtally --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
expect_eq "$(echo "$commands" | wc -l)" 15
for command in $commands; do
	run hwtally "$command" -h
	expect_status 0
	expect_match "$out" "^usage: hwtally $command "
	expect_eq "$(hwtally help "$command")" "$out"
done

test_case "a wrong or absent command"
mistake 'did you mean stat' stta
run hwtally
expect_status 2
expect_match "$err" '^usage: '

test_case "the option that is wrong is the one that is named"
mistake 'there is no option -z' stat --force -zq true
mistake 'there is no option -s' explain --cpus=0 -sq
mistake '--force takes no value' stat --force=yes true
mistake '--all-cpus takes no value' stat --all-cpus=1 true
mistake 'no option --fromat; did you mean --format' info --fromat=json
mistake 'no option --zzzzzzzz$' info --zzzzzzzz
mistake '--me could be --metrics or --metrics-file' stat --me llc true
mistake '--machine needs a value' info --machine

test_case "options and operands that do not go together"
mistake 'name a command to count' stat
mistake 'need a command' stat -a -r 2
mistake 'does not go with -I' stat --estimate -I 10 true
mistake 'thread, process, cgroup' watch --per task
mistake 'use --machine' info dump
mistake 'one script at a time' explain --script a --script b
mistake 'names its own CPUs' explain --cpus 0 --script a
mistake 'command B is empty' compare true ' '
mistake 'counts nothing' validate --run loop -e cycles
mistake 'add, list or remove' catalog show
mistake 'takes one folder' catalog add
mistake 'takes no folder' catalog list x

test_case "a report that cannot be written is an error"
run sh -c 'hwtally info >/dev/full'
expect_status 1
expect_match "$err" 'write-failed.*No space'
run sh -c 'hwtally doctor --causes >&-'
expect_status 1
expect_match "$err" write-failed
