# shellcheck shell=sh disable=SC2154
# Running the simulator by itself. $simulator may name another build of it.

simulator=${simulator:-hwtally-sim}
all_costs=131071

# simulate [OPTION...] -- COMMAND...: runs it as run does, and sets $images to what sim-read prints.
simulate() {
	rm -rf "$tmp/counts"
	mkdir "$tmp/counts"
	run "$simulator" --folder="$tmp/counts" --l1i=32768,8,64 --l1d=32768,8,64 --l2=262144,4,64 \
		--llc=3145728,16,64 --itlb=8,8,4096 --dtlb=64,4,4096 "$@"
	images=$(sim-read "$tmp/counts")
}

# expect_known 'WORK N...' FIELDS ANSWER: FIELDS are for cut, and number enum hwt_sim_cost from 1.
expect_known() {
	# shellcheck disable=SC2086 # The work is words.
	simulate --costs=$all_costs -- sim-known $1
	expect_eq "$(echo "$out" | cut -d' ' -f"$2")" "$3" "$1"
}

check_known_instructions() {
	test_case "loops have their exact instructions, branches, loads, stores and mispredictions"
	expect_known 'loop 100000' 1-5 '200000 100000 0 0 0'
	expect_known 'unused_loads 1000' 1-4 '5000 1000 2000 0'
	if [ "$(uname -m)" = x86_64 ]; then
		expect_known 'calls 1000' 1-5 '8000 6000 2000 2000 0'
		expect_known 'atomics 1000' 1-4 '5000 1000 3000 3000'
	else
		expect_known 'calls 1000' 1-5 '10000 6000 1000 1000 0'
		expect_known 'atomics 1000' 1-4 '4000 1000 1000 1000'
	fi

	test_case "what is paused or ignored costs nothing"
	expect_known 'paused 2 1048576 64' 1-4,7 '0 0 0 0 0'
	expect_known 'ignored 1000' 1-4 '0 0 0 0'
}

# The fields are the loads, and their misses in the L1, the L2, the LLC and the TLB.
check_known_misses() {
	test_case "a walk misses each level that it does not fit in"
	expect_known 'walk 2 16384 64' 3,7,10,13,16 '512 0 0 0 0'
	expect_known 'walk 2 131072 32' 3,7,10,13,16 '8192 4096 0 0 0'
	expect_known 'walk 2 1048576 64' 3,7,10,13,16 '32768 32768 32768 0 512'
	expect_known 'walk 2 4194304 64' 3,7,10,13,16 '131072 131072 131072 131072 2048'
	expect_known 'scribble 2 4194304 64' 4,8,11,14,17 '131072 131072 131072 131072 2048'

	test_case "nine lines of one set do not fit in eight ways, and an access may span two lines"
	expect_known 'walk 100 32768 4096' 3,7 '800 0'
	expect_known 'walk 100 36864 4096' 3,7 '900 900'
	expect_known 'straddle 2 49152 128' 3,7 '768 768'

	test_case "64 KiB of code miss the L1 and the TLB, and fit in the L2"
	expect_known 'code 2' 6,9,15 '2050 0 34'
}

# The millions of instructions of each image, in order.
millions='[.[] | [.threads[].instructions] | add / 1e6 | floor] | sort'

check_processes() {
	test_case "each process counts once, across fork, vfork, and a spawn that fails or succeeds"
	simulate -- sim-life children
	expect_status 0
	expect_json "$images" "$millions == [0, 0, 0, 2, 2, 2]"
	expect_json "$images" '(map(.forks) | add) == 4 and (map(select(.origin == "fork")) | length) == 4'
	expect_json "$images" 'map(.state) | sort == ["ended", "ended", "ended", "ended", "ended", "execed"]'

	test_case "an exec keeps the costs before it, whatever the program has done to its surroundings"
	simulate -- sim-life hostile_exec
	expect_status 0
	expect_json "$images" "($millions) == [2, 2] and map(.flags) == [0, 0]"
	expect_json "$images" 'map([.origin, .state]) == [["command", "execed"], ["exec", "ended"]]'

	test_case "hundreds of threads each have a record"
	simulate -- sim-life crowd 600
	expect_status 0
	expect_json "$images" '.[0] | .most_threads == 601 and (.threads | map(.tid) | unique | length) == 601'
	simulate --max-threads=20 -- sim-life crowd 20
	expect_json "$images" '.[0] | .flags == 16 and .state == "running"'
}

check_profiles() {
	test_case "a profile adds up to the totals of each thread, which are those without it"
	simulate --costs=$all_costs -- sim-bare
	totals=$(echo "$images" | jq -c '.[0].threads[0] | del(.tid)')
	for kind in addresses stacks; do
		simulate --costs=$all_costs --profile=$kind -- sim-bare
		expect_json "$images" ".[0].threads[0] | del(.tid) == $totals"
		simulate --costs=16387 --profile=$kind -- sim-life children
		expect_json "$images" 'length == 6 and all(. as $image | all("instructions", "branches", "tlb_fetch";
			. as $cost | ([$image.profile[][$cost]] | add) == $image.threads[0][$cost]))'
	done
}

check_surroundings() {
	test_case "an unknown instruction or system call is recorded, and an undefined instruction is not"
	for case in 'illegal 1:1' 'illegal 0:0' 'unknown_syscall:2'; do
		# shellcheck disable=SC2086 # The case is words.
		simulate -- sim-life ${case%:*}
		expect_status 0
		expect_json "$images" ".[0].flags == ${case#*:}"
	done

	test_case "a program can go on from a fault"
	simulate -- sim-life resume
	expect_status 0

	test_case "the program's environment and name are its own, before and after an exec"
	mkdir counts2
	run env -i A=1 "$(command -v "$simulator")" --folder="$tmp/counts2" -- env
	expect_eq "$out" A=1
	simulate -- env -i LD_PRELOAD=libm.so.6 VALGRIND_LIB=/x TMPDIR=/absent env
	expect_eq "$(echo "$out" | xargs)" 'LD_PRELOAD=libm.so.6 VALGRIND_LIB=/x TMPDIR=/absent'
	simulate -- env sh -c 'echo $0'
	expect_eq "$out" sh
}
