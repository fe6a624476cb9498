#!/bin/sh
# Programs that simulators are known to get wrong.
# packages: clang
# seconds: 4
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"
need hwtally-sim

test_case "a child does not count its parent again, however it is made"
count --estimate -e instructions -- estimate-work children 5000000
expect_count 0 estimated 10000000 10500000
expect_json "$err" '.simulation.processes == 4'
echo 'int fork(void), wait(int *);
int main(void) { for (volatile int i = 0; i < 1000000; i++); return fork() && wait(0) < 0; }' >fork.c
cc -O1 -o named -static fork.c && strip -o nameless named
count --estimate -e branches -- ./nameless
expect_count 0 estimated 1000000 1100000

test_case "the work before an exec counts"
# shellcheck disable=SC2016 # The command's shell expands it.
loop='i=0; while [ $i -lt 1000 ]; do i=$((i + 1)); done'
count --estimate -e instructions -- sh -c "$loop"
alone=$(printf '%s' "$err" | jq '.counts[0].value')
count --estimate -e instructions -- sh -c "$loop; exec /bin/true"
expect_between "$alone" 3000000 30000000
expect_count 0 estimated "$alone" $((alone + 500000))

test_case "a repeated string instruction is one instruction, and no branch"
if [ "$(uname -m)" = x86_64 ]; then
	count --estimate -e instructions,branches -- estimate-work clear 1
	expect_count 0 estimated 50000 500000
	expect_count 1 estimated 10000 100000
else
	skip_case "only x86 has them"
fi

test_case "a program with clang's debug information runs"
if command -v clang >/dev/null; then
	echo 'int other(int); int main(int n, char **words) { return other(n); }' >a.c
	echo 'int other(int n) { return n - 1; }' >b.c
	clang -g -o two a.c b.c
	count --estimate -e instructions -- ./two
	expect_status 0
	expect_count 0 estimated 10000 1000000
else
	skip_case "clang is not installed"
fi

test_case "OpenMP's waiting threads add little, or a warning gives the remedy"
echo 'int main(void) {
	for (int round = 0; round < 200; round++) {
#pragma omp parallel num_threads(2)
		for (volatile int i = 0; i < 5000; i++);
	}
}' >omp.c
cc -O1 -fopenmp -o omp omp.c
through='env OMP_WAIT_POLICY=passive' count --estimate -e instructions -- ./omp
expect_json "$err" 'all(.findings[]; .cause != "threads-spun") and .simulation.threads == 2'
asleep=$(printf '%s' "$err" | jq '.counts[0].value')
through='env -u OMP_WAIT_POLICY' count --estimate -e instructions -- ./omp
expect_json "$err" ".counts[0].value < $asleep * 1.02 or
	any(.findings[]; .cause == \"threads-spun\" and (.fix | test(\"OMP_WAIT_POLICY=passive\")))"
through=''

test_case "600 threads at once are estimated"
count --estimate -e instructions -- estimate-work crowd 600
expect_count 0 estimated 100000 10000000
expect_json "$err" '.simulation.threads == 601'

test_case "features that the program cannot see are named"
if grep -qw avx512f /proc/cpuinfo; then
	count --estimate -e instructions -- true
	expect_json "$err" '(.simulation.hidden_features | test("avx512f")) and
		any(.findings[]; .cause == "hidden-features" and (.message | test("AVX-512")))'
else
	skip_case "this processor has no AVX-512"
fi

test_case "an unknown instruction is suspect, though the program handles the signal"
count --estimate -e instructions -- estimate-work handled 0
if [ "$status" = 77 ]; then
	skip_case "this Valgrind knows the instruction"
else
	expect_status 125
	expect_flawed 0 suspect unknown-instruction
fi

test_case "a 32-bit program is estimated, as the command and as its child"
cat >small.s <<'END'
	.globl _start
_start:	mov $1000, %ecx
1:	dec %ecx
	jnz 1b
	mov $1, %eax
	xor %ebx, %ebx
	int $0x80
END
if as --32 -o small.o small.s 2>/dev/null && ld -m elf_i386 -o small small.o && ./small; then
	count --estimate -e instructions -- ./small
	expect_count 0 estimated 2004
	count --estimate -e instructions --per process -- sh -c './small; true'
	expect_json "$err" '.counts[] | select(.comm == "small") | .value >= 2004 and .status == "estimated"'
else
	skip_case "this machine does not run 32-bit x86 programs"
fi
