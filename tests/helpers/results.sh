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

# A series of 10,000 intervals of 2 ms on two CPUs, with one of each thing that a page must show:
# a burst on cpu 1 in interval 5,710; a scaled, a suspect and an offline stretch; 1,809 late intervals.
eventful_series() {
	awk 'BEGIN {
		for (i = 0; i < 10000; i++) {
			printf "{\"schema\": 1, \"backend\": \"perf\", \"per\": \"cpu\", \"time_ns\": %.0f, ", (i + 1) * 2e6
			printf "\"elapsed_ns\": 2000000, \"more\": %s, \"counts\": [", i < 9999 ? "true" : "false"
			for (cpu = 0; cpu < 2; cpu++) {
				status = "counted"
				if (i >= 1000 && i < 2000) status = "scaled"
				if (i >= 3000 && i < 4000 && cpu) status = "suspect\", \"cause\": \"counter-stolen"
				if (i >= 7000 && i < 8000 && !cpu) status = "missing\", \"cause\": \"cpu-offline"
				printf "%s{\"event\": \"instructions\", \"cpu\": %d, \"status\": \"%s\", \"value\": %d, ",
					cpu ? ", " : "", cpu, status, i == 5710 && cpu ? 153603 : i < 500 ? 0 : 20000
				printf "\"enabled_ns\": 2000000, \"running_ns\": %d}, ", status == "scaled" ? 1000000 : 2000000
				printf "{\"event\": \"task-clock\", \"cpu\": %d, \"status\": \"counted\", ", cpu
				printf "\"value\": 750000, \"unit\": \"ns\"}"
			}
			printf "]"
			if (!i) printf ", \"command\": [\"./app\"], \"machine\": {\"vendor\": \"GenuineIntel\"}"
			if (i >= 8000 && i < 9809)
				printf ", \"findings\": [{\"cause\": \"missed-tick\", \"severity\": \"warning\", " \
					"\"message\": \"%d ticks were missed\"}]", i % 17 + 1
			print "}"
		}
	}'
}

# slow_job [JQ-FILTER]: four ranks with like counts, of which rank 2 sleeps six times as long.
slow_job() {
	for rank in 0 1 2 3; do
		rank_file $rank $((153603 + rank)) 100000 '(if .job.rank == 2 then 6 else 1 end) as $seconds |
			.elapsed_ns = $seconds * 1e9 | .command = ["sleep", "\($seconds)"] | '"${1:-.}"
	done
}
