#!/bin/sh
# The manual's gate, as it stands there, on a project with a history.
# packages: git make
# seconds: 3
. "$TESTS/lib.sh"

need git make cc
can_count --estimate -e instructions || skip "$refusal"
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com GIT_CONFIG_GLOBAL=/dev/null
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com

git init -q project && cd project && mkdir ci tests
awk '/^```bash/ { on = 1; next } /^```/ { on = 0 } on' "$SOURCE/docs/compare.md" >ci/gate.sh
printf 'app: app.c\n\tcc -O1 -g -o app app.c\n' >Makefile
seq 20000 >tests/input
cat >app.c <<'END'
#include <stdio.h>
#define ROUNDS 100
static unsigned char text[1 << 20];
__attribute__((noinline)) unsigned long count_lines(size_t size)
{
	unsigned long lines = 0;
	while (size--)
		lines += text[size] == '\n';
	return lines;
}
__attribute__((noinline)) unsigned long checksum(size_t size)
{
	unsigned long sum = 0;
	for (int round = 0; round < ROUNDS; round++)
		for (size_t i = 0; i < size; i += 16)
			sum = sum * 31 + text[i];
	return sum;
}
int main(int argc, char **argv)
{
	size_t size = fread(text, 1, sizeof(text), fopen(argv[1], "r"));
	printf("%lu %lu\n", count_lines(size), checksum(size));
	return 0;
}
END
git add . && git commit -qm base
BASE=$(git rev-parse HEAD)
export BASE

# change SED-SCRIPT: a commit on top of the base, and its job.
change() {
	git reset -q --hard "$BASE"
	sed -i "$1" app.c
	git commit -qam change
	rm -f app report.md report.html
	run sh ci/gate.sh
}

test_case "both systems' jobs run the script, and store what it saves"
expect_eq "$(grep -c -e '- \(run: \)\?sh ci/gate.sh$' "$SOURCE/docs/compare.md")" 2
expect_eq "$(grep -cE '^ +paths?: \[?\.baselines' "$SOURCE/docs/compare.md")" 2

test_case "the first job makes the baseline, and a harmless change passes"
change '1i /* A comment. */'
expect_status 0
expect_match "$(cat report.md)" '^### Passed'
expect_json "$(cat .baselines/*)" '.fixed_environment and .output == "pipe"'

test_case "a later job passes on the stored baseline, whatever its environment"
PADDING=$(seq 2000)
export PADDING
change '1i /* Another. */'
expect_status 0
expect_no_match "$(cat report.md)" 'warning|one run'
expect_no_match "$out" 'HEAD is now'

test_case "3% more work in one function fails, and the report names it first"
change 's/ROUNDS 100/ROUNDS 103/'
expect_status 1
expect_match "$err" 'instructions rose by 2\.[0-9]+%'
expect_match "$(grep -A2 '^| Function' report.md | tail -n 1)" '^\| .checksum. .*app\.c'
expect_no_match "$(cat report.md)" count_lines
expect grep -q checksum report.html

test_case "a crash fails, although it does less work"
change 's/^\tprintf(/\t__builtin_trap();&/'
expect_status 1
expect_match "$(cat report.md)" '^### Failed'
expect_match "$(cat report.md)" 'command-failed.: .\./app tests/input. ended with status 1[0-9][0-9]'

test_case "a baseline serves only the command that made it"
change '1i /* A comment. */'
seq 20000 >"$tmp/input" && seq 1000 >>"$tmp/input"
sed -i "s|tests/input|$tmp/input|" ci/gate.sh
run sh ci/gate.sh
expect_status 0
expect_eq "$(find .baselines -type f | wc -l)" 2

test_case "a base that does not build fails, leaves no old report, and does not hinder the next job"
change '1i nonsense'
touch report.md
run env BASE=HEAD sh ci/gate.sh
expect test "$status" != 0 -a ! -e report.md
change '1i /* A comment. */'
run env BASE=HEAD sh ci/gate.sh
expect_status 0
