#!/bin/sh
# The Fortran module.
# packages: gfortran
. "$TESTS/lib.sh"
. "$TESTS/helpers/languages.sh"

need fortran-work
can_count -e page-faults:u || skip "$refusal"

test_case "it counts 5,000 pages, in a region with a padded name and by itself"
expect_pages fortran-work

test_case "the simulator gives both as estimates"
expect_estimated_misses fortran-work

test_case "a missing count is -1, with its cause"
run fortran-work pages uncore_absent/event=1/
expect_match "$out" ' -1 4 [a-z-]+$'

test_case "a mistake sets stat and errmsg, stops the program without them, or is a finding"
regions -e page-faults:u -- fortran-work misuse
expect_status 1
expect_match "$out" '^unknown T unknown-event'
expect_match "$out" '^nul T bad-input: .*NUL'
expect_match "$out" '^child T'
expect_match "$out" '^copy T 0 bad-input: .*not open'
expect_match "$out" '^copies T bad-input: .*not open'
expect_match "$err" '^hwtally: bad-input: .*not open'
expect_result '.regions == [] and said("region-name"; "without a name") and said("region-name"; "more than")'
