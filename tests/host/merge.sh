#!/bin/sh
# report: a job's results, merged.
. "$TESTS/lib.sh"
. "$TESTS/helpers/results.sh"

job() {
	rank_file 0 10000 10000 "${1:-.}"
	rank_file 1 10100 10000 "${1:-.}"
	rank_file 2 20000 5000 "${1:-.}"
	rank_file 3 9900 15000 "${1:-.} | ${2:-.}"
	run hwtally report --format json ./?.json
}

finding() {
	expect_json "$out" "any(.findings[]; .cause == \"$1\" and (.message | test(\"$2\")))"
}

test_case "sum, minimum, median, maximum and imbalance"
job
expect_status 0
expect_json "$out" '.job.merged == 4 and (.counts[0] | .value == 50000 and .min == 9900 and
	.median == 10050 and .max == 20000 and .max_rank == 2 and (.imbalance - 0.6 | fabs) < 1e-9)'

test_case "a ratio is of the summed counts, not a mean of ratios"
expect_json "$out" '.metrics | map([.name, .value]) == [["rate", 1.25]]'

test_case "a metric that only a later rank has, or only a region, is in the sum too"
job . '.metrics[0] += {name: "other", formula: "2 * cycles"}'
expect_json "$out" '.metrics | map([.name, .value]) == [["rate", 1.25], ["other", 80000]]'
job '.regions = [{name: "solve", counts, metrics}] | .metrics = []'
expect_json "$out" '.regions[0].metrics | map(.value) == [1.25]'
job

test_case "the outlier is named, and nobody else"
expect_json "$out" '.counts | map(.outliers) == [[2], []]'
finding rank-outlier 'instructions: rank 2 on node2 has 1.99 times'

test_case "a merged result reads back whole, in every format"
cp "$out_file" merged
run hwtally report --format json merged
expect_eq "$out" "$(cat merged)"
run hwtally report merged
expect_match "$out" '^instructions +4 +9,900 +10,050 +20,000 +60\.0% +2$'
run hwtally report --format csv merged
expect_match "$out" ',4,9900,10050,20000,0\.6,2,*$'

test_case "absent ranks are named"
run hwtally report --format json 1.json 2.json
finding rank-absent 'ranks 0, 3,.* 2 of 4'

test_case "a sum that lacks a rank's part is suspect"
job . '.counts[0] += {status: "missing", value: null, cause: "no-pmu"}'
expect_json "$out" '.counts[0] | .status == "suspect" and .cause == "no-pmu" and .ranks == 3'
expect_json "$out" '.metrics[0].status == "suspect"'
job . '.counts[0].rings = "user+kernel"'
expect_json "$out" '.counts | map(.status) == ["suspect", "counted", "suspect"]'

test_case "on unlike processors, only what means the same is summed"
more='.counts += [.counts[0] | .event = ("r412e", "page-faults")]'
job "$more" '.machine.model = 106'
expect_json "$out" '.counts | map(.value) == [50000, 40000, null, 50000]'
job "$more" '.machine.vendor = "AuthenticAMD"'
expect_json "$out" '.counts | map(.value) == [null, null, null, 50000]'
finding results-differ 'different processors'

test_case "results that do not belong together are refused"
for change in '.backend = "estimate"' '.job.rank = 1' '.job.ranks = 8' 'del(.job)' \
	'.counts[].event += ":k"' '.job.merged = 2'; do
	job . "$change"
	expect_status 1
	expect_match "$err" results-differ
done
run hwtally report --each --format json ./?.json
expect_json "$out" 'length == 4' -s

test_case "ranks that counted the same CPUs are summed once"
job '.target = "cpus 0-1" | .job.host = "node\(.job.rank / 2 | floor)"'
expect_json "$out" '.counts[0].value == 30000'

test_case "a rank whose rows overlap makes the sum suspect"
job . '.findings = [{cause: "cgroups-overlap", severity: "note", message: "-"}]'
expect_json "$out" '.counts[0] | .status == "suspect" and .cause == "cgroups-overlap"'

test_case "the uncore is summed once for each host, and the ranks' own counts in full"
job '.counts[1].uncore = true | .job.host = "node\(.job.rank / 2 | floor)"'
expect_json "$out" '.counts | map([.value, .ranks, .status]) ==
	[[50000, 4, "counted"], [15000, 2, "counted"]]'
finding counted-elsewhere uncore
job '.counts[1].uncore = true | .job.host = "node" | .target = "cpus \(.job.rank)"'
expect_json "$out" '.counts | map([.value, .status]) == [[50000, "counted"], [40000, "suspect"]]'

test_case "a rank that left an empty or a cut file is absent, and the others merge"
job
: >0.json
head -c 100 3.json >short
run hwtally report --format json 0.json 1.json 2.json short
expect_status 0
expect_json "$out" '.counts[0].value == 30100'
finding file-cut '2 of 4 files.* 0.json'
finding rank-absent 'ranks 0, 3,'
run hwtally report 0.json short
expect_status 1
expect_match "$err" 'cut short'

test_case "regions merge by their paths, also where only some ranks enter them"
job '.regions = [{name: "solve", calls: 2, counts}, {name: "step", depth: 1, calls: 5, counts}]' \
	'.regions = [{name: "step", calls: 1, counts}] + .regions'
expect_json "$out" '.regions | map([.name, .depth, .calls, .counts[0].value]) ==
	[["solve", 0, 8, 50000], ["step", 1, 20, 50000], ["step", 0, 1, 9900]]'

test_case "of many outliers and absent ranks, only the first are named"
jq -c 'range(0; 80; 2) as $rank | .job += {$rank, ranks: 80} |
	.counts[0].value = if $rank < 20 then 90000 else 10000 end' 1.json >even
rank_file 1 10000 10000 '.job.ranks = 80'
run hwtally report --format json even 1.json
finding rank-outlier '9.00 times the median; and 2 more$'
finding rank-absent 'ranks 3, 5, .*, 65, [.]{3}, so the sums cover 41 of 80'

test_case "series without ranks merge by their totals"
series_of 3 2 '{value: 10}' >a
series_of 5 1 '{value: 1}' >b
run hwtally report --format json a b
expect_json "$out" '.counts | map([.value, .min, .max]) == [[65, 5, 60]]'

test_case "a rank that takes long is named, though it counts no more, and each rank is listed"
slow_job '.regions = [{name: "wait", time_ns: (.elapsed_ns - 9e8), counts},
	{name: "tiny", time_ns: (.elapsed_ns / 100), counts}]'
run hwtally report --format json ./?.json
finding rank-outlier '^elapsed time .median 1.000 s.: rank 2 on node2 has 6.00 times'
finding rank-outlier '^time in wait .*: rank 2 on node2 has 51.00 times'
expect_json "$out" '(.findings | length) == 2 and (.members | map(.job.elapsed_outlier)) == [null, null, true, null]'
expect_json "$out" '.members[2] | .command == ["sleep", "6"] and .counts[0].value == 153605 and
	.metrics[0].value == 1.53605 and .job.file == "./2.json"'
run hwtally report ./?.json
expect_match "$out" '^ +2 +node2 +./2.json +6.000 s +sleep 6$'

test_case "a few milliseconds make no rank slow"
slow_job '.elapsed_ns /= 1000'
run hwtally report --format json ./?.json
expect_json "$out" '.findings == []'

test_case "of a very large job, the ranks that failed or are outliers are listed"
jq -c '.counts = [range(200) as $n | .counts[0] | .event = "e\($n)"] | .metrics = [] | range(200) as $rank |
	.job += {$rank, ranks: 200} | if $rank == 7 then .exit_status = 1 elif $rank == 9 then .elapsed_ns = 1e9 else . end' \
	0.json >large
head -n 1 large >first && tail -n +2 large >rest
run hwtally report --format json first rest
expect_json "$out" '.members | map(.job.rank) == [7, 9]'
