#!/bin/sh
# Profiles from the simulator, in which every event has its line.
# seconds: 10
. "$TESTS/lib.sh"
need hwtally-sim cc

cat >shares.c <<'END'
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
#define WALK(lines) for (long i = 0; i < (lines); i++) (void)*(next += 64)
#define APART __attribute__((noinline))
static volatile char memory[65000000], *next = memory;
static APART void sixty(void) { WALK(600000); }
static APART void thirty(void) { WALK(300000); }
static APART void *ten(void *unused) { WALK(100000); return unused; }
static APART void both(void) { sixty(); thirty(); }
int main(void)
{
	pthread_t thread;
	both();
	if (fork() == 0)
		return pthread_create(&thread, 0, ten, 0) || pthread_join(thread, 0);
	return wait(0) < 0;
}
END
cc -O1 -g -pthread -o shares shares.c

# profile ARGUMENT... leaves the result in $result.
profile() {
	run hwtally profile --estimate -o saved.json "$@"
	result=$(cat saved.json)
}

# shellcheck disable=SC2016 # jq's variables
adds_up='. as $result | all(.counts[]; .event as $event | .value ==
	([$result.profile.rows[].counts[] | select(.event == $event) | .value] | add))'

test_case "three functions get their 60, 30 and 10 per cent of the misses, across exec, fork and a thread"
profile -M llc --cache LLC=4M -- sh -c 'exec ./shares'
expect_status 0
expect_json "$result" '[.profile.rows[:3][].function] == ["sixty", "thirty", "ten"]'
expect_json "$result" '[[.profile.rows[:3][].counts[0].share], [0.6, 0.3, 0.1]] | transpose |
	all(.[]; .[0] - .[1] | fabs < 0.005)'
expect_json "$result" '.profile.rows[0].metrics[0] | .name == "llc-miss-ratio" and .status == "estimated"'

test_case "the rows add up to each total, and none rests on samples"
expect_json "$result" "$adds_up"
expect_json "$result" 'all(.profile.rows[].counts[]; has("samples") | not)'

test_case "the lines are the right ones, with exact counts"
profile -e L1-dcache-load-misses --by line -- ./shares
expect_json "$result" '[.profile.rows[:3][] | [.line, (.counts[0].value / 10 | floor)]] ==
	[[7, 60000], [8, 30000], [9, 10000]]'

test_case "stacks lead from main to each function"
profile -g -- ./shares
expect_json "$result" "$adds_up"
run hwtally report --format folded saved.json
expect_match "$out" ';main;both;sixty [0-9]{7}$'
expect_match "$out" ';main;both;thirty [0-9]{7}$'
expect_no_match "$out" 'both.*;ten '

test_case "a million places in a thousand stacks are all kept, as they are few lines"
echo 'static int down(int n) { __asm__ volatile(".rept 1000; nop; .endr"); return n && down(n - 1); }
int main(void) { return down(999); }' >deep.c
cc -g -o deep deep.c
profile -g -- ./deep
expect_json "$result" "$adds_up and .profile.rows[0].counts[0].value > 1000000"
expect_no_match "$(hwtally report --format folded saved.json | cut -c 1-40)" stack-cut

test_case "an exception ends the calls that it passes through"
cat >throw.cpp <<'END'
struct guard { ~guard() { for (volatile int i = 0; i < 20000; i = i + 1); } };
extern "C" void inner() { throw 1; }
extern "C" void outer() { guard held; inner(); }
extern "C" void after() { for (volatile int i = 0; i < 200000; i = i + 1); }
int main() { for (int i = 0; i < 3; i++) try { outer(); } catch (int) { after(); } }
END
if command -v c++ >/dev/null; then
	c++ -g -o throw throw.cpp
	profile -g -- ./throw
	stacks=$(hwtally report --format folded saved.json | grep -E '(after|~guard[()]*) [0-9]+$')
	expect_match "$stacks" ';main;after [0-9]{7}$'
	expect_match "$stacks" ';main;outer;guard::~guard[()]* [0-9]{6}$'
	expect_no_match "$stacks" 'inner|Unwind'
else
	skip_case "there is no C++ compiler"
fi

test_case "a process that is killed leaves a remainder, with its cause"
# shellcheck disable=SC2016 # The command's shell expands it.
profile -e instructions -- sh -c './shares; sh -c "kill -9 $$"; true'
expect_json "$result" '.counts[0].status == "suspect" and .profile.rows[0].function == "sixty" and
	any(.findings[]; .cause == "profile-lost")'

test_case "a program that was replaced after it ran lends its names to no row"
cp shares replaced
profile -e instructions -- sh -c './replaced; rm replaced; cp /bin/true replaced'
expect_json "$result" "$adds_up"
expect_json "$result" 'any(.findings[]; .cause == "binary-replaced") and
	(.profile.rows[0] | .module == "replaced" and .function == "[unknown]")'

test_case "past the limit on stacks, the large costs keep theirs"
{
	echo 'volatile int sink; static void lines(void) {'
	yes 'sink = 0;' | head -n 1000
	echo '} static void hot(void) { for (int i = 0; i < 50000; i++) {'
	yes 'sink = 0;' | head -n 100
	echo '} } int main(void) {'
	yes 'lines();' | head -n 600
	echo 'hot(); }'
} >many.c
cc -g -o many many.c
profile -g -- ./many
expect_json "$result" 'any(.findings[]; .cause == "stack-cut")'
expect_match "$(hwtally report --format folded saved.json | grep 'hot [0-9]' | xargs)" '^[^ ]*;main;hot [0-9]{7}$'
