#!/bin/sh
# Every formula in the vendors' files, on seeded random counts, against an evaluation in awk.
# seconds: 4
. "$TESTS/lib.sh"
. "$TESTS/helpers/vendors.sh"

# vendor_formulas NAME: the rows for vendor-formulas.awk.
vendor_formulas() {
	find "$(vendor_files "$1")" -name '*.json' ! -path '*/perfmon/*/events/*' -exec jq -r \
		--slurpfile common "$SHARED_DATA/linux-pmu-events/arm64/sbsa.json" '
		(.Metrics? // .)[] |
		(.ArchStdEvent as $name | [$common[0][] | select(.MetricName == $name)][0] + .) |
		if .Formula then
			[.MetricName, 1, .Formula, (.Events[] | "\(.Alias)=\(.Name)"),
			 (.Constants[] | "\(.Alias)=#\(.Name)"), "="]
		else select(.MetricExpr) |
			[.MetricName, (.ScaleUnit // "1" | match("^[0-9.]+(e-?[0-9]+)?").string), .MetricExpr]
		end | map(tostring) | join("\t")' {} +
}

# evaluate NAME THREADS SEED: writes the verdicts.
evaluate() {
	catalog=$SHARED_DATA/linux-pmu-events
	[ ! -d "$SHARED_DATA/perfmon/$1" ] || catalog=$SHARED_DATA/perfmon
	vendor_machine "$1" "$2"
	vendor_formulas "$1" >formulas.tsv
	metric-tool values "$1.json" "$(cut -f1 formulas.tsv | sed 's/^/catalog./' | paste -sd,)" \
		"$catalog" "$3" >values.tsv
	hz=$(hwtally info --machine "$1.json" --format json | jq '.tsc_hz // 0')
	compare "$2" <values.tsv
}

compare() {
	awk -v threads="$1" -v hz="$hz" -v midr="${MIDR:-0x410fd493}" \
		-f "$TESTS/helpers/vendor-formulas.awk" - formulas.tsv >verdicts.tsv
}

check() {
	test_case "$1, $2 threads a core${MIDR:+, $MIDR}: each formula agrees, or says why it is unsupported"
	evaluate "$@"
	expect_eq "$(wc -l <verdicts.tsv)" "$(wc -l <formulas.tsv)"
	expect_eq "$(grep '^differ' verdicts.tsv || :)" ""
	expect_no_match "$(cat verdicts.tsv)" 'column [0-9]'
	grep '^unsupported' verdicts.tsv || :
	[ "$3" = 2 ] || cat verdicts.tsv >>all.tsv
}

for model in SKL SKX ICX SPR ADL MTL amdzen2 amdzen3 amdzen4 amdzen5; do
	check $model 2 1
done
check neoverse-n1 1 1
check neoverse-n2-v2 1 1
MIDR=0x410fd490
check neoverse-n2-v2 1 2
MIDR=
check SKX 1 2

test_case "the comparison finds a value that is off"
awk -v OFS='\t' '$2 == "cpi" { $3 *= 1.001 } 1' FS='\t' values.tsv | compare 1
expect_eq "$(grep '^differ' verdicts.tsv | cut -f2)" cpi

test_case "Intel's PERF_METRICS names become events that exist"
expect_no_match "$(cat all.tsv)" "unknown event 'topdown"

test_case "at least 95% of all formulas agree"
agree=$(grep -c '^agree' all.tsv)
all=$(wc -l <all.tsv)
echo "$agree of $all agree"
expect_between "$agree" $((all * 95 / 100 + 1)) "$all"
