# shellcheck shell=sh
# Saved results with planted counts.

# rank_file RANK INSTRUCTIONS CYCLES [JQ-FILTER]: writes RANK.json, one of a job of four.
rank_file() {
	jq -n --argjson rank "$1" --argjson a "$2" --argjson b "$3" '
		def count(event; value): {event: event, value: value, status: "counted", rings: "user"};
		{schema: 1, backend: "perf", command: ["./app"], target: "command", elapsed_ns: 1000,
		 machine: {vendor: "GenuineIntel", name: "Xeon", family: 6, model: 85, cpus: 2},
		 job: {host: "node\($rank)", rank: $rank, ranks: 4},
		 counts: [count("instructions"; $a), count("cycles"; $b)],
		 metrics: [{name: "rate", value: ($a / $b), status: "counted",
			    formula: "instructions / cycles"}]} | '"${4:-.}" >"$1.json"
}

# series_of INTERVALS CPUS JQ-FILTER: the filter makes a count from {i, cpu}. Intervals are 1 ms.
series_of() {
	jq -cn --argjson n "$1" --argjson cpus "$2" '
		range($n) as $i |
		{schema: 1, backend: "perf", per: "cpu", time_ns: (($i + 1) * 1000000), elapsed_ns: 1000000,
		 counts: [range($cpus) as $cpu | {i: $i, cpu: $cpu} |
			  {event: "instructions", cpu: $cpu, status: "counted"} + ('"$3"')]} +
		if $i == 0 then {command: ["./app"], machine: {vendor: "GenuineIntel", model: 85}} else {} end'
}
