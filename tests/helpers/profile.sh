# shellcheck shell=sh
# A saved profile with planted costs. It is made without hwtally, from docs/formats.md.
#
# Each sample stands for 1,000 events. The misses, of 1,010,000, and the references are:
#   main:30 > solve:12                       450,000   500,000
#   main:30 > solve:11 > at:4 (inlined)      150,000   500,000
#   main:31 > walk:21 > walk:21 > walk:20    240,000 2,400,000
#   main:30 > solve:13 > walk:20              60,000   600,000
#   worker > a stripped library's code        90,000   990,000  (in a second thread)
#   main:32                                   10,000    10,000
# The other 10,000 misses were lost.

# planted_profile [JQ-FILTER [JQ-OPTION...]]
planted_profile() {
	_filter=${1:-.}
	[ $# = 0 ] || shift
	jq -n "$@" '
		def count(event; value): {event: event, value: value, status: "counted", rings: "user"};
		def frame(function; line): [function, 5, 6, 6, -1, line, 0, 0];
		def cost(stack; thread; misses; references):
			[stack, thread, 0, misses * 1000, misses], [stack, thread, 1, references * 1000, references];
		{schema: 1, backend: "perf", command: ["./app"], target: "command", elapsed_ns: 1000000000,
		 machine: {vendor: "GenuineIntel", name: "Xeon", family: 6, model: 85, cpus: 2},
		 counts: [count("llc-misses"; 1010000), count("llc-references"; 5000000)],
		 metrics: [{name: "llc-miss-ratio", value: 0.202, status: "counted", unit: "ratio",
			    formula: "llc-misses / llc-references"}],
		 profile: {by: "function", stacks: true, events: [{count: 0}, {count: 1}], rows: [],
		  sources: [{file: "/src/app.c", lines: [[10, "static void solve(void) {"],
			[11, "\tsum += at(i);"], [12, "\tsum += grid[column][row];"], [13, "\twalk(0);"], [14, "}"]]}],
		  data: {version: 1,
		   names: ["main", "solve", "walk", "at", "worker", "/bin/app", "/src/app.c", "/src/grid.h",
			   "/lib/libz.so.1", "stripped", "app", "helper", "samples-lost"],
		   threads: [[70, 70, 10], [70, 71, 11]],
		   frames: [frame(0; 30), frame(0; 31), frame(0; 32), frame(1; 11), frame(1; 12), frame(1; 13),
			    frame(2; 20), frame(2; 21), [3, 5, 7, 7, -1, 4, 1, 0], frame(4; 40),
			    [-1, 8, -1, -1, 9, 0, 0, 4096]],
		   stacks: [[-1, 0], [0, 4], [0, 3], [2, 8], [-1, 1], [4, 7], [5, 7], [6, 6], [0, 5], [8, 6],
			    [-1, 9], [10, 10], [-1, 2]],
		   costs: [cost(1; 0; 450; 500), cost(3; 0; 150; 500), cost(7; 0; 240; 2400),
			   cost(9; 0; 60; 600), cost(11; 1; 90; 990), cost(12; 0; 10; 10)],
		   remainders: [[0, 12, 10000]]}}} | '"$_filter"
}
