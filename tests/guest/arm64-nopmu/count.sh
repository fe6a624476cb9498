#!/bin/sh
# An Arm machine whose firmware describes no PMU.
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"

test_case "core events name the missing PMU, and software events still count"
count --allow-missing -e instructions,llc-misses,r8,page-faults -- count-work pages 1000
expect_json "$err" '.counts[:3] | all(.value == null and (.cause | test("^no-pmu|^emulated-cpu")))'
expect_count 3 counted 1000 1200
