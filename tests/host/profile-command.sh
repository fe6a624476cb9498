#!/bin/sh
# hwtally profile as a command: its files, its stored source and its exit status.
. "$TESTS/lib.sh"

need cc
can_count -e page-faults:u || skip "$refusal"

cat >app.c <<'END'
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void touch(long page)
{
	volatile char *memory = mmap(NULL, 400 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)memory, 400 * page, MADV_NOHUGEPAGE);
	for (long i = 0; i < 400; i++)
		memory[i * page] = 1; /* the faults */
}

int main(int argc, char **argv)
{
	touch(sysconf(_SC_PAGESIZE));
	return argc > 1 ? atoi(argv[1]) : 0;
}
END
touch -d '1 minute ago' app.c
cc -g app.c -o app

profile() {
	run hwtally profile -e page-faults:u -c 1 "$@"
}

test_case "the report goes to standard error, and ends with the top line"
profile -- ./app 3
expect_status 3
expect_eq "$out" ''
expect_match "$err" '% +400 +touch +app\.c:11$'
expect_match "$err" '^app\.c:11:  memory\[i \* page\] = 1;'

test_case "a name that ends in .json gets JSON, unless --format says otherwise"
profile -o app.json -- ./app
expect_json "$(cat app.json)" '.profile.rows[0].function == "touch"'
profile -o table.json --format table -- ./app
expect grep -q '^ *SHARE' table.json

test_case "a saved profile is not replaced by another format"
profile -o app.json --format folded -- ./app
expect_status 125
expect grep -q '"profile"' app.json

test_case "--no-source keeps the source out"
profile --no-source -o bare.json -- ./app
expect grep -q 'the faults' app.json
expect_not grep -q 'the faults' bare.json

test_case "a function that the profile lacks does not cost the run"
profile --annotate absent -- ./app
expect_status 125
expect_match "$err" "no events in a function 'absent'"
expect_match "$err" ' 400 +touch '

test_case "a share from few samples has a finding"
run hwtally profile -e page-faults:u -c 50 --format json -- ./app
expect_json "$err" '.findings | any(.cause == "few-samples")'

test_case "a source that changed after the build is reported"
touch -d '1 minute' app.c
profile --annotate touch -- ./app
expect_match "$err" '^warning: source-changed'

test_case "the profile opens without the program and its source"
rm app app.c
run hwtally report app.json --annotate touch
expect_match "$out" ' 400 +11 +memory.*the faults'
run hwtally report app.json --format folded
expect_match "$out" '^touch 400$'

test_case "mistakes are refused before the command runs"
for mistake in '--by colour' '--top 0' '--ring-size 1X' '--per cpu' '--top 3 --format csv' '-F 10'; do
	# shellcheck disable=SC2086
	profile $mistake -- touch ran
	expect_status 125
done
expect_not test -e ran
profile --format json -- ./absent
expect_status 127
expect_json "$err" '.findings[0].cause == "exec-failed"'

test_case "a table is not written to a file that is named as a page"
run hwtally profile -o page.HTML -- touch ran
expect_status 125
expect_match "$err" 'report FILE.json --html'
expect_eq "$(find . -name ran -o -name page.HTML)" ""

test_case "a perf_event that cannot sample at all is not blamed on the user's events"
. "$TESTS/helpers/model.sh"
run pmu-model skylake -- hwtally profile -M llc -- true
expect_status 125
expect_match "$err" 'cannot-sample: perf_event gives no buffer'
