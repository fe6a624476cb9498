#!/bin/sh
# The C++ header.
# packages: libbenchmark-dev
. "$TESTS/lib.sh"
. "$TESTS/helpers/languages.sh"

can_count -e page-faults:u || skip "$refusal"

test_case "it counts 5,000 pages, in a region and by itself"
expect_pages cpp-work

test_case "the simulator gives both as estimates"
expect_estimated_misses cpp-work

test_case "a missing count has no value"
run cpp-work pages uncore_absent/event=1/
expect_match "$out" ' none missing [a-z-]+$'

test_case "an empty scope costs what the macros do, which is nothing"
regions --estimate -e instructions -- cpp-work empty
expect_result '[.regions[] | [.name, .calls, .counts[0].value]] == [["macros", 100, 0], ["empty_regions", 100, 0]]'

test_case "each mistake throws"
run cpp-work misuse
expect_eq "$(echo "$out" | grep ': ')" 'unknown: unknown-event
nul: bad-input
nul region: bad-input
no room: logic_error
no such name: logic_error
foreign sample: bad-input
empty sample: logic_error
moved: bad-input
new owner: accepted
child: bad-input
parent: accepted
closed: bad-input'

# compiles STATEMENTS [OPTION]
compiles() {
	printf '#include <hwtally.hpp>\nvoid f(const char *name) { (void)name; %s }\n' "$1" >use.cpp
	c++ -std=c++17 -Wall -Wextra -Wshadow -Werror -fsyntax-only -I"$SOURCE/include" \
		-I"$SOURCE/bindings/cpp" ${2:+"$2"} use.cpp
}

test_case "a scope needs a constant name without a NUL, and can be compiled out"
expect compiles 'HWT_SCOPE("a"); HWT_SCOPE("b"); hwtally::region r(name);' -DHWT_NO_REGIONS
expect_not compiles 'HWT_SCOPE(name);'
expect_not compiles 'HWT_SCOPE("abc\0efg");'

test_case "Google Benchmark shows a count for each iteration, and names a missing one"
need google-benchmark
run env EVENTS=task-clock:u,uncore_absent/event=1/ google-benchmark --benchmark_format=json \
	--benchmark_filter=4096 --benchmark_min_time=0.02
expect_json "$out" '.benchmarks[0] | .["task-clock:u"] > 0 and .["task-clock:u"] < 1e6 and
	(has("uncore_absent/event=1/") | not) and (.label | test("is missing"))'
