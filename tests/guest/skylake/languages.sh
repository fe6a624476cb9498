#!/bin/sh
# LLC misses from C++ and Fortran. Python's runtime is too large for a guest.
# packages: gfortran
. "$TESTS/lib.sh"
. "$TESTS/helpers/languages.sh"

for program in cpp-work fortran-work; do
	test_case "$program counts a miss for each of 5,000 pages"
	if command -v "$program" >/dev/null; then
		regions -e llc-misses:u -- "$program" pages llc-misses:u
		expect_lap 2 llc-misses:u 4900 5200 counted
	else
		skip_case "it was not built for this guest"
	fi
done
