#!/bin/sh
# OpenMP with GCC's runtime and LLVM's: pinning, and regions around and inside parallel sections.
# packages: libomp5-14
# seconds: 3
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"
. "$TESTS/helpers/software.sh"

unset OMP_NUM_THREADS
cpus=$(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)
rows='[.regions[] | [.depth, .name, .calls]]'
warned='[.findings[] | select(.cause == "region-team").message]'

regions() {
	count --regions"${2:-}" -e page-faults:u -- env OMP_WAIT_POLICY=passive "$runtime" openmp-work "$1"
	expect_status 0
}

# LLVM's runtime also has GCC's entry points, and can stand in for that.
mkdir llvm
ln -s "$(cc -print-file-name=libomp.so.5)" llvm/libgomp.so.1
test_case "the second runtime is LLVM's"
expect_match "$(LD_LIBRARY_PATH=llvm KMP_VERSION=1 openmp-work cpus 2>&1)" '^LLVM OMP'

for runtime in LD_LIBRARY_PATH=gcc LD_LIBRARY_PATH=llvm; do
	test_case "$runtime: a region around a parallel loop says that it has one thread's part"
	regions around
	expect_json "$err" "$warned"' | length == 1 and (.[0] | test("loop.*only its own thread"))'
	regions later
	expect_json "$err" "($warned | length) == 1 and $rows == [[0, \"loop\", 20]]"
	regions long
	expect_json "$err" "($warned | length) == 1 and $rows == [[0, \"loop\", 12]]"

	test_case "$runtime: a serial region has no warning, and all its calls"
	regions serial
	expect_json "$err" "$warned == [] and (.regions[0] | .calls == 20 and .counts[0].value >= 40000)"

	test_case "$runtime: a region in a parallel section is one row, which those around it hold"
	regions inside
	expect_json "$err" "$warned == [] and
		$rows == [[0, \"main\", 1], [1, \"solve\", 2], [2, \"kernel\", 8], [3, \"touch\", 8]]"
	expect_json "$err" '[.regions[].counts[0]] | (.[3].value | . >= 4000 and . < 4020) and
		all(range(3) as $i | .[$i].value == .[$i].exclusive + .[$i + 1].value; .)'
	regions inside =thread
	expect_json "$err" '[.regions[] | select(.name == "kernel").calls] == [2, 2, 2, 2]'

	test_case "$runtime: below two regions, the team's calls are given to neither"
	regions twice
	expect_json "$err" "any(${warned}[]; test(\"kernel.*several\")) and
		([.regions[] | select(.name == \"kernel\") | [.depth, .calls]] | sort) == [[0, 6], [1, 1], [1, 1]]"

	test_case "$runtime: each thread has a CPU of its own, whatever the variables said"
	through='env OMP_PROC_BIND=false GOMP_CPU_AFFINITY=0 KMP_AFFINITY=none'
	count --pin-threads "$cpus" -e page-faults:u -- env "$runtime" openmp-work cpus
	through=
	expect_json "$err" '.findings == []'
	expect_eq "$(awk '$4 == 1 { print $NF }' "$out_file" | sort -u | wc -l)" "$(nproc)"
done

test_case "more threads than CPUs are named"
through="env OMP_NUM_THREADS=$(($(nproc) + 1))"
count --pin-threads "$cpus" -e page-faults:u -- openmp-work cpus
through=
expect_json "$err" 'any(.findings[]; .cause == "cpus-shared")'

test_case "plain threads are pinned too, but the first keeps all the CPUs"
if [ "$(nproc)" -gt 1 ]; then
	mkfifo hold
	hwtally stat --pin-threads "$cpus" -e page-faults:u -- sh -c 'echo $$ >pid; exec sleepers 2' \
		<hold >started 2>report &
	exec 3>hold
	wait_until grep -q ready started
	cpus_of() {
		# shellcheck disable=SC2086 # a pattern
		cat "/proc/$(cat pid)/task/"${1:-*}/status | sed -n 's/^Cpus_allowed_list:\s*//p' | sort -u
	}
	all_differ() { [ "$(cpus_of | wc -l)" = 3 ]; }
	wait_until all_differ
	expect_eq "$(cpus_of "$(cat pid)")" "$cpus"
	expect_eq "$(cpus_of | grep -cx '[0-9]*')" 2
	exec 3>&-
	expect wait $!
else
	skip_case "there is only one CPU"
fi

test_case "the two ways to pin do not go together"
run hwtally stat --pin 0 --pin-threads 0 true
expect_status 125
expect_match "$err" 'not both'
