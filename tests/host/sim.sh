#!/bin/sh
# The simulator by itself: known answers, and programs that are hard to follow.
# seconds: 10
. "$TESTS/lib.sh"
. "$TESTS/helpers/sim.sh"

need hwtally-sim sim-known sim-life sim-bare sim-read

check_known_instructions
check_known_misses
check_processes
check_profiles
check_surroundings

if [ "$(uname -m)" = x86_64 ]; then
	test_case "a string instruction counts once, and is no branch"
	expect_known 'fill 100' 1-4 '700 100 0 10000'
	expect_known 'fill_nothing 100' 1-4 '400 100 0 0'
	expect_known 'scan 100' 1-4 '900 100 1000 100'

	test_case "accesses are the CPU's, not those of Valgrind's translation"
	expect_known 'bits 100' 1-4 '400 100 0 0'
	expect_known 'extended 100' 1-4 '400 100 100 100'
	if grep -qw avx /proc/cpuinfo; then
		expect_known 'masked 100' 1-4 '600 100 300 300'
	fi
fi

test_case "the predictor learns a pattern, and misses half of what is random"
expect_known 'pattern 80000' 5 0
simulate --costs=17 -- sim-known chance 100000
expect_between "$(echo "$out" | cut -d' ' -f5)" 48000 52000

test_case "random accesses miss as in a plain model, for any number of sets and size of line"
# The simulator takes sizes, and the model takes sets.
size() { echo "$1" | awk -F, -v unit="$2" '{ print $1 * $2 * (unit ? unit : $3) "," $2 "," $3 }'; }
seed=0
for caches in '64,8,64 512,4,64 1024,12,64 16,4,4096' '48,3,64 100,7,128 777,5,128 1,48,4096' \
	'1,16,32 64,2,64 3,100,256 5,1,16384' '2048,1,32 4096,2,64 8192,2,64 2,2,1024' \
	'32,2,64 1001,3,64 2000,8,64 7,3,4096'; do
	# shellcheck disable=SC2086 # The caches are words.
	set -- $caches
	simulate --costs=$all_costs --l1d="$(size "$1" 0)" --l2="$(size "$2" 0)" --llc="$(size "$3" 0)" \
		--dtlb="$(size "$4" 1)" -- sim-random $((seed += 1)) "$@"
	expect_match "$out" '^[1-9][0-9]*( [1-9][0-9]*){3}$'
	expect_eq "$(echo "$out" | head -1)" "$(echo "$out" | tail -1)" "$caches"
done

test_case "a crash and a SIGKILL keep the costs so far"
simulate -- sim-life signalled 11
expect_json "$images" "($millions) == [2] and .[0].state == \"ended\""
expect_status 139
simulate -- sh -c 'kill -9 $$'
expect_json "$images" '.[0].threads[0].instructions > 10000'

test_case "a thread that spins gives way, and each thread has its name"
simulate -- sim-life spin
expect_status 0
expect_json "$images" '.[0] | .spins > 0 and (.threads | map(.name) == ["sim-life", "worker"])'

test_case "the costs do not depend on where the simulator and its files are"
simulate --costs=$all_costs -- true
totals=$(echo "$images" | jq -c '.[0].threads[0] | del(.tid)')
mkdir a-folder-with-a-much-longer-name
cp "$(command -v hwtally-sim)" a-folder-with-a-much-longer-name
simulator=$tmp/a-folder-with-a-much-longer-name/hwtally-sim
simulate --costs=$all_costs --folder="${simulator%/*}" -- true
expect_json "$(sim-read "${simulator%/*}")" ".[0].threads[0] | del(.tid) == $totals"
simulator=hwtally-sim

test_case "what cannot be run is recorded, and nothing is said on standard error"
simulate -- ./absent
expect_status 127
expect_eq "$err" ''
expect_json "$images" '.[0].state == "loading"'
cp "$(command -v sim-bare)" foreign
printf '\363\0' | dd of=foreign bs=1 seek=18 conv=notrunc 2>/dev/null
simulate -- ./foreign
expect_json "$images" '.[0].flags == 8'
cp "$(command -v sim-bare)" privileged
chmod u+s privileged
simulate -- env ./privileged
expect_json "$images" '.[0].flags == 4'

test_case "a child that cannot write its counts is recorded, and still runs"
simulate -- sh -c 'ulimit -f 1; (exit 7); exit $?'
expect_status 7
expect_json "$images" 'map([.flags, .forks]) == [[32, 1]]'

test_case "bad options are refused"
for option in --l2=64,2,64 --l2=4096,2,48 --l2=4096,2 --costs=x --tool=none; do
	simulate $option -- true
	expect_status 125
	expect_match "$err" "^hwtally-sim: $option: "
done

# stacks_of_work PROGRAM: the callers of each million instructions, the outermost first.
stacks_of_work() {
	echo "$images" | jq -r '.[0].profile | map(select(.type == "frame")) as $frames
		| def callers: if . == 0 then empty else $frames[. - 1] | (.caller | callers), .address end;
		.[] | select(.instructions >= 900000) | [.frame | callers] | join(" ")' | sort -u |
		while read -r addresses; do
			# shellcheck disable=SC2086 # The addresses are words.
			printf '%x\n' $addresses | addr2line -fe "$1" | sed -n 'p;n' | sed -n '/^main$/,$p' |
				grep -Ev 'raise|gsignal|kill' | xargs
		done | sort
}

test_case "stacks are right through recursion, longjmp and signals on another stack"
simulate --profile=stacks -- sim-life stacks
expect_eq "$(stacks_of_work "$(command -v sim-life)")" 'main stacks
main stacks after
main stacks descend descend
main stacks handle'

test_case "libraries that are loaded at one address in turn keep their own costs"
cat >library.c <<'END'
void run(void) { for (volatile int i = 0; i < TURNS; i++); }
END
cat >loader.c <<'END'
#include <dlfcn.h>
int main(int argc, char **argv)
{
	while (*++argv) {
		void *library = dlopen(*argv, RTLD_NOW);

		((void (*)(void))dlsym(library, "run"))();
		dlclose(library);
	}
}
END
cc -shared -fPIC -DTURNS=100000 -o a.so library.c
cc -shared -fPIC -DTURNS=300000 -o b.so library.c
cc -o loader loader.c -ldl
simulate --profile=addresses -- ./loader ./a.so ./b.so ./a.so
expect_json "$images" '.[0].profile | . as $all | [map(select(.type == "mapping")) | to_entries[]
	| select(.value.path | test("/[ab].so$")) | .key as $index
	| [.value.start, ([$all[] | select(.mapping == $index + 1).instructions] | max / 1e5 | floor)]]
	| .[0][0] == .[1][0] and map(.[1]) == [2, 3]'

test_case "a 32-bit program is simulated too"
if [ ! -x "$BUILD/hwtally-sim-x86" ]; then
	skip_case "there is no simulator for 32-bit x86 here"
else
	cat >narrow.s <<'END'
	.globl _start
_start:	mov $1000, %edx
1:	call 2f
2:	pop %eax
	lea -64(%esp), %edi
	mov $10, %ecx
	rep stosb
	dec %edx
	jnz 1b
	mov $1, %eax
	xor %ebx, %ebx
	int $0x80
END
	cc -m32 -nostdlib -static -o narrow narrow.s
	if ./narrow; then
		simulate --costs=$all_costs --profile=stacks -- env ./narrow
		expect_json "$images" '.[1] | .bits == 32 and (.threads[0] | [.instructions, .branches] == [7004, 2000])'
	else
		skip_case "this kernel does not run 32-bit programs"
	fi
fi
